//! That the viewer's page tells things apart, and says what `why` and `diff` say. These need Chromium.

use serde_json::{Value as Json, json};
use tickwire_replay::{Frame, Recorder};
use tickwire_sim::*;

use super::page::{in_browser, vault_page};
use crate::cli::{Sandbox, words};
use crate::scenario::compile;

fn page_of(level: &str, script: &str, options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", level);
    sandbox.write("s", script);
    sandbox.run(&words(&format!("run l.toml --script s --record r.twr {options}")), 0);
    sandbox.run(&words("view r.twr -o p.html"), 0);
    sandbox
}

fn steps(chain: &Json) -> Json {
    chain.as_array().unwrap().iter().map(|step| json!([step["tick"].to_string(), step["text"]])).collect()
}

const SHOWN_STEPS: &str = r##"[...document.querySelectorAll("#chain > div")].map(row => [row.firstChild.textContent, row.lastChild.firstChild.textContent])"##;

#[test]
#[ignore = "needs Chromium"]
fn a_click_on_a_prop_gives_the_chain_that_why_gives_and_a_signal_names_its_sender() {
    let sandbox = vault_page();
    let ticks = [5, 50, 300];
    let script = format!(
        r##"type("search", "door.vault gets");
        const chains = {ticks:?}.map(tick => {{ type("timeline", tick); clickOn(drawn("door.vault")[0]); return {SHOWN_STEPS}; }});
        return [chains, texts("#rows p")[0]];"##
    );
    let why =
        ticks.map(|tick| steps(&sandbox.json(&words(&format!("why r.twr door.vault --tick {tick}")), 0)["chain"]));
    assert!(why[1].as_array().unwrap().len() > 3);
    assert_eq!(in_browser(&sandbox, &script), json!([why, "door.vault gets open from gate.vault"]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_marks_the_wrong_side_and_a_difference_gives_what_last_wrote_it() {
    let sandbox = Sandbox::new();
    let desync = &sandbox.json(&words("demo --ticks 400 --peers 3 --plant-desync 300"), 1)["desync"];
    let report = desync["report"].as_str().unwrap();
    sandbox.run(&["view", report, "-o", "p.html"], 0);
    let script = format!(
        r##"type("timeline", 3);
        viewer.choose(3, -1);
        const row = document.querySelector("#differences tbody tr");
        row.focus();
        press("Enter");
        const isWrong = part => part.classList.contains("wrong");
        const marked = [[...document.querySelectorAll("figure")].map(isWrong), [...row.cells].slice(2).map(isWrong)];
        return [document.activeElement === row, viewer.tick, marked, texts("#chain p")[0].startsWith("In a clean run"), {SHOWN_STEPS}];"##
    );
    let written_by = steps(&sandbox.json(&["diff", report], 1)["differences"][0]["written_by"]);
    assert_eq!(in_browser(&sandbox, &script), json!([true, 300, [[false, true], [false, true]], true, written_by]));
}

#[test]
#[ignore = "needs Chromium"]
fn an_open_door_that_is_disabled_still_looks_open() {
    let level = "prop = [{ id = 'd', kind = 'door', at = [3, 0], size = [2, 2], open = true, enabled = false }]";
    let script = r##"
        clickOn(drawn("d")[0]);
        const { x, y, wide } = drawn("d")[0];
        const inside = [...maps()[0].getContext("2d").getImageData(x + wide / 4, y, 1, 1).data];
        return [inside, pixels(maps()[0], [0x5f, 0xd3, 0x9a]) > 50, texts("#entities td")[2]];"##;
    assert_eq!(
        in_browser(&page_of(level, "1 p0 face 0", "--ticks 2"), script),
        json!([[0x1b, 0x22, 0x2c, 255], true, "open, disabled"])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn players_on_one_spot_all_show_and_a_seat_is_not_found_in_a_longer_one() {
    let page = page_of(
        "prop = [{ id = 'lamp1', kind = 'switch', at = [1, 0] }]",
        "1 p1 use lamp1\n2 p10 use lamp1",
        "--players 11",
    );
    let script = r##"
        const { players } = viewer.sides[0].map;
        const nearest = Math.min(...players.flatMap(a => players.filter(b => a !== b).map(b => Math.hypot(a.x - b.x, a.y - b.y) / a.wide)));
        type("kind", "succeeded", "change");
        type("search", "p1");
        return [players.length, nearest > 0.5, texts("#rows p")];"##;
    assert_eq!(in_browser(&page, script), json!([11, true, ["p1 use lamp1"]]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_seat_that_changes_hands_has_one_row_and_a_replay_goes_on_into_its_next_level() {
    let level = |name: &str| {
        let text = format!(
            "name = '{name}'\nroom = [{{ id = '{name}_room' }}]\nprop = [{{ id = '{name}', kind = 'switch', at = [1, 0] }}]"
        );
        compile(&Rules::standard(), &text)
    };
    let mut world = World::with_seats(level("first"), 0, 2);
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    for tick in 1..=40 {
        if tick == 21 {
            world = world.travel(level("second")).unwrap().world;
            recorder.begin_segment(&world).unwrap();
        }
        let controls = match tick {
            5 => vec![Control::Leave { seat: 1 }],
            10 => vec![Control::Join { seat: 1, player: PlayerId(9) }],
            _ => Vec::new(),
        };
        let pull = Command::verb(verbs::USE, world.content().props().next().unwrap());
        let inputs = [if tick % 15 == 0 { Input::default().with(pull) } else { Input::default() }];
        world.step(&inputs, &controls);
        recorder.record(&Frame::new(&world, &inputs, &controls)).unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("r.twr", recorder.finish().unwrap());
    sandbox.run(&words("view r.twr -o p.html"), 0);
    let script = r##"
        const seats = [2, 7, 12].map(tick => (type("timeline", tick), texts("#entities tr").map(row => row.slice(0, 2) + row.includes("gone"))));
        type("kind", "prop_changed", "change");
        const levels = ["End", "Home"].map(key => {
            press(key, $("events"));
            return [viewer.tick, $("level").textContent, texts("#room option")[1], texts("#chain p")[0]];
        });
        return [seats.map(String), levels];"##;
    let level = |tick: u32, name: &str| {
        json!([tick, name, format!("{name}_room"), format!("{name} last changed on tick {tick}, because:")])
    };
    let seats = ["p0false,p1false", "p0false,p1true", "p0false,p1false"];
    assert_eq!(in_browser(&sandbox, script), json!([seats, [level(30, "second"), level(15, "first")]]));
}
