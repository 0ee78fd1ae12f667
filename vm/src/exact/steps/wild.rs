//! The wild die.
//!
//! The pool is fresh dice numbered from 1, so the wild die is independent of the others, and its face
//! picks one of five cases. With `p` as the chance of one face:
//!
//! | Case | The wild die shows | Chance | The pool is then |
//! | --- | --- | --- | --- |
//! | Disaster | 1, and so does the next die | `p * p` | All zeros |
//! | Fumble | 1, and the next die does not | `p * (1 - p)` | The others but their best, and two zeros |
//! | Ordinary | Neither 1 nor the top | `1 - 2p` | The others, and that face |
//! | Boost | The top, where it does not explode | `p` | The others but their best, and two tops |
//! | Explosion | The top, where it does | `p` | The others, the top, and its chain |
//!
//! A rule has only one of the last two, so the chances add up to 1.

use super::explode::ExtraDie;
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::pool::{DiceGroup, GroupedPool, PoolDist};
use crate::{Faces, Fallible, Test, Wild};

pub(super) fn apply<'b, C: Chance>(
    rule: &Wild,
    pool: &GroupedPool<'b, C>,
    faces: &Faces,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let Wild { explodes } = *rule;
    let die = Dist::of_faces(faces, budget)?;
    let size = pool.size();
    let top = faces.high();
    if size == 0 || top == 1 {
        return PoolDist::just(pool.clone(), budget);
    }
    let one_face = C::ratio(1, top as u64);
    let others = pool.emptied().with(&die, size - 1);
    let others_but_best = GroupedPool {
        kept: 0..size.saturating_sub(2),
        ..others.clone()
    };
    let others_but_best = PoolDist::just(others_but_best, budget)?.enumerated()?;
    // A wild die that is alone has no other die to take with it.
    let with_wild_and_best_at =
        |value| others_but_best.map(|rest| Ok(rest.with(&Dist::Certain(value), size.min(2))));
    let mut result = PoolDist::with_tail(0.0, budget);

    let disaster = pool.emptied().with(&Dist::Certain(0), size);
    result.push(one_face.times(&one_face), disaster)?;

    let fumble = with_wild_and_best_at(0)?;
    result.add(&fumble, &one_face.times(&one_face.complement()))?;
    drop(fumble);

    let between = if top > 2 {
        Test {
            low: 2,
            high: top - 1,
            inverted: false,
        }
    } else {
        Test::NEVER
    };
    if let Some(ordinary) = die.given(between, budget)? {
        result.push(ordinary.chance, others.with(&ordinary.dist, 1))?;
    }

    if explodes {
        let extra = ExtraDie::new(die.clone(), Test::equal_to(top).into(), 0, budget)?;
        let chain = extra.explode_group(&DiceGroup::new(Dist::Certain(top), 1))?;
        let explosion = chain.map(|chain| {
            Ok(GroupedPool {
                faces: pool.faces.clone(),
                ..chain.with(&die, size - 1)
            })
        })?;
        result.add(&explosion, &one_face)?;
    } else {
        let boost = with_wild_and_best_at(top)?;
        result.add(&boost, &one_face)?;
    }
    Ok(result)
}
