//! The compilers that each image has or can install, and where they come from.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::family::Family;
use super::image::Installer;
use super::request::Request;
use super::table::{Table, fits};

/// A record of `compilers.txt`, which explains the fields.
#[derive(Debug, Deserialize)]
pub struct Shelf {
    pub images: &'static str,
    pub sdk: &'static str,
    pub family: Family,
    pub source: &'static str,
    pub targets: &'static str,
    pub versions: &'static str,
    pub evidence: &'static str,
}

/// A record of `sources.txt`, which explains the fields and their placeholders.
#[derive(Clone, Debug, Deserialize)]
pub struct PackageSource {
    pub name: String,
    pub family: Family,
    pub installer: Installer,
    pub repository: String,
    pub cc: String,
    pub cxx: String,
    pub packages: String,
    pub cross: String,
    pub libcxx: String,
    pub root: String,
}

pub static SHELVES: Table<Shelf> = Table::new(include_str!("data/compilers.txt"));
pub static SOURCES: Table<PackageSource> = Table::new(include_str!("data/sources.txt"));

impl PackageSource {
    /// A family that the source does not list is simply there.
    pub fn of(name: &str, family: Family) -> &'static Self {
        let find = |name: &str| {
            SOURCES
                .with_key(|key| key == name)
                .find(|source| source.family == family)
        };
        find(name)
            .or_else(|| find("preinstalled"))
            .expect("every family can be preinstalled")
    }
}

#[derive(Clone)]
pub struct Offer {
    pub compiler: Request,
    pub source: &'static PackageSource,
    /// The only processors that it builds for, if it has such a limit.
    pub targets: &'static str,
}

impl Shelf {
    pub fn offers(&'static self) -> impl Iterator<Item = Offer> {
        let source = PackageSource::of(self.source, self.family);
        self.versions.split(',').map(move |version| {
            let compiler =
                Request::new(self.family, Some(version).filter(|version| *version != "?"));
            Offer {
                compiler,
                source,
                targets: self.targets,
            }
        })
    }
}

/// The image's default comes first, and each family's default before its others.
pub fn offers(image: &'static str, sdk: &'static str) -> impl Iterator<Item = Offer> {
    thread_local! {
        /// Placing a cell asks about the same few images many times.
        static KNOWN: RefCell<FxHashMap<[&'static str; 2], Rc<[Offer]>>> = RefCell::default();
    }

    let find = || {
        SHELVES
            .with_key(|images| fits(images, image))
            .filter(|shelf| shelf.sdk == sdk)
            .flat_map(Shelf::offers)
            .collect()
    };
    let all = KNOWN.with_borrow_mut(|known| known.entry([image, sdk]).or_insert_with(find).clone());
    (0..all.len()).map(move |position| all[position].clone())
}
