//! Programs and rules that were compiled lately, so that text which comes again is not compiled again.
//!
//! Both caches are bounded by weight, since a short text can expand to megabytes.
//! The lock is only taken with the GIL held and never around Python code, so a fork cannot catch it locked.

use std::hash::Hash;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use dicevm::{Compiler, Error};
use lru::LruCache;

use crate::program::Compiled;
use crate::settings::{Game, Settings};

/// Room for about 3,000 ordinary programs.
const MAX_BYTES_OF_PROGRAMS: usize = 32 << 20;
/// Room for about 1,000 users' macros, at ten lines each.
const MAX_BYTES_OF_GAMES: usize = 16 << 20;
/// What a cache spends on an entry, beside the weight of its value.
const BYTES_PER_ENTRY: usize = 1_024;

struct Caches {
    programs: WeighedCache<(Box<str>, Settings), Arc<Compiled>>,
    /// For each game, the copy of it that its programs share, and a compiler that has read its rules.
    games: WeighedCache<Game, (Game, Compiler)>,
}

static CACHES: LazyLock<Mutex<Caches>> = LazyLock::new(|| {
    Mutex::new(Caches {
        programs: WeighedCache::new(MAX_BYTES_OF_PROGRAMS),
        games: WeighedCache::new(MAX_BYTES_OF_GAMES),
    })
});

pub fn compiled(text: &str, settings: Settings) -> Result<Arc<Compiled>, Error> {
    let mut caches = CACHES.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (text.into(), settings);
    if let Some(known) = caches.programs.get(&key) {
        return Ok(known.clone());
    }
    let (text, Settings { game, choices }) = key;
    let (game, compiler) = caches.read_rules(game)?;
    let compiler = choices.applied_to(compiler);
    let settings = Settings { game, choices };
    let compiled = Arc::new(Compiled::new(&text, compiler, settings.clone())?);
    caches
        .programs
        .put((text, settings), compiled.clone(), compiled.weight());
    Ok(compiled)
}

/// A compiler with these `settings`, whose rules are read only if they have not been lately.
pub fn compiler(settings: &Settings) -> Result<Compiler, Error> {
    let compiler = if settings.game.rules.is_empty() {
        settings.game.compiler()?
    } else {
        let mut caches = CACHES.lock().unwrap_or_else(PoisonError::into_inner);
        caches.read_rules(settings.game.clone())?.1
    };
    Ok(settings.choices.applied_to(compiler))
}

impl Caches {
    fn read_rules(&mut self, game: Game) -> Result<(Game, Compiler), Error> {
        if let Some(known) = self.games.get(&game) {
            return Ok(known.clone());
        }
        let compiler = game.compiler()?;
        self.games.put(
            game.clone(),
            (game.clone(), compiler.clone()),
            compiler.weight(),
        );
        Ok((game, compiler))
    }
}

/// A cache that drops its least recently used entries once their weights pass a limit.
struct WeighedCache<K, V> {
    entries: LruCache<K, (V, usize)>,
    /// This is wider than a weight, so that no sum of them overflows.
    bytes: u128,
    most_bytes: usize,
}

impl<K: Hash + Eq, V> WeighedCache<K, V> {
    fn new(most_bytes: usize) -> Self {
        Self {
            entries: LruCache::unbounded(),
            bytes: 0,
            most_bytes,
        }
    }

    fn get(&mut self, key: &K) -> Option<&V> {
        self.entries.get(key).map(|(value, _)| value)
    }

    /// The `key` must be new. The newest entry stays however heavy it is, since it is the costliest to make again.
    fn put(&mut self, key: K, value: V, weight: usize) {
        let weight = weight.saturating_add(BYTES_PER_ENTRY);
        self.bytes += weight as u128;
        while self.bytes > self.most_bytes as u128
            && let Some((_, (_, dropped_weight))) = self.entries.pop_lru()
        {
            self.bytes -= dropped_weight as u128;
        }
        self.entries.put(key, (value, weight));
    }
}
