//! Matrices on the host, and LAPACK's scaled errors.

use ferry::linalg::{Layout, Lu, MatrixElement};
use ferry::{Device, Matrix};

use crate::arrays::helpers::Sample;
use crate::harness::Random;

pub const LAYOUTS: [Layout; 2] = [Layout::RowMajor, Layout::ColumnMajor];

/// What LAPACK's tests allow a scaled error to be.
pub const THRESHOLD: f64 = 30.0;

pub trait Real: Sample + MatrixElement {
    /// Half of the distance from 1 to the next number.
    const ROUNDING: f64;
    const LARGEST: f64;
    const LEAST_NORMAL: f64;
}

impl Real for f32 {
    const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;
    const LARGEST: f64 = f32::MAX as f64;
    const LEAST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
}

impl Real for f64 {
    const ROUNDING: f64 = f64::EPSILON / 2.0;
    const LARGEST: f64 = f64::MAX;
    const LEAST_NORMAL: f64 = f64::MIN_POSITIVE;
}

/// In column order.
#[derive(Clone, Debug, PartialEq)]
pub struct Host {
    pub rows: usize,
    pub columns: usize,
    pub elements: Vec<f64>,
}

impl Host {
    pub fn from_fn(rows: usize, columns: usize, mut at: impl FnMut(usize, usize) -> f64) -> Self {
        let elements = (0..rows * columns).map(|index| at(index % rows, index / rows)).collect();
        Self { rows, columns, elements }
    }

    pub fn from_rows<const N: usize>(rows: &[[f64; N]]) -> Self {
        Self::from_fn(rows.len(), N, |i, j| rows[i][j])
    }

    /// Between -1 and 1, and exact as floats.
    pub fn random(rows: usize, columns: usize, seed: u64) -> Self {
        let mut random = Random::new(seed);
        Self::from_fn(rows, columns, |_, _| f64::from(random.next() as i32 >> 8) / 8_388_608.0)
    }

    pub fn identity(n: usize) -> Self {
        Self::from_fn(n, n, |i, j| f64::from(i == j))
    }

    pub fn of<T: Real>(matrix: &Matrix<T>) -> Self {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let elements = matrix.array().to_vec().unwrap();
        Self::from_fn(rows, columns, |i, j| match matrix.layout() {
            Layout::RowMajor => elements[i * columns + j].to_f64(),
            _ => elements[j * rows + i].to_f64(),
        })
    }

    pub fn on<T: Real>(&self, device: &Device, layout: Layout) -> Matrix<T> {
        Matrix::from_slice(device, &self.in_layout(layout), self.rows, self.columns, layout)
            .unwrap()
    }

    pub fn in_layout<T: Real>(&self, layout: Layout) -> Vec<T> {
        let at = |index: usize| match layout {
            Layout::RowMajor => self.at(index / self.columns, index % self.columns),
            _ => self.elements[index],
        };
        (0..self.elements.len()).map(|index| T::of(at(index))).collect()
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.elements[column * self.rows + row]
    }

    pub fn map(&self, mut change: impl FnMut(usize, usize, f64) -> f64) -> Self {
        Self::from_fn(self.rows, self.columns, |i, j| change(i, j, self.at(i, j)))
    }

    pub fn times(&self, right: &Self) -> Self {
        let mut product = Self::from_fn(self.rows, right.columns, |_, _| 0.0);
        for (j, sums) in product.elements.chunks_mut(self.rows.max(1)).enumerate() {
            for k in 0..self.columns {
                let (column, factor) = (self.column(k), right.at(k, j));
                // Plain indexing, since iterators are slow in a debug build.
                let mut i = 0;
                while i < self.rows {
                    sums[i] += column[i] * factor;
                    i += 1;
                }
            }
        }
        product
    }

    /// The 1-norm; NaN if there is one.
    pub fn norm(&self) -> f64 {
        (0..self.columns).map(|j| self.column_norm(j)).max_by(f64::total_cmp).unwrap_or(0.0)
    }

    fn column(&self, column: usize) -> &[f64] {
        &self.elements[column * self.rows..][..self.rows]
    }

    fn column_norm(&self, column: usize) -> f64 {
        self.column(column).iter().map(|x| x.abs()).sum::<f64>().abs()
    }

    fn minus(&self, other: &Self) -> Self {
        self.map(|i, j, x| x - other.at(i, j))
    }
}

#[track_caller]
fn assert_small<T: Real>(what: &str, error: f64, scale: f64) {
    let ratio = error / scale / T::ROUNDING;
    assert!(error == 0.0 || ratio < THRESHOLD, "{what} is {ratio} in {}", T::NUMBER_TYPE.name());
}

/// |b - A x| / (|A| |x|) for each column, as in LAPACK's xGET02.
pub fn assert_solves<T: Real>(what: &str, a: &Host, x: &Matrix<T>, b: &Host) {
    let x = Host::of(x);
    assert_eq!((x.rows, x.columns), (b.rows, b.columns), "{what}");
    let (rest, norm) = (b.minus(&a.times(&x)), a.norm());
    for j in 0..b.columns {
        let what = format!("{what}: the residual of column {j}");
        assert_small::<T>(&what, rest.column_norm(j), norm * x.column_norm(j));
    }
}

/// |P A - L U| / (n |A|), as in xGET01. Partial pivoting keeps L's elements within 1.
pub fn assert_factors<T: Real>(what: &str, a: &Host, lu: &Lu<T>) {
    let factors = Host::of(lu.factors());
    let lower = factors.map(|i, j, x| if i > j { x } else { f64::from(i == j) });
    let upper = factors.map(|i, j, x| if i > j { 0.0 } else { x });
    assert!(lower.elements.iter().all(|x| x.abs() <= 1.0 + 8.0 * T::ROUNDING), "{what}");
    let error = a.map(|i, j, _| a.at(lu.row_order()[i], j)).minus(&lower.times(&upper)).norm();
    assert_small::<T>(&format!("{what}: the factors' error"), error, a.rows as f64 * a.norm());
}

/// |I - A X| / (n |A| |X|), as in xGET03.
pub fn assert_inverts<T: Real>(what: &str, a: &Host, inverse: &Host) {
    let error = Host::identity(a.rows).minus(&a.times(inverse)).norm();
    let scale = a.rows as f64 * a.norm() * inverse.norm();
    assert_small::<T>(&format!("{what}: the inverse's error"), error, scale);
}
