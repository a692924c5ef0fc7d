//! `ferry run`

use std::process::Stdio;

use crate::scene::{Scene, stderr};

const SAXPY: &str = "kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

const KEEP: &str = "kernel void keep(global T *x) {}";

#[test]
fn binds_arguments_by_name_in_any_order() {
    let scene = Scene::new(SAXPY);
    let expected = "-1.5\n-4.0\n4.0\n";
    assert_eq!(scene.prints("run k.cl y=0.5,0,1e1 a=-2 x=1,2,3 --global 3 --out y"), expected);
    assert_eq!(
        scene.prints("run k.cl a=-2 --out y x=1,2,3 --unchecked --global 3 y=.5,0,10"),
        expected
    );
    assert_eq!(
        scene.prints("run k.cl a=1 x=1 y=zeros:2 --global 0 --out y --out x"),
        "0.0\n0.0\n1.0\n"
    );
}

#[test]
fn counts_are_spelt_alike_everywhere() {
    let scene = Scene::new("kernel void k(global int *n) { atomic_inc(n + get_global_id(1)); }");
    assert_eq!(scene.prints("run k.cl n=zeros:2^1 --global 1e3,0x2 --out n"), "1000\n1000\n");
}

#[test]
fn says_how_to_see_results_that_are_not_kept() {
    Scene::new(SAXPY).tells("run k.cl a=1 x=1 y=1 --global 1", 0, "--out y prints");
}

#[test]
fn launches_with_a_local_size_an_offset_and_local_memory() {
    let scene = Scene::new(
        "kernel void swap(global ulong *out, local ulong *shared, ulong2 base) {
            size_t lane = get_local_id(0), id = get_global_id(0);
            shared[lane] = id + base.y;
            barrier(CLK_LOCAL_MEM_FENCE);
            out[id - get_global_offset(0)] = shared[1 - lane];
        }",
    );
    let line = "run k.cl out=zeros:4 shared=local:2 base=0,9007199254740993 --global 4,1 --local 2,1 \
                --offset 5000000000,0 --out out";
    let expected = [1, 0, 3, 2].map(|n| format!("{}\n", 9_007_204_254_740_993_u64 + n));
    assert_eq!(scene.prints(line), expected.concat());
}

#[test]
fn every_format_reads_back_what_it_wrote() {
    let scene = Scene::new(KEEP);
    for (ty, list, printed) in [
        ("float3", "0.1,-0,1e-45,inf,nan,3", "0.1 -0.0 1e-45\ninf nan 3.0\n"),
        ("double2", "1,5", "1.0 5.0\n"),
        ("half", "0.5,65504", "0.5\n65504.0\n"),
        ("ulong", "18446744073709551615", "18446744073709551615\n"),
        ("char2", "-128,127", "-128 127\n"),
    ] {
        for file in ["x.npy", "x.csv", "x.tsv", "X.TXT", "x.bin"] {
            let run = format!("run k.cl -D T={ty} --global 1");
            assert_eq!(scene.prints(&format!("{run} x={list} --out x={file}")), "");
            assert_eq!(scene.prints(&format!("{run} x={file} --out x")), printed, "{ty} in {file}");
        }
    }
}

#[test]
fn npy_files_hold_3_vectors_without_padding() {
    let scene = Scene::new(
        "kernel void k(global float3 *p) { p[get_global_id(0)] = p[get_global_id(0)].zyx; }",
    );
    scene.write_npy("p.npy", &[2, 3], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0]);
    scene.prints("run k.cl p=p.npy --global 2 --out p=p.npy");
    assert_eq!(scene.read_npy("p.npy"), (vec![2, 3], vec![3.0, 2.0, 1.0, 6.0, 5.0, 4.0f32]));
}

#[test]
fn structs_travel_as_raw_bytes() {
    let scene = Scene::new(
        "typedef struct { float3 p; uint id; } Body;
        kernel void k(Body first, global Body *all) { all[1].id = first.id + 1; }",
    );
    let body = |id: u8| [&[0; 16][..], &[id], &[0; 15]].concat();
    scene.write("first.bin", body(6));
    scene.prints("run k.cl first=first.bin all=zeros:2 --global 1 --out all=all.bin");
    assert_eq!(scene.read("all.bin"), [body(0), body(7)].concat());
    scene.write("packed.bin", [0; 16]);
    scene.tells("run k.cl first=first.bin all=packed.bin --global 1", 1, "32 bytes each");
    scene.tells("run k.cl first=first.bin all=zeros:2 --global 1 --out all", 2, ".bin");
}

