//! `view`. The tests that open its page need Chromium, on the path or named by `CHROMIUM`, so they are ignored by default.

use std::process::Command;

use serde_json::{Value as Json, json};

use crate::cli::{RUN_VAULT, Sandbox, words};

/// Helpers for a test's script, which ends by giving its result.
const PRELUDE: &str = r##"
const $ = id => document.getElementById(id), texts = query => [...document.querySelectorAll(query)].map(it => it.textContent);
const type = (id, value, kind = "input") => { $(id).value = value; $(id).dispatchEvent(new Event(kind)); };
const maps = () => [...document.querySelectorAll("figure canvas")];
const pixels = (canvas, [r, g, b]) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    .filter((value, at, all) => at % 4 == 0 && value == r && all[at + 1] == g && all[at + 2] == b).length;
const press = (key, target = document.activeElement) =>
    target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
const drawn = name => viewer.sides[0].map.drawn.filter(it => it.entity.name === name);
const clickOn = ({ x, y }) => ["pointerdown", "pointerup"].forEach(kind => {
    const { left, top } = maps()[0].getBoundingClientRect();
    maps()[0].dispatchEvent(new PointerEvent(kind, { clientX: left + x, clientY: top + y }));
});
"##;

pub fn in_browser(sandbox: &Sandbox, script: &str) -> Json {
    in_window(sandbox, "1400,900", "", script)
}

/// Opens `p.html` from its file with a script added, and gives what that returns.
pub fn in_window(sandbox: &Sandbox, size: &str, fragment: &str, script: &str) -> Json {
    let page = String::from_utf8(sandbox.read("p.html")).unwrap();
    let watch = "<script>const faults = []; onerror = fault => { faults.push(fault); };</script></head>";
    let test = format!(
        "<script>{{ {PRELUDE} (async () => {{ {script} }})().catch(fault => void faults.push(fault.stack)).then(result =>
            document.body.textContent = 'RESULT' + encodeURIComponent(JSON.stringify({{ result, faults }})) + ' '); }}</script></body>"
    );
    let path = sandbox.write("test.html", page.replacen("</head>", watch, 1).replacen("</body>", &test, 1));
    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(words(
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
         --disable-sync --virtual-time-budget=20000 --dump-dom",
    ));
    // Chromium will not start as root with its sandbox on.
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|user| user.stdout == b"0\n");
    browser
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", path.with_file_name("profile").display()));
    let output = browser
        .args([format!("--window-size={size}"), format!("file://{}{fragment}", path.display())])
        .output()
        .expect("Chromium is on the path, or CHROMIUM names it");
    let dom = String::from_utf8_lossy(&output.stdout);
    let encoded =
        dom.split_once("<body>RESULT").unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).1;
    let mut parts = encoded.split(' ').next().unwrap().split('%');
    let mut bytes = parts.next().unwrap().as_bytes().to_vec();
    for part in parts {
        bytes.push(u8::from_str_radix(&part[..2], 16).unwrap());
        bytes.extend(part[2..].bytes());
    }
    let mut answer: Json = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(answer["faults"], json!([]));
    answer["result"].take()
}

pub fn vault_page() -> Sandbox {
    let sandbox = Sandbox::with_vault();
    sandbox.run(&words(&format!("{RUN_VAULT} --record r.twr")), 0);
    sandbox.run(&words("view r.twr -o p.html"), 0);
    sandbox
}

const HOSTILE: &str = "</script><img/src=x/onerror=faults.push(1)><!--/*data*/&amp;";

fn hostile_page() -> Sandbox {
    let sandbox = Sandbox::new();
    let level = format!(
        "name = '{HOSTILE}'\nroom = [{{ id = '{HOSTILE}' }}]\nprop = [{{ id = '{HOSTILE}', kind = 'switch', at = [1, 0] }}]"
    );
    sandbox.write("l.toml", level);
    sandbox.run(&words("run l.toml --bots 1 --ticks 60 --record r.twr"), 0);
    sandbox.run(&words("view r.twr -o p.html"), 0);
    sandbox
}

