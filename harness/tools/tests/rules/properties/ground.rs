//! What must hold of moving and of routes, on random ground.

use std::sync::Arc;

use tickwire_sim::*;

use super::random::Random;
use super::seeds;
use crate::scenario::{P0, compile, fx};

/// Boxes, ledges, slopes, stairs and walls at any angle, within 8 m of the origin. With `x` or `y` at -1 it is mirrored.
fn ground(seed: u64, [x, y]: [f64; 2], player: &str, has_props: bool) -> Arc<Content> {
    let mut r = Random::new(seed, "ground");
    let metres =
        |r: &mut Random, least: f64, most: f64| least + f64::from(r.below(((most - least) * 20.0) as u32 + 1)) / 20.0;
    let point = |a: f64, b: f64| format!("[{:.2}, {:.2}]", a * x, b * y);
    let (mut solids, mut walls, mut props) = (String::new(), String::new(), String::new());
    for _ in 0..14 {
        let [a, b] = [(); 2].map(|()| metres(&mut r, -8.0, 6.0));
        let [width, depth] = [(); 2].map(|()| metres(&mut r, 0.3, 5.0));
        let corners = format!("from = {}, to = {}", point(a, b), point(a + width, b + depth));
        let floor = r.pick(&[0.0, 0.0, 0.0, 0.0, 1.0, 2.0]);
        let top = floor + r.pick(&[0.2, 0.35, 0.7, 1.0, 2.0, 3.0]);
        match r.below(7) {
            0 | 1 => solids += &format!("{{ {corners}, floor = {floor}, top = {top} }},"),
            2 | 3 => {
                let side = r.pick(&[["east", "west"], ["west", "east"], ["north", "south"], ["south", "north"]]);
                let is_mirrored = if side[0].ends_with("st") { x < 0.0 } else { y < 0.0 };
                solids += &format!(
                    "{{ {corners}, floor = {floor}, top = {top}, slope = '{}' }},",
                    side[usize::from(is_mirrored)]
                );
            }
            4 => {
                for step in (1..9).map(f64::from) {
                    solids += &format!(
                        "{{ from = {}, to = {}, top = {:.2} }},",
                        point(a + step * 0.3, b),
                        point(a + 3.0, b + depth),
                        step * 0.25
                    );
                }
            }
            _ => {
                let to = point(a + width * r.pick(&[1.0, -1.0]), b + depth);
                walls += &format!(
                    "{{ from = {}, to = {to}, floor = {floor}, top = {top}, thickness = {} }},",
                    point(a, b),
                    r.pick(&[0.02, 0.2, 1.0])
                );
            }
        }
    }
    for number in (0..9).filter(|_| has_props) {
        let [a, b, c, d] = [(); 4].map(|()| metres(&mut r, -5.0, 5.0));
        let high = |a: f64, b: f64, z: f64| point(a, b).replace(']', &format!(", {z}]"));
        props += &match number % 3 {
            0 => format!(
                "{{ id = 'p{number}', kind = 'platform', at = {}, path = [{}], repeat = true, speed = {} }},",
                high(a, b, 0.0),
                high(c, d, r.pick(&[0.0, 1.0, 4.0])),
                r.pick(&[1, 5, 20])
            ),
            _ => format!("{{ id = 'p{number}', kind = 'body', at = {}, pushable = true }},", high(a, b, 5.5)),
        };
    }
    let ceiling = r.pick(&["", "", "ceiling = 7.5,"]);
    let spawn = point(0.12, 0.07).replace(']', ", 5.5]");
    let text = format!(
        "player = {{ {player} }}\nroom = [{{ id = 'r', {ceiling} spawn = [{spawn}], solids = [{solids}], walls = [{walls}] }}]\nprop = [{props}]"
    );
    compile(&Rules::standard(), &text)
}

/// Holds a direction for a while, and keeps near the middle.
struct Rambler {
    random: Random,
    way: Vec3,
}

