//! Busy bots for any level: each walks on every tick, and has a command succeed on every tenth.
//!
//! A bot walks from prop to prop and uses what is in reach; with nothing to use, it drops or sorts what it carries.
//! They try each tick, and take it back to try something else until it has gone well for all of them.

use tickwire_sim::{Activation, ActorId, Angle, Command, Dice, Fx, Input, PropId, Tick, Vec3, View, World, limits};

use crate::play::{commands_on, has_succeeded, players};

/// How far a bot looks for its next prop.
const SIGHT: Fx = Fx::int(12);
/// How long it heads for one.
const PATIENCE_TICKS: Tick = 150;
const ATTEMPTS: usize = 200;

pub(crate) struct BusyBots {
    dice: Dice,
    goals: [Option<Vec3>; limits::SEATS],
}

fn usable_props(view: &View, actor: ActorId, within: Fx) -> Vec<PropId> {
    let (room, bounds) = view.actor_bounds(actor).expect("a seated player is in the world");
    let mut props = view.props_in(room, &bounds.grown(within));
    props.retain(|&prop| view.prop(prop).is_some_and(|prop| prop.activation() == Activation::Action));
    props
}

impl BusyBots {
    pub(crate) fn new() -> Self {
        Self { dice: Dice::new(1, "bot", "busy", 0), goals: [None; limits::SEATS] }
    }

    fn pick(&mut self, among: usize) -> usize {
        self.dice.below(among as u32) as usize
    }

    fn heading(&mut self, view: &View, seat: usize, actor: ActorId, at: Vec3) -> Vec3 {
        let is_bored = (view.tick() + seat as Tick * 7).is_multiple_of(PATIENCE_TICKS);
        if is_bored || self.goals[seat].is_none_or(|goal| (goal - at).is_within(Fx::ONE)) {
            let props = usable_props(view, actor, SIGHT);
            let prop = props.get(self.pick(props.len())).and_then(|&prop| view.prop(prop));
            self.goals[seat] = Some(prop.map_or(Vec3::ZERO, |prop| prop.position()));
        }
        Angle::of(self.goals[seat].unwrap_or_default() - at).direction()
    }

    /// What to try, in order.
    fn commands(&mut self, view: &View, actor: ActorId) -> Vec<Command> {
        let mut commands = Vec::new();
        for prop in usable_props(view, actor, view.content().player().reach) {
            let enabled = view.options(actor, prop).into_iter().filter(|choice| choice.is_enabled());
            commands.extend(enabled.map(|choice| Command::verb(choice.offer.verb, prop)));
        }
        let first = self.pick(commands.len());
        commands.rotate_left(first);
        let slots = view.inventory(actor);
        if let Some(&(slot, ref stack)) = slots.iter().max_by_key(|(_, stack)| stack.count) {
            commands.extend((stack.count > 1).then_some(Command::Drop { slot, count: 1 }));
            commands.push(Command::MoveSlot { from: slot, to: slot ^ 1 });
        }
        commands
    }

    /// Runs one tick, and says what the inputs were.
    pub(crate) fn step(&mut self, world: &mut World) -> Vec<Input> {
        let (tick, before) = (world.tick(), players(world));
        let mut plans = Vec::new();
        for (seat, &(actor, at)) in before.iter().enumerate() {
            let commands = if commands_on(tick, seat) { self.commands(world, actor) } else { Vec::new() };
            plans.push((self.heading(world, seat, actor, at), commands));
        }
        for _ in 0..ATTEMPTS {
            let input = |(heading, commands): &(Vec3, Vec<Command>)| {
                commands.iter().take(1).fold(Input::default().walking(*heading), |input, &command| input.with(command))
            };
            let inputs: Vec<Input> = plans.iter().map(input).collect();
            world.step(&inputs, &[]);
            let mut went_well = true;
            for (seat, ((heading, commands), (actor, at))) in plans.iter_mut().zip(players(world)).enumerate() {
                if !commands.is_empty() && (!has_succeeded(world, actor) || world.can_move(actor).is_err()) {
                    commands.remove(0);
                } else if at == before[seat].1 {
                    (*heading, self.goals[seat]) = (Angle(self.dice.bits() as u16).direction(), None);
                } else {
                    continue;
                }
                went_well = false;
            }
            if went_well {
                return inputs;
            }
            world.rewind_to(tick).expect("a world keeps its last tick");
        }
        panic!("the bots found no way to be busy on tick {tick}")
    }
}
