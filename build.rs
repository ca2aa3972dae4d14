//! Finds or fetches DuckDB's prebuilt shared library, so that building needs no set-up.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use sha2::{Digest, Sha256};

/// Of DuckDB's own npm package, which holds the library beside the Node.js binding.
const VERSION: &str = "2.0.0-r.1";
const PUBLIC_REGISTRY: &str = "https://registry.npmjs.org";

struct Platform {
    name: &'static str,
    library: &'static str,
    /// Of the library, not of the package.
    sha256: &'static str,
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=DUCKDB_LIB_DIR");
    println!("cargo::rerun-if-env-changed=PINTAIL_RPATH");
    if env::var_os("CARGO_FEATURE_BUNDLED").is_some() {
        return ExitCode::SUCCESS;
    }
    let given = env::var_os("DUCKDB_LIB_DIR").map(PathBuf::from);
    match given.map_or_else(fetched_folder, Ok) {
        Ok(folder) => {
            link(&folder);
            ExitCode::SUCCESS
        }
        Err(cause) => {
            eprintln!(
                "Pintail needs DuckDB's library and could not get it: {cause}.\n\
                 It comes from the npm registry, through npm or curl. Without one, set \
                 DUCKDB_LIB_DIR to a folder that holds libduckdb 2.0, or compile DuckDB in with \
                 `--features bundled`."
            );
            ExitCode::FAILURE
        }
    }
}

/// The binary seeks the library beside itself, and then in `folder` or where a package puts it.
fn link(folder: &Path) {
    println!("cargo::rustc-link-search=native={}", folder.display());
    let own_folder = match target("OS").as_str() {
        "windows" => return,
        "macos" => "@loader_path",
        _ => {
            // With the older kind of rpath, LD_LIBRARY_PATH could not choose another library.
            println!("cargo::rustc-link-arg=-Wl,--enable-new-dtags");
            "$ORIGIN"
        }
    };
    let installed = env::var("PINTAIL_RPATH").unwrap_or_else(|_| folder.display().to_string());
    println!("cargo::rustc-link-arg=-Wl,-rpath,{own_folder}");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{installed}");
}

/// The library lives in the user's data folder because `cargo install` deletes its build folder.
fn fetched_folder() -> Result<PathBuf, String> {
    let platform = platform()?;
    let folder = data_folder()?.join(format!("pintail/duckdb-{VERSION}-{}", platform.name));
    let library = folder.join(platform.library);
    if check(&library, &platform).is_err() {
        fetch(&platform, &folder)?;
    }
    println!("cargo::rerun-if-changed={}", library.display());
    Ok(folder)
}

fn check(library: &Path, platform: &Platform) -> Result<(), String> {
    let bytes = fs::read(library).map_err(|error| format!("the library is unreadable: {error}"))?;
    let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    if digest != platform.sha256 {
        return Err(format!("the library has SHA-256 {digest}, not {}", platform.sha256));
    }
    Ok(())
}

/// Puts the library and its licence in `folder`, once the library has passed its check.
fn fetch(platform: &Platform, folder: &Path) -> Result<(), String> {
    let unwritable = |error| format!("cannot write to {}: {error}", folder.display());
    fs::create_dir_all(folder).map_err(unwritable)?;
    let scratch = tempfile::tempdir_in(folder).map_err(unwritable)?;
    let archive = download(&format!("node-bindings-{}", platform.name), scratch.path())?;
    let files = ["LICENSE", platform.library];
    let members = files.map(|name| format!("package/{name}"));
    run(Command::new("tar").args(["-xzf", &archive]).args(members).current_dir(&scratch))?;
    let unpacked = scratch.path().join("package");
    check(&unpacked.join(platform.library), platform)?;
    let keep = |name| fs::rename(unpacked.join(name), folder.join(name));
    files.into_iter().try_for_each(keep).map_err(unwritable)
}

/// Gives the archive's name. Only npm knows a registry's logon and proxy, so it comes first.
fn download(package: &str, folder: &Path) -> Result<String, String> {
    let archive = format!("duckdb-{package}-{VERSION}.tgz");
    if run(Command::new("npm").arg("--version")).is_ok() {
        let wanted = format!("@duckdb/{package}@{VERSION}");
        run(Command::new("npm").args(["pack", "--loglevel=error", &wanted]).current_dir(folder))?;
    } else {
        let registry = chosen_registry().unwrap_or_else(|| PUBLIC_REGISTRY.to_owned());
        let registry = registry.trim_end_matches('/');
        let address = format!("{registry}/@duckdb/{package}/-/{package}-{VERSION}.tgz");
        let arguments = ["-fsSL", "-o", &archive, "--url", &address];
        run(Command::new("curl").args(arguments).current_dir(folder))?;
    }
    Ok(archive)
}

/// The one that npm would take from its variable or from the user's `.npmrc`.
fn chosen_registry() -> Option<String> {
    let file = env::home_dir().and_then(|home| fs::read_to_string(home.join(".npmrc")).ok());
    let setting = |key: &str| {
        let mut pairs = file.as_deref()?.lines().filter_map(|line| line.split_once('='));
        let (_, value) = pairs.rfind(|(name, _)| name.trim() == key)?;
        Some(value.trim().trim_matches(['"', '\'']).to_owned())
    };
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    setting("@duckdb:registry")
        .or_else(|| variable("npm_config_registry"))
        .or_else(|| variable("NPM_CONFIG_REGISTRY"))
        .or_else(|| setting("registry"))
}

fn run(command: &mut Command) -> Result<(), String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot start {program}: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim()))
}

fn data_folder() -> Result<PathBuf, String> {
    env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute())
        .or_else(|| env::home_dir().map(|home| home.join(".local/share")))
        .ok_or_else(|| "neither HOME nor XDG_DATA_HOME is set".to_owned())
}

fn target(part: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default()
}

fn platform() -> Result<Platform, String> {
    let (system, processor) = (target("OS"), target("ARCH"));
    let musl = target("ENV") == "musl";
    let (name, sha256) = match (system.as_str(), processor.as_str(), musl) {
        ("linux", "x86_64", false) => {
            ("linux-x64", "1f425596ada498cf1703d98768ba833d79254394c3581e5022b270ec7c2dee07")
        }
        ("linux", "aarch64", false) => {
            ("linux-arm64", "e81ab176315947cc2000328571cf372f07071bb472f6d54abf8e61c530be4624")
        }
        ("linux", "x86_64", true) => {
            ("linux-x64-musl", "25c79704a038b3f3c52598edb8e86449a5f15c35c9087e076a9e3bf21702dc64")
        }
        ("linux", "aarch64", true) => {
            ("linux-arm64-musl", "892478434dfd6d91aed1564db9a03249b5f52c4ff9fae0cc388ca245538f31d9")
        }
        ("macos", "x86_64", _) => {
            ("darwin-x64", "7ca435043015f7d9a98333b5a9bd269216b253aa7d6a1dcd99d4aa281394bf14")
        }
        ("macos", "aarch64", _) => {
            ("darwin-arm64", "72b50268165284d321ec0263b39fafa9551379e72558e443d4b4f1eeb4f4042c")
        }
        _ => return Err(format!("no prebuilt library is pinned for {system} on {processor}")),
    };
    let library = if system == "macos" { "libduckdb.dylib" } else { "libduckdb.so" };
    Ok(Platform { name, library, sha256 })
}
