//! A dice term: fresh dice, and then its steps.

use crate::bytecode::DiceTerm;
use crate::exact::budget::Budget;
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::halt::Halt;
use crate::exact::pool::{GroupedPool, PoolDist};
use crate::exact::steps;
use crate::{Code, Draw, Explode, Extras, Faces, Fallible, Site, Step};

/// A pool of `count` independent copies of `die`.
pub(super) fn pool_of_copies<'b, C: Chance>(
    die: &Dist<'b, C>,
    count: &Dist<'b, C>,
    faces: Option<&Faces>,
    budget: &'b Budget,
) -> Fallible<PoolDist<'b, C>> {
    let mut pool = PoolDist::with_tail(count.tail(), budget);
    for (count, chance) in count.outcomes() {
        pool.push(
            chance,
            GroupedPool::alike(die, count as u64, faces.cloned()),
        )?;
    }
    Ok(pool)
}

pub(super) fn term_pool<'b, C: Chance>(
    code: &Code,
    term: &DiceTerm,
    faces: &Faces,
    count: &Dist<'b, C>,
    budget: &'b Budget,
) -> Result<PoolDist<'b, C>, Halt> {
    after_steps(code.steps_of(term).iter().copied(), faces, count, budget)
}

/// Where every step treats the dice apart, the total is a sum of what each die comes to. Then only one
/// die is put through the steps.
pub(in crate::exact) fn term_total<'b, C: Chance>(
    code: &Code,
    term: &DiceTerm,
    faces: &Faces,
    count: &Dist<'b, C>,
    budget: &'b Budget,
) -> Result<Dist<'b, C>, Halt> {
    let steps = code.steps_of(term);
    let treats_dice_apart = steps
        .iter()
        .all(|(step, _)| step.properties().treats_dice_apart);
    if count.certain() == Some(0) || !treats_dice_apart {
        return Ok(term_pool(code, term, faces, count, budget)?.reduce(|case| case.total(budget))?);
    }
    let last_change = steps
        .iter()
        .rposition(|(step, _)| !step.properties().is_cosmetic);
    let steps = steps.iter().enumerate().map(|(at, &(step, site))| {
        if Some(at) == last_change {
            (for_total_only(step), site)
        } else {
            (step, site)
        }
    });
    let one_die =
        after_steps(steps, faces, &Dist::Certain(1), budget)?.reduce(|case| case.total(budget))?;
    Ok(one_die.random_sum_of(count, budget)?)
}

/// A step that gives the same total with less work: a chain that is only summed may as well compound.
fn for_total_only(step: Step) -> Step {
    match step {
        Step::Draw(Draw::Explode(Explode {
            when,
            extras: _,
            penetrates,
        })) => Explode {
            when,
            extras: Extras::Compounded,
            penetrates,
        }
        .into(),
        Step::Draw(Draw::Landing(landing)) => landing.compounded().into(),
        Step::Draw(
            Draw::Wild(_)
            | Draw::Reroll(_)
            | Draw::RerollAbove(_)
            | Draw::Unique(_)
            | Draw::Wave(_),
        )
        | Step::Filter(_)
        | Step::Value(_)
        | Step::Map(_)
        | Step::Again(_)
        | Step::Select(_)
        | Step::Score(_)
        | Step::Show(_)
        | Step::Subtracted => step,
    }
}

fn after_steps<'b, C: Chance>(
    steps: impl Iterator<Item = (Step, Site)>,
    faces: &Faces,
    count: &Dist<'b, C>,
    budget: &'b Budget,
) -> Result<PoolDist<'b, C>, Halt> {
    let mut pool = pool_of_copies(&Dist::of_faces(faces, budget)?, count, Some(faces), budget)?;
    for (step, site) in steps {
        pool = steps::apply(&step, &pool, budget).map_err(|halt| halt.at(site.span))?;
    }
    Ok(pool)
}
