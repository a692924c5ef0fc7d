//! Runs a kernel on ranges instead of numbers, to find the accesses that cannot go wrong.
//!
//! It takes the kernel as `instrument` leaves it: variables start at zero, arithmetic wraps, and a
//! fault can end some loops early. What is loaded from memory may be anything, unless it is an
//! integer that the item has stored in its private memory.

mod memory;
mod values;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::range::Range;
use super::shadow::{access_of, is_parameter_aligned, root_layout};
use super::state::{Bounds, Slot, State};
use super::{LaunchFacts, Needs, loops};
use crate::function::{Case, Function, Label, Statement, Value, Variable, walk};
use crate::module::{Kernel, Module};
use crate::passes::roots::Root;
use crate::types::{AddressSpace, Scalar};

/// The prover gives up, and keeps every check, after this much work: so its time stays linear.
const BASE_STEPS: usize = 200_000;
const STEPS_PER_VALUE: usize = 50;

pub(super) fn needs(module: &Module, kernel: &Kernel, launch: Option<&LaunchFacts>) -> Needs {
    let function = &module.functions[kernel.function];
    let count = function.values.len();
    let mut prover = Prover {
        module,
        kernel,
        function,
        launch,
        steered_loops: FxHashSet::default(),
        values: vec![Known { bounds: Bounds::UNKNOWN, stamp: 0, latest: None }; count],
        needs: vec![false; count],
        is_marking: true,
        breaks: FxHashMap::default(),
        settled: FxHashMap::default(),
        last_stamp: 0,
        steps_left: BASE_STEPS + STEPS_PER_VALUE * count,
    };
    if launch.is_none() && prover.is_settled_at_a_glance() {
        return Needs(prover.needs);
    }
    prover.needs.fill(false);
    if function.items_cooperate(&function.body) {
        prover.steered_loops = loops::steered_by_memory(function);
    }
    let start = |(_, variable): (_, &crate::VariableDef)| {
        let scalar = module.types.as_scalar(variable.ty).filter(|scalar| !scalar.is_float());
        let bounds = scalar.map_or(Bounds::UNKNOWN, |_| Bounds::number(Range::exactly(0)));
        Slot { bounds, stamp: 0, source: None, implies: None }
    };
    let variables = function.variables.iter().map(start).collect();
    prover.block(&function.body, Some(State { variables, ..State::default() }));
    Needs(if prover.steps_left == 0 { vec![true; count] } else { prover.needs })
}

#[derive(Clone, Copy)]
struct Known {
    /// As of its evaluation.
    bounds: Bounds,
    /// For a read, its variable's stamp then.
    stamp: u32,
    /// What was last worked out for it, and in which epoch.
    latest: Option<(u32, Bounds)>,
}

struct Prover<'a> {
    module: &'a Module,
    kernel: &'a Kernel,
    function: &'a Function,
    launch: Option<&'a LaunchFacts>,
    /// A fault can end these early, and the kernel goes on after them.
    steered_loops: FxHashSet<Label>,
    values: Vec<Known>,
    needs: Vec<bool>,
    /// False while a loop's ranges are still settling.
    is_marking: bool,
    breaks: FxHashMap<Label, State>,
    /// For each loop, the ranges of the variables that it writes.
    settled: FxHashMap<Label, Vec<Bounds>>,
    last_stamp: u32,
    steps_left: usize,
}

/// `None` where control cannot be.
type Reached = Option<State>;

