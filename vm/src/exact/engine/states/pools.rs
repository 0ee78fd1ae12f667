//! The pools that routines have made, each of which is known by its number. So a state with a deck in it is still a
//! few plain numbers. Each function on them must agree with its plain definition in `rules`.

use hashbrown::HashTable;

use super::hashing::RowHasher;
use crate::exact::budget::{Budget, Reservation, price};
use crate::exact::chance::Chance;
use crate::exact::dist::Dist;
use crate::exact::halt::Halt;
use crate::exact::pool::{DiceGroup, GroupedPool, Multiset, ValueCount, Worth};
use crate::{Faces, Fallible, PoolOp, Problem, check_deal, range_len};

/// The number of a pool. That of the empty list is 0.
pub(in crate::exact) type PoolId = i64;

/// The kind of a plain list.
const PLAIN: u32 = 0;

/// The length of `PoolTable::recent`.
const RECENT: usize = 2_048;

/// What the elements of a pool are, beside their values.
#[derive(Clone, Default, PartialEq)]
struct PoolKind {
    faces: Option<Faces>,
    worth: Worth,
}

#[derive(Clone, Copy)]
struct Entry {
    /// Its place among all the counts.
    start: usize,
    end: usize,
    kind: u32,
    len: u64,
}

pub(in crate::exact) struct PoolTable<'b> {
    entries: Vec<Entry>,
    /// How many elements have each value, in ascending order for each pool.
    counts: Vec<ValueCount>,
    kinds: Vec<PoolKind>,
    index: HashTable<u32>,
    hasher: RowHasher,
    /// Some pools, each with elements that were lately added to it, and the pool that this made.
    recent: Vec<(PoolId, ValueCount, PoolId)>,
    /// The pool that is being made.
    scratch: Vec<ValueCount>,
    budget: &'b Budget,
    memory: Reservation<'b>,
}

impl<'b> PoolTable<'b> {
    pub fn new(budget: &'b Budget) -> Self {
        Self {
            entries: vec![Entry {
                start: 0,
                end: 0,
                kind: PLAIN,
                len: 0,
            }],
            counts: Vec::new(),
            kinds: vec![PoolKind::default()],
            index: HashTable::new(),
            hasher: RowHasher::new(),
            recent: Vec::new(),
            scratch: Vec::new(),
            budget,
            memory: Reservation::empty(budget),
        }
    }

    /// How many elements of a `pool` have each value.
    #[inline]
    pub fn counts(&self, pool: PoolId) -> &[ValueCount] {
        let Entry { start, end, .. } = self.entries[pool as usize];
        &self.counts[start..end]
    }

    #[inline]
    pub fn len(&self, pool: PoolId) -> u64 {
        self.entries[pool as usize].len
    }

    fn kind(&self, pool: PoolId) -> &PoolKind {
        &self.kinds[self.entries[pool as usize].kind as usize]
    }

    /// Whether the elements of a `pool` count as anything but their values, as those of a pool with a target do.
    pub fn is_weighted(&self, pool: PoolId) -> bool {
        self.kind(pool).worth != Worth::default()
    }

    /// The elements of a `pool`, in ascending order.
    pub fn elements(&self, pool: PoolId) -> Fallible<Vec<i64>> {
        self.budget.charge(self.len(pool) + 4, price::ELEMENT)?;
        let copies = |it: &ValueCount| std::iter::repeat_n(it.value, it.count as usize);
        Ok(self.counts(pool).iter().flat_map(copies).collect())
    }

