//! The steps that a pool can go through: one for each modifier.

use crate::{Binary, Compare, ErrorKind, Faces, Fallible, Problem, Selection, Test, Unary};

/// A compare point, such as `>=5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point<N = i64> {
    /// How a die is compared.
    pub compare: Compare,
    /// What it is compared with.
    pub number: N,
}

impl<N> Point<N> {
    fn map<M>(self, convert: impl FnOnce(N) -> M) -> Point<M> {
        Point { compare: self.compare, number: convert(self.number) }
    }
}

impl Point {
    /// The values that meet it.
    pub fn test(self) -> Test {
        Test::new(self.compare, self.number)
    }
}

/// Where the extra dice of an explosion go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extras {
    /// Each die's whole chain stands right after it.
    Chained,
    /// At the end of the pool, wave by wave.
    Waves,
    /// Added into the die that exploded.
    Compounded,
}

/// Which dice count against a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure<N = i64> {
    /// None do.
    Never,
    /// Those on the lowest face, or at 1 or less in a list.
    LowestFace,
    /// Those that meet a compare point.
    When(Point<N>),
}

/// One change to a pool. It leaves dropped dice alone, except to mark or sort them.
///
/// `N` is how its numbers are given. A `when` or `face` of `None` is the modifier's default face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Step<N = i64> {
    /// The last die is wild. At its top face it `explodes`, or else raises the best other die.
    Wild { explodes: bool },
    /// Raises low values.
    AtLeast(N),
    /// Lowers high values.
    AtMost(N),
    /// Draws one more die for each that matches. `penetrates` takes 1 off each extra die.
    Explode { when: Option<Point<N>>, extras: Extras, penetrates: bool },
    /// Redraws a die while it matches, or `once`.
    Reroll { when: Option<Point<N>>, once: bool },
    /// Redraws a die at or under `face` from the faces above that.
    RerollAbove { face: Option<N> },
    /// Redraws a die while it matches (by default, always) and an earlier die has its value.
    Unique { when: Option<Point<N>>, once: bool },
    /// A die that shows `face` stands twice.
    Again { face: Option<N> },
    /// Drops dice by rank.
    Select(Selection<N>),
    /// Makes each die worth 1, -1 or 0. If `must_be_possible`, a number above the top face fails.
    Score { success: Point<N>, failure: Failure<N>, must_be_possible: bool },
    /// Flags critical successes, or else failures.
    Mark { when: Option<Point<N>>, success: bool },
    /// Orders the dice by value.
    Sort { descending: bool },
    /// Applies an operator to each element.
    Each(Unary),
    /// Adds a number to each element, or subtracts it.
    Shift { by: N, down: bool },
    /// The dice rank as they are, but count against the total.
    Subtracted,
}

impl<N: Copy> Step<N> {
    /// Converts the step's numbers, in the order in which they are rolled.
    pub fn map<M>(self, mut convert: impl FnMut(N) -> M) -> Step<M> {
        let mut point = |when: Option<Point<N>>| when.map(|when| when.map(&mut convert));
        match self {
            Self::Explode { when, extras, penetrates } => Step::Explode { when: point(when), extras, penetrates },
            Self::Reroll { when, once } => Step::Reroll { when: point(when), once },
            Self::Unique { when, once } => Step::Unique { when: point(when), once },
            Self::Mark { when, success } => Step::Mark { when: point(when), success },
            Self::Wild { explodes } => Step::Wild { explodes },
            Self::AtLeast(low) => Step::AtLeast(convert(low)),
            Self::AtMost(high) => Step::AtMost(convert(high)),
            Self::RerollAbove { face } => Step::RerollAbove { face: face.map(convert) },
            Self::Again { face } => Step::Again { face: face.map(convert) },
            Self::Select(selection) => Step::Select(selection.map(|&amount| convert(amount))),
            Self::Score { success, failure, must_be_possible } => Step::Score {
                success: success.map(&mut convert),
                failure: match failure {
                    Failure::Never => Failure::Never,
                    Failure::LowestFace => Failure::LowestFace,
                    Failure::When(when) => Failure::When(when.map(convert)),
                },
                must_be_possible,
            },
            Self::Sort { descending } => Step::Sort { descending },
            Self::Each(operator) => Step::Each(operator),
            Self::Shift { by, down } => Step::Shift { by: convert(by), down },
            Self::Subtracted => Step::Subtracted,
        }
    }

    /// Converts the step's numbers, if all of them convert.
    pub fn try_map(self, mut convert: impl FnMut(N) -> Option<i64>) -> Option<Step> {
        let mut whole = true;
        let step = self.map(|number| {
            convert(number).unwrap_or_else(|| {
                whole = false;
                0
            })
        });
        whole.then_some(step)
    }

    /// The step's numbers, in the order in which they are rolled.
    #[inline]
    pub fn numbers(self) -> impl Iterator<Item = N> {
        let mut numbers = [None; 4];
        let mut places = numbers.iter_mut();
        self.map(|number| places.next().map(|place| *place = Some(number)));
        numbers.into_iter().flatten()
    }

    /// Whether the step can draw dice.
    pub fn draws(&self) -> bool {
        matches!(
            self,
            Self::Wild { .. }
                | Self::Explode { .. }
                | Self::Reroll { .. }
                | Self::RerollAbove { .. }
                | Self::Unique { .. }
        )
    }

