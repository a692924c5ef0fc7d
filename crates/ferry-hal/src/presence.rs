//! Whether a machine could have a GPU, told without loading a driver. Drivers that emulate one on
//! the processor take a tenth of a second to say so.

use std::path::Path;
use std::{fs, io};

/// How the names in `/dev` begin through which GPUs are reached. A sandbox may show these, and
/// hide the bus.
const NODES: [&str; 4] = ["dri", "dxg", "kfd", "nvidia"];
/// The PCI classes of display controllers and of processing accelerators.
const CLASSES: [&str; 2] = ["0x03", "0x12"];

/// False only on a PC with Linux, where every GPU is on the PCI bus, if there is no sign of one.
pub fn may_have_gpu() -> bool {
    !cfg!(all(target_os = "linux", target_arch = "x86_64"))
        || shows_gpu(Path::new("/")).unwrap_or(true)
}

fn shows_gpu(root: &Path) -> io::Result<bool> {
    for node in fs::read_dir(root.join("dev"))? {
        let name = node?.file_name();
        if NODES.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            return Ok(true);
        }
    }
    for device in fs::read_dir(root.join("sys/bus/pci/devices"))? {
        let class = fs::read_to_string(device?.path().join("class"))?;
        if CLASSES.iter().any(|start| class.starts_with(start)) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown_by(node: &str, class: Option<&str>) -> Option<bool> {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("dev").join(node)).unwrap();
        if let Some(class) = class {
            let device = root.path().join("sys/bus/pci/devices/0");
            fs::create_dir_all(&device).unwrap();
            fs::write(device.join("class"), class).unwrap();
        }
        shows_gpu(root.path()).ok()
    }

    #[test]
    fn only_a_machine_with_no_sign_of_a_gpu_is_known_to_have_none() {
        let (network_card, graphics_card) = (Some("0x020000\n"), Some("0x030200\n"));
        assert_eq!(shown_by("null", network_card), Some(false));
        assert_eq!(shown_by("null", graphics_card), Some(true));
        assert_eq!(shown_by("nvidiactl", network_card), Some(true));
        assert_eq!(shown_by("dxg", None), Some(true));
        assert_eq!(shown_by("null", None), None);
    }
}
