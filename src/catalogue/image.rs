//! The systems that steps run on.

use serde::Deserialize;

use super::system::Arch;
use super::table::Table;
use crate::expr::is_below;

/// A record of `images.txt`, which explains the fields.
#[derive(Debug, Deserialize)]
pub struct Image {
    pub name: &'static str,
    pub manager: Installer,
    pub glibc: &'static str,
    pub libstdcxx: Option<u64>,
    pub hosted: Option<u64>,
    cmake: &'static str,
    pub suite: &'static str,
    pub nvidia: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Installer {
    Apt,
    Apk,
    Dnf,
    Pacman,
    Brew,
    Msys2,
    LlvmRelease,
    Emsdk,
    Ndk,
    None,
}

pub static IMAGES: Table<Image> = Table::new(include_str!("data/images.txt"));

impl Installer {
    pub fn name(self) -> &'static str {
        [
            "apt",
            "apk",
            "dnf",
            "pacman",
            "brew",
            "msys2",
            "llvm-release",
            "emsdk",
            "ndk",
            "none",
        ][self as usize]
    }
}

impl Image {
    pub fn named(name: &str) -> Option<&'static Self> {
        IMAGES.with_key(|key| key == name).next()
    }

    /// Whether the runner's own Node does, which JavaScript actions need. It has a build for musl only on x86_64.
    pub fn starts_node(&self, host: &Arch) -> bool {
        if self.has_musl() {
            host.name == "x86_64"
        } else {
            self.glibc.is_empty() || !is_below(self.glibc, "2.28")
        }
    }

    pub fn has_musl(&self) -> bool {
        self.glibc == "musl"
    }

    /// Before 3.21, CMake ignores the variable `CMAKE_TOOLCHAIN_FILE`. Before 3.20, `ctest --test-dir` finds no test
    /// and succeeds. See those releases' notes.
    pub fn has_old_cmake(&self) -> bool {
        is_below(self.cmake, "3.21")
    }
}
