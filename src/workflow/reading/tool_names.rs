//! Recognises compilers, Xcodes and Visual Studios in the words of a script.

use crate::catalogue::family::Family;
use crate::catalogue::request::Request;
use crate::catalogue::visual_studio::VisualStudio;
use crate::expr::Version;

const COMMANDS: [(&str, Family); 4] = [
    ("gcc", Family::Gcc),
    ("g++", Family::Gcc),
    ("clang", Family::Clang),
    ("clang++", Family::Clang),
];
/// The other packages and commands that come with a release of a compiler, and are numbered as it is.
const COMPANIONS: [(&str, Family); 11] = [
    ("gfortran", Family::Gcc),
    ("gcov", Family::Gcc),
    ("libstdc++", Family::Gcc),
    ("clang-format", Family::Clang),
    ("clang-tidy", Family::Clang),
    ("clang-tools", Family::Clang),
    ("libc++", Family::Clang),
    ("libc++abi", Family::Clang),
    ("libclang", Family::Clang),
    ("lld", Family::Clang),
    ("llvm", Family::Clang),
];

/// `g++`, `clang-18` or `/usr/bin/gcc-12`. A compiler in any other folder is the job's own.
pub fn compiler_command(word: &str) -> Option<Request> {
    let name = word.strip_prefix("/usr/bin/").unwrap_or(word);
    COMMANDS
        .iter()
        .find_map(|&(command, family)| match name.strip_prefix(command)? {
            "" => Some(Request::new(family, None)),
            rest => numbered(family, rest.strip_prefix('-')?),
        })
}

/// The compiler that a package such as `g++-12-multilib` or `libc++-18-dev` belongs to.
pub fn compiler_of_package(package: &str) -> Option<Request> {
    if !package.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    COMMANDS
        .iter()
        .chain(&COMPANIONS)
        .find_map(|&(name, family)| {
            numbered(
                family,
                package
                    .strip_prefix(name)?
                    .strip_prefix('-')?
                    .split(['-', ':'])
                    .next()?,
            )
        })
}

fn numbered(family: Family, release: &str) -> Option<Request> {
    Version::parse(release).map(|_| Request::new(family, Some(release)))
}

/// The versions in each `/Applications/Xcode_VERSION.app`.
pub fn xcodes_in(text: &str) -> impl Iterator<Item = &str> {
    let versions = text
        .split("/Applications/Xcode_")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once(".app")?.0));
    versions.filter(|version| Version::parse(version).is_some())
}

/// The release that a name of CMake's, such as `Visual Studio 17 2022`, needs.
pub fn generators_in(text: &str) -> impl Iterator<Item = &'static VisualStudio> {
    text.split("Visual Studio ")
        .skip(1)
        .filter_map(|rest| VisualStudio::with_major(rest.split([' ', '"', '\'']).next()?))
}
