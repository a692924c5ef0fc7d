//! `ferry check`

use crate::scene::Scene;

#[test]
fn check_shows_errors_and_warnings_at_their_line() {
    let scene = Scene::new("#define AT(i) y[i]\nkernel void k(global int *x) {\n    AT(0) = 1;\n}");
    scene.tells("check k.cl", 1, "k.cl:3:5");
    scene.tells("check k.cl", 1, "macro `AT`");
    scene.tells("check absent.cl", 1, "absent.cl");
    scene.tells("check k.cl --target abacus", 2, "cuda");
    scene.write("k.cl", "#warning careful\nkernel void k() {}");
    scene.tells("check k.cl", 0, "careful");
    scene.tells("check k.cl --options -Werror", 1, "careful");
}

#[cfg(all(feature = "cuda", feature = "opencl"))]
#[test]
fn check_emits_code_with_no_device() {
    let scene = Scene::new("kernel void k(global int *x) { *x = 1; }");
    assert!(scene.prints("check k.cl --target cuda --emit").contains("__global__"));
    assert!(scene.prints("check k.cl --target opencl --emit").contains("kernel"));
    assert_eq!(scene.prints("check k.cl --target cuda"), "");
}
