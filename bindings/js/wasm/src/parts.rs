//! The text and the explanation of a roll, part by part, as JavaScript has them.

use dicevm::{Die, Outcome, Part, Piece, Roll};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum JsonPart {
    Text(String),
    Operator(String),
    Label(String),
    Word(String),
    Modifiers(String),
    Dice(Vec<ShownDie>),
    #[serde(rename_all = "camelCase")]
    Term {
        notation: String,
        dice: Vec<ShownDie>,
        has_target: bool,
    },
    MemberStart {
        flags: Vec<&'static str>,
        rank: usize,
    },
    MemberEnd(Option<Outcome>),
}

#[derive(Serialize)]
pub struct ShownDie {
    value: i64,
    natural: i64,
    flags: Vec<&'static str>,
    marks: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replaced: Vec<i64>,
}

fn shown(roll: &Roll, die: &Die) -> ShownDie {
    ShownDie {
        value: die.value(),
        natural: die.natural(),
        flags: die.flags().map(|flag| flag.name()).collect(),
        marks: die.flags().map(|flag| flag.mark()).collect(),
        replaced: roll.replaced(die),
    }
}

pub fn of_text(roll: &Roll) -> Vec<JsonPart> {
    let mut parts = Vec::new();
    roll.for_each_piece(|piece| match (piece, parts.last_mut()) {
        (Piece::Dice(dice), _) => parts.push(JsonPart::Dice(
            dice.iter().map(|die| shown(roll, die)).collect(),
        )),
        (Piece::Label(label), _) => parts.push(JsonPart::Label(label.into())),
        (Piece::Word(word), _) => parts.push(JsonPart::Word(word.into())),
        (text, Some(JsonPart::Text(so_far))) => *so_far += &text.to_string(),
        (text, _) => parts.push(JsonPart::Text(text.to_string())),
    });
    parts
}

pub fn of_explanation(roll: &Roll) -> Vec<JsonPart> {
    let convert = |part| {
        Some(match part {
            Part::Text(text) => JsonPart::Text(text),
            Part::Operator(symbol) => JsonPart::Operator(symbol),
            Part::Label(label) => JsonPart::Label(label),
            Part::Word(word) => JsonPart::Word(word),
            Part::Modifiers(text) => JsonPart::Modifiers(text),
            Part::Dice {
                notation,
                dice,
                has_target,
            } => JsonPart::Term {
                notation,
                dice: dice.iter().map(|die| shown(roll, die)).collect(),
                has_target,
            },
            Part::MemberStart { flags, rank } => JsonPart::MemberStart {
                flags: flags.iter().map(|flag| flag.name()).collect(),
                rank,
            },
            Part::MemberEnd(result) => JsonPart::MemberEnd(result),
            _ => return None,
        })
    };
    roll.explanation().into_iter().filter_map(convert).collect()
}