impl Prover<'_> {
    fn fresh(&mut self) -> u32 {
        self.last_stamp += 1;
        self.last_stamp
    }

    /// Floats and vectors may be anything.
    fn is_followed(&self, value: Value) -> bool {
        let number = self.module.types.as_number(self.function.values[value].ty);
        number.is_none_or(|(scalar, lanes)| lanes == 1 && !scalar.is_float())
    }

    fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    fn copy(&mut self, state: &State) -> State {
        self.spend(state.size());
        state.clone()
    }

    fn join(&mut self, a: Reached, b: Reached) -> Reached {
        match (a, b) {
            (Some(a), Some(b)) => {
                self.spend(a.implications_joined(&b));
                Some(a.join(&b, self.fresh()))
            }
            (a, b) => a.or(b),
        }
    }

    /// Marks what is needed if every variable may hold anything. Gives whether that leaves checks
    /// only in buffers, whose sizes no closer look could tell.
    fn is_settled_at_a_glance(&mut self) -> bool {
        let (function, types) = (self.function, &self.module.types);
        let anything = State { epoch: self.fresh(), ..State::default() };
        let mut is_settled = true;
        walk(&function.body, &mut |statement| {
            if let Some((pointer, _)) = access_of(function, statement)
                && !self.is_safe(pointer, &anything)
            {
                self.needs[pointer.index()] = true;
                let (space, _) = types.as_pointer(function.values[pointer].ty).expect("a pointer");
                is_settled &= space == AddressSpace::Global;
            }
            match *statement {
                Statement::Let(value) if self.is_followed(value) => self.glance(value, &anything),
                _ => {}
            }
        });
        is_settled
    }

    fn block(&mut self, block: &[Statement], mut state: Reached) -> Reached {
        for statement in block {
            self.spend(1);
            state = self.statement(statement, state.filter(|_| self.steps_left > 0)?);
        }
        state
    }

    fn statement(&mut self, statement: &Statement, mut state: State) -> Reached {
        if self.is_marking
            && let Some((pointer, _)) = access_of(self.function, statement)
        {
            self.needs[pointer.index()] |= !self.is_safe(pointer, &state);
        }
        let after = match *statement {
            Statement::Let(value) if self.is_followed(value) => {
                self.evaluate(value, &state);
                Some(state)
            }
            Statement::Write(variable, value) if self.is_followed(value) => {
                state.variables[variable.index()] = self.written(value, &state);
                Some(state)
            }
            Statement::Store { pointer, value, .. } => {
                self.store(pointer, value, &mut state);
                Some(state)
            }
            Statement::If { condition, ref accept, ref reject } => {
                let other = self.copy(&state);
                let (if_true, if_false) =
                    (self.assume(condition, true, state), self.assume(condition, false, other));
                let (accepted, rejected) =
                    (self.block(accept, if_true), self.block(reject, if_false));
                self.join(accepted, rejected)
            }
            Statement::Block { ref body, .. } => self.block(body, Some(state)),
            Statement::Loop { label, ref body, .. } => self.repeat(label, body, state),
            Statement::Switch { ref cases, .. } => self.switch(cases, state),
            Statement::Break(label) => {
                let earlier = self.breaks.remove(&label);
                let joined = self.join(earlier, Some(state));
                self.breaks.extend(joined.map(|state| (label, state)));
                None
            }
            Statement::Return(_) => None,
            _ => Some(state),
        };
        let broken = statement.label().and_then(|label| self.breaks.remove(&label));
        self.join(after, broken)
    }

    fn written(&mut self, value: Value, state: &State) -> Slot {
        let is_flag = self.function.values[value].ty == Scalar::Bool.id();
        let implies = is_flag.then(|| {
            Rc::new([false, true].map(|holds| {
                let copy = self.copy(state);
                self.assume(value, holds, copy).map(|state| state.narrowed).unwrap_or_default()
            }))
        });
        Slot {
            bounds: self.current(value, state),
            stamp: self.fresh(),
            source: Some(value),
            implies,
        }
    }

    fn switch(&mut self, cases: &[Case], entry: State) -> Reached {
        let mut falling = None;
        for case in cases {
            if self.steps_left == 0 {
                return None;
            }
            let entered = Some(self.copy(&entry));
            let start = self.join(falling, entered);
            falling = self.block(&case.body, start);
        }
        self.join(falling, cases.iter().all(|case| !case.is_default).then_some(entry))
    }

    /// Widens the variables that the body writes until they hold every turn's values. A loop is
    /// only left by a break, so this leaves its results in `breaks`.
    fn repeat(&mut self, label: Label, body: &[Statement], entry: State) -> Reached {
        let mut written = Vec::new();
        walk(body, &mut |statement| {
            self.spend(1);
            match *statement {
                Statement::Write(variable, value) if self.is_followed(value) => {
                    written.push(variable)
                }
                _ => {}
            }
        });
        written.sort();
        written.dedup();
        let (was_marking, outer_breaks) = (self.is_marking, std::mem::take(&mut self.breaks));
        self.is_marking = false;
        let mut head = self.copy(&entry);
        // An inner loop starts from where it last settled, or nested loops would multiply the work.
        for (variable, settled) in
            written.iter().zip(self.settled.remove(&label).unwrap_or_default())
        {
            let slot = &mut head.variables[variable.index()];
            slot.bounds = slot.bounds.hull(settled);
        }
        let end = loop {
            let Some(end) = self.turn(label, body, &head, &written) else { break None };
            let kept = head.cells.kept_in(&end.cells);
            let mut has_grown = std::mem::replace(&mut head.cells, kept) != head.cells;
            for &variable in &written {
                let (slot, after) = (&mut head.variables[variable.index()], &end.variables);
                let widened = self.widen(variable, slot.bounds, after[variable.index()].bounds);
                has_grown |= std::mem::replace(&mut slot.bounds, widened) != widened;
            }
            if !has_grown {
                break Some(end);
            }
        };
        self.settled
            .insert(label, written.iter().map(|v| head.variables[v.index()].bounds).collect());
        self.is_marking = was_marking;
        if was_marking {
            // What a turn can end with is tighter than the widened ranges, and just as true.
            for (end, at) in
                end.iter().flat_map(|end| written.iter().map(move |v| (end, v.index())))
            {
                head.variables[at].bounds =
                    entry.variables[at].bounds.hull(end.variables[at].bounds);
            }
            self.turn(label, body, &head, &written);
        }
        for (label, outer) in outer_breaks {
            let inner = self.breaks.remove(&label);
            let joined = self.join(Some(outer), inner);
            self.breaks.extend(joined.map(|state| (label, state)));
        }
        None
    }

    fn turn(
        &mut self,
        label: Label,
        body: &[Statement],
        head: &State,
        written: &[Variable],
    ) -> Reached {
        let (mut state, fresh) = (self.copy(head), self.fresh());
        for variable in written {
            let slot = &mut state.variables[variable.index()];
            (slot.stamp, slot.source, slot.implies) = (fresh, None, None);
        }
        state.epoch = fresh;
        self.breaks.clear();
        if self.steered_loops.contains(&label) {
            let leaving = self.copy(&state);
            self.breaks.insert(label, leaving);
        }
        self.block(body, Some(state))
    }

    /// An end that moves goes first halfway to its type's, where a counter can still be stepped
    /// without overflow, and then all the way.
    fn widen(&self, variable: Variable, before: Bounds, after: Bounds) -> Bounds {
        let (hull, ty) = (before.hull(after), self.function.variables[variable].ty);
        if hull == before {
            return before;
        }
        let Some(whole) = self.module.types.as_scalar(ty).map(Range::of) else {
            return Bounds::UNKNOWN;
        };
        let moved = |old: i128, new: i128, end: i128, is_past_half: bool| match new == old {
            true => old,
            false if is_past_half => end,
            false => end / 2,
        };
        let Range { low, high, .. } = hull.range;
        let low = moved(before.range.low, low, whole.low, low < whole.low / 2);
        let high = moved(before.range.high, high, whole.high, high > whole.high / 2);
        Bounds::number(hull.range.stretched(low, high).unwrap_or(whole))
    }

    fn is_safe(&mut self, pointer: Value, state: &State) -> bool {
        let (types, Bounds { range, root }) = (&self.module.types, self.current(pointer, state));
        let pointee = types.as_pointer(self.function.values[pointer].ty).expect("a pointer").1;
        let (Some(root), access) = (root, types.layout(pointee)) else { return false };
        if let Root::Parameter(index) = root
            && !is_parameter_aligned(self.module, (self.kernel, self.function), index, access.align)
        {
            return false;
        }
        let bytes = match (root_layout(self.module, self.function, root), root) {
            (Some(layout), _) => layout.size,
            (None, Root::Parameter(index)) => {
                self.launch.map_or(0, |l| l.arguments[index as usize])
            }
            (None, _) => 0,
        };
        range.low >= 0
            && range.high + i128::from(access.size) <= bytes.into()
            && range.is_multiple_of(access.align.into())
    }
}
