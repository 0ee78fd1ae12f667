//! Which names must hold a whole pool. One whose elements nothing reads holds just its total, which
//! is quicker to roll and leaves exact odds far fewer values to go through.
//!
//! Some expressions read the elements of an operand. That passes on to whatever gives the operand
//! its value: a branch, a body, the value of a name, or anything that is put in a field.

use crate::ir::{Expr, ExprId, Ir, Type};

/// For each expression, whether its elements are read. Empty if there are no names.
pub(crate) fn held_as_pool(ir: &Ir) -> Vec<bool> {
    if !ir
        .ids()
        .any(|id| matches!(ir[id].expr, Expr::Let { .. } | Expr::Bound(_)))
    {
        return Vec::new();
    }
    let mut waiting = Vec::new();
    let mut fillings = Vec::new();
    for id in ir.ids() {
        waiting.extend(pools_read_by(&ir[id].expr).into_iter().flatten());
        if let Expr::Record { holders, items } = ir[id].expr {
            fillings.extend(ir[holders].iter().copied().zip(ir[items].iter().copied()));
        }
    }
    waiting.extend(&ir.shown);
    fillings.sort_unstable();

    let mut is_read = vec![false; ir.ids().len()];
    while let Some(id) = waiting.pop() {
        if ir[id].gives == Type::Pool && !std::mem::replace(&mut is_read[id.index()], true) {
            waiting.extend(passed_on_by(&ir[id].expr).into_iter().flatten());
            let first = fillings.partition_point(|&(holder, _)| holder < id);
            waiting.extend(
                fillings[first..]
                    .iter()
                    .take_while(|&&(holder, _)| holder == id)
                    .map(|&(_, item)| item),
            );
        }
    }
    is_read
}

/// The operands whose elements an expression always reads.
fn pools_read_by(expr: &Expr) -> [Option<ExprId>; 2] {
    match *expr {
        Expr::Length(pool)
        | Expr::Count { pool, .. }
        | Expr::Nth { pool, .. }
        | Expr::Commonest(pool)
        | Expr::Modify { pool, .. }
        | Expr::Regroup(_, pool)
        | Expr::Choose { options: pool, .. }
        | Expr::Deal { deck: pool, .. } => [Some(pool), None],
        Expr::For(ref each) => [Some(each.pool), None],
        Expr::Join(left, right) | Expr::Without(left, right) => [Some(left), Some(right)],
        Expr::Constant(_)
        | Expr::Unary(..)
        | Expr::Binary(..)
        | Expr::Total(_)
        | Expr::Roll { .. }
        | Expr::Negated(_)
        | Expr::List(_)
        | Expr::Range(..)
        | Expr::Expect { .. }
        | Expr::If { .. }
        | Expr::Given { .. }
        | Expr::Let { .. }
        | Expr::Load { .. }
        | Expr::Bound(_)
        | Expr::Record { .. }
        | Expr::Unpack { .. }
        | Expr::Repeat { .. }
        | Expr::Loop(_)
        | Expr::Hoist { .. }
        | Expr::Refused(_) => [None, None],
    }
}

/// The operands whose elements are read if those of the expression are.
fn passed_on_by(expr: &Expr) -> [Option<ExprId>; 2] {
    match *expr {
        Expr::Negated(same)
        | Expr::Let { body: same, .. }
        | Expr::Unpack { body: same, .. }
        | Expr::Given { value: same, .. }
        | Expr::Load { value: same } => [Some(same), None],
        Expr::Loop(ref rounds) => [Some(rounds.result), None],
        Expr::If {
            then, otherwise, ..
        } => [Some(then), Some(otherwise)],
        Expr::Constant(_)
        | Expr::Unary(..)
        | Expr::Binary(..)
        | Expr::Total(_)
        | Expr::Length(_)
        | Expr::Count { .. }
        | Expr::Nth { .. }
        | Expr::Commonest(_)
        | Expr::Roll { .. }
        | Expr::Modify { .. }
        | Expr::List(_)
        | Expr::Join(..)
        | Expr::Range(..)
        | Expr::Regroup(..)
        | Expr::Without(..)
        | Expr::Deal { .. }
        | Expr::Choose { .. }
        | Expr::Expect { .. }
        | Expr::Bound(_)
        | Expr::Record { .. }
        | Expr::Repeat { .. }
        | Expr::For(_)
        | Expr::Hoist { .. }
        | Expr::Refused(_) => [None, None],
    }
}
