//! Launches of one kernel that a driver with many threads runs at the same time.

use ferry::{Device, Grid, Queue, args};

use super::{command, parent_and_child, run};
use crate::runtime::{FILE, LEN, filled};

#[test]
fn ever_wider_launches_start_while_narrower_ones_run() {
    const TURNS: u32 = 2_000_000;
    let parent = |device: &Device| {
        let mut child = command(device);
        child.env("POCL_MAX_PTHREAD_COUNT", "16");
        run(child);
    };
    let child = |device: &Device| {
        let (kernel, input) = (FILE.kernel(device, "add_late"), filled(device, 1));
        let launch = |items: usize| {
            let (queue, output) = (Queue::new(device).unwrap(), filled(device, 0));
            let grid = Grid::new(items).local(1).unsliced();
            queue.launch(&kernel, grid, args![&input, &output, 1, TURNS]).unwrap();
            (items, output)
        };
        for (items, output) in [1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4].map(launch) {
            assert_eq!(output.to_vec().unwrap(), [vec![2; items], vec![0; LEN - items]].concat());
        }
    };
    parent_and_child(parent, child);
}
