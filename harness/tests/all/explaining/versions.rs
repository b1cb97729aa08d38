//! The commands on stored files of the first rules version.

use serde_json::json;
use tickwire_sim::RULES_VERSION;

use crate::cli::{Sandbox, words};

#[test]
fn each_command_runs_a_file_under_the_rules_that_it_names_and_says_which() {
    let sandbox = Sandbox::new();
    sandbox.write("r.twr", include_bytes!("../../../../corpus/files/vault.twr"));
    sandbox.write("r.twd", include_bytes!("../../../../corpus/files/vault.twd"));
    for (line, status, pointer) in [
        ("inspect r.twr", 0, "/rules_version"),
        ("inspect r.twr --tick 9", 0, "/rules_version"),
        ("verify r.twr", 0, "/replays/0/rules_version"),
        ("why r.twr lever.north", 0, "/rules_version"),
        ("diff r.twr r.twr", 0, "/rules_versions/b"),
        ("diff r.twd", 1, "/rules_versions/a"),
        ("view r.twr", 0, "/rules_version"),
        ("view r.twd", 0, "/rules_version"),
    ] {
        assert_eq!(sandbox.json(&words(line), status).pointer(pointer), Some(&json!(1)), "{line}");
        let text = sandbox.run(&words(line), status).0;
        assert_eq!(text.contains("rules version 1"), RULES_VERSION > 1 || line == "inspect r.twr", "{line}: {text}");
    }
    assert!(sandbox.json(&words("diff r.twd"), 1)["differences"][0]["written_by"].is_array());
}
