//! Reading the roll that some chat text starts with, to learn where it ends.

use dicevm_vm::Span;

use super::Parser;
use super::passage::TextOrigin;
use crate::lexer::Token;
use crate::syntax::{Kind, NodeId};

/// What the parser found out about the roll at the start of a text. It fills this in even if the roll is at fault.
#[derive(Debug, Default)]
pub(crate) struct LeadingRoll {
    /// Whether dice may leave out their sides. The caller sets this.
    pub has_default_die: bool,
    /// The `d` of each term that left out its sides.
    pub dice_without_sides: Vec<Span>,
    /// The last token of the roll ends here.
    pub end: Option<Span>,
    /// The first token that is no part of the roll, if there is one.
    pub leftover: Option<Span>,
}

impl Parser<'_> {
    /// Notes where the roll ends, if text may follow it. Otherwise returns false.
    #[inline]
    pub(super) fn ends_leading_roll(&mut self) -> bool {
        if self.leading.is_none() {
            return false;
        }
        let end = self.last_end.max(self.last_label_end);
        let end = self.text.span(end, end);
        let leftover = (self.next.token != Token::End).then(|| self.next_span());
        if let Some(leading) = &mut self.leading {
            leading.end = Some(end);
            leading.leftover = leftover;
        }
        true
    }

    /// A node in place of the sides that are missing after the last token, if there is a default die.
    pub(super) fn default_sides(&mut self) -> Option<NodeId> {
        let letter = self.text.span(self.last_end - 1, self.last_end);
        let is_players_text = matches!(self.setting.origin, TextOrigin::Main);
        match &mut self.leading {
            Some(leading) if leading.has_default_die && is_players_text => {
                if !self.is_expanding {
                    leading.dice_without_sides.push(letter);
                }
                Some(self.tree.add(Kind::Number(1), letter))
            }
            _ => None,
        }
    }
}
