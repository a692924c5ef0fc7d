//! `ferry array` and `ferry eval`

use crate::scene::Scene;

/// What a command prints, on one line.
#[track_caller]
fn row(scene: &Scene, line: &str) -> String {
    scene.prints(line).trim_end().replace('\n', " ")
}

#[test]
fn each_operation_gives_numpys_result() {
    let scene = Scene::new("");
    scene.write_npy("x.npy", &[2, 3], &[30i8, -1, 100, 30, 7, 100]);
    scene.write("at.txt", "5\n0\n0\n");
    for (operation, expected) in [
        ("sort x.npy", "-1 7 30 30 100 100"),
        ("sort x.npy --descending", "100 100 30 30 7 -1"),
        ("argsort x.npy", "1 4 0 3 2 5"),
        ("argsort --descending x.npy", "2 5 0 3 4 1"),
        ("reverse x.npy", "100 7 30 100 -1 30"),
        ("unique x.npy", "-1 7 30 100"),
        ("rotate x.npy --by 8", "7 100 30 -1 100 30"),
        ("rotate x.npy --by -1", "-1 100 30 7 100 30"),
        ("scan x.npy", "30 29 129 159 166 266"),
        ("scan x.npy --exclusive", "0 30 29 129 159 166"),
        ("gather x.npy at.txt", "100 30 30"),
        ("sum x.npy", "266"),
        ("min x.npy", "-1"),
        ("max x.npy --device cpu", "100"),
        ("argmin x.npy", "1"),
        ("argmax x.npy", "2"),
    ] {
        assert_eq!(row(&scene, &format!("array {operation}")), expected, "{operation}");
    }
}

#[test]
fn text_is_read_as_integers_if_it_is_written_so() {
    let scene = Scene::new("");
    for (text, options, expected) in [
        ("Run 1.5\nheight\r\n9007199254740993\r\n\u{2212}2\r\n", "", "-2 9007199254740993"),
        ("18446744073709551615 1", "", "1 18446744073709551615"),
        ("id\n0xff\n-0X10\n7", "", "7 -16 255"),
        ("1;2.0", "", "2.0 1.0"),
        ("1e3\nnan", "", "nan 1000.0"),
        ("1,5\n2,5", " --type uint8", "5 2 5 1"),
        ("16777217\n1", " --type float", "1.0 16777216.0"),
        ("", "", ""),
    ] {
        scene.write("x.csv", text);
        assert_eq!(row(&scene, &format!("array reverse x.csv{options}")), expected, "{text:?}");
    }
    for (text, cause) in [
        ("1,5\n2,5", "x.csv: line 1: `1,5` may have a decimal comma"),
        ("Sensor 0x1F\n1,5\n2,5", "x.csv: line 2: `1,5` may have a decimal comma"),
        ("-1\n18446744073709551615", "--type double would round it"),
        ("1\nN/A", "x.csv: line 2"),
    ] {
        scene.write("x.csv", text);
        scene.tells("array reverse x.csv", 1, cause);
    }
}

#[test]
fn results_keep_their_type_in_files() {
    let scene = Scene::new("");
    scene.write_npy("x.npy", &[2], &[3.0f32, 5.0]);
    scene.write_npy("y.npy", &[2], &[4.0f32, 12.0]);
    assert_eq!(scene.prints("eval a*sqrt(x*x+y*y) x=x.npy y=y.npy a=0.5 -o x.npy"), "");
    assert_eq!(scene.read_npy("x.npy"), (vec![2], vec![2.5, 6.5f32]));

    scene.write("x.bin", [1, 0, 2, 0]);
    scene.prints("array reverse x.bin --type short -o x.bin");
    assert_eq!(scene.read("x.bin"), [2, 0, 1, 0]);
    scene.write_npy("mask.npy", &[3], &[true, false, true]);
    assert_eq!(row(&scene, "array sum mask.npy"), "2");
}

#[test]
fn expressions_take_arrays_and_numbers() {
    let scene = Scene::new("");
    for (line, expected) in [
        ("-x/2 x=1,2,3", "0 -1 -1"),
        ("x/2 x=1,2,3 --type double", "0.5 1.0 1.5"),
        ("x/n x=1,2 n=4 --type float", "0.25 0.5"),
        ("x*(1/n) x=1,2 n=4 --type double", "0.25 0.5"),
        ("n/3 n=1 --type float", "0.33333334"),
        ("x<n x=1,200 n=300 --type uchar", "1 1"),
        ("a*x+y a=0.1 x=1,2 y=zeros:2", "0.1 0.2"),
        ("sqrt(x) x=4,2", "2.0 1.4142135"),
        ("sqrt(x) x=4,2.0", "2.0 1.4142135623730951"),
        ("x&mask x=0xff,0x10 mask=0xf", "15 0"),
        ("x>limit x=1.5,7,9 limit=5 --reduce sum", "2"),
        ("x*x x=-3,2 --reduce min", "4"),
        ("x x=1,nan --reduce max", "nan"),
        ("n+1 n=4294967296", "4294967297"),
    ] {
        assert_eq!(row(&scene, &format!("eval {line}")), expected, "{line}");
    }
}

#[test]
fn a_caret_that_looks_like_a_power_gets_a_warning() {
    let scene = Scene::new("");
    scene.tells("eval x^2 x=1,3 -o x.txt", 0, "exclusive or");
    assert_eq!(scene.read("x.txt"), b"3\n1\n");
    assert!(scene.command("eval x^0x2^1 x=1,3").output().unwrap().stderr.is_empty());
}

#[test]
fn a_failure_names_its_cause_and_writes_nothing() {
    let scene = Scene::new("");
    scene.write("x.txt", "1 2 3");
    scene.write("at.txt", "0 3");
    scene.write("none.txt", "");
    scene.write("x.bin", [0; 3]);
    for (line, status, cause) in [
        ("array gather x.txt at.txt -o x.txt", 1, "3"),
        ("array min none.txt", 1, "empty"),
        ("array sum missing.npy", 1, "missing.npy"),
        ("array sum x.bin", 1, "give --type"),
        ("array sum x.bin --type int", 1, "3 bytes"),
        ("array sum x.txt --type half", 2, "expected one of"),
        ("array sum x.xlsx", 2, "expected a .npy"),
        ("array sort x.txt -o no/folder.txt", 1, "cannot write"),
        ("array rotate x.txt", 2, "--by"),
        ("eval x+z x=x.txt -o x.txt", 1, "expression:1:3"),
        ("eval x[0] x=x.txt", 1, "cannot index"),
        ("eval x+y x=x.txt y=1,2", 1, "3 elements and another has 2"),
        ("eval x x=1 x=2", 2, "given twice"),
        ("eval x x=1,,2", 2, "not a number"),
    ] {
        scene.tells(line, status, cause);
    }
    assert_eq!(scene.read("x.txt"), b"1 2 3");
    assert_eq!(row(&scene, "array sum none.txt"), "0");
}
