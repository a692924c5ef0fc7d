//! The loops over a work-group's items, and how an item stops at a barrier and resumes.

use std::collections::{HashMap, HashSet};
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, JumpTableData, MemFlagsData};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use ferry_ir::passes::Unsupported;
use ferry_ir::{Label, Statement, TypeId, walk};

use super::host::Host;
use super::layout::{Header, Layout};
use super::library;
use super::simd::types_used_apart;
use super::source::Source;
use super::stash::Stashed;
use super::statements::Relay;
use super::values::{Lanes, MEMORY};

/// An item's state once it has returned. It starts in state 0.
pub(super) const RETURNED: u32 = 1;
/// The state of an item that waits at the first barrier. The other barriers follow.
pub(super) const FIRST_BARRIER: u32 = 2;

/// Nothing writes the argument block during a launch, so Cranelift may load from it anywhere.
pub(super) const UNCHANGING: MemFlagsData = MemFlagsData::trusted().with_readonly().with_can_move();

/// What the code of one item can see. That of a gang sees its first item's.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub arguments: ir::Value,
    pub scratch: ir::Value,
    pub frame: ir::Value,
    pub group_id: [ir::Value; 3],
    pub local_id: [ir::Value; 3],
    pub local_size: [ir::Value; 3],
    /// Goes on to the next item.
    next: ir::Block,
}

pub(super) struct Emitter<'a> {
    pub host: &'a Host,
    pub source: Source<'a>,
    pub b: FunctionBuilder<'a>,
    pub item: Item,
    pub values: Vec<Lanes>,
    /// By register, then by lane.
    pub variables: Vec<Vec<Variable>>,
    pub exits: HashMap<Label, ir::Block>,
    /// By exit.
    pub relays: HashMap<ir::Block, Relay>,
    /// By the field of `item`.
    pub stash: HashMap<ir::Value, Stashed>,
    pub signatures: HashMap<ir::Signature, ir::SigRef>,
    /// The SIMD registers that scalars have been put in, each with the block that has it.
    pub packs: HashMap<Vec<ir::Value>, (Option<ir::Block>, ir::Value)>,
    pub used_apart: HashSet<TypeId>,
    pub unsupported: Option<Unsupported>,
    /// By barrier.
    resumes: Vec<ir::Block>,
    pub barriers_passed: usize,
    /// With their offsets in the frame.
    saves: Vec<(ir::Inst, i32)>,
    restores: HashMap<ir::Value, i32>,
}