impl Rambler {
    fn new(seed: u64) -> Self {
        Self { random: Random::new(seed, "ramble"), way: Vec3::ZERO }
    }

    fn next(&mut self, world: &World, actor: ActorId) -> Vec3 {
        if self.random.one_in(25) {
            let [x, y] = [(); 2].map(|()| Fx::int(self.random.below(17) as i32 - 8));
            let to_there = Vec3::flat(x, y) - world.actor(actor).unwrap().position;
            self.way = if self.random.one_in(4) {
                Angle((self.random.below(8) as u16) << 13).direction()
            } else {
                to_there.horizontal().normalised()
            };
        }
        self.way
    }
}

/// Every actor's and body's box, which shrinks by a hair so that the test does not share the rules' rounding.
fn movers(world: &World) -> Vec<(Thing, Bounds)> {
    let actors = world.actors().map(|(actor, _)| (Thing::Actor(actor), world.actor_bounds(actor).unwrap().1));
    actors
        .chain(world.props().filter(|prop| prop.kind() == "body").map(|prop| (prop.id().into(), prop.bounds())))
        .collect()
}

/// By separating axes in floats, from nothing but a hull's corners.
fn is_in_hull(hull: &Hull, bounds: &Bounds) -> bool {
    let floats = |it: Vec3| [it.x, it.y, it.z].map(Fx::to_f64);
    let top = hull.corners().map(floats);
    let own = [top, top.map(|[x, y, _]| [x, y, hull.bounds().min.z.to_f64()])].concat();
    let [min, max] = [bounds.min, bounds.max].map(floats);
    let other: Vec<[f64; 3]> =
        (0..8).map(|n| std::array::from_fn(|axis| if n >> axis & 1 == 0 { min[axis] } else { max[axis] })).collect();
    let [a, b] = [1, 3].map(|n| std::array::from_fn::<f64, 3, _>(|axis| top[n][axis] - top[0][axis]));
    let across = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [a[1], -a[0], 0.0], [b[1], -b[0], 0.0], across].iter().all(
        |axis| {
            let along = |points: &[[f64; 3]], pick: fn(f64, f64) -> f64| {
                points.iter().map(|it| (0..3).map(|n| it[n] * axis[n]).sum()).reduce(pick).unwrap()
            };
            along(&own, f64::max) > along(&other, f64::min) + 1e-8
                && along(&other, f64::max) > along(&own, f64::min) + 1e-8
        },
    )
}

pub fn is_in_solid(world: &World, room: RoomId, bounds: &Bounds) -> bool {
    let content = world.content();
    bounds.min.z < content.room(room).floor
        || content.room(room).ceiling.is_some_and(|ceiling| bounds.max.z > ceiling)
        || content.solids().iter().any(|solid| solid.0 == room && solid.1.overlaps(bounds))
        || content
            .hulls()
            .iter()
            .any(|hull| hull.0 == room && hull.1.bounds().overlaps(bounds) && is_in_hull(&hull.1, bounds))
}

