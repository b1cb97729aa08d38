//! Headless apps, each moved on a sixtieth of a second at a time.

mod assets;
mod matches;
mod rollback;

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use tickwire_bevy::api::{EventStatus, Level, LevelFile, Options};
use tickwire_bevy::*;

/// Whoever crosses the plate raises a ghost, and the button can be pressed 100 times.
const CRYPT: &str = r#"
room = [{ id = "crypt", spawn = [[0, 0], [0, 1]] }]
enemy = [{ id = "ghost", speed = 0.1, damage = 0 }]
prop = [
    { id = "plate", kind = "plate", at = [2.5, 1], size = [1, 0.2], outputs = "grave" },
    { id = "grave", kind = "spawner", at = [9, 9], enemy = "ghost" },
    { id = "button", kind = "switch", at = [-1, 0.5], momentary = true, spring_time = "1t", charges = 100 },
]
"#;

#[derive(Resource, Default)]
struct Heard {
    events: Vec<api::WorldEvent>,
    failures: Vec<String>,
}

fn listen(mut heard: ResMut<Heard>, mut events: MessageReader<WorldEvent>, mut failures: MessageReader<Failed>) {
    heard.events.extend(events.read().map(|event| event.0.clone()));
    heard.failures.extend(failures.read().map(|error| error.to_string()));
}

fn app_with(assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, TickwirePlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(16_666_667)))
        .init_resource::<Heard>()
        .add_systems(Last, listen);
    app
}

fn app() -> App {
    app_with(AssetPlugin::default())
}

fn crypt(app: &mut App) -> Handle<LevelAsset> {
    let level = Level::load(&Rules::standard(), &[LevelFile { path: "crypt.toml".into(), bytes: CRYPT.into() }]);
    app.world_mut().resource_mut::<Assets<LevelAsset>>().add(LevelAsset(level))
}

fn playing(players: &[u64]) -> Options {
    Options { players: players.into(), ..default() }
}

fn game(app: &mut App) -> Mut<'_, Match> {
    app.world_mut().resource_mut()
}

fn walk_east(app: &mut App, speed: f32) {
    for mut controls in app.world_mut().query::<&mut Controls>().iter_mut(app.world_mut()) {
        controls.move_x = speed;
    }
}

fn count(app: &mut App, kind: &str) -> usize {
    app.world_mut().query::<&Thing>().iter(app.world()).filter(|thing| thing.kind == kind).count()
}

fn heard(app: &App, name: &str, status: EventStatus) -> usize {
    app.world().resource::<Heard>().events.iter().filter(|it| it.name == name && it.status == status).count()
}

/// Every actor and prop of the world has one entity, which is where it is, and there is no other.
#[track_caller]
fn assert_mirrored(app: &mut App) {
    let mut shown: Vec<Vec3> = app
        .world_mut()
        .query_filtered::<&Transform, (With<Thing>, With<ChildOf>)>()
        .iter(app.world())
        .map(|it| it.translation)
        .collect();
    let mut scene = tickwire_sim::Scene::default();
    for pose in &scene.update(game(app).world().unwrap(), tickwire_sim::Fx::ONE, tickwire_sim::Fx::ZERO).poses {
        let [x, y, z] = [pose.position.x, pose.position.y, pose.position.z].map(|it| it.to_f64() as f32);
        let found = shown.iter().position(|at| at.distance(Vec3::new(x, z, -y)) < 0.1);
        shown.swap_remove(found.unwrap_or_else(|| panic!("no entity is at {pose:?}: {shown:?}")));
    }
    assert_eq!(shown, []);
}
