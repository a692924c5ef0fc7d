//! The kernels' data, grids and right answers. Every element is a 32-bit word.

use crate::Result;

pub enum Input<B> {
    Scalar(u32),
    Buffer(B),
}

type Inputs = [Input<Vec<u32>>];

pub struct Workload {
    pub name: &'static str,
    pub source: &'static str,
    pub global: [usize; 2],
    pub local: [usize; 2],
    /// The last is the output.
    pub inputs: Vec<Input<Vec<u32>>>,
    /// Whether an output is right after one launch.
    is_right: fn(&Inputs, &[u32]) -> bool,
}

/// Makes a workload: a small one for a CPU, or one that fills a large GPU and overflows its cache.
pub type Maker = fn(is_small: bool) -> Workload;

pub const EVERYDAY: [(&str, Maker); 6] = [
    ("saxpy", saxpy),
    ("transpose", transpose),
    ("matmul", matmul),
    ("nbody", nbody),
    ("stencil", stencil),
    ("histogram", histogram),
];
/// Bound by arithmetic, for processors. They have one size.
pub const HEAVY: [Maker; 2] = [|_| mandelbrot(), |_| options()];
pub const SPARSE: &[Maker] = &[sparse];
pub const SINES: &[Maker] =
    &[|small| sine("precise_sine", small), |small| sine("native_sine", small)];

impl<B> Input<B> {
    pub fn output(inputs: &[Self]) -> &B {
        inputs.last().expect("a workload has an output").buffer()
    }

    fn buffer(&self) -> &B {
        match self {
            Self::Buffer(buffer) => buffer,
            Self::Scalar(_) => panic!("this input is a scalar"),
        }
    }

    fn scalar(&self) -> u32 {
        match self {
            Self::Scalar(bits) => *bits,
            Self::Buffer(_) => panic!("this input is a buffer"),
        }
    }
}

impl Workload {
    pub fn upload<B>(&self, mut copy: impl FnMut(&[u32]) -> Result<B>) -> Result<Vec<Input<B>>> {
        let upload = |input: &Input<Vec<u32>>| match input {
            Input::Scalar(bits) => Ok(Input::Scalar(*bits)),
            Input::Buffer(words) => copy(words).map(Input::Buffer),
        };
        self.inputs.iter().map(upload).collect()
    }

    pub fn is_right(&self, output: &[u32]) -> bool {
        (self.is_right)(&self.inputs, output)
    }
}

fn random_words(count: usize, seed: u64) -> Vec<u32> {
    let mix = |x: u64| (x ^ x >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..count as u64).map(|i| (mix(mix(i + (seed << 40))) >> 32) as u32).collect()
}

/// Between 0 and 1.
fn random_floats(count: usize, seed: u64) -> Input<Vec<u32>> {
    let float = |word: u32| ((word >> 8) as f32 / (1 << 24) as f32).to_bits();
    Input::Buffer(random_words(count, seed).into_iter().map(float).collect())
}

/// NaNs, so that an element that is never written shows.
fn poison(count: usize) -> Input<Vec<u32>> {
    Input::Buffer(vec![f32::NAN.to_bits(); count])
}

fn at(words: &[u32], index: usize) -> f64 {
    f32::from_bits(words[index]).into()
}

fn is_near(found: f64, wanted: f64, tolerance: f64) -> bool {
    (found - wanted).abs() <= tolerance
}

/// The first and last index, and some between, for answers that are too slow to work out whole.
fn spot_checks(count: usize) -> impl Iterator<Item = usize> {
    random_words(200, 9).into_iter().map(move |word| word as usize % count).chain([0, count - 1])
}

pub fn empty() -> Workload {
    let (global, local, inputs) = ([1, 1], [1, 1], Vec::new());
    let source = "kernel void empty(void) {}";
    Workload { name: "empty", source, global, local, inputs, is_right: |_, _| true }
}

pub fn saxpy_of(n: usize) -> Workload {
    Workload {
        name: "saxpy",
        source: include_str!("../kernels/saxpy.cl"),
        global: [n, 1],
        local: [256, 1],
        inputs: vec![
            Input::Scalar(n as u32),
            Input::Scalar(0.5f32.to_bits()),
            random_floats(n, 1),
            random_floats(n, 2),
        ],
        is_right: |inputs, out| {
            let (x, y) = (inputs[2].buffer(), inputs[3].buffer());
            (0..out.len()).all(|i| is_near(at(out, i), 0.5 * at(x, i) + at(y, i), 1e-6))
        },
    }
}