#[test]
fn nothing_ends_a_tick_inside_a_solid_or_a_platform_or_passes_through_one() {
    let (mut high, mut pushed) = (0, 0);
    for seed in 0..seeds(60) {
        let speed = [4, 4, 9][seed as usize % 3];
        let mut world =
            World::with_seats(ground(seed, [1.0; 2], &format!("jump = 1.2, speed = {speed}"), true), seed, 3);
        let mut ramblers = [0, 1, 2].map(|seat| Rambler::new(seed * 3 + seat));
        for _ in 0..400 {
            let before = movers(&world);
            let input = |(seat, rambler): (u64, &mut Rambler)| {
                let input = Input::default()
                    .walking(rambler.next(&world, PlayerId(seat).into()))
                    .holding(Button::Crouch, (world.tick() / 40 + seat).is_multiple_of(5));
                if rambler.random.one_in(30) { input.with(Command::Jump) } else { input }
            };
            let inputs: Vec<Input> = (0..).zip(&mut ramblers).map(input).collect();
            world.step(&inputs, &[]);
            let platforms: Vec<Bounds> =
                world.props().filter(|prop| prop.kind() == "platform").map(|prop| prop.bounds()).collect();
            for ((thing, was), (_, now)) in before.into_iter().zip(movers(&world)) {
                let context = format!("seed {seed}, tick {}: {thing:?} from {was:?} to {now:?}", world.tick());
                assert!(
                    !is_in_solid(&world, RoomId::default(), &now) && platforms.iter().all(|it| !it.overlaps(&now)),
                    "{context}"
                );
                let line =
                    Sweep::ray(RoomId::default(), was.base() + Vec3::up(fx("0.45")), now.base() + Vec3::up(fx("0.45")));
                assert!(world.hits(&line).iter().all(|hit| hit.thing().is_some()), "{context}");
                assert!(world.events().iter().all(|event| event.what.name() != "teleported"), "{context}");
                high += u32::from(now.min.z > Fx::ONE && now.min.z < Fx::int(5));
                pushed += u32::from(thing.prop().is_some() && now.min.x != was.min.x);
            }
        }
    }
    assert!(high > 10_000 && pushed > 1000, "{high} {pushed}");
}

