//! The kinds of compiler.

use serde::Deserialize;

use super::system::Os;
use super::table::lists;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Gcc,
    Clang,
    AppleClang,
    Msvc,
    ClangCl,
    Icx,
    Nvhpc,
    Emscripten,
    /// One from `[compilers]` that is like none of these.
    Other,
}

impl Family {
    /// Those that a cell can name.
    pub const NAMES: [&str; 8] = [
        "gcc",
        "clang",
        "apple-clang",
        "msvc",
        "clang-cl",
        "icx",
        "nvhpc",
        "emscripten",
    ];

    pub fn named(name: &str) -> Option<Self> {
        let spellings = [
            ("gcc,g++,gnu", Self::Gcc),
            ("clang,clang++,llvm", Self::Clang),
            ("apple-clang,appleclang,apple-clang++", Self::AppleClang),
            ("msvc,cl", Self::Msvc),
            ("clang-cl,clangcl", Self::ClangCl),
            ("icx,icpx,oneapi,intel-llvm", Self::Icx),
            ("nvhpc,nvc,nvc++", Self::Nvhpc),
            ("emscripten,emcc,em++", Self::Emscripten),
        ];
        spellings
            .into_iter()
            .find(|(names, _)| lists(names, name))
            .map(|(_, family)| family)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.get(self as usize).unwrap_or(&"other")
    }

    pub fn only_system(self) -> Option<Os> {
        match self {
            Self::AppleClang => Some(Os::Macos),
            Self::Msvc | Self::ClangCl => Some(Os::Windows),
            Self::Nvhpc => Some(Os::Linux),
            Self::Gcc | Self::Clang | Self::Icx | Self::Emscripten | Self::Other => None,
        }
    }
}
