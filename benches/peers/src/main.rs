//! The store beside bevy_ggrs, and the enemies beside Rapier. Prints the tables, and writes the store's chart to the path given.

mod chase;
mod controllers;
mod entities;

fn main() -> std::io::Result<()> {
    chase::compare();
    println!();
    let chart =
        tickwire_benches::store::sweep(&[("bevy_ggrs", |workload| Box::new(entities::Entities::new(workload)))]);
    std::env::args_os().nth(1).map_or(Ok(()), |path| std::fs::write(path, chart))
}
