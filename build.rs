//! Finds or fetches DuckDB's prebuilt shared library, so that building needs no set-up.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use sha2::{Digest, Sha256};

/// DuckDB's own npm package, which holds the library beside the Node.js binding.
const NPM_VERSION: &str = "2.0.0-r.1";
/// DuckDB's release archive, for machines without npm.
const RELEASE_VERSION: &str = "2.0.1";

struct Platform {
    npm_name: &'static str,
    release_name: Option<&'static str>,
    library: &'static str,
    /// Of the library inside the npm package.
    sha256: &'static str,
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=DUCKDB_LIB_DIR");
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
                 Install npm or curl and build again, or set DUCKDB_LIB_DIR to a folder that holds \
                 libduckdb 2.0, or compile DuckDB in with `--features bundled`."
            );
            ExitCode::FAILURE
        }
    }
}

fn link(folder: &Path) {
    println!("cargo::rustc-link-search=native={}", folder.display());
    let own_folder = match target("OS").as_str() {
        "windows" => return,
        "macos" => "@loader_path",
        _ => "$ORIGIN",
    };
    println!("cargo::rustc-link-arg=-Wl,-rpath,{own_folder}");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", folder.display());
}

/// The library lives in the user's data folder because `cargo install` deletes its build folder.
fn fetched_folder() -> Result<PathBuf, String> {
    let platform = platform()?;
    let home = data_folder()?.join("pintail");
    let folder_of = |version: &str| home.join(format!("duckdb-{version}-{}", platform.npm_name));
    let present = [NPM_VERSION, RELEASE_VERSION]
        .map(folder_of)
        .into_iter()
        .find(|folder| folder.join(platform.library).exists());
    let folder = match present {
        Some(folder) => folder,
        None => {
            let scratch = fs::create_dir_all(&home)
                .and_then(|()| tempfile::tempdir_in(&home))
                .map_err(|error| format!("cannot write to {}: {error}", home.display()))?;
            let (version, library) = if run(Command::new("npm").arg("--version")).is_ok() {
                (NPM_VERSION, fetch_with_npm(&platform, scratch.path())?)
            } else {
                (RELEASE_VERSION, fetch_with_curl(&platform, scratch.path())?)
            };
            let folder = folder_of(version);
            fs::create_dir_all(&folder)
                .and_then(|()| fs::rename(library, folder.join(platform.library)))
                .map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
            folder
        }
    };
    println!("cargo::rerun-if-changed={}", folder.join(platform.library).display());
    Ok(folder)
}

fn fetch_with_npm(platform: &Platform, scratch: &Path) -> Result<PathBuf, String> {
    let name = platform.npm_name;
    let package = format!("@duckdb/node-bindings-{name}@{NPM_VERSION}");
    run(Command::new("npm").args(["pack", "--silent", &package]).current_dir(scratch))?;
    unpack(&format!("duckdb-node-bindings-{name}-{NPM_VERSION}.tgz"), scratch)?;
    let library = scratch.join("package").join(platform.library);
    let bytes = fs::read(&library).map_err(|error| format!("{package} has no library: {error}"))?;
    let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    if digest != platform.sha256 {
        return Err(format!("the library in {package} has SHA-256 {digest}, not the pinned one"));
    }
    Ok(library)
}

fn fetch_with_curl(platform: &Platform, scratch: &Path) -> Result<PathBuf, String> {
    let name = platform.release_name.ok_or("this platform's library comes only through npm")?;
    let archive = format!("duckdb-shared-libs-{name}.tar.gz");
    let address = format!("https://install.duckdb.org/v{RELEASE_VERSION}/{archive}");
    run(Command::new("curl").args(["-fsSL", "-o", &archive, &address]).current_dir(scratch))?;
    unpack(&archive, scratch)?;
    Ok(scratch.join(platform.library))
}

fn unpack(archive: &str, folder: &Path) -> Result<(), String> {
    run(Command::new("tar").args(["-xzf", archive]).current_dir(folder))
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
    let (npm_name, release_name, sha256) = match (system.as_str(), processor.as_str(), musl) {
        ("linux", "x86_64", false) => (
            "linux-x64",
            Some("linux-amd64"),
            "1f425596ada498cf1703d98768ba833d79254394c3581e5022b270ec7c2dee07",
        ),
        ("linux", "aarch64", false) => (
            "linux-arm64",
            Some("linux-arm64"),
            "e81ab176315947cc2000328571cf372f07071bb472f6d54abf8e61c530be4624",
        ),
        ("linux", "x86_64", true) => (
            "linux-x64-musl",
            None,
            "25c79704a038b3f3c52598edb8e86449a5f15c35c9087e076a9e3bf21702dc64",
        ),
        ("linux", "aarch64", true) => (
            "linux-arm64-musl",
            None,
            "892478434dfd6d91aed1564db9a03249b5f52c4ff9fae0cc388ca245538f31d9",
        ),
        ("macos", "x86_64", _) => (
            "darwin-x64",
            Some("osx-universal"),
            "7ca435043015f7d9a98333b5a9bd269216b253aa7d6a1dcd99d4aa281394bf14",
        ),
        ("macos", "aarch64", _) => (
            "darwin-arm64",
            Some("osx-universal"),
            "72b50268165284d321ec0263b39fafa9551379e72558e443d4b4f1eeb4f4042c",
        ),
        _ => return Err(format!("no prebuilt library is pinned for {system} on {processor}")),
    };
    let library = if system == "macos" { "libduckdb.dylib" } else { "libduckdb.so" };
    Ok(Platform { npm_name, release_name, library, sha256 })
}
