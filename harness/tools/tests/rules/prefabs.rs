//! Prefabs, and the props that placing them makes.

use tickwire_sim::*;

use crate::scenario::{compile, problems};

const PREFABS: &str = "[[prefab]]
    id = 'gate'
    prop = [{ id = 'door', kind = 'door', at = [2, 0], size = [1, 3], one_way = [1, 0] },
        { id = 'lever', kind = 'switch', at = [0, 1], outputs = ['door', 'bell'] }]
    [[prefab]]
    id = 'lock'
    place = [{ id = 'in', prefab = 'gate', at = [10, 0], turn = 90 }]
    prop = [{ id = 'lift', kind = 'platform', at = [0, 0], path = [[1, 0, 3]], on_open = 'in.door' }]";

#[test]
fn a_placing_is_the_props_that_would_have_been_written_by_hand() {
    let placed = format!(
        "prop = [{{ id = 'bell', kind = 'relay' }}]
        place = [{{ id = 'a', prefab = 'lock', at = [0, 5, 1], turn = -180, set = {{ in.door.open = true, lift = {{ speed = 2 }} }} }}]\n{PREFABS}"
    );
    let by_hand = "prop = [{ id = 'bell', kind = 'relay' },
        { id = 'a.in.door', kind = 'door', at = [-10, 3, 1], size = [3, 1], one_way = [0, -1], open = true },
        { id = 'a.in.lever', kind = 'switch', at = [-9, 5, 1], outputs = ['a.in.door', 'bell'] },
        { id = 'a.lift', kind = 'platform', at = [0, 5, 1], path = [[-1, 5, 4]], on_open = 'a.in.door', speed = 2 }]";
    assert_eq!(compile(&Rules::standard(), &placed).hash(), compile(&Rules::standard(), by_hand).hash());
}

#[test]
fn a_mistake_is_named_once_where_it_is_written() {
    let twice = "{ id = 'a', prefab = 'lock' }, { id = 'b', prefab = 'lock', at = [0, 9] }";
    for (places, line, words) in [
        (twice, 5, "no prop `bell`"),
        ("{ id = 'a', prefab = 'lokc' }", 1, "did you mean `lock`?"),
        ("{ id = 'a', prefab = 'lock', turn = 45 }", 1, "a multiple of 90"),
        ("{ id = 'a', prefab = 'lock', set.lfit.speed = 1 }", 1, "did you mean `lift`?"),
        ("{ id = 'a', prefab = 'lock', set.lift.sped = 1 }", 1, "did you mean `speed`?"),
    ] {
        let found = problems(&format!("place = [{places}]\n{PREFABS}"));
        assert_eq!(
            found.iter().filter(|it| it.starts_with(&format!("{line}: ")) && it.contains(words)).count(),
            1,
            "{found:#?}"
        );
    }
    let nest = |inner: &dyn Fn(u32) -> u32| {
        let prefab = |n| {
            format!("{{ id = 'f{n}', place = [{}] }},", format!("{{ id = 'x', prefab = 'f{}' }},", inner(n)).repeat(9))
        };
        let prefabs: String = (0..12).map(prefab).collect();
        problems(&format!("place = [{{ id = 'a', prefab = 'f0' }}]\nprefab = [{prefabs} {{ id = 'f12' }}]")).concat()
    };
    assert!(nest(&|n| n + 1).contains("more than 1000000 props") && nest(&|n| n).contains("inside itself"));
}
