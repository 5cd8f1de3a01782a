//! The compilers that one machine has for one target, and which of them a request gets.

use super::container::Brought;
use super::cross;
use super::family::Family;
use super::image::Installer;
use super::machine::Machine;
use super::offer::{Offer, PackageSource, offers};
use super::request::Request;
use super::sdk::Sdk;
use super::target::Target;

/// What the machine has or can install for the target, its default first.
pub fn stock_offers(machine: &Machine, target: &Target) -> Vec<Offer> {
    let sdk = target.sdk.map_or("", Sdk::shelf);
    let mut stock: Vec<Offer> = offers(machine.image_name(), sdk).collect();
    if sdk == "android" && !(machine.is_full_image() && target.host.name == "x86_64") {
        return Vec::new();
    }
    if target.cross_prefix().is_some() {
        return cross::cross_offers(stock, machine.image_name(), target);
    }
    let brought = [(Brought::Gcc, Family::Gcc), (Brought::Clang, Family::Clang)];
    if let Some(container) = machine.container.as_ref().filter(|_| sdk.is_empty())
        && let Some((_, family)) = brought
            .into_iter()
            .find(|(what, _)| container.brings(*what))
    {
        stock.retain(|offer| offer.compiler.family != family);
        let compiler = Request::new(family, container.version());
        stock.insert(
            0,
            Offer {
                compiler,
                source: PackageSource::of("preinstalled", family),
                targets: "",
            },
        );
    }
    stock
}

pub fn pick<'a>(stock: &'a [Offer], wanted: Option<&Request>) -> Option<&'a Offer> {
    let Some(wanted) = wanted else {
        return stock.first();
    };
    let mut family = stock
        .iter()
        .filter(|offer| offer.compiler.family == wanted.family);
    if wanted.version.is_none() {
        return family.next();
    }
    // Of several releases that fit, as for `icx-2025`, the newest; and of equal ones the last.
    let fitting = family
        .clone()
        .filter(|offer| wanted.accepts(&offer.compiler));
    // `gcc:4` has some 4.x, and a rolling package has some release. The job verifies which.
    let is_vaguer = |offer: &&Offer| {
        offer.compiler.version.is_none()
            || (offer.source.installer == Installer::None
                && offer.compiler.accepts(wanted)
                && wanted.toolset.is_none())
    };
    fitting
        .max_by_key(|offer| offer.compiler.parsed_version())
        .or_else(|| family.find(is_vaguer))
}
