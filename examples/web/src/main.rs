//! The same match on this machine, to compare with.

fn main() -> Result<(), String> {
    web::play().map(|ending| println!("{ending}"))
}
