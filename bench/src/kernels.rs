//! Times whole kernels: Ferry against its peer, and with bounds checks against without.

use ferry::{Backend, Device};

use crate::contender::{Contender, Ferry};
use crate::report::{Peer, Report, Row};
use crate::timing::{Pattern, race};
use crate::workloads::{Maker, Workload};
use crate::{Result, peers};

const ON_GPU: Pattern = Pattern { launches: 10, waits: 1, samples: 9 };
pub const ON_CPU: Pattern = Pattern { launches: 4, waits: 1, samples: 7 };

/// A row to be: the positions of two contenders, and what to call them.
struct Comparison {
    device: String,
    /// What follows the workload's name.
    manner: &'static str,
    ours: usize,
    peer: Option<(String, usize)>,
}

pub fn run(
    suite: &'static str,
    makers: &[Maker],
    is_small: bool,
    devices: &[Device],
    report: &mut Report,
) -> Result<()> {
    let pattern = if is_small { ON_CPU } else { ON_GPU };
    let measure = |make: &Maker| measure(suite, &make(is_small), pattern, devices);
    let by_workload = makers.iter().map(measure).collect::<Result<Vec<_>>>()?;
    for position in 0..by_workload[0].len() {
        let rows: Vec<_> = by_workload.iter().map(|rows| rows[position].clone()).collect();
        rows.iter().for_each(|row| report.add(row.clone()));
        if rows.len() > 2 {
            report.add(geometric_mean(&rows));
        }
    }
    Ok(())
}

fn measure(
    suite: &'static str,
    workload: &Workload,
    pattern: Pattern,
    devices: &[Device],
) -> Result<Vec<Row>> {
    eprintln!("{suite}: {}", workload.name);
    let mut contenders: Vec<Box<dyn Contender>> = Vec::new();
    let mut enter = |contender: Box<dyn Contender>, who: &str| -> Result<usize> {
        contender.run(1)?;
        if !workload.is_right(&contender.output()?) {
            return Err(format!("{} gave a wrong result: {who}", workload.name).into());
        }
        contenders.push(contender);
        Ok(contenders.len() - 1)
    };
    let (mut comparisons, mut through_cuda) = (Vec::new(), None);
    for device in devices {
        let id = device.id();
        let checked = enter(Box::new(Ferry::new(device, workload, true)?), id)?;
        let unchecked = enter(Box::new(Ferry::new(device, workload, false)?), id)?;
        let peer = match peers::of(device, workload)? {
            Some((name, peer)) => Some((name.to_owned(), enter(peer, name)?)),
            None => through_cuda.clone(),
        };
        if device.backend() == Backend::Cuda {
            through_cuda = Some((format!("Ferry on {id}"), unchecked));
        }
        comparisons.push(Comparison { device: id.to_owned(), manner: "", ours: unchecked, peer });
        let peer = Some(("Ferry unchecked".to_owned(), unchecked));
        let (device, manner) = (id.to_owned(), ", checked");
        comparisons.push(Comparison { device, manner, ours: checked, peer });
    }
    let times =
        race(&contenders.iter().map(|contender| &**contender).collect::<Vec<_>>(), pattern)?;
    let row = |Comparison { device, manner, ours, peer }| Row {
        suite,
        work: format!("{}{manner}", workload.name),
        device,
        seconds: times[ours],
        peer: peer.map(|(name, theirs)| Peer { name, seconds: times[theirs] }),
    };
    Ok(comparisons.into_iter().map(row).collect())
}

pub fn geometric_mean(rows: &[Row]) -> Row {
    let mean = |times: Vec<f64>| times.iter().product::<f64>().powf(1.0 / times.len() as f64);
    let manner = rows[0].work.find(',').map_or("", |comma| &rows[0].work[comma..]);
    let mut row = Row { work: format!("geometric mean{manner}"), ..rows[0].clone() };
    row.seconds = mean(rows.iter().map(|row| row.seconds).collect());
    if let Some(peer) = &mut row.peer {
        peer.seconds = mean(rows.iter().flat_map(|row| &row.peer).map(|p| p.seconds).collect());
    }
    row
}
