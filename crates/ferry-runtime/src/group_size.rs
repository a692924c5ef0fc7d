//! Chooses a work-group size for a launch that names none.

use ferry_hal::{DeviceInfo, DeviceKind};

const PREFERRED_ITEMS: u64 = 256;
/// A GPU runs at least this many items in step, so a smaller group wastes lanes.
const GPU_LANES: u64 = 32;
const GROUPS_PER_UNIT: u64 = 4;
const UNITS_IF_UNKNOWN: u32 = 16;

/// `must_divide` is for kernels that can see their groups: OpenCL 1.2 promises them equal ones.
/// Others get powers of two, so that a back end that compiles for each size compiles few.
pub(crate) fn choose(
    info: &DeviceInfo,
    most_items: u32,
    global: [u64; 3],
    must_divide: bool,
) -> [u32; 3] {
    let is_cpu = info.kind == DeviceKind::Cpu;
    let all_items = global.iter().fold(1u64, |all, &size| all.saturating_mul(size));
    let units = u64::from(info.limits.compute_units.unwrap_or(UNITS_IF_UNKNOWN).max(1));
    // A small grid gets small groups, so that it still spreads over the device.
    let spread = all_items / (units * GROUPS_PER_UNIT);
    let least = if is_cpu { 1 } else { GPU_LANES };
    let mut room = 1 << spread.clamp(least, PREFERRED_ITEMS).min(most_items.into()).ilog2();

    let mut local = [1; 3];
    let later_items = global[1].saturating_mul(global[2]);
    for (d, size) in local.iter_mut().enumerate() {
        let mut most: u64 = room.min(info.limits.local_size[d].into());
        if d == 0 && !is_cpu {
            // A tile shares more cache lines among its rows than one long row does.
            most = most.min((room / later_items).max(GPU_LANES));
        }
        let chosen = match must_divide {
            true => largest_divisor(global[d], most),
            false => 1 << most.min(global[d].min(most).next_power_of_two()).ilog2(),
        };
        room /= chosen;
        *size = chosen as u32;
    }
    local
}

fn largest_divisor(number: u64, most: u64) -> u64 {
    (1..=most).rev().find(|&divisor| number.is_multiple_of(divisor)).unwrap_or(1)
}
