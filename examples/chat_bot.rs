//! A chat bot's command handler: untrusted text in, Markdown out.

use dicevm::{
    Advantage, Compiler, Critical, Error, Generator, Limits, Roll, Roller, Template, markdown_text,
};

/// What a chat service takes in one message.
const LONGEST_REPLY: usize = 2_000;

struct Bot<G> {
    compiler: Compiler,
    roller: Roller<G>,
    fireball: Template,
    /// The last roll, as it was logged.
    last: Option<(dicevm::Program, Vec<i64>)>,
}

impl<G: Generator> Bot<G> {
    fn new(roller: Roller<G>) -> Result<Self, Error> {
        let compiler = Compiler::new().limits(Limits::public_bot());
        let fireball = compiler.template("(5+@level)d6 [fire]")?;
        Ok(Self {
            compiler,
            roller,
            fireball,
            last: None,
        })
    }

    /// The reply to a message, or `None` if it is not for this bot.
    fn reply(&mut self, message: &str) -> Option<String> {
        let (command, text) = message.split_once(' ').unwrap_or((message, ""));
        let compiler = self.compiler.clone();
        let program = match command {
            "/roll" => compiler.compile(text),
            "/adv" => compiler.advantage(Advantage::With).compile(text),
            "/dis" => compiler.advantage(Advantage::Against).compile(text),
            "/crit" => compiler.critical(true).compile(text),
            "/fireball" => self.fireball.bind(&[text.parse().unwrap_or(3)]),
            "/replay" => {
                let (program, faces) = self.last.as_ref()?;
                return Some(describe(&self.roller.trace_faces(program, faces).ok()?));
            }
            _ => return None,
        };
        Some(
            match program.and_then(|program| self.roller.trace(&program)) {
                Ok(roll) => {
                    self.last = Some((roll.program().clone(), roll.faces()));
                    describe(&roll)
                }
                Err(error) => format!("Sorry: {}", markdown_text(error.message())),
            },
        )
    }
}

/// The roll, and then as many remarks on it as there is room for.
fn describe(roll: &Roll) -> String {
    let critical = roll.critical().map(|critical| {
        if critical == Critical::Success {
            "**Natural 20!**"
        } else {
            "**Natural 1.**"
        }
        .to_owned()
    });
    let shares = roll.totals_by_label().into_iter();
    let shares =
        shares.filter_map(|(label, total)| Some(format!("{total} {}", markdown_text(label?))));
    let warnings = roll
        .program()
        .warnings()
        .iter()
        .map(|it| format!("Note: {}", markdown_text(it.message())));

    let mut reply = roll.markdown_within(LONGEST_REPLY * 3 / 4);
    for remark in critical.into_iter().chain(shares).chain(warnings) {
        if reply.len() + remark.len() < LONGEST_REPLY {
            reply.extend(["\n", &remark]);
        }
    }
    reply
}

fn main() -> Result<(), Error> {
    // In a public channel, use a generator that players cannot predict.
    let mut bot = Bot::new(Roller::new())?;
    for message in [
        "/adv d20+5 # sneak",
        "/crit 1d8[slashing] + 2d6[fire] + 3[slashing]",
        "/replay",
        "/fireball 5",
        "/roll 4d6r2",
        "/roll 999999d6",
    ] {
        println!("> {message}\n{}\n", bot.reply(message).unwrap_or_default());
    }
    Ok(())
}

#[test]
fn replies_are_markdown_that_users_cannot_steer() {
    let mut bot = Bot::new(Roller::seeded(1)).unwrap();
    let reply = bot.reply("/crit 1d1[*hi*]*2 # @everyone").unwrap();
    assert_eq!(
        reply,
        "2d1 (**1**, **1**) [\\*hi\\*] \\* 2 = `4` — @\u{200b}everyone\n4 \\*hi\\*"
    );
    assert_eq!(bot.reply("/fireball 9"), bot.reply("/replay"));
    assert!(bot.reply("/roll 1000d1").unwrap().chars().count() <= LONGEST_REPLY);
    assert!(bot.reply("/roll 1001d1").unwrap().contains("dice limit"));
    assert_eq!(bot.reply("hello"), None);
}