    /// The number of the pool that has been made in the scratch list, which is then cleared.
    fn finish(&mut self, kind: u32) -> Fallible<PoolId> {
        let made = &self.scratch[..];
        self.budget
            .charge(price::STATE + price::ELEMENT * made.len() as u64, 1)?;
        if made.is_empty() && kind == PLAIN {
            return Ok(0);
        }
        let is_same = |&pool: &u32| {
            self.entries[pool as usize].kind == kind && self.counts(pool.into()) == made
        };
        let hash = hash_of(made, self.hasher);
        if let Some(&known) = self.index.find(hash, is_same) {
            self.scratch.clear();
            return Ok(known.into());
        }
        self.budget.charge(1, price::ROW)?;
        self.memory
            .grow(3, (size_of::<Entry>() + size_of_val(made)) / 2)?;
        let start = self.counts.len();
        self.entries.push(Entry {
            start,
            end: start + made.len(),
            kind,
            len: made.iter().map(|it| it.count).sum(),
        });
        self.counts.append(&mut self.scratch);
        let pool = self.entries.len() - 1;
        let rehash = |&pool: &u32| {
            let Entry { start, end, .. } = self.entries[pool as usize];
            hash_of(&self.counts[start..end], self.hasher)
        };
        self.index.insert_unique(hash, pool as u32, rehash);
        Ok(pool as PoolId)
    }

    fn kind_number(&mut self, kind: PoolKind) -> Fallible<u32> {
        self.budget.charge(self.kinds.len(), price::ELEMENT)?;
        let known = self.kinds.iter().position(|known| *known == kind);
        if known.is_none() {
            self.kinds.push(kind);
        }
        Ok(known.unwrap_or(self.kinds.len() - 1) as u32)
    }

    /// The plain list with these `counts`.
    pub fn list(&mut self, counts: impl IntoIterator<Item = ValueCount>) -> Fallible<PoolId> {
        self.scratch.clear();
        self.scratch
            .extend(counts.into_iter().filter(|it| it.count > 0));
        self.finish(PLAIN)
    }

    /// The pool of these `values`, whose dice are of the same kind as those of a `case`.
    pub fn like<C: Chance>(
        &mut self,
        case: &GroupedPool<C>,
        values: &Multiset,
    ) -> Result<PoolId, Halt> {
        let worth = case
            .groups
            .first()
            .map_or(Worth::default(), |group| group.worth);
        if case.groups.iter().any(|group| group.worth != worth) {
            return Err(Halt::NeedsOrder);
        }
        let kind = self.kind_number(PoolKind {
            faces: case.faces.clone(),
            worth,
        })?;
        self.scratch.clear();
        self.scratch.extend_from_slice(values.tallies());
        Ok(self.finish(kind)?)
    }

    /// A `pool` as the rest of the engine has it.
    pub fn unpacked<C: Chance>(&self, pool: PoolId) -> Fallible<(GroupedPool<'b, C>, Multiset)> {
        self.budget
            .charge(self.counts(pool).len(), price::OPERATION)?;
        let PoolKind { faces, worth } = self.kind(pool).clone();
        let values: Multiset = self.counts(pool).iter().copied().collect();
        let group = |it: &ValueCount| DiceGroup {
            die: Dist::Certain(it.value),
            count: it.count,
            worth,
        };
        let groups = values.tallies().iter().map(group).collect();
        Ok((
            GroupedPool {
                groups,
                kept: 0..values.size(),
                faces,
                is_exchangeable: false,
            },
            values,
        ))
    }

    /// Starts a new pool with the elements of another.
    fn start_from(&mut self, pool: PoolId) {
        let Entry { start, end, .. } = self.entries[pool as usize];
        self.scratch.clear();
        self.scratch.extend_from_slice(&self.counts[start..end]);
    }

    /// Adds elements to the pool that is being made.
    fn add(&mut self, more: ValueCount) {
        match self
            .scratch
            .binary_search_by_key(&more.value, |it| it.value)
        {
            Ok(at) => self.scratch[at].count += more.count,
            Err(at) => self.scratch.insert(at, more),
        }
    }

    pub fn append(&mut self, pool: PoolId, value: i64) -> Fallible<PoolId> {
        self.extended(pool, ValueCount { value, count: 1 })
    }

