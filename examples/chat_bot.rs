//! A chat bot's handler: a player's message in, Markdown out.

use dicevm::{Compiler, Critical, Error, Roller};

const MACROS: &str = "def fireball(level) = (5 + level)d6 [fire]";

struct Bot {
    compiler: Compiler,
    roller: Roller,
    natural_20s: usize,
}

impl Bot {
    fn new(roller: Roller) -> Result<Self, Error> {
        Ok(Self {
            compiler: Compiler::new()
                .rules(MACROS)?
                .param("str", 3)
                .default_die(20),
            roller,
            natural_20s: 0,
        })
    }

    /// What to send, or `None` if the message is not for this bot.
    fn answer(&mut self, message: &str) -> Option<String> {
        if message == "!luck" {
            return Some(format!("Natural 20s so far: {}", self.natural_20s));
        }
        if !message.starts_with("!r") && !message.contains("[[") {
            return None;
        }
        let reply = self.roller.reply(&self.compiler, message);
        let criticals = reply.rolls.iter().map(|roll| roll.critical());
        self.natural_20s += criticals
            .filter(|&it| it == Some(Critical::Success))
            .count();
        Some(reply.markdown)
    }
}

fn main() -> Result<(), Error> {
    let mut bot = Bot::new(Roller::new())?;
    for message in [
        "!r d+@str adv shove",
        "!r 6#4d6kh3",
        "I cast it for [[fireball(3)]] damage",
        "!r 999999d6",
        "!luck",
    ] {
        println!("> {message}\n{}\n", bot.answer(message).unwrap_or_default());
    }
    Ok(())
}

#[test]
fn the_bot_answers_its_own_messages_and_counts_natural_20s() {
    let mut bot = Bot::new(Roller::seeded(1)).unwrap();
    assert_eq!(bot.answer("hello"), None);
    assert!(bot.answer("!r 3#1d20min20").unwrap().ends_with("= `20`"));
    assert_eq!(bot.answer("!luck").unwrap(), "Natural 20s so far: 3");
}
