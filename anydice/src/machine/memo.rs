//! Remembered calls. A recursion such as a duel meets the same arguments again and again.
//!
//! A call changes nothing outside itself. So its result depends only on its function, its arguments, the variables of its
//! callers that it reads, and the room that is left under the maximum depth.

use std::hash::{Hash, Hasher};

use dicevm_vm::Fallible;
use dicevm_vm::algebra::{Chance, HeldMemory};
use foldhash::HashMap;
use smallvec::SmallVec;

use super::Machine;
use super::calls::Frame;
use crate::code::Slot;
use crate::value::{Value, price};

/// A call that took less work than this is quicker to make again than to look up.
const LEAST_WORK: u64 = 1_500;

pub struct Memo<'w, C> {
    /// For each function with a remembered call, every variable of a caller that its calls have read.
    reads: Vec<Option<Vec<Slot>>>,
    calls: HashMap<Key<'w, C>, Remembered<'w, C>>,
}

struct Key<'w, C> {
    function: usize,
    /// For a call that was cut short by the maximum depth, how many calls were open before it.
    cut_at: Option<usize>,
    /// The arguments, and then the variables that the function may read.
    values: SmallVec<[Option<Value<'w, C>>; 3]>,
}

struct Remembered<'w, C> {
    result: Value<'w, C>,
    /// The most calls that were open at once within it, itself included.
    height: usize,
    _memory: HeldMemory<'w>,
}

impl<C> Memo<'_, C> {
    pub fn new(functions: usize) -> Self {
        Self {
            reads: vec![None; functions],
            calls: HashMap::default(),
        }
    }

    pub fn forget(&mut self) {
        if !self.calls.is_empty() {
            self.calls = HashMap::default();
        }
    }
}

impl<'w, C: Chance> Machine<'w, C> {
    /// The key of a call with these `arguments`. There is none if it depends on a lazy roll.
    fn key(&self, function: usize, arguments: &[Value<'w, C>]) -> Fallible<Option<Key<'w, C>>> {
        let Some(reads) = &self.memo.reads[function] else {
            return Ok(None);
        };
        let variables = reads.iter().map(|&slot| self.scope.value(slot).cloned());
        let values: SmallVec<[_; 3]> = arguments
            .iter()
            .map(|value| Some(value.clone()))
            .chain(variables)
            .collect();
        let mut size = values.len();
        for value in values.iter().flatten() {
            size += match value {
                Value::Roll(_) => return Ok(None),
                Value::Dice(dice) => 3 * dice.die.size(),
                _ => value.elements().map_or(0, <[i64]>::len),
            };
        }
        self.context
            .workspace
            .charge(2 * price::ALLOCATION + size as u64 * price::ELEMENT, 1)?;
        Ok(Some(Key {
            function,
            cut_at: None,
            values,
        }))
    }

    /// Gives the result of a call whose arguments start at `first`, if it is remembered.
    pub(super) fn recall(&mut self, function: usize, first: usize) -> Fallible<bool> {
        let Some(mut key) = self.key(function, &self.stack[first..])? else {
            return Ok(false);
        };
        let depth = self.frames.len();
        let whole = self
            .memo
            .calls
            .get(&key)
            .filter(|call| depth + call.height <= self.max_depth);
        key.cut_at = Some(depth);
        let Some(call) = whole.or_else(|| self.memo.calls.get(&key)) else {
            return Ok(false);
        };
        let result = call.result.clone();
        self.reach_depth(depth + call.height);
        self.give(first, result)?;
        let reads = self.memo.reads[function].clone().unwrap_or_default();
        self.inherit_reads(&reads)?;
        Ok(true)
    }

    /// Remembers the `result` of a `frame` that has just ended, and whose arguments are still on the stack.
    pub(super) fn remember(&mut self, frame: &Frame<'w, C>, result: &Value<'w, C>) -> Fallible<()> {
        let workspace = self.context.workspace;
        if self.is_plain
            || workspace.work_done() - frame.work_before < LEAST_WORK
            || !workspace.has_spare_memory()
        {
            return Ok(());
        }
        // Once this grows, the keys of earlier calls are too short to be found again.
        let reads = self.memo.reads[frame.function].get_or_insert_default();
        workspace.charge(reads.len() * frame.reads.len(), 1)?;
        for slot in &frame.reads {
            if !reads.contains(slot) {
                reads.push(*slot);
            }
        }
        let Some(mut key) = self.key(frame.function, &self.stack[frame.arguments.clone()])? else {
            return Ok(());
        };
        let depth = self.frames.len();
        key.cut_at = (frame.deepest > self.max_depth).then_some(depth);
        let bytes = 3 * size_of::<(Key<C>, Remembered<C>)>() + size_of_val(&key.values[..]);
        let call = Remembered {
            result: result.clone(),
            height: frame.deepest - depth,
            _memory: workspace.hold(bytes, 1)?,
        };
        self.memo.calls.insert(key, call);
        Ok(())
    }
}

impl<'w, C: Chance> PartialEq for Key<'w, C> {
    fn eq(&self, other: &Self) -> bool {
        let are_same = |pair: (&Option<Value<'w, C>>, &Option<Value<'w, C>>)| match pair {
            (Some(Value::Number(one)), Some(Value::Number(other))) => one == other,
            (Some(Value::Sequence(one)), Some(Value::Sequence(other))) => {
                one.elements == other.elements
            }
            (Some(Value::Dice(one)), Some(Value::Dice(other))) => one.is_same(other),
            (Some(Value::Empty), Some(Value::Empty)) | (None, None) => true,
            _ => false,
        };
        (self.function, self.cut_at, self.values.len())
            == (other.function, other.cut_at, other.values.len())
            && self.values.iter().zip(&other.values).all(are_same)
    }
}

impl<C: Chance> Eq for Key<'_, C> {}

impl<C: Chance> Hash for Key<'_, C> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.function, self.cut_at).hash(hasher);
        for value in self.values.iter().flatten() {
            match value {
                Value::Dice(dice) => dice.hash(hasher),
                _ => value.elements().hash(hasher),
            }
        }
    }
}
