//! Lowers the uses of a named or constant pool that need no copy of it.

use super::Lowering;
use crate::scalar::registers::Step;
use crate::scalar::registers::constants::ConstantPool;
use crate::{Op, PoolOp};

impl Lowering<'_> {
    /// Adds the steps that jump past the making of a `constant` pool. The steps that make it follow them.
    pub(super) fn skip_to_constant(&mut self, constant: ConstantPool) {
        self.place_all();
        let index = self.lowered.constant_pools.len() as u32;
        let end = constant.extent.end;
        let after_top = self.place(self.stack.len());
        match self.code.ops.get(end) {
            Some(Op::Pool(PoolOp::Choose {
                player: _,
                takes_count: false,
            })) => {
                let target = self.target(end + 1);
                self.emit(Step::PickConstant {
                    to: after_top,
                    index,
                    target,
                });
            }
            Some(Op::Pool(PoolOp::Deal)) => {
                let target = self.target(end + 1);
                self.emit_for(
                    end,
                    Step::DealConstant {
                        index,
                        cards: after_top - 1,
                        target,
                    },
                );
            }
            Some(_) | None => {}
        }
        let target = self.target(end);
        self.emit(Step::ConstantPool { index, target });
        self.lowered.constant_pools.push(constant);
    }

    /// Lowers an instruction whose pool is the one in `slot`, which has not been copied.
    pub(super) fn use_in_place(&mut self, op: PoolOp, slot: u16) {
        let takes_number = self.code.operands(self.at).count() == 2;
        if op == PoolOp::Deal {
            let cards = self.pop_register();
            return self.emit(Step::DealNamed { slot, cards });
        }
        let follows_load =
            matches!(self.straight_steps(), [.., Step::PayToLoad { slot: paid }] if *paid == slot);
        let load = follows_load.then(|| self.take_back());
        let number = if takes_number { self.pop_register() } else { 0 };
        let to = self.push_result();
        self.emit(Step::ReadPool {
            to,
            slot,
            op,
            number,
            load,
        });
    }
}
