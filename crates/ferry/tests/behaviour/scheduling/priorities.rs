//! Queues that want one device at the same time.

use ferry::{Buffer, ErrorKind, Grid, Priority, Queue, QueueOptions, args};

use super::{FILE, PRIORITIES, assert_cancelled, end, endless, queue, see_progress};
use crate::harness::for_each_device;
use crate::runtime::{add, assert_filled, filled};

#[test]
fn no_queue_is_shut_out_by_endless_work_at_any_priority() {
    for_each_device(|device| {
        for holder in PRIORITIES {
            let hog = endless(&queue(device, holder));
            see_progress(&hog.event);
            for priority in PRIORITIES {
                let (queue, data) = (queue(device, priority), filled(device, 1));
                add(&queue, &data, 10);
                end(&add(&queue, &data, 100)).unwrap();
                assert_filled(&data, 111);
            }
            see_progress(&hog.event);
        }
    });
}

#[test]
fn new_buffers_do_not_wait_for_work_that_they_have_nothing_to_do_with() {
    for_each_device(|device| {
        let (background, urgent) =
            (queue(device, Priority::Background), queue(device, Priority::Interactive));
        let _hog = endless(&background);
        // Its memory goes to the pool while a command that is held up is yet to use it.
        let dropped = Buffer::from_slice(device, &[1u32; 7777]).unwrap();
        add(&background, &dropped, 1);
        drop(dropped);
        let fresh = Buffer::<u32>::zeros(device, 7777).unwrap();
        end(&add(&urgent, &fresh, 5)).unwrap();
        assert_eq!(fresh.to_vec().unwrap()[..2], [5, 5]);
    });
}

#[test]
fn a_capped_queue_gets_its_work_done_and_a_resting_one_can_be_cancelled() {
    for_each_device(|device| {
        let half = Queue::with_options(device, &QueueOptions::new().share(0.5)).unwrap();
        let items = Buffer::<u32>::zeros(device, 1).unwrap();
        for _ in 0..20 {
            let grid = Grid::new(4096).local(32);
            half.launch(&FILE.kernel(device, "count"), grid, args![&items, 100]).unwrap();
        }
        assert_eq!(items.to_vec().unwrap(), [20 * 4096]);

        let sliver = Queue::with_options(device, &QueueOptions::new().share(1e-300)).unwrap();
        let resting = endless(&sliver);
        while resting.event.progress() == 0.0 {
            std::thread::yield_now();
        }
        resting.event.cancel();
        assert_cancelled(end(&resting.event));
        assert_eq!(resting.event.timings().unwrap().slices, 1);
    });
}

#[test]
fn options_are_kept_and_nonsense_is_refused() {
    for priority in PRIORITIES {
        assert_eq!(priority.to_string().parse::<Priority>().unwrap(), priority);
    }
    assert!("urgent".parse::<Priority>().unwrap_err().to_string().contains("interactive"));
    for_each_device(|device| {
        let options = QueueOptions::new().priority(Priority::Background).share(0.25);
        let (queue, default) =
            (Queue::with_options(device, &options).unwrap(), device.default_queue().unwrap());
        assert_eq!((queue.priority(), queue.share()), (Priority::Background, 0.25));
        assert_eq!((default.priority(), default.share()), (Priority::Normal, 1.0));
        for share in [0.0, -1.0, 1.5, f64::NAN, f64::INFINITY] {
            let error = Queue::with_options(device, &QueueOptions::new().share(share)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        }
    });
}
