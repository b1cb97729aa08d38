//! The limits that only the command line can reach.

use crate::cli::{Sandbox, words};
use crate::scenario::problems;

#[test]
fn data_that_nests_to_the_limit_is_recorded_saved_and_read_back() {
    // The list of props, the prop and the innermost number are three of the 32.
    let level = |depth: usize| {
        let data = format!("{}1{}", "[".repeat(depth - 3), "]".repeat(depth - 3));
        format!(
            "item = [{{ id = 'a' }}]\nprop = [{{ kind = 'pickup', at = [0, 0], activation = 'trigger', item = 'a', data = {data} }}]"
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", level(32));
    sandbox.run(&words("run l.toml --ticks 3 --synctest 2 --record r.twr --save g.save"), 0);
    sandbox.run(&words("verify r.twr"), 0);
    assert_eq!(sandbox.json(&words("run l.toml --ticks 1 --load g.save --state"), 0)["players"][0]["items"]["a"], 1);
    assert!(problems(&level(33))[0].contains("nests more than 32 deep"));
}

#[test]
fn a_saved_game_or_a_script_past_the_size_limit_is_refused() {
    let sandbox = Sandbox::new();
    let huge = std::fs::File::create(sandbox.write("huge", "")).unwrap();
    huge.set_len(tickwire_harness::files::MAX_FILE_BYTES as u64 + 1).unwrap();
    for line in ["run builtin --ticks 1 --load huge", "run builtin --ticks 1 --script huge"] {
        assert!(sandbox.run(&words(line), 2).1.contains("larger than the limit of 256 MiB"));
    }
}
