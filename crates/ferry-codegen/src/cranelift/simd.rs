//! Cranelift's SIMD registers, and vector types in them.
//!
//! The IR's arithmetic is scalar, so a vector's is found again here: scalars that go into one
//! register, and that the same instruction has made, are made by one SIMD instruction instead.
//! Cranelift then drops the scalar instructions that nothing else uses.
//!
//! All code for SIMD keeps to what WebAssembly's needs, which Cranelift has on every processor.

use std::collections::HashSet;

use cranelift_codegen::ir::types::{I8X16, I32X4};
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, Opcode};
use ferry_ir::{Function, Op, Scalar, Statement, TypeId, Value, walk};

use super::group::Emitter;
use super::source::Source;
use super::values::{Lanes, clif_type};

/// Cranelift has no wider registers, whatever the processor has.
pub(super) const SIMD_BYTES: u32 = 16;
/// How many instructions back from a vector its scalars are followed.
const MAX_PACKED_DEPTH: u32 = 200;

/// The register that is full of these.
pub(super) fn simd_type(lane: ir::Type) -> ir::Type {
    lane.by(SIMD_BYTES / lane.bytes()).expect("every number has one")
}

/// Whether a single item's code keeps a vector in SIMD registers.
pub(super) fn fills_registers((scalar, count): (Scalar, u8)) -> bool {
    scalar.bytes() >= 4 && (scalar.bytes() * u32::from(count)).is_multiple_of(SIMD_BYTES)
}

/// The vector types with a variable whose lanes each get a different operation, as in a cipher's
/// rounds. Those would be taken apart and put together at every step, so they stay scalars.
pub(super) fn types_used_apart(function: &Function) -> HashSet<TypeId> {
    let kind = |&lane: &Value| match function.values[lane].op {
        Op::Binary(op, ..) => Some(op),
        _ => None,
    };
    let mut found = HashSet::new();
    walk(&function.body, &mut |statement| {
        if let Statement::Write(_, value) = *statement
            && let Op::Compose(lanes) = &function.values[value].op
            && lanes.iter().any(|lane| kind(lane) != kind(&lanes[0]))
        {
            found.insert(function.values[value].ty);
        }
    });
    found
}

