//! Operating systems, processors and MSYS2 environments.

use std::sync::LazyLock;

use super::table::{lists, rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Macos,
    Windows,
}

impl Os {
    pub const NAMES: [&str; 3] = ["linux", "macos", "windows"];

    pub fn named(name: &str) -> Option<Self> {
        let spellings =
            [("linux,ubuntu", Self::Linux), ("macos,mac,osx,darwin", Self::Macos), ("windows,win", Self::Windows)];
        spellings.into_iter().find(|(names, _)| lists(names, name)).map(|(_, os)| os)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// As `runner.os` and people spell it.
    pub fn title(self) -> &'static str {
        ["Linux", "macOS", "Windows"][self as usize]
    }
}

/// A row of `architectures.txt`, which explains the fields.
#[derive(Debug, PartialEq, Eq)]
pub struct Arch {
    pub name: &'static str,
    pub linux: &'static str,
    pub windows: &'static str,
    pub llvm: &'static str,
    pub rust: &'static str,
    pub abi: &'static str,
    pub debian: &'static str,
    pub qemu: &'static str,
    pub msvc: &'static str,
    pub c_macro: &'static str,
    spellings: &'static str,
}

static ARCHITECTURES: LazyLock<Vec<Arch>> = LazyLock::new(|| {
    let arch = |[name, linux, windows, llvm, rust, abi, debian, qemu, msvc, c_macro, spellings]: [&'static str; 11]| {
        Arch { name, linux, windows, llvm, rust, abi, debian, qemu, msvc, c_macro, spellings }
    };
    rows(include_str!("data/architectures.txt")).map(arch).collect()
});

impl Arch {
    pub fn all() -> &'static [Self] {
        &ARCHITECTURES
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|arch| arch.name.eq_ignore_ascii_case(name) || lists(arch.spellings, name))
    }

    /// macOS has no 32-bit x86, so there `x86` means Intel.
    pub fn named_on(name: &str, os: Option<Os>) -> Option<&'static Self> {
        Self::named(if os == Some(Os::Macos) && name.eq_ignore_ascii_case("x86") { "x86_64" } else { name })
    }

    pub fn spellings() -> impl Iterator<Item = &'static str> {
        let names = Self::all().iter().map(|arch| arch.name).chain(["universal"]);
        names.chain(Self::all().iter().flat_map(|arch| arch.spellings.split(',')))
    }

    /// What CMake reports on that system. `None` if the system does not run on it.
    pub fn processor(&self, os: Os) -> Option<&'static str> {
        match os {
            Os::Linux => Some(self.linux),
            Os::Macos => matches!(self.name, "x86_64" | "arm64").then_some(self.name),
            Os::Windows => Some(self.windows).filter(|name| !name.is_empty()),
        }
    }
}

/// A row of `msys2.txt`.
#[derive(Clone, Copy, Debug)]
pub struct Msystem {
    pub name: &'static str,
    pub arch: &'static str,
    pub packages: &'static str,
    pub families: &'static str,
}

impl Msystem {
    pub fn all() -> impl Iterator<Item = Self> {
        rows(include_str!("data/msys2.txt")).map(|[name, arch, packages, families]| Self {
            name,
            arch,
            packages,
            families,
        })
    }
}
