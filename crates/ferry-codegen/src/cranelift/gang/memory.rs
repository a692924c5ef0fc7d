//! Loads, stores and atomics. Each has straight code for when every lane is active, and a loop over
//! the active lanes for when not.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use ferry_ir::{Op, Scalar, Value};

use super::forms::{Form, Kind, Packed, packed_type};
use super::lanes::Lane;
use super::{Gang, LANES};
use crate::cranelift::simd::{SIMD_BYTES, simd_type};
use crate::cranelift::values::{MEMORY, clif_type};

const NO_RESULT: (Scalar, u8) = (Scalar::U32, 0);

/// Whether each item's vector is moved in whole registers, which are then transposed.
pub(super) fn moves_in_rows((scalar, count): (Scalar, u8)) -> bool {
    scalar.bytes() >= 4 && scalar.bytes() * u32::from(count).next_power_of_two() >= SIMD_BYTES
}

impl Gang<'_, '_> {
    pub fn load(&mut self, value: Value, pointer: Value) -> Vec<Form> {
        let (source, pointer) = (self.e.source, self.form_of(pointer));
        let definition = &source.function.values[value];
        let (ty, must_reload) = (definition.ty, source.must_reload(&definition.op));
        let number @ (scalar, _) = source.number(ty);
        if let Kind::Uniform(address) = pointer.kind {
            let components = self.e.load(ty, address, must_reload).into_iter();
            return components.map(|first| Form { scalar, kind: Kind::Uniform(first) }).collect();
        }
        let one_by_one = |this: &mut Self| {
            let operands = std::slice::from_ref(&pointer);
            this.for_active_lanes(operands, number, |e, own| e.load(ty, own[0], must_reload))
        };
        let registers = if must_reload {
            one_by_one(self)
        } else {
            let conditions = self.conditions_for_all(&pointer);
            self.usually(&conditions, |this| this.load_all(&pointer, number), one_by_one)
        };
        let components = registers.chunks(self.register_count(scalar));
        components.map(|registers| Form::packed(scalar, registers.to_vec())).collect()
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        let (pointer, components) = (self.form_of(pointer), self.forms_of(value));
        if pointer.is_uniform() && components.iter().all(Form::is_uniform) {
            let scalars: Vec<_> = components.iter().map(Form::first).collect();
            return self.e.store_lanes(&scalars, pointer.first(), 0);
        }
        let conditions = self.conditions_for_all(&pointer);
        let at_once = |this: &mut Self| {
            this.store_all(&pointer, &components);
            Vec::new()
        };
        self.usually(&conditions, at_once, |this| {
            let operands = [std::slice::from_ref(&pointer), &components].concat();
            this.for_active_lanes(&operands, NO_RESULT, |e, own| {
                e.store_lanes(&own[1..], own[0], 0);
                Vec::new()
            })
        });
    }

    pub fn store_atomically(&mut self, pointer: Value, value: Value) {
        let operands = [self.form_of(pointer), self.form_of(value)];
        self.for_active_lanes(&operands, NO_RESULT, |e, own| {
            e.b.ins().atomic_store(MEMORY, own[1], own[0]);
            Vec::new()
        });
    }

    pub fn atomic(&mut self, value: Value, operands: &[Form]) -> Packed {
        let source = self.e.source;
        let (definition, scalar) = (&source.function.values[value], source.scalar_of(value));
        let one_by_one = |this: &mut Self| {
            this.for_active_lanes(operands, (scalar, 1), |e, own| vec![e.operate(definition, own)])
        };
        if matches!(definition.op, Op::Atomic { pointer, .. } if source.is_shared(pointer)) {
            return one_by_one(self);
        }
        let is_wanted = self.use_counts[value.index()] > 0;
        let at_once = |this: &mut Self| {
            let old = this.for_all_lanes(scalar, |this, lane| {
                let own = this.lane_of_each(operands, Lane::Known(lane));
                this.e.operate(definition, &own)
            });
            if is_wanted { old } else { Vec::new() }
        };
        let is_full = Vec::from_iter(self.is_full());
        self.usually(&is_full, at_once, |this| {
            Some(one_by_one(this)).filter(|_| is_wanted).unwrap_or_default()
        })
    }

    /// Whether every lane is active, unless that is certain.
    fn is_full(&mut self) -> Option<ir::Value> {
        let (active, all) = (self.active(), self.all_lanes());
        let is_certain = self.is_complete && self.is_row_even;
        (!is_certain).then(|| self.e.b.ins().icmp_imm_u(IntCC::Equal, active, all))
    }

    fn conditions_for_all(&mut self, pointer: &Form) -> Vec<ir::Value> {
        let of_run = pointer.run().map(|run| run.conditions).unwrap_or_default();
        self.is_full().into_iter().chain(of_run).collect()
    }

    /// A base and an offset, once the conditions for all are known to hold.
    fn address(&mut self, pointer: &Form, lane: u32) -> (ir::Value, i32) {
        match pointer.run() {
            Some(run) => (run.first, (run.stride * i64::from(lane)) as i32),
            None => (self.lane(pointer, Lane::Known(lane)), 0),
        }
    }

