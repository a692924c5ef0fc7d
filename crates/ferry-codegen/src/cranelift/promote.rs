//! Turns a private object into variables, where every access to it is at a known offset. Inlining
//! leaves many such: a struct, or a number that was passed by its address.

use std::collections::BTreeMap;

use ferry_ir::{
    AddressSpace, Block, Function, Op, Statement, TypeId, Types, Value, Variable, VariableDef, walk,
};

use super::source::pointee_bytes;

/// More would be spilled again, and cost compile time in every block.
const MAX_VARIABLES_PER_OBJECT: usize = 64;

/// An object's index, and an offset in it.
type Spot = (usize, u64);

pub(super) fn promote_objects(types: &Types, function: &mut Function) {
    if function.objects.iter().all(|(_, object)| object.space != AddressSpace::Private) {
        return;
    }
    let Survey { spots, parts, .. } = Survey::of(types, function);
    let mut variables = BTreeMap::new();
    for ((id, object), parts) in function.objects.iter().zip(parts) {
        let parts = parts.filter(|parts| can_stand_apart(types, object.ty, parts));
        for (offset, ty) in parts.into_iter().flatten() {
            let variable = function.variables.push(VariableDef { name: object.name.clone(), ty });
            variables.insert((id.index(), offset), variable);
        }
    }
    let mut body = std::mem::take(&mut function.body);
    let variable_at = |pointer: Value| variables.get(&spots[pointer.index()]?).copied();
    rewrite(function, &mut body, &variable_at);
    function.body = body;
}

fn can_stand_apart(types: &Types, whole: TypeId, parts: &BTreeMap<u64, TypeId>) -> bool {
    let ends = parts.iter().map(|(offset, &ty)| offset.saturating_add(types.layout(ty).size));
    let limits = parts.keys().copied().skip(1).chain([types.layout(whole).size]);
    parts.len() <= MAX_VARIABLES_PER_OBJECT && ends.zip(limits).all(|(end, limit)| end <= limit)
}

/// The pointers stay, and Cranelift drops them.
fn rewrite(
    function: &mut Function,
    block: &mut Block,
    variable_at: &dyn Fn(Value) -> Option<Variable>,
) {
    for statement in block {
        match *statement {
            Statement::Let(value) => {
                let op = &mut function.values[value].op;
                if let Op::Load { pointer, .. } = *op
                    && let Some(variable) = variable_at(pointer)
                {
                    *op = Op::Read(variable);
                }
            }
            Statement::Store { pointer, value, .. }
                if let Some(variable) = variable_at(pointer) =>
            {
                *statement = Statement::Write(variable, value);
            }
            _ => statement.blocks_mut().for_each(|inner| rewrite(function, inner, variable_at)),
        }
    }
}

struct Survey<'a> {
    types: &'a Types,
    function: &'a Function,
    /// By value.
    spots: Vec<Option<Spot>>,
    /// By object: the type that is accessed at each offset, or `None` if it must stay in memory.
    parts: Vec<Option<BTreeMap<u64, TypeId>>>,
}

impl<'a> Survey<'a> {
    fn of(types: &'a Types, function: &'a Function) -> Self {
        let spaces = function.objects.iter().map(|(_, object)| object.space);
        let parts = spaces.map(|space| (space == AddressSpace::Private).then(BTreeMap::new));
        let spots = vec![None; function.values.len()];
        let mut this = Self { types, function, spots, parts: parts.collect() };
        walk(&function.body, &mut |statement| match *statement {
            Statement::Let(value) => this.value(value),
            Statement::Store { pointer, value, volatile: false, .. } => {
                this.access(pointer, function.values[value].ty);
                this.escape(value);
            }
            _ => statement.for_each_operand(|operand| this.escape(operand)),
        });
        this
    }

    fn value(&mut self, value: Value) {
        let (types, function) = (self.types, self.function);
        let definition = &function.values[value];
        let (pointer, step) = match definition.op {
            Op::ObjectAddress(object) => {
                return self.spots[value.index()] = Some((object.index(), 0));
            }
            Op::Load { pointer, volatile: false } => return self.access(pointer, definition.ty),
            Op::PointerCast(pointer) => (pointer, 0),
            Op::Field { pointer, field } => {
                let (_, record) = types.as_pointer(function.values[pointer].ty).expect("a pointer");
                (pointer, types.as_struct(record).expect("a struct").fields[field as usize].offset)
            }
            Op::Offset { pointer, index } | Op::Element { pointer, index }
                if let Some(index) = function.literal(index).and_then(|n| n.as_integer()) =>
            {
                (pointer, (index as i64).wrapping_mul(pointee_bytes(types, definition.ty)) as u64)
            }
            ref op => return op.for_each_operand(|operand| self.escape(operand)),
        };
        let moved = |(object, offset): Spot| (object, offset.wrapping_add(step));
        self.spots[value.index()] = self.spots[pointer.index()].map(moved);
    }

    fn access(&mut self, pointer: Value, ty: TypeId) {
        if let Some((object, offset)) = self.spots[pointer.index()]
            && let Some(parts) = &mut self.parts[object]
            && *parts.entry(offset).or_insert(ty) != ty
        {
            self.parts[object] = None;
        }
    }

    fn escape(&mut self, value: Value) {
        if let Some((object, _)) = self.spots[value.index()] {
            self.parts[object] = None;
        }
    }
}