    /// Whether the step draws or uses a default face, and so needs dice of one kind.
    pub fn needs_faces(&self) -> bool {
        self.draws() || matches!(self, Self::Again { face: None } | Self::Mark { when: None, .. })
    }

    /// Whether the elements are still dice of their kind afterwards.
    pub fn keeps_faces(&self) -> bool {
        !matches!(self, Self::Each(Unary::Negate | Unary::Abs) | Self::Shift { .. })
    }

    /// Whether what the step does to one die is independent of the others.
    pub(crate) fn treats_dice_apart(&self) -> bool {
        !matches!(self, Self::Wild { .. } | Self::Unique { .. } | Self::Select(_))
    }

    /// Whether the step changes only how the dice are shown.
    pub fn is_cosmetic(&self) -> bool {
        matches!(self, Self::Mark { .. } | Self::Sort { .. })
    }
}

/// The tests that make a die worth 1 or -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scoring {
    pub success: Test,
    pub failure: Test,
}

impl Scoring {
    #[inline(always)]
    pub fn worth(&self, value: i64) -> i64 {
        let success = self.success.passes(value);
        i64::from(success) - i64::from(!success & self.failure.passes(value))
    }
}

impl Step {
    /// Refuses a step that could never work on dice with these faces.
    pub fn check(&self, faces: Option<&Faces>) -> Fallible<()> {
        let Some(faces) = faces else {
            return match self {
                Self::Select(selection) => selection.check(),
                _ if self.needs_faces() => Err(needs_one_kind()),
                _ => Ok(()),
            };
        };
        let endless = |what: &str| {
            let message = format!("every face of a {faces} {what}, so this would never end");
            Err(Problem::new(ErrorKind::Endless, message))
        };
        let matches_every_face = || faces.passing(self.trigger(Some(faces))) == faces.size();
        match *self {
            Self::Explode { .. } if matches_every_face() => endless("explodes"),
            Self::Reroll { once: false, .. } if matches_every_face() => endless("is rerolled"),
            Self::Select(selection) => selection.check(),
            Self::Score { success, must_be_possible: true, .. } if success.number > faces.high() => {
                let message = format!("no {faces} can reach {}", success.number);
                Err(Problem::new(ErrorKind::Invalid, message))
            }
            _ => Ok(()),
        }
    }

    /// The values that set the step off.
    #[inline]
    pub fn trigger(&self, faces: Option<&Faces>) -> Test {
        let (low, high) = faces.map_or((1, 1), |faces| (faces.low(), faces.high()));
        let or_face = |when: Option<Point>, face| when.map_or(Test::new(Compare::Equal, face), Point::test);
        match *self {
            Self::Explode { when, .. } | Self::Mark { when, success: true } => or_face(when, high),
            Self::Reroll { when, .. } | Self::Mark { when, success: false } => or_face(when, low),
            Self::RerollAbove { face } => Test::new(Compare::AtMost, face.unwrap_or(low)),
            Self::Again { face } => Test::new(Compare::Equal, face.unwrap_or(high)),
            Self::Unique { when: Some(when), .. } | Self::Score { success: when, .. } => when.test(),
            _ => Test::ALWAYS,
        }
    }

    /// The die that a rerolling step draws, and the faces that it will not accept.
    #[inline]
    pub(crate) fn redraw(&self, faces: &Faces) -> (Faces, Test) {
        match *self {
            Self::RerollAbove { face } => (faces.above(face.unwrap_or(faces.low())), Test::NEVER),
            Self::Reroll { once: false, .. } => (faces.clone(), self.trigger(Some(faces))),
            _ => (faces.clone(), Test::NEVER),
        }
    }

    pub(crate) fn scoring(&self, faces: Option<&Faces>) -> Option<Scoring> {
        let Self::Score { success, failure, .. } = *self else { return None };
        let failure = match failure {
            Failure::Never => Test::NEVER,
            Failure::LowestFace => Test::new(Compare::AtMost, faces.map_or(1, Faces::low)),
            Failure::When(when) => when.test(),
        };
        Some(Scoring { success: success.test(), failure })
    }

    /// What a step that only changes values makes of `value`.
    #[inline]
    pub(crate) fn change(&self, value: i64) -> Fallible<i64> {
        match *self {
            Self::AtLeast(low) => Ok(value.max(low)),
            Self::AtMost(high) => Ok(value.min(high)),
            Self::Each(operator) => operator.apply(value),
            Self::Shift { by, down: false } => Binary::Add.apply(value, by),
            Self::Shift { by, down: true } => Binary::Subtract.apply(value, by),
            _ => Ok(value),
        }
    }
}

/// The error for a modifier that needs to know the die, on a list or a mix of dice.
#[cold]
pub fn needs_one_kind() -> Problem {
    Problem::new(ErrorKind::Invalid, "this modifier needs dice of one kind, not a list or a mix of dice")
}

/// The error for unique dice that have run out of faces.
#[cold]
pub fn too_few_faces(faces: &Faces) -> Problem {
    let message = format!(
        "a {faces} has only {} different faces, so these dice can never all differ; `uo` rerolls a duplicate once",
        faces.distinct()
    );
    Problem::new(ErrorKind::Endless, message)
}
