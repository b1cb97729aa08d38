//! Saved games on the command line.

use crate::cli::{Sandbox, words};

#[test]
fn the_command_line_writes_and_loads_a_save_and_refuses_a_damaged_one() {
    let sandbox = Sandbox::with_vault();
    sandbox.run(&words("run vault.toml --script vault.script --players 2 --ticks 300 --save game.save"), 0);
    let run = sandbox.json(&words("run vault.toml --players 2 --ticks 110 --load game.save --save game.save --record r.twr --synctest 4 --state"), 0);
    assert_eq!(
        (run["props"]["door.vault"]["state"].as_str(), run["players"][0]["items"]["ammo_9mm"].as_u64()),
        (Some("open"), Some(30))
    );
    assert_eq!(sandbox.json(&words("verify r.twr"), 0)["replays"][0]["hash"], run["hash"]);
    let bytes = sandbox.read("game.save");
    for length in [0, 9, 41, bytes.len() - 1] {
        sandbox.write("bad.save", &bytes[..length]);
        assert!(sandbox.run(&words("run vault.toml --ticks 1 --load bad.save"), 2).1.contains("bad.save: "));
    }
}
