//! `choose` and `rival`, and the places where best play would have no meaning.

use dicevm_vm::{Fallible, Player, Site, Span, check_choice};

use super::Checker;
use super::conditions::results_of;
use super::facts::{NodeType, PoolInfo, TypeInfo};
use crate::ir::Expr;
use crate::syntax::{Function, Kind, NodeId};
use crate::warnings::{ambiguous, invalid};

impl Checker<'_> {
    pub(super) fn choose(
        &mut self,
        player: Player,
        arguments: &[NodeId],
        site: Site,
    ) -> Fallible<TypeInfo> {
        self.has_choice = true;
        self.has_states = true;
        let (count, options) = self.count_and_options(player, arguments, site.span)?;
        let pick = Expr::Choose {
            player,
            count: count.map(|count| self.expr(count)),
            options: self.expr(options),
        };
        let pick = self.ir.add(pick, site);
        let wanted = count.map_or(Some(1), |count| self.facts[count].value);
        let size = self.facts[options].pool;
        let most = if size.is_fixed { size.fewest } else { u64::MAX };
        self.ir
            .doom_unless(check_choice(wanted.unwrap_or(0), most), site.span);
        Ok(match count {
            Some(_) => self.hand_from(options, pick, wanted),
            None if self.facts[options].shape.has_words() => {
                self.of_shape(NodeType::Word, pick, PoolInfo::default())
            }
            None => self.number(pick),
        })
    }

    /// People write `choose(a, b)` for a choice between the two, so that is refused wherever it is the likelier meaning.
    fn count_and_options(
        &self,
        player: Player,
        arguments: &[NodeId],
        span: Span,
    ) -> Fallible<(Option<NodeId>, NodeId)> {
        let name = player.function_name();
        let is_dice = |id: NodeId| {
            matches!(
                self.syntax[self.syntax.unwrapped(id)].kind,
                Kind::Dice { .. }
            )
        };
        let message = match *arguments {
            [options] => return Ok((None, options)),
            [first, second] if is_dice(first) && is_dice(second) => {
                let [first, second] =
                    [first, second].map(|id| self.text.quote(self.syntax[id].span));
                format!(
                    "this would pick some of the dice of `{second}`. To pick which to roll, write \
                     `if {name}(0..1) then {first} else {second}`. To pick dice, write `{name}(sum({first}), {second})`"
                )
            }
            [count, options]
                if self.facts[count].shape.is_numeric()
                    && self.facts[options].shape != NodeType::Number =>
            {
                return Ok((Some(count), options));
            }
            _ => {
                let options: Vec<_> = arguments
                    .iter()
                    .map(|&id| self.text.quote(self.syntax[id].span).to_string())
                    .collect();
                format!(
                    "`{name}` picks from one list, so put the options in parentheses: write `{name}(({}))`",
                    options.join(", ")
                )
            }
        };
        Err(ambiguous(span, message))
    }

    /// Refuses a program with a choice, if the players would have nothing to play for.
    pub(super) fn refuse_meaningless_play(&self) -> Fallible<()> {
        let syntax = self.syntax;
        let root = syntax.root();
        // For each node, a choice that it has in it.
        let mut choices: Vec<Option<NodeId>> = Vec::with_capacity(syntax.size());
        for id in 0..=root {
            let own = matches!(syntax[id].kind, Kind::Call(Function::Choose(_), _)).then_some(id);
            let choice = syntax
                .operands(id)
                .into_iter()
                .find_map(|operand| choices[operand as usize])
                .or(own);
            if let (
                Some(choice),
                Kind::Loop {
                    is_forever: true, ..
                },
            ) = (choice, syntax[id].kind)
            {
                let message = "a loop that goes on `forever` has no end to play for, so it cannot have a choice in it";
                return Err(invalid(syntax[choice].span, message));
            }
            choices.push(choice);
        }
        let Some(choice) = choices[root as usize] else {
            return Ok(());
        };
        let first_field = self
            .record_of(root)
            .and_then(|record| self.facts.fields(record).first());
        if first_field
            .map_or(self.facts[root].shape, |field| field.shape)
            .has_words()
        {
            let message = "best play makes the mean of the result highest, and a word has no mean; put a number first \
                           in a record, as in `(score: 1, outcome: \"win\")`";
            return Err(invalid(syntax[choice].span, message));
        }
        self.refuse_condition_after_choice(&choices)
    }

    /// A player who knew of a later `given` could make bad luck not count.
    fn refuse_condition_after_choice(&self, choices: &[Option<NodeId>]) -> Fallible<()> {
        let syntax = self.syntax;
        let mut waiting = vec![(syntax.root(), false)];
        while let Some((id, has_chosen)) = waiting.pop() {
            let results = results_of(syntax, id);
            // What becomes the result is rolled after all the other operands.
            let mut earlier = syntax
                .operands(id)
                .into_iter()
                .take_while(|operand| Some(operand) != results.first());
            let has_chosen =
                has_chosen || earlier.any(|operand| choices[operand as usize].is_some());
            if let (true, Kind::Given { written, .. }) = (has_chosen, syntax[id].kind) {
                let message = "`given` cannot come after a choice, since a player could then pick so that bad luck does not \
                               count; put the condition before the first choice, as in `let n = 1d6 in (n + choose(0..1)) given n > 2`";
                return Err(invalid(written, message));
            }
            waiting.extend(results.into_iter().map(|result| (result, has_chosen)));
        }
        Ok(())
    }
}
