//! Takes needless jumps out of register code.

use super::{RegisterCode, Step, Target};

impl RegisterCode {
    /// `a and b` leaves a jump over a jump, to which the test of `a` goes. This sends that test straight on, and
    /// drops them both.
    pub(super) fn shorten_jumps(&mut self) {
        // Where each step leads. Plain jumps go forward, so those after it are known already.
        let mut ends: Vec<_> = (0..self.steps.len() as Target).collect();
        for (index, &step) in self.steps.iter().enumerate().rev() {
            if let Step::Jump { target } = step {
                ends[index] = ends[target as usize];
            }
        }

        // No jump leads to a plain jump now, so one that follows another is never run.
        let is_jump = |index: usize| ends[index] != index as Target;
        let mut is_kept = vec![true; self.steps.len()];
        let mut next_kept = 0;
        for index in (0..self.steps.len()).rev() {
            let is_never_run = index > 0 && is_jump(index - 1);
            is_kept[index] = !(is_jump(index) && (is_never_run || ends[index] == next_kept));
            if is_kept[index] {
                next_kept = index as Target;
            }
        }

        let mut new_indices = Vec::with_capacity(self.steps.len());
        let mut kept = 0;
        for &is_kept in &is_kept {
            new_indices.push(kept);
            kept += Target::from(is_kept);
        }
        for target in self
            .steps
            .iter_mut()
            .filter_map(Step::target)
            .chain(&mut self.starts)
        {
            *target = new_indices[ends[*target as usize] as usize];
        }
        let mut keeps = is_kept.iter();
        self.steps.retain(|_| keeps.next() == Some(&true));
        let mut keeps = is_kept.iter();
        self.origins.retain(|_| keeps.next() == Some(&true));
    }
}
