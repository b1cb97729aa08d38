//! A generated dungeon for the solver: a random tree of rooms, with keys that are always found before their doors.

use std::fmt::Write;

use tickwire_sim::Dice;

pub const PROPS_A_ROOM: usize = 10;
/// Of every ten rooms, so many are behind a key of their own, and so many behind one of the small keys that are spent.
const KEPT_KEYS: usize = 2;
const SPENT_KEYS: usize = 1;
/// The middles of a room's doorways, and of the portals behind them.
const WAYS: [([f64; 2], [f64; 2]); 4] =
    [([7.5, 2.5], [7.5, 1.5]), ([7.5, 12.5], [7.5, 13.5]), ([2.5, 7.5], [1.5, 7.5]), ([12.5, 7.5], [13.5, 7.5])];

fn tiles() -> String {
    let row = |y: usize| {
        let is_open = |x: usize| {
            ((3..12).contains(&x) && (3..12).contains(&y))
                || (x == 7 && (1..14).contains(&y))
                || (y == 7 && (1..14).contains(&x))
        };
        format!("'{}'", (0..15).map(|x| if is_open(x) { '.' } else { '#' }).collect::<String>())
    };
    (0..15).map(row).collect::<Vec<_>>().join(", ")
}

/// Its level file. The goal is a bell in the last room.
pub fn dungeon(rooms: usize) -> String {
    let mut dice = Dice::new(1, "bench", "dungeon", 0);
    let mut below = |bound: usize| dice.below(bound as u32) as usize;
    let mut props = vec![(rooms - 1, "id = 'bell', kind = 'switch'".to_owned())];
    let mut items = String::from("{ id = 'small_key' }, { id = 'coin' }, { id = 'bone' }");
    let mut placed = Vec::new();
    let mut ways_used = vec![1; rooms];
    for room in 1..rooms {
        // Mostly off one of the last few rooms, so that the tree is deep.
        let free: Vec<usize> = (0..room).filter(|&it| ways_used[it] < WAYS.len()).collect();
        let parent = free[free.len() - 1 - below(free.len().min(4))];
        let (door, portal) = WAYS[ways_used[parent]];
        ways_used[parent] += 1;
        placed
            .push(format!("id = 'to{room}', kind = 'portal', room = 'r{parent}', at = {portal:?}, to = 'from{room}'"));
        placed.push(format!(
            "id = 'from{room}', kind = 'portal', room = 'r{room}', at = {:?}, to = 'to{room}'",
            WAYS[0].1
        ));
        let earlier = room - 1 - below(room.min(8));
        let lock = match (room - 1) % 10 {
            turn if turn < KEPT_KEYS => {
                _ = write!(items, ", {{ id = 'key{room}' }}");
                props.push((
                    earlier,
                    format!("id = 'chest{room}', kind = 'container', items = {{ key{room} = 1, coin = 2 }}"),
                ));
                format!(", key = 'key{room}'")
            }
            turn if turn < KEPT_KEYS + SPENT_KEYS => {
                props.push((earlier, format!("id = 'hook{room}', kind = 'pickup', item = 'small_key'")));
                ", key = 'small_key', spend_key = true".into()
            }
            5 => {
                props.push((earlier, format!("id = 'lever{room}', kind = 'switch', outputs = 'door{room}'")));
                ", activation = 'indirect'".into()
            }
            _ => String::new(),
        };
        placed.push(format!("id = 'door{room}', kind = 'door', room = 'r{parent}', at = {door:?}{lock}"));
    }
    for number in placed.len() + props.len()..rooms * PROPS_A_ROOM {
        let clutter = [
            "kind = 'pickup', item = 'coin'",
            "kind = 'container', table = ['coin', 'bone']",
            "kind = 'breakable', size = [0.6, 0.6, 0.8], items = { bone = 1 }",
            "kind = 'plain'",
            "kind = 'switch'",
        ];
        props.push((number % rooms, format!("id = 'clutter{number}', {}", clutter[below(clutter.len())])));
    }
    for (room, keys) in props {
        let [x, y] = [(); 2].map(|()| [3.7, 5.0, 6.2, 8.8, 10.0, 11.3][below(6)]);
        placed.push(format!("{keys}, room = 'r{room}', at = [{x}, {y}]"));
    }
    let room = |room| {
        format!("{{ id = 'r{room}', ceiling = 3, spawn = [[7.5, 7.5]], tiles = [{{ rows = [{}] }}] }},\n", tiles())
    };
    let props: String = placed.iter().map(|keys| format!("{{ {keys} }},\n")).collect();
    format!(
        "goal = 'bell is on'\nplayer = {{ start = 'r0', slots = 128 }}\nitem = [{items}]\nroom = [{}]\nprop = [{props}]",
        (0..rooms).map(room).collect::<String>()
    )
}
