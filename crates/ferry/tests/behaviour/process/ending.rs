//! Exit and fork, with objects alive and work pending.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ferry::{Backend, Buffer, Callbacks, Device, ErrorKind, Grid, Pinned, Program, Queue, args};

use super::{HUNG, alone, command, parent_and_child, run_all};
use crate::runtime::{FILE, LEN, TURNS, add, add_late, assert_filled, filled};
use crate::scheduling::{endless, see_progress};

const DELAY: &str = "FERRY_TEST_CHILD_DELAY";

#[test]
fn exit_is_clean_with_live_objects_and_pending_work() {
    extern "C" fn linger() {
        std::thread::sleep(Duration::from_millis(300));
    }
    if std::env::var_os(DELAY).is_some() {
        // Being older, it runs after the drivers' handlers, and gives their threads time to crash.
        // SAFETY: the handler is a plain function.
        unsafe { libc::atexit(linger) };
    }
    let parent = |device: &Device| {
        FILE.program(device);
        let cold_cache = tempfile::tempdir().unwrap();
        // The exit comes at different stages of the compilation that a driver does at a launch.
        run_all([0, 3, 15, 60].map(|milliseconds| {
            let mut child = command(device);
            child.env("POCL_KERNEL_CACHE", "0").env("MESA_SHADER_CACHE_DISABLE", "true");
            child.env(DELAY, milliseconds.to_string());
            // PoCL only compiles then if it built the program from source, which is slow.
            child.envs((milliseconds == 0).then_some(("FERRY_CACHE_DIR", cold_cache.path())));
            child
        }));
    };
    let child = |device: &Device| {
        let kernel = FILE.kernel(device, "add_late");
        let [first, second] = [(); 2].map(|()| Queue::new(device).unwrap());
        let [input, data] = [1, 0].map(|value| filled(device, value));
        // The built-in device's work would outlast the test, if exit waited for it.
        let turns = if device.backend() == Backend::Cpu { u32::MAX } else { TURNS };
        for (queue, local) in [(&first, 4), (&second, 8)] {
            let grid = Grid::new(LEN).local(local);
            queue.launch(&kernel, grid, args![&input, &data, 1, turns]).unwrap();
        }
        let large = Buffer::<u8>::zeros(device, 32 << 20).unwrap();
        Queue::new(device).unwrap().upload(&large, 0, vec![0; large.len()]).unwrap();
        let _download = first.download(&data, 0..LEN).unwrap();
        std::thread::sleep(Duration::from_millis(std::env::var(DELAY).unwrap().parse().unwrap()));
        std::process::exit(0);
    };
    parent_and_child(parent, child);
}

#[test]
fn a_forked_child_gets_errors_and_can_drop_its_handles_and_the_parent_goes_on() {
    let child = |device: &Device| {
        let kernel = Program::build(device, FILE.source()).unwrap().kernel("add").unwrap();
        let [queue, unused] = [(); 2].map(|()| Queue::new(device).unwrap());
        let [input, data] = [1, 0].map(|value| filled(device, value));
        let event = add_late(&queue, &input, &data, 10);
        let download = queue.download(&data, 0..LEN).unwrap();
        let pinned = queue.download_pinned(&data, 0..LEN, Pinned::zeros(device, LEN).unwrap());
        // This starts the threads that share a transfer, which the child then lacks.
        let large = Buffer::from_slice(device, &vec![0u8; 5 << 20]).unwrap();
        let (hog, callbacks) = (endless(&Queue::new(device).unwrap()), Callbacks::new());
        hog.event.on_done_in(&callbacks, drop);
        see_progress(&hog.event);

        // SAFETY: the new process only tries Ferry and the allocator, and never returns from here.
        let forked = unsafe { libc::fork() };
        if forked == 0 {
            // SAFETY: it only sets a timer, whose signal ends this process if it hangs.
            unsafe { libc::alarm(HUNG.as_secs() as u32 / 2) };
            let outcome = catch_unwind(AssertUnwindSafe(move || {
                let (sender, called) = std::sync::mpsc::channel();
                hog.event.on_done(move |outcome| sender.send(outcome).unwrap());
                queue.cancel();
                assert_eq!((callbacks.wait(HUNG), hog.event.timings()), (0, None));
                let outcomes = [
                    called.try_recv().unwrap(),
                    hog.event.wait_timeout(HUNG).map(drop),
                    queue.after(&[&event]),
                    queue.event().map(drop),
                    event.wait(),
                    event.is_done().map(drop),
                    download.wait().map(drop),
                    pinned.wait().1,
                    Pinned::<u32>::zeros(device, 1).map(drop),
                    large.to_vec().map(drop),
                    queue.finish(),
                    data.to_vec().map(drop),
                    data.write(0, &[1]),
                    queue.upload(&data, 0, vec![1]).map(drop),
                    queue.copy(&input, 0..1, &data, 0).map(drop),
                    queue.launch(&kernel, 1, args![&data, 1]).map(drop),
                    kernel.launch(1, args![&data, 1]).map(drop),
                    Buffer::<u32>::zeros(device, 1).map(drop),
                    Queue::new(device).map(drop),
                    Program::build(device, FILE.source()).map(drop),
                    Device::by_id(device.id()).map(drop),
                ];
                for error in outcomes.map(Result::unwrap_err) {
                    assert!(error.to_string().contains("forked"), "{error}");
                    assert!(matches!(error.kind(), ErrorKind::DeviceLost | ErrorKind::NoDevice));
                }
                drop((kernel, queue, unused, input, data, event, hog, callbacks));
            }));
            // SAFETY: it skips the exit handlers, which are the parent's.
            unsafe { libc::_exit(outcome.is_err().into()) };
        }
        let mut status = -1;
        // SAFETY: `status` is a place for the result.
        assert_eq!(unsafe { libc::waitpid(forked, &raw mut status, 0) }, forked);
        assert_eq!(status, 0, "the forked process's wait status");
        assert_eq!(download.wait().unwrap(), [11; LEN]);
        assert_eq!(*pinned.wait().0, [11; LEN]);
        add(&unused, &data, 100);
        assert_filled(&data, 111);
    };
    alone(child);
}