#[test]
fn the_page_loads_nothing_and_has_no_markup_from_a_level() {
    let [plain, hostile] =
        [vault_page(), hostile_page()].map(|sandbox| String::from_utf8(sandbox.read("p.html")).unwrap());
    assert_eq!(plain.matches('<').count(), hostile.matches('<').count());
    assert!(
        hostile.contains("onerror")
            && !["http:", "https:", " src=", " href=", "url("].iter().any(|it| plain.contains(it))
    );
}

#[test]
fn a_cut_or_damaged_replay_is_shown_as_far_as_it_is_good_and_only_damage_fails() {
    let sandbox = vault_page();
    let mut replay = sandbox.read("r.twr");
    sandbox.write("cut.twr", &replay[..replay.len() - 300]);
    *replay.iter_mut().nth_back(300).unwrap() ^= 1;
    sandbox.write("damaged.twr", replay);
    for (name, status, note) in [("cut", 0, "cut short after tick"), ("damaged", 2, "is damaged")] {
        assert!(sandbox.run(&["view", &format!("{name}.twr")], status).1.contains(note));
        assert!(String::from_utf8(sandbox.read(&format!("{name}.html"))).unwrap().contains(note));
    }
    assert!(sandbox.run(&words("view r.twr -o r.twr"), 2).1.contains("would destroy it"));
    assert!(sandbox.run(&words("view vault.toml"), 2).1.contains("a level and not a replay or a desync report"));
}

#[test]
#[ignore = "needs Chromium"]
fn scrubbing_moves_the_players_lights_the_wires_and_changes_the_props() {
    let script = r##"
        const at = tick => { type("timeline", tick); return [maps()[0].getAttribute("aria-label"), pixels(maps()[0], [255, 201, 77]) > 50]; };
        const wires = [at(5), at(10), at(50), at(200)];
        const places = [100, 160, 300].map(tick => (at(tick), texts("#entities td")[1].replaceAll("\u00a0", " ")));
        type("search", "DOOR.VAULT open");
        document.querySelector("#rows div").dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
        const chosen = [$("tick").value, texts("#entities tr")[0]];
        $("back").click();
        return { wires, places, chosen, before: [$("tick").value, texts("#entities tr")[0]] };"##;
    let seen = in_browser(&vault_page(), script);
    let lit = |wires: &str| json!([format!("Map. Lit wires: {wires}."), wires != "none"]);
    let late =
        "lever.north to gate.vault, lever.south to gate.vault, lever.south to door.closet, gate.vault to door.vault";
    assert_eq!(seen["wires"], json!([lit("none"), lit("lever.north to gate.vault"), lit(late), lit("none")]));
    assert_eq!(seen["places"], json!(["hall 0.1, 0.0", "hall 4.1, 0.0", "hall 8.0, 0.0"]));
    assert!(seen["chosen"][0] == "50" && seen["chosen"][1].as_str().unwrap().ends_with("open, opening"), "{seen}");
    assert!(seen["before"][0] == "49" && seen["before"][1].as_str().unwrap().ends_with("closed"), "{seen}");
}

#[test]
#[ignore = "needs Chromium"]
fn it_plays_at_the_tick_rate_and_events_can_be_filtered() {
    let script = r##"
        let next;
        window.requestAnimationFrame = callback => { next = callback; };
        $("play").click();
        for (let frame = 0; frame <= 100; frame++) next(frame * 20.001);
        const played = [$("tick").value, $("play").textContent];
        type("kind", "refused", "change");
        const refused = texts("#rows div");
        type("search", "p1");
        return { played, refused, narrowed: texts("#rows div") };"##;
    let seen = in_browser(&vault_page(), script);
    assert_eq!(seen["played"], json!(["120", "Pause"]));
    let refused = [
        "1 p0 use door.closet: refused, locked",
        "3 p1 use pickup.die: refused, depleted",
        "4 p0 craft craft_9mm: refused, wrong_station",
    ];
    assert_eq!(json!([seen["refused"], seen["narrowed"]]), json!([refused, [refused[1]]]));
}

