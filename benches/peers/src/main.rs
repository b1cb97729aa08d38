//! The store's benchmark with bevy_ggrs among the contenders. Prints the table, and writes the chart to the path given.

mod entities;

fn main() -> std::io::Result<()> {
    let chart =
        tickwire_benches::store::sweep(&[("bevy_ggrs", |workload| Box::new(entities::Entities::new(workload)))]);
    std::env::args_os().nth(1).map_or(Ok(()), |path| std::fs::write(path, chart))
}
