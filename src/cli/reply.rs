//! `dicevm reply`.

use std::io::Write;

use anyhow::Result;
use dicevm::{Limits, Roller};

use crate::args::{Common, Format, ReplyArgs, misuse};
use crate::console::Console;

/// A mistake in the message is a reply like any other, so it is no failure of the command.
pub fn run(args: &ReplyArgs, common: &Common, console: &mut Console) -> Result<()> {
    if common.format() == Format::Csv {
        return Err(misuse("a reply is Markdown or JSON, and cannot be CSV"));
    }
    let compiler = common
        .compiler()?
        .limits(common.limits_over(Limits::public_bot()))
        .default_die(args.default_die);
    let compiler = args.changes.applied_to(compiler);
    let mut roller = args.seed.map_or_else(Roller::new, Roller::seeded);
    let reply = roller.reply(&compiler, &args.message.join(" "));
    Ok(console.result(&reply, |out| writeln!(out, "{}", reply.markdown))?)
}
