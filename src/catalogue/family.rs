//! The kinds of compiler.

use serde::Deserialize;

use super::system::Os;
use super::table::lists;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Gcc,
    Clang,
    AppleClang,
    Msvc,
    ClangCl,
}

impl Family {
    pub const NAMES: [&str; 5] = ["gcc", "clang", "apple-clang", "msvc", "clang-cl"];

    pub fn named(name: &str) -> Option<Self> {
        let spellings = [
            ("gcc,g++,gnu", Self::Gcc),
            ("clang,clang++,llvm", Self::Clang),
            ("apple-clang,appleclang,apple-clang++", Self::AppleClang),
            ("msvc,cl", Self::Msvc),
            ("clang-cl,clangcl", Self::ClangCl),
        ];
        spellings
            .into_iter()
            .find(|(names, _)| lists(names, name))
            .map(|(_, family)| family)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn only_system(self) -> Option<Os> {
        match self {
            Self::Gcc | Self::Clang => None,
            Self::AppleClang => Some(Os::Macos),
            Self::Msvc | Self::ClangCl => Some(Os::Windows),
        }
    }
}
