//! Chooses and declares the array that stands for each root.
//!
//! A root that is used at one type is an array of that type, or of its vectors. Any other is an
//! array of words, which are atomic where items share them at a finer grain.

use std::collections::HashMap;
use std::num::NonZeroU32;

use ferry_ir::passes::roots::Root;
use ferry_ir::{
    AddressSpace, AtomicOp, MemoryOrder, MemoryScope, Op, Scalar, Statement, Value, walk,
};

use super::code::{Code, Expr, Type, naga_scalar};
use super::emitter::{Emitted, Emitter};
use super::{Api, BufferBinding, BufferSource, Passed};

/// The widest access in bytes. Every buffer is a multiple of it.
pub(super) const WIDEST_UNIT: u32 = 16;

/// An array of units, each a cell or a vector of cells.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub array: Expr,
    /// `None` for a buffer.
    pub length: Option<u32>,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// Of 32 or 64 bits.
    pub cell: Scalar,
    pub lanes: u32,
    pub is_atomic: bool,
}

impl Shape {
    pub fn unit_bytes(self) -> u32 {
        self.cell.bytes() * self.lanes
    }

    pub fn array_type(self, code: &Code, size: naga::ArraySize) -> Type {
        let base = if self.is_atomic {
            code.ty(naga::TypeInner::Atomic(naga_scalar(self.cell)))
        } else {
            code.number_type(self.cell, self.lanes)
        };
        code.ty(naga::TypeInner::Array { base, size, stride: self.unit_bytes() })
    }
}

/// What has an array of its own. All constants share one.
type Owner = Option<Root>;

fn owner(root: Root) -> Owner {
    Some(root).filter(|root| !matches!(root, Root::Constant(_)))
}

#[derive(Default)]
pub(super) struct Storages {
    pub buffers: Vec<BufferBinding>,
    pub declared_local_bytes: u64,
    local_bytes: u64,
    private_bytes: u64,
    accesses: HashMap<Owner, Vec<Access>>,
    declared: HashMap<Owner, Storage>,
    /// Whether the kernel orders its accesses as other work-groups see them.
    publishes: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Access {
    scalar: Scalar,
    bytes: u32,
    writes: bool,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Volatile,
    Atomic,
    /// An atomic minimum or maximum, for which the cell's signedness matters.
    Ordering,
}

impl Storages {
    pub fn is_used(&self, root: Root) -> bool {
        self.accesses.contains_key(&owner(root))
    }

    pub fn is_written(&self, root: Root) -> bool {
        self.accesses[&owner(root)].iter().any(|access| access.writes)
    }
}

impl Emitter<'_> {
    /// Notes how the kernel uses each root.
    pub(super) fn plan_storage(&mut self) {
        let function = self.function;
        let plain = |volatile| if volatile { Kind::Volatile } else { Kind::Plain };
        walk(&function.body, &mut |statement| match *statement {
            Statement::Let(value) => match function.values[value].op {
                Op::Load { pointer, volatile } => self.note(pointer, false, plain(volatile)),
                Op::Atomic { pointer, op: AtomicOp::Min | AtomicOp::Max, .. } => {
                    self.note(pointer, true, Kind::Ordering);
                }
                Op::Atomic { pointer, .. } => self.note(pointer, true, Kind::Atomic),
                Op::AtomicLoad { pointer, order } => {
                    self.storages.publishes |= order != MemoryOrder::Relaxed;
                    self.note(pointer, false, Kind::Atomic);
                }
                _ => {}
            },
            Statement::Store { pointer, volatile, .. } => self.note(pointer, true, plain(volatile)),
            Statement::AtomicStore { pointer, order, .. } => {
                self.storages.publishes |= order != MemoryOrder::Relaxed;
                self.note(pointer, true, Kind::Atomic);
            }
            Statement::Fence(fence, _) => {
                self.storages.publishes |= fence.global && fence.scope == MemoryScope::Device;
            }
            _ => {}
        });
    }

    fn note(&mut self, pointer: Value, writes: bool, kind: Kind) {
        let types = &self.module.types;
        let (space, pointee) = types.as_pointer(self.type_of(pointer)).expect("a pointer");
        let scalar = types.as_number(pointee).map_or(Scalar::U32, |(scalar, _)| scalar);
        let is_shared = matches!(space, AddressSpace::Global | AddressSpace::Local);
        let kind = if is_shared { kind } else { Kind::Plain };
        let access = Access { scalar, bytes: types.layout(pointee).size as u32, writes, kind };
        for root in self.canonical_roots(self.roots.of_value(pointer)) {
            let accesses = self.storages.accesses.entry(owner(root)).or_default();
            if !accesses.contains(&access) {
                accesses.push(access);
            }
        }
    }

