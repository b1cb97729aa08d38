//! Every press is seen once.

use std::time::Duration;

use tickwire_net::*;
use tickwire_replay::Playback;
use tickwire_sim::*;

use crate::fixture::*;
use crate::random::Random;

/// How often a seat's input comes to be something.
fn presses(inputs: &[Input], is_down: impl Fn(&Input) -> bool) -> usize {
    inputs.windows(2).filter(|pair| !is_down(&pair[0]) && is_down(&pair[1])).count()
}

fn inputs_of(game: &mut Match, seat: usize) -> Vec<Input> {
    game.peers[0].driver.finish_recording().unwrap();
    let replay = game.peers[0].replay.bytes();
    let mut playback = Playback::open(&game.rules, &replay[..]).unwrap();
    let frames = std::iter::from_fn(|| playback.step().unwrap());
    [Input::default()].into_iter().chain(frames.map(|it| it.inputs.get(seat).copied().unwrap_or_default())).collect()
}

fn playing(seed: u64, last_tick: Tick) -> Match {
    let with_button = settings(|settings| settings.game_buttons[2] = 0b11);
    let world = World::with_seats(Rules::standard().compile(&Level::new("empty")).unwrap(), seed, 2);
    let mut game = Match::new(&world, Conditions::new(0.1, 40), with_button, last_tick);
    game.run_to(10, &mut idle);
    game
}

/// Polls both peers, without the fixture's own inputs.
fn poll(game: &mut Match, time: Duration) {
    game.network.pass(time);
    for peer in game.peers.iter_mut().filter(|peer| peer.is_polled) {
        peer.notices.extend(peer.driver.advance().unwrap());
    }
}

fn poll_for(game: &mut Match, frames: u32) {
    for _ in 0..frames {
        poll(game, FRAME);
    }
}

#[test]
fn every_press_of_any_length_is_seen_once_at_any_frame_rate_and_through_any_stall() {
    for seed in 0..24 {
        let mut random = Random::new(seed, "presses");
        let frame_ms = [1, 4, 7, 16, 33, 100][seed as usize % 6];
        let mut game = playing(seed, 900);
        let outage = 1000..1000 + [0, 300, 900, 3000][seed as usize / 6];
        let is_asleep = random.one_in(2);
        // For each of three buttons: whether it is down, when that changes, and how often it has been pressed.
        let mut buttons = [(false, 0, 0); 3];
        for now_ms in 0..7000 {
            for at in 0..3 {
                let (is_down, until_ms, count) = &mut buttons[at];
                if now_ms >= *until_ms && (now_ms < 6000 || *is_down) {
                    *is_down = !*is_down;
                    *count += usize::from(*is_down);
                    *until_ms =
                        now_ms + random.pick(&[1, 7, 7, 20, 60, 200]) + if *is_down { 0 } else { random.below(250) };
                    // A held button of the game's own is let go while its player stands idle, so it is only tapped.
                    if at > 0 && *is_down && outage.len() > 300 {
                        *until_ms = now_ms + 1;
                    }
                    let own = u8::from(buttons[1].0) | u8::from(buttons[2].0) << 1;
                    let input = Input::default().holding(Button::Interact, buttons[0].0);
                    game.peers[1].driver.input(PlayerId(1), input.with_game_controls([0, 0, own, 0, 0, 0])).unwrap();
                }
            }
            game.peers[0].is_polled = !(is_asleep && outage.contains(&now_ms));
            game.set_split(&[0], &[1], !is_asleep && outage.contains(&now_ms));
            if now_ms % frame_ms == 0 {
                poll(&mut game, Duration::from_millis(frame_ms.into()));
            }
        }
        game.finish(&mut idle);
        let inputs = inputs_of(&mut game, 1);
        let seen = [
            presses(&inputs, |input| input.holds(Button::Interact)),
            presses(&inputs, |input| input.game_controls()[2] & 1 != 0),
            presses(&inputs, |input| input.game_controls()[2] & 2 != 0),
        ];
        assert_eq!(seen, buttons.map(|(_, _, count)| count), "seed {seed}");
    }
}

#[test]
fn a_flick_of_the_stick_or_of_a_games_byte_between_two_ticks_is_held_for_one() {
    let mut game = playing(0, 100);
    let east = Input::default().walking(Vec3::flat(Fx::ONE, Fx::ZERO)).with_game_controls([200, 0, 0, 0, 0, 0]);
    for input in [east, Input::default()] {
        game.peers[1].driver.input(PlayerId(1), input).unwrap();
    }
    poll_for(&mut game, 200);
    let inputs = inputs_of(&mut game, 1);
    assert_eq!(inputs.into_iter().filter(|&input| input != Input::default()).collect::<Vec<_>>(), [east]);
}

#[test]
fn a_command_from_a_menu_neither_stops_the_player_nor_presses_a_held_button_again() {
    let mut game = playing(0, 100);
    let held = Input::default().walking(Vec3::flat(Fx::ONE, Fx::ZERO)).holding(Button::Interact, true);
    game.peers[1].driver.input(PlayerId(1), held).unwrap();
    poll_for(&mut game, 20);
    game.peers[1].driver.command(PlayerId(1), Command::Cancel).unwrap();
    poll_for(&mut game, 20);
    for input in [Input::default().with(Command::Throw), held] {
        game.peers[1].driver.input(PlayerId(1), input).unwrap();
    }
    poll_for(&mut game, 200);
    let inputs = inputs_of(&mut game, 1);
    assert!(inputs[25..].iter().all(|input| input.held() == held));
    assert!(inputs.iter().filter_map(Input::command).eq([Ok(Command::Cancel), Ok(Command::Throw)]));
}

#[test]
fn interact_held_through_an_outage_is_one_press_and_a_trigger_raised_in_it_is_raised_once() {
    let mut game = playing(0, 400);
    let held = Input::default().holding(Button::Interact, true).holding(Button::Crouch, true);
    game.peers[1].driver.input(PlayerId(1), held).unwrap();
    poll_for(&mut game, 20);
    game.set_split(&[0], &[1], true);
    poll_for(&mut game, 60);
    game.peers[1].driver.trigger("dusk").unwrap();
    poll_for(&mut game, 60);
    game.set_split(&[0], &[1], false);
    poll_for(&mut game, 500);
    let inputs = inputs_of(&mut game, 1);
    assert_eq!(presses(&inputs, |input| input.holds(Button::Interact)), 1);
    assert!(inputs[400].holds(Button::Crouch));
    let raised = game.check(0).frames.into_iter().flat_map(|frame| frame.controls);
    assert!(raised.eq([Control::Trigger { name: Tag::new("dusk") }]));
}
