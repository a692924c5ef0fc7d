//! LU and the matrix product, beside cuSOLVER and cuBLAS on a GPU, and beside NumPy on a CPU.

use std::cell::Cell;

use ferry::array::Number;
use ferry::linalg::{Layout, MatrixElement};
use ferry::{Array, Device, DeviceKind, Matrix, Scalar, ScalarType};
use ferry_runtime::support;

use crate::Result;
use crate::peers::program::{Program, Source};
use crate::report::{Peer, Report, Row};
use crate::timing::{Sampler, seconds, take_turns};

const ON_GPU: Source = Source {
    name: "linalg.cu",
    text: include_str!("../peers/linalg.cu"),
    flags: &["-lcusolver", "-lcublas"],
};
const ON_CPU: Source =
    Source { name: "linalg_numpy.py", text: include_str!("../peers/linalg_numpy.py"), flags: &[] };
pub const PEERS: &[Source] = &[ON_GPU, ON_CPU];

const TURNS: u32 = 5;
/// After its turn, OpenBLAS keeps every core busy for about 100 ms, in case more work comes.
const PEER_SPIN: std::time::Duration = std::time::Duration::from_millis(150);
/// How far two contenders' summaries of one result may differ, as a share.
const TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Work {
    Lu,
    Product,
}

const GPU_CASES: &[(Work, usize)] =
    &[(Work::Lu, 1024), (Work::Lu, 4096), (Work::Lu, 8192), (Work::Product, 4096)];
const CPU_CASES: &[(Work, usize)] = &[(Work::Lu, 1024), (Work::Lu, 2048), (Work::Product, 1024)];

pub fn run(devices: &[Device], report: &mut Report) -> Result<()> {
    for (kind, source, cases) in
        [(DeviceKind::Gpu, ON_GPU, GPU_CASES), (DeviceKind::Cpu, ON_CPU, CPU_CASES)]
    {
        let devices: Vec<_> = devices.iter().filter(|d| d.kind() == kind).cloned().collect();
        if devices.is_empty() {
            continue;
        }
        let peer = Program::start(source, &devices, report)?;
        let (with_doubles, without): (Vec<_>, _) =
            devices.iter().cloned().partition(Device::has_doubles);
        without.iter().for_each(|device| report.note(format!("{} has no doubles.", device.id())));
        for &(work, n) in cases {
            race::<f32>(work, n, &devices, peer.as_ref(), report)?;
            race::<f64>(work, n, &with_doubles, peer.as_ref(), report)?;
        }
    }
    Ok(())
}

fn race<T: MatrixElement + Number>(
    work: Work,
    n: usize,
    devices: &[Device],
    peer: Option<&Program>,
    report: &mut Report,
) -> Result<()> {
    let Some(kind) = devices.first().map(Device::kind) else { return Ok(()) };
    let (ty, name) = (T::NUMBER_TYPE.name(), if work == Work::Lu { "lu" } else { "product" });
    let job = peer.map(|peer| peer.load(&format!("{name}-{ty}"), n, report)).transpose()?.flatten();
    let inputs = elements::<T>(if work == Work::Lu { n * n } else { 2 * n * n });
    let contender = |device| Contender::new(device, work, n, &inputs);
    let contenders = devices.iter().map(contender).collect::<Result<Vec<_>>>()?;

    let mut samplers: Vec<Sampler> = Vec::new();
    for contender in &contenders {
        samplers.push(Box::new(move || {
            if kind == DeviceKind::Cpu {
                std::thread::sleep(PEER_SPIN);
            }
            contender.seconds().and_then(|_| contender.seconds())
        }));
    }
    samplers.extend(job.iter().map(|job| Box::new(|| job.sample(1)) as Sampler));
    let times = take_turns(samplers, TURNS)?;

    let peer_name = match (kind, work) {
        (DeviceKind::Gpu, Work::Lu) => "cuSOLVER",
        (DeviceKind::Gpu, Work::Product) => "cuBLAS",
        (_, Work::Lu) if T::NUMBER_TYPE == ScalarType::F32 => "NumPy, in double",
        _ => "NumPy",
    };
    let theirs = job.as_ref().map(|job| Result::Ok(job.result()?.parse::<f64>()?)).transpose()?;
    let work_name = format!("{name} of {n} in {ty}");
    for ((contender, device), &seconds) in contenders.iter().zip(devices).zip(&times) {
        let (id, ours) = (device.id(), contender.checked_summary()?);
        if let Some(theirs) = theirs.filter(|theirs| !is_near(ours, *theirs)) {
            return Err(format!("{work_name}: {id} gives {ours}, {peer_name} {theirs}").into());
        }
        if work == Work::Lu {
            let share = contender.extra_bytes.get() as f64 / size_of_val(&*inputs) as f64;
            report.scratch("linalg", &work_name, id, share);
        }
        let peer =
            job.as_ref().map(|_| Peer { name: peer_name.into(), seconds: times[devices.len()] });
        report.add(Row {
            suite: "linalg",
            work: work_name.clone(),
            device: id.into(),
            seconds,
            peer,
        });
    }
    Ok(())
}

