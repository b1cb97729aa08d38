//! `tickwire-bindgen c|csharp FOLDER` or `tickwire-bindgen js FOLDER MODULE.wasm` writes a language's generated files.

use std::error::Error;
use std::fs;
use std::path::Path;

use tickwire_bindgen::Api;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let api = Api::read()?;
    let (folder, files) = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["c", folder] => (*folder, vec![("tickwire.h", api.c_header()), ("tickwire.hpp", api.cpp_header())]),
        ["csharp", folder] => (*folder, vec![("Generated.cs", api.csharp())]),
        ["js", folder, module] => {
            // ggrs and the nonce need the page's clock and random numbers.
            Bindgen::new()
                .input_path(module)
                .out_name("module")
                .web(true)?
                .typescript(false)
                .remove_name_section(true)
                .generate(folder)?;
            (*folder, vec![("tickwire.js", api.javascript())])
        }
        _ => return Err("usage: tickwire-bindgen c|csharp FOLDER, or tickwire-bindgen js FOLDER MODULE.wasm".into()),
    };
    fs::create_dir_all(folder)?;
    for (name, text) in files {
        fs::write(Path::new(folder).join(name), text)?;
    }
    Ok(())
}
