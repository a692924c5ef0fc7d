//! Many threads that share devices, kernels, queues and buffers, and do everything at once.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use ferry::{Buffer, Callbacks, Device, ErrorKind, Grid, Priority, Queue, args};

use super::{FILE, LEN, add, assert_filled, filled};
use crate::harness::{Random, for_each_device};
use crate::scheduling::{PRIORITIES, queue};

const THREADS: u64 = 32;
const ROUNDS: u32 = 24;
/// A launch of this size is long enough to be sliced, and to be caught by a cancel.
const GROUPS: usize = 256;
const TURNS: u32 = 500;

/// What all the threads use of one device.
struct Shared {
    device: Device,
    queues: [Queue; 3],
    /// Only read.
    ones: Buffer<u32>,
    /// Only added to, by commands that nobody cancels.
    counter: Buffer<u32>,
    counted: AtomicU32,
}

impl Shared {
    fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            queues: PRIORITIES.map(|priority| queue(device, priority)),
            ones: Buffer::from_slice(device, &[1; GROUPS * LEN]).unwrap(),
            counter: filled(device, 0),
            counted: AtomicU32::new(0),
        }
    }
}

/// One thread's turn.
struct Turn<'a> {
    here: &'a Shared,
    there: &'a Shared,
    random: &'a mut Random,
    /// Differs from that of every other turn.
    n: u32,
}

impl<'a> Turn<'a> {
    fn pick(&mut self, choices: usize) -> usize {
        self.random.below(choices)
    }

    fn own_queue(&mut self) -> Queue {
        queue(&self.here.device, PRIORITIES[self.pick(3)])
    }

    fn shared_queue(&mut self) -> &'a Queue {
        &self.here.queues[self.pick(3)]
    }

    /// Sets each element of a new buffer from 0 to `n + 1`.
    fn launch_long(&self, queue: &Queue) -> (ferry::Event, Buffer<u32>) {
        let to = Buffer::zeros(queue.device(), GROUPS * LEN).unwrap();
        let (kernel, grid) =
            (FILE.kernel(queue.device(), "add_late"), Grid::new(to.len()).local(LEN));
        (queue.launch(&kernel, grid, args![&self.here.ones, &to, self.n, TURNS]).unwrap(), to)
    }

    fn count(&mut self) {
        let Shared { counter, counted, .. } = self.here;
        add(self.shared_queue(), counter, 1);
        let least = counted.fetch_add(1, Ordering::SeqCst) + 1;
        let seen = self.shared_queue().download(counter, 0..LEN).unwrap().wait().unwrap();
        assert!(seen == [seen[0]; LEN] && seen[0] >= least, "{seen:?} after {least} additions");
    }

    fn cancel(&mut self) {
        let is_own = self.pick(2) == 0;
        let queue = if is_own { self.own_queue() } else { self.shared_queue().clone() };
        let (event, to) = self.launch_long(&queue);
        let dependent = self.shared_queue().download(&to, 0..to.len()).unwrap();
        std::thread::sleep(Duration::from_micros(self.pick(3000) as u64));
        if is_own {
            queue.cancel()
        } else {
            event.cancel()
        }
        match (event.wait(), dependent.wait()) {
            (Ok(()), Ok(seen)) => assert!(seen.iter().all(|&value| value == self.n + 1)),
            (Err(error), Err(inherited)) => {
                assert_eq!([error.kind(), inherited.kind()], [ErrorKind::Cancelled; 2]);
                // Once it is reported, the buffer can be used, and no slice is still writing it.
                to.write(0, &[7; GROUPS * LEN]).unwrap();
                assert!(to.to_vec().unwrap() == [7; GROUPS * LEN]);
            }
            (own, dependent) => panic!("{own:?}, but its dependent gave {:?}", dependent.map(drop)),
        }
    }

    /// A callback gives more work, and drops the last handles to an event and a queue.
    fn call_back(&mut self) {
        let (queue, data, n) = (self.own_queue(), filled(&self.here.device, 5), self.n);
        let (event, (sender, calls)) = (add(self.shared_queue(), &data, n), mpsc::channel());
        let (own_event, own_data) = (event.clone(), data.clone());
        let callback = move |outcome: ferry::Result<()>| {
            add(&queue, &own_data, 1);
            drop((own_event, own_data, queue));
            sender.send(outcome).unwrap();
        };
        if self.pick(2) == 0 {
            event.on_done(callback);
        } else {
            let callbacks = Callbacks::new();
            event.on_done_in(&callbacks, callback);
            assert_eq!(callbacks.wait(Duration::from_secs(120)), 1);
        }
        drop(event);
        calls.recv().unwrap().unwrap();
        assert_filled(&data, 5 + n + 1);
    }

    /// Only the result is kept, and the rest goes while it is in use.
    fn drop_early(&mut self) {
        let (queue, result) = (self.own_queue(), filled(&self.here.device, 0));
        let (_, to) = self.launch_long(&queue);
        let start = self.pick(GROUPS) * LEN;
        self.shared_queue().copy(&to, start..start + LEN, &result, 0).unwrap();
        drop((queue, to));
        assert_filled(&result, self.n + 1);
    }

    fn cross_devices(&mut self) {
        let (here, there) = (self.shared_queue(), queue(&self.there.device, Priority::Normal));
        let (first, second) = (filled(here.device(), 1), filled(there.device(), 0));
        let added = add(here, &first, self.n);
        there.after(&[&added]).unwrap();
        add(&there, &second, 9).wait().unwrap();
        assert!(added.is_done().unwrap());
        there.copy(&first, 0..LEN, &second, 0).unwrap();
        add(&there, &second, 2);
        here.copy(&second, 0..LEN, &first, 0).unwrap();
        assert_filled(&first, self.n + 3);
    }
}

#[test]
fn thirty_two_threads_launch_cancel_call_back_and_drop() {
    let cpu = Shared::new(&Device::by_id("cpu").unwrap());
    for_each_device(|device| {
        let own = Shared::new(device);
        let work = |thread: u64| {
            let random = &mut Random::new(thread);
            for round in 0..ROUNDS {
                let (here, there) = if round % 4 == 3 { (&cpu, &own) } else { (&own, &cpu) };
                let mut turn = Turn { here, there, random, n: thread as u32 * 1000 + round };
                match turn.pick(5) {
                    0 => turn.count(),
                    1 => turn.cancel(),
                    2 => turn.call_back(),
                    3 => turn.drop_early(),
                    _ => turn.cross_devices(),
                }
            }
        };
        std::thread::scope(|scope| {
            for thread in 0..THREADS {
                scope.spawn(move || work(thread));
            }
        });
        for shared in [&own, &cpu] {
            shared.queues.iter().for_each(|queue| queue.finish().unwrap());
            assert_filled(&shared.counter, shared.counted.load(Ordering::SeqCst));
        }
    });
}
