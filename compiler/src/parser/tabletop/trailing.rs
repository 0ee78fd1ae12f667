//! Text after a whole expression, which Roll20 and Avrae take as its comment with no mark before it.
//!
//! So those tools pass over a modifier that they lack, or the rest of a sum, in silence. Here such text is refused.

use dicevm_vm::Fallible;

use crate::comments::{has_dice, lost_notation, starts_with_amount};
use crate::parser::Parser;
use crate::warnings::ambiguous;

impl Parser<'_> {
    /// Takes what is left, up to `end`, as a comment. Its first `mark_len` bytes say that it is one.
    pub(super) fn trailing_comment(&mut self, mark_len: usize, end: usize) -> Fallible<()> {
        if self.leading.is_some() && mark_len == 0 && end == self.plain.len() {
            // The reader of the message decides whether this is a comment.
            return Ok(());
        }
        let start = self.next.start + mark_len;
        let text = self.plain[start..end].trim_ascii_end();
        let span = self.text.span(start, start + text.len());
        let touches = self.next.start == self.last_end.max(self.last_label_end);
        let is_marked =
            mark_len > 0 || text.starts_with('#') && !(touches && starts_with_amount(&text[1..]));
        if !is_marked {
            if let Some(advice) = lost_notation(text, touches) {
                let message = format!(
                    "`{}` would only be a comment: {advice}",
                    self.text.quote(span)
                );
                return Err(ambiguous(span, message));
            }
            let touches_with_bracket = touches && text.starts_with([')', ']', '}']);
            if has_dice(text) || touches_with_bracket {
                let doubt = if touches_with_bracket {
                    "its bracket closes nothing"
                } else {
                    "its dice are not rolled"
                };
                let message = format!("`{}` is only a comment: {doubt}", self.text.quote(span));
                self.warnings.add_in_any_dialect(span, message);
            }
        }
        if !text.trim().is_empty() {
            self.tree.comments.push(span);
        }
        self.skip_to(end)
    }
}
