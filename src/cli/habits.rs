//! How the tool that each dialect comes from reads its command line.
//! How it prints is the library's concern, in `report/voice.rs`.

use dicevm::Dialect;

#[derive(Clone, Copy)]
pub struct Habits {
    /// `--min` wins over `--max`, where otherwise they cannot go together.
    pub min_overrides_max: bool,
    /// `--max-dice 0` leaves the limit as it is.
    pub zero_dice_is_no_setting: bool,
    /// Having nothing to roll is no error.
    pub takes_empty_input: bool,
    /// All the arguments are one expression, even if each could stand alone.
    pub joins_arguments: bool,
    /// A parameter may have any name, and its value is any text, which is pasted in as it was typed.
    pub pastes_parameters: bool,
    /// A formula may ask for a value and give a default, as in `?{Bonus|0}`.
    pub has_prompts: bool,
}

const STANDARD: Habits = Habits {
    min_overrides_max: false,
    zero_dice_is_no_setting: false,
    takes_empty_input: false,
    joins_arguments: false,
    pastes_parameters: false,
    has_prompts: false,
};

const HABITS: [(Dialect, Habits); Dialect::ALL.len()] = [
    (Dialect::Standard, STANDARD),
    (
        Dialect::Pydice,
        Habits {
            min_overrides_max: true,
            zero_dice_is_no_setting: true,
            joins_arguments: true,
            ..STANDARD
        },
    ),
    (
        Dialect::Dicexp,
        Habits {
            takes_empty_input: true,
            ..STANDARD
        },
    ),
    (Dialect::D20, STANDARD),
    (
        Dialect::Roll20,
        Habits {
            pastes_parameters: true,
            has_prompts: true,
            ..STANDARD
        },
    ),
    (
        Dialect::Foundry,
        Habits {
            pastes_parameters: true,
            ..STANDARD
        },
    ),
    (Dialect::RpgDiceRoller, STANDARD),
];

impl Habits {
    /// The table is as long as the list of dialects, so a new one does not compile without a row.
    pub fn of(dialect: Dialect) -> Self {
        HABITS
            .into_iter()
            .find(|&(known, _)| known == dialect)
            .map_or(STANDARD, |(_, habits)| habits)
    }
}