    /// The plain list of a `pool` and some `more` elements. Each deal makes mostly the hands that the last one did.
    #[inline]
    fn extended(&mut self, pool: PoolId, more: ValueCount) -> Fallible<PoolId> {
        self.budget.charge(1, price::ELEMENT)?;
        let place = (pool.wrapping_mul(37).wrapping_add(more.value) as u64)
            .wrapping_mul(4)
            .wrapping_add(more.count) as usize
            % RECENT;
        if let Some(&(known, added, extended)) = self.recent.get(place)
            && (known, added) == (pool, more)
        {
            return Ok(extended);
        }
        self.start_from(pool);
        self.add(more);
        let extended = self.finish(PLAIN)?;
        self.recent
            .resize(RECENT, (0, ValueCount { value: 0, count: 0 }, 0));
        self.recent[place] = (pool, more, extended);
        Ok(extended)
    }

    #[inline]
    pub fn plain(&mut self, pool: PoolId) -> Fallible<PoolId> {
        if self.entries[pool as usize].kind == PLAIN {
            return Ok(pool);
        }
        self.start_from(pool);
        self.finish(PLAIN)
    }

    /// Whether [`apply`](Self::apply) takes an instruction.
    pub fn can_apply(op: PoolOp) -> bool {
        use PoolOp::{Count, Join, Length, Nth, Range, Total, Without};
        matches!(op, Total | Length | Count(_) | Nth | Join | Without | Range)
    }

    /// The result of an instruction, given its `first` and `last` operands. Numbers come before pools.
    #[inline]
    pub fn apply(&mut self, op: PoolOp, first: i64, last: i64) -> Result<i64, Halt> {
        Ok(match op {
            PoolOp::Total => self.total(last)?,
            PoolOp::Length => self.len(last) as i64,
            PoolOp::Count(compare) => {
                let passing = self
                    .read(last)?
                    .iter()
                    .filter(|it| compare.holds(it.value, first));
                passing.map(|it| it.count as i64).sum()
            }
            PoolOp::Nth => self.nth(last, first)?,
            PoolOp::Join => self.join(first, last)?,
            PoolOp::Without => self.without(first, last)?,
            PoolOp::Range => {
                let len = range_len(first, last, &self.budget.limits)?;
                self.budget.check_memory(len, size_of::<ValueCount>())?;
                self.list((first..=last).map(|value| ValueCount { value, count: 1 }))?
            }
            PoolOp::Modify(_)
            | PoolOp::List(_)
            | PoolOp::Commonest
            | PoolOp::Regroup(_)
            | PoolOp::Deal
            | PoolOp::Choose { .. } => unreachable!("it is left to the rest of the engine"),
        })
    }

    /// The counts of a `pool`, once a pass over them has been paid for.
    #[inline]
    fn read(&self, pool: PoolId) -> Fallible<&[ValueCount]> {
        let counts = self.counts(pool);
        self.budget.charge(counts.len() + 1, price::GATE)?;
        Ok(counts)
    }

    #[inline]
    fn total(&self, pool: PoolId) -> Fallible<i64> {
        let worth = self.kind(pool).worth;
        let mut sum = 0_i128;
        for &ValueCount { value, count } in self.read(pool)? {
            sum += i128::from(worth.of(value)?) * i128::from(count);
        }
        i64::try_from(sum).map_err(|_| Problem::overflow())
    }

    fn nth(&self, pool: PoolId, rank: i64) -> Fallible<i64> {
        let mut passed = 0;
        let reaches_rank = |it: &&ValueCount| {
            passed += it.count as i64;
            passed >= rank
        };
        let found = self.read(pool)?.iter().rev().find(reaches_rank);
        Ok(found.filter(|_| rank > 0).map_or(0, |it| it.value))
    }

