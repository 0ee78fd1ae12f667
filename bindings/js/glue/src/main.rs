//! Writes the JavaScript glue for a wasm module, as the command `wasm-bindgen` would, with far less to build.
//! Beside it goes the module, with its functions sorted so that it compresses better.

mod order;

use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: glue MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen
        .input_path(module)
        .out_name("native")
        .web(true)?
        .typescript(true);
    bindgen
        .omit_default_module_path(true)
        .reset_state_function(true)
        .generate(folder)?;

    let module = Path::new(folder).join("native_bg.wasm");
    Ok(fs::write(
        &module,
        order::sort_functions(&fs::read(&module)?)?,
    )?)
}
