use tickwire_sim::*;

use crate::scenario::*;

const HALL: &str = "
room = [{ id = 'hall', spawn = [[0, 0]], solids = [{ from = [-9, 1], to = [9, 1.2] }] }, { id = 'cellar' }]
prop = [
    { id = 'edge', kind = 'switch', room = 'hall', at = [-2.5, 0] },
    { id = 'far', kind = 'switch', room = 'hall', at = [2.51, 0] },
    { id = 'wide', kind = 'switch', room = 'hall', at = [0, -4], size = [1, 4] },
    { id = 'walled', kind = 'switch', room = 'hall', at = [0, 2] },
    { id = 'sunk', kind = 'switch', room = 'hall', at = [0, 1.1] },
    { id = 'below', kind = 'switch', room = 'cellar', at = [0, 0] },
    { id = 'remote', kind = 'switch', room = 'hall', at = [1, 0], activation = 'indirect' },
    { id = 'asleep', kind = 'switch', room = 'hall', at = [1, 0], enabled = false },
    { id = 'once', kind = 'switch', room = 'hall', at = [1, 0], charges = 1 },
    { id = 'mat', kind = 'plate', room = 'hall', at = [0, -2] },
    { id = 'altar', kind = 'plain', room = 'hall', at = [5, 0], verbs = ['inspect', { verb = 'Pray', label = 'Kneel', priority = 'high', range = 6, outputs = ['remote'] }] },
]";

#[test]
fn reach_runs_to_the_nearest_point_in_the_same_room_whichever_way_one_faces() {
    let mut game = Scenario::new(HALL, 1);
    game.does("p0 use edge").does("p0 use wide").is_refused("p0 use far", Refusal::OutOfReach);
    game.is_refused("p0 use below", Refusal::OutOfReach);
}

#[test]
fn a_wall_hides_what_is_behind_it_but_not_what_is_set_into_it() {
    Scenario::new(HALL, 1).is_refused("p0 use walled", Refusal::OutOfSight).does("p0 use sunk");
}

#[test]
fn only_action_props_take_commands() {
    Scenario::new(HALL, 1)
        .is_refused("p0 use remote", Refusal::NotSupported)
        .is_refused("p0 use mat", Refusal::NotSupported);
}

#[test]
fn the_checks_come_in_their_stated_order() {
    let mut game = Scenario::new(HALL, 1);
    let nothing = Request::new(P0, verbs::TALK, PropId::NONE);
    assert_eq!(game.world.check(&nothing), Err(Refusal::NoTarget));
    game.is_refused("p0 talk far", Refusal::NotSupported).is_refused("p0 use asleep", Refusal::Disabled);
    game.does("p0 use once").is_refused("p0 use once", Refusal::Depleted);
    game.walk(0, -1, 0, 60).is_refused("p0 use once", Refusal::OutOfReach);
}

#[test]
fn each_refusal_has_an_outcome_a_name_and_a_message() {
    let outcomes = [Refusal::Locked, Refusal::OutOfReach, Refusal::NotSupported].map(Refusal::outcome);
    assert_eq!(outcomes, [Outcome::Failed, Outcome::Denied, Outcome::NotSupported]);
    assert_eq!((Refusal::Locked.name(), Refusal::Locked.to_string().as_str()), ("locked", "It is locked."));
}

#[test]
fn options_give_labels_in_order_of_priority_with_the_reason_when_disabled() {
    let mut game = Scenario::new(HALL, 1);
    let options = game.world.options(P0, game.prop("altar").id());
    let seen: Vec<_> = options.iter().map(|c| (c.offer.label, c.offer.priority, c.offer.mode, c.refusal)).collect();
    assert_eq!(
        seen,
        [
            ("Kneel", Priority::High, Mode::Press, None),
            ("inspect", Priority::Normal, Mode::Press, Some(Refusal::OutOfReach))
        ]
    );
    game.does("p0 pray altar").expect("remote is on");
}

#[test]
fn a_command_that_is_not_one_is_refused_as_malformed() {
    let mut game = Scenario::new(HALL, 1);
    let mut trailing = Input::default().with(Command::Cancel);
    trailing.0[31] = 1;
    for input in [Input([0xff; 32]), trailing] {
        game.step(&[input], &[]);
        game.expect("p0 refused malformed");
    }
}

struct Always(Verdict);

impl Authority for Always {
    fn judge(&self, _: &View, _: ActorId, _: &Command) -> Verdict {
        self.0
    }
}