    fn join(&mut self, left: PoolId, right: PoolId) -> Result<PoolId, Halt> {
        if self.len(left) + self.len(right) > self.budget.limits.dice {
            return Err(self.budget.limits.too_many_dice().into());
        }
        let [left_kind, right_kind] = [left, right].map(|pool| self.kind(pool).clone());
        if left_kind.worth != right_kind.worth {
            return Err(Halt::NeedsOrder);
        }
        let faces = left_kind
            .faces
            .filter(|faces| right_kind.faces.as_ref() == Some(faces));
        let kind = self.kind_number(PoolKind {
            faces,
            worth: left_kind.worth,
        })?;
        self.start_from(left);
        for place in 0..self.read(right)?.len() {
            self.add(self.counts(right)[place]);
        }
        Ok(self.finish(kind)?)
    }

    fn without(&mut self, pool: PoolId, unwanted: PoolId) -> Fallible<PoolId> {
        self.start_from(pool);
        for place in 0..self.read(unwanted)?.len() {
            let ValueCount { value, count } = self.counts(unwanted)[place];
            if let Ok(at) = self.scratch.binary_search_by_key(&value, |it| it.value) {
                self.scratch[at].count = self.scratch[at].count.saturating_sub(count);
            }
        }
        self.scratch.retain(|it| it.count > 0);
        self.finish(PLAIN)
    }

    /// Hands `take` each hand of a few `cards` from a `deck`, with its chance.
    pub fn for_each_hand<C: Chance>(
        &mut self,
        cards: i64,
        deck: PoolId,
        mut take: impl FnMut(PoolId, C),
    ) -> Fallible<()> {
        check_deal(cards, self.len(deck))?;
        let counts = self.read(deck)?.to_vec();
        let mut deal = Deal {
            table: self,
            take: &mut take,
        };
        let all = counts.iter().map(|it| it.count).sum();
        deal.go_on(
            &counts,
            HandSoFar {
                hand: 0,
                wanted: cards as u64,
                dealt: 0,
                in_deck: all,
                eligible: all,
                chance: C::ONE,
            },
        )
    }
}

#[inline]
fn hash_of(counts: &[ValueCount], hasher: RowHasher) -> u64 {
    hasher.hash(counts.iter().map(|it| it.value as u64 ^ it.count << 32))
}

/// The hands of one deal, which are built from the lowest card up.
struct Deal<'a, 'b, C> {
    table: &'a mut PoolTable<'b>,
    take: &'a mut dyn FnMut(PoolId, C),
}

struct HandSoFar<C> {
    hand: PoolId,
    wanted: u64,
    dealt: u64,
    in_deck: u64,
    /// How many cards of the deck are above all those of the hand.
    eligible: u64,
    /// That the first so many cards are these, in any order.
    chance: C,
}

impl<C: Chance> Deal<'_, '_, C> {
    /// Finishes the hand in every way, from the `higher` values of the deck.
    fn go_on(&mut self, higher: &[ValueCount], so_far: HandSoFar<C>) -> Fallible<()> {
        if so_far.wanted == 0 {
            (self.take)(so_far.hand, so_far.chance);
            return Ok(());
        }
        let mut eligible = so_far.eligible;
        for (
            place,
            &ValueCount {
                value,
                count: copies,
            },
        ) in higher.iter().enumerate()
        {
            eligible -= copies;
            let mut chance = so_far.chance.clone();
            for count in 1..=copies.min(so_far.wanted) {
                self.table.budget.charge(1, price::OPERATION)?;
                let dealt = so_far.dealt + count;
                let in_deck = so_far.in_deck - count;
                chance = chance.times(&C::ratio(
                    (copies - count + 1) * dealt,
                    (in_deck + 1) * count,
                ));
                let wanted = so_far.wanted - count;
                if wanted <= eligible {
                    let hand = self
                        .table
                        .extended(so_far.hand, ValueCount { value, count })?;
                    self.go_on(
                        &higher[place + 1..],
                        HandSoFar {
                            hand,
                            wanted,
                            dealt,
                            in_deck,
                            eligible,
                            chance: chance.clone(),
                        },
                    )?;
                }
            }
        }
        Ok(())
    }
}
