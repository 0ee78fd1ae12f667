//! Which values a routine still needs at each step. A register is *live* if a later step reads it before any writes it.
//!
//! A step is dropped if its result is not live and it cannot fail. A node holds just what is live.

use std::collections::{BTreeMap, BTreeSet};

use super::Draft;
use super::routine::{Register, Routine, Step, Target};
use crate::exact::budget::{Budget, price};
use crate::{Binary, Fallible, PoolOp};

type Live = BTreeSet<Register>;

impl Draft {
    /// The routine that gives just the `wanted` values of its result, and 0 for the others. It also says which of its
    /// inputs it reads. If it `has_headroom`, no sum or product in it overflows.
    pub fn giving(
        &self,
        wanted: &[bool],
        has_headroom: bool,
        budget: &Budget,
    ) -> Fallible<(Routine, Vec<bool>)> {
        budget.charge(self.routine.steps.len() + 4, price::ROW)?;
        let mut routine = self.routine.clone();
        for (register, _) in routine.sites[0]
            .held
            .iter_mut()
            .zip(wanted)
            .filter(|&(_, &is_wanted)| !is_wanted)
        {
            *register = self.zero;
        }
        let mut search = Search {
            draft: self,
            at_targets: BTreeMap::new(),
            is_kept: vec![true; routine.steps.len()],
            outer_names: Live::new(),
            has_headroom,
            budget,
        };
        for mut step in routine.steps.iter().copied() {
            search
                .at_targets
                .extend(step.target().map(|&mut target| (target, Live::new())));
        }
        let at_start = loop {
            if let Some(live) = search.go_backward(&mut routine)? {
                break live;
            }
        };
        routine.outer_names = search
            .outer_names
            .into_iter()
            .filter(|&name| routine.layout.is_slot(name))
            .collect();
        routine.keep_only(&search.is_kept);
        let is_read = routine
            .inputs
            .iter()
            .map(|input| at_start.contains(input))
            .collect();
        Ok((routine, is_read))
    }
}

struct Search<'a> {
    draft: &'a Draft,
    /// What is known to be live before each step that a jump leads to.
    at_targets: BTreeMap<Target, Live>,
    /// Indexed like the steps.
    is_kept: Vec<bool>,
    outer_names: Live,
    has_headroom: bool,
    budget: &'a Budget,
}

impl Search<'_> {
    /// One pass from the last step to the first. It gives what is live at the start, unless a jump backward has missed
    /// something, so that another pass is needed.
    fn go_backward(&mut self, routine: &mut Routine) -> Fallible<Option<Live>> {
        let mut live = Live::new();
        let mut is_final = true;
        let mut earliest_jump_back = Target::MAX;
        for index in (0..routine.steps.len() as Target).rev() {
            self.budget
                .charge(price::ROW + price::ELEMENT * live.len() as u64, 1)?;
            let mut step = routine.steps[index as usize];
            if matches!(step, Step::Jump { .. }) {
                live.clear();
            }
            if let Some(&mut target) = step.target() {
                live.extend(&self.at_targets[&target]);
                earliest_jump_back =
                    earliest_jump_back.min(if target <= index { target } else { Target::MAX });
            }
            let writes = routine.writes(step);
            let is_kept = writes.is_empty()
                || writes.iter().any(|it| live.contains(it))
                || self.has_effect(step, routine);
            self.is_kept[index as usize] = is_kept;
            if is_kept {
                live.retain(|register| !writes.contains(register));
                for register in routine.reads(step) {
                    if self.draft.fixed.contains(&register) {
                        &mut self.outer_names
                    } else {
                        &mut live
                    }
                    .insert(register);
                }
            }
            if let Step::Stop { site: site @ 1.. } = step {
                routine.sites[site as usize].held = live.iter().copied().collect();
            }
            if let Some(known) = self.at_targets.get_mut(&index) {
                is_final &= index < earliest_jump_back || *known == live;
                known.clone_from(&live);
            }
        }
        Ok(is_final.then_some(live))
    }

    /// Whether a step must run even if nothing reads its result.
    fn has_effect(&self, step: Step, routine: &Routine) -> bool {
        match step {
            Step::Copy { .. } | Step::Append { .. } | Step::Plain { .. } => false,
            Step::Sequence { .. } | Step::Count { .. } => false,
            Step::CheckRounds { .. } => true,
            Step::Unary { .. } => !self.has_headroom,
            Step::Binary {
                operator, right, ..
            } => match operator {
                Binary::Compare(_) | Binary::Min | Binary::Max => false,
                Binary::Add | Binary::Subtract | Binary::Multiply => !self.has_headroom,
                Binary::Divide(_) | Binary::Remainder => {
                    let constant = right.checked_sub(routine.layout.constants);
                    constant.is_none_or(|constant| routine.constants[constant as usize] <= 0)
                }
                Binary::Power => true,
            },
            Step::Pool { op, .. } => {
                matches!(op, PoolOp::Join | PoolOp::Range)
                    || op == PoolOp::Total && !self.has_headroom
            }
            Step::Expect { .. }
            | Step::Jump { .. }
            | Step::JumpIfZero { .. }
            | Step::LookUp { .. } => true,
            Step::Certain { .. } | Step::Stop { .. } => true,
        }
    }
}

impl Routine {
    fn keep_only(&mut self, is_kept: &[bool]) {
        // Each step's new index, or that of the next one that is kept.
        let mut new_index = Vec::with_capacity(is_kept.len());
        let mut kept = 0;
        for &is_kept in is_kept {
            new_index.push(kept);
            kept += Target::from(is_kept);
        }
        let in_steps = self.steps.iter_mut().filter_map(Step::target);
        let in_lookups = self
            .lookups
            .iter_mut()
            .flat_map(|table| &mut table.runs)
            .map(|(_, target)| target);
        for target in in_steps
            .chain(in_lookups)
            .chain(self.sites.iter_mut().map(|site| &mut site.resume))
        {
            *target = new_index[*target as usize];
        }
        let mut flags = is_kept.iter();
        self.steps.retain(|_| flags.next() == Some(&true));
        let mut flags = is_kept.iter();
        self.origins.retain(|_| flags.next() == Some(&true));
    }
}
