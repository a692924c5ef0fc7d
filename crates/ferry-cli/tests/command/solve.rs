//! `ferry solve`.

use crate::scene::{Scene, stderr};

/// With the columns of `B` on its right, it has the solution `X`, which is exact in any type.
const A: &str = "0 2 1\n4 1 0\n2 0.5 8\n";
const B: &str = "7 1\n6 -4\n27 6\n";
const X: &str = "1.0 -1.0\n2.0 0.0\n3.0 1.0\n";

fn scene() -> Scene {
    let scene = Scene::new("");
    scene.write("a.txt", A);
    scene.write("b.txt", B);
    scene
}

#[test]
fn every_format_gives_the_same_solution() {
    let scene = scene();
    let by_columns = [0.0, 4.0, 2.0, 2.0, 1.0, 0.5, 1.0, 0.0, 8.0f64];
    scene.write_npy("rows.npy", &[3, 3], &[0.0, 2.0, 1.0, 4.0, 1.0, 0.0, 2.0, 0.5, 8.0f32]);
    scene.write_npy("columns.npy", &[3, 3], &by_columns);
    let mut fortran = scene.read("columns.npy");
    let flag = fortran.windows(5).position(|word| word == b"False").unwrap();
    fortran[flag..flag + 5].copy_from_slice(b"True ");
    scene.write("columns.npy", fortran);
    scene.write("a.csv", "\u{feff}x,y,z\r\n0,2,1\r\n4,1,0\r\n2,0.5,8\r\n");
    let values = by_columns.map(|value| format!("{value}\n")).concat();
    scene.write("a.mtx", format!("%%MatrixMarket matrix array real general\n3 3\n{values}"));
    let entries = "3 3 7\n2 1 4\n3 1 2\n1 2 2\n2 2 1\n3 2 .5\n1 3 1\n3 3 8\n";
    scene.write("market.txt", format!("%%MatrixMarket matrix coordinate real general\n{entries}"));
    scene.write_npy("b.npy", &[3, 2], &[7, 1, 6, -4, 27, 6i16]);

    for a in ["a.txt", "rows.npy", "columns.npy", "a.csv", "a.mtx", "market.txt"] {
        assert_eq!(scene.prints(&format!("solve {a} b.txt")), X, "{a}");
    }
    assert_eq!(scene.prints("solve a.mtx b.npy"), X);
    assert_eq!(scene.prints("solve a.mtx b.npy --float"), X);
}

#[test]
fn the_solution_has_the_shape_of_b_and_the_wider_type() {
    let scene = scene();
    scene.tells("solve a.txt b.txt -o x.npy", 0, "residual: 0.00e0\ncondition number: about ");
    assert_eq!(scene.read_npy("x.npy"), (vec![3, 2], vec![1.0, -1.0, 2.0, 0.0, 3.0, 1.0f64]));
    scene.prints("solve a.txt b.txt -o x.mtx");
    let market = "%%MatrixMarket matrix array real general\n3 2\n1.0\n2.0\n3.0\n-1.0\n0.0\n1.0\n";
    assert_eq!(scene.read("x.mtx"), market.as_bytes());
    scene.prints("solve a.txt b.txt -o x.csv");
    assert_eq!(scene.read("x.csv"), X.replace(' ', ",").as_bytes());

    scene.write_npy("a.npy", &[1, 1], &[4.0f32]);
    scene.write_npy("b.npy", &[1], &[1.0f32]);
    scene.prints("solve a.npy b.npy -o x.npy");
    assert_eq!(scene.read_npy("x.npy"), (vec![1], vec![0.25f32]));
    scene.write("tenth.txt", "0.1");
    scene.prints("solve a.npy tenth.txt -o x.npy");
    assert_eq!(scene.read_npy("x.npy"), (vec![1], vec![0.025f64]));

    scene.write("line.txt", "7 6 27");
    assert_eq!(scene.prints("solve a.txt line.txt"), "1.0\n2.0\n3.0\n");
    scene.write("none.txt", "");
    assert_eq!(scene.prints("solve none.txt none.txt"), "");
}

#[test]
fn commas_in_b_separate_only_where_those_of_a_do() {
    let scene = scene();
    scene.write("a.csv", "2,0\n0,4\n");
    scene.write("spaced.txt", "2 0\n0 4\n");
    scene.write("b.csv", "1,5\n2,8\n");
    assert_eq!(scene.prints("solve a.csv b.csv"), "0.5 2.5\n0.5 2.0\n");
    scene.tells("solve spaced.txt b.csv", 1, "b.csv: line 1: `1,5` may have a decimal comma");
}

#[test]
fn a_nearly_singular_matrix_is_solved_with_a_warning() {
    let scene = scene();
    scene.write("a.txt", "1 1\n1 1.0000000000000002\n");
    scene.write("b.txt", "1\n1\n");
    let output = scene.command("solve a.txt b.txt").output().unwrap();
    assert!(output.status.success() && output.stdout == b"1.0\n0.0\n");
    assert!(stderr(&output).contains("warning: the matrix is nearly singular"));
}

#[test]
fn a_bad_system_is_named_and_the_output_is_kept() {
    let scene = scene();
    scene.write("x.txt", "earlier");
    let vast = "%%MatrixMarket matrix coordinate real general\n9000000 9000000 1\n1 1 1\n";
    for (a, options, cause) in [
        ("1 2 3\n2 4 1\n4 8 0", "", "singular: column 1 (counting from 0)"),
        ("1 2 3\n4 5 nan\n7 8 0", "", "the matrix has NaN in row 1, column 2"),
        ("1 2\n3 4\n5 6", "", "must be square, and is 3 x 2"),
        ("1 2\n3 4", "", "needs 2 rows, but is 3 x 2"),
        ("1 2 3\n4 5\n6 7 8", "", "bad.txt: line 2: it has 2 numbers, and another line 3"),
        ("1e300", " --float", "bad.txt: 1e300 is too large for a float"),
        (vast, "", "bad.txt: line 2: a dense 9000000 x 9000000 matrix takes"),
    ] {
        scene.write("bad.txt", a);
        scene.tells(&format!("solve bad.txt b.txt -o x.txt{options}"), 1, cause);
    }
    scene.write_npy("cube.npy", &[1, 1, 1], &[1.0f32]);
    scene.tells("solve cube.npy b.txt -o x.txt", 1, "must have 1 or 2 dimensions");
    scene.write_npy("flags.npy", &[1, 1], &[true]);
    scene.tells("solve flags.npy b.txt -o x.txt", 1, "flags.npy: it holds bool");
    scene.tells("solve missing.txt b.txt -o x.txt", 1, "missing.txt: ");
    scene.tells("solve a.mtx.gz b.txt -o x.txt", 2, "unpack it with gunzip");
    assert_eq!(scene.read("x.txt"), b"earlier");
}
