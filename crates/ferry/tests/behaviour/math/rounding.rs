//! `-cl-fp32-correctly-rounded-divide-sqrt` gives the bits that IEEE 754 prescribes.

use ferry::{Buffer, BuildOptions, Program, args};

use super::inputs::inputs;
use crate::harness::for_each_device;

const SOURCE: &str = "kernel void k(global const float2 *in, global float4 *out) {
    float2 v = in[get_global_id(0)];
    float quotient = v.x;
    quotient /= v.y;
    out[get_global_id(0)] = (float4)(quotient, sqrt(v.x), v.yx / v.x);
}";

#[test]
fn division_and_sqrt_are_correctly_rounded_on_request() {
    let scattered = |n: u32| f32::from_bits(n.wrapping_mul(0x9e37_79b1).rotate_left(n % 32));
    let edges = inputs::<f32>().into_iter().map(|at| [at.x as f32, at.y as f32]);
    let pairs: Vec<_> =
        edges.chain((0..50_000).map(|n| [scattered(2 * n), scattered(2 * n + 1)])).collect();
    let bits = |x: f32| (!x.is_nan()).then(|| x.to_bits());
    let options = BuildOptions::new().flags("-cl-fp32-correctly-rounded-divide-sqrt").unwrap();
    for_each_device(|device| {
        let kernel = Program::build_with(device, SOURCE, &options).unwrap().kernel("k").unwrap();
        let input = Buffer::from_slice(device, &pairs).unwrap();
        let output = Buffer::<[f32; 4]>::zeros(device, pairs.len()).unwrap();
        kernel.launch(pairs.len(), args![&input, &output]).unwrap();
        for (&[x, y], got) in pairs.iter().zip(output.to_vec().unwrap()) {
            let one = if x == 0.0 || !x.is_finite() { f32::NAN } else { 1.0 };
            assert_eq!(got.map(bits), [x / y, x.sqrt(), y / x, one].map(bits), "{x:e} and {y:e}");
        }
    });
}