#[test]
#[ignore = "needs Chromium"]
fn text_from_a_level_stays_text() {
    let script = r##"return [document.images.length, $("level").textContent, texts("#room option")[1], texts("#rows div").join()];"##;
    let seen = in_browser(&hostile_page(), script);
    assert_eq!(seen.as_array().unwrap()[..3], [json!(0), json!(HOSTILE), json!(HOSTILE)]);
    assert!(seen[3].as_str().unwrap().contains(HOSTILE));
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_opens_on_its_tick_with_both_sides_and_the_difference_marked() {
    let sandbox = Sandbox::new();
    let desync = &sandbox.json(&words("demo --ticks 200 --peers 3 --plant-desync 77"), 1)["desync"];
    sandbox.run(&["view", desync["report"].as_str().unwrap(), "-o", "p.html"], 0);
    let script = r##"
        const ringed = () => maps().map(map => pixels(map, [255, 122, 133]) > 30);
        const opened = [$("tick").value, texts("figcaption"), texts("#differences td").slice(0, 2), ringed()];
        $("back").click();
        return [...opened, ringed()];"##;
    let wanted = json!([
        "77",
        ["peer 0", "peer 2 departs from a clean run"],
        [desync["record"], desync["field"]],
        [true, true],
        [false, false]
    ]);
    assert_eq!(in_browser(&sandbox, script), wanted);
}

#[test]
#[ignore = "needs Chromium"]
fn an_hours_replay_makes_a_small_page_with_few_elements_that_ends_where_the_match_did() {
    let sandbox = Sandbox::new();
    let end = sandbox.json(&words("run builtin --bots 4 --ticks 216000 --record r.twr --state"), 0);
    assert!(sandbox.json(&words("view r.twr -o p.html"), 0)["bytes"].as_u64() < Some(5_000_000));
    let script = r##"
        type("kind", "*", "change");
        type("timeline", 216000);
        return [$("matches").value.replace(",", ""), document.querySelectorAll("*").length, texts("#rows span").at(-1), texts("#entities td")[1]];"##;
    let seen = in_browser(&sandbox, script);
    let number = |text: &str| text.trim_matches(',').parse::<f64>().unwrap();
    assert!(number(seen[0].as_str().unwrap()) > 30_000.0 && seen[1].as_u64() < Some(400), "{seen}");
    assert!(number(seen[2].as_str().unwrap()) > 215_000.0, "{seen}");
    let place: Vec<&str> = seen[3].as_str().unwrap().split('\u{a0}').collect();
    assert_eq!(end["players"][0]["room"], place[0]);
    assert!(
        (0..2)
            .all(|axis| (end["players"][0]["position"][axis].as_f64().unwrap() - number(place[1 + axis])).abs() < 0.06)
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_map_of_4000_by_4000_tiles_is_drawn_whole_and_each_tile_is_in_its_place() {
    let sandbox = Sandbox::new();
    let row = |y: usize| format!("'{}',", if y < 2000 { ["#...", ".#.."][y % 2] } else { "#..." }.repeat(1000));
    let rows: String = (0..4000).map(row).collect();
    sandbox.write("l.toml", format!("room = [{{ id = 'r', spawn = [[2.5, 2.5]], tiles = [{{ rows = [{rows}] }}] }}]"));
    sandbox.run(&words("run l.toml --ticks 2 --record r.twr"), 0);
    assert!(sandbox.json(&words("view r.twr -o p.html"), 0)["bytes"].as_u64() < Some(3_000_000));
    let script = r##"
        const [map] = maps(), quarterWall = pixels(map, [51, 61, 75]);
        const isWall = (x, y) => {
            const [dx, dy] = viewer.timeline.rooms[0].shift;
            Object.assign(viewer.camera, { x: x * 100 + 50 + dx, y: y * 100 + 50 + dy, scale: 0.2 });
            viewer.draw();
            return map.getContext("2d").getImageData(map.width / 2, map.height / 2, 1, 1).data[0] === 0x46;
        };
        return [quarterWall > 200000, [[0, 3999], [1, 3999], [3997, 3998], [3996, 3998], [3996, 0], [3997, 0]].map(at => isWall(...at))];"##;
    assert_eq!(in_browser(&sandbox, script), json!([true, [true, false, true, false, true, false]]));
}
