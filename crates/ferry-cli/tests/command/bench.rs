//! `ferry bench`

use crate::scene::Scene;

#[test]
fn bench_measures_each_function_beside_its_native_form() {
    let report: serde_json::Value =
        serde_json::from_str(&Scene::new("").prints("bench math --json")).unwrap();
    assert_eq!((&report["id"], &report["faults"]), (&"cpu".into(), &serde_json::json!([])));
    assert!(report.get("device").is_none());
    let functions = report["math"]["functions"].as_array().unwrap();
    let forms = |name: &str| {
        &functions.iter().find(|function| function["forms"][0]["name"] == name).unwrap()["forms"]
    };
    assert_eq!(forms("sin")[1]["name"], "native_sin");
    assert_eq!(forms("length")[2]["name"], "sqrt(dot(v, v))");
    // The processor rounds a square root correctly, and some input comes close to a tie.
    assert!((0.49..=0.5).contains(&forms("sqrt")[0]["worst_ulps"].as_f64().unwrap()));
}

#[test]
fn bench_describes_the_device_and_refuses_what_it_does_not_know() {
    let scene = Scene::new("");
    let report = scene.prints("bench device");
    for (row, unit) in [("Upload", "GB/s"), ("double", "GFLOP/s"), ("queued", "microseconds")] {
        assert!(report.lines().any(|line| line.contains(row) && line.ends_with(unit)), "{report}");
    }
    scene.tells("bench maths", 2, "math, device");
    scene.tells("bench --device cuda:99", 1, "cuda:99");
}
