//! Delve through its own command line.

use std::process::Command;

fn delve(folder: &tempfile::TempDir, line: &str, status: i32) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_delve")).current_dir(folder).args(line.split(' ')).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

/// Plays a script under the sync test, and gives the records at its last tick.
fn play(script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("s"), script.replace("; ", "\n")).unwrap();
    let run = delve(&folder, "run builtin --script s --players 2 --synctest 4 --record r.twr", 0);
    delve(&folder, &format!("inspect r.twr --tick {}", run.split(' ').nth(1).unwrap()), 0)
}

#[test]
fn a_command_a_prop_a_verb_and_an_activity_all_move_mana() {
    let records = play(
        "1 p0 cast 31; 1 expect p0 refused no_mana; 2 p0 cast 30; 3 p0 use shrine; 4 p0 drain shrine; 5 p0 use shrine; 5 expect p0 refused disabled; \
         6 p0 meditate mat; 7 p0 move 1 0; 19 expect p0 doing calm; 19 expect p0 at 0 0; 20 expect p0 doing nothing",
    );
    assert!(records.contains("mana {player = 0} = {points = 45}"), "{records}");
}

#[test]
fn a_backpack_is_full_by_weight_and_slows_its_wearer() {
    play(
        "1 p0 loot chest; 1 expect p0 has gold 20; 2 p0 use rack; 2 expect p0 refused inventory_full; 3 p0 move -1 0; 3 p1 move -1 0; 32 expect p0 at -1 0; 32 expect p1 at -2 0",
    );
}

#[test]
fn a_rat_opens_a_door_and_bites_and_the_sword_that_kills_it_keeps_its_wear_through_a_chest() {
    let records = play(
        "1 p0 equip rack; 1 expect door.1 is closed; 400 expect door.1 is open; 400 p0 attack enemy; 401 p0 attack enemy; 401 expect p0 succeeded; \
         402 p0 unequip hand; 403 p0 deposit chest sword; 404 p1 loot chest sword; 404 expect p1 has sword 1",
    );
    assert!(
        records.contains(r#"slot [{player = 1}, 0] = {item = "sword", count = 1, data = {wear = 2}}"#),
        "{records}"
    );
    assert!(records.contains("health {actor = {player = 0}} = {lost = "), "{records}");
}

#[test]
fn a_rat_that_is_badly_hurt_runs_out_of_reach() {
    play(
        "1 p0 use shrine; 400 p0 cast 40; 400 expect p0 succeeded; 600 p0 attack enemy; 600 expect p0 refused out_of_reach",
    );
}

#[test]
fn generated_floors_play_in_sync_and_a_fault_planted_in_mana_is_caught_on_its_tick() {
    let folder = tempfile::tempdir().unwrap();
    let floors = [1, 2].map(|seed| {
        delve(&folder, &format!("demo --ticks 300 --seed {seed}"), 0);
        delve(&folder, "inspect tickwire-out/demo.twr", 0).lines().nth(2).unwrap().to_owned()
    });
    assert_ne!(floors[0], floors[1]);
    assert!(
        delve(&folder, "demo --ticks 200 --plant-desync 77 --plant-in mana", 1).contains("DESYNC at tick 77: peer 3")
    );
    assert!(delve(&folder, "inspect tickwire-out/demo.twr --tick 76", 0).contains("mana {player = 0} = {points = "));
}
