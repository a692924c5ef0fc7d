//! `ferry devices`

use std::io::{self, Write};

use ferry::{Backend, Device, DeviceKind};
use serde::Serialize;

use crate::failure::{Result, tell};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON array with an object for each device
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Entry<'a> {
    id: &'a str,
    name: &'a str,
    kind: &'static str,
    driver: &'a str,
    default: bool,
    /// The other ids that reach the same card, or the same processor.
    same_hardware: Vec<&'a str>,
    memory_bytes: Option<u64>,
    max_buffer_bytes: u64,
    local_memory_bytes: u64,
    max_local_items: u32,
    compute_units: Option<u32>,
    doubles: bool,
    longs: bool,
}

pub fn execute(args: &Args) -> Result<()> {
    let mut devices = Vec::new();
    let mut absences = Vec::new();
    for backend in Backend::ALL {
        match backend.devices() {
            Ok(found) => devices.extend(found),
            Err(reason) => absences.push(format!("{backend}: no device: {reason}")),
        }
    }
    // The list is most needed when FERRY_DEVICE is wrong, so that does not stop it.
    let default = Device::preferred().map_err(|error| tell(format_args!("warning: {error}"))).ok();
    let entries: Vec<Entry> =
        devices.iter().map(|device| entry(device, &devices, default.as_ref())).collect();

    if args.json {
        absences.iter().for_each(tell);
        return output::print(|out| {
            serde_json::to_writer_pretty(&mut *out, &entries)?;
            writeln!(out)
        });
    }
    output::print(|out| {
        write_table(&entries, out)?;
        writeln!(out)?;
        absences.iter().try_for_each(|absence| writeln!(out, "{absence}"))
    })
}

fn entry<'a>(device: &'a Device, all: &'a [Device], default: Option<&Device>) -> Entry<'a> {
    let twins = all.iter().filter(|&other| other != device && other.is_same_hardware(device));
    Entry {
        id: device.id(),
        name: device.name(),
        kind: if device.kind() == DeviceKind::Gpu { "gpu" } else { "cpu" },
        driver: device.driver(),
        default: default == Some(device),
        same_hardware: twins.map(Device::id).collect(),
        memory_bytes: device.memory_bytes(),
        max_buffer_bytes: device.max_buffer_bytes(),
        local_memory_bytes: device.local_memory_bytes(),
        max_local_items: device.max_local_items(),
        compute_units: device.compute_units(),
        doubles: device.has_doubles(),
        longs: device.has_longs(),
    }
}

fn write_table(entries: &[Entry], out: &mut dyn Write) -> io::Result<()> {
    let heading = ["ID", "KIND", "NAME", "MEMORY", "NOTES"].map(String::from);
    let rows: Vec<_> = std::iter::once(heading).chain(entries.iter().map(row)).collect();
    output::write_table(&rows, out)
}

fn row(entry: &Entry) -> [String; 5] {
    let in_gib = |bytes: u64| format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30));
    let memory = entry.memory_bytes.map_or("-".to_owned(), in_gib);
    let twins = format!("same hardware as {}", entry.same_hardware.join(", "));
    let notes = [
        entry.default.then_some("default"),
        (!entry.same_hardware.is_empty()).then_some(twins.as_str()),
        (!entry.doubles).then_some("no double"),
        (!entry.longs).then_some("no long"),
    ];
    let notes: Vec<&str> = notes.into_iter().flatten().collect();
    [entry.id.into(), entry.kind.into(), entry.name.into(), memory, notes.join("; ")]
}
