//! Prints addresses, loads, stores, atomics and fences.

use ferry_ir::{
    AddressSpace, AtomicOp, Fence, MemoryOrder, MemoryScope, Module, Op, Scalar, Type, TypeId,
    Value,
};

use super::body::Body;
use super::expression::Expression;
use super::text::joined;
use super::{Dialect, Printer, identifier};

const DEVICE_FENCE: Fence = Fence { scope: MemoryScope::Device, local: true, global: true };

/// Whether any memory may be reached at two types.
pub(super) fn puns_types(module: &Module) -> bool {
    let is_union = |ty| module.types.as_struct(ty).is_some_and(|record| record.is_union);
    module.functions.iter().any(|(_, function)| {
        function.values.iter().any(|(_, def)| match def.op {
            Op::PointerCast(_) | Op::IntegerToPointer(_) => true,
            Op::Field { pointer, .. } => {
                let pointee = module.types.as_pointer(function.values[pointer].ty);
                pointee.is_some_and(|(_, record)| is_union(record))
            }
            _ => false,
        })
    })
}

impl Body<'_, '_> {
    pub(super) fn element(&mut self, pointer: Value, index: Value, result: &str) -> Expression {
        let is_vector = self.points_to_vector(pointer);
        let (pointer, index) = (self.take(pointer), self.take(index).text);
        Expression::address_of(match (is_vector, self.printer.is_cuda()) {
            (false, _) => joined!(pointer.pointee(), "[", index, "]"),
            (true, true) => joined!(pointer.pointee(), ".s[", index, "]"),
            // OpenCL C's lanes have no address.
            (true, false) => joined!(pointer.cast(result).operand(), "[", index, "]"),
        })
    }

    pub(super) fn field(&mut self, pointer: Value, field: u32) -> Expression {
        let record = self.printer.module.types.as_struct(self.target(pointer).1);
        let name = &record.expect("the validator allows only a struct").fields[field as usize].name;
        let member = identifier(name, 'f', field as usize);
        Expression::address_of(self.take(pointer).pointee() + "." + &member)
    }

    pub(super) fn load(&mut self, pointer: Value, volatile: bool) -> Expression {
        if volatile && self.printer.is_cuda() && self.points_to_vector(pointer) {
            let helper = self.printer.volatile_vectors("load_volatile");
            return Expression::call(helper, &self.take(pointer).text);
        }
        Expression::primary(self.place(pointer, volatile))
    }

    pub(super) fn store(&mut self, pointer: Value, value: Value, volatile: bool) -> String {
        if volatile && self.printer.is_cuda() && self.points_to_vector(pointer) {
            let helper = self.printer.volatile_vectors("store_volatile");
            return format!("{helper}({})", self.take_list(&[pointer, value]));
        }
        self.place(pointer, volatile) + " = " + &self.take(value).text
    }

    pub(super) fn prefetch(&mut self, pointer: Value) -> String {
        let bytes = self.printer.names.pointer(AddressSpace::Global, "uchar");
        let hint = match self.printer.dialect {
            Dialect::Cuda | Dialect::NvidiaOpenCl => {
                r#"asm volatile("prefetch.global.L2 [%0];" :: "l"(p))"#
            }
            Dialect::OpenCl => "prefetch(p, 1)",
        };
        self.printer.define(&format!("void prefetch_line({bytes} p) {{ {hint}; }}"));
        format!("prefetch_line({})", self.take(pointer).cast(&bytes).text)
    }

    pub(super) fn atomic(&mut self, op: AtomicOp, pointer: Value, value: Value) -> Expression {
        let (cuda, opencl) = match op {
            AtomicOp::Add => ("Add", "add"),
            // CUDA has no 64-bit subtraction.
            AtomicOp::Subtract => ("Add", "sub"),
            AtomicOp::Min => ("Min", "min"),
            AtomicOp::Max => ("Max", "max"),
            AtomicOp::And => ("And", "and"),
            AtomicOp::Or => ("Or", "or"),
            AtomicOp::Xor => ("Xor", "xor"),
            AtomicOp::Exchange => ("Exch", "xchg"),
            AtomicOp::CompareExchange(_) => ("CAS", "cmpxchg"),
        };
        let scalar = self.scalar(value);
        let operands = match op {
            AtomicOp::CompareExchange(expected) => vec![expected, value],
            _ => vec![value],
        };
        if !self.printer.is_cuda() {
            let (name, pointer) = (self.printer.opencl_atomic(opencl, scalar), self.take(pointer));
            let operands = self.take_list(&operands);
            return Expression::primary(format!("{name}({}, {operands})", pointer.text));
        }
        // Only the orderings care about the sign, and only they have all the signed forms.
        let is_ordering = matches!(op, AtomicOp::Min | AtomicOp::Max);
        let word = self.printer.names.scalar(scalar.integer(is_ordering && scalar.is_signed()));
        let sign = if op == AtomicOp::Subtract { "-" } else { "" };
        let mut arguments = self.take(pointer).cast(&format!("{word}*")).text;
        for operand in operands {
            arguments += &format!(", {sign}{}", self.take(operand).cast(word).text);
        }
        let call = Expression::primary(format!("atomic{cuda}({arguments})"));
        call.cast(self.printer.names.scalar(scalar))
    }

    pub(super) fn atomic_load(&mut self, pointer: Value, order: MemoryOrder) -> Expression {
        let helper = self.ordered_access(pointer, order, true);
        Expression::call(&helper, &self.take(pointer).text)
    }

