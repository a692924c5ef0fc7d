//! Code that runs a *gang* of work-items at once: neighbours along x, one in each SIMD lane.
//!
//! What a gang's items share stays scalar, branches included. Where they part ways, the gang takes
//! each way in turn, with a mask of the lanes that are on it. Code runs only while some lane is
//! active, and only active lanes touch memory. Every result is what a single item's code gives.

mod arithmetic;
mod arrays;
mod control;
mod cost;
mod forms;
mod lanes;
mod loops;
mod memory;
mod shapes;
mod switches;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_frontend::Variable;
use ferry_ir::passes::Unsupported;
use ferry_ir::{Function, Kernel, Op, ParameterRole, Statement, walk};

use self::control::Region;
use self::forms::{Form, Home};
use self::shapes::Shapes;
use super::forward::forward_writes;
use super::group::{self, Emitter};
use super::host::Host;
use super::layout::Layout;
use super::liveness::{Details, Liveness, Slot};
use super::registers::Registers;
use super::source::Source;
use super::{Program, Translation};

/// The lanes of one register. A value with 64 bits takes two registers for as many.
const LANES: u32 = 4;
const MAX_ITEMS: u32 = 16;
/// Past these a kernel has no gangs, since their analysis and their code grow faster than it does.
const MAX_VALUES: usize = 20_000;
const MAX_BRANCHES: usize = 1000;
const MAX_PRIVATE_BYTES: u64 = 64 << 10;

/// Which kernels get code for gangs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gangs {
    WhereFaster,
    /// For tests.
    WherePossible,
}

/// `None` where single items are to be run. The code is only for groups of this size along x.
pub(super) fn translate<'a>(
    host: &'a Host,
    Program { module, constants }: &Program,
    kernel: &Kernel,
    row_items: u32,
    wanted: Gangs,
) -> Result<Option<Translation<'a>>, Unsupported> {
    let (types, function) = (&module.types, &module.functions[kernel.function]);
    // Lines are printed item by item.
    let prints = kernel.parameters.iter().any(|p| p.role == ParameterRole::PrintBuffer);
    if !host.has_simd || prints || is_too_large(function) || may_wait_for_another_item(function) {
        return Ok(None);
    }
    let unrolled = arrays::as_variables(types, function).filter(|unrolled| !is_too_large(unrolled));
    let mut function = switches::as_branches(unrolled.unwrap_or_else(|| function.clone()));
    loops::copy_results(types, &mut function);
    forward_writes(&mut function);
    let function = &function;
    let mut details = Details::default();
    let liveness = &Liveness::new(types, function, Some(&mut details));
    let registers = &Registers::none(liveness.barriers.len());
    let layout = Layout::new(types, function, registers)?;
    if layout.frame.size > MAX_PRIVATE_BYTES || layout.parameters.iter().any(|p| p.copy.is_some()) {
        return Ok(None);
    }
    let source = Source { types, function, liveness, registers, layout: &layout, constants };
    let Some(shapes) = &Shapes::find(source, &details) else { return Ok(None) };
    let Some(items) = cost::gang_items(host, source, shapes, row_items, wanted) else {
        return Ok(None);
    };
    let (kept, kept_bytes) = forms::place_kept(source, shapes, items);
    let layout = layout.for_gangs(items, kept_bytes);
    let source = Source { types, function, liveness, registers, layout: &layout, constants };
    let clif = group::translate(host, source, |emitter, state_mask| {
        Gang::new(emitter, shapes, &kept, row_items).run(state_mask);
    })?;
    let (constants, barriers) = (Arc::clone(constants), liveness.barrier_locations());
    Ok(Some(Translation { host, clif, is_oversized: false, layout, constants, barriers }))
}

fn is_too_large(function: &Function) -> bool {
    let mut branches = 0;
    walk(&function.body, &mut |statement| match statement {
        Statement::Switch { cases, .. } => {
            branches += cases.iter().map(|case| 1 + case.values.len()).sum::<usize>();
        }
        _ => branches += usize::from(statement.blocks().next().is_some()),
    });
    function.values.len() > MAX_VALUES || branches > MAX_BRANCHES
}

/// An item that spins on a lock would keep the one that holds it, in the same gang, from going on.
fn may_wait_for_another_item(function: &Function) -> bool {
    fn spins(function: &Function, uses: &[u32], block: &[Statement], is_in_loop: bool) -> bool {
        block.iter().any(|statement| match *statement {
            Statement::Let(value) => {
                let op = &function.values[value].op;
                let watches = matches!(
                    op,
                    Op::Atomic { .. } | Op::AtomicLoad { .. } | Op::Load { volatile: true, .. }
                );
                is_in_loop && watches && uses[value.index()] > 0
            }
            _ => {
                let is_in_loop = is_in_loop || matches!(statement, Statement::Loop { .. });
                statement.blocks().any(|inner| spins(function, uses, inner, is_in_loop))
            }
        })
    }
    spins(function, &function.use_counts(), &function.body, false)
}

struct Gang<'e, 'a> {
    e: &'e mut Emitter<'a>,
    shapes: &'e Shapes,
    items: u32,
    /// By value.
    use_counts: Vec<u32>,
    /// By value, then by component.
    forms: Vec<Vec<Form>>,
    /// Has the variables, and the values that outlive a barrier.
    homes: HashMap<Slot, Home>,
    /// A bit for each active lane.
    mask: Variable,
    /// The mask of the lanes that have an item: all, but for the last gang of an uneven row.
    present: ir::Value,
    is_row_even: bool,
    /// Whether it is certain that every item is active.
    is_complete: bool,
    /// Where items may wait for the others, outermost first.
    regions: Vec<Region>,
    /// Stack slots with room for a value in each lane, and how many are in use.
    trays: Vec<ir::StackSlot>,
    trays_in_use: usize,
}

impl<'e, 'a> Gang<'e, 'a> {
    fn new(
        e: &'e mut Emitter<'a>,
        shapes: &'e Shapes,
        kept: &BTreeMap<Slot, i32>,
        row_items: u32,
    ) -> Self {
        let items = e.source.layout.gang_items;
        let is_row_even = row_items.is_multiple_of(items);
        let mut present = e.constant(I32, (1 << items) - 1);
        if !is_row_even {
            let start = i64::from(row_items / items * items);
            let is_last =
                e.b.ins().icmp_imm_u(ir::condcodes::IntCC::Equal, e.item.local_id[0], start);
            let rest = e.constant(I32, (1 << (row_items % items)) - 1);
            present = e.b.ins().select(is_last, rest, present);
        }
        let mask = e.b.declare_var(I32);
        e.b.def_var(mask, present);
        let mut this = Self {
            use_counts: e.source.function.use_counts(),
            forms: vec![Vec::new(); e.source.function.values.len()],
            e,
            shapes,
            items,
            homes: HashMap::new(),
            mask,
            present,
            is_row_even,
            is_complete: true,
            regions: Vec::new(),
            trays: Vec::new(),
            trays_in_use: 0,
        };
        this.declare_homes(kept);
        this
    }

    fn run(&mut self, state_mask: ir::Value) {
        let Source { function, liveness, layout, .. } = self.e.source;
        walk(&function.body, &mut |statement| match *statement {
            Statement::Let(value) if liveness.is_fixed(value) => self.evaluate(value),
            _ => {}
        });
        if layout.has_barriers {
            self.e.dispatch(state_mask);
        }
        self.body(&function.body);
        self.e.leave();
    }

    fn all_lanes(&self) -> i64 {
        (1 << self.items) - 1
    }
}
