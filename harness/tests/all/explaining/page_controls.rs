//! Getting about the viewer's page: by address, keyboard and wheel, and in a small window. These need Chromium.

use serde_json::json;

use super::page::{in_browser, in_window, vault_page};

#[test]
#[ignore = "needs Chromium"]
fn the_address_follows_the_tick_and_opens_a_file_there() {
    let script = r##"
        const opened = [location.protocol, $("tick").value, history.length];
        for (let tick = 0; tick <= 250; tick++) type("timeline", tick);
        await pause(500);
        const followed = [location.hash, history.length === opened.pop()];
        location.hash = "#tick=7";
        await pause(500);
        return [...opened, ...followed, $("tick").value];"##;
    assert_eq!(
        in_window(&vault_page(), "1400,900", "#tick=42", script),
        json!(["file:", "42", "#tick=250", true, "7"])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_tick_box_takes_a_time_refuses_nonsense_and_is_left_alone_while_it_is_typed_in() {
    let script = r##"
        let next;
        window.requestAnimationFrame = callback => { next = callback; };
        $("play").click();
        $("tick").focus();
        $("tick").value = "0:0";
        for (let frame = 0; frame <= 50; frame++) next(frame * 20);
        const kept = $("tick").value;
        const typed = text => { $("tick").focus(); type("tick", text); press("Enter"); return [viewer.tick, $("tick").validity.valid]; };
        return [kept, ["0:02", "1.5s", "200", "soon"].map(typed), ["45:00", "1:00:00", "4,500"].map(text => parseTick(text, 60))];"##;
    let wanted = json!(["0:0", [[120, true], [90, true], [200, true], [200, false]], [162_000, 216_000, 4500]]);
    assert_eq!(in_browser(&vault_page(), script), wanted);
}

#[test]
#[ignore = "needs Chromium"]
fn space_and_the_arrows_work_from_every_control_and_events_and_the_map_have_keys() {
    let script = r##"
        const works = ["room", "fit", "labels", "kind", "events", "play", "back", "speed", "timeline"].map(id => {
            type("timeline", 10);
            $(id).focus();
            const isTaken = !press(" ") && viewer.isPlaying && !press("ArrowRight");
            return isTaken && !viewer.isPlaying && viewer.tick === 11;
        });
        type("kind", "refused", "change");
        $("events").focus();
        const ticks = ["Home", "ArrowDown", "ArrowDown", "ArrowUp", "End"].map(key => (press(key), viewer.tick));
        const selected = texts("#rows [aria-selected=true]");
        maps()[0].focus();
        const { x, scale } = viewer.camera;
        ["Escape", "+", "d", "ArrowDown"].forEach(key => press(key));
        const moved = [viewer.camera.x !== x, viewer.camera.scale > scale, viewer.chosen, $("chain").hidden];
        press("f");
        return [works.every(Boolean), ticks, selected, moved, viewer.camera.scale === scale];"##;
    let last = "4 p0 craft craft_9mm: refused, wrong_station";
    assert_eq!(in_browser(&vault_page(), script), json!([true, [1, 3, 4, 3, 4], [last], [true, true, 0, false], true]));
}

#[test]
#[ignore = "needs Chromium"]
fn zoom_follows_how_far_the_wheel_turns_a_resize_keeps_the_view_and_an_event_is_brought_into_it() {
    let script = r##"
        const { camera } = viewer, fitted = camera.scale;
        const zoom = deltaY => { const before = camera.scale; maps()[0].dispatchEvent(new WheelEvent("wheel", { deltaY })); return camera.scale / before; };
        const zooms = [zoom(-2), zoom(-100)].map(factor => factor.toFixed(3));
        camera.x += 1e5;
        const view = JSON.stringify(camera);
        dispatchEvent(new Event("resize"));
        const away = [JSON.stringify(camera) === view, drawn("door.vault").length];
        type("search", "door.vault is open");
        press("Home", $("events"));
        const back = drawn("door.vault").length;
        $("fit").click();
        return [zooms, away, back, camera.scale === fitted];"##;
    assert_eq!(in_browser(&vault_page(), script), json!([["1.004", "1.200"], [true, 0], 1, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_refusals_reason_is_whole_in_a_small_window() {
    let script = r##"
        type("kind", "refused", "change");
        const edge = $("events").getBoundingClientRect().left + $("events").clientWidth;
        const isWhole = reason => {
            const [own, row] = [reason, reason.closest("[data-row]")].map(it => it.getBoundingClientRect());
            return reason.scrollWidth <= reason.clientWidth && own.right <= edge && own.bottom <= row.bottom;
        };
        return [[...document.querySelectorAll("#rows em")].map(isWhole), document.body.scrollWidth <= innerWidth];"##;
    assert_eq!(in_window(&vault_page(), "800,600", "", script), json!([[true, true, true], true]));
}
