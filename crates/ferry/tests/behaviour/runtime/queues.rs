//! The order of commands, their events, and handles that are dropped while work is pending.

use ferry::{Device, ErrorKind, Event, Program, Queue, args};

use super::{FILE, LEN, TURNS, add, add_late, assert_filled, filled};
use crate::harness::for_each_device;

/// Runs `test` with two different queues, and then with one queue twice.
fn for_each_pair(test: impl Fn(&Device, &Queue, &Queue)) {
    for_each_device(|device| {
        let (first, second) = (Queue::new(device).unwrap(), device.default_queue().unwrap());
        test(device, &first, &second);
        test(device, &first, &first);
    });
}

#[test]
fn every_kind_of_read_follows_a_write() {
    for_each_pair(|device, writer, reader| {
        let [input, data, result] = [1, 0, 0].map(|value| filled(device, value));
        add_late(writer, &input, &data, 10);
        assert_filled(&data, 11);

        add_late(writer, &input, &data, 20);
        assert_eq!(reader.download(&data, 0..LEN).unwrap().wait().unwrap(), [21; LEN]);

        add_late(writer, &input, &data, 30);
        reader.copy(&data, 0..LEN, &result, 0).unwrap();
        assert_filled(&result, 31);

        add_late(writer, &input, &data, 40);
        let kernel = FILE.kernel(device, "add_late");
        reader.launch(&kernel, LEN, args![&data, &result, 100, 0]).unwrap();
        assert_filled(&result, 141);
    });
}

#[test]
fn every_kind_of_write_follows_reads_and_writes() {
    for_each_pair(|device, first, second| {
        let (third, nines) = (Queue::new(device).unwrap(), filled(device, 9));
        let writes: [&dyn Fn(&_); 4] = [
            &|data| _ = add(second, data, 8),
            &|data| _ = second.upload(data, 0, vec![9; LEN]).unwrap(),
            &|data| _ = second.copy(&nines, 0..LEN, data, 0).unwrap(),
            &|data| data.write(0, &[9; LEN]).unwrap(),
        ];
        for write in writes {
            let [data, seen, also_seen, target] = [1, 0, 0, 0].map(|value| filled(device, value));
            add_late(first, &data, &seen, 10);
            add_late(&third, &data, &also_seen, 20);
            write(&data);
            assert_filled(&seen, 11);
            assert_filled(&also_seen, 21);
            assert_filled(&data, 9);

            add_late(first, &filled(device, 0), &target, 1);
            write(&target);
            first.finish().unwrap();
            assert_filled(&target, 9);
        }
    });
}

#[test]
fn work_goes_on_when_every_handle_but_its_result_is_dropped() {
    for_each_device(|device| {
        let result = filled(device, 0);
        let download = {
            let kernel = Program::build(device, FILE.source()).unwrap().kernel("add_late").unwrap();
            let [first, second] = [(); 2].map(|()| Queue::new(device).unwrap());
            let [input, scratch] = [0, 0].map(|value| filled(device, value));
            first.upload(&input, 0, vec![1; LEN]).unwrap();
            first.launch(&kernel, LEN, args![&input, &scratch, 10, TURNS]).unwrap();
            second.launch(&kernel, LEN, args![&scratch, &result, 100, TURNS]).unwrap();
            drop(first.download(&input, 0..LEN).unwrap());
            second.download(&scratch, 0..LEN).unwrap()
        };
        assert_filled(&result, 111);
        assert_eq!(download.wait().unwrap(), [11; LEN]);
    });
}

fn poll(event: &Event) -> ferry::Result<()> {
    while !event.is_done()? {
        std::thread::yield_now();
    }
    Ok(())
}

#[test]
fn asking_alone_sees_a_command_to_its_end_or_its_error() {
    for_each_device(|device| {
        let (queue, input, data) =
            (Queue::new(device).unwrap(), filled(device, 1), filled(device, 0));
        let (earlier, later) = (add_late(&queue, &input, &data, 10), add(&queue, &data, 100));
        poll(&later).unwrap();
        assert!(earlier.is_done().unwrap());

        let download = queue.download(&data, 0..LEN).unwrap();
        poll(download.event()).unwrap();
        assert_eq!(download.wait().unwrap(), [111; LEN]);

        let faulty = queue.launch(&FILE.kernel(device, "add"), LEN + 1, args![&data, 1]).unwrap();
        assert_eq!(poll(&faulty).unwrap_err().kind(), ErrorKind::Fault);
        queue.finish().unwrap();
    });
}

#[test]
fn finish_waits_for_every_kind_of_command() {
    for_each_device(|device| {
        let [queue, other] = [(); 2].map(|()| Queue::new(device).unwrap());
        let [input, data, spare] = [1, 0, 0].map(|value| filled(device, value));
        add_late(&other, &input, &data, 10);
        let events = [
            add(&queue, &data, 1),
            queue.upload(&spare, 0, vec![5; LEN]).unwrap(),
            add_late(&queue, &spare, &input, 1),
        ];
        queue.finish().unwrap();
        assert!(events.iter().all(|event| event.is_done().unwrap()));
    });
}

#[test]
fn a_fault_that_has_been_returned_spares_later_commands_though_its_heirs_are_pending() {
    for_each_device(|device| {
        let [first, second] = [(); 2].map(|()| Queue::new(device).unwrap());
        let [data, heir, spare] = [1, 5, 0].map(|value| filled(device, value));
        let faulty = first.launch(&FILE.kernel(device, "add"), LEN + 1, args![&data, 1]).unwrap();
        for _ in 0..20 {
            add_late(&second, &spare, &spare, 1);
        }
        let inherited = second.copy(&data, 0..LEN, &heir, 0).unwrap();
        assert_eq!(faulty.wait().unwrap_err().kind(), ErrorKind::Fault);
        add(&first, &heir, 10).wait().unwrap();
        assert_filled(&heir, 15);
        assert_eq!(inherited.wait().unwrap_err().kind(), ErrorKind::Fault);
    });
}

#[test]
fn thousands_of_launches_that_nobody_waits_for_all_run_and_keep_their_fault() {
    for_each_device(|device| {
        let (queue, data) = (Queue::new(device).unwrap(), filled(device, 0));
        queue.launch(&FILE.kernel(device, "add"), LEN + 1, args![&filled(device, 0), 1]).unwrap();
        for _ in 0..5000 {
            add(&queue, &data, 1);
        }
        assert_filled(&data, 5000);
        assert_eq!(queue.finish().unwrap_err().kind(), ErrorKind::Fault);
        queue.finish().unwrap();
    });
}
