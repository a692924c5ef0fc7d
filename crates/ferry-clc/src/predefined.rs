//! The macros that OpenCL C defines before the first line.

use std::borrow::Cow;

use ferry_ir::{Capabilities, Intrinsic, Scalar};

use crate::builtins;
use crate::options::Options;

pub struct Predefined<'a> {
    options: &'a Options,
    capabilities: &'a Capabilities,
    of_builtins: Vec<(&'static str, &'static str)>,
}

impl<'a> Predefined<'a> {
    pub fn new(options: &'a Options, capabilities: &'a Capabilities) -> Self {
        Self { options, capabilities, of_builtins: builtins::predefined_macros(capabilities) }
    }

    /// The replacement of the macro `name`, if there is one. Each extension has a macro.
    pub fn body(&self, name: &str) -> Option<Cow<'static, str>> {
        if name == "__OPENCL_C_VERSION__" {
            return Some(self.options.standard.version().to_string().into());
        }
        if let Some(digits) = name.strip_suffix("_F").and_then(mathematical_constant) {
            return Some(format!("{digits}f").into());
        }
        let of_builtins = || self.of_builtins.iter().find(|(known, _)| *known == name);
        let flag = self.flag(name).then_some("1");
        let body = flag.or_else(|| fixed(name)).or_else(|| mathematical_constant(name));
        body.or_else(|| self.of_doubles(name)).or_else(|| Some(of_builtins()?.1)).map(Cow::from)
    }

    fn flag(&self, name: &str) -> bool {
        let Capabilities { doubles, longs, intrinsics, .. } = *self.capabilities;
        match name {
            "__FERRY__" | "__ENDIAN_LITTLE__" | "cl_khr_byte_addressable_store" => true,
            "cl_khr_fp64" | "__opencl_c_fp64" => doubles,
            "__opencl_c_int64" => longs,
            "__FAST_RELAXED_MATH__" => self.options.fast_relaxed_math,
            "FP_FAST_FMAF" => intrinsics.contains(Intrinsic::Fma, Scalar::F32),
            "FP_FAST_FMA" => doubles && intrinsics.contains(Intrinsic::Fma, Scalar::F64),
            _ => false,
        }
    }

    /// The casts make these an error that names `double` on a device without it.
    fn of_doubles(&self, name: &str) -> Option<&'static str> {
        let (exact, refused) = match name {
            "DBL_MAX" => ("0x1.fffffffffffffp1023", "((double)0)"),
            "DBL_MIN" => ("0x1.0p-1022", "((double)0)"),
            "DBL_EPSILON" => ("0x1.0p-52", "((double)0)"),
            "HUGE_VAL" => ("((double)__ferry_infinity)", "__ferry_infinity"),
            _ => return None,
        };
        Some(if self.capabilities.doubles { exact } else { refused })
    }
}

fn fixed(name: &str) -> Option<&'static str> {
    Some(match name {
        "__OPENCL_VERSION__" | "CL_VERSION_1_2" => "120",
        "CL_VERSION_1_0" => "100",
        "CL_VERSION_1_1" => "110",
        "CL_VERSION_2_0" => "200",
        "CL_VERSION_3_0" => "300",
        "__STDC_VERSION__" => "199901",
        "NULL" => "((void*)0)",
        "CHAR_BIT" => "8",
        "CHAR_MAX" | "SCHAR_MAX" => "127",
        "CHAR_MIN" | "SCHAR_MIN" => "(-128)",
        "UCHAR_MAX" => "255",
        "SHRT_MAX" => "32767",
        "SHRT_MIN" => "(-32768)",
        "USHRT_MAX" => "65535",
        "INT_MAX" | "FP_ILOGBNAN" => "2147483647",
        "INT_MIN" | "FP_ILOGB0" => "(-2147483647 - 1)",
        "UINT_MAX" => "0xffffffffU",
        "LONG_MAX" => "0x7fffffffffffffffL",
        "LONG_MIN" => "(-0x7fffffffffffffffL - 1)",
        "ULONG_MAX" => "0xffffffffffffffffUL",
        "FLT_DIG" => "6",
        "FLT_MANT_DIG" => "24",
        "FLT_MAX_10_EXP" => "38",
        "FLT_MAX_EXP" => "128",
        "FLT_MIN_10_EXP" => "(-37)",
        "FLT_MIN_EXP" => "(-125)",
        "FLT_RADIX" | "DBL_RADIX" => "2",
        "FLT_MAX" | "MAXFLOAT" => "0x1.fffffep127f",
        "FLT_MIN" => "0x1.0p-126f",
        "FLT_EPSILON" => "0x1.0p-23f",
        "INFINITY" | "HUGE_VALF" => "__ferry_infinity",
        "NAN" => "__ferry_nan",
        "DBL_DIG" => "15",
        "DBL_MANT_DIG" => "53",
        "DBL_MAX_10_EXP" => "308",
        "DBL_MAX_EXP" => "1024",
        "DBL_MIN_10_EXP" => "(-307)",
        "DBL_MIN_EXP" => "(-1021)",
        _ => return None,
    })
}

/// Without doubles these are floats, like any other literal.
fn mathematical_constant(name: &str) -> Option<&'static str> {
    Some(match name {
        "M_E" => "2.71828182845904523536",
        "M_LOG2E" => "1.44269504088896340736",
        "M_LOG10E" => "0.434294481903251827651",
        "M_LN2" => "0.693147180559945309417",
        "M_LN10" => "2.30258509299404568402",
        "M_PI" => "3.14159265358979323846",
        "M_PI_2" => "1.57079632679489661923",
        "M_PI_4" => "0.785398163397448309616",
        "M_1_PI" => "0.318309886183790671538",
        "M_2_PI" => "0.636619772367581343076",
        "M_2_SQRTPI" => "1.12837916709551257390",
        "M_SQRT2" => "1.41421356237309504880",
        "M_SQRT1_2" => "0.707106781186547524401",
        _ => return None,
    })
}
