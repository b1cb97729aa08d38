//! Any prop that can be used can be locked.

use tickwire_sim::*;

use crate::scenario::*;

fn locked(prop: &str) -> Scenario {
    let on = |action: &str| {
        format!(
            "{{ id = '{action}', on = {{ trigger = '{action}' }}, then = [{{ signal = 'it', action = '{action}' }}] }},"
        )
    };
    let scripts = ["lock", "unlock", "reset", "actuate"].map(on).concat();
    let mut game = Scenario::new(
        &format!("item = [{{ id = 'gem' }}]\nscript = [{scripts}]\nprop = [{{ id = 'it', at = [1.5, 0], {prop} }}]"),
        1,
    );
    game.does("trigger lock");
    game
}

#[test]
fn every_usable_kind_locks_and_unlocks() {
    let kinds = [
        "kind = 'body'",
        "kind = 'container'",
        "kind = 'dial'",
        "kind = 'display'",
        "kind = 'door'",
        "kind = 'hiding_spot'",
        "kind = 'pickup', item = 'gem'",
        "kind = 'plain'",
        "kind = 'puzzle', combination = [1]",
        "kind = 'station', station = 'forge'",
        "kind = 'switch'",
        "kind = 'teleporter', activation = 'action', to_point = [9, 9]",
        "kind = 'vendor', currency = 'gem'",
    ];
    for kind in kinds {
        for release in ["trigger unlock", "trigger reset"] {
            let mut game = locked(kind);
            game.expect("it is locked").is_refused("p0 use it", Refusal::Locked).does("trigger actuate");
            assert_eq!(game.activated("it"), 0, "{kind}");
            game.does(release).does("p0 use it");
        }
    }
}

#[test]
fn a_locked_switch_keeps_its_value_and_a_locked_teleporter_is_walked_over() {
    assert!(locked("kind = 'switch', on = true").expect("it is on; it is locked").prop("it").is_on());
    locked("kind = 'teleporter', to_point = [9, 9]").walk(0, 1, 0, 45).expect("p0 at 3 0");
}

#[test]
fn what_nobody_can_use_has_no_lock() {
    assert_eq!(locked("kind = 'relay'").does("trigger actuate").activated("it"), 1);
}
