//! Every precise maths function keeps the specification's ulp limit and special values.

mod functions;
mod inputs;
mod real;
mod rounding;

use ferry::{Backend, Buffer, Device, Program, args};

use self::functions::Function;
use self::inputs::Input;
use self::real::Real;
use crate::harness::{self, for_each_device};

#[test]
fn float_functions_keep_their_limits() {
    for_each_device(check::<f32>);
}

#[test]
fn double_functions_keep_their_limits() {
    for_each_device(|device| {
        if device.has_doubles() {
            check::<f64>(device);
        } else {
            println!("left out: the device has no doubles");
        }
    });
}

fn families<T: Real>() -> [Vec<Function>; 4] {
    [
        functions::exact::<T>(),
        functions::exponential::<T>(),
        functions::trigonometric(),
        functions::hyperbolic_and_special(),
    ]
}

fn check<T: Real>(device: &Device) {
    let families = families::<T>();
    let inputs = inputs::inputs::<T>();
    let flushes = flushes_subnormals::<T>(device).unwrap_or_else(|why| panic!("{why}"));
    if flushes {
        println!("subnormal {}s may be taken as zero", T::NAME);
    }
    let results = evaluate::<T>(device, &families, &inputs).unwrap_or_else(|why| panic!("{why}"));
    let failures: Vec<String> = (families.iter().flatten().zip(results.chunks(inputs.len())))
        .filter_map(|(function, results)| worst_failure(function, &inputs, results, flushes))
        .collect();
    assert!(failures.is_empty(), "wrong {} results:\n{}", T::NAME, failures.join("\n"));
}

fn flushes_subnormals<T: Real>(device: &Device) -> ferry::Result<bool> {
    if T::NAME == "float" {
        return Ok(!device.has_float_subnormals());
    }
    if device.backend() != Backend::Vulkan {
        return Ok(false);
    }
    // Unlike OpenCL, Vulkan lets a driver flush doubles too, and does not say whether it will.
    let least_normal = Buffer::from_slice(device, &[f64::MIN_POSITIVE])?;
    let program = Program::build(device, "kernel void shrink(global double *x) { *x *= 0.75; }")?;
    program.kernel("shrink")?.launch(1, args![&least_normal])?;
    Ok(least_normal.to_vec()? == [0.0])
}

fn source<T: Real>(families: &[Vec<Function>]) -> String {
    families.iter().enumerate().map(|(index, family)| kernel::<T>(index, family)).collect()
}

/// A kernel that writes one row of results for each function.
fn kernel<T: Real>(index: usize, family: &[Function]) -> String {
    let rows = family.iter().enumerate().map(|(row, function)| {
        format!("    results[{row} * get_global_size(0) + at] = ({});\n", function.call)
    });
    format!(
        "kernel void family{index}(global {real} *xyz, global int *ns, global {real} *results) {{
    size_t at = get_global_id(0);
    {real} x = xyz[3 * at], y = xyz[3 * at + 1], z = xyz[3 * at + 2], t;
    int n = ns[at], i;
{rows}}}\n",
        real = T::NAME,
        rows = rows.collect::<String>(),
    )
}

fn evaluate<T: Real>(
    device: &Device,
    families: &[Vec<Function>],
    inputs: &[Input],
) -> ferry::Result<Vec<T>> {
    let program = harness::build(device, source::<T>(families))?;
    let xyz: Vec<T> = inputs.iter().flat_map(|at| [at.x, at.y, at.z]).map(T::nearest).collect();
    let ns: Vec<i32> = inputs.iter().map(|at| at.n).collect();
    let (xyz, ns) = (Buffer::from_slice(device, &xyz)?, Buffer::from_slice(device, &ns)?);
    let mut results = Vec::new();
    for (index, family) in families.iter().enumerate() {
        let rows = Buffer::<T>::zeros(device, family.len() * inputs.len())?;
        program.kernel(&format!("family{index}"))?.launch(inputs.len(), args![&xyz, &ns, &rows])?;
        results.extend(rows.to_vec()?);
    }
    Ok(results)
}

fn worst_failure<T: Real>(
    function: &Function,
    inputs: &[Input],
    results: &[T],
    flushes: bool,
) -> Option<String> {
    let failures: Vec<(f64, Input, f64)> = std::iter::zip(inputs, results)
        .filter_map(|(&input, result)| {
            let got = result.widen();
            let error = |input| error::<T>(function, input, got, flushes);
            let excused = || flushes && flushed::<T>(input).any(|at| error(at) <= function.ulps);
            let ulps = error(input);
            (ulps > function.ulps && !excused()).then_some((ulps, input, got))
        })
        .collect();
    let &(ulps, input, got) = failures.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!(
        "{} misses {} ulp {} times, at worst by {ulps:.2}: {input:?} gives {got:?}, not {:?}",
        function.call,
        function.ulps,
        failures.len(),
        (function.right)(input)?,
    ))
}

/// `input` with each choice of its subnormal operands taken as zero, as section 7.5.3 allows.
fn flushed<T: Real>(input: Input) -> impl Iterator<Item = Input> {
    let choices = |x: f64| [x, 0.0, -0.0].into_iter().take(if T::is_subnormal(x) { 3 } else { 1 });
    choices(input.x).flat_map(move |x| {
        choices(input.y)
            .flat_map(move |y| choices(input.z).map(move |z| Input { x, y, z, ..input }))
    })
}

/// In ulps, and infinite for a wrong special value.
fn error<T: Real>(function: &Function, input: Input, got: f64, flushes: bool) -> f64 {
    let Some(right) = (function.right)(input) else { return 0.0 };
    let rounded = T::round(right);
    if got.to_bits() == rounded.to_bits() || (got.is_nan() && right.is_nan()) {
        return 0.0;
    }
    let nearly_subnormal = right.abs() < T::MIN_NORMAL + function.ulps * T::ulp(0.0);
    if flushes && got == 0.0 && right != 0.0 && nearly_subnormal {
        return 0.0;
    }
    if got.is_nan() || right.is_nan() || is_prescribed(function, input, right) || got == rounded {
        return f64::INFINITY;
    }
    // Infinity counts as the number after the greatest. Halving keeps that within `f64`.
    let beyond = T::MAX / 2.0 + T::ulp(T::MAX) / 2.0;
    if got.is_infinite() || right.abs() > T::MAX {
        let halved = |x: f64| (x / 2.0).clamp(-beyond, beyond);
        return (halved(got) - halved(right)).abs() / T::ulp(T::MAX) * 2.0;
    }
    (got - right).abs() / T::ulp(right)
}

/// Whether only one result will do. At zeros and infinities section 7.5 and C99's annex F give
/// exact values, which but for multiples of pi are whole quarters or infinite.
fn is_prescribed(function: &Function, input: Input, right: f64) -> bool {
    let is_edge = |x: f64| x == 0.0 || !x.is_finite();
    let at_edge = is_edge(input.x) || (function.call.contains("y)") && is_edge(input.y));
    function.ulps == 0.0 || (at_edge && (right.is_infinite() || right % 0.25 == 0.0))
}
