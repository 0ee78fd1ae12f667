//! Rolling a pool, and what each step that draws dice does to it.

use std::collections::HashSet;

use smallvec::SmallVec;

use crate::rules::dealer::{Dealer, Draws};
use crate::rules::pool::Pool;
use crate::{Binary, Die, Extras, Faces, Fallible, Flags, Step, Test, needs_one_kind, too_few_faces};

impl Pool {
    /// Replaces the pool with `count` fresh dice.
    #[inline(always)]
    pub fn roll(&mut self, count: u64, faces: &Faces, dealer: &mut Dealer) -> Fallible<()> {
        dealer.allowance.spend_dice(count)?;
        self.faces = Some(faces.clone());
        if count as usize > self.dice.capacity() {
            self.dice.grow(count as usize + count as usize / 8);
        }
        // Dice left from an earlier roll are written over.
        self.dice.resize(count as usize, Die::new(0));
        dealer.deal_paid(faces, &mut self.dice)
    }

    pub(super) fn redraw(&mut self, step: &Step, trigger: Test, dealer: &mut Dealer) -> Fallible<()> {
        let faces = self.faces.as_ref().ok_or_else(needs_one_kind)?;
        dealer.allowance.spend_steps(faces.listed_len(), 1)?;
        let (faces, refused) = step.redraw(faces);
        let draws = &mut Draws::of(&faces);
        match *step {
            Step::Wild { explodes } => self.wild(explodes, draws, dealer),
            Step::Explode { extras: Extras::Waves, .. } => self.explode_in_waves(trigger, draws, dealer),
            Step::Explode { extras: Extras::Chained, penetrates, .. } => {
                self.explode(trigger, penetrates, draws, dealer)
            }
            Step::Explode { extras: Extras::Compounded, penetrates, .. } => {
                self.compound(trigger, penetrates, draws, dealer)
            }
            Step::Unique { once, .. } => self.unique(trigger, once, draws, dealer),
            Step::Reroll { once: true, .. } => self.reroll(trigger, refused, Flags::REROLLED_ONCE, draws, dealer),
            Step::Reroll { once: false, .. } => self.reroll(trigger, refused, Flags::REROLLED, draws, dealer),
            _ => self.reroll(trigger, refused, Flags::REROLLED_ABOVE, draws, dealer),
        }
    }

    fn wild(&mut self, explodes: bool, draws: &mut Draws, dealer: &mut Dealer) -> Fallible<()> {
        let top = draws.faces.high();
        let Some((wild, others)) = self.dice.split_last_mut() else { return Ok(()) };
        if top == 1 || dealer.forced().is_some() {
            return Ok(());
        }
        let set = |die: &mut Die, value| *die = Die { value, flags: Flags::WILD, ..*die };
        wild.flags |= Flags::WILD;
        let best_other = others.iter_mut().rev().max_by_key(|die| die.value);
        if wild.value == 1 {
            best_other.into_iter().chain([wild]).for_each(|die| set(die, 0));
            if dealer.deal(draws)? == 1 {
                self.dice.iter_mut().for_each(|die| set(die, 0));
            }
        } else if wild.value == top && !explodes {
            best_other.into_iter().for_each(|die| set(die, top));
        } else {
            while let Some(last) = self.dice.last_mut().filter(|last| last.value == top) {
                last.flags |= Flags::EXPLODED;
                self.dice.push(Die::new(dealer.deal(draws)?));
            }
        }
        Ok(())
    }

    fn explode(&mut self, trigger: Test, penetrates: bool, draws: &mut Draws, dealer: &mut Dealer) -> Fallible<()> {
        let flags = if penetrates { Flags::EXPLODED | Flags::PENETRATED } else { Flags::EXPLODED };
        // The new order is built after the old one, which is then dropped.
        let len = self.dice.len();
        for at in 0..len {
            let mut die = self.dice[at];
            let mut face = die.value;
            while die.is_kept() && trigger.passes(face) {
                self.dice.push(Die { flags: die.flags | flags, ..die });
                face = dealer.deal_extra(draws)?;
                die = Die::new(Binary::Subtract.apply(face, penetrates.into())?);
            }
            self.dice.push(die);
        }
        self.dice.copy_within(len.., 0);
        self.dice.truncate(self.dice.len() - len);
        Ok(())
    }

    fn explode_in_waves(&mut self, trigger: Test, draws: &mut Draws, dealer: &mut Dealer) -> Fallible<()> {
        let mut next = 0;
        while let Some(die) = self.dice.get_mut(next) {
            if die.is_kept() && trigger.passes(die.value) {
                die.flags |= Flags::EXPLODED;
                self.dice.push(Die::new(dealer.deal_extra(draws)?));
            }
            next += 1;
        }
        Ok(())
    }

    fn compound(&mut self, trigger: Test, penetrates: bool, draws: &mut Draws, dealer: &mut Dealer) -> Fallible<()> {
        let flags = if penetrates { Flags::COMPOUNDED | Flags::PENETRATED } else { Flags::COMPOUNDED };
        for die in self.kept_mut() {
            let mut face = die.value;
            while trigger.passes(face) {
                face = dealer.deal_extra(draws)?;
                die.value = Binary::Add.apply(die.value, Binary::Subtract.apply(face, penetrates.into())?)?;
                die.flags |= flags;
            }
        }
        Ok(())
    }

    fn reroll(
        &mut self,
        trigger: Test,
        refused: Test,
        flag: Flags,
        draws: &mut Draws,
        dealer: &mut Dealer,
    ) -> Fallible<()> {
        let forced =
            dealer.forced().and_then(|extreme| Some(extreme.pick(draws.faces.ends_passing(refused.opposite())?)));
        for die in self.kept_mut().filter(|die| trigger.passes(die.value)) {
            die.flags |= flag;
            loop {
                die.value = forced.unwrap_or(dealer.deal(draws)?);
                if !refused.passes(die.value) {
                    break;
                }
            }
        }
        Ok(())
    }

    fn unique(&mut self, trigger: Test, once: bool, draws: &mut Draws, dealer: &mut Dealer) -> Fallible<()> {
        let faces = draws.faces;
        let mut taken = Taken::default();
        let mut free_faces = faces.distinct();
        // A forced roll tries the faces in turn. One that was taken stays taken.
        let mut tried = 0;
        for die in self.kept_mut() {
            while taken.has(die.value) {
                if free_faces == 0 && !once {
                    return Err(too_few_faces(faces));
                }
                die.flags |= if once { Flags::UNIQUE_ONCE } else { Flags::UNIQUE };
                die.value = dealer.deal(draws)?;
                if once {
                    break;
                }
                if let Some(extreme) = dealer.forced() {
                    die.value = faces.nth(extreme.pick((tried, faces.size() - 1 - tried)));
                    tried += u64::from(taken.has(die.value));
                }
            }
            if trigger.passes(die.value) && taken.insert(die.value) && faces.has(die.value) {
                free_faces -= 1;
            }
        }
        Ok(())
    }
}

/// A set of values that allocates only for large pools.
#[derive(Default)]
struct Taken {
    first: SmallVec<[i64; 32]>,
    rest: HashSet<i64>,
}

impl Taken {
    fn has(&self, value: i64) -> bool {
        self.first.contains(&value) || self.rest.contains(&value)
    }

    /// Whether the value was new.
    fn insert(&mut self, value: i64) -> bool {
        if self.first.contains(&value) {
            return false;
        }
        if self.first.len() == self.first.inline_size() {
            return self.rest.insert(value);
        }
        self.first.push(value);
        true
    }
}
