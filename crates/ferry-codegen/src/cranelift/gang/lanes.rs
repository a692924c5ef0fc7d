//! From one form to another: registers, single lanes and masks. And work that is done lane by lane.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I32X4, I64};
use cranelift_codegen::ir::{self, InstBuilder, StackSlotData, StackSlotKind};
use ferry_ir::{BinaryOp, Op, Scalar, UnaryOp};

use super::forms::{Deferred, Form, Kind, Packed, packed_type};
use super::{Gang, LANES, MAX_ITEMS};
use crate::cranelift::group::Emitter;
use crate::cranelift::simd::SIMD_BYTES;
use crate::cranelift::values::{MEMORY, clif_type};

#[derive(Clone, Copy)]
pub(super) enum Lane {
    Known(u32),
    /// An `I64`, in a loop over the lanes.
    Counted(ir::Value),
}

impl Gang<'_, '_> {
    pub fn register_count(&self, scalar: Scalar) -> usize {
        (self.items / packed_type(scalar).lane_count()) as usize
    }

    /// The first lane of each register.
    pub fn register_starts(&self, scalar: Scalar) -> impl Iterator<Item = u32> + use<> {
        (0..self.items).step_by(packed_type(scalar).lane_count() as usize)
    }

    pub fn packed(&mut self, form: &Form) -> Packed {
        let (ty, count) = (packed_type(form.scalar), self.register_count(form.scalar));
        match form.kind {
            Kind::Uniform(scalar) => {
                let lane = self.widen_to_lane(form.scalar, scalar);
                vec![self.e.b.ins().splat(ty, lane); count]
            }
            Kind::Linear(first, stride) => {
                let first = self.e.b.ins().splat(ty, first);
                let steps = self.numbered(form.scalar, |lane| i64::from(lane) * stride);
                steps.into_iter().map(|steps| self.e.b.ins().iadd(first, steps)).collect()
            }
            Kind::Packed(ref registers) => registers.clone(),
            Kind::Deferred(ref deferred) => self.operate_packed(deferred.value, &deferred.operands),
            Kind::Stacked(address) => {
                let offsets = (0..).step_by(SIMD_BYTES as usize).take(count);
                offsets.map(|at| self.e.b.ins().load(ty, MEMORY, address, at)).collect()
            }
        }
    }

    /// A constant for each lane.
    fn numbered(&mut self, scalar: Scalar, number: impl Fn(u32) -> i64) -> Packed {
        let ty = packed_type(scalar);
        let lane_bytes = ty.lane_type().bytes() as usize;
        let bytes = |lane| number(lane).to_le_bytes().into_iter().take(lane_bytes);
        let bytes: Vec<_> = (0..self.items).flat_map(bytes).collect();
        let register = |bytes: &[u8]| {
            let constant = self.e.b.func.dfg.constants.insert(bytes.into());
            self.e.b.ins().vconst(ty, constant)
        };
        bytes.chunks(SIMD_BYTES as usize).map(register).collect()
    }

    fn widen_to_lane(&mut self, scalar: Scalar, value: ir::Value) -> ir::Value {
        match scalar {
            Scalar::Bool => self.e.b.ins().bmask(I32, value),
            _ if scalar.bits() < 32 => self.e.resize(value, scalar, I32),
            _ => value,
        }
    }

    /// One item's number, as a single item's code would have it.
    pub fn lane(&mut self, form: &Form, lane: Lane) -> ir::Value {
        let held = match (&form.kind, lane) {
            (&Kind::Uniform(scalar), _) => return scalar,
            (&Kind::Linear(first, stride), Lane::Known(lane)) => {
                return self.e.b.ins().iadd_imm_s(first, i64::from(lane) * stride);
            }
            (&Kind::Linear(first, stride), Lane::Counted(lane)) => {
                let lane = self.e.resize(lane, Scalar::U64, clif_type(form.scalar));
                let distance = self.e.b.ins().imul_imm_s(lane, stride);
                return self.e.b.ins().iadd(first, distance);
            }
            (Kind::Deferred(deferred), _) => {
                let operands = self.lane_of_each(&deferred.operands, lane);
                return self.e.operate(&self.e.source.function.values[deferred.value], &operands);
            }
            (Kind::Packed(registers), Lane::Known(lane)) => {
                self.e.extract(registers, lane as usize)
            }
            (&Kind::Stacked(address), Lane::Counted(lane)) => {
                let address = self.address_in_tray(address, form.scalar, lane);
                self.e.b.ins().load(packed_type(form.scalar).lane_type(), MEMORY, address, 0)
            }
            _ => unreachable!("only a loop over the lanes stacks its operands"),
        };
        match form.scalar {
            Scalar::Bool => self.e.b.ins().icmp_imm_u(IntCC::NotEqual, held, 0),
            scalar if scalar.bits() < 32 => self.e.b.ins().ireduce(clif_type(scalar), held),
            _ => held,
        }
    }

