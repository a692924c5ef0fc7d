//! A shader as text, written with the checks off as it is for a device.

use naga::back::{hlsl, msl, wgsl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

use super::{Api, Error, Shader};

pub(super) const UNCHECKED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Unchecked,
    buffer: BoundsCheckPolicy::Unchecked,
    image_load: BoundsCheckPolicy::Unchecked,
    binding_array: BoundsCheckPolicy::Unchecked,
};

impl Shader {
    /// MSL, HLSL, or for Vulkan the WGSL that is nearest to its SPIR-V.
    pub fn text(&self) -> Result<String, Error> {
        match self.target.api {
            Api::Vulkan => {
                self.spirv()?;
                wgsl::write_string(&self.module, &self.info, wgsl::WriterFlags::empty())
                    .map_err(|fault| Error::internal(&fault))
            }
            Api::Metal => self.msl(),
            Api::Dx12 => self.hlsl(),
        }
    }

    fn msl(&self) -> Result<String, Error> {
        let options = msl::Options {
            lang_version: (3, 2),
            fake_missing_bindings: true,
            bounds_check_policies: UNCHECKED,
            zero_initialize_workgroup_memory: false,
            force_loop_bounding: false,
            emit_int_div_checks: false,
            ..msl::Options::default()
        };
        let pipeline = msl::PipelineOptions::default();
        let (text, written) = msl::write_string(&self.module, &self.info, &options, &pipeline)
            .map_err(|fault| Error::internal(&fault))?;
        match written.entry_point_names.into_iter().find_map(Result::err) {
            Some(fault) => Err(Error::internal(&fault)),
            None => Ok(text),
        }
    }

    fn hlsl(&self) -> Result<String, Error> {
        let options = hlsl::Options {
            shader_model: hlsl::ShaderModel::V6_6,
            fake_missing_bindings: true,
            immediates_target: Some(hlsl::BindTarget::default()),
            zero_initialize_workgroup_memory: false,
            restrict_indexing: false,
            force_loop_bounding: false,
            ..hlsl::Options::default()
        };
        let (mut text, pipeline) = (String::new(), hlsl::PipelineOptions::default());
        let written = hlsl::Writer::new(&mut text, &options, &pipeline)
            .write(&self.module, &self.info, None)
            .map_err(|fault| Error::internal(&fault))?;
        match written.entry_point_names.into_iter().find_map(Result::err) {
            Some(fault) => Err(Error::internal(&fault)),
            None => Ok(text),
        }
    }
}
