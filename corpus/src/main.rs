//! Checks the corpus on this platform, and adds to it.

use std::path::Path;
use std::process::ExitCode;
use std::{fs, io};

use tickwire_corpus::Outcome;
use tickwire_replay::{Frame, Playback, Recorder, Report, Testimony};
use tickwire_sim::{Record, Tick, Value, World};

const USAGE: &str = "usage:
  corpus check              compare what the stored files give with pinned.txt
  corpus record SEED FILE   record a new replay on this platform
  corpus verify FILE...     check replays from other platforms
  corpus derive FILE TICK   write a snapshot, a saved game and a report from a tick of a replay, beside it
  corpus print              print the lines that pinned.txt needs";

/// The report of a peer that lost a record on the world's next tick.
fn report(before: &World, frame: &Frame) -> Outcome<Report> {
    let mut world = before.clone();
    world.step(&frame.inputs, &frame.controls);
    let (stepped, right) = (world.hash(), Testimony::of(&world, frame, world.hash(), Some(0))?);
    let lost = world.records()?.into_iter().next_back().ok_or("the world has no records")?;
    world.plant_fault(&Record { value: Value::Null, ..lost })?;
    let lead_up = Recorder::new(Vec::new(), before)?.finish()?;
    Ok(Report::new(frame.tick, [right, Testimony::of(&world, frame, stepped, Some(1))?], lead_up))
}

fn derive(path: &Path, tick: Tick) -> Outcome<()> {
    let replay = fs::read(path)?;
    let mut playback = Playback::open(&tickwire_corpus::rules_of(&replay)?, io::Cursor::new(&replay))?;
    playback.seek(tick)?;
    let world = playback.world().clone();
    let create = |extension: &str| fs::File::create_new(path.with_extension(extension));
    io::Write::write_all(&mut create("snapshot")?, &world.snapshot())?;
    io::Write::write_all(&mut create("save")?, &world.save()?.to_bytes())?;
    Ok(report(&world, &playback.step()?.ok_or("the replay is too short")?)?.write(create("twd")?)?)
}

fn run(arguments: &[&str]) -> Outcome<()> {
    match arguments {
        ["check"] => println!("{}", tickwire_corpus::check()?),
        ["print"] => println!("{}", tickwire_corpus::lines()?.join("\n")),
        ["record", seed, file] => fs::write(file, tickwire_corpus::record(seed.parse()?)?)?,
        ["derive", file, tick] => derive(file.as_ref(), tick.parse()?)?,
        ["verify", files @ ..] if !files.is_empty() => {
            for file in files {
                let ending = tickwire_corpus::verify(&fs::read(file)?).map_err(|cause| format!("{file}: {cause}"))?;
                println!("{file}: {ending}");
            }
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = run(&arguments.iter().map(String::as_str).collect::<Vec<_>>());
    outcome.map_err(|cause| eprintln!("{cause}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
