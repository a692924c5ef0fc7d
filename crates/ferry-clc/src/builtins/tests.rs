//! Every overload compiles to valid IR on rich and poor targets, and bad calls are explained.

use std::fmt::Write;

use ferry_ir::{Capabilities, IntrinsicSet, Module, Scalar};

use super::signature::Slot;
use super::table::BUILTINS;
use super::{Argument, Pointee, Type, resolve};
use crate::{NoIncludes, Options};

fn compile(source: &str, capabilities: &Capabilities) -> Result<Module, String> {
    let compiled =
        crate::compile("test.cl", source, &Options::default(), capabilities, &NoIncludes);
    let module = compiled.map_err(|failure| failure.to_string())?.module;
    ferry_ir::validate(&module).unwrap();
    Ok(module)
}

fn targets() -> [Capabilities; 3] {
    let full = Capabilities::full();
    let plain = Capabilities { intrinsics: IntrinsicSet::basic_and(|_, _| false), ..full };
    let poor = Capabilities {
        doubles: false,
        longs: false,
        long_atomics: false,
        sub_groups: false,
        float_subnormals: false,
        ..plain
    };
    [full, plain, poor]
}

fn has(capabilities: &Capabilities, scalar: Scalar) -> bool {
    scalar != Scalar::Bool && (scalar.bits() < 64 || capabilities.longs)
}

fn spelled(scalar: Scalar, lanes: u8) -> String {
    Pointee::Number(scalar, lanes).describe()
}

fn argument(slot: Slot, scalar: Scalar, lanes: u8) -> String {
    let generic = spelled(scalar, lanes);
    match (slot, slot.number(scalar, lanes, Scalar::U32)) {
        (_, Some((scalar, lanes))) => format!("*(global {}*)p", spelled(scalar, lanes)),
        (Slot::Event, _) => "0".to_owned(),
        (Slot::Events, _) => "&event".to_owned(),
        (Slot::IntsOutput, _) => format!("(global {}*)p", spelled(Scalar::I32, lanes)),
        (Slot::Opposite, _) => format!("(local {generic}*)shared"),
        _ => format!("(global {generic}*)p"),
    }
}

fn kernel(body: &str) -> String {
    format!("kernel void k(global char *p, local char *shared) {{\nevent_t event;\n{body}}}")
}

