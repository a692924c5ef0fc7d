//! What small matrices do not reach through the public API.

use ferry_runtime::support::{Form, forcing};

use super::engine::{Engine, Variant};
use super::{Layout, Matrix};
use crate::{Array, Backend, Device, ScalarType};

fn engine(form: Form, ty: ScalarType) -> Engine {
    let queue = Device::by_id("cpu").unwrap().default_queue().unwrap();
    forcing(form, || Engine::new(&queue, ty))
}

/// Within one panel, all do the same operations on each element, in the same order.
#[test]
fn the_kernels_for_tall_panels_agree_with_the_plain_one() {
    let n = 19;
    for ty in [ScalarType::F32, ScalarType::F64] {
        let factor = |engine: &Engine| {
            let elements = Array::random_of(&engine.queue, ty, n * n, 1).unwrap();
            let view = Matrix::new(&elements, n, n, Layout::ColumnMajor).unwrap().view().unwrap();
            let row_order = engine.factor(&view).unwrap().row_order.to_vec().unwrap();
            (view.read().unwrap(), row_order)
        };
        let expected = factor(&engine(Form::Chunks, ty));
        for form in [Form::Portable, Form::Fast] {
            let mut engine = engine(form, ty);
            // Each turn drops the shortest strips, until the panel stays in memory.
            while let [_, taller @ ..] = engine.tuning.strips {
                engine.tuning.strips = taller;
                assert!(factor(&engine) == expected, "{form:?}, {ty:?}, {} left", taller.len());
            }
        }
    }
}

#[cfg(feature = "wgpu")]
#[test]
fn the_portable_kernels_compile_for_metal_and_dx12() {
    let engine = engine(Form::Portable, ScalarType::F32);
    let (tile, strips) = (engine.tuning.tile(1, 1, 1).unwrap(), engine.tuning.strips(1).unwrap());
    let product = |is_aligned| Variant::Product { tile, along_k: [false, true], is_aligned };
    for variant in [Variant::Common, Variant::Strips(strips), product(true), product(false)] {
        for target in [Backend::Metal, Backend::Dx12] {
            assert!(!engine.recipe(variant).check(target).unwrap().code.is_empty());
        }
    }
}
