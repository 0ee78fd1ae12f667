//! A chat bot's command handler: untrusted text in, Markdown out.

use dicevm::{Compiler, Die, Flag, Limits, Piece, Roll, Roller, printable};

/// What a chat service takes in one message.
const LONGEST_REPLY: usize = 2_000;

struct Bot<G> {
    compiler: Compiler,
    roller: Roller<G>,
}

impl<G: dicevm::Generator> Bot<G> {
    fn new(roller: Roller<G>) -> Self {
        Self { compiler: Compiler::new().limits(Limits::public_bot()), roller }
    }

    /// The reply to a message, or `None` if it is not for this bot.
    fn reply(&mut self, message: &str) -> Option<String> {
        let text = message.strip_prefix("/roll ")?;
        Some(match self.compiler.compile(text).and_then(|program| self.roller.trace(&program)) {
            Ok(roll) => Some(markdown(&roll))
                .filter(|reply| reply.len() <= LONGEST_REPLY)
                .unwrap_or_else(|| format!("**{}**", roll.total())),
            // Three backticks in the user's text would end the block.
            Err(error) => format!("```\n{}\n```", error.render().replace("```", "'''")),
        })
    }
}

fn markdown(roll: &Roll) -> String {
    let mut reply = roll.program().comment().map(|comment| format!("{}: ", escaped(&comment))).unwrap_or_default();
    roll.for_each_piece(|piece| match piece {
        Piece::Dice(dice) => reply += &format!("({})", dice.iter().map(styled).collect::<Vec<_>>().join(", ")),
        other => reply += &escaped(&other.to_string()),
    });
    reply += &format!(" = **{}**", roll.total());
    for warning in roll.program().warnings() {
        reply += &format!("\n> {}", escaped(warning.message()));
    }
    reply
}

fn styled(die: &Die) -> String {
    let is_notable =
        [Flag::Exploded, Flag::Compounded, Flag::Success, Flag::CriticalSuccess].into_iter().any(|flag| die.has(flag));
    let mark = if !die.is_kept() {
        "~~"
    } else if is_notable {
        "**"
    } else {
        ""
    };
    format!("{mark}{}{mark}", die.value())
}

/// Users' text must not format the reply, or mention anyone.
fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '@' => "@\u{200b}".to_owned(),
        _ if "\\*_~`|<>[]#".contains(character) => format!("\\{character}"),
        _ => character.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

fn main() {
    // In a public channel, use a generator that players cannot predict.
    let mut bot = Bot::new(Roller::from_rng(rand::rng()));
    for message in
        ["/roll 2d20kh1+5 # sneak", "/roll 8d6! [fire]", "/roll 2d6>=7", "/roll 4d6r2", "/roll 999999d6", "hello"]
    {
        println!("> {message}\n{}\n", bot.reply(message).unwrap_or_default());
    }
}

#[test]
fn replies_are_markdown_that_users_cannot_steer() {
    let mut bot = Bot::new(Roller::seeded(1));
    assert_eq!(
        bot.reply("/roll 2d1kh1*2 # *hi* @everyone").unwrap(),
        "\\*hi\\* @\u{200b}everyone: (~~1~~, 1)\\*2 = **2**"
    );
    assert_eq!(bot.reply("/roll 1000d1").unwrap(), "**1000**");
    assert!(bot.reply("/roll 1001d1").unwrap().contains("dice limit"));
}
