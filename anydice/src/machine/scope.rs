//! Variables. Scope is dynamic: a body sees those of its callers, and its own hide them until the call ends.
//!
//! Each name has one slot, which holds its nearest binding. What that hides is kept on a list, and comes back from there.
//! All the cases of a call share one scope, so a case can read what an earlier one left.

use dicevm_vm::Fallible;
use dicevm_vm::algebra::Chance;

use super::Machine;
use crate::code::Slot;
use crate::operators::Quirk;
use crate::value::Value;

#[derive(Clone)]
struct Binding<'w, C> {
    value: Option<Value<'w, C>>,
    /// How many calls were open when it was made. The innermost of those owns it.
    depth: usize,
    /// Which case of that call assigned it last.
    case: u64,
    /// Whether it is a parameter that the site would not bind afresh for each case.
    leaks_on_site: bool,
    /// The serial number of the latest call that has noted reading it from outside.
    noted_by: u64,
}

pub struct Scope<'w, C> {
    bindings: Vec<Binding<'w, C>>,
    hidden: Vec<(Slot, Binding<'w, C>)>,
}

impl<'w, C: Chance> Scope<'w, C> {
    pub fn new(variables: usize) -> Self {
        let unbound = Binding {
            value: None,
            depth: 0,
            case: 0,
            leaks_on_site: false,
            noted_by: 0,
        };
        Self {
            bindings: vec![unbound; variables],
            hidden: Vec::new(),
        }
    }

    pub fn value(&self, slot: Slot) -> Option<&Value<'w, C>> {
        self.bindings[slot as usize].value.as_ref()
    }

    /// How many bindings are hidden, for [`restore`](Self::restore).
    pub fn mark(&self) -> usize {
        self.hidden.len()
    }

    /// Ends the bindings that were made since the `mark`.
    pub fn restore(&mut self, mark: usize) {
        for (slot, binding) in self.hidden.drain(mark..).rev() {
            self.bindings[slot as usize] = binding;
        }
    }

    pub fn bytes(&self) -> usize {
        self.hidden.len() * size_of::<(Slot, Binding<C>)>()
    }

    /// Gives a variable its `value` in a `case` of the call at a `depth`.
    #[inline(always)]
    pub fn bind(
        &mut self,
        slot: Slot,
        value: Value<'w, C>,
        depth: usize,
        case: u64,
        leaks_on_site: bool,
    ) {
        let binding = &mut self.bindings[slot as usize];
        let new = Binding {
            value: Some(value),
            depth,
            case,
            leaks_on_site,
            noted_by: 0,
        };
        if binding.depth == depth {
            *binding = new;
        } else {
            self.hidden.push((slot, std::mem::replace(binding, new)));
        }
    }
}

impl<'w, C: Chance> Machine<'w, C> {
    #[inline(always)]
    pub(super) fn load(&mut self, slot: Slot) -> Fallible<()> {
        let binding = &self.scope.bindings[slot as usize];
        let Some(value) = &binding.value else {
            return Err(self.unbound(slot));
        };
        self.stack.push(value.clone());
        let is_own = self
            .frames
            .last()
            .is_none_or(|frame| binding.depth == self.frames.len() && binding.case == frame.case);
        if !is_own {
            self.note_read(slot)?;
        }
        Ok(())
    }

    /// Notes that the innermost call depends on a variable. If a case whose rolls are lazy would so read what an earlier
    /// case left, its call is started again, and this returns false.
    #[inline(never)]
    pub(super) fn note_read(&mut self, slot: Slot) -> Fallible<bool> {
        let binding = &mut self.scope.bindings[slot as usize];
        if let Some(owner) = binding.depth.checked_sub(1)
            && self.frames[owner].is_lazy()
            && self.frames[owner].case != binding.case
        {
            return self.restart_in_order(owner).map(|()| false);
        }
        let depth = self.frames.len();
        if let Some(frame) = self.frames.last_mut()
            && binding.depth < depth
            && binding.noted_by != frame.serial
        {
            binding.noted_by = frame.serial;
            self.context.workspace.charge(frame.reads.len(), 1)?;
            if !frame.reads.contains(&slot) {
                frame.reads.push(slot);
            }
        }
        Ok(true)
    }

    #[inline(always)]
    pub(super) fn store(&mut self, slot: Slot, value: Value<'w, C>) -> Fallible<()> {
        let depth = self.frames.len();
        let case = self.frames.last().map_or(0, |frame| frame.case);
        let binding = &mut self.scope.bindings[slot as usize];
        if binding.depth == depth && !binding.leaks_on_site {
            binding.value = Some(value);
            binding.case = case;
            return Ok(());
        }
        self.store_first(slot, value, case)
    }

    /// Assigns to a variable that the call does not own yet, or to a parameter.
    #[inline(never)]
    fn store_first(&mut self, slot: Slot, value: Value<'w, C>, case: u64) -> Fallible<()> {
        let depth = self.frames.len();
        let frame = &self.frames[depth - 1];
        self.context.workspace.charge(frame.reads.len(), 1)?;
        // Some case has read the caller's variable, and in another order it would have read this one.
        if frame.is_lazy() && frame.reads.contains(&slot) {
            return self.restart_in_order(depth - 1);
        }
        let binding = &self.scope.bindings[slot as usize];
        if binding.depth == depth && binding.leaks_on_site {
            self.warn_of(Quirk::LeakedParameter);
        }
        self.scope.bind(slot, value, depth, case, false);
        Ok(())
    }
}
