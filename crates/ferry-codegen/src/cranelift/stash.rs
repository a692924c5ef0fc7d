//! An oversized kernel keeps the item's addresses and ids on the stack, and loads them anew in each
//! block. With debug assertions, Cranelift walks from each use of a value up to its definition.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, StackSlotData, StackSlotKind};

use super::group::{Emitter, Item};

pub(super) struct Stashed {
    slot: ir::StackSlot,
    /// The latest copy, and the block that has it.
    copy: (Option<ir::Block>, ir::Value),
}

impl Emitter<'_> {
    pub fn stash_item(&mut self) {
        let Item { arguments, scratch, frame, group_id, local_id, local_size, .. } = self.item;
        for value in [[arguments, scratch, frame], group_id, local_id, local_size].concat() {
            let room = StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3);
            let slot = self.b.create_sized_stack_slot(room);
            self.b.ins().stack_store(I64, value, slot, 0);
            self.stash.insert(value, Stashed { slot, copy: (self.b.current_block(), value) });
        }
    }

    /// Takes a field of the [`Item`], and gives it for use in the current block.
    pub fn at_hand(&mut self, value: ir::Value) -> ir::Value {
        let (ty, block) = (self.type_of(value), self.b.current_block());
        let Some(Stashed { slot, copy }) = self.stash.get_mut(&value) else { return value };
        if copy.0 != block {
            *copy = (block, self.b.ins().stack_load(I64, ty, *slot, 0));
        }
        copy.1
    }
}