#[test]
fn every_listed_overload_compiles() {
    for capabilities in targets() {
        let mut body = String::new();
        for (name, builtin) in BUILTINS.iter() {
            let signature = builtin.signature;
            let widths = signature.domain.lanes.iter().filter(|&&lanes| lanes <= 3);
            for &lanes in widths {
                for &scalar in signature.domain.scalars {
                    let result = signature.result.number(scalar, lanes, Scalar::U32);
                    if has(&capabilities, scalar) && result.is_none_or(|r| has(&capabilities, r.0))
                    {
                        let slots = signature.parameters.iter();
                        let list: Vec<_> = slots.map(|&s| argument(s, scalar, lanes)).collect();
                        let store = result.map(|r| format!("*(global {}*)p = ", spelled(r.0, r.1)));
                        writeln!(body, "{}{name}({});", store.unwrap_or_default(), list.join(", "))
                            .unwrap();
                    }
                }
            }
        }
        compile(&kernel(&body), &capabilities).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn every_conversion_and_transfer_compiles() {
    for capabilities in targets() {
        let scalars = || Scalar::ALL.into_iter().filter(|&scalar| has(&capabilities, scalar));
        let mut body = String::new();
        for from in scalars() {
            let value = |lanes| argument(Slot::Generic, from, lanes);
            let pointer = argument(Slot::Output, from, 1);
            writeln!(body, "vstore3(vload3(1, {pointer}), 2, {pointer});").unwrap();
            for mode in ["", "_rte", "_rtz", "_rtp", "_rtn"] {
                for to in scalars() {
                    let (saturation, to) = (if to.is_float() { "" } else { "_sat" }, to.name());
                    writeln!(body, "convert_{to}2{saturation}{mode}({});", value(2)).unwrap();
                }
                for form in ["_half3", "a_half3"].into_iter().filter(|_| from.is_float()) {
                    writeln!(body, "vstore{form}{mode}({}, 1, (global half*)p);", value(3))
                        .unwrap();
                }
            }
            for to in scalars() {
                let (to, lanes) = (spelled(to, 16 / to.bytes() as u8), 16 / from.bytes() as u8);
                writeln!(body, "*(global {to}*)p = as_{to}({});", value(lanes)).unwrap();
            }
        }
        body += "vstorea_half4(vloada_half4(1, (global half*)p), 0, (local half*)shared);\n";
        compile(&kernel(&body), &capabilities).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_kernel_compiles_only_the_library_functions_that_it_calls() {
    let functions = |body| {
        let module = compile(&kernel(body), &targets()[1]).unwrap();
        module.functions.iter().map(|(_, function)| function.name.clone()).collect::<Vec<_>>()
    };
    assert_eq!(functions("*p = clamp(mad24(*p, 3, 4), 0, 9);"), ["k"]);
    assert_eq!(functions("*p = popcount(*p) + popcount(p[1]);").len(), 2);
}

#[test]
fn scalars_of_mixed_types_choose_an_overload() {
    use Scalar::{F32, F64, I8, I16, I32, U8, U32, U64};
    let variable = |scalar| Argument {
        ty: Type::Number(scalar, 1),
        constant: None,
        is_float_constant: false,
        text: None,
    };
    let integer = |value| Argument { constant: Some(value), ..variable(I32) };
    let fraction = Argument { is_float_constant: true, ..variable(F64) };
    let vector = Argument { ty: Type::Number(F32, 4), ..variable(F32) };
    for (name, arguments, result) in [
        ("sqrt", vec![integer(2)], (F32, 1)),
        ("sqrt", vec![fraction], (F64, 1)),
        ("native_sin", vec![variable(F64)], (F32, 1)),
        ("pow", vec![variable(F64), integer(2)], (F64, 1)),
        ("pow", vec![variable(I32), integer(2)], (F32, 1)),
        ("fmax", vec![variable(F32), fraction], (F32, 1)),
        ("fmax", vec![variable(F32), variable(F64)], (F64, 1)),
        ("max", vec![integer(0), variable(F32)], (F32, 1)),
        ("max", vec![variable(I32), fraction], (F64, 1)),
        ("min", vec![variable(U64), variable(I32)], (U64, 1)),
        ("min", vec![variable(I8), variable(I16)], (I32, 1)),
        ("add_sat", vec![variable(U8), integer(1)], (U8, 1)),
        ("min", vec![variable(U8), integer(300)], (I32, 1)),
        ("mul24", vec![variable(U64), variable(U64)], (U32, 1)),
        ("mul24", vec![variable(U8), variable(U8)], (I32, 1)),
        ("step", vec![fraction, vector], (F32, 4)),
        ("isless", vec![vector, integer(0)], (I32, 4)),
    ] {
        let call = resolve(name, &arguments, &Capabilities::full()).unwrap();
        assert_eq!(call.result, Type::Number(result.0, result.1), "{name} of {arguments:?}");
    }
}

#[test]
fn a_bad_call_is_explained() {
    for (call, expected) in [
        ("sin(1.0f, 2.0f)", "`sin` takes 1 argument, but this call has 2"),
        ("abs(1.5f)", "for floats, use fabs"),
        ("fmax((float4)0, (int4)0)", "use convert_float4"),
        ("dot((float8)0, (float8)0)", "with up to 4 lanes"),
        ("select(1.0f, 2.0f, 0.5f)", "must be `int`, not `float`"),
        ("atomic_add((global float*)p, 1.0f)", "loop on atomic_cmpxchg"),
        ("int x; atomic_inc(&x)", "a pointer to global or local memory"),
        ("as_float((char)1)", "use convert_float"),
        ("convert_float_sat(1)", "only conversions to integers saturate"),
        ("convert_int4((float2)0)", "a vector of 4 lanes"),
        ("convert_double(1.0f)", "needs double precision"),
        ("convert_half4((float4)0)", "half arithmetic"),
        ("read_imagef(p, 0, 0)", "images and samplers"),
        ("vload4(0, (global float4*)p)", "a pointer to scalars"),
        ("vstore2((char2)0, 0, \"text\")", "memory that can be written"),
        ("async_work_group_copy(p, p, 1, 0)", "a pointer to local memory"),
        ("printf(p)", "must be a string literal"),
        ("printf(\"%d %d\", 1)", "more conversions than there are arguments"),
        ("printf(\"%f\", (float4)0)", "%v4hlf"),
        ("printf(\"%n\", p)", "`%n` is not a conversion"),
        ("printf(\"100%\")", "a percent sign is written %%"),
        ("printf(\"%99999999999d\", 1)", "at most 4095"),
    ] {
        let message =
            compile(&kernel(&format!("{call};")), &targets()[2]).map(drop).expect_err(call);
        assert!(message.contains(expected), "{call}: {message}");
    }
}
