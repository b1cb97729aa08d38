//! Inside a game's own bevy_ggrs session.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bevy_ggrs::ggrs::{self, DesyncDetection, NonBlockingSocket};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers, RollbackFrameCount};
use tickwire_bevy::ggrs::{LocalTickInputs, StepSystems, TickInput, TickwireGgrsPlugin};

use super::*;

/// The game has a byte of its own.
type Config = GgrsConfig<(u8, TickInput), ()>;

#[derive(Resource, Default)]
struct Mismatches(usize);

fn read_inputs(mut commands: Commands, players: Res<LocalPlayers>, mut inputs: LocalTickInputs) {
    commands.insert_resource(LocalInputs::<Config>(players.0.iter().map(|&it| (it, (7, inputs.take(it)))).collect()));
}

fn ggrs_app(locals: &[u64]) -> App {
    let mut app = app();
    let level = crypt(&mut app);
    app.add_plugins((GgrsPlugin::<Config>::default(), TickwireGgrsPlugin::<Config> { input: |input| input.1 }))
        .add_systems(ReadInputs, read_inputs)
        .init_resource::<Mismatches>()
        .add_observer(|_: On<SyncTestMismatch>, mut mismatches: ResMut<Mismatches>| mismatches.0 += 1)
        .insert_resource(Start::in_rollback(level, 2, playing(locals)));
    app.update();
    app
}

fn builder() -> SessionBuilder<Config> {
    SessionBuilder::new().with_num_players(2).unwrap()
}

fn sync_test() -> App {
    let mut app = ggrs_app(&[0, 1]);
    app.insert_resource(Session::SyncTest(builder().with_check_distance(7).start_synctest_session().unwrap()));
    app
}

fn press(app: &mut App, player: u64, times: u32) {
    let button = game(app).find("button").unwrap();
    for _ in 0..times {
        game(app).interact(player, "use", button).unwrap();
    }
}

fn presses(app: &mut App) -> u32 {
    let game = game(app);
    let world = game.world().unwrap();
    100 - world.prop(world.content().find_prop("button").unwrap()).unwrap().charges_left().unwrap()
}

#[test]
fn it_passes_the_sync_test() {
    let mut app = sync_test();
    press(&mut app, 1, 5);
    for frame in 0..200 {
        walk_east(&mut app, if (20..80).contains(&frame) { 1.0 } else { 0.0 });
        app.update();
    }
    assert_eq!((app.world().resource::<Mismatches>().0, app.world().resource::<RollbackFrameCount>().0), (0, 200));
    assert_eq!(
        (presses(&mut app), count(&mut app, "enemy"), heard(&app, "spawned", EventStatus::Confirmed)),
        (5, 1, 1)
    );
    assert_eq!(app.world().resource::<Heard>().failures, [""; 0]);
    assert_mirrored(&mut app);
}

#[test]
fn the_world_is_in_the_checksum() {
    let mut app = sync_test();
    let once = |mut game: ResMut<Match>, frame: Res<RollbackFrameCount>, mut runs: Local<u32>| {
        *runs += u32::from(frame.0 == 30);
        if frame.0 == 30 && *runs == 3 {
            game.stepper().unwrap().step(&[]);
        }
    };
    app.add_systems(GgrsSchedule, once.after(StepSystems));
    (0..60).for_each(|_| app.update());
    assert!(app.world().resource::<Mismatches>().0 > 0);
}

#[test]
fn another_frame_rate_than_the_level_s_is_an_error() {
    let mut app = sync_test();
    app.insert_resource(RollbackFrameRate(30));
    (0..10).for_each(|_| app.update());
    assert!(matches!(&app.world().resource::<Heard>().failures[..], [only] if only.contains("is 30")));
}

#[test]
fn other_players_than_the_session_s_are_an_error() {
    let mut app = ggrs_app(&[0, 1]);
    app.insert_resource(Session::SyncTest(builder().with_num_players(3).unwrap().start_synctest_session().unwrap()));
    (0..10).for_each(|_| app.update());
    let failures = &app.world().resource::<Heard>().failures;
    assert!(matches!(&failures[..], [count, local] if count.contains("has 3") && local.contains("2 as a local")));
}

type Queue = Arc<Mutex<VecDeque<ggrs::Message>>>;

struct Pipe(Queue, Queue);

impl NonBlockingSocket<()> for Pipe {
    fn send_to(&mut self, message: &ggrs::Message, (): &()) {
        self.0.lock().unwrap().push_back(message.clone());
    }

    fn receive_all_messages(&mut self) -> Vec<((), ggrs::Message)> {
        self.1.lock().unwrap().drain(..).map(|message| ((), message)).collect()
    }
}

#[test]
fn two_apps_run_each_command_once_through_stalls_and_rollbacks() {
    let queues: [Queue; 2] = default();
    let mut apps = [0, 1].map(|me| {
        let mut app = ggrs_app(&[me as u64]);
        let builder = builder().with_desync_detection_mode(DesyncDetection::On { interval: 1 });
        let builder =
            builder.add_player(PlayerType::Local, me).unwrap().add_player(PlayerType::Remote(()), 1 - me).unwrap();
        let session = builder.start_p2p_session(Pipe(queues[me].clone(), queues[1 - me].clone())).unwrap();
        app.insert_resource(Session::P2P(session));
        app
    });
    for turn in 0..400 {
        // The second app misses turns, so the first predicts and then stalls.
        for (me, app) in apps.iter_mut().enumerate().filter(|&(me, _)| me == 0 || turn % 30 < 15 || turn > 300) {
            if turn % 30 == 12 && turn < 300 {
                press(app, me as u64, 3 - me as u32);
            }
            app.update();
            let Session::P2P(session) = &mut *app.world_mut().resource_mut::<Session<Config>>() else { unreachable!() };
            assert!(!session.events().any(|event| matches!(event, GgrsEvent::DesyncDetected { .. })));
        }
    }
    for app in &mut apps {
        assert_eq!(heard(app, "succeeded", EventStatus::Confirmed) + heard(app, "refused", EventStatus::Confirmed), 50);
        assert_eq!(app.world().resource::<Heard>().failures, [""; 0]);
    }
    assert_eq!(presses(&mut apps[0]), presses(&mut apps[1]));
}