/// Makes `fn(arguments, scratch, group_x, group_y, group_z) -> u32`, which gives 0 unless only
/// some items reach a barrier. `body` makes the code of one item or gang, and is given what it must
/// pass to [`Emitter::dispatch`].
pub(super) fn translate(
    host: &Host,
    source: Source<'_>,
    body: impl FnOnce(&mut Emitter<'_>, ir::Value),
) -> Result<ir::Function, Unsupported> {
    let mut signature = ir::Signature::new(host.isa.default_call_conv());
    signature.params.extend([I64, I64, I32, I32, I32].map(AbiParam::new));
    signature.returns.push(AbiParam::new(I32));
    let mut clif = ir::Function::with_name_signature(ir::UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut clif, &mut context);

    let (loops, item) = Loops::open(&mut b, source.layout);
    let mut emitter = Emitter {
        host,
        source,
        resumes: source.liveness.barriers.iter().map(|_| b.create_block()).collect(),
        b,
        item,
        values: vec![Lanes::new(); source.function.values.len()],
        variables: Vec::new(),
        exits: HashMap::new(),
        relays: HashMap::new(),
        stash: HashMap::new(),
        signatures: HashMap::new(),
        packs: HashMap::new(),
        used_apart: types_used_apart(source.function),
        unsupported: None,
        barriers_passed: 0,
        saves: Vec::new(),
        restores: HashMap::new(),
    };
    body(&mut emitter, loops.state_mask);
    let Emitter { mut b, unsupported, saves, restores, .. } = emitter;
    if let Some(unsupported) = unsupported {
        return Err(unsupported);
    }
    loops.close(&mut b, &item, source.layout);
    b.seal_all_blocks();
    b.finalize(host.isa.frontend_config());
    remove_idle_copies(&mut clif, &saves, restores);
    Ok(clif)
}

/// A loop of rounds, and inside it the loops along z, y and x.
struct Loops {
    round: ir::Block,
    /// 0 in the first round, when the frames hold no states yet, and then all ones.
    state_mask: ir::Value,
    heads: [ir::Block; 3],
    frame: Variable,
    /// The bits that some item's state has after this round, and those that every one's has. They
    /// are equal when all wait at one barrier, or all have returned.
    in_some: Variable,
    in_all: Variable,
}

impl Loops {
    fn open(b: &mut FunctionBuilder<'_>, layout: &Layout) -> (Self, Item) {
        let entry = b.create_block();
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        b.seal_block(entry);
        let &[arguments, scratch, x, y, z] = b.block_params(entry) else { unreachable!() };
        let mut header = |ty, offset| b.ins().load(ty, UNCHANGING, arguments, offset as i32);
        let local_size = [0, 4, 8].map(|at| header(I32, offset_of!(Header, local_size) + at));
        let frames_offset = header(I64, offset_of!(Header, frames_offset));
        let frames = b.ins().iadd(scratch, frames_offset);
        let (zero, ones) = (b.ins().iconst(I32, 0), b.ins().iconst(I32, i64::from(u32::MAX)));
        let open_loop = |b: &mut FunctionBuilder<'_>| {
            let head = b.create_block();
            b.ins().jump(head, &[zero.into()]);
            b.switch_to_block(head);
            (head, b.append_block_param(head, I32))
        };

        let (round, state_mask) = open_loop(b);
        let [frame, in_some, in_all] =
            [(I64, frames), (I32, zero), (I32, ones)].map(|(ty, first)| {
                let variable = b.declare_var(ty);
                b.def_var(variable, first);
                variable
            });
        let mut heads = [(); 3].map(|()| open_loop(b));
        heads.reverse();
        let item = Item {
            arguments,
            scratch,
            frame: if layout.has_barriers { b.use_var(frame) } else { frames },
            group_id: [x, y, z],
            local_id: heads.map(|(_, id)| id),
            local_size,
            next: b.create_block(),
        };
        (
            Self { round, state_mask, heads: heads.map(|(head, _)| head), frame, in_some, in_all },
            item,
        )
    }

    fn close(&self, b: &mut FunctionBuilder<'_>, item: &Item, layout: &Layout) {
        b.switch_to_block(item.next);
        b.seal_block(item.next);
        if layout.has_barriers {
            let state = b.ins().load(I32, MEMORY, item.frame, 0);
            let (some, all) = (b.use_var(self.in_some), b.use_var(self.in_all));
            let (some, all) = (b.ins().bor(some, state), b.ins().band(all, state));
            b.def_var(self.in_some, some);
            b.def_var(self.in_all, all);
            let next = b.ins().iadd_imm_u(item.frame, layout.frame_step as i64);
            b.def_var(self.frame, next);
        }
        for dimension in 0..3 {
            let step = if dimension == 0 { layout.gang_items } else { 1 };
            let id = b.ins().iadd_imm_u(item.local_id[dimension], i64::from(step));
            let has_more = b.ins().icmp(IntCC::UnsignedLessThan, id, item.local_size[dimension]);
            let after = b.create_block();
            b.ins().brif(has_more, self.heads[dimension], &[id.into()], after, &[]);
            b.switch_to_block(after);
        }
        if !layout.has_barriers {
            let success = b.ins().iconst(I32, 0);
            b.ins().return_(&[success]);
            return;
        }
        let (some, all) = (b.use_var(self.in_some), b.use_var(self.in_all));
        let differences = b.ins().bxor(some, all);
        let first_barrier = b.ins().iconst(I32, i64::from(FIRST_BARRIER));
        let are_together = b.ins().icmp(IntCC::Equal, some, all);
        let are_waiting = b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, all, first_barrier);
        let goes_on = b.ins().band(are_together, are_waiting);
        let (ones, end) = (b.ins().iconst(I32, i64::from(u32::MAX)), b.create_block());
        b.ins().brif(goes_on, self.round, &[ones.into()], end, &[]);
        b.switch_to_block(end);
        b.ins().return_(&[differences]);
    }
}

