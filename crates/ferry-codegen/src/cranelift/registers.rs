//! Lets slots whose lives do not overlap share a register: one Cranelift variable for each lane,
//! and one place in the frame. Cranelift keeps a table of variables by blocks, which would
//! otherwise grow with the square of a kernel's length.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};

use ferry_ir::{Function, Op, Statement, TypeId};

use super::liveness::{Liveness, Slot, group_barrier};

/// The first and last position at which each slot is needed.
pub(super) type Spans = BTreeMap<Slot, (usize, usize)>;

pub(super) struct Registers {
    /// By register.
    pub types: Vec<TypeId>,
    /// Has the variables, and the values that outlive a barrier or must stay in the frame.
    pub of_slot: HashMap<Slot, usize>,
    /// By barrier: the registers that an item must keep.
    pub kept: Vec<Vec<usize>>,
    /// For an oversized kernel: there are no Cranelift variables, and barriers copy nothing.
    pub stay_in_frame: bool,
}

impl Registers {
    pub fn new(function: &Function, liveness: &Liveness) -> Self {
        let mut lives = Lives {
            function,
            liveness,
            outlive_barriers: liveness.barriers.iter().flat_map(|b| &b.live).copied().collect(),
            position: 0,
            spans: BTreeMap::new(),
            barriers: Vec::new(),
        };
        lives.block(&function.body);
        let (types, of_slot) = share(function, &lives.spans);

        // A variable that some path leaves unwritten is live before its span, but holds nothing.
        let kept = liveness.barriers.iter().zip(&lives.barriers).map(|(barrier, &position)| {
            let holding = barrier.live.iter().filter(|slot| lives.spans[slot].0 <= position);
            holding.map(|slot| of_slot[slot]).collect()
        });
        Self { kept: kept.collect(), types, of_slot, stay_in_frame: false }
    }

    /// For gangs, which have their own.
    pub fn none(barriers: usize) -> Self {
        let (types, of_slot) = Default::default();
        Self { kept: vec![Vec::new(); barriers], types, of_slot, stay_in_frame: false }
    }

    pub fn in_frame(function: &Function, spans: &Spans, barriers: usize) -> Self {
        let (types, of_slot) = share(function, spans);
        Self { kept: vec![Vec::new(); barriers], types, of_slot, stay_in_frame: true }
    }
}

/// Gives the registers' types, and each slot's register.
fn share(function: &Function, spans: &Spans) -> (Vec<TypeId>, HashMap<Slot, usize>) {
    let mut by_start: Vec<_> = spans.iter().map(|(&slot, &span)| (span, slot)).collect();
    by_start.sort_unstable();

    let (mut types, mut of_slot) = (Vec::new(), HashMap::new());
    // For each type, its registers by the position where they come free.
    let mut pools = HashMap::<_, BinaryHeap<Reverse<(usize, usize)>>>::new();
    for ((start, end), slot) in by_start {
        let pool = pools.entry(slot.ty(function)).or_default();
        let register = match pool.peek() {
            Some(&Reverse((last_use, register))) if last_use < start => {
                pool.pop();
                register
            }
            _ => {
                types.push(slot.ty(function));
                types.len() - 1
            }
        };
        pool.push(Reverse((end, register)));
        of_slot.insert(slot, register);
    }
    (types, of_slot)
}

/// Numbers the statements in program order. Only a loop goes backwards, so a slot is needed from
/// its first mention to its last, and throughout each loop at whose head it is live.
struct Lives<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    outlive_barriers: BTreeSet<Slot>,
    position: usize,
    spans: Spans,
    /// Their positions.
    barriers: Vec<usize>,
}

impl Lives<'_> {
    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            self.position += 1;
            let here = self.position;
            self.barriers.extend(group_barrier(statement).map(|_| here));
            statement.for_each_operand(|operand| self.extend(Slot::Value(operand), here));
            statement.blocks().for_each(|inner| self.block(inner));
            match *statement {
                Statement::Let(value) => {
                    self.extend(Slot::Value(value), here);
                    match self.function.values[value].op {
                        Op::Read(variable) => self.extend(Slot::Variable(variable), here),
                        ref op => op.for_each_operand(|used| self.extend(Slot::Value(used), here)),
                    }
                }
                Statement::Write(variable, _) => self.extend(Slot::Variable(variable), here),
                Statement::Loop { label, .. } => {
                    for &slot in &self.liveness.loop_heads[&label] {
                        self.extend(slot, here);
                    }
                }
                _ => {}
            }
        }
    }

    /// Makes the slot's span cover everything from `start` to the current position.
    fn extend(&mut self, slot: Slot, start: usize) {
        if matches!(slot, Slot::Variable(_)) || self.outlive_barriers.contains(&slot) {
            let span = self.spans.entry(slot).or_insert((start, start));
            *span = (span.0.min(start), self.position);
        }
    }
}
