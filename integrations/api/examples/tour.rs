//! `tour FOLDER` plays a fixed tour of the barrow in that folder, and prints one line of what came of it.
//!
//! Each binding's tests play the same tour, and must print the same line.

use std::error::Error;

use tickwire_api::{Command, Controls, Level, LevelFile, Options, Session};
use tickwire_sim::Rules;

const PLAYER: u64 = 1 << 60;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("name the folder that has barrow.toml")?;
    let read =
        |path: &str| std::fs::read(format!("{folder}/{path}")).map(|bytes| LevelFile { path: path.into(), bytes });
    let level = Level::load(&Rules::standard(), &[read("barrow.toml")?, read("barrow.lua")?])?;
    let mut session = Session::alone(&level, &Options { players: vec![PLAYER], seed: 7, ..Options::default() })?;
    let mut sum = 0.0;
    let mut ware = String::new();
    for number in 0..900 {
        let [move_x, move_y] = match number {
            0..50 => [0.75, 0.5],
            100..130 | 300.. => [1.0, 0.0],
            250..283 => [0.0, -1.0],
            _ => [0.0, 0.0],
        };
        session.set_controls(
            PLAYER,
            &Controls { move_x, move_y, interact: number % 50 == 49 && number > 400, ..Controls::default() },
        )?;
        match number {
            60 => session.find("pedlar").and_then(|pedlar| session.interact(PLAYER, "use", pedlar))?,
            70 => ware = session.menu_of(PLAYER)?.ok_or("no menu is open")?.entries.remove(0).prompt.label,
            71 | 72 => session.choose(PLAYER, 0)?,
            80 => session.perform(PLAYER, Command::Close)?,
            140 => session.craft(PLAYER, "sword", 1)?,
            240 => session.perform_text(PLAYER, "equip sword")?,
            _ => {}
        }
        let frame = session.advance(1.0 / 60.0)?;
        sum +=
            frame.appeared.iter().map(|it| (it.kind.len() + it.name.len()) as f64 + f64::from(it.size.z)).sum::<f64>();
        sum += frame.looks.iter().map(|it| f64::from(it.health + u32::from(it.is_enabled))).sum::<f64>();
        sum += frame
            .poses
            .iter()
            .map(|it| f64::from(it.room) + f64::from(it.position.y) + f64::from(it.facing_degrees))
            .sum::<f64>();
        sum += frame
            .events
            .iter()
            .map(|it| it.tick as f64 + it.fields.iter().map(|it| it.number).sum::<f64>())
            .sum::<f64>();
        sum += frame
            .players
            .iter()
            .map(|it| (it.prompt.len() + usize::from(it.has_menu && it.id == PLAYER)) as f64)
            .sum::<f64>();
    }
    let (weapon, objective) = (session.equipment(PLAYER)?.remove(0).name, session.objectives()?.remove(0).text);
    println!("{} {} {ware}, {weapon}, {objective}", session.hash()?, sum as u64);
    Ok(())
}