impl Emitter<'_> {
    /// The type and the number of the SIMD registers that a vector fills, if it is kept in those.
    pub fn packed_type(&self, scalar: Scalar, count: u8) -> Option<(ir::Type, u8)> {
        let Source { layout, registers, .. } = self.source;
        let is_wanted = self.host.has_simd && layout.gang_items == 1 && !registers.stay_in_frame;
        let ty = simd_type(clif_type(scalar));
        (is_wanted && fills_registers((scalar, count))).then(|| (ty, count / ty.lane_count() as u8))
    }

    pub fn compose(&mut self, ty: TypeId, scalars: Vec<ir::Value>) -> Lanes {
        let (ty, _) = self.lane_type(ty);
        if !ty.is_vector() {
            return scalars;
        }
        scalars.chunks(ty.lane_count() as usize).map(|lanes| self.pack(lanes, 0)).collect()
    }

    /// One scalar of those that the registers hold together.
    pub fn extract(&mut self, registers: &[ir::Value], index: usize) -> ir::Value {
        match self.type_of(registers[0]).lane_count() as usize {
            1 => registers[index],
            count => self.b.ins().extractlane(registers[index / count], (index % count) as u8),
        }
    }

    /// A register of exactly these scalars.
    pub fn insert_all(&mut self, scalars: &[ir::Value]) -> ir::Value {
        let ty = simd_type(self.type_of(scalars[0]));
        let first = self.b.ins().scalar_to_vector(ty, scalars[0]);
        let rest = scalars.iter().zip(0..).skip(1);
        rest.fold(first, |register, (&scalar, at)| self.b.ins().insertlane(register, scalar, at))
    }

    /// Takes scalars and a `Bool`, or registers and a mask with lanes as wide as theirs.
    pub fn choose(
        &mut self,
        condition: ir::Value,
        accept: ir::Value,
        reject: ir::Value,
    ) -> ir::Value {
        let ty = self.type_of(accept);
        if !ty.is_vector() {
            return self.b.ins().select(condition, accept, reject);
        }
        let mask = self.bitcast(ty, condition);
        self.b.ins().bitselect(mask, accept, reject)
    }

    /// Picks by number from the bytes of two registers.
    pub fn shuffle_bytes(
        &mut self,
        pair: [ir::Value; 2],
        bytes: [u8; 16],
        ty: ir::Type,
    ) -> ir::Value {
        let [a, b] = pair.map(|register| self.bitcast(I8X16, register));
        let picks = self.b.func.dfg.immediates.push(bytes.as_slice().into());
        let shuffled = self.b.ins().shuffle(a, b, picks);
        self.bitcast(ty, shuffled)
    }

    /// Picks by number from the 32-bit words of two registers.
    pub fn shuffle_words(
        &mut self,
        pair: [ir::Value; 2],
        words: [u8; 4],
        ty: ir::Type,
    ) -> ir::Value {
        let bytes = std::array::from_fn(|byte| words[byte / 4] * 4 + byte as u8 % 4);
        self.shuffle_bytes(pair, bytes, ty)
    }

    /// Exchanges rows and columns, of as many registers as each has lanes.
    pub fn transpose(&mut self, rows: &[ir::Value]) -> Vec<ir::Value> {
        const HALVES: [[u8; 4]; 2] = [[0, 1, 4, 5], [2, 3, 6, 7]];
        let ty = self.type_of(rows[0]);
        let pairs = match *rows {
            [a, b] => vec![[a, b]],
            [a, b, c, d] => [[0, 4, 1, 5], [2, 6, 3, 7]]
                .map(|words| [[a, b], [c, d]].map(|pair| self.shuffle_words(pair, words, I32X4)))
                .to_vec(),
            _ => unreachable!("lanes have 32 or 64 bits"),
        };
        let columns = |pair| HALVES.map(|words| self.shuffle_words(pair, words, ty));
        pairs.into_iter().flat_map(columns).collect()
    }

    fn pack(&mut self, scalars: &[ir::Value], depth: u32) -> ir::Value {
        let block = self.b.current_block();
        if let Some(&(_, register)) = self.packs.get(scalars).filter(|known| known.0 == block) {
            return register;
        }
        let register = match self.pack_alike(scalars, depth) {
            Some(register) => register,
            None => self.pack_unlike(scalars),
        };
        self.packs.insert(scalars.to_vec(), (block, register));
        register
    }

    fn maker(&self, scalar: ir::Value) -> Option<InstructionData> {
        let dfg = &self.b.func.dfg;
        dfg.value_def(scalar).inst().map(|inst| dfg.insts[inst])
    }

    /// `None` unless one SIMD instruction does what made each of the scalars.
    fn pack_alike(&mut self, scalars: &[ir::Value], depth: u32) -> Option<ir::Value> {
        use InstructionData::{Binary, FloatCompare, IntCompare, Ternary, Unary};
        use Opcode::*;
        let makers: Vec<_> = scalars.iter().map(|&s| self.maker(s)).collect::<Option<_>>()?;
        let (opcode, lane) = (makers[0].opcode(), self.type_of(scalars[0]));
        let is_alike = |maker: &InstructionData| {
            (maker.opcode(), maker.cond_code(), maker.fp_cond_code())
                == (opcode, makers[0].cond_code(), makers[0].fp_cond_code())
        };
        if depth == MAX_PACKED_DEPTH || is_repeated(scalars) || !makers.iter().all(is_alike) {
            return None;
        }
        let ty = simd_type(lane);
        let x = self.column(&makers, 0)?;
        let keeps_width = x.iter().all(|&x| self.type_of(x).bits() == lane.bits());
        let is_word = lane.bits() == 32;
        match (opcode, makers[0]) {
            (Fneg | Fabs | Sqrt | Ceil | Floor | Nearest | Trunc | Ineg | Bnot, _) => {
                let x = self.pack(&x, depth + 1);
                Some(self.result(|ins| ins.Unary(opcode, ty, x).0))
            }
            (Bitcast, _) => {
                let x = self.pack(&x, depth + 1);
                Some(self.bitcast(ty, x))
            }
            (FcvtFromSint | FcvtToSintSat, Unary { .. }) if is_word && keeps_width => {
                let x = self.pack(&x, depth + 1);
                Some(self.result(|ins| ins.Unary(opcode, ty, x).0))
            }
            (Imul | Smin | Smax | Umin | Umax, _) if !is_word => None,
            (Fadd | Fsub | Fmul | Fdiv | Iadd | Isub | Band | Bor | Bxor, Binary { .. })
            | (Imul | Smin | Smax | Umin | Umax, Binary { .. }) => {
                let [x, y] = [x, self.column(&makers, 1)?].map(|side| self.pack(&side, depth + 1));
                Some(self.result(|ins| ins.Binary(opcode, ty, x, y).0))
            }
            (Ishl | Ushr | Sshr, _) => {
                let counts = self.column(&makers, 1)?;
                let is_same = |&count| count == counts[0] || self.is_same_literal(count, counts[0]);
                counts.iter().all(is_same).then_some(())?;
                let x = self.pack(&x, depth + 1);
                Some(self.result(|ins| ins.Binary(opcode, ty, x, counts[0]).0))
            }
            (Fma, Ternary { .. }) => {
                let sides = [x, self.column(&makers, 1)?, self.column(&makers, 2)?];
                let [x, y, z] = sides.map(|side| self.pack(&side, depth + 1));
                Some(self.b.ins().fma(x, y, z))
            }
            (Select, _) => {
                let tests: Vec<_> = x.iter().map(|&x| self.maker(x)).collect::<Option<_>>()?;
                let kind = |test: &InstructionData| (test.cond_code(), test.fp_cond_code());
                let is_test = |test| matches!(test, FloatCompare { .. } | IntCompare { .. });
                tests.iter().all(|t| is_test(*t) && kind(t) == kind(&tests[0])).then_some(())?;
                let compared = [self.column(&tests, 0)?, self.column(&tests, 1)?];
                let is_as_wide = |&side: &ir::Value| self.type_of(side).bits() == lane.bits();
                compared[0].iter().all(is_as_wide).then_some(())?;
                let [left, right] = compared.map(|side| self.pack(&side, depth + 1));
                let mask = match tests[0] {
                    FloatCompare { cond, .. } => self.b.ins().fcmp(cond, left, right),
                    test => self.b.ins().icmp(test.cond_code()?, left, right),
                };
                let sides = [self.column(&makers, 1)?, self.column(&makers, 2)?];
                let [accept, reject] = sides.map(|side| self.pack(&side, depth + 1));
                Some(self.choose(mask, accept, reject))
            }
            _ => None,
        }
    }

    /// One operand of each instruction, if they are all of one type.
    fn column(&self, makers: &[InstructionData], index: usize) -> Option<Vec<ir::Value>> {
        let lists = &self.b.func.dfg.value_lists;
        let operands = makers.iter().map(|maker| maker.arguments(lists).get(index).copied());
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        let ty = self.type_of(operands[0]);
        operands.iter().all(|&operand| self.type_of(operand) == ty).then_some(operands)
    }

    fn result(
        &mut self,
        add: impl FnOnce(cranelift_frontend::FuncInstBuilder<'_, '_>) -> ir::Inst,
    ) -> ir::Value {
        let inst = add(self.b.ins());
        self.b.inst_results(inst)[0]
    }

    fn is_same_literal(&self, a: ir::Value, b: ir::Value) -> bool {
        let is_literal = |maker: InstructionData| {
            matches!(maker.opcode(), Opcode::Iconst | Opcode::F32const | Opcode::F64const)
        };
        self.maker(a).is_some_and(is_literal) && self.maker(a) == self.maker(b)
    }

    /// Shuffles the registers that the scalars come from, or else starts from one that has some of
    /// them in their places.
    fn pack_unlike(&mut self, scalars: &[ir::Value]) -> ir::Value {
        let ty = simd_type(self.type_of(scalars[0]));
        let origin = |&scalar: &ir::Value| match self.maker(scalar)? {
            InstructionData::BinaryImm8 { opcode: Opcode::Extractlane, arg, imm } => {
                Some((arg, imm))
            }
            _ => None,
        };
        let origins: Vec<_> = scalars.iter().map(origin).collect();
        let is_in_place = |at: u8, register| origins[usize::from(at)] == Some((register, at));
        let start = origins.iter().zip(0..).find_map(|(origin, at)| {
            origin.map(|(register, _)| register).filter(|&register| is_in_place(at, register))
        });
        let is_whole = |register| (0..scalars.len() as u8).all(|at| is_in_place(at, register));
        if !start.is_some_and(is_whole)
            && let Some(origins) = origins.iter().copied().collect::<Option<Vec<_>>>()
            && let Some(shuffled) = self.swizzle(&origins, ty)
        {
            return shuffled;
        }
        if is_repeated(scalars) || scalars.iter().all(|&s| self.is_same_literal(s, scalars[0])) {
            return self.b.ins().splat(ty, scalars[0]);
        }
        let Some(start) = start else { return self.insert_all(scalars) };
        let strangers = scalars.iter().zip(0..).filter(|&(_, at)| !is_in_place(at, start));
        strangers
            .fold(start, |register, (&scalar, at)| self.b.ins().insertlane(register, scalar, at))
    }

    /// Takes a register and a lane for each lane. `None` unless they are all of one register.
    fn swizzle(&mut self, origins: &[(ir::Value, u8)], ty: ir::Type) -> Option<ir::Value> {
        let (register, words) = (origins[0].0, 4 / origins.len());
        origins.iter().all(|origin| origin.0 == register).then_some(())?;
        let picks =
            std::array::from_fn(|at| origins[at / words].1 * words as u8 + (at % words) as u8);
        Some(self.shuffle_words([register; 2], picks, ty))
    }
}

fn is_repeated(scalars: &[ir::Value]) -> bool {
    scalars.iter().all(|&scalar| scalar == scalars[0])
}
