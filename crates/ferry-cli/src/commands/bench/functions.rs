//! The functions of the `math` suite: their inputs, their true values and their limits.

/// One function, in each of its forms.
pub struct Function {
    /// The precise form comes first.
    pub forms: &'static [Form],
    /// Each argument lies between these.
    pub range: [f32; 2],
    /// What OpenCL allows the precise form.
    pub ulp_limit: f64,
    pub exact: fn([f64; 4]) -> f64,
}

pub struct Form {
    /// Its name in `math.cl`.
    pub kernel: &'static str,
    pub label: &'static str,
}

const fn function(
    forms: &'static [Form],
    range: [f32; 2],
    ulp_limit: f64,
    exact: fn([f64; 4]) -> f64,
) -> Function {
    Function { forms, range, ulp_limit, exact }
}

macro_rules! with_native {
    ($name:literal) => {
        with_native!($name, $name)
    };
    ($name:literal, $label:literal) => {
        &[
            Form { kernel: $name, label: $label },
            Form { kernel: concat!("native_", $name), label: concat!("native_", $name) },
        ]
    };
}

const LENGTHS: &[Form] = &[
    Form { kernel: "length", label: "length" },
    Form { kernel: "fast_length", label: "fast_length" },
    Form { kernel: "sqrt_dot", label: "sqrt(dot(v, v))" },
];

const POSITIVE: [f32; 2] = [0.01, 100.0];

/// The loop with no function in it.
pub const NOTHING: Function =
    function(&[Form { kernel: "nothing", label: "the loop alone" }], POSITIVE, 0.0, |p| p[0]);

pub const FUNCTIONS: &[Function] = &[
    function(with_native!("sin"), [-3.0, 3.0], 4.0, |p| p[0].sin()),
    function(with_native!("cos"), [-3.0, 3.0], 4.0, |p| p[0].cos()),
    function(with_native!("tan"), [-1.5, 1.5], 5.0, |p| p[0].tan()),
    function(with_native!("exp"), [-10.0, 10.0], 3.0, |p| p[0].exp()),
    function(with_native!("exp2"), [-10.0, 10.0], 3.0, |p| p[0].exp2()),
    function(with_native!("exp10"), [-5.0, 5.0], 3.0, |p| 10f64.powf(p[0])),
    function(with_native!("log"), POSITIVE, 3.0, |p| p[0].ln()),
    function(with_native!("log2"), POSITIVE, 3.0, |p| p[0].log2()),
    function(with_native!("log10"), POSITIVE, 3.0, |p| p[0].log10()),
    function(with_native!("powr"), [0.1, 8.0], 16.0, |p| p[0].powf(p[1])),
    function(with_native!("sqrt"), POSITIVE, 3.0, |p| p[0].sqrt()),
    function(with_native!("rsqrt"), POSITIVE, 2.0, |p| p[0].sqrt().recip()),
    function(with_native!("recip", "1 / x"), POSITIVE, 2.5, |p| p[0].recip()),
    function(with_native!("divide", "x / y"), POSITIVE, 2.5, |p| p[0] / p[1]),
    function(LENGTHS, [-100.0, 100.0], 4.25, |[x, y, z, _]| (x * x + y * y + z * z).sqrt()),
];

impl Function {
    /// Points that cover the first `share` of the range evenly, and in a scattered order.
    pub fn points(&self, count: usize, share: f64) -> Vec<[f32; 4]> {
        let [low, high] = self.range.map(f64::from);
        // The multiples of an irrational number never repeat, and leave no wide gap.
        let strides = [2.0, 3.0, 5.0, 7.0].map(f64::sqrt);
        let coordinate = |multiple: f64| (low + (high - low) * share * multiple.fract()) as f32;
        (0..count).map(|index| strides.map(|stride| coordinate(index as f64 * stride))).collect()
    }

    pub fn exact_at(&self, point: [f32; 4]) -> f64 {
        (self.exact)(point.map(f64::from))
    }
}

/// The error in units of the gap between the floats around `exact`.
pub fn ulps(found: f32, exact: f64) -> f64 {
    if found.is_nan() {
        return f64::INFINITY;
    }
    let nearest = exact.abs() as f32;
    let below = if f64::from(nearest) > exact.abs() { nearest.next_down() } else { nearest };
    (f64::from(found) - exact).abs() / f64::from(below.next_up() - below)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ulps_are_those_of_the_true_value() {
        assert_eq!(ulps(1f32.next_up(), 1.0), 1.0);
        assert_eq!(ulps(-1.0, -1.0 + 0.5f64.powi(26)), 0.25);
        assert_eq!(ulps(f32::from_bits(3), 0.0), 3.0);
        assert_eq!(ulps(f32::NAN, 1.0), f64::INFINITY);
    }
}
