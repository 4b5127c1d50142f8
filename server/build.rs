//! Builds the browser's share of the app and gathers it with the stylesheet, for the binary to embed.
//! Doing it here lets `cargo run` and `cargo install` work with no other tool.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

const WASM: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    for input in ["app/src/islands", "app/src/lib.rs", "app/Cargo.toml", "style", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    println!("cargo::rerun-if-env-changed=HEADROOM_REQUIRE_ISLANDS");

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let assets = out.join("assets");
    fs::remove_dir_all(&assets).ok();
    fs::create_dir_all(&assets)?;
    bundle_styles(&root.join("style"), &assets)?;

    let wasm_library = wasm_library_dir()?;
    // Installing the target later must bring the islands to life.
    println!(
        "cargo::rerun-if-changed={}",
        wasm_library.ancestors().find(|dir| dir.exists()).unwrap_or(&root).display()
    );
    if wasm_library.exists() {
        build_islands(&root, &out, &assets)?;
    } else {
        let advice = format!("the {WASM} target is missing, so pages will not refresh; run `rustup target add {WASM}`");
        ensure!(env::var_os("HEADROOM_REQUIRE_ISLANDS").is_none(), advice);
        println!("cargo::warning={advice}");
    }

    let mut hasher = DefaultHasher::new();
    for file in sorted_files(&assets)? {
        hasher.write(&fs::read(file)?);
    }
    println!("cargo::rustc-env=ASSETS_HASH={:016x}", hasher.finish());
    Ok(())
}

fn bundle_styles(style: &Path, assets: &Path) -> Result<()> {
    let sheets =
        sorted_files(style)?.into_iter().filter(|file| file.extension().is_some_and(|extension| extension == "css"));
    fs::write(assets.join("headroom.css"), sheets.map(fs::read_to_string).collect::<Result<String, _>>()?)?;
    fs::copy(style.join("icon.svg"), assets.join("icon.svg"))?;
    Ok(())
}

fn wasm_library_dir() -> Result<PathBuf> {
    let output = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM]).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

fn build_islands(root: &Path, out: &Path, assets: &Path) -> Result<()> {
    let target = shared_build_dir(out).join("islands");
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["rustc", "--package", "headroom-app", "--features", "hydrate", "--crate-type", "cdylib"])
        .args(["--profile", "islands", "--target", WASM, "--target-dir"])
        .arg(&target)
        // The outer build's flags are for another target, and its wrapper may be clippy.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "could not build the islands");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(target.join(WASM).join("islands/headroom_app.wasm"))
        .out_name("islands")
        .web(true)?
        .remove_name_section(true)
        .generate(assets)
}

/// The folder that every profile's build shares, so that the islands are compiled once for them all.
///
/// Cargo promises nothing of the layout above `OUT_DIR`, but it tags the top of each folder that it creates.
/// The temporary folder of `cargo install` may have no tag, and serves one profile anyway.
fn shared_build_dir(out: &Path) -> &Path {
    out.ancestors().find(|dir| dir.join("CACHEDIR.TAG").exists()).unwrap_or(out)
}

fn sorted_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    let mut files = Vec::from_iter(paths.into_iter().filter(|path| path.is_file()));
    files.sort();
    Ok(files)
}
