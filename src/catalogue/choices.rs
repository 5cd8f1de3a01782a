//! What `latest`, `min` and `max` may stand for.

use super::cuda::CUDA_RELEASES;
use super::family::Family;
use super::machine::Machine;
use super::offer::offers;
use super::order::{Chosen, Order, StandardWish};
use super::request::Request;
use super::standard::{Language, Standard};
use super::xcode::Xcode;

/// The order with `latest`, `min` and `max` replaced in each possible way, the most wanted first.
pub fn choices<'a>(order: &Order<'a>, machines: &[&Machine]) -> Vec<Order<'a>> {
    let mut compilers = Vec::new();
    if let Some(wanted) = order
        .compiler
        .as_ref()
        .filter(|_| order.wants_latest && order.installs)
    {
        let mut releases: Vec<Request> = machines
            .iter()
            .flat_map(|machine| releases_on(machine, wanted.family))
            .collect();
        releases.sort_by_key(|release| std::cmp::Reverse(release.parsed_version()));
        releases.dedup_by_key(|release| release.series());
        compilers.extend(releases.iter().map(|release| {
            Some(Request {
                version: Some(release.series().into()),
                ..wanted.clone()
            })
        }));
    }
    // Where no version is known, as in MSYS2, the default is the latest.
    compilers.push(order.compiler.clone());

    let all = || Standard::all(Language::Cxx, false).map(StandardWish::Exactly);
    let standards: Vec<Option<Chosen<StandardWish>>> = match order.standard {
        Some(Chosen {
            value: StandardWish::Oldest,
            span,
        }) => all().map(|value| Some(Chosen { value, span })).collect(),
        Some(Chosen {
            value: StandardWish::Newest,
            span,
        }) => all()
            .rev()
            .map(|value| Some(Chosen { value, span }))
            .collect(),
        written => vec![written],
    };
    let toolkits: Vec<Option<Chosen<String>>> = match &order.cuda {
        Some(Chosen { value, span }) if value == "latest" => CUDA_RELEASES
            .iter()
            .rev()
            .map(|release| {
                Some(Chosen {
                    value: release.version.clone(),
                    span: *span,
                })
            })
            .collect(),
        written => vec![written.clone()],
    };
    let mut choices = Vec::new();
    for compiler in &compilers {
        for cuda in &toolkits {
            choices.extend(standards.iter().map(|&standard| Order {
                compiler: compiler.clone(),
                cuda: cuda.clone(),
                standard,
                ..order.clone()
            }));
        }
    }
    choices
}

/// The versions of a family that are known to be there.
fn releases_on(machine: &Machine, family: Family) -> Vec<Request> {
    let listed = machine.runner.compilers.iter().flatten().cloned();
    let offered = offers(machine.image_name(), "").map(|offer| offer.compiler);
    let of_xcodes = Xcode::on(machine.image_name())
        .filter(|xcode| xcode.released)
        .map(|xcode| Request::new(Family::AppleClang, Some(&xcode.clang)));
    listed
        .chain(offered)
        .chain(of_xcodes)
        .filter(|release| release.family == family && release.version.is_some())
        .collect()
}