fn saxpy(is_small: bool) -> Workload {
    saxpy_of(if is_small { 1 << 22 } else { 1 << 27 })
}

fn transpose(is_small: bool) -> Workload {
    let n = if is_small { 2048 } else { 8192 };
    Workload {
        name: "transpose",
        source: include_str!("../kernels/transpose.cl"),
        global: [n, n / 4],
        local: [32, 8],
        inputs: vec![Input::Scalar(n as u32), random_floats(n * n, 1), poison(n * n)],
        is_right: |inputs, out| {
            let (n, matrix) = (inputs[0].scalar() as usize, inputs[1].buffer());
            (0..n).all(|row| (0..n).all(|column| out[row * n + column] == matrix[column * n + row]))
        },
    }
}

fn matmul(is_small: bool) -> Workload {
    let n = if is_small { 384 } else { 3072 };
    let (a, b) = (random_floats(n * n, 1), random_floats(n * n, 2));
    Workload {
        name: "matmul",
        source: include_str!("../kernels/matmul.cl"),
        global: [n, n],
        local: [16, 16],
        inputs: vec![Input::Scalar(n as u32), a, b, poison(n * n)],
        is_right: |inputs, out| {
            let (n, a, b) = (inputs[0].scalar() as usize, inputs[1].buffer(), inputs[2].buffer());
            let product =
                |i: usize| (0..n).map(|k| at(a, i / n * n + k) * at(b, k * n + i % n)).sum();
            (0..out.len()).all(|i| at(out, i) > 0.0)
                && spot_checks(n * n).all(|i| is_near(at(out, i), product(i), 1e-5 * n as f64))
        },
    }
}

fn nbody(is_small: bool) -> Workload {
    let n = if is_small { 4096 } else { 1 << 17 };
    Workload {
        name: "nbody",
        source: include_str!("../kernels/nbody.cl"),
        global: [n, 1],
        local: [256, 1],
        inputs: vec![Input::Scalar(n as u32), random_floats(4 * n, 1), poison(4 * n)],
        is_right: |inputs, out| {
            let (n, bodies) = (inputs[0].scalar() as usize, inputs[1].buffer());
            let pull = |i: usize, j: usize| {
                let d = at(bodies, 4 * j + i % 3) - at(bodies, 4 * i + i % 3);
                let square = |axis| (at(bodies, 4 * j + axis) - at(bodies, 4 * i + axis)).powi(2);
                let softened = (0..3).map(square).sum::<f64>() + 0.01;
                d * at(bodies, 4 * j + 3) / (softened * softened.sqrt())
            };
            let is_right = |i: usize| {
                is_near(at(out, 4 * i + i % 3), (0..n).map(|j| pull(i, j)).sum(), 1e-3 * n as f64)
            };
            (0..n).all(|i| at(out, 4 * i).is_finite()) && spot_checks(n).all(is_right)
        },
    }
}

fn stencil(is_small: bool) -> Workload {
    let n = if is_small { 2048 } else { 8192 };
    Workload {
        name: "stencil",
        source: include_str!("../kernels/stencil.cl"),
        global: [n, n],
        local: [32, 8],
        inputs: vec![Input::Scalar(n as u32), random_floats(n * n, 1), poison(n * n)],
        is_right: |inputs, out| {
            let (n, grid) = (inputs[0].scalar() as usize, inputs[1].buffer());
            let mean = |i: usize| [i, i - 1, i + 1, i - n, i + n].map(|j| at(grid, j) / 5.0);
            let mut inside = (1..n - 1).flat_map(|y| (1..n - 1).map(move |x| y * n + x));
            inside.all(|i| is_near(at(out, i), mean(i).iter().sum(), 1e-6))
        },
    }
}

fn histogram(is_small: bool) -> Workload {
    let n = if is_small { 1 << 22 } else { 1 << 27 };
    let (values, bins) = (Input::Buffer(random_words(n, 1)), Input::Buffer(vec![0; 256]));
    Workload {
        name: "histogram",
        source: include_str!("../kernels/histogram.cl"),
        global: [n / 128, 1],
        local: [256, 1],
        inputs: vec![Input::Scalar(n as u32), values, bins],
        is_right: |inputs, out| {
            let mut bins = [0; 256];
            inputs[1].buffer().iter().for_each(|value| bins[(value >> 24) as usize] += 1);
            out == bins
        },
    }
}