    pub(super) fn atomic_store(
        &mut self,
        pointer: Value,
        value: Value,
        order: MemoryOrder,
    ) -> String {
        let helper = self.ordered_access(pointer, order, false);
        format!("{helper}({})", self.take_list(&[pointer, value]))
    }

    /// The name of a function that loads or stores atomically, with a fence unless it is relaxed.
    fn ordered_access(&mut self, pointer: Value, order: MemoryOrder, is_load: bool) -> String {
        let (space, ty) = self.target(pointer);
        let printer = &mut *self.printer;
        let scalar = printer.module.types.as_scalar(ty).expect("atomics are on integers");
        let (ordering, fence) = match order {
            MemoryOrder::Relaxed => ("relaxed", String::new()),
            _ => ("ordered", format!(" {};", printer.fence(DEVICE_FENCE))),
        };
        let word = printer.names.scalar(scalar);
        let pointer = printer.names.pointer(space, &format!("volatile {word}"));
        // NVIDIA makes a volatile access a relaxed atomic one. Elsewhere only an exchange is.
        let (load, store) = match printer.dialect {
            Dialect::Cuda | Dialect::NvidiaOpenCl => ("*p".to_owned(), "*p = v".to_owned()),
            Dialect::OpenCl => (
                format!("{}(p, 0)", printer.opencl_atomic("add", scalar)),
                format!("{}(p, v)", printer.opencl_atomic("xchg", scalar)),
            ),
        };
        let verb = if is_load { "load" } else { "store" };
        let name = format!("{verb}_{ordering}_{}_{}", space.name(), scalar.name());
        printer.define(&match is_load {
            true => format!("{word} {name}({pointer} p) {{ {word} v = {load};{fence} return v; }}"),
            false => format!("void {name}({pointer} p, {word} v) {{{fence} {store}; }}"),
        });
        name
    }

    fn place(&mut self, pointer: Value, volatile: bool) -> String {
        let (space, pointee) = self.target(pointer);
        let (pointer, names) = (self.take(pointer), &mut self.printer.names);
        let accessed = match (self.printer.puns_types, volatile) {
            (false, false) => return pointer.pointee(),
            (false, true) => format!("{} volatile", names.of(pointee)),
            (true, false) => names.aliasing(pointee),
            (true, true) => format!("{} volatile", names.aliasing(pointee)),
        };
        pointer.cast(&names.pointer(space, &accessed)).pointee()
    }

    fn target(&self, pointer: Value) -> (AddressSpace, TypeId) {
        let ty = self.function.values[pointer].ty;
        self.printer.module.types.as_pointer(ty).expect("the validator allows only a pointer")
    }

    fn points_to_vector(&self, pointer: Value) -> bool {
        matches!(self.printer.module.types[self.target(pointer).1], Type::Vector(..))
    }
}

impl Printer<'_> {
    pub(super) fn barrier(&mut self, fence: Fence) -> String {
        let wait = match (fence.scope, self.is_cuda()) {
            (MemoryScope::SubGroup, true) => "__syncwarp()".to_owned(),
            (MemoryScope::SubGroup, false) => {
                r#"asm volatile("bar.warp.sync -1;" ::: "memory")"#.to_owned()
            }
            (_, true) => "__syncthreads()".to_owned(),
            (_, false) => format!("barrier({})", fence_flags(fence)),
        };
        match fence.scope {
            MemoryScope::Device => format!("{}; {wait}", self.fence(fence)),
            _ => wait,
        }
    }

    pub(super) fn fence(&mut self, fence: Fence) -> String {
        match (self.dialect, fence.scope == MemoryScope::Device) {
            (Dialect::Cuda, true) => "__threadfence()".to_owned(),
            (Dialect::Cuda, false) => "__threadfence_block()".to_owned(),
            (Dialect::NvidiaOpenCl, true) => {
                r#"asm volatile("membar.gl;" ::: "memory")"#.to_owned()
            }
            // OpenCL C 1.2's own fence stops at the work-group. Drivers built on clang have this.
            (Dialect::OpenCl, true) => "__atomic_thread_fence(__ATOMIC_SEQ_CST)".to_owned(),
            (_, false) => format!("mem_fence({})", fence_flags(fence)),
        }
    }

    fn opencl_atomic(&mut self, operation: &str, scalar: Scalar) -> String {
        if scalar.bits() == 32 {
            return format!("atomic_{operation}");
        }
        self.support.need(
            "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n\
             #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n",
        );
        format!("atom_{operation}")
    }

    /// C++ cannot copy a volatile struct, so these go lane by lane.
    fn volatile_vectors(&mut self, helper: &'static str) -> &'static str {
        self.support.need(
            "template <class V> static __device__ inline V load_volatile(volatile V* p) {\n    \
                 V v;\n    \
                 for (int i = 0; i < sizeof v / sizeof v.s[0]; i++) v.s[i] = p->s[i];\n    \
                 return v;\n\
             }\n\
             template <class V> static __device__ inline void store_volatile(volatile V* p, V v) {\n    \
                 for (int i = 0; i < sizeof v / sizeof v.s[0]; i++) p->s[i] = v.s[i];\n\
             }\n",
        );
        helper
    }
}

fn fence_flags(fence: Fence) -> &'static str {
    match (fence.local, fence.global) {
        (true, true) => "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE",
        (false, true) => "CLK_GLOBAL_MEM_FENCE",
        (_, false) => "CLK_LOCAL_MEM_FENCE",
    }
}
