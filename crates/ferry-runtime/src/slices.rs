//! Cuts a logical grid into dispatches that the hardware takes.

use std::ops::Range;

use ferry_hal::{Dispatch, Limits};
use ferry_ir::GridField;

use crate::grid::Shape;

/// Hardware ids stay below this, so that kernels compute them in 32 bits.
const ITEMS_PER_DIMENSION: u32 = (1 << 31) - 1;

/// A logical grid with at least one item.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub dimensions: u32,
    pub global: [u64; 3],
    pub offset: [u64; 3],
    pub local: [u32; 3],
    groups: [u64; 3],
    /// The kernel masks extra items. If not, smaller last groups are dispatched apart.
    may_round_up: bool,
}

/// Consecutive groups along one dimension.
#[derive(Clone, Copy, Debug)]
struct Run {
    first_group: u64,
    groups: u32,
    local_size: u32,
    items: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slice([Run; 3]);

impl Plan {
    pub fn new(shape: &Shape, local: [u32; 3], may_round_up: bool) -> Self {
        let Shape { dimensions, global, offset, .. } = *shape;
        let groups = [0, 1, 2].map(|d| global[d].div_ceil(local[d].into()));
        Self { dimensions, global, offset, local, groups, may_round_up }
    }

    #[inline]
    pub fn items(&self) -> u64 {
        self.global.iter().fold(1, |all, &size| all.saturating_mul(size))
    }

    /// `u64::MAX` if there are at least that many.
    #[inline]
    pub fn group_count(&self) -> u64 {
        self.groups.iter().fold(1, |all, &count| all.saturating_mul(count))
    }

    /// Of the groups in row order: the largest box at the start of the range, as its first corner
    /// and the one past its last.
    fn first_box(&self, range: &Range<u64>) -> [[u64; 3]; 2] {
        let ([width, height, _], count) = (self.groups, range.end - range.start);
        if range.start == 0 && count == self.group_count() {
            return [[0; 3], self.groups];
        }
        let row = range.start / width;
        let [x, y, z] = [range.start % width, row % height, row / height];
        let rows = count / width;
        let end = match (x, y) {
            (0, 0) if rows >= height => [width, height, z + rows / height],
            (0, _) if rows > 0 => [width, height.min(y + rows), z + 1],
            _ => [width.min(x.saturating_add(count)), y + 1, z + 1],
        };
        [[x, y, z], end]
    }

    /// Where the largest part of a range of groups ends that can be a single dispatch.
    pub fn cut(&self, range: &Range<u64>) -> u64 {
        let [from, to] = self.first_box(range);
        range.start + (0..3).map(|d| to[d] - from[d]).product::<u64>()
    }

    /// Visits slices that together cover a range of the groups, until one gives an error.
    pub fn for_each_slice<E>(
        &self,
        mut range: Range<u64>,
        limits: &Limits,
        mut visit: impl FnMut(&Slice) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(slice) = self.as_one_slice(limits).filter(|_| range == (0..self.group_count()))
        {
            return visit(&slice);
        }
        while !range.is_empty() {
            self.cover(self.first_box(&range), limits, &mut visit)?;
            range.start = self.cut(&range);
        }
        Ok(())
    }

    /// The whole grid, if one dispatch takes it. Most do, and this spares them a dozen divisions.
    #[inline]
    fn as_one_slice(&self, limits: &Limits) -> Option<Slice> {
        let fits = |d: usize| {
            let items = self.groups[d].saturating_mul(self.local[d].into());
            self.groups[d] <= limits.groups[d].into()
                && items <= ITEMS_PER_DIMENSION.into()
                && (self.may_round_up || items == self.global[d])
        };
        let run = |d: usize| Run {
            first_group: 0,
            groups: self.groups[d] as u32,
            local_size: self.local[d],
            items: self.global[d] as u32,
        };
        let is_one = (0..3).all(fits) && self.group_count() <= limits.total_groups;
        is_one.then(|| Slice([run(0), run(1), run(2)]))
    }

    #[inline(never)]
    fn cover<E>(
        &self,
        [from, to]: [[u64; 3]; 2],
        limits: &Limits,
        visit: &mut impl FnMut(&Slice) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut most, mut room) = ([0; 3], limits.total_groups);
        for d in 0..3 {
            let by_items = u64::from(ITEMS_PER_DIMENSION / self.local[d]);
            most[d] = by_items.min(limits.groups[d].into()).min(room).min(to[d] - from[d]);
            room /= most[d];
        }
        // An odometer, whose digits are runs.
        let first = [0, 1, 2].map(|d| self.run(d, from[d], most[d]));
        let mut slice = Slice(first);
        loop {
            visit(&slice)?;
            let end = |d: usize| slice.0[d].first_group + u64::from(slice.0[d].groups);
            let Some(d) = (0..3).find(|&d| end(d) < to[d]) else { return Ok(()) };
            slice.0[d] = self.run(d, end(d), most[d].min(to[d] - end(d)));
            slice.0[..d].copy_from_slice(&first[..d]);
        }
    }

