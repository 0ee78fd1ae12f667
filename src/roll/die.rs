//! One die of a traced roll, and its flags.

use std::fmt;

use dicevm_vm::{Drawn, Flags};

/// A die as it ended. It displays as its value and its flags' marks, such as `6!d`.
/// Two are equal if they have the same value and flags.
#[derive(Clone, Copy, Debug)]
pub struct Die {
    value: i64,
    flags: Flags,
    /// `None` for a card, a copy or an element of a list.
    pub(super) drawn: Option<Drawn>,
}

/// Something that happened to a die.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flag {
    /// It is the wild die, or the wild die changed it.
    Wild,
    /// `min` raised it.
    Raised,
    /// `max` lowered it.
    Lowered,
    /// It earned another die.
    Exploded,
    /// The dice that it earned were added into it.
    Compounded,
    /// The dice that it earned count 1 less.
    Penetrated,
    /// `r` replaced it.
    Rerolled,
    /// `ro` replaced it.
    RerolledOnce,
    /// `rr` replaced it.
    RerolledAbove,
    /// `u` replaced it.
    Unique,
    /// `uo` replaced it.
    UniqueOnce,
    /// It is the copy that `a` made.
    Again,
    /// It does not count.
    Dropped,
    /// It met the target.
    Success,
    /// It counts against the target.
    Failure,
    /// `cs` marked it.
    CriticalSuccess,
    /// `cf` marked it.
    CriticalFailure,
}

/// Each flag with its bit, name and mark, in the order of both `Flag` and the trace.
const FLAGS: [(Flag, Flags, &str, &str); 17] = [
    (Flag::Wild, Flags::WILD, "wild", "w"),
    (Flag::Raised, Flags::RAISED, "raised", "^"),
    (Flag::Lowered, Flags::LOWERED, "lowered", "v"),
    (Flag::Exploded, Flags::EXPLODED, "exploded", "!"),
    (Flag::Compounded, Flags::COMPOUNDED, "compounded", "!!"),
    (Flag::Penetrated, Flags::PENETRATED, "penetrated", "p"),
    (Flag::Rerolled, Flags::REROLLED, "rerolled", "r"),
    (
        Flag::RerolledOnce,
        Flags::REROLLED_ONCE,
        "rerolled_once",
        "ro",
    ),
    (
        Flag::RerolledAbove,
        Flags::REROLLED_ABOVE,
        "rerolled_above",
        "rr",
    ),
    (Flag::Unique, Flags::UNIQUE, "unique", "u"),
    (Flag::UniqueOnce, Flags::UNIQUE_ONCE, "unique_once", "uo"),
    (Flag::Again, Flags::AGAIN, "again", "a"),
    (Flag::Dropped, Flags::DROPPED, "dropped", "d"),
    (Flag::Success, Flags::SUCCESS, "success", "*"),
    (Flag::Failure, Flags::FAILURE, "failure", "_"),
    (
        Flag::CriticalSuccess,
        Flags::CRITICAL_SUCCESS,
        "critical_success",
        "**",
    ),
    (
        Flag::CriticalFailure,
        Flags::CRITICAL_FAILURE,
        "critical_failure",
        "__",
    ),
];

const _: () = {
    let mut index = 0;
    while index < FLAGS.len() {
        assert!(
            FLAGS[index].0 as usize == index,
            "a flag's row is found by its number"
        );
        assert!(FLAGS[index].1.bits() == 1 << index, "and by its bit");
        index += 1;
    }
};

impl Flag {
    /// Every flag, in the order in which a trace shows them.
    pub const ALL: &[Flag] = &{
        let mut all = [Flag::Wild; FLAGS.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = FLAGS[index].0;
            index += 1;
        }
        all
    };

    /// The name that JSON output uses, such as `dropped`.
    pub fn name(self) -> &'static str {
        FLAGS[self as usize].2
    }

    /// What follows the die in a trace, such as `d`.
    pub fn mark(self) -> &'static str {
        FLAGS[self as usize].3
    }
}

/// Its [`name`](Flag::name).
impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Die {
    /// Enough of a die to spell it.
    pub(super) fn new(die: &dicevm_vm::Die) -> Self {
        Self {
            value: die.value,
            flags: die.flags - Flags::REPLAYED,
            drawn: None,
        }
    }

    pub(super) fn with_history(die: &dicevm_vm::Die, history: &[Drawn]) -> Self {
        Self {
            drawn: die.draw().map(|draw| history[draw as usize]),
            ..Self::new(die)
        }
    }

    /// The face that the die lies on: after any reroll, but before a clamp, compounding or penetration.
    /// [`Roll::replaced`](crate::Roll::replaced) has the faces that it showed before.
    pub fn natural(&self) -> i64 {
        self.drawn.map_or(self.value, |drawn| drawn.face)
    }

    /// The draws that led to its natural face, the earliest first.
    pub(super) fn replaced(&self, history: &[Drawn]) -> Vec<Drawn> {
        let earlier = |drawn: &Drawn| history.get(drawn.replaces? as usize).copied();
        let mut replaced: Vec<_> =
            std::iter::successors(self.drawn.as_ref().and_then(earlier), earlier).collect();
        replaced.reverse();
        replaced
    }

    pub(super) fn is_scored(&self) -> bool {
        self.flags.contains(Flags::SCORED)
    }

    /// Flags it as a target would, if its `worth` is 1, 0 or -1.
    pub(super) fn mark_worth(&mut self, worth: i64) {
        self.flags.insert(Flags::SCORED);
        self.flags.set(Flags::SUCCESS, worth > 0);
        self.flags.set(Flags::FAILURE, worth < 0);
    }

    /// The value shown, after any clamp, reroll or compounding.
    pub fn value(&self) -> i64 {
        self.value
    }

    /// Whether the die has this flag.
    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(FLAGS[flag as usize].1)
    }

    /// Whether the die counts.
    pub fn is_kept(&self) -> bool {
        !self.has(Flag::Dropped)
    }

    /// Its flags, in the order in which a trace shows them.
    #[inline]
    pub fn flags(&self) -> impl Iterator<Item = Flag> + use<> {
        let mut bits = self.flags.bits();
        std::iter::from_fn(move || {
            let &(flag, ..) = FLAGS.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(flag)
        })
    }
}

impl PartialEq for Die {
    fn eq(&self, other: &Self) -> bool {
        (self.value, self.flags) == (other.value, other.flags)
    }
}

impl Eq for Die {}

impl fmt::Display for Die {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.value)?;
        self.flags().try_for_each(|flag| f.write_str(flag.mark()))
    }
}