impl Emitter<'_> {
    pub fn run_item(&mut self, state_mask: ir::Value) {
        let Source { function, liveness, registers, layout, .. } = self.source;
        if registers.stay_in_frame {
            self.stash_item();
        }
        // From here they reach every use, and Cranelift sinks each to where it is wanted.
        walk(&function.body, &mut |statement| match *statement {
            Statement::Let(value) if liveness.is_fixed(value) => self.evaluate(value),
            _ => {}
        });
        if layout.has_barriers {
            self.dispatch(state_mask);
        }
        self.copy_struct_parameters();
        if !registers.stay_in_frame {
            self.declare_registers();
        }
        if self.block(&function.body) {
            self.leave();
        }
    }

    /// Resumes an item that waits at a barrier, and goes on here with one that is yet to start.
    pub fn dispatch(&mut self, state_mask: ir::Value) {
        let saved = self.b.ins().load(I32, MEMORY, self.item.frame, 0);
        let state = self.b.ins().band(saved, state_mask);
        let start = self.b.create_block();
        let targets = [start, self.item.next].into_iter().chain(self.resumes.iter().copied());
        let calls: Vec<_> = targets.map(|block| self.b.func.dfg.block_call(block, &[])).collect();
        let default = self.b.func.dfg.block_call(self.item.next, &[]);
        let table = self.b.create_jump_table(JumpTableData::new(default, &calls));
        self.b.ins().br_table(state, table);
        self.enter(start);
    }

    fn copy_struct_parameters(&mut self) {
        for place in &self.source.layout.parameters {
            let Some(copy) = place.copy else { continue };
            let from = self.b.ins().iadd_imm_u(self.item.arguments, place.offset as i64);
            let to = self.b.ins().iadd_imm_u(self.item.frame, copy as i64);
            let size = self.b.ins().iconst(I64, place.size as i64);
            self.call_library(library::COPY, &[to, from, size]);
        }
    }

    fn declare_registers(&mut self) {
        for &ty in &self.source.registers.types {
            let (ty, count) = self.lane_type(ty);
            let lanes: Vec<_> = (0..count).map(|_| self.b.declare_var(ty)).collect();
            // Otherwise one that some path leaves unwritten would live from item to item.
            let zero = self.constant(ty, 0);
            lanes.iter().for_each(|&lane| self.b.def_var(lane, zero));
            self.variables.push(lanes);
        }
    }

    /// Goes on in a block that every jump to it has been emitted for.
    pub fn enter(&mut self, block: ir::Block) {
        self.b.switch_to_block(block);
        self.b.seal_block(block);
    }

    /// Ends this item for good.
    pub fn leave(&mut self) {
        if self.source.layout.has_barriers {
            self.set_state(RETURNED);
        }
        self.jump_out(self.item.next);
    }

    /// Waits at the next barrier in program order.
    pub fn wait(&mut self) {
        let mut kept = Vec::new();
        for &register in &self.source.registers.kept[self.barriers_passed] {
            let (ty, _) = self.lane_type(self.source.registers.types[register]);
            let start = self.source.layout.offset_of_register(register);
            let offsets = (start..).step_by(ty.bytes() as usize);
            let lanes = self.variables[register].iter().zip(offsets);
            kept.extend(lanes.map(|(&lane, offset)| (lane, ty, offset)));
        }
        self.wait_keeping(kept);
    }

    /// Takes the variables to keep, each with its type and its offset in the frame.
    pub fn wait_keeping(&mut self, kept: Vec<(Variable, ir::Type, i32)>) {
        let (index, Item { frame, next, .. }) = (self.barriers_passed, self.item);
        self.barriers_passed += 1;
        for &(variable, _, offset) in &kept {
            let value = self.b.use_var(variable);
            self.saves.push((self.b.ins().store(MEMORY, value, frame, offset), offset));
        }
        self.set_state(FIRST_BARRIER + index as u32);
        self.b.ins().jump(next, &[]);

        self.enter(self.resumes[index]);
        for (variable, ty, offset) in kept {
            let value = self.b.ins().load(ty, MEMORY, frame, offset);
            self.b.def_var(variable, value);
            self.restores.insert(value, offset);
        }
    }

    fn set_state(&mut self, state: u32) {
        let state = self.b.ins().iconst(I32, i64::from(state));
        let frame = self.at_hand(self.item.frame);
        self.b.ins().store(MEMORY, state, frame, 0);
    }
}

/// Leaves in the frame whatever goes from one barrier to the next unchanged or unused.
fn remove_idle_copies(
    clif: &mut ir::Function,
    saves: &[(ir::Inst, i32)],
    restores: HashMap<ir::Value, i32>,
) {
    if restores.is_empty() {
        return;
    }
    clif.dfg.resolve_all_aliases();
    for &(save, offset) in saves {
        if restores.get(&clif.dfg.inst_args(save)[0]) == Some(&offset) {
            clif.layout.remove_inst(save);
        }
    }
    let instructions = clif.layout.blocks().flat_map(|block| clif.layout.block_insts(block));
    let used: HashSet<_> = instructions.flat_map(|inst| clif.dfg.inst_values(inst)).collect();
    for restored in restores.into_keys().filter(|restored| !used.contains(restored)) {
        let load = clif.dfg.value_def(restored).unwrap_inst();
        clif.layout.remove_inst(load);
    }
}