#[test]
fn at_any_speed_nobody_gets_out_of_a_closed_ring_of_thin_walls() {
    for seed in 0..seeds(60) {
        let mut r = Random::new(seed, "ring");
        let corners: Vec<Vec3> = (0..7)
            .map(|n| Angle(n * 9300 + r.below(4000) as u16).direction() * Fx::int(3 + r.below(5) as i32))
            .collect();
        let (mut level, mut room) = (Level::new("ring"), RoomDef::new("ring"));
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let mut wall = Wall::between(from, to);
            (wall.thickness, wall.top) = (fx("0.001"), Fx::int(100_000));
            room.walls.push(wall);
        }
        level.rooms.push(room);
        level.player.speed = Fx::int(r.pick(&[30, 1000, 1_000_000]));
        let mut world = World::with_seats(Rules::standard().compile(&level).unwrap(), seed, 1);
        for _ in 0..100 {
            world.step(&[Input::default().walking(Angle(r.below(1 << 16) as u16).direction())], &[]);
            let (room, bounds) = world.actor_bounds(P0).unwrap();
            assert!(
                !is_in_solid(&world, room, &bounds) && world.ray(room, Vec3::up(Fx::ONE), bounds.centre()).is_none(),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn mirrored_input_gives_mirrored_motion() {
    for seed in 0..seeds(60) {
        let signs = [[-1, 1], [1, -1], [-1, -1]][seed as usize % 3];
        let mirror = |it: Vec3| Vec3::new(it.x * signs[0].into(), it.y * signs[1].into(), it.z);
        let [mut world, mut other] = [[1, 1], signs]
            .map(|signs| World::with_seats(ground(seed, signs.map(f64::from), "jump = 1.2", true), seed, 1));
        let starts_alike =
            |a: &World, b: &World| movers(a).iter().zip(movers(b)).all(|(a, b)| mirror(a.1.base()) == b.1.base());
        let mut rambler = Rambler::new(seed);
        for tick in 0..600 {
            assert!(
                starts_alike(&world, &other),
                "seed {seed}, tick {tick}: {:#?}",
                movers(&world).iter().zip(movers(&other)).find(|(a, b)| mirror(a.1.base()) != b.1.base())
            );
            let way = rambler.next(&world, P0);
            let jumps = rambler.random.one_in(40);
            for (world, way) in [(&mut world, way), (&mut other, mirror(way))] {
                let input = Input::default().walking(way);
                world.step(&[if jumps { input.with(Command::Jump) } else { input }], &[]);
            }
        }
    }
}

fn landed(content: Arc<Content>) -> World {
    let mut world = World::with_seats(content, 0, 1);
    while world.ground_under(P0).is_none() {
        world.step(&[], &[]);
    }
    world
}

fn query_for(point: Vec3, within: &str) -> RouteQuery<'static> {
    let mut query = RouteQuery::new(Bounds::between(point, point), fx(within));
    query.budget = 100_000;
    query
}

/// Says whether it got there by the first route that it found.
fn follow(world: &mut World, query: &RouteQuery<'_>) -> Result<(), String> {
    let mut navigator = Navigator::default();
    for _ in 0..3600 {
        match navigator.steer(world, P0, query) {
            Steering::Going(input) => _ = world.step(&[input], &[]),
            Steering::Arrived if query.is_met(world, P0) => return Ok(()),
            _ => break,
        }
    }
    Err(format!("ended at {:.3}", world.actor(P0).unwrap().position))
}

#[test]
fn an_actor_that_follows_a_route_which_says_that_it_arrives_does_arrive() {
    let (mut gaits, mut arrived, mut failures) = (std::collections::BTreeSet::new(), 0, Vec::new());
    // These have a lane flush with an edge, a landing on a steep slope, a step under a roof, and the like.
    let awkward = [48, 57, 67, 87, 132, 185, 201, 206, 219, 245, 269, 686, 2968, 2979];
    for seed in (0..seeds(40)).chain(awkward) {
        let mut world =
            landed(ground(seed, [1.0; 2], ["", "jump = 1.2", "width = 0.9, speed = 7"][seed as usize % 3], false));
        let mut r = Random::new(seed, "goals");
        for _ in 0..6 {
            // On top of whatever is there.
            let [x, y] = [(); 2].map(|()| Fx::milli(r.below(1600) as i32 * 10 - 8000));
            let mut down = Sweep::ray(RoomId::default(), Vec3::new(x, y, Fx::int(7)), Vec3::new(x, y, -Fx::ONE));
            down.actors = false;
            let query = query_for(world.first_hit(&down).unwrap().point, "0.5");
            let route = world.route(P0, &query).unwrap();
            if route.arrives {
                gaits.extend(route.waypoints.iter().map(|it| format!("{:.4}", format!("{:?}", it.gait))));
                arrived += 1;
                failures
                    .extend(follow(&mut world, &query).err().map(|end| format!("seed {seed}: {end}, by {route:?}")));
            }
        }
    }
    assert!(failures.is_empty(), "{} of {arrived}: {failures:#?}", failures.len());
    assert!(arrived > 150 && gaits.len() >= 3, "{arrived} {gaits:?}");
}

#[test]
fn a_place_that_random_walking_reached_has_a_route() {
    let (mut high, mut failures) = (0, Vec::new());
    // That one starts by the foot of a steep slope.
    for seed in (0..seeds(40)).chain([2732]) {
        // Without traversals, so that the way must be one that was walked.
        let start = landed(ground(seed, [1.0; 2], "probe = 0", false));
        let (mut world, mut rambler) = (start.clone(), Rambler::new(seed));
        let mut places = Vec::new();
        for _ in 0..2400 {
            world.step(&[Input::default().walking(rambler.next(&world, P0))], &[]);
            places.extend(world.ground_under(P0).map(|_| world.actor(P0).unwrap().position));
        }
        let highest = places[places.len() / 10..].iter().max_by_key(|place| place.z);
        for &place in places.iter().step_by(400).chain(highest) {
            high += u32::from(place.z > fx("0.4"));
            if !start.route(P0, &query_for(place, "0.25")).unwrap().arrives {
                failures.push(format!("seed {seed}: from {:.3} to {place:.3}", start.actor(P0).unwrap().position));
            }
        }
    }
    assert!(failures.is_empty() && high > 40, "{high} {failures:#?}");
}
