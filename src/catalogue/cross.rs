//! Whether a compiler can build for a target other than its own machine.

use serde::Deserialize;

use super::family::Family;
use super::offer::Offer;
use super::request::Request;
use super::system::Os;
use super::table::{Table, allows, fits};
use super::target::Target;

/// A record of `cross.txt`, which explains the fields.
#[derive(Deserialize)]
pub struct CrossLimit {
    pub archs: String,
    images: String,
    hosts: String,
    gcc: String,
    clang: String,
}

pub static CROSS_LIMITS: Table<CrossLimit> = Table::new(include_str!("data/cross.txt"));

/// Those of an image's compilers that build for Linux on another processor, each family's default first.
pub fn cross_offers(offers: Vec<Offer>, image: &str, target: &Target) -> Vec<Offer> {
    let arch = &target.archs[0];
    let limit = CROSS_LIMITS
        .iter()
        .find(|limit| fits(&limit.archs, &arch.name) && fits(&limit.images, image));
    if arch.debian.is_empty()
        || limit
            .is_some_and(|limit| limit.gcc == "none" || !allows(&limit.hosts, &target.host.name))
    {
        return Vec::new();
    }
    let (gcc_releases, first_clang) = limit.map_or(("", ""), |limit| (&limit.gcc, &limit.clang));
    let (gcc, clang): (Vec<Offer>, Vec<Offer>) = offers
        .into_iter()
        .filter(|offer| !offer.source.cross.is_empty())
        .partition(|offer| offer.compiler.family == Family::Gcc);
    let gcc = match gcc.first().filter(|_| !gcc_releases.is_empty()) {
        Some(native) => gcc_releases
            .split(',')
            .map(|release| Offer {
                compiler: Request::new(Family::Gcc, Some(release)),
                ..*native
            })
            .collect(),
        None => gcc,
    };
    let clang = clang
        .into_iter()
        .filter(|offer| !arch.llvm.is_empty() && !offer.compiler.is_before(first_clang));
    gcc.into_iter().chain(clang).collect()
}

/// What to do instead, if the compiler cannot build for the target.
pub fn obstacle(offer: &Offer, target: &Target, has_musl: bool) -> Option<String> {
    let family = offer.compiler.family;
    let triple = target.triple.as_ref();
    let own_tools =
        "describe a toolchain for it in `[compilers.NAME]`, and name that as the cell's `compiler`";
    let is_windows_triple_for = |is_mingw: bool| {
        target.host_os == Os::Windows && triple.is_some_and(|triple| triple.is_mingw == is_mingw)
    };
    Some(match (target.host_os, family) {
        _ if target.is_foreign() => own_tools.to_owned(),
        (Os::Linux, _)
            if target.sdk.is_none() && triple.is_some_and(|triple| triple.has_musl != has_musl) =>
        {
            format!(
                "use a container with that C library, such as `alpine` for musl; or {own_tools}"
            )
        }
        (Os::Windows, Family::Gcc) if is_windows_triple_for(false) => {
            "use `msvc`, or a triple that ends in `gnu`".to_owned()
        }
        (Os::Windows, Family::Gcc) if !target.is_native() => {
            "use `msvc` or `clang`, or `msystem = \"MINGW32\"` for x86".to_owned()
        }
        (Os::Windows, Family::Msvc | Family::ClangCl | Family::Clang)
            if is_windows_triple_for(true) =>
        {
            "use `gcc`, or an `msystem`".to_owned()
        }
        _ if !allows(offer.targets, target.name()) => {
            format!("it builds only for {}", offer.targets.replace(',', " and "))
        }
        (Os::Macos, Family::Gcc | Family::Clang) if !target.is_native() => {
            "use `apple-clang`: Homebrew's compilers build for one architecture".to_owned()
        }
        _ => return None,
    })
}
