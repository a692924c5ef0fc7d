//! What scheduled work leaves outside the process, and the process's end in the middle of it.

use ferry::{Buffer, Device, ErrorKind, Grid, Priority, Program, Queue, Source, args};
use serde_json::Value;

use super::{command, parent_and_child, run};
use crate::scheduling::{FILE, endless, queue, see_progress};

#[test]
fn a_sliced_launch_prints_each_line_once() {
    const ITEMS: u32 = 20_000;
    let parent = |device: &Device| {
        let printed = run(command(device)).out;
        let ids = printed.lines().filter_map(|line| line.strip_prefix("item ")?.parse().ok());
        let mut ids: Vec<u32> = ids.collect();
        ids.sort_unstable();
        assert!(ids.into_iter().eq(0..ITEMS));
    };
    parent_and_child(parent, |device| {
        let event =
            FILE.kernel(device, "print_ids").launch(Grid::new(ITEMS).local(2), args![9]).unwrap();
        event.wait().unwrap();
        assert!(event.timings().unwrap().slices > 1);
    });
}

#[test]
fn a_trace_is_whole_after_an_exit_in_the_middle_of_scheduled_work() {
    const NAME: &str = "a \"quoted\"\\\n], name.cl";
    let parent = |device: &Device| {
        let folder = tempfile::tempdir().unwrap();
        let (mut child, path) = (command(device), folder.path().join("trace.json"));
        child.env("FERRY_TRACE", &path);
        run(child);
        let trace: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let named = |category: &str, name: &str| -> Vec<_> {
            trace.iter().filter(|entry| entry["cat"] == category && entry["name"] == name).collect()
        };
        assert_eq!(named("compile", NAME).len(), 1);
        for transfer in ["zero", "upload", "copy", "download", "read", "write"] {
            assert!(!named("transfer", transfer).is_empty(), "{transfer}");
        }
        let groups =
            named("slice", "mark").into_iter().map(|e| e["args"]["groups"].as_u64().unwrap());
        assert_eq!(groups.sum::<u64>(), 5000);
        let slices = named("slice", "count");
        assert!(slices.len() >= 2 && slices.iter().all(|e| e["ph"] == "X" && e["dur"].is_f64()));
        let row = |e: &&Value| e["name"] == "thread_name" && e["tid"] == slices[0]["tid"];
        let row = trace.iter().find(row).unwrap()["args"]["name"].as_str().unwrap();
        assert!(row.contains(device.id()) && row.contains("background"), "{row}");
    };
    parent_and_child(parent, |device| {
        let kernel = Program::build(device, Source::new(NAME, FILE.text)).unwrap().kernel("mark");
        let [data, other] = [(); 2].map(|()| Buffer::<u32>::zeros(device, 10_000).unwrap());
        let first = Queue::new(device).unwrap();
        first.upload(&data, 0, vec![1]).unwrap();
        first.launch(&kernel.unwrap(), Grid::new(10_000).local(2), args![&data, 9]).unwrap();
        first.copy(&data, 0..9, &other, 0).unwrap();
        assert_eq!(first.download(&other, 0..1).unwrap().wait().unwrap(), [1]);
        data.to_vec().unwrap();

        let hog = endless(&queue(device, Priority::Background));
        hog.event.on_done(drop);
        first.after(&[&hog.event]).unwrap();
        first.download(&hog.items, 0..1).unwrap();
        see_progress(&hog.event);
        see_progress(&hog.event);
        std::process::exit(0);
    });
}

#[test]
fn a_trace_that_another_process_is_writing_is_left_alone() {
    let parent = |device: &Device| {
        let folder = tempfile::tempdir().unwrap();
        let (mut child, path) = (command(device), folder.path().join("trace.json"));
        std::fs::write(&path, "the parent's").unwrap();
        let held = std::fs::File::open(&path).unwrap();
        held.lock().unwrap();
        child.env("FERRY_TRACE", &path);
        run(child);
        drop(held);
        let files = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let own =
            files.filter(|file| *file != path).map(|file| std::fs::read_to_string(file).unwrap());
        assert!(own.collect::<String>().contains(r#""name":"write""#));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "the parent's");
    };
    parent_and_child(parent, |device| drop(Buffer::from_slice(device, &[1]).unwrap()));
}

#[test]
fn a_trace_that_cannot_be_written_is_an_error() {
    let parent = |device: &Device| {
        let folder = tempfile::tempdir().unwrap();
        let mut child = command(device);
        child.env("FERRY_TRACE", folder.path().join("missing").join("trace.json"));
        run(child);
    };
    parent_and_child(parent, |device| {
        let error = Queue::new(device).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Io && error.to_string().contains("FERRY_TRACE"),
            "{error}"
        );
    });
}
