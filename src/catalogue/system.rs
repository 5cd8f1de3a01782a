//! Operating systems, processors and MSYS2 environments.

use serde::Deserialize;

use super::table::{Table, lists};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Os {
    Linux,
    Macos,
    Windows,
}

impl Os {
    pub const NAMES: [&str; 3] = ["linux", "macos", "windows"];

    pub fn named(name: &str) -> Option<Self> {
        let spellings = [
            ("linux,ubuntu", Self::Linux),
            ("macos,mac,osx,darwin", Self::Macos),
            ("windows,win", Self::Windows),
        ];
        spellings
            .into_iter()
            .find(|(names, _)| lists(names, name))
            .map(|(_, os)| os)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// As `runner.os` and people spell it.
    pub fn title(self) -> &'static str {
        ["Linux", "macOS", "Windows"][self as usize]
    }
}

/// A record of `architectures.txt`, which explains the fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Arch {
    pub name: String,
    pub linux: String,
    pub windows: Option<String>,
    pub llvm: String,
    pub rust: String,
    pub abi: String,
    pub debian: String,
    pub qemu: String,
    pub msvc: String,
    pub android: String,
    #[serde(rename = "macro")]
    pub c_macro: String,
    pub spellings: String,
    pub evidence: String,
}

pub(super) static ARCHITECTURES: Table<Arch> = Table::new(include_str!("data/architectures.txt"));

impl Arch {
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        ARCHITECTURES.iter()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|arch| arch.is_called(name))
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) || (!name.is_empty() && lists(&self.spellings, name))
    }

    /// macOS has no 32-bit x86, so there `x86` means Intel.
    pub fn named_on(name: &str, os: Option<Os>) -> Option<&'static Self> {
        Self::named(
            if os == Some(Os::Macos) && name.eq_ignore_ascii_case("x86") {
                "x86_64"
            } else {
                name
            },
        )
    }

    pub fn spellings() -> impl Iterator<Item = &'static str> {
        let names = Self::all().map(|arch| &*arch.name).chain(["universal"]);
        names.chain(Self::all().flat_map(|arch| arch.spellings.split_terminator(',')))
    }

    /// What CMake reports on that system. `None` if the system does not run on it.
    pub fn processor(&self, os: Os) -> Option<&str> {
        match os {
            Os::Linux => Some(&*self.linux).filter(|name| !name.is_empty()),
            Os::Macos => matches!(&*self.name, "x86_64" | "arm64").then_some(&self.name),
            Os::Windows => self.windows.as_deref(),
        }
    }
}

/// A record of `msys2.txt`.
#[derive(Debug, Deserialize)]
pub struct Msystem {
    pub name: String,
    pub arch: String,
    pub packages: String,
    pub families: String,
    pub stdlib: String,
    pub successor: String,
    pub evidence: String,
}

pub static MSYSTEMS: Table<Msystem> = Table::new(include_str!("data/msys2.txt"));
