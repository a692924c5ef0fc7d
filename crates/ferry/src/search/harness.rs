//! Writes the kernel that calls the user's score.

use std::fmt::{Display, Write};

use super::goal::{Goal, Rule};
use super::problem::Problem;
use super::tally::{NEGATIVE_INFINITY, NOT_A_NUMBER, POSITIVE_INFINITY};
use super::walk::Walk;
use crate::array::types::is_float;
use crate::{Backend, Device, DeviceKind, ParameterKind, ScalarType};

pub(super) const KERNEL: &str = "score";
/// In one launch. Each can add a leader.
pub(super) const MOST_GROUPS: u64 = 1 << 18;
/// total.cl counts on this, to keep an item's sum in a `long`.
pub(super) const MOST_POINTS_PER_ITEM: u64 = 1 << 12;

/// How a device likes its work.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// The items in a group: a power of two.
    pub group: u64,
    /// The items that it runs at once.
    pub width: u64,
}

impl Shape {
    pub fn of(device: &Device) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
        let (group, units, groups_per_unit) = match (device.kind(), device.backend()) {
            (DeviceKind::Cpu, Backend::Cpu | Backend::OpenCl) => (1, cores(), 1),
            // A GPU in software runs a group's items in vector lanes.
            (DeviceKind::Cpu, _) => (32, cores(), 1),
            _ => (256, device.compute_units().unwrap_or(64), 8),
        };
        let group = 1 << device.max_local_items().clamp(1, group).ilog2();
        Self { group, width: group * u64::from(units) * groups_per_unit }
    }
}

/// The points that a launch can list. Those of one group fit, if each item has one row.
pub(super) fn list_length(rule: Rule) -> usize {
    if rule.keep > 1 { (32 * rule.keep).max(1 << 15) } else { 0 }
}

/// The 32-bit words of each half of a total: enough for a launch's terms and their carries.
pub(super) fn total_words(rule: Rule) -> usize {
    match (rule.goal, rule.ty) {
        (Goal::Sum, ScalarType::F32) => 12,
        (Goal::Sum, ScalarType::F64) => 70,
        _ => 5,
    }
}

pub(super) fn write(problem: &Problem, walk: &Walk, shape: Shape) -> String {
    let (rule, mut text) = (problem.rule, String::new());
    let mut define = |name: &str, body: &dyn Display| _ = writeln!(text, "#define {name} {body}");
    let (ty, bits, from_bits) = match rule.ty {
        ScalarType::F32 => ("float", "(ulong)as_uint(score)", "as_float((uint)(bits))"),
        ScalarType::F64 => ("double", "as_ulong(score)", "as_double(bits)"),
        ScalarType::I64 | ScalarType::U64 | ScalarType::U32 => {
            (rule.ty.name(), "(ulong)(score)", "(T)(bits)")
        }
        _ => ("int", "(ulong)(score)", "(T)(bits)"),
    };
    define("T", &ty);
    define("BITS(score)", &bits);
    define("FROM_BITS(bits)", &from_bits);
    define("SCORE_BYTES", &rule.ty.bytes());
    if is_float(rule.ty) {
        define("FRACTION_BITS", &if rule.ty == ScalarType::F32 { 23 } else { 52 });
    }
    define(
        "GOAL",
        &match rule.goal {
            Goal::First => "0".to_owned(),
            goal => goal.name().to_uppercase(),
        },
    );
    if rule.keep > 1 {
        define("LIST_LENGTH", &list_length(rule));
    }
    define("WORDS", &total_words(rule));
    define("POSITIVE_INFINITY", &POSITIVE_INFINITY);
    define("NEGATIVE_INFINITY", &NEGATIVE_INFINITY);
    define("NOT_A_NUMBER", &NOT_A_NUMBER);
    define("MOST_GROUPS", &MOST_GROUPS);
    define("GROUP", &shape.group);
    define("ROW", &walk.row);
    walk.macros().iter().for_each(|(name, body)| define(name, body));
    let numbers = || 1..=problem.arguments.len();
    define(
        "PARAMETERS",
        &numbers().map(|n| format!(", __ferry_type_{n} given{n}")).collect::<String>(),
    );
    define("ARGUMENTS", &numbers().map(|n| format!(", given{n}")).collect::<String>());

    text += include_str!("common.cl");
    text +=
        if rule.goal.finds_points() { include_str!("best.cl") } else { include_str!("total.cl") };
    text + &kernel(problem, shape)
}

/// Its parameters have the user's names, for the message of a fault. Those can be any names, so
/// everything else here is a reserved one, and the macros are out of the way before they appear.
fn kernel(problem: &Problem, shape: Shape) -> String {
    let (mut undefine, mut parameters, mut arguments) =
        (String::new(), String::new(), String::new());
    for (parameter, number) in problem.score.parameters().iter().zip(1..) {
        let name = parameter.name();
        // Each buffer is a copy of its own, and saying so lets loads be lifted past the atomics.
        let alone = if parameter.kind() == ParameterKind::Buffer { "restrict" } else { "" };
        _ = writeln!(undefine, "#undef {name}");
        _ = write!(parameters, ", __ferry_type_{number} {alone} {name}");
        _ = write!(arguments, ", {name}");
    }
    let (local_memory, local_arguments) = match problem.rule.goal.finds_points() {
        true => (
            "local __ferry_score __ferry_scores[__ferry_group]; local uint __ferry_places[__ferry_group];",
            "__ferry_scores, __ferry_places",
        ),
        false => ("local uint __ferry_total[__ferry_words];", "__ferry_total"),
    };
    let (group, words) = (shape.group, 2 * total_words(problem.rule) + 1);
    format!(
        "typedef T __ferry_score;
enum {{ __ferry_group = {group}, __ferry_words = {words} }};
{undefine}
kernel __attribute__((reqd_work_group_size({group}, 1, 1)))
void {KERNEL}(ulong4 __ferry_job, global uint *restrict __ferry_counts,
    global ulong2 *restrict __ferry_leaders, global ulong2 *restrict __ferry_listed{parameters}) {{
    {local_memory}
    __ferry_search(__ferry_job, __ferry_counts, __ferry_leaders, __ferry_listed,
        {local_arguments}{arguments});
}}
"
    )
}
