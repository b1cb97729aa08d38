//! Plays a world and asks it everything, to show that it is safe to use.

use std::sync::LazyLock;

use tickwire_harness::bots::Bot;
use tickwire_harness::synctest::SyncTest;
use tickwire_replay::Frame;
use tickwire_sim::{Command, Control, Input, PlayerId, Tag, World, verbs};

/// A world, and the frames that follow it.
type Scene = (World, Vec<Frame>);

/// One from the middle of each of the corpus's replays.
static SCENES: LazyLock<Vec<Scene>> = LazyLock::new(|| {
    let scene = |(name, snapshot): (&str, &[u8])| {
        let mut playback = tickwire_corpus::playback(name).expect("the corpus opens");
        let world = World::restore(playback.world().content().clone(), snapshot).expect("the corpus restores");
        playback.seek(world.tick()).expect("the corpus plays");
        (world, std::iter::from_fn(|| playback.step().ok().flatten()).take(24).collect())
    };
    tickwire_corpus::files("snapshot").map(scene).collect()
});

/// The scene that a first byte chooses, and the other bytes.
pub(crate) fn choose(bytes: &[u8]) -> Option<(&'static Scene, &[u8])> {
    bytes.split_first().map(|(&first, rest)| (&SCENES[usize::from(first) % SCENES.len()], rest))
}

/// What a game would draw.
fn look(world: &World) {
    for prop in world.props().take(64) {
        let _ = (prop.name(), prop.phase(), prop.progress(), prop.bounds(), prop.blocks(), world.motion(prop.id()));
    }
    for (actor, _) in world.actors().take(4) {
        let _ = (world.menu(actor), world.detection(actor), world.interaction(actor), world.dialogue(actor));
        let _ = (world.crafting(actor), world.inventory(actor), world.health(actor), world.motion(actor));
        world.props().take(16).for_each(|prop| drop(world.options(actor, prop.id())));
        world.content().recipes().take(8).for_each(|(recipe, _)| drop(world.can_craft(actor, recipe)));
    }
}

/// Plays some frames, then has bots and an eager player go on. The state must rewind, and survive a snapshot and a save.
pub(crate) fn exercise(mut world: World, frames: &[Frame]) {
    look(&world);
    let (start, hash) = (world.tick(), world.hash());
    world.set_history(128);
    frames.iter().for_each(|frame| _ = world.step(&frame.inputs, &frame.controls));
    let mut bots = [0, 1].map(|seat| Bot::new(0, seat));
    for turn in 0..12 {
        let near = world.player_in(2).and_then(|player| world.actor_bounds(player));
        let target =
            near.and_then(|(room, body)| world.props_in(room, &body.grown(2.into())).into_iter().cycle().nth(turn));
        let eager =
            target.map_or_else(Input::default, |target| Input::default().with(Command::verb(verbs::USE, target)));
        let [first, second] = bots.each_mut().map(|bot| bot.think(&world));
        world.step(&[first, second, eager], &[]);
    }
    look(&world);
    assert_eq!(world.hash(), world.audit());
    let restored = World::restore(world.content().clone(), &world.snapshot()).expect("a world's own snapshot restores");
    assert_eq!(restored.hash(), world.hash());
    if let Ok(save) = world.save() {
        let _ = World::load(world.content().clone(), &save, [PlayerId(0)]);
    }
    world.rewind_to(start).expect("the ticks are kept");
    assert_eq!(world.hash(), hash);
}

/// A scene, then a byte and an input for each tick. The byte has the seat, and may ask for a control command or a wait.
pub fn step(bytes: &[u8]) {
    let Some(((start, _), rest)) = choose(bytes) else { return };
    let (mut world, mut held, mut sync) = (start.clone(), [Input::default(); 4], SyncTest::new(2));
    let turns = rest.as_chunks::<{ Input::BYTES + 1 }>().0;
    for (turn, [head, input @ ..]) in turns.iter().take(100).enumerate() {
        let (seat, mut inputs) = (head & 3, held);
        inputs[usize::from(seat)] = Input(*input);
        held = inputs.map(Input::held);
        let control = match head >> 2 & 15 {
            13 => Some(Control::Join { seat: input[8], player: PlayerId(input[9].into()) }),
            14 => Some(Control::Leave { seat: input[8] }),
            15 => Some(Control::Trigger { name: Tag::new("go") }),
            _ => None,
        };
        // One tick of a signal storm takes as long as hundreds of others.
        if turn > 0 && world.events().len() > 1000 {
            break;
        } else if turn + 3 >= turns.len() {
            sync.step(&mut world, &inputs, control.as_slice()).expect("the rules are deterministic");
        } else {
            world.step(&inputs, control.as_slice());
            (0..head >> 6).for_each(|_| _ = world.step(&held, &[]));
        }
    }
    look(&world);
}