    pub fn lane_of_each(&mut self, forms: &[Form], lane: Lane) -> Vec<ir::Value> {
        forms.iter().map(|form| self.lane(form, lane)).collect()
    }

    /// Calls `make` for each lane in order, active or not, and packs the scalars that it gives.
    pub fn for_all_lanes(
        &mut self,
        scalar: Scalar,
        mut make: impl FnMut(&mut Self, u32) -> ir::Value,
    ) -> Packed {
        let lanes = packed_type(scalar).lane_count();
        let starts = self.register_starts(scalar);
        let register = |first: u32| {
            let mut held = |lane| {
                let made = make(self, lane);
                self.widen_to_lane(scalar, made)
            };
            let scalars: Vec<_> = (first..first + lanes).map(&mut held).collect();
            self.e.insert_all(&scalars)
        };
        starts.map(register).collect()
    }

    /// A loop over the active lanes in order. `body` gives `count` scalars for each, and this gives
    /// the registers of one result after another, with zeros in the inactive lanes.
    pub fn for_active_lanes(
        &mut self,
        operands: &[Form],
        (scalar, count): (Scalar, u8),
        body: impl FnOnce(&mut Emitter<'_>, &[ir::Value]) -> Vec<ir::Value>,
    ) -> Packed {
        self.trays_in_use = 0;
        let operands: Vec<_> = operands.iter().map(|operand| self.stacked(operand)).collect();
        let zeros = vec![self.e.constant(packed_type(scalar), 0); self.register_count(scalar)];
        let trays: Vec<_> = (0..count).map(|_| self.fill_tray(&zeros)).collect();

        let (active, head, end) = (self.active(), self.e.b.create_block(), self.e.b.create_block());
        let left = self.e.b.append_block_param(head, I32);
        self.e.b.ins().jump(head, &[active.into()]);
        self.e.b.switch_to_block(head);
        let lane = self.e.b.ins().ctz(left);
        let lane = self.e.b.ins().uextend(I64, lane);
        let operands = self.lane_of_each(&operands, Lane::Counted(lane));
        for (result, &tray) in body(self.e, &operands).into_iter().zip(&trays) {
            let (held, address) =
                (self.widen_to_lane(scalar, result), self.address_in_tray(tray, scalar, lane));
            self.e.b.ins().store(MEMORY, held, address, 0);
        }
        let below = self.e.b.ins().iadd_imm_s(left, -1);
        let rest = self.e.b.ins().band(left, below);
        self.e.b.ins().brif(rest, head, &[rest.into()], end, &[]);
        self.e.b.seal_block(head);
        self.e.enter(end);
        let results = trays.into_iter().map(|tray| Form { scalar, kind: Kind::Stacked(tray) });
        results.flat_map(|result| self.packed(&result)).collect()
    }

    fn stacked(&mut self, form: &Form) -> Form {
        let kind = match &form.kind {
            Kind::Packed(registers) => Kind::Stacked(self.fill_tray(registers)),
            Kind::Deferred(deferred) => {
                let operands = deferred.operands.iter().map(|inner| self.stacked(inner)).collect();
                Kind::Deferred(Rc::new(Deferred { operands, run: None, ..**deferred }))
            }
            kind => kind.clone(),
        };
        Form { kind, ..*form }
    }

    /// Gives the address of a stack slot that now holds these.
    fn fill_tray(&mut self, registers: &[ir::Value]) -> ir::Value {
        if self.trays_in_use == self.trays.len() {
            let room = StackSlotData::new(StackSlotKind::ExplicitSlot, MAX_ITEMS * 8, 4);
            self.trays.push(self.e.b.create_sized_stack_slot(room));
        }
        let address = self.e.b.ins().stack_addr(I64, self.trays[self.trays_in_use], 0);
        self.trays_in_use += 1;
        self.e.store_lanes(registers, address, 0);
        address
    }

    fn address_in_tray(&mut self, tray: ir::Value, scalar: Scalar, lane: ir::Value) -> ir::Value {
        let offset = self.e.b.ins().imul_imm_u(lane, i64::from(scalar.bytes().max(4)));
        self.e.b.ins().iadd(tray, offset)
    }

    /// Runs `usual` if all the conditions hold, and otherwise `rare`. Both give as many values.
    pub fn usually(
        &mut self,
        conditions: &[ir::Value],
        usual: impl FnOnce(&mut Self) -> Vec<ir::Value>,
        rare: impl FnOnce(&mut Self) -> Vec<ir::Value>,
    ) -> Vec<ir::Value> {
        if conditions.is_empty() {
            return usual(self);
        }
        let (otherwise, end) = (self.e.b.create_block(), self.e.b.create_block());
        for &condition in conditions {
            let next = self.e.b.create_block();
            self.e.b.ins().brif(condition, next, &[], otherwise, &[]);
            self.e.enter(next);
        }
        let go_to_end = |this: &mut Self, results: &[ir::Value]| {
            let results: Vec<_> = results.iter().map(|&result| result.into()).collect();
            this.e.b.ins().jump(end, &results);
        };
        let results = usual(self);
        go_to_end(self, &results);
        let first_rare = self.e.b.func.dfg.num_blocks();
        self.e.enter(otherwise);
        let rare_results = rare(self);
        go_to_end(self, &rare_results);
        let added =
            (first_rare..self.e.b.func.dfg.num_blocks()).map(|n| ir::Block::from_u32(n as u32));
        added.chain([otherwise]).for_each(|block| self.e.b.set_cold_block(block));
        let types: Vec<_> = results.into_iter().map(|result| self.e.type_of(result)).collect();
        let results = types.into_iter().map(|ty| self.e.b.append_block_param(end, ty)).collect();
        self.e.enter(end);
        results
    }

    /// The mask, as a `Bool`.
    pub fn packed_mask(&mut self) -> Packed {
        let active = self.active();
        let active = self.e.b.ins().splat(I32X4, active);
        let own_bits = self.numbered(Scalar::U32, |lane| 1 << lane);
        let is_set = |own| {
            let found = self.e.b.ins().band(active, own);
            self.e.b.ins().icmp(IntCC::Equal, found, own)
        };
        own_bits.into_iter().map(is_set).collect()
    }

    /// A bit for each lane, of a `Bool`. Those of inactive lanes mean nothing, like any above.
    pub fn bits(&mut self, form: &Form) -> ir::Value {
        let deferred = match &form.kind {
            &Kind::Uniform(holds) => return self.e.b.ins().bmask(I32, holds),
            Kind::Deferred(deferred) => deferred,
            _ => {
                let registers = self.packed(form);
                return self.high_bits(registers);
            }
        };
        let operands = &deferred.operands;
        match self.e.source.function.values[deferred.value].op {
            Op::Unary(UnaryOp::Not, _) => {
                let bits = self.bits(&operands[0]);
                self.e.b.ins().bnot(bits)
            }
            Op::Binary(op, ..) => {
                let (a, b) = (self.bits(&operands[0]), self.bits(&operands[1]));
                if op == BinaryOp::And {
                    self.e.b.ins().band(a, b)
                } else {
                    self.e.b.ins().bor(a, b)
                }
            }
            _ => self.compare_ends(form, deferred),
        }
    }

    fn compare_ends(&mut self, form: &Form, comparison: &Deferred) -> ir::Value {
        let (mut conditions, mut ends) = (Vec::new(), [Vec::new(), Vec::new()]);
        for operand in &comparison.operands {
            let run = operand.run().expect("it is decided at its ends");
            conditions.extend(&run.conditions);
            if run.stride != 0 {
                conditions.push(self.does_not_wrap(operand.scalar, &run));
            }
            ends[0].push(run.first);
            ends[1]
                .push(self.e.b.ins().iadd_imm_s(run.first, run.stride * i64::from(self.items - 1)));
        }
        let definition = &self.e.source.function.values[comparison.value];
        let [first, last] = ends.map(|operands| self.e.operate(definition, &operands));
        conditions.push(self.e.b.ins().icmp(IntCC::Equal, first, last));
        let one_by_one = |this: &mut Self| {
            let forms = std::slice::from_ref(form);
            let registers = this.for_active_lanes(forms, (Scalar::Bool, 1), |_, own| own.to_vec());
            vec![this.high_bits(registers)]
        };
        self.usually(&conditions, |this| vec![this.e.b.ins().bmask(I32, first)], one_by_one)[0]
    }

    fn high_bits(&mut self, mut registers: Packed) -> ir::Value {
        // Bytes are quicker than halves to gather bits from, even with each there twice.
        if self.items > LANES {
            for _ in 0..2 {
                let narrow =
                    |pair: &[ir::Value]| self.e.b.ins().snarrow(pair[0], pair[pair.len() - 1]);
                registers = registers.chunks(2).map(narrow).collect();
            }
        }
        self.e.b.ins().vhigh_bits(I32, registers[0])
    }
}
