//! Who inherits a priority, which a user could only tell by timing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Priority::{self, Background, Interactive, Normal};
use crate::{Buffer, Device, Event, Grid, Kernel, Program, Queue, QueueOptions, lock};

struct Bench {
    device: Device,
    kernel: Kernel,
}

impl Bench {
    fn new() -> Self {
        let device = Device::by_id("cpu").unwrap();
        let text = "kernel void k(global const int *in, global int *out) { atomic_add(out, *in); }";
        Self { kernel: Program::build(&device, text).unwrap().kernel("k").unwrap(), device }
    }

    fn queue(&self, priority: Priority) -> Queue {
        Queue::with_options(&self.device, &QueueOptions::new().priority(priority)).unwrap()
    }

    fn buffer(&self) -> Buffer<i32> {
        Buffer::from_slice(&self.device, &[0]).unwrap()
    }

    fn launch(&self, queue: &Queue, items: u64, [from, to]: [&Buffer<i32>; 2]) -> Event {
        queue.launch(&self.kernel, Grid::new(items).local(64), &[from.into(), to.into()]).unwrap()
    }

    fn endless(&self, queue: &Queue, to: &Buffer<i32>) -> Event {
        self.launch(queue, 1 << 60, [&self.buffer(), to])
    }
}

fn priority(queue: &Queue) -> Priority {
    lock(&queue.timeline.state).priority
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_loan_passes_through_buffers_events_and_earlier_commands_and_is_returned() {
    let bench = Bench::new();
    let [first, second, third, bystander] =
        [Background, Background, Normal, Background].map(|p| bench.queue(p));
    let [a, b, c, d] = [(); 4].map(|()| bench.buffer());
    let holder = bench.endless(&first, &bench.buffer());
    bench.launch(&first, 1, [&a, &b]);
    let later = bench.endless(&first, &bench.buffer());
    let condition = bench.launch(&second, 1, [&b, &c]);
    third.after(&[&condition]).unwrap();
    bench.launch(&third, 1, [&a, &d]);
    eventually(|| [&first, &second].map(priority) == [Normal; 2]);

    let urgent = bench.launch(&bench.queue(Interactive), 1, [&d, &bench.buffer()]);
    eventually(|| [&first, &second, &third].map(priority) == [Interactive; 3]);
    assert_eq!((priority(&bystander), first.priority()), (Background, Background));

    holder.cancel();
    urgent.wait().unwrap();
    assert_eq!([&first, &second, &third].map(priority), [Background, Background, Normal]);
    later.cancel();
}

#[test]
fn a_blocking_call_lends_nothing_of_its_own_but_passes_a_loan_on() {
    let bench = Bench::new();
    let (background, data) = (bench.queue(Background), bench.buffer());
    let holder = bench.endless(&background, &data);
    let block = Arc::clone(&data.storage().block);
    let version = block.version();
    std::thread::scope(|scope| {
        scope.spawn(|| data.write(0, &[7]).unwrap());
        eventually(|| block.version() != version);
        assert_eq!(priority(&background), Background);

        let urgent = bench.queue(Interactive).download(&data, 0..1).unwrap();
        eventually(|| priority(&background) == Interactive);
        holder.cancel();
        assert_eq!(urgent.wait().unwrap(), [7]);
    });
}

#[test]
fn a_read_on_behalf_of_a_queue_lends_only_an_interactive_priority() {
    let bench = Bench::new();
    let (background, data) = (bench.queue(Background), bench.buffer());
    let holder = bench.endless(&background, &data);
    let lent = [Normal, Interactive].map(|reader| {
        crate::support::hasten_writer(&data, &bench.queue(reader)).unwrap();
        priority(&background)
    });
    holder.cancel();
    assert_eq!(lent, [Background, Interactive]);
}
