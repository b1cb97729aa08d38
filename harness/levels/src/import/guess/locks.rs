//! Guesses which field of a key says which key it is, from the values that it shares with a lock's.

use super::classes::{Class, reference};
use super::words::{NOT_WIRES, has_any_word};
use crate::import::write::text;

pub(super) const LOCKS: &str = "key keycard lock locked requirement require required need";

pub(super) fn guess(classes: &mut [Class<'_>]) {
    let keys: Vec<usize> = (0..classes.len()).filter(|&at| classes[at].is(&["pickup"])).collect();
    let locks: Vec<usize> = (0..classes.len()).filter(|&at| classes[at].is(&["door", "container", "portal"])).collect();
    let switches = classes.iter().filter(|class| class.is(&["switch", "plate"]));
    let switches: Vec<_> = switches
        .flat_map(|class| class.columns.keys().filter(|it| !has_any_word(it, NOT_WIRES)).map(|it| class.words(it)))
        .collect();
    for (&key, &lock) in keys.iter().flat_map(|key| locks.iter().map(move |lock| (key, lock))) {
        let is_key = has_any_word(classes[key].name, "key keycard");
        let mut best = None;
        for own in classes[key].columns.keys().filter(|&own| classes[key].key.as_ref().is_none_or(|it| it.0 == *own)) {
            for theirs in classes[lock].columns.keys() {
                let is_lock = has_any_word(theirs, LOCKS);
                let is_other = [own, theirs].iter().any(|name| has_any_word(name, NOT_WIRES))
                    || has_any_word(theirs, "content item loot") && !is_lock;
                let values = classes[lock].words(theirs);
                let shared: Vec<String> = classes[key].words(own).intersection(&values).cloned().collect();
                let is_chance = !own.eq_ignore_ascii_case(theirs) && shared.iter().all(|it| it.parse::<f64>().is_ok());
                let shared = shared.len();
                // Red can as well be a lever's channel.
                let is_channel = !has_any_word(classes[lock].name, LOCKS)
                    && switches.iter().any(|sent| sent.intersection(&values).count() >= shared);
                if shared > 0 && (is_lock || is_key && !is_chance && !is_channel) && !is_other {
                    best = best.max(Some((is_lock, shared, own.clone(), theirs.clone())));
                }
            }
        }
        let Some((_, _, own, theirs)) = best.filter(|_| classes[lock].key.is_none()) else { continue };
        // A colour or a number alone is no name for an item.
        let is_bare =
            has_any_word(&own, "color colour") || classes[key].words(&own).iter().any(|it| it.parse::<f64>().is_ok());
        for (at, field) in [(key, own), (lock, theirs)] {
            let item =
                if is_bare && !field.contains('}') { text(format!("key_${{{field}}}")) } else { reference(&field) };
            classes[at].key = Some((field, item));
        }
    }
}
