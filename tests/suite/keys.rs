//! Cryptographic dice: those of a key, and of a roller with no seed.

use dicevm::{DefaultGenerator, Generator, Roller, Template, compile};

/// The bytes 0 to 31.
fn counting_key() -> [u8; 32] {
    std::array::from_fn(|index| index as u8)
}

/// The keystream is test vector 1 of RFC 8439, appendix A.1.
#[test]
fn the_words_of_a_key_are_the_published_chacha20_keystream() {
    let mut generator = DefaultGenerator::from_key([0; 32]);
    let bytes = [(); 4].map(|()| generator.next_word().to_le_bytes());
    let digits: String = bytes
        .as_flattened()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    assert_eq!(
        digits,
        "76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7"
    );
}

/// The expected words are from `openssl enc -chacha20`, with a counter and nonce of zero.
#[test]
fn later_blocks_agree_with_openssl() {
    let mut words = [0; 512];
    DefaultGenerator::from_key(counting_key()).fill_words(&mut words);
    let expected = [
        0x6a19_c5d9_7d2b_fd39,
        0x2c3b_aee4_a81c_d806,
        0x438c_5827_18a1_dbff,
        0x324b_d02f_d728_0280,
    ];
    assert_eq!([words[0], words[31], words[32], words[511]], expected);
}

/// The faces were worked out apart from the library, from OpenSSL's keystream and the manual's draw rule.
#[test]
fn a_key_keeps_its_dice() {
    let program = compile("1d20 + 4d6kh3 + 10d100").unwrap();
    let roll = Roller::from_key(counting_key()).trace(&program).unwrap();
    assert_eq!(
        roll.faces(),
        [9, 2, 5, 2, 6, 80, 86, 6, 71, 78, 46, 65, 82, 58, 9]
    );
    assert_eq!(
        Roller::from_key(counting_key()).roll(&program),
        Ok(roll.total())
    );
}

#[test]
fn a_template_rolls_the_dice_of_its_program() {
    let template: Template = "(@n)d6+@m".parse().unwrap();
    let mut with_template = Roller::from_key(counting_key());
    let mut with_program = Roller::from_key(counting_key());
    for count in 0..50 {
        let program = template.bind(&[count, 2]).unwrap();
        assert_eq!(
            with_template.roll_with(&template, &[count, 2]),
            with_program.roll(&program)
        );
    }
}

#[test]
fn a_roller_with_no_seed_has_a_key_of_its_own() {
    let first = Roller::new().state();
    assert!(first.to_string().starts_with("dicevm-roller-2-"));
    assert_ne!(first, Roller::new().state());
}

/// So however many totals a player sees, they depend on only 16 bytes of the keystream, which no other roll uses.
#[test]
fn each_fill_takes_two_fresh_words_of_the_keystream() {
    let mut after_two_words = Roller::from_key(counting_key());
    after_two_words
        .roll(&compile("1d2 + 1d2").unwrap())
        .unwrap();
    // The first runs in columns, and the others roll by roll.
    for (text, rolls) in [("3d1000", 5_000), ("3d1000", 5), ("(4d1000|1d1000)uo", 100)] {
        let program = compile(text).unwrap();
        let mut roller = Roller::from_key(counting_key());
        let mut first = vec![0; rolls];
        roller.fill(&program, &mut first).unwrap();
        assert_eq!(roller.state(), after_two_words.state(), "{text}");
        let mut second = vec![0; rolls];
        roller.fill(&program, &mut second).unwrap();
        assert_ne!(first, second, "{text}");
    }
}

#[test]
fn fills_with_a_key_are_fair() {
    const ROLLS_OF_EACH_FACE: usize = 20_000;
    let d6 = compile("1d6").unwrap();
    let sampler = d6.distribution().unwrap().sampler().unwrap();
    let mut roller = Roller::from_key(counting_key());
    let mut totals = vec![0; 6 * ROLLS_OF_EACH_FACE];
    let (rolled, sampled) = totals.split_at_mut(3 * ROLLS_OF_EACH_FACE);
    // Short calls put the seeding of each call to the test.
    rolled
        .chunks_mut(20)
        .for_each(|chunk| roller.fill(&d6, chunk).unwrap());
    sampled
        .chunks_mut(3)
        .for_each(|chunk| sampler.fill(&mut roller, chunk));
    for face in 1..=6 {
        let count = totals.iter().filter(|&&total| total == face).count();
        // That is five standard deviations.
        assert!(
            count.abs_diff(ROLLS_OF_EACH_FACE) < 645,
            "{count} rolls of {face}"
        );
    }
}

#[test]
fn debug_output_does_not_depend_on_the_key() {
    let shown = |key| {
        let roller = Roller::from_key(key);
        format!("{roller:?} {:?}", roller.state())
    };
    assert_eq!(shown([1; 32]), shown([2; 32]));
}
