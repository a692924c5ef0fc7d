//! Devices. Python's users get this class as it is.

use ferry::DeviceKind;
use pyo3::prelude::*;

use crate::call::call;

/// A GPU or the CPU, by an id such as "cuda:0" or "cpu".
///
/// With no id it is the one in FERRY_DEVICE, else the best real GPU, else "cpu".
#[pyclass(frozen, eq, module = "ferry")]
#[derive(PartialEq)]
pub struct Device(pub ferry::Device);

#[pymethods]
impl Device {
    #[new]
    #[pyo3(signature = (id=None))]
    fn new(py: Python<'_>, id: Option<&str>) -> PyResult<Self> {
        call(py, || id.map_or_else(ferry::Device::preferred, ferry::Device::by_id)).map(Self)
    }

    /// Such as "cuda:0".
    #[getter]
    fn id(&self) -> &str {
        self.0.id()
    }

    /// The hardware's name.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// The driver and its version.
    #[getter]
    fn driver(&self) -> &str {
        self.0.driver()
    }

    /// "cpu", "cuda", "opencl", "vulkan", "metal" or "dx12".
    #[getter]
    fn backend(&self) -> &str {
        self.0.backend().name()
    }

    /// "gpu" for a real one, and else "cpu".
    #[getter]
    fn kind(&self) -> &str {
        if self.0.kind() == DeviceKind::Gpu { "gpu" } else { "cpu" }
    }

    /// None where the driver does not say.
    #[getter]
    fn memory_bytes(&self) -> Option<u64> {
        self.0.memory_bytes()
    }

    /// The size of the largest array.
    #[getter]
    fn max_buffer_bytes(&self) -> u64 {
        self.0.max_buffer_bytes()
    }

    /// What one work-group can have.
    #[getter]
    fn local_memory_bytes(&self) -> u64 {
        self.0.local_memory_bytes()
    }

    /// The most items in a work-group.
    #[getter]
    fn max_local_items(&self) -> u32 {
        self.0.max_local_items()
    }

    /// None where the driver does not say.
    #[getter]
    fn compute_units(&self) -> Option<u32> {
        self.0.compute_units()
    }

    /// Whether it has float64.
    #[getter]
    fn has_doubles(&self) -> bool {
        self.0.has_doubles()
    }

    /// Whether it has int64 and uint64.
    #[getter]
    fn has_longs(&self) -> bool {
        self.0.has_longs()
    }

    /// Whether it has atomic functions of those.
    #[getter]
    fn has_long_atomics(&self) -> bool {
        self.0.has_long_atomics()
    }

    /// False if it takes subnormal float32 numbers as zero.
    #[getter]
    fn has_float_subnormals(&self) -> bool {
        self.0.has_float_subnormals()
    }

    /// Whether both are one card, maybe through two back ends.
    fn is_same_hardware(&self, other: &Self) -> bool {
        self.0.is_same_hardware(&other.0)
    }

    fn __hash__(&self) -> u64 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.0.id())
    }

    fn __str__(&self) -> &str {
        self.0.id()
    }

    fn __repr__(&self) -> String {
        format!("ferry.Device('{}')", self.0.id())
    }
}

/// Every device, which starts every driver.
#[pyfunction]
pub fn devices(py: Python<'_>) -> PyResult<Vec<Device>> {
    Ok(call(py, || Ok(ferry::Device::all()))?.into_iter().map(Device).collect())
}

#[pyfunction]
pub fn device_set(py: Python<'_>, list: &str) -> PyResult<Vec<Device>> {
    Ok(call(py, || ferry::search::devices(list))?.into_iter().map(Device).collect())
}

pub fn unwrapped(devices: &[Bound<'_, Device>]) -> Vec<ferry::Device> {
    devices.iter().map(|device| device.get().0.clone()).collect()
}
