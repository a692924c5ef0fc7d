//! What the scheduler needs to know of a launch: how long it may take, and how it can be cut.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ferry_hal::{DeviceInfo, DeviceKind};
use ferry_ir::passes::steering::Steering;

use crate::argument::Bound;
use crate::schedule::cost::{Circumstances, Forecast, History, Lesson, seconds};
use crate::schedule::slicer::Grain;
use crate::slices::Plan;
use crate::variant::Variant;

/// An item's memory traffic is taken to cost as much as this many operations.
const LEAST_OPERATIONS: u64 = 32;
/// The most groups that a compute unit is taken to hold, where the driver does not say.
const GROUPS_PER_UNIT: u32 = 32;
/// The slicer widens this if it has to.
const UNITS_IF_UNKNOWN: u32 = 32;

static CORES: LazyLock<u32> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32));

/// What is known of one kernel's running time.
pub(crate) struct KernelCost {
    steering: Steering,
    history: Arc<History>,
}

/// Seconds for one operation of one item, on a slow device of its kind.
fn slow_pace(kind: DeviceKind) -> f64 {
    match kind {
        DeviceKind::DiscreteGpu => 2e-12,
        DeviceKind::IntegratedGpu => 1e-11,
        DeviceKind::Cpu => 5e-10,
    }
}

impl KernelCost {
    pub fn new(steering: Steering) -> Self {
        Self { history: History::new(steering.depth), steering }
    }

    /// Everything that decides how long one of the launch's groups takes.
    #[inline]
    pub fn circumstances(&self, plan: &Plan, arguments: &[Bound<'_>]) -> Circumstances {
        let mut now = Circumstances::default();
        now.note(plan.local.iter().fold(0, |all, &size| all << 20 | u64::from(size)));
        let number = |now: &mut Circumstances, value: u64| match self.steering.is_proportional {
            true => now.scales.push(value),
            false => now.note(value),
        };
        for argument in self.steering.parameters.iter().filter_map(|&index| arguments.get(index)) {
            match argument {
                Bound::Number(_, bytes) => {
                    let unused = 64 - 8 * bytes;
                    let signed = (argument.measure() << unused).cast_signed() >> unused;
                    now.note(signed.is_negative().into());
                    number(&mut now, signed.unsigned_abs());
                }
                Bound::Value(bytes) => bytes.iter().for_each(|&byte| now.note(byte.into())),
                Bound::Buffer { block, start, .. } => {
                    now.note(block.version());
                    now.note(*start);
                }
                Bound::Local(_) | Bound::Null => now.note(argument.measure()),
            }
        }
        if self.steering.grid {
            for d in 0..plan.dimensions as usize {
                number(&mut now, plan.global[d]);
                number(&mut now, plan.offset[d].saturating_add(plan.global[d]));
            }
            now.note(plan.dimensions.into());
        }
        now
    }

    pub fn forecast(&self, info: &DeviceInfo, plan: &Plan, now: &Circumstances) -> Forecast {
        let bound = (self.steering.depth == 0).then(|| {
            let operations = self.steering.operations.max(LEAST_OPERATIONS) as f64;
            seconds(plan.items() as f64 * operations * slow_pace(info.kind))
        });
        self.history.forecast(now, plan.group_count(), bound)
    }

    /// For a launch by one of Ferry's own algorithms, which may have a fast GPU in mind.
    pub fn forecast_from_hint(info: &DeviceInfo, expected: Duration) -> Forecast {
        const TRUSTED: Duration = Duration::from_micros(50);
        match info.kind {
            DeviceKind::Cpu if expected > TRUSTED => Forecast::AtMost(expected.saturating_mul(16)),
            _ => Forecast::about(expected),
        }
    }

    pub fn lesson(&self, circumstances: Circumstances) -> Lesson {
        Lesson { history: self.history.clone(), circumstances }
    }

    pub fn grain(&self, variant: &Variant, plan: &Plan, arguments: &[Bound<'_>]) -> Grain {
        let (info, items) = (variant.device.info(), plan.local.iter().product::<u32>());
        let is_local = |argument: &&Bound<'_>| matches!(argument, Bound::Local(_));
        let local_bytes = arguments.iter().filter(is_local).map(Bound::measure).sum();
        let hal = variant.device.context().ok().map(|context| &context.hal);
        let per_unit = (hal
            .and_then(|hal| hal.groups_per_unit(&variant.compiled, items, local_bytes)))
        .or(info.items_per_unit.map(|most| (most / items).min(GROUPS_PER_UNIT)))
        .or((info.kind == DeviceKind::Cpu).then_some(1));
        // A GPU in software does not count its cores.
        let units = info.limits.compute_units.or((info.kind == DeviceKind::Cpu).then(|| *CORES));
        let first = units.unwrap_or(UNITS_IF_UNKNOWN).max(1).into();
        let (wave, is_wave_known) = match (units.and(per_unit), self.history.last_grain()) {
            (Some(groups), _) => (first * u64::from(groups.max(1)), true),
            (None, Some(found)) => (found.wave, found.is_wave_known),
            (None, None) => (first, false),
        };
        // A processor's cores are all busy with one slice, and a wave is found one slice at a time.
        let may_overlap = info.streams_overlap && info.kind != DeviceKind::Cpu && is_wave_known;
        Grain { first, wave, is_wave_known, is_uneven: self.steering.depth > 0, may_overlap }
    }
}
