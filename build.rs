//! Links the optimised Linux binary statically. Loading shared libraries takes a third of a usual run.
//!
//! The usual switch, `-C target-feature=+crt-static`, cannot be set by a package, and without `--target` it breaks
//! procedural macros. So this gives the linker a folder in which the libraries that Rust asks for are the static ones.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Each library that the standard library names, and the archives that stand in for it.
const LIBRARIES: [(&str, &[&str]); 3] =
    [("c", &["libc.a", "libgcc_eh.a", "libgcc.a"]), ("m", &["libm.a"]), ("gcc_s", &["libgcc_eh.a", "libgcc.a"])];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let is_plain_glibc_build = variable("HOST") == variable("TARGET")
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("RUSTC_LINKER").is_empty()
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty();
    let folder = variable("OUT_DIR");
    // Some distributions ship no static C library. The binary is then linked as usual.
    if variable("PROFILE") == "release" && is_plain_glibc_build && write_stand_ins(Path::new(&folder)).is_some() {
        for argument in ["-static", "-no-pie", &format!("-L{folder}")] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

fn write_stand_ins(folder: &Path) -> Option<()> {
    for (name, archives) in LIBRARIES {
        let paths: Vec<PathBuf> = archives.iter().map(|archive| locate(archive)).collect::<Option<_>>()?;
        let quoted: String = paths.iter().map(|path| format!("\"{}\" ", path.display())).collect();
        fs::write(folder.join(format!("lib{name}.so")), format!("GROUP({quoted})\n")).ok()?;
    }
    Some(())
}

fn locate(archive: &str) -> Option<PathBuf> {
    let output = Command::new("cc").arg(format!("-print-file-name={archive}")).output().ok()?;
    Some(PathBuf::from(String::from_utf8(output.stdout).ok()?.trim())).filter(|path| path.is_absolute())
}