#[test]
fn an_authority_can_skip_the_built_in_checks_but_never_the_gate() {
    let judged = |verdict| Scenario::with_rules(&game().authority(Always(verdict)).build().unwrap(), HALL, 1);
    judged(Verdict::Allowed).does("p0 use below").does("p0 use once").is_refused("p0 use once", Refusal::Depleted);
    judged(Verdict::Denied).is_refused("p0 use edge", Refusal::Denied);
    judged(Verdict::Unavailable).does("p0 use edge").is_refused("p0 use far", Refusal::OutOfReach);
}

const TIRED: Refusal = Refusal::Game { name: "tired", message: "Not now." };

/// Resets any prop, on even ticks.
struct Kick;

impl Verb for Kick {
    fn offer<'a>(&'a self, _: &'a View, request: &Request) -> Option<Offer<'a>> {
        Some(Offer::new(request.verb, "Kick"))
    }

    fn gate(&self, view: &View, _: &Request) -> Result<(), Refusal> {
        TIRED.unless(view.tick().is_multiple_of(2))
    }

    fn act(&self, ctx: &mut Ctx<'_>, request: &Request) {
        ctx.signal(request.target, Action::Reset, 0);
    }
}

#[test]
fn a_game_adds_replaces_and_removes_verbs() {
    let rules = game().verb("kick", Kick).verb("talk", Kick).without_verb("pray").build().unwrap();
    let mut game = Scenario::with_rules(&rules, HALL, 1);
    game.does("p0 use edge")
        .does("p0 kick edge")
        .expect("edge is off")
        .is_refused("p0 kick edge", TIRED)
        .does("p0 talk edge");
    game.is_refused("p0 pray altar", Refusal::NotSupported);
    assert_eq!(game.world.options(P0, game.prop("edge").id()).len(), 3);
}

#[test]
fn of_players_grabbing_one_thing_the_seat_whose_turn_it_is_gets_it() {
    let level = "item = [{ id = 'gem' }]\nprop = [{ id = 'gem', kind = 'pickup', at = [1, 0], item = 'gem' }]";
    for tick in 1..=6 {
        let mut game = Scenario::new(level, 3);
        game.wait(tick - 1).is_refused("p0 use gem; p1 use gem; p2 use gem", Refusal::Depleted);
        (0..3).for_each(|seat| _ = game.expect(&format!("p{seat} has gem {}", u8::from(seat == tick % 3))));
    }
}

#[test]
fn an_events_identity_does_not_shift_when_another_player_acts() {
    let level =
        "prop = [{ id = 'edge', kind = 'switch', at = [1, 0] }, { id = 'other', kind = 'switch', at = [1, 0] }]";
    let ids = |lines| {
        let mut game = Scenario::new(level, 2);
        EventId::of(game.does(lines).world.events()).into_iter().filter(|id| id.origin == Some(P0)).collect::<Vec<_>>()
    };
    assert_eq!(ids("p0 use edge"), ids("p0 use edge; p1 use other"));
    assert_eq!(ids("p0 use edge").len(), 3);
}

#[test]
fn a_prop_set_into_a_wall_shows_only_on_its_own_side() {
    for (at, result) in [
        ("1", Ok(())),
        ("1.4", Ok(())),
        ("1.6", Err(Refusal::OutOfSight)),
        ("2", Err(Refusal::OutOfSight)),
        ("2.05", Err(Refusal::OutOfSight)),
    ] {
        let level = format!(
            "room = [{{ id = 'r', solids = [{{ from = [1, -5], to = [2, 5] }}] }}]\nprop = [{{ id = 's', kind = 'switch', at = [{at}, 0], size = [0.2, 0.2] }}]"
        );
        assert_eq!(Scenario::new(&level, 1).act("p0 use s"), result, "{at}");
    }
}

#[test]
fn sight_runs_along_a_wall_but_not_down_the_seam_between_two() {
    let south = "{ from = [1, -5], to = [1.2, 0] }";
    let level = |solids: &str| {
        format!("room = [{{ id = 'r', solids = [{solids}] }}]\nprop = [{{ id = 's', kind = 'switch', at = [2, 0] }}]")
    };
    Scenario::new(&level(south), 1).does("p0 use s");
    Scenario::new(&level(&format!("{south}, {}", south.replace("-5", "5"))), 1)
        .is_refused("p0 use s", Refusal::OutOfSight);
}