    fn run(&self, d: usize, first_group: u64, most_groups: u64) -> Run {
        let local = u64::from(self.local[d]);
        let left = self.global[d] - first_group * local;
        let (groups, local_size) = match self.may_round_up {
            true => ((self.groups[d] - first_group).min(most_groups), local),
            false if left < local => (1, left),
            false => ((left / local).min(most_groups), local),
        };
        let items = left.min(groups * local_size) as u32;
        Run { first_group, groups: groups as u32, local_size: local_size as u32, items }
    }

    /// The value of a hidden parameter in one slice.
    #[inline]
    pub fn field(&self, slice: &Slice, field: GridField) -> u64 {
        let run = |d: u8| slice.0[usize::from(d)];
        match field {
            GridField::Dimensions => self.dimensions.into(),
            GridField::GlobalSize(d) => self.global[usize::from(d)],
            GridField::GlobalOffset(d) => self.offset[usize::from(d)],
            GridField::GroupCount(d) => self.groups[usize::from(d)],
            GridField::EnqueuedLocalSize(d) => self.local[usize::from(d)].into(),
            GridField::FirstItem(d) => {
                let before = run(d).first_group * u64::from(self.local[usize::from(d)]);
                self.offset[usize::from(d)] + before
            }
            GridField::FirstGroup(d) => run(d).first_group,
            GridField::SliceItems(d) => run(d).items.into(),
            GridField::HasExtraItems => {
                slice.0.iter().any(|run| run.items < run.groups * run.local_size).into()
            }
        }
    }
}

impl Slice {
    #[inline]
    pub fn dispatch(&self) -> Dispatch {
        Dispatch { groups: self.0.map(|run| run.groups), local_size: self.0.map(|r| r.local_size) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn limits(groups: [u32; 3], total_groups: u64) -> Limits {
        Limits {
            memory_bytes: None,
            buffer_bytes: 0,
            local_memory_bytes: 0,
            compute_units: None,
            local_size: [1024; 3],
            local_items: 1024,
            groups,
            total_groups,
        }
    }

    fn plan(global: [u64; 3], local: [u32; 3], may_round_up: bool) -> Plan {
        Plan::new(
            &Shape { dimensions: 3, global, local: None, offset: [0; 3] },
            local,
            may_round_up,
        )
    }

    fn slices(plan: &Plan, groups: Range<u64>, limits: &Limits) -> Vec<Slice> {
        let mut slices = Vec::new();
        let collect = |slice: &Slice| {
            slices.push(*slice);
            Ok::<_, ()>(())
        };
        plan.for_each_slice(groups, limits, collect).unwrap();
        slices
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn slices_cover_every_item_once(
            global in prop::array::uniform3(1u64..12),
            local in prop::array::uniform3(1u32..6),
            groups in prop::array::uniform3(1u32..5),
            total_groups in 1u64..20,
            may_round_up: bool,
            step in 1u64..200,
        ) {
            let plan = plan(global, local, may_round_up);
            let (all, limits) = (plan.group_count(), limits(groups, total_groups));
            let ranges = (0..all).step_by(step as usize).map(|first| first..all.min(first + step));
            let mut visits = vec![0; plan.items() as usize];
            for slice in ranges.flat_map(|range| slices(&plan, range, &limits)) {
                let dispatch = slice.dispatch();
                prop_assert!(dispatch.groups.iter().zip(groups).all(|(&used, most)| used <= most));
                prop_assert!(u64::from(dispatch.groups.iter().product::<u32>()) <= total_groups);
                prop_assert!(may_round_up || plan.field(&slice, GridField::HasExtraItems) == 0);
                let ids = |d| {
                    let first = plan.field(&slice, GridField::FirstItem(d));
                    first..first + plan.field(&slice, GridField::SliceItems(d))
                };
                for (z, y) in ids(2).flat_map(|z| ids(1).map(move |y| (z, y))) {
                    ids(0).for_each(|x| visits[((z * global[1] + y) * global[0] + x) as usize] += 1);
                }
            }
            prop_assert!(visits.iter().all(|&count| count == 1));
        }
    }

    #[test]
    fn a_huge_grid_keeps_hardware_ids_below_two_to_the_31() {
        let (global, local) = ([10_000_000_000, 1, 1], [256, 1, 1]);
        let plan = plan(global, local, true);
        let slices =
            slices(&plan, 0..plan.group_count(), &limits([u32::MAX; 3], u64::MAX)).into_iter();
        let items: Vec<_> = slices.map(|s| plan.field(&s, GridField::SliceItems(0))).collect();
        assert_eq!(items.iter().sum::<u64>(), global[0]);
        assert!(items.len() == 5 && items.iter().all(|&count| count < 1 << 31));
    }
}
