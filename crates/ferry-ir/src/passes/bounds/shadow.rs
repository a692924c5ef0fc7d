//! The shadow that goes with each pointer, and the roots that it can name.

use rustc_hash::FxHashMap;

use super::fault::{AccessKind, RootInfo};
use crate::builder::FunctionBuilder;
use crate::function::{Function, Statement, Value};
use crate::module::{Kernel, Module};
use crate::op::{BinaryOp, CompareOp, Op, UnaryOp};
use crate::passes::roots::{Provenance, Root};
use crate::passes::views::start_parameter;
use crate::types::{AddressSpace, Layout, Scalar, Type, TypeId, Types};

/// The pointer that a statement reads or writes the user's memory through.
#[inline]
pub(super) fn access_of(function: &Function, statement: &Statement) -> Option<(Value, AccessKind)> {
    any_access_of(function, statement)
        .filter(|&(pointer, _)| !is_in_print_buffer(function, pointer))
}

/// `printf`'s own code keeps inside its buffer, which is never more than two steps away.
fn is_in_print_buffer(function: &Function, pointer: Value) -> bool {
    let base = |op: &&Op| match **op {
        Op::Offset { pointer, .. } => Some(&function.values[pointer].op),
        _ => None,
    };
    let mut steps = std::iter::successors(Some(&function.values[pointer].op), base).take(3);
    steps.any(|op| *op == Op::PrintBuffer)
}

#[inline]
fn any_access_of(function: &Function, statement: &Statement) -> Option<(Value, AccessKind)> {
    match *statement {
        Statement::Store { pointer, .. } | Statement::AtomicStore { pointer, .. } => {
            Some((pointer, AccessKind::Write))
        }
        Statement::Let(value) => match function.values[value].op {
            Op::Load { pointer, .. } | Op::AtomicLoad { pointer, .. } => {
                Some((pointer, AccessKind::Read))
            }
            Op::Atomic { pointer, .. } => Some((pointer, AccessKind::Update)),
            _ => None,
        },
        _ => None,
    }
}

/// The root whose start a pointer operation gives.
pub(super) fn root_of(op: &Op) -> Option<Root> {
    match *op {
        Op::Parameter(index) => Some(Root::Parameter(index)),
        Op::ObjectAddress(object) => Some(Root::Object(object)),
        Op::ConstantAddress(constant) => Some(Root::Constant(constant)),
        _ => None,
    }
}

/// The root's name, and the type that it holds or, for a pointer parameter, holds many of.
fn declaration<'a>(module: &'a Module, function: &'a Function, root: Root) -> (&'a str, TypeId) {
    match root {
        Root::Parameter(index) => {
            let parameter = &function.parameters[index as usize];
            (&parameter.name, module.types.as_pointer(parameter.ty).map_or(parameter.ty, |p| p.1))
        }
        Root::Object(id) => (&function.objects[id].name, function.objects[id].ty),
        Root::Constant(id) => (&module.constants[id].name, module.constants[id].ty),
    }
}

/// `None` for a pointer parameter, whose size only a launch gives.
pub(super) fn root_layout(module: &Module, function: &Function, root: Root) -> Option<Layout> {
    let is_pointer = matches!(root, Root::Parameter(index)
        if module.types.is_value(function.parameters[index as usize].ty));
    (!is_pointer).then(|| module.types.layout(declaration(module, function, root).1))
}

/// Whether a parameter is sure to start at a multiple of `align`. A whole buffer suits every type,
/// but a struct or a view only its own.
pub(super) fn is_parameter_aligned(
    module: &Module,
    (kernel, function): (&Kernel, &Function),
    index: u32,
    align: u64,
) -> bool {
    let root = Root::Parameter(index);
    module.types.layout(declaration(module, function, root).1).align >= align
        || (root_layout(module, function, root).is_none()
            && start_parameter(kernel, index).is_none())
}

/// A pointer's byte offset and its root's length, both of the size type, and the root's `U32`
/// number, which is 0 for none.
#[derive(Clone, Copy)]
pub(super) struct Shadow {
    pub offset: Value,
    pub length: Value,
    pub root: Value,
}

impl Shadow {
    pub fn from_parts([offset, length, root]: [Value; 3]) -> Self {
        Self { offset, length, root }
    }

    pub fn parts(self) -> [Value; 3] {
        [self.offset, self.length, self.root]
    }

    pub fn select(b: &mut FunctionBuilder, condition: Value, accept: Self, reject: Self) -> Self {
        let (accept, reject) = (accept.parts(), reject.parts());
        Self::from_parts([0, 1, 2].map(|part| b.select(condition, accept[part], reject[part])))
    }