#[test]
fn sight_does_not_run_between_a_door_and_its_wall_however_near_the_seam_an_actor_stands() {
    for y in ["4.9999999995", "4.9999999998", "5", "5.0000000002", "5.0000000005", "5.0000000007"] {
        let level = |door: &str| {
            format!(
                "room = [{{ id = 'r', spawn = [[0.6, {y}]], solids = [{{ from = [1, 5], to = [2, 9] }}] }}]
                prop = [{{ id = 's', kind = 'switch', at = [2.8, 5], size = [1, 1] }}, {{ id = 'd', kind = 'door', at = [1.5, 4.5], {door} }}]"
            )
        };
        Scenario::new(&level("locked = true"), 1).is_refused("p0 use s", Refusal::OutOfSight);
        if y < "5.0000000005" {
            Scenario::new(&level("open = true"), 1).does("p0 use s");
        }
    }
}

#[test]
fn reach_is_checked_before_sight_sight_before_blocks_and_blocks_before_the_targets_state() {
    let mut game = Scenario::new(&format!("player = {{ health = 1, respawn = 0 }}{HALL}"), 2);
    game.does("p0 use once").does("p1 attack p0").walk(1, -1, 0, 60);
    game.is_refused("p1 use walled", Refusal::OutOfReach).is_refused("p0 use far", Refusal::OutOfReach);
    game.is_refused("p0 use walled", Refusal::OutOfSight);
    game.is_refused("p0 use once", Refusal::Dead).is_refused("p0 use asleep", Refusal::Dead);
}

#[test]
fn options_depend_on_who_asks_and_on_the_targets_state_and_give_its_input_mode() {
    let level = "item = [{ id = 'key' }]
        prop = [{ id = 'key', kind = 'pickup', at = [0, 1], item = 'key' }, { id = 'd', kind = 'door', at = [2, 0], key = 'key', input = 'double_tap' }]";
    let options = |game: &Scenario| {
        [0, 1].map(|seat| {
            let top = game.world.options(game.actor(seat), game.prop("d").id())[0];
            (top.offer.mode, top.refusal)
        })
    };
    let mut game = Scenario::new(level, 2);
    game.does("p0 use key").is_refused("p1 use d", Refusal::Locked);
    assert_eq!(options(&game), [(Mode::DoubleTap, None), (Mode::DoubleTap, Some(Refusal::Locked))]);
    game.does("p0 use d");
    assert_eq!(options(&game), [(Mode::DoubleTap, None); 2]);
}

#[test]
fn an_authority_judges_every_sort_of_command_by_who_gives_it() {
    struct Favourite;
    impl Authority for Favourite {
        fn judge(&self, _: &View, actor: ActorId, command: &Command) -> Verdict {
            match command {
                Command::Close => Verdict::Unavailable,
                _ if actor == P0 => Verdict::Allowed,
                _ => Verdict::Denied,
            }
        }
    }
    let level = format!("recipe = [{{ id = 'nap' }}]{HALL}");
    let mut game = Scenario::with_rules(&game().authority(Favourite).build().unwrap(), &level, 2);
    for command in ["use edge", "craft nap", "attack p0", "reload", "traverse", "throw", "cancel"] {
        game.is_refused(&format!("p1 {command}"), Refusal::Denied);
    }
    game.does("p1 close").does("p0 use walled").walk(0, -1, 0, 60).does("p0 attack p1").expect("p1 health 75");
}

#[test]
fn a_level_can_change_the_reach() {
    Scenario::new(&format!("player.reach = 2.51{HALL}"), 1).does("p0 use far");
    Scenario::new(&format!("player.reach = 2.49{HALL}"), 1).is_refused("p0 use edge", Refusal::OutOfReach);
}

#[test]
fn every_query_that_foretells_a_command_heeds_the_authority() {
    let level =
        "room = [{ id = 'r', spawn = [[0, 0], [-9, 0]], solids = [{ from = [1, -5], to = [1.2, 5], top = 1 }] }]
        recipe = [{ id = 'nap' }]
        prop = [{ id = 's', kind = 'switch', at = [0, 1], input = { hold = 9 } }]";
    let (denied, busy, far) = (Err(Refusal::Denied), Err(Refusal::Busy), Err(Refusal::OutOfReach));
    for (verdict, expected) in
        [(Verdict::Denied, [denied; 3]), (Verdict::Allowed, [Ok(()); 3]), (Verdict::Unavailable, [busy, far, Ok(())])]
    {
        let mut game = Scenario::with_rules(&game().authority(Always(verdict)).build().unwrap(), level, 2);
        _ = game.act("p0 use s");
        let foretold = [
            game.world.can_craft(P0, game.world.content().find_recipe("nap").unwrap()).status(),
            game.world.can_attack(P0, game.actor(1).into()),
            game.world.can_traverse(P0).map(drop),
        ];
        let ended = ["p0 craft nap", "p0 attack p1", "p0 traverse"].map(|command| game.act(command));
        assert_eq!((foretold, ended), (expected, expected), "{verdict:?}");
    }
}
