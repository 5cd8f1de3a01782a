//! Says why a compiler cannot be had, and what would work.

use std::rc::Rc;

use super::container::{CONTAINERS, Container, StockContainer};
use super::image::Image;
use super::machine::Machine;
use super::offer::{SHELVES, Shelf};
use super::refusal::{Refusal, unavailable};
use super::request::Request;
use super::runner::{Runner, Status};
use super::runners::Runners;
use super::stock::stock_offers;
use super::system::Os;
use super::target::Target;
use crate::diagnostic::{error, quoted_list};
use crate::ordered::IndexSet;
use crate::syntax::source::Span;

pub fn out_of_reach(
    compiler: Option<&Request>,
    machine: &Machine,
    target: &Target,
    advice: &str,
) -> Refusal {
    let goal = match (&target.triple, target.sdk) {
        (Some(triple), _) => triple.as_rust.as_deref().unwrap_or(triple.os),
        (None, Some(sdk)) => &sdk.name,
        (None, None) => target.name(),
    };
    let title = match compiler {
        Some(compiler) => format!(
            "`{}` on `{}` cannot build for {goal}",
            compiler.short_name(),
            machine.name()
        ),
        None => format!(
            "`{}` has no compiler that builds for {goal}",
            machine.name()
        ),
    };
    unavailable(
        error(title)
            .at(compiler
                .map_or(Span::NONE, |compiler| compiler.span)
                .or(target.span))
            .help(advice),
    )
}

pub fn not_offered(
    runners: &Runners,
    machine: &Machine,
    target: &Target,
    wanted: Option<&Request>,
    offered: &[Request],
) -> Refusal {
    let place = machine.name();
    let span = wanted.map_or(Span::NONE, |wanted| wanted.span);
    if offered.is_empty() && machine.image.is_none() {
        let fault = error(format!("runner `{place}` lists no compiler")).at(span);
        return fault
            .help("give it `compilers = [...]`, or name a `compiler` and add `install = false`")
            .into();
    }
    let Some(wanted) = wanted.filter(|_| !offered.is_empty()) else {
        return out_of_reach(
            None,
            machine,
            target,
            "try `ubuntu-24.04`; or provide a `compiler` yourself, and add `install = false`",
        );
    };
    let title = |purpose: &str| format!("`{place}` cannot install `{}`{purpose}", wanted.name());
    // The catalogue tries such a container only after a runner, whose refusal is the one that is shown.
    if machine
        .container
        .as_ref()
        .is_some_and(|container| container.is_placed)
    {
        return unavailable(error(title("")).at(span));
    }
    let mut siblings: Vec<&Request> = offered
        .iter()
        .filter(|offer| offer.family == wanted.family)
        .collect();
    siblings.sort_by_key(|offer| offer.parsed_version());
    let shown = if siblings.is_empty() {
        offered.iter().collect()
    } else {
        siblings
    };
    let name = |offer: &&Request| {
        if offer.major() == wanted.major() {
            offer.name()
        } else {
            offer.short_name()
        }
    };
    let names: Vec<String> = shown
        .iter()
        .map(name)
        .collect::<IndexSet<_>>()
        .into_iter()
        .collect();
    let purpose = if target.is_cross() {
        format!(" for {}", target.sdk.map_or(target.name(), |sdk| &sdk.name))
    } else {
        String::new()
    };
    let note = format!("`{place}` offers {}{purpose}", quoted_list(&names));

    let is_listed = |runner: &Rc<Runner>| {
        runner
            .compilers
            .iter()
            .flatten()
            .any(|listed| wanted.accepts(listed))
    };
    let is_known = SHELVES
        .iter()
        .filter(|shelf| shelf.family == wanted.family)
        .flat_map(Shelf::offers)
        .any(|offer| wanted.accepts(&offer.compiler))
        || runners.all().any(is_listed);
    if !is_known && machine.container.is_none() {
        let fault = error(format!("no known image has `{}`", wanted.name()))
            .at(span)
            .note(note);
        return fault
            .help("to provide it yourself, add `install = false`")
            .into();
    }
    let has_it = |machine: Machine| {
        stock_offers(&machine, target)
            .iter()
            .any(|offer| wanted.accepts(&offer.compiler))
    };
    let is_usual = |runner: &Runner| {
        (runner.is_pickable || !runner.span.is_none()) && runner.status == Status::Live
    };
    let is_alternative = |runner: &&Rc<Runner>| {
        is_usual(runner)
            && runner.os == Some(target.host_os)
            && *runner.label != *place
            && (is_listed(runner) || has_it(Machine::new(runner, None)))
    };
    let mut ways: Vec<String> = runners
        .all()
        .filter(is_alternative)
        .map(|runner| format!("`os = \"{}\"`", runner.label))
        .collect();
    let in_container = |stock: &&'static StockContainer| {
        has_it(Machine::new(
            &machine.runner,
            Some(Container::placed(stock, span)),
        ))
    };
    let container = CONTAINERS
        .iter()
        .filter(|stock| stock.brings.is_none() && target.host_os == Os::Linux)
        .find(in_container);
    ways.extend(container.map(|stock| {
        let starts_actions =
            Image::named(stock.image).is_none_or(|image| image.starts_node(target.host));
        let caveat = if starts_actions {
            ""
        } else {
            ", though no JavaScript action starts there"
        };
        format!("`container = \"{}\"`{caveat}", stock.reference())
    }));
    let fault = error(title(&purpose)).at(span).note(note);
    unavailable(if ways.is_empty() {
        fault.help("use one of those")
    } else {
        fault.help(format!("it can be had with {}", ways.join(", or ")))
    })
}