    fn load_at(&mut self, ty: ir::Type, pointer: &Form, lane: u32, offset: u32) -> ir::Value {
        let (base, start) = self.address(pointer, lane);
        self.e.b.ins().load(ty, MEMORY, base, start + offset as i32)
    }

    fn store_at(&mut self, value: ir::Value, pointer: &Form, lane: u32, offset: u32) {
        let (base, start) = self.address(pointer, lane);
        self.e.b.ins().store(MEMORY, value, base, start + offset as i32);
    }

    /// Gives the registers of one component after another.
    fn load_all(&mut self, pointer: &Form, number @ (scalar, count): (Scalar, u8)) -> Packed {
        let (ty, starts) = (packed_type(scalar), self.register_starts(scalar));
        if count == 1 && is_dense(pointer, scalar) {
            return starts.map(|first| self.load_dense(pointer, scalar, first)).collect();
        }
        if !moves_in_rows(number) {
            let gather = |component: u8| {
                let offset = u32::from(component) * scalar.bytes();
                self.for_all_lanes(scalar, |this, lane| {
                    this.load_at(clif_type(scalar), pointer, lane, offset)
                })
            };
            return (0..count).flat_map(gather).collect();
        }
        let mut components = vec![Packed::new(); count.into()];
        for first in starts {
            for (some, part) in components.chunks_mut(ty.lane_count() as usize).zip(0..) {
                let row = |lane| self.load_at(ty, pointer, lane, part * SIMD_BYTES);
                let rows: Vec<_> = (first..first + ty.lane_count()).map(row).collect();
                some.iter_mut().zip(self.e.transpose(&rows)).for_each(|(to, new)| to.push(new));
            }
        }
        components.concat()
    }

    fn load_dense(&mut self, pointer: &Form, scalar: Scalar, first: u32) -> ir::Value {
        if scalar.bits() >= 32 {
            return self.load_at(packed_type(scalar), pointer, first, 0);
        }
        let word = narrow_lanes_as_one(scalar);
        let loaded = self.load_at(word, pointer, first, 0);
        let loaded = self.e.b.ins().scalar_to_vector(simd_type(word), loaded);
        let mut register = self.e.bitcast(simd_type(clif_type(scalar)), loaded);
        while self.e.type_of(register).lane_bits() < 32 {
            let ins = self.e.b.ins();
            register = if scalar.is_signed() {
                ins.swiden_low(register)
            } else {
                ins.uwiden_low(register)
            };
        }
        register
    }

    /// Where two items store to one place, the later one's number stays, as without gangs.
    fn store_all(&mut self, pointer: &Form, components: &[Form]) {
        let (scalar, count) = (components[0].scalar, components.len() as u8);
        let (ty, starts) = (packed_type(scalar), self.register_starts(scalar));
        if count == 1 && is_dense(pointer, scalar) {
            for (first, register) in starts.zip(self.packed(&components[0])) {
                self.store_dense(register, pointer, scalar, first);
            }
        } else if moves_in_rows((scalar, count)) {
            let packed: Vec<_> = components.iter().map(|form| self.packed(form)).collect();
            for (index, first) in starts.enumerate() {
                for (some, part) in packed.chunks(ty.lane_count() as usize).zip(0..) {
                    // The padding of a 3-vector gets its first component.
                    let columns = some.iter().cycle().take(ty.lane_count() as usize);
                    let columns: Vec<_> = columns.map(|registers| registers[index]).collect();
                    for (row, lane) in self.e.transpose(&columns).into_iter().zip(first..) {
                        self.store_at(row, pointer, lane, part * SIMD_BYTES);
                    }
                }
            }
        } else {
            for lane in 0..self.items {
                let scalars = self.lane_of_each(components, Lane::Known(lane));
                let (base, offset) = self.address(pointer, lane);
                self.e.store_lanes(&scalars, base, offset);
            }
        }
    }

    fn store_dense(&mut self, mut value: ir::Value, pointer: &Form, scalar: Scalar, first: u32) {
        if scalar.bits() < 32 {
            let (size, word) = (scalar.bytes() as usize, narrow_lanes_as_one(scalar));
            let low_bytes = std::array::from_fn(|to| ((to / size * 4 + to % size) % 16) as u8);
            let narrowed = self.e.shuffle_bytes([value; 2], low_bytes, simd_type(word));
            value = self.e.b.ins().extractlane(narrowed, 0);
        }
        self.store_at(value, pointer, first, 0);
    }
}

fn is_dense(pointer: &Form, scalar: Scalar) -> bool {
    pointer.run().is_some_and(|run| run.stride == scalar.bytes().into())
}

/// The integer that is as long as one register's lanes are in memory.
fn narrow_lanes_as_one(scalar: Scalar) -> ir::Type {
    ir::Type::int((scalar.bits() * LANES) as u16).expect("it has 32 or 64 bits")
}