    pub fn moved(self, b: &mut FunctionBuilder, bytes: Value) -> Self {
        Self { offset: b.binary(BinaryOp::Add, self.offset, bytes), ..self }
    }
}

/// Every root that a kernel names, numbered from 1.
pub(super) struct RootTable {
    size_type: Scalar,
    numbers: FxHashMap<Root, usize>,
    /// With the operation that gives its address, and that one's type.
    roots: Vec<(Root, Op, TypeId)>,
    pub infos: Vec<RootInfo>,
    /// The hidden parameter that holds each pointer parameter's length.
    length_parameters: FxHashMap<u32, u32>,
}

impl RootTable {
    pub fn of(
        module: &Module,
        function: &Function,
        length_parameters: FxHashMap<u32, u32>,
    ) -> Self {
        let (size_type, types) = (module.size_type, &module.types);
        let (numbers, roots, infos) = Default::default();
        let mut table = Self { size_type, numbers, roots, infos, length_parameters };
        for (_, def) in function.values.iter() {
            let Some((root, (space, _))) = root_of(&def.op).zip(types.as_pointer(def.ty)) else {
                continue;
            };
            table.numbers.entry(root).or_insert_with(|| {
                let (name, mut element) = declaration(module, function, root);
                while let Type::Array(inner, _) = types[element] {
                    element = inner;
                }
                let bytes = match (root_layout(module, function, root), root) {
                    (None, Root::Parameter(index)) => Err(index),
                    (layout, _) => Ok(layout.map_or(0, |layout| layout.size)),
                };
                let element_bytes = types.layout(element).size.max(1);
                table.infos.push(RootInfo { name: name.to_owned(), space, element_bytes, bytes });
                table.roots.push((root, def.op.clone(), def.ty));
                table.roots.len()
            });
        }
        table
    }

    /// The shadow of a pointer to nothing.
    pub fn none(&self, b: &mut FunctionBuilder) -> Shadow {
        let zero = b.integer(self.size_type, 0);
        Shadow { offset: zero, length: zero, root: b.integer(Scalar::U32, 0) }
    }

    pub fn start(&self, b: &mut FunctionBuilder, root: Root) -> Shadow {
        let number = self.numbers[&root];
        let length = match self.infos[number - 1].bytes {
            Ok(bytes) => b.integer(self.size_type, bytes.into()),
            Err(index) => {
                b.emit(Op::Parameter(self.length_parameters[&index]), self.size_type.id())
            }
        };
        let offset = b.integer(self.size_type, 0);
        Shadow { offset, length, root: b.integer(Scalar::U32, number as i128) }
    }

    /// The roots that a pointer of this provenance could be in.
    pub fn candidates(&self, provenance: &Provenance, space: AddressSpace) -> Vec<Root> {
        if !provenance.is_unknown() {
            return provenance.roots().to_vec();
        }
        let in_space = self.roots.iter().zip(&self.infos).filter(|(_, info)| info.space == space);
        in_space.map(|((root, ..), _)| *root).collect()
    }

    /// The shadow of a pointer that has been through memory or an integer, from its address: that
    /// of the candidate which it is in, or else nearest to.
    pub fn recover(
        &self,
        b: &mut FunctionBuilder,
        types: &Types,
        pointer: Value,
        provenance: &Provenance,
    ) -> Shadow {
        let size = self.size_type;
        let address = b.emit(Op::PointerToInteger(pointer), size.id());
        // Further than this from every root, it points to none.
        let mut least_distance = b.integer(size, 1 << 30);
        let (mut nearest, zero, one) = (self.none(b), b.integer(size, 0), b.integer(size, 1));
        for root in self.candidates(provenance, b.pointer_type(types, pointer).0) {
            let (_, op, ty) = &self.roots[self.numbers[&root] - 1];
            let base = b.emit(op.clone(), *ty);
            let base = b.emit(Op::PointerToInteger(base), size.id());
            let offset = b.binary(BinaryOp::Subtract, address, base);
            let shadow = Shadow { offset, ..self.start(b, root) };

            let past = b.binary(BinaryOp::Subtract, offset, shadow.length);
            let (past, before) =
                (b.binary(BinaryOp::Add, past, one), b.unary(UnaryOp::Negate, offset));
            let outside = b.intrinsic(crate::Intrinsic::Min, &[past, before]);
            let is_inside = b.compare(CompareOp::Less, offset, shadow.length);
            let distance = b.select(is_inside, zero, outside);
            let is_nearer = b.compare(CompareOp::Less, distance, least_distance);
            least_distance = b.select(is_nearer, distance, least_distance);
            nearest = Shadow::select(b, is_nearer, shadow, nearest);
        }
        nearest
    }
}
