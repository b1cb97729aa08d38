//! A small 3D game: `keep`, `keep host 127.0.0.1:7777` or `keep join 127.0.0.1:7777`. WASD walks, E uses and F strikes.

use bevy::prelude::*;
use tickwire_bevy::api::Options;
use tickwire_bevy::*;

fn main() {
    let assets = AssetPlugin { file_path: concat!(env!("CARGO_MANIFEST_DIR"), "/examples/assets").into(), ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(assets), TickwirePlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.05, 0.06, 0.09)))
        .add_systems(Startup, begin)
        .add_observer(draw_room)
        .add_observer(draw_thing)
        .add_systems(
            Update,
            ((steer, strike).before(TickwireSystems), (animate, follow, prompt).after(TickwireSystems)),
        )
        .run();
}

fn begin(mut commands: Commands, assets: Res<AssetServer>) {
    let level = assets.load("keep.toml");
    let options = |player: u64, udp: &str| Options { players: vec![player], udp: udp.into(), ..default() };
    commands.insert_resource(match &std::env::args().collect::<Vec<_>>()[..] {
        [_, way, address] if way == "host" => Start::host(level, options(0, address)),
        [_, way, address] if way == "join" => Start::join(address, options(std::process::id().into(), "127.0.0.1:0")),
        _ => Start::alone(level),
    });
    commands.spawn(Camera3d::default());
    let sun = Transform::from_xyz(-2.0, 6.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() }, sun));
    commands.spawn((
        Text::default(),
        Node { left: px(16), bottom: px(16), position_type: PositionType::Absolute, ..default() },
    ));
}

/// A box that stands on a point.
fn block(assets: &AssetServer, size: Vec3, at: Vec3, colour: Color) -> impl Bundle {
    let mesh = Mesh::from(Cuboid::from_size(size)).translated_by(Vec3::Y * size.y / 2.0);
    (
        Mesh3d(assets.add(mesh)),
        MeshMaterial3d::<StandardMaterial>(assets.add(colour.into())),
        Transform::from_translation(at),
    )
}

fn draw_room(added: On<Add, Room>, mut commands: Commands, rooms: Query<&Room>, assets: Res<AssetServer>) -> Result {
    let mut entity = commands.entity(added.entity);
    entity.insert(Visibility::default());
    entity.with_child(block(&assets, Vec3::new(200.0, 1.0, 200.0), Vec3::NEG_Y, Color::srgb(0.25, 0.32, 0.25)));
    for solid in &rooms.get(added.entity)?.solids {
        let [from, to] = [0, 2].map(|corner| position(solid.corners[corner]));
        let size = (to - from).abs().with_y(to.y - solid.bottom);
        entity.with_child(block(&assets, size, from.midpoint(to).with_y(solid.bottom), Color::srgb(0.55, 0.56, 0.62)));
    }
    Ok(())
}

fn draw_thing(
    added: On<Add, Thing>,
    mut commands: Commands,
    things: Query<&Thing>,
    assets: Res<AssetServer>,
) -> Result {
    let thing = things.get(added.entity)?;
    let colour = match &*thing.kind {
        "player" => Color::srgb(0.2, 0.55, 0.9),
        "enemy" => Color::srgb(0.85, 0.2, 0.2),
        "door" | "body" => Color::srgb(0.6, 0.38, 0.18),
        "spawner" => Color::BLACK,
        _ => Color::srgb(1.0, 0.8, 0.2),
    };
    let size = position(thing.size).abs().max(Vec3::splat(0.4));
    commands.entity(added.entity).insert(Visibility::default()).with_child(block(&assets, size, Vec3::ZERO, colour));
    Ok(())
}

fn animate(mut things: Query<(&Thing, &Look, &Progress, &mut Transform)>) {
    for (thing, look, progress, mut transform) in &mut things {
        transform.scale.y = match (&*thing.kind, &*look.state) {
            ("door", _) => 1.01 - progress.0,
            (_, "dead" | "depleted") => 0.1,
            _ => 1.0,
        };
    }
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut controls: Single<&mut Controls>) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    controls.move_x = axis(KeyCode::KeyA, KeyCode::KeyD);
    controls.move_y = axis(KeyCode::KeyS, KeyCode::KeyW);
    controls.interact = keys.pressed(KeyCode::KeyE) || keys.just_pressed(KeyCode::KeyE);
}

fn strike(
    keys: Res<ButtonInput<KeyCode>>,
    mut game: If<ResMut<Match>>,
    player: Single<&Player, With<Controls>>,
    things: Query<&Thing>,
) -> Result {
    match things.iter().find(|thing| thing.kind == "enemy") {
        Some(enemy) if keys.just_pressed(KeyCode::KeyF) => Ok(game.attack(player.id, enemy.id)?),
        _ => Ok(()),
    }
}

fn follow(
    mut camera: Single<&mut Transform, (With<Camera>, Without<Controls>)>,
    player: Single<&Transform, With<Controls>>,
) {
    **camera = Transform::from_translation(player.translation + Vec3::new(0.0, 11.0, 6.0))
        .looking_at(player.translation, Vec3::Y);
}

fn prompt(mut text: Single<&mut Text>, game: If<Res<Match>>, own: Single<(&Player, &Look), With<Controls>>) -> Result {
    let (player, look) = *own;
    let action = match (&*player.prompt, &*player.reason) {
        _ if game.has_reached_goal()? => "The crown is yours.".into(),
        ("", _) => String::new(),
        (prompt, "") => format!("[E] {prompt}"),
        (prompt, reason) => format!("{prompt}: {reason}"),
    };
    text.0 = format!("Health {}   {action}", look.health);
    Ok(())
}
