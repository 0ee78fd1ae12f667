//! What a bag keeps, found by walking its faces from one end.
//!
//! At each face, a binomial number of the dice that are still unplaced show it. The state is how
//! many dice of each group have been placed, and a walk ends once it has passed the kept ranks
//! (Liu, "Icepool: Efficient Computation of Dice Pool Probabilities", 2022).

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::bag::{Bag, Worth};
use super::counts::Counts;
use super::dist::{Mix, Number};
use super::meter::{Held, Meter, price};
use crate::{Binary, Fallible};

/// Different values in ascending order, each with how many dice show it.
pub(super) type Runs = SmallVec<[(i64, u64); 4]>;

/// So many kept dice that show one value.
#[derive(Clone, Copy)]
struct Run {
    value: i64,
    worth: Worth,
    kept: u64,
}

/// What the walk gathers about the kept dice.
trait Gathered<'m>: Sized {
    /// The same, once no more is added to it.
    type Done;

    fn empty(meter: &'m Meter) -> Self;
    fn of_no_dice(meter: &'m Meter) -> Fallible<Self::Done>;
    fn add(&mut self, so_far: &Self::Done, run: Run, chance: f64) -> Fallible<()>;
    fn done(self) -> Fallible<Self::Done>;
}

impl<'m> Gathered<'m> for Mix<'m> {
    type Done = Number<'m>;

    fn empty(meter: &'m Meter) -> Self {
        Mix::new(meter)
    }

    fn of_no_dice(_: &'m Meter) -> Fallible<Number<'m>> {
        Ok(Number::Known(0))
    }

    fn add(&mut self, so_far: &Number<'m>, run: Run, chance: f64) -> Fallible<()> {
        let worth = if run.kept == 0 { 0 } else { run.worth.of(run.value)? };
        Mix::add(self, so_far, Binary::Multiply.apply(worth, run.kept as i64)?, chance)
    }

    fn done(self) -> Fallible<Number<'m>> {
        self.finish_part()
    }
}

/// Sets of values with their chances.
pub(super) struct Sets<'m> {
    pub sets: BTreeMap<Runs, f64>,
    meter: &'m Meter,
    held: Held<'m>,
}

impl<'m> Sets<'m> {
    pub fn new(meter: &'m Meter) -> Self {
        Self { sets: BTreeMap::new(), meter, held: meter.nothing() }
    }

    /// Adds the set `runs` with `count` more dice of `value`.
    pub fn add_with(&mut self, runs: &Runs, (value, count): (i64, u64), chance: f64) -> Fallible<()> {
        let mut runs = runs.clone();
        match runs.binary_search_by_key(&value, |&(value, _)| value) {
            Ok(at) => runs[at].1 += count,
            Err(at) if count > 0 => runs.insert(at, (value, count)),
            Err(_) => {}
        }
        self.meter.charge(price::LOOK_UP + price::OPERATION * 4 * runs.len() as u64, 1)?;
        let (before, bytes) =
            (self.sets.len(), 2 * size_of::<(Runs, f64)>() + runs.capacity() * size_of::<(i64, u64)>());
        *self.sets.entry(runs).or_default() += chance;
        self.held.grow(self.sets.len() - before, bytes)
    }
}

impl<'m> Gathered<'m> for Sets<'m> {
    type Done = Self;

    fn empty(meter: &'m Meter) -> Self {
        Self::new(meter)
    }

    fn of_no_dice(meter: &'m Meter) -> Fallible<Self> {
        let mut sets = Self::new(meter);
        sets.add_with(&Runs::new(), (0, 0), 1.0)?;
        Ok(sets)
    }

    fn add(&mut self, so_far: &Self, run: Run, chance: f64) -> Fallible<()> {
        so_far.sets.iter().try_for_each(|(runs, share)| self.add_with(runs, (run.value, run.kept), share * chance))
    }

    fn done(self) -> Fallible<Self> {
        Ok(self)
    }
}

pub(super) fn kept_total<'m>(bag: &Bag<'m>, meter: &'m Meter) -> Fallible<Number<'m>> {
    let mut total: Mix = walk(bag, meter)?;
    total.tail = bag.tail();
    total.finish()
}

pub(super) fn kept_sets<'m>(bag: &Bag<'m>, meter: &'m Meter) -> Fallible<Sets<'m>> {
    walk(bag, meter)
}

/// A value of one group's die.
struct Face {
    value: i64,
    group: usize,
    chance: f64,
    /// The chance of that die's faces that come later in the walk.
    later: f64,
}

fn faces_in_order(bag: &Bag, from_top: bool) -> Vec<Face> {
    let mut faces = Vec::new();
    for (group, dice) in bag.groups.iter().enumerate() {
        faces.extend(dice.die.outcomes().map(|(value, chance)| Face { value, group, chance, later: 0.0 }));
    }
    faces.sort_by_key(|face| (face.value, face.group));
    if from_top {
        faces.reverse();
    }
    let mut later = vec![0.0; bag.groups.len()];
    for face in faces.iter_mut().rev() {
        face.later = later[face.group];
        later[face.group] += face.chance;
    }
    faces
}

/// The bag must keep at least one die.
fn walk<'m, G: Gathered<'m>>(bag: &Bag<'m>, meter: &'m Meter) -> Fallible<G> {
    let size = bag.size();
    let from_top = size - bag.kept.start <= bag.kept.end;
    let kept = if from_top { size - bag.kept.end..size - bag.kept.start } else { bag.kept.clone() };
    let faces: usize = bag.groups.iter().map(|group| group.die.size()).sum();
    meter.charge(faces, price::ALLOCATION)?;
    let _faces_held = meter.hold(faces, 2 * size_of::<Face>())?;

    let none_placed: SmallVec<[u64; 4]> = bag.groups.iter().map(|_| 0).collect();
    let mut states = vec![(none_placed, G::of_no_dice(meter)?)];
    let (mut finished, mut showing) = (G::empty(meter), Counts::default());
    for face in faces_in_order(bag, from_top) {
        let group = &bag.groups[face.group];
        let (mut next, mut next_held) = (BTreeMap::new(), meter.nothing());
        for (placed, so_far) in &states {
            let before: u64 = placed.iter().sum();
            let run = |shown: u64| Run {
                value: face.value,
                worth: group.worth,
                kept: (before + shown).min(kept.end).saturating_sub(before.max(kept.start)),
            };
            showing.set_binomial(group.count - placed[face.group], face.chance, face.later, meter)?;
            let mut past_the_end = 0.0;
            for (shown, chance) in showing.iter() {
                if before + shown >= kept.end {
                    past_the_end += chance;
                    continue;
                }
                meter.charge(price::ALLOCATION + price::OPERATION * placed.len() as u64, 1)?;
                let (mut now, known) = (placed.clone(), next.len());
                now[face.group] += shown;
                next.entry(now).or_insert_with(|| G::empty(meter)).add(so_far, run(shown), chance)?;
                next_held.grow(next.len() - known, 4 * size_of::<G>() + 2 * size_of_val(placed.as_slice()))?;
            }
            if past_the_end > 0.0 {
                finished.add(so_far, run(kept.end), past_the_end)?;
            }
        }
        states = next.into_iter().map(|(placed, gathered)| Ok((placed, gathered.done()?))).collect::<Fallible<_>>()?;
    }
    Ok(finished)
}
