//! Runs seeded matches on all cores. `TICKWIRE_MATCHES` sets how many, and `TICKWIRE_FIRST_MATCH` the first seed.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// How often each kind of thing happened.
pub type Tally = BTreeMap<&'static str, u64>;

/// Gives how many were played, and their total.
pub fn play_seeds(play: fn(u64) -> Tally) -> (u64, Tally) {
    let number = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let first = number("TICKWIRE_FIRST_MATCH").unwrap_or(0);
    let count = number("TICKWIRE_MATCHES").unwrap_or(14);
    let next = AtomicU64::new(first);
    let total = Mutex::new(Tally::new());
    let failed = Mutex::new(Vec::new());
    let work = || {
        for seed in
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&seed| seed < first + count)
        {
            match std::panic::catch_unwind(|| play(seed)) {
                Ok(tally) => {
                    for (what, more) in tally {
                        *total.lock().unwrap().entry(what).or_default() += more;
                    }
                }
                Err(_) => failed.lock().unwrap().push(seed),
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });
    let total = total.into_inner().unwrap();
    let failed = failed.into_inner().unwrap();
    println!("{count} matches: {total:?}");
    assert!(failed.is_empty(), "these seeds failed; TICKWIRE_FIRST_MATCH starts from one: {failed:?}");
    (count, total)
}