fn sine(name: &'static str, is_small: bool) -> Workload {
    let n = if is_small { 1 << 12 } else { 1 << 22 };
    Workload {
        name,
        source: include_str!("../kernels/sine.cl"),
        global: [n, 1],
        local: [256, 1],
        inputs: vec![Input::Scalar(1000), random_floats(n, 1), poison(n)],
        is_right: |inputs, out| {
            // Every chain has reached the one number that a step leaves as it is.
            let settled = (0..inputs[0].scalar()).fold(0.0, |x: f64, _| x.sin() + 1.0);
            (0..out.len()).all(|i| is_near(at(out, i), settled, 1e-3))
        },
    }
}

fn sparse(is_small: bool) -> Workload {
    const WIDTH: usize = 16;
    let n = if is_small { 1 << 18 } else { 1 << 22 };
    let near_diagonal = |(i, word): (usize, u32)| ((i + word as usize % 256) % n) as u32;
    let columns = random_words(WIDTH * n, 1).into_iter().enumerate().map(near_diagonal).collect();
    let (columns, entries) = (Input::Buffer(columns), random_floats(WIDTH * n, 2));
    Workload {
        name: "sparse",
        source: include_str!("../kernels/sparse.cl"),
        global: [n, 1],
        local: [256, 1],
        inputs: vec![Input::Scalar(n as u32), columns, entries, random_floats(n, 3), poison(n)],
        is_right: |inputs, out| {
            let [columns, entries, x] = [1, 2, 3].map(|position| inputs[position].buffer());
            let term = |i: usize| at(entries, i) * at(x, columns[i] as usize);
            let product = |row| (0..WIDTH).map(|k| term(k * out.len() + row)).sum();
            (0..out.len()).all(|i| at(out, i) > 0.0)
                && spot_checks(out.len()).all(|row| is_near(at(out, row), product(row), 1e-4))
        },
    }
}

fn mandelbrot() -> Workload {
    const N: usize = 512;
    const LIMIT: u32 = 256;
    fn steps(index: usize) -> u32 {
        let along = |position: usize| 3.0 * position as f32 / N as f32;
        let (cx, cy) = (along(index % N) - 2.25, along(index / N) - 1.5);
        let next = |&(x, y): &(f32, f32)| Some((x * x - y * y + cx, 2.0 * x * y + cy));
        let orbit = std::iter::successors(Some((0.0, 0.0)), next).take(LIMIT as usize);
        orbit.take_while(|(x, y)| x * x + y * y <= 4.0).count() as u32
    }
    Workload {
        name: "mandelbrot",
        source: include_str!("../kernels/mandelbrot.cl"),
        global: [N, N],
        local: [16, 16],
        inputs: vec![Input::Scalar(N as u32), Input::Scalar(LIMIT), poison(N * N)],
        // At the set's edge, a count depends on whether products are fused.
        is_right: |_, out| {
            let wrong = (0..N * N).step_by(7).filter(|&i| out[i] != steps(i)).count();
            out.iter().all(|&count| count <= LIMIT) && wrong < N * N / 7 / 200
        },
    }
}

fn options() -> Workload {
    let n = 1 << 20;
    // By Simpson's rule, so as to owe nothing to the kernel's formula.
    fn below(d: f64) -> f64 {
        let weight = |k: u32| if k.is_multiple_of(400) { 1.0 } else { f64::from(2 + k % 2 * 2) };
        let term = |k: u32| weight(k) * (-0.5 * (d * f64::from(k) / 400.0).powi(2)).exp();
        0.5 + (0..=400).map(term).sum::<f64>() * d / 1200.0 / std::f64::consts::TAU.sqrt()
    }
    Workload {
        name: "options",
        source: include_str!("../kernels/options.cl"),
        global: [n, 1],
        local: [256, 1],
        inputs: vec![random_floats(n, 1), random_floats(n, 2), random_floats(n, 3), poison(n)],
        is_right: |inputs, out| {
            let call = |i: usize| {
                let [price, strike, term] = [0, 1, 2].map(|input| at(inputs[input].buffer(), i));
                let (price, strike) = (5.0 + 25.0 * price, 1.0 + 99.0 * strike);
                let years = 0.25 + 9.75 * term;
                let spread = 0.3 * years.sqrt();
                let d = ((price / strike).ln() + 0.065 * years) / spread;
                price * below(d) - strike * (-0.02 * years).exp() * below(d - spread)
            };
            (0..out.len()).all(|i| at(out, i).is_finite())
                && spot_checks(out.len()).all(|i| is_near(at(out, i), call(i), 1e-4))
        },
    }
}
