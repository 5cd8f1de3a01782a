//! What a machine has for a job that sets its tools up by itself, with no recipe.

use serde::Deserialize;

use super::family::Family;
use super::machine::Machine;
use super::offer::{Offer, offers};
use super::request::Request;
use super::table::{Table, lists};
use super::visual_studio::VisualStudio;

/// A record of `preinstalled.txt`, which explains the fields. Its key is the image.
#[derive(Debug, Deserialize)]
pub struct Preinstalled {
    gcc: &'static str,
    clang: &'static str,
    pub cmake: &'static str,
    pub xcode: &'static str,
}

pub static PREINSTALLED: Table<Preinstalled> = Table::new(include_str!("data/preinstalled.txt"));

/// How much a job has to do to get a compiler, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Availability {
    Nowhere,
    FromMakersRepository,
    FromPackageManager,
    OnPath,
}

impl Preinstalled {
    pub fn on(machine: &Machine) -> Option<&'static Self> {
        let image = machine.is_full_image().then(|| machine.image_name())?;
        PREINSTALLED.with_key(|key| key == image).next()
    }

    /// With commas between them. Empty where they are not known.
    pub fn releases(&self, family: Family) -> &str {
        match family {
            Family::Gcc => self.gcc,
            Family::Clang => self.clang,
            _ => "",
        }
    }
}

/// The machine's offers of one family, its default first.
pub fn native_offers(machine: &Machine, family: Family) -> impl Iterator<Item = Offer> + use<> {
    offers(machine.image_name(), "").filter(move |offer| offer.compiler.family == family)
}

/// `None` where the catalogue does not know the machine's releases of that family.
pub fn availability(machine: &Machine, compiler: &Request) -> Option<Availability> {
    let is_listed = |there: &Preinstalled| {
        compiler
            .version
            .as_ref()
            .is_some_and(|release| lists(there.releases(compiler.family), release))
    };
    if Preinstalled::on(machine).is_some_and(is_listed) {
        return Some(Availability::OnPath);
    }
    let mut best = None;
    for offer in native_offers(machine, compiler.family) {
        offer.compiler.version.as_ref()?;
        best = best.max(Some(match offer.source.repository.is_empty() {
            _ if !compiler.accepts(&offer.compiler) => Availability::Nowhere,
            true => Availability::FromPackageManager,
            false => Availability::FromMakersRepository,
        }));
    }
    best
}

/// The one that is installed whole. Of older ones an image has only the toolsets.
pub fn visual_studio(machine: &Machine) -> Option<&'static VisualStudio> {
    VisualStudio::with_major(
        native_offers(machine, Family::Msvc)
            .next()?
            .compiler
            .version
            .as_deref()?,
    )
}