fn is_near(actual: f64, expected: f64) -> bool {
    (actual - expected).abs() <= TOLERANCE * expected.abs()
}

/// Between -1 and 1, from a hash of the index that the peers compute too.
fn elements<T: Number>(count: usize) -> Vec<T> {
    let element = |index: u32| {
        let x = index.wrapping_mul(0x9E37_79B1);
        let x = (x ^ x >> 15).wrapping_mul(0x85EB_CA6B);
        let x = (x ^ x >> 13).wrapping_mul(0xC2B2_AE35);
        Scalar::from(f64::from(x >> 8) / 8_388_608.0 - 1.0).to()
    };
    (1..=count as u32).map(element).collect()
}

struct Contender<T: MatrixElement> {
    work: Work,
    a: Matrix<T>,
    /// The product's second matrix; for LU, the first again.
    b: Matrix<T>,
    /// All the device memory that one factorisation asked for.
    extra_bytes: Cell<u64>,
}

impl<T: MatrixElement + Number> Contender<T> {
    fn new(device: &Device, work: Work, n: usize, inputs: &[T]) -> Result<Self> {
        let matrix = |elements| Matrix::from_slice(device, elements, n, n, Layout::ColumnMajor);
        let a = matrix(&inputs[..n * n])?;
        let b = if work == Work::Lu { a.clone() } else { matrix(&inputs[n * n..])? };
        Ok(Self { work, a, b, extra_bytes: Cell::new(0) })
    }

    fn seconds(&self) -> Result<f64> {
        let (n, queue) = (self.a.rows(), self.a.array().queue());
        if self.work == Work::Product {
            return seconds(|| Ok(self.a.matmul(&self.b).and_then(|_| queue.finish())?));
        }
        let copy = Matrix::new(&self.a.array().copy()?, n, n, Layout::ColumnMajor)?;
        queue.finish()?;
        let before = support::bytes_ever_taken(queue.device())?;
        let time = seconds(|| Ok(copy.into_lu().and_then(|_| queue.finish())?));
        self.extra_bytes.set(support::bytes_ever_taken(queue.device())? - before);
        time
    }

    /// The logarithm of the determinant, or the sum of the magnitudes on the product's diagonal.
    fn checked_summary(&self) -> Result<f64> {
        let n = self.a.rows();
        let x = Matrix::column(&Array::random(self.a.array().device(), n, 1)?)?;
        let (residual, summary) = if self.work == Work::Lu {
            let lu = self.a.lu()?;
            (self.a.residual(&lu.solve(&x)?, &x)?, lu.log_determinant().1)
        } else {
            let c = self.a.matmul(&self.b)?;
            let diagonal = c.array().to_vec()?.into_iter().step_by(n + 1);
            let residual = c.residual(&x, &self.a.matmul(&self.b.matmul(&x)?)?)?;
            (residual, diagonal.map(|element| element.into().to::<f64>().abs()).sum())
        };
        let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        // LAPACK's own tests allow this much.
        match residual < 15.0 * epsilon {
            true => Ok(summary),
            false => Err(format!("the residual at n = {n} is {residual:e}").into()),
        }
    }
}
