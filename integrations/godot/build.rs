//! Writes the Godot classes from the facade's source.

use std::error::Error;
use std::path::PathBuf;

use tickwire_bindgen::Api;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={}", Api::folder().display());
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("classes.rs"), Api::read()?.godot_classes())?)
}