    fn shape(&self, accesses: &[Access], space: AddressSpace, must_be_atomic: bool) -> Shape {
        let any = |holds: &dyn Fn(&Access) -> bool| accesses.iter().any(holds);
        let is_private = space == AddressSpace::Private;
        let shares_words = !is_private && any(&|a| a.writes && a.bytes < 4);
        if must_be_atomic || shares_words || any(&|a| a.kind != Kind::Plain) {
            let is_wide = any(&|a| matches!(a.kind, Kind::Atomic | Kind::Ordering) && a.bytes == 8)
                || (self.target.long_atomics && !any(&|a| a.scalar.bytes() < 8));
            let orders =
                |signed| any(&|a| a.kind == Kind::Ordering && a.scalar.is_signed() == signed);
            let cell = if is_wide { Scalar::U64 } else { Scalar::U32 };
            return Shape {
                cell: cell.integer(orders(true) && !orders(false)),
                lanes: 1,
                is_atomic: true,
            };
        }

        let cell = match accesses.first().map(|access| access.scalar) {
            Some(first) if first.bytes() >= 4 && !any(&|a| a.scalar != first) => first,
            _ => Scalar::U32,
        };
        let widest = accesses.iter().map(|access| access.bytes).max().unwrap_or(0);
        let mut unit = widest.clamp(cell.bytes(), WIDEST_UNIT);
        // Elsewhere, a store to one lane may write the whole vector and undo a neighbour's.
        if self.target.api != Api::Vulkan || space == AddressSpace::Local || is_private {
            let stores = accesses.iter().filter(|access| access.writes).map(|access| access.bytes);
            unit = stores.fold(if is_private { 0 } else { unit }, u32::min).max(cell.bytes());
        }
        Shape { cell, lanes: unit / cell.bytes(), is_atomic: false }
    }

    /// The array of a canonical root, which its first use declares.
    pub(super) fn storage(&mut self, root: Root) -> Emitted<Storage> {
        if let Some(&storage) = self.storages.declared.get(&owner(root)) {
            return Ok(storage);
        }
        let storage = match root.space(&self.module.types, self.function) {
            AddressSpace::Global | AddressSpace::Constant => self.declare_buffer(root)?,
            space => self.declare_array(root, space)?,
        };
        self.storages.declared.insert(owner(root), storage);
        Ok(storage)
    }

    fn declare_buffer(&mut self, root: Root) -> Emitted<Storage> {
        let (binding, limit) = (self.storages.buffers.len() as u32, self.target.buffers);
        if binding == limit {
            let name = &self.function.name;
            return self.refuse(format!(
                "`{name}` uses more than {limit} buffers, the limit of this device on {}",
                self.target.api.name()
            ));
        }
        let accesses = &self.storages.accesses[&owner(root)];
        let is_written = self.storages.is_written(root);
        // What other groups write must bypass the caches, one way or the other.
        let is_published = is_written && self.storages.publishes;
        let can_be_coherent = self.target.coherent_buffers;
        let shape = self.shape(accesses, AddressSpace::Global, is_published && !can_be_coherent);
        let writable = is_written || shape.is_atomic;
        let mut access = naga::StorageAccess::LOAD;
        access.set(naga::StorageAccess::STORE, writable);
        // HLSL loads an atomic as it does anything else.
        let is_polled = self.target.api == Api::Dx12 && shape.is_atomic;
        let mut memory_decorations = naga::MemoryDecorations::empty();
        let is_coherent = can_be_coherent && (is_published || is_polled);
        memory_decorations.set(naga::MemoryDecorations::COHERENT, is_coherent);

        let (name, source) = match root {
            Root::Parameter(index) => {
                (&*self.function.parameters[index as usize].name, BufferSource::Parameter(index))
            }
            _ => ("constants", BufferSource::Constants),
        };
        let array = self.code.global(naga::GlobalVariable {
            name: Some(name.to_owned()),
            space: naga::AddressSpace::Storage { access },
            binding: Some(naga::ResourceBinding { group: 0, binding }),
            ty: shape.array_type(self.code, naga::ArraySize::Dynamic),
            init: None,
            memory_decorations,
        });
        self.storages.buffers.push(BufferBinding { source, writable });
        Ok(Storage { array, length: None, shape })
    }

    fn declare_array(&mut self, root: Root, space: AddressSpace) -> Emitted<Storage> {
        let (function, types) = (self.function, &self.module.types);
        let (name, bytes, location) = match root {
            Root::Object(object) => {
                let object = &function.objects[object];
                (&object.name, types.layout(object.ty).size, object.location)
            }
            Root::Parameter(index) => {
                let parameter = &function.parameters[index as usize];
                let bytes = match self.specialization.parameters[index as usize] {
                    Passed::LocalBytes(bytes) => bytes,
                    _ => types.layout(parameter.ty).size,
                };
                (&parameter.name, bytes, function.location)
            }
            Root::Constant(_) => unreachable!("constants are in a buffer"),
        };
        let shape = self.shape(&self.storages.accesses[&owner(root)], space, false);
        let unit = u64::from(shape.unit_bytes());
        let length = bytes.div_ceil(unit).max(1);
        let bytes = length.saturating_mul(unit);

        let storages = &mut self.storages;
        let (total, limit) = match space {
            AddressSpace::Local => (&mut storages.local_bytes, self.target.local_memory_bytes),
            _ => (&mut storages.private_bytes, self.target.private_bytes),
        };
        *total = total.saturating_add(bytes);
        if *total > limit {
            let (total, space, api) = (*total, space.name(), self.target.api.name());
            self.move_to(location);
            return self.refuse(format!(
                "with `{name}`, the kernel needs {total} bytes of {space} memory, and the limit \
                 of this device on {api} is {limit}"
            ));
        }

        let length = NonZeroU32::new(length as u32).expect("within the limit, and not zero");
        let ty = shape.array_type(self.code, naga::ArraySize::Constant(length));
        let array = if space == AddressSpace::Private {
            self.code.local(name, ty)
        } else {
            if matches!(root, Root::Object(_)) {
                self.storages.declared_local_bytes += bytes;
            }
            self.code.global(naga::GlobalVariable {
                name: Some(name.clone()),
                space: naga::AddressSpace::WorkGroup,
                binding: None,
                ty,
                init: None,
                memory_decorations: naga::MemoryDecorations::empty(),
            })
        };
        Ok(Storage { array, length: Some(length.get()), shape })
    }
}