#[test]
fn a_wrong_command_line_exits_with_2_and_names_the_fault() {
    let scene = Scene::new(SAXPY);
    for (rest, cause) in [
        ("a=1 x=1", "`y`"),
        ("a=1 x=1 y=1 z=1", "no parameter `z`"),
        ("a=1 x=1 y=1 a=2", "`a` is given twice"),
        ("a=1,5 x=1 y=1", "takes one `float`, not 2"),
        ("a=1 x=1,,2 y=1", "`float *x`"),
        ("a=1 x=x.xlsx y=1", ".npy, .csv"),
        ("a=1 x=local:4 y=1", "`local` pointer"),
        ("a=zeros:1 x=1 y=1", "for a buffer"),
        ("a=1 x=zeros:-1 y=1", "not a whole number"),
        ("a=1 x=1, 2 y=1", "no spaces"),
        ("a=1 x=[1,2] y=1", "such as 2.5 or 1,2,3"),
        ("a=1 x=zeros:2^64 y=1", "too large"),
        ("a=1 x=1 y=1 --out y.txt", "--out NAME=FILE"),
        ("a=1 x=1 y=1 --out a", "not a buffer"),
        ("a=1 x=1 y=1 --out y=y.json", "must end in"),
        ("a=1 x=1 y=1 --out y=o.txt --out x=./o.txt", "same file"),
        ("a=1 x=1 y=1 --local 1,1", "dimension"),
        ("a=1 x=1 y=1 --offset 1,000", "whole numbers"),
        ("a=1 x=1 y=1 --kernel other", "saxpy"),
        ("a=1 x=1 y=1 --options -O9", "-O9"),
    ] {
        scene.tells(&format!("run k.cl --global 1 {rest}"), 2, cause);
    }
}

#[test]
fn bad_data_exits_with_1_and_leaves_the_output_alone() {
    let scene = Scene::new(SAXPY);
    scene.write("y.txt", "old");
    scene.write("comma.csv", "x;y\r\n1;2\r\n3,5;4\r\n");
    scene.write_npy("doubles.npy", &[1], &[1.0_f64]);
    for (value, cause) in [
        ("comma.csv", "comma.csv: line 3: `3,5` may have a decimal comma"),
        ("doubles.npy", "float64, but the parameter's `float` needs float32"),
        ("absent.npy", "absent.npy"),
        ("zeros:1000000000000000", "`float *x`"),
        ("zeros:18446744073709551615", "`float *x`"),
        ("1 --out x=absent/x.npy", "cannot write absent/x.npy"),
    ] {
        scene.tells(&format!("run k.cl a=1 y=1 --global 1 --out y=y.txt x={value}"), 1, cause);
    }
    assert_eq!(scene.read("y.txt"), b"old");
}

#[test]
fn says_when_a_file_has_a_heading_or_no_data() {
    let scene = Scene::new(KEEP);
    scene.write("x.csv", "Readings\nx\n7");
    scene.tells("run k.cl -DT=int x=x.csv --global 1", 0, "up to line 2 as a heading");
    scene.write("x.csv", "");
    scene.tells("run k.cl -DT=int x=x.csv --global 0", 0, "x.csv holds no elements");
}

#[test]
fn several_kernels_need_a_choice() {
    let scene = Scene::new(
        "kernel void one(global int *x) { *x = 1; } kernel void two(global int *x) { *x = 2; }",
    );
    scene.tells("run k.cl x=0 --global 1", 2, "one, two");
    assert_eq!(scene.prints("run k.cl x=0 --global 1 --kernel two --out x"), "2\n");
    Scene::new("void helper() {}").tells("run k.cl --global 1", 1, "no `kernel void`");
}

#[test]
fn builds_with_defines_includes_and_files_as_editors_save_them() {
    let scene = Scene::new("");
    let text = b"\xef\xbb\xbf// Gr\xf6\xdfe\r\n#include \"a.h\"\r\n#include <b.h>\r\n\
                 kernel void k(global int *x) { *x = A + B + C + \\\r\n D + E; }";
    scene.write("src/k.cl", text);
    scene.write("src/a.h", "#define A 10000");
    scene.write("lib/a.h", "#error the header beside the file comes first");
    scene.write("lib/b.h", "#define B 2000");
    let line = "run src/k.cl x=0 -Ilib -DC=300 -D D --options -DE=40 --global 1 --out x";
    assert_eq!(scene.prints(line), "12341\n");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let scene = Scene::new(KEEP);
    let mut command =
        scene.command("run k.cl -DT=int x=zeros:500000 --global 1 --out x --out x=x.bin");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()));
    assert_eq!(scene.read("x.bin").len(), 2_000_000);
}
