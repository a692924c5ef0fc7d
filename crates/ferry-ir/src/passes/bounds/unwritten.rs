//! Gives a value to what a kernel might read before it writes it.
//!
//! To a driver's compiler such a read is undefined: it may give one number where an index is
//! checked, and another where it is used.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::shadow::{RootTable, access_of};
use crate::builder::FunctionBuilder;
use crate::function::{Function, Statement, Unroll, Value, walk};
use crate::op::{BinaryOp, CompareOp, Op};
use crate::passes::roots::{Root, Roots};
use crate::types::{AddressSpace, Scalar, Type, TypeId, Types};

/// This much of a kernel's memory is filled without a loop, which could keep it out of registers.
const UNROLLED_BYTES: u64 = 2048;

/// Appends code that zeroes every variable, and the private objects that an address may come from.
pub(super) fn fill_with_zeros(
    b: &mut FunctionBuilder,
    types: &mut Types,
    source: &Function,
    roots: &Roots,
    table: &RootTable,
) {
    for (variable, def) in source.variables.iter() {
        let zero = b.zero(types, def.ty);
        b.write(variable, zero);
    }
    if source.objects.iter().all(|(_, object)| object.space != AddressSpace::Private) {
        return;
    }
    let mut unrolled_bytes_left = UNROLLED_BYTES;
    for root in sources_of_addresses(types, source, roots, table) {
        if let Root::Object(id) = root
            && source.objects[id].space == AddressSpace::Private
        {
            let (pointer, ty) = (b.object_address(types, id), source.objects[id].ty);
            match unrolled_bytes_left.checked_sub(types.layout(ty).size) {
                Some(left) => {
                    unrolled_bytes_left = left;
                    fill_each_part(b, types, pointer, ty);
                }
                None => fill_in_a_loop(b, types, pointer, ty),
            }
        }
    }
}

/// The memory whose contents go into the address of some access.
fn sources_of_addresses(
    types: &Types,
    function: &Function,
    roots: &Roots,
    table: &RootTable,
) -> BTreeSet<Root> {
    let targets = |pointer: Value| {
        let (space, _) = types.as_pointer(function.values[pointer].ty).expect("a pointer");
        table.candidates(roots.of_value(pointer), space)
    };
    let mut pending = Vec::new();
    let mut written = vec![Vec::new(); function.variables.len()];
    let mut stored: FxHashMap<Root, Vec<Value>> = FxHashMap::default();
    walk(&function.body, &mut |statement| {
        pending.extend(access_of(function, statement).map(|(pointer, _)| pointer));
        match *statement {
            Statement::Write(variable, value) => written[variable.index()].push(value),
            Statement::Store { pointer, value, .. } => {
                for root in targets(pointer) {
                    stored.entry(root).or_default().push(value);
                }
            }
            _ => {}
        }
    });
    let (mut found, mut is_seen) = (BTreeSet::new(), vec![false; function.values.len()]);
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_seen[value.index()], true) {
            continue;
        }
        match function.values[value].op {
            Op::Read(variable) => pending.append(&mut written[variable.index()]),
            Op::Load { pointer, .. } => {
                for root in targets(pointer) {
                    found.insert(root);
                    pending.extend(stored.remove(&root).unwrap_or_default());
                }
            }
            ref op => op.for_each_operand(|operand| pending.push(operand)),
        }
    }
    found
}

fn fill_each_part(b: &mut FunctionBuilder, types: &mut Types, pointer: Value, ty: TypeId) {
    match types[ty] {
        Type::Array(element, length) => {
            for index in 0..length {
                let index = b.integer(Scalar::U32, index.into());
                let part = b.element(types, pointer, index);
                fill_each_part(b, types, part, element);
            }
        }
        Type::Struct(id) if types[id].is_union => fill_in_a_loop(b, types, pointer, ty),
        Type::Struct(id) => {
            for field in 0..types[id].fields.len() {
                let part = b.field(types, pointer, field as u32);
                fill_each_part(b, types, part, types[id].fields[field].ty);
            }
        }
        _ => {
            let zero = b.zero(types, ty);
            b.store(pointer, zero, false);
        }
    }
}

fn fill_in_a_loop(b: &mut FunctionBuilder, types: &mut Types, pointer: Value, ty: TypeId) {
    let (layout, start) = (types.layout(ty), b.integer(Scalar::U32, 0));
    let (first, unit) = match types[ty] {
        // A cast would slow the array's other uses on some targets.
        Type::Array(element, _) if types.is_value(element) => {
            (b.element(types, pointer, start), element)
        }
        _ => {
            let word = if layout.align >= 4 { Scalar::U32 } else { Scalar::U8 }.id();
            (b.pointer_cast(types, pointer, word), word)
        }
    };
    let count = layout.size / types.layout(unit).size;
    let (label, counter) = (b.new_label(), b.new_variable("zeroed", Scalar::U32.id()));
    b.write(counter, start);
    let body = b.block(|b| {
        let (index, [one, count]) =
            (b.read(counter), [1, count].map(|number| b.integer(Scalar::U32, number.into())));
        let is_done = b.compare(CompareOp::Equal, index, count);
        b.when(is_done, |b| b.push(Statement::Break(label)));
        let (place, zero) = (b.offset(first, index), b.zero(types, unit));
        b.store(place, zero, false);
        let next = b.binary(BinaryOp::Add, index, one);
        b.write(counter, next);
    });
    b.push(Statement::Loop { label, unroll: Unroll::Auto, body });
}
