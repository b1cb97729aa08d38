//! Two peers in a ggrs loop that the game owns, with no driver.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use ggrs::{DesyncDetection, GgrsEvent, Message, NonBlockingSocket, PlayerType, SessionState};
use tickwire_harness::net::{InputQueue, confirmed_frames, handle_requests, session_builder};
use tickwire_sim::props::Switch;
use tickwire_sim::{Command, Input, Level, PropDef, Rules, World, verbs};

/// Stands in for the game's own socket. ggrs's would listen on every interface.
struct Pipe(Sender<Message>, Mutex<Receiver<Message>>);

impl NonBlockingSocket<()> for Pipe {
    fn send_to(&mut self, message: &Message, (): &()) {
        _ = self.0.send(message.clone());
    }

    fn receive_all_messages(&mut self) -> Vec<((), Message)> {
        self.1.get_mut().into_iter().flat_map(|inbox| inbox.try_iter()).map(|message| ((), message)).collect()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut level = Level::new("button");
    level.props.push(PropDef::of::<Switch>("button", |button| button.momentary = true).at(1, 0).charges(1000));
    let content = Rules::standard().compile(&level)?;
    let button = content.find_prop("button").ok_or("no button")?;

    let (to_second, from_first) = channel();
    let (to_first, from_second) = channel();
    let mut peers = Vec::new();
    for (me, pipe) in [Pipe(to_second, from_second.into()), Pipe(to_first, from_first.into())].into_iter().enumerate() {
        let world = World::with_seats(content.clone(), 7, 2);
        let mut inputs = InputQueue::default();
        let builder = session_builder(&world, 2)?.with_desync_detection_mode(DesyncDetection::On { interval: 1 });
        let builder = builder.add_player(PlayerType::Local, me)?.add_player(PlayerType::Remote(()), 1 - me)?;
        for _ in 0..50 {
            inputs.push(Input::default().with(Command::verb(verbs::USE, button)));
        }
        peers.push((me, builder.start_p2p_session(pipe)?, world, inputs));
    }

    // The second peer misses turns, so the first stalls and both roll back.
    for turn in 0..600 {
        for (me, session, world, inputs) in peers.iter_mut().filter(|peer| peer.0 == 0 || turn % 40 < 20) {
            session.poll_remote_clients();
            assert!(!session.events().any(|event| matches!(event, GgrsEvent::DesyncDetected { .. })));
            if session.current_state() == SessionState::Running {
                session.add_local_input(*me, inputs.for_frame(session.current_frame()))?;
                handle_requests(world, session.advance_frame()?)?;
            }
        }
    }

    let settled = peers.iter().map(|peer| confirmed_frames(&peer.1)).min().unwrap_or(0);
    for (_, _, world, _) in &mut peers {
        world.rewind_to(settled)?;
        let presses = 1000 - world.prop(button).and_then(|button| button.charges_left()).unwrap_or(0);
        println!("tick {settled}: {presses} presses, hash {:.16}", world.hash());
    }
    Ok(())
}
