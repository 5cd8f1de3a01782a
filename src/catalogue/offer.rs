//! The compilers that each image has or can install, and where they come from.

use std::sync::LazyLock;

use serde::Deserialize;

use super::family::Family;
use super::request::Request;
use super::table::records;
use crate::syntax::source::Span;

/// A record of `compilers.txt`.
#[derive(Deserialize)]
pub struct Shelf {
    pub image: String,
    pub family: Family,
    pub source: String,
    pub versions: String,
}

/// A record of `sources.txt`, which explains the placeholders.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct PackageSource {
    pub name: String,
    pub family: Family,
    pub installer: Installer,
    pub cc: String,
    pub cxx: String,
    pub packages: String,
    pub cross_packages: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Installer {
    Apt,
    Brew,
    Msys2,
    None,
}

pub static SHELVES: LazyLock<Vec<Shelf>> =
    LazyLock::new(|| records(include_str!("data/compilers.txt")));
pub static SOURCES: LazyLock<Vec<PackageSource>> =
    LazyLock::new(|| records(include_str!("data/sources.txt")));

impl Installer {
    pub fn name(self) -> &'static str {
        ["apt", "brew", "msys2", "none"][self as usize]
    }
}

impl PackageSource {
    /// A family that the source does not list is simply there.
    pub fn of(name: &str, family: Family) -> &'static Self {
        let find = |name: &str| {
            SOURCES
                .iter()
                .find(|source| source.name == name && source.family == family)
        };
        find(name)
            .or_else(|| find("preinstalled"))
            .expect("every family can be preinstalled")
    }
}

pub struct Offer {
    pub compiler: Request,
    pub source: &'static PackageSource,
}

/// The image's default comes first, and each family's default before its others.
pub fn offers(image: &str) -> impl Iterator<Item = Offer> {
    SHELVES
        .iter()
        .filter(move |shelf| shelf.image == image)
        .flat_map(|shelf| {
            shelf.versions.split(',').map(|version| {
                let version = (version != "?").then(|| version.into());
                let compiler = Request {
                    family: shelf.family,
                    version,
                    toolset: None,
                    span: Span::NONE,
                };
                Offer {
                    compiler,
                    source: PackageSource::of(&shelf.source, shelf.family),
                }
            })
        })
}
