//! Links the optimised Linux binary so that it starts quickly, which is most of a usual run.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Each library that the standard library names, and the archives that stand in for it.
const LIBRARIES: [(&str, &[&str]); 3] =
    [("c", &["libc.a", "libgcc_eh.a", "libgcc.a"]), ("m", &["libm.a"]), ("gcc_s", &["libgcc_eh.a", "libgcc.a"])];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name: &str| env::var(name).unwrap_or_default();
    let (folder, flags) = (PathBuf::from(variable("OUT_DIR")), variable("CARGO_ENCODED_RUSTFLAGS"));
    let is_linked_by_cc = variable("HOST") == variable("TARGET")
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("RUSTC_LINKER").is_empty()
        && !flags.contains("link");
    if variable("PROFILE") != "release" || !is_linked_by_cc {
        return;
    }
    // A step that this machine's `cc` cannot take is left out.
    let mut arguments = Vec::new();
    if flags.is_empty() && write_stand_ins(&folder).is_some() {
        arguments.extend(["-static".to_owned(), "-no-pie".to_owned(), format!("-L{}", folder.display())]);
    }
    // Cargo keeps these arguments when a checkout is moved, and corrects only the paths in its own folder.
    let order = format!("-T{}", folder.join("order.ld").display());
    if fs::write(folder.join("order.ld"), include_str!("link/order.ld")).is_ok() && is_accepted(&order, &folder) {
        arguments.extend([order, "-Wl,--wrap=_dl_get_origin".to_owned()]);
        println!("cargo::rustc-cfg=quick_start");
    }
    arguments.iter().for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
}

/// GNU ld and LLD take a script that adds to their own. gold and mold do not.
fn is_accepted(script: &str, folder: &Path) -> bool {
    let trial =
        Command::new("cc").args(["-shared", "-xc", "/dev/null", script, "-o"]).arg(folder.join("trial")).output();
    trial.is_ok_and(|trial| trial.status.success())
}

/// Loading shared libraries would take a third of a run. The usual switch, `-C target-feature=+crt-static`, cannot
/// be set by a package, and without `--target` it breaks procedural macros. So the linker gets a folder in which the
/// libraries that Rust asks for are the static ones. Some distributions ship none.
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
