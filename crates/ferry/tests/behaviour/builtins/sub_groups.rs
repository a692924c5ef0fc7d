//! Sub-group functions, at whatever width the device has, with short last sub-groups.

use ferry::{Buffer, Grid, args};

use crate::harness::{KernelFile, for_each_device, kernel_file};

pub const FILE: KernelFile = kernel_file!("builtins/sub_groups.cl");
pub const WIDE_FILE: KernelFile = kernel_file!("builtins/wide_sub_groups.cl", Longs, Doubles);

const ITEMS: usize = 175;
const LOCAL_SIZE: usize = 69;

/// Where an item stands, with the inputs of its sub-group.
struct Item<'a> {
    width: usize,
    sub_group: usize,
    sub_groups: usize,
    lane: usize,
    lanes: &'a [i32],
}

/// The first column is the width. `None` is for a result that is undefined.
fn check<const COLUMNS: usize>(file: KernelFile, expected: fn(Item) -> [Option<i32>; COLUMNS]) {
    let input: Vec<i32> = (0..ITEMS as i32).map(|i| i * i * 37 % 101 - 50).collect();
    for_each_device(|device| {
        let Some(program) = file.program(device) else { return };
        let x = Buffer::from_slice(device, &input).unwrap();
        let out = Buffer::<i32>::zeros(device, ITEMS * COLUMNS).unwrap();
        let grid = Grid::new(ITEMS).local(LOCAL_SIZE);
        program.kernel("collectives").unwrap().launch(grid, args![&x, &out]).unwrap();
        for (index, row) in out.to_vec().unwrap().chunks(COLUMNS).enumerate() {
            let group = input.chunks(LOCAL_SIZE).nth(index / LOCAL_SIZE).unwrap();
            let (width, local_id) = (row[0] as usize, index % LOCAL_SIZE);
            let (sub_group, lane) = (local_id / width, local_id % width);
            let lanes = group.chunks(width).nth(sub_group).unwrap();
            let sub_groups = group.len().div_ceil(width);
            let wanted = expected(Item { width, sub_group, sub_groups, lane, lanes });
            for (column, (&actual, wanted)) in row.iter().zip(wanted).enumerate() {
                assert_eq!(actual, wanted.unwrap_or(actual), "column {column} of item {index}");
            }
        }
    });
}

#[test]
fn collectives_cover_exactly_their_sub_group() {
    check(FILE, |Item { width, sub_group, sub_groups, lane, lanes }| {
        let (below, through, last) = (&lanes[..lane], &lanes[..=lane], lanes.len() - 1);
        let number = |n: usize| Some(n as i32);
        let sum = |lanes: &[i32]| Some(lanes.iter().sum());
        let odd = |lanes: &[i32]| number(lanes.iter().filter(|&x| x & 1 == 1).count());
        let at = |lane: usize| lanes.get(lane).copied();
        [
            number(width),
            number(sub_group),
            number(lane),
            number(lanes.len()),
            number(sub_groups),
            sum(lanes),
            lanes.iter().copied().min(),
            lanes.iter().copied().max_by_key(|&x| x as u32),
            lanes.iter().copied().max(),
            sum(lanes),
            sum(through),
            sum(below),
            through.iter().copied().min(),
            below.iter().copied().max().or(Some(i32::MIN)),
            at(last),
            at(0),
            Some(lanes.iter().any(|&x| x > 40).into()),
            Some(lanes.iter().all(|&x| x > -48).into()),
            odd(lanes),
            odd(through),
            odd(below),
            odd(&lanes[lane..=lane]),
            odd(&lanes[last..]),
            number(lane),
            number(last),
            number(last - lane),
            number(lane),
            at(last - lane),
            at(lane ^ 1),
            at(lane.wrapping_sub(2)),
            at(lane + 3),
            at(0),
        ]
    });
}

#[test]
fn wide_types_keep_both_words() {
    check(WIDE_FILE, |Item { width, lane, lanes, .. }| {
        let greatest = lanes[..=lane].iter().copied().max();
        [Some(width as i32), Some(lanes.iter().sum()), greatest, Some(lanes[0])]
    });
}
