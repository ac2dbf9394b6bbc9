//! Links the installed libproofhouse statically, so that a program runs under any prefix.

use std::process::ExitCode;

fn link() -> Result<(), pkg_config::Error> {
    pkg_config::Config::new()
        .cargo_metadata(false)
        .probe("proofhouse")?;
    let folder = pkg_config::get_variable("proofhouse", "libdir")?;
    println!("cargo:rerun-if-changed={folder}/libproofhouse.a");
    println!("cargo:rustc-link-search=native={folder}");
    println!("cargo:rustc-link-lib=static=proofhouse");
    for library in ["jansson", "libsodium", "yajl"] {
        pkg_config::probe_library(library)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = link() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{error}\nInstall proofhouse, and put its PREFIX/lib/pkgconfig in PKG_CONFIG_PATH.");
    ExitCode::FAILURE
}
