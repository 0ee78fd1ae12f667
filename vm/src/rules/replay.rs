//! Rolling a past roll again, to learn the history of its dice.
//!
//! Writing down every face would slow every trace, and few are asked for theirs. So a trace keeps only what decided
//! it, which is a word or two: its *inputs*. The same words give the same roll, and this time each face is written down.

use super::faces::Faces;
use super::source::Extreme;
use crate::random::Generator;

/// What the inputs of a roll are.
#[derive(Clone, Copy, Debug)]
pub enum FaceOrigin {
    /// The words of fair dice.
    Random,
    /// Its faces, in draw order.
    Listed,
    /// The words of the dice that explosions added, with every other die at this end.
    Forced(Extreme),
}

/// A generator that keeps a copy of each word that it gives.
pub struct Recording<'a, G> {
    generator: &'a mut G,
    words: &'a mut Vec<i64>,
}

impl<'a, G> Recording<'a, G> {
    /// The copies go in `words`, in place of what was there.
    #[inline(always)]
    pub fn new(generator: &'a mut G, words: &'a mut Vec<i64>) -> Self {
        words.clear();
        Self { generator, words }
    }
}

impl<G: Generator> Generator for Recording<'_, G> {
    #[inline(always)]
    fn next_word(&mut self) -> u64 {
        let word = self.generator.next_word();
        self.words.push(word as i64);
        word
    }
}

/// One face that was drawn.
#[derive(Clone, Copy, Debug)]
pub struct Drawn {
    /// What the die showed.
    pub face: i64,
    /// The highest that it could have.
    pub top: i64,
    /// The earlier draw that this one replaced.
    pub replaces: Option<u32>,
}

/// A source that gives the faces of a past roll. Each die that it draws knows its [`draw`](crate::Die::draw).
pub struct Replay {
    origin: FaceOrigin,
    inputs: std::vec::IntoIter<i64>,
    /// Every face so far, in draw order.
    pub history: Vec<Drawn>,
}

impl Replay {
    /// It must be given the code that the roll was of.
    pub fn new(origin: FaceOrigin, inputs: Vec<i64>) -> Self {
        Self {
            origin,
            inputs: inputs.into_iter(),
            history: Vec::new(),
        }
    }

    pub(super) fn forced(&self) -> Option<Extreme> {
        match self.origin {
            FaceOrigin::Forced(extreme) => Some(extreme),
            FaceOrigin::Random | FaceOrigin::Listed => None,
        }
    }

    /// The next face, if they were listed. Otherwise it is to be drawn from this generator.
    pub(super) fn listed_face(&mut self) -> Option<i64> {
        matches!(self.origin, FaceOrigin::Listed).then(|| self.next_word() as i64)
    }

    pub(super) fn write_down(&mut self, face: i64, faces: &Faces) {
        self.history.push(Drawn {
            face,
            top: faces.high(),
            replaces: None,
        });
    }
}

impl Generator for Replay {
    fn next_word(&mut self) -> u64 {
        self.inputs
            .next()
            .expect("the same roll takes the same inputs") as u64
    }
}
