//! Small levels that once gave a wrong result, each a folder of `tests/cases` with a script that says what is right.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tickwire_sim::*;

use crate::scenario::*;

fn read(case: &str, file: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/cases/{}/{file}", env!("CARGO_MANIFEST_DIR"), case.replace('_', "-")))
        .unwrap()
}

/// The script passes, and under rules 1, which old replays still need, it does not.
fn play(case: &str, players: u8) {
    let start = || Scenario::new(&read(case, "level.toml"), players);
    start().play(&read(case, "test.script"));
    assert!(catch_unwind(AssertUnwindSafe(|| _ = start().under_rules_1().play(&read(case, "test.script")))).is_err());
}

/// Each session is a level, a script and a number of players, and loads what the one before it saved.
fn play_sessions(case: &str, sessions: &[(&str, &str, u8)]) {
    let mut save: Option<SavedGame> = None;
    for &(level, script, players) in sessions {
        let content = compile(&Rules::standard(), &read(case, &format!("{level}.toml")));
        let world = match &save {
            Some(save) => World::load(content, save, (0..players.into()).map(PlayerId)).unwrap().world,
            None => World::with_seats(content, 0, players),
        };
        let bytes = Scenario::of(world).play(&read(case, &format!("{script}.script"))).world.save().unwrap().to_bytes();
        save = Some(SavedGame::from_bytes(&bytes).unwrap());
    }
}

macro_rules! cases {
    ($run:ident { $($(#[$doc:meta])* $name:ident: $how:expr,)* }) => {$(
        $(#[$doc])*
        #[test]
        fn $name() {
            $run(stringify!($name), $how);
        }
    )*};
}

cases!(play {
    /// A prop set into a ceiling shows from below.
    ceiling_button_sunk: 1,
    /// What a player put in a container outlives the container.
    container_removed: 1,
    /// A count draws on all the stacks of that item.
    count_across_stacks: 2,
    /// A dialogue ends when its speaker is gone.
    dialogue_speaker_removed: 1,
    /// An equipped item is still carried: for recipes, conditions and keys alike.
    equipped_tool: 1,
    /// A held body goes through a portal with its holder.
    held_through_portal: 1,
    /// Nobody is put down inside something solid, or gets past it that way.
    hide_exit_through_locked_door: 1,
    /// Two players who open one door on one tick leave it open, and spend one key.
    key_two_players_use: 2,
    /// A script runs whole or not at all, also for a player who has left.
    leave_skips_payment: 2,
    /// Any prop that can be used can be locked.
    lock_any_prop: 1,
    /// A menu's selection stays on its entry when others change the list.
    menu_shifts: 2,
    /// A script with no actor falls only on the players who meet its conditions.
    no_actor_script_freeloader: 2,
    /// What is dropped lands on the ground.
    pile_midair: 1,
    /// Dropping something never moves what was dropped earlier.
    pile_teleports: 1,
    /// A pressed plate that is removed fires `on_leave`, as a disabled one does.
    plate_removed_while_down: 1,
    /// Floors and ceilings block reach as walls do.
    reach_through_floor_down: 1,
    /// Whatever crosses a trigger sets it off, however it moves.
    slide_skips_trigger: 1,
    /// A station must be in sight.
    station_through_wall: 1,
    /// A `take` that cannot be paid stops the whole list of effects.
    take_fails_give_runs: 1,
    /// Nobody is put down inside something solid.
    teleport_into_wall: 1,
    /// Whatever crosses a trigger sets it off, at any speed.
    thrown_body_skips_tripwire: 1,
    /// Buying from a vendor that nobody has opened rolls its stock first.
    vendor_unopened_buy: 1,
});

cases!(play_sessions {
    /// Loading without a player is that player leaving.
    absent_live_gate: &[("level", "before", 2), ("level", "test", 1)],
    /// Loading without a player is that player leaving.
    absent_player_on_plate: &[("level", "before", 2), ("level", "test", 1)],
    /// Loaded rounds stay the item that they were.
    ammo_changed: &[("before", "before", 1), ("level", "test", 1)],
    /// An unedited save puts everyone back where they were.
    beside_crate: &[("level", "before", 1), ("level", "test", 1)],
    /// A body whose support was edited away falls.
    body_floats: &[("before", "before", 1), ("level", "test", 1)],
    /// Whatever an edit has satisfied fires on loading.
    counter_lowered: &[("before", "before", 1), ("level", "test", 1)],
    /// An unedited save changes no gate.
    disabled_live_gate: &[("level", "before", 1), ("level", "test", 1)],
    /// A save made on any tick plays on as the match would have.
    on_teleport_tick: &[("level", "before", 1), ("level", "test", 1)],
    /// A plate that an edit presses or releases fires its wires.
    plate_moved: &[("before", "before", 1), ("level", "test", 1)],
    /// Timers keep their time in seconds when the tick rate changes.
    tick_rate: &[("before", "before", 1), ("level", "test", 1)],
    /// A waiting stack comes back even if its pile has gone.
    waiting_stack_in_pile: &[("level", "before", 1), ("between", "between", 1), ("level", "test", 1)],
    /// A wire's count goes with the wire, not with its place in a list.
    wires_reordered: &[("before", "before", 1), ("level", "test", 1)],
});

#[test]
fn phase_in_condition() {
    let level = read("phase_in_condition", "level.toml");
    Scenario::new(&level, 1)
        .does("p0 attack enemy")
        .expect("fact safe 0")
        .does("p0 attack enemy")
        .expect("fact safe 1");
    assert_eq!(
        problems(&level.replace("cleared", "claered")),
        ["9: a spawner is never `claered`; did you mean `cleared`?"]
    );
}
