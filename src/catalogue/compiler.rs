//! Which compiler a cell gets, or why it cannot have the one that it names.

use std::rc::Rc;

use super::container::{CONTAINERS, StockContainer};
use super::family::Family;
use super::offer::{Offer, PackageSource, offers};
use super::order::{Chosen, Order};
use super::refusal::{Refusal, unavailable};
use super::request::Request;
use super::runner::{Runner, Status};
use super::runners::Runners;
use super::system::{Msystem, Os};
use super::target::Target;
use crate::diagnostic::{Diagnostic, error, quoted_list};
use crate::syntax::source::Span;

/// Where a compiler comes from.
#[derive(Clone, Copy, Debug)]
pub enum Supply {
    /// The user's machine, image or steps have it.
    Provided,
    /// The image has it or can install it with its package manager.
    Image {
        is_default: bool,
    },
    Msys2(&'static Msystem),
}

#[derive(Debug)]
pub struct Compiler {
    pub name: Request,
    /// Whether a version was asked for, so that its command carries one.
    pub is_pinned: bool,
    pub supply: Supply,
    pub source: &'static PackageSource,
}

impl Compiler {
    pub fn provided(name: Request, os: Os) -> Self {
        let source = PackageSource::of(
            if os == Os::Windows {
                "preinstalled"
            } else {
                "provided"
            },
            name.family,
        );
        Self {
            is_pinned: name.version.is_some(),
            name,
            supply: Supply::Provided,
            source,
        }
    }
}

pub fn choose(
    runners: &Runners,
    runner: &Runner,
    target: &Target,
    order: &Order,
) -> Result<Compiler, Refusal> {
    let wanted = order.compiler.as_ref();
    let span = wanted.map_or(Span::NONE, |wanted| wanted.span);
    if let Some((family, os)) =
        wanted.and_then(|wanted| Some((wanted.family, wanted.family.only_system()?)))
        && os != target.os
    {
        let fault = error(format!("`{}` only exists on {}", family.name(), os.title())).at(span);
        return Err(unavailable(fault.help(UNAVAILABLE_HELP)));
    }
    let is_pinned = wanted.is_some_and(|wanted| wanted.version.is_some());
    if !order.installs {
        let name = wanted.ok_or_else(|| {
            error("`install = false` needs a `compiler` that says what you provide")
        })?;
        return Ok(Compiler::provided(name.clone(), target.os));
    }
    if let Some(Chosen {
        value: msystem,
        span: msystem_span,
    }) = order.msystem
    {
        return from_msys2(msystem, wanted, target).map_err(|refusal| Refusal {
            diagnostic: refusal.diagnostic.at(msystem_span),
            ..refusal
        });
    }
    let (place, image) = match order.image() {
        Some(image) => {
            let stock = StockContainer::named(image).ok_or_else(|| {
                error(format!(
                    "the catalogue does not know the compilers of container `{image}`"
                ))
                .at(span.or(order.container.map_or(Span::NONE, |node| node.span)))
                .help("name the `compiler`, provide it yourself, and add `install = false`")
            })?;
            (image, &*stock.image)
        }
        None => (&*runner.label, runner.image),
    };
    let stock: Vec<Offer> = offers(image).collect();
    let stock_names: Vec<Request> = stock.iter().map(|offer| offer.compiler.clone()).collect();
    let declared = runner
        .compilers
        .as_ref()
        .filter(|_| order.container.is_none());
    let offered = declared.unwrap_or(&stock_names);
    let Some(found) = offered
        .iter()
        .find(|offer| wanted.is_none_or(|wanted| wanted.accepts(offer)))
    else {
        return Err(not_offered(runners, place, target.os, wanted, offered));
    };
    let default = stock_names.iter().find(|name| name.family == found.family);
    let compiler = match stock.iter().find(|offer| found.accepts(&offer.compiler)) {
        Some(Offer { compiler, source }) => {
            let is_default = default.is_some_and(|default| default.version == compiler.version);
            Compiler {
                name: compiler.clone(),
                is_pinned: is_pinned || !is_default,
                supply: Supply::Image { is_default },
                source,
            }
        }
        None => Compiler::provided(found.clone(), target.os),
    };
    check_reach(&compiler, place, target)
        .map_err(|fault| unavailable(fault.at(span.or(target.span))))?;
    Ok(compiler)
}

const UNAVAILABLE_HELP: &str =
    "exclude the cell, or set `unavailable = \"skip\"` to leave out all such cells";

fn from_msys2(
    msystem: &'static Msystem,
    wanted: Option<&Request>,
    target: &Target,
) -> Result<Compiler, Refusal> {
    if target.host.name == "arm64" || msystem.arch == "arm64" {
        let fault = error(
            "GitHub's Arm runners have no MSYS2, and its x86 ones cannot build for Arm with it",
        );
        return Err(unavailable(fault.help(
            "use `msvc` or `clang`, or set MSYS2 up yourself and add `install = false`",
        )));
    }
    let families: Vec<Family> = msystem
        .families
        .split(',')
        .filter_map(Family::named)
        .collect();
    let name = wanted.cloned().unwrap_or(Request {
        family: families[0],
        version: None,
        toolset: None,
        span: Span::NONE,
    });
    if !families.contains(&name.family) {
        let fault =
            error(format!("{} has no `{}`", msystem.name, name.family.name())).at(name.span);
        return Err(unavailable(fault.suggest("", msystem.families.split(','))));
    }
    if name.version.is_some() {
        let fault = error("MSYS2 installs only its newest compiler, so no version can be chosen")
            .at(name.span);
        return Err(unavailable(
            fault.help(format!("write `{}`", name.family.name())),
        ));
    }
    Ok(Compiler {
        source: PackageSource::of("msys2", name.family),
        name,
        is_pinned: false,
        supply: Supply::Msys2(msystem),
    })
}

/// Whether the compiler can build for a target other than its own machine.
fn check_reach(compiler: &Compiler, place: &str, target: &Target) -> Result<(), Diagnostic> {
    let family = compiler.name.family;
    // windows-2025 has the 14.44 toolset for x86 and x64 only.
    let lacks_toolset = target.os == Os::Windows
        && (&*target.host.name, target.name()) == ("x86_64", "arm64")
        && matches!(compiler.supply, Supply::Image { is_default: false });
    let advice = match (target.os, family) {
        _ if target.is_native() => return Ok(()),
        (Os::Macos, Family::Gcc | Family::Clang) => {
            "use `apple-clang`: Homebrew's compilers build for one architecture"
        }
        (Os::Windows, Family::Gcc) => "use `msvc` or `clang`, or `msystem = \"MINGW32\"` for x86",
        (Os::Linux, _) if matches!(compiler.supply, Supply::Provided) => {
            "provide a cross compiler, and add `install = false`"
        }
        _ if lacks_toolset => "use the image's default `msvc`, or `windows-11-arm`",
        _ => return Ok(()),
    };
    let goal = target.sdk.map_or(target.name(), |sdk| sdk.name());
    Err(error(format!(
        "`{}` on `{place}` cannot build for {goal}",
        compiler.name.short_name()
    ))
    .help(advice))
}

fn not_offered(
    runners: &Runners,
    place: &str,
    os: Os,
    wanted: Option<&Request>,
    offered: &[Request],
) -> Refusal {
    let Some(wanted) = wanted.filter(|_| !offered.is_empty()) else {
        let fault = error(format!("runner `{place}` lists no compiler"))
            .at(wanted.map_or(Span::NONE, |wanted| wanted.span));
        return fault
            .help("give it `compilers = [...]`, or name a `compiler` and add `install = false`")
            .into();
    };
    let has_it = |image: &str| offers(image).any(|offer| wanted.accepts(&offer.compiler));
    let runner_has_it = |runner: &Runner| {
        has_it(runner.image)
            || runner
                .compilers
                .iter()
                .flatten()
                .any(|declared| wanted.accepts(declared))
    };
    let is_usual = |runner: &Runner| {
        runner.is_pickable || (!runner.span.is_none() && runner.status != Status::Retired)
    };
    let is_elsewhere =
        |runner: &&Rc<Runner>| is_usual(runner) && runner_has_it(runner) && *runner.label != *place;
    let mut others: Vec<&Rc<Runner>> = runners.all().filter(is_elsewhere).collect();
    if others.iter().any(|runner| runner.os == Some(os)) {
        others.retain(|runner| runner.os == Some(os));
    }
    let mut ways: Vec<String> = others
        .iter()
        .map(|runner| format!("`os = \"{}\"`", runner.label))
        .collect();
    let container = CONTAINERS.iter().find(|stock| has_it(&stock.image));
    ways.extend(container.map(|stock| format!("`container = \"{}\"` on Linux", stock.reference())));

    let mut siblings: Vec<&Request> = offered
        .iter()
        .filter(|offer| offer.family == wanted.family)
        .collect();
    siblings.sort_by_key(|offer| offer.major());
    let name = |offer: &&Request| {
        if offer.major() == wanted.major() {
            offer.name()
        } else {
            offer.short_name()
        }
    };
    let shown: Vec<&Request> = if siblings.is_empty() {
        offered.iter().collect()
    } else {
        siblings
    };
    let offer = format!(
        "`{place}` offers {}",
        quoted_list(&shown.iter().map(name).collect::<Vec<_>>())
    );
    if ways.is_empty() && !runners.all().any(|runner| runner_has_it(runner)) {
        let fault = error(format!("no known image has `{}`", wanted.name()))
            .at(wanted.span)
            .note(offer);
        return fault
            .help("to provide it yourself, add `install = false`")
            .into();
    }
    let fault = error(format!("`{place}` cannot install `{}`", wanted.name()))
        .at(wanted.span)
        .note(offer);
    let fault = if ways.is_empty() {
        fault
    } else {
        fault.help(format!("it can be had with {}", ways.join(", or ")))
    };
    unavailable(fault)
}
