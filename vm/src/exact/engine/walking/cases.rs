//! Counts through the cases of the pools that a root reads, like an odometer.
//!
//! Which pools a translation comes to depends only on the cases that it has picked so far. So translating
//! the root once for each reading of the odometer covers every combination once.

#[derive(Default)]
pub(super) struct Cases {
    wheels: Vec<CaseWheel>,
    /// How many this translation has picked.
    picked: usize,
}

struct CaseWheel {
    position: usize,
    size: usize,
}

impl Cases {
    /// Which of so many `cases` to take, from 0.
    pub fn pick(&mut self, cases: usize) -> usize {
        if self.picked == self.wheels.len() {
            self.wheels.push(CaseWheel {
                position: 0,
                size: cases,
            });
        }
        self.picked += 1;
        self.wheels[self.picked - 1].position
    }

    /// Turns to the next combination, and says whether there is one.
    pub fn advance(&mut self) -> bool {
        self.picked = 0;
        while let Some(last) = self.wheels.last_mut() {
            last.position += 1;
            if last.position < last.size {
                return true;
            }
            self.wheels.pop();
        }
        false
    }
}
