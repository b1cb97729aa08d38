//! The embedded level in a window: you and two bots, at a fixed tick rate, drawn at any frame rate.

mod drawing;

use macroquad::prelude::{KeyCode, get_frame_time, is_key_down, is_key_pressed, next_frame};
use tickwire_harness::bots::Bot;
use tickwire_harness::files::{BUILTIN_LEVEL, Source, compile_level};
use tickwire_sim::{Button, Command, Fx, Input, Rules, Scene, Vec3, World};

/// After a long pause the world catches up by at most this many seconds, so that it cannot fall ever further behind.
const MOST_BEHIND: f32 = 0.25;
const COMMANDS: [(KeyCode, Command); 4] = [
    (KeyCode::Space, Command::Traverse),
    (KeyCode::T, Command::Throw),
    (KeyCode::Q, Command::Cancel),
    (KeyCode::Enter, Command::Choose { index: None }),
];

fn held_controls() -> Input {
    let axis = |less: KeyCode, more: KeyCode| Fx::int(i32::from(is_key_down(more)) - i32::from(is_key_down(less)));
    let way = Vec3::flat(axis(KeyCode::A, KeyCode::D), axis(KeyCode::S, KeyCode::W));
    Input::default().walking(way).holding(Button::Interact, is_key_down(KeyCode::E))
}

#[macroquad::main("Tickwire")]
async fn main() {
    let level =
        compile_level(&Rules::standard(), Source::new("builtin", BUILTIN_LEVEL)).expect("the embedded level is sound");
    let (mut world, mut bots) = (World::with_seats(level.content, 0, 3), [1, 2].map(|seat| Bot::new(0, seat)));
    let (tick_time, mut behind, mut command) = (1.0 / world.content().tick_rate() as f32, 0.0, None);
    let mut scene = Scene::default();
    loop {
        // A frame may run no tick, so a key press waits for the next one.
        command = command.or(COMMANDS.iter().find(|(key, _)| is_key_pressed(*key)).map(|&(_, command)| command));
        behind = MOST_BEHIND.min(behind + get_frame_time());
        while behind >= tick_time {
            let own = command.take().map_or(held_controls(), |command| held_controls().with(command));
            let inputs = [own, bots[0].think(&world), bots[1].think(&world)];
            world.step(&inputs, &[]);
            behind -= tick_time;
        }
        scene.update(&world, Fx::from_f64((behind / tick_time).into()), Fx::from_f64(get_frame_time().into()));
        drawing::draw(&world, &scene);
        next_frame().await;
    }
}
