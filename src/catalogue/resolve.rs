//! From a cell's catalogue keys to the runner, target and compiler that they mean.

use std::rc::Rc;

use super::compiler::{self, Compiler};
use super::order::{CellKeys, Order};
use super::platform::{Failure, Platform, Resolution};
use super::refusal::{FailureKind, Refusal, unavailable};
use super::runner::{Runner, Status};
use super::runners::Runners;
use super::system::{Arch, Os};
use super::target::Target;
use super::words::word;
use crate::diagnostic::{Outcome, error};
use crate::syntax::source::Span;
use crate::syntax::tree::Node;

pub fn resolve(runners: &Runners, keys: CellKeys, serial: usize) -> Resolution {
    let CellKeys { os, host, .. } = keys;
    let Some(place) = os.or(host) else {
        let diagnostic = error("nothing says which runner this is for")
            .help("give the cell an `os`; outside rules and inline matrices, a `runs-on` with a known label does too");
        return Err(Failure {
            kind: FailureKind::Unplaced,
            diagnostic,
            intended: None,
        });
    };
    let order = Order::read(keys)?;
    let mut attempts = Vec::new();
    for release in candidates(runners, place)? {
        let wanted = order
            .arch
            .and_then(|node| Arch::named_on(&node.to_text(), release.os));
        let runner = match host.filter(|_| os.is_some()) {
            Some(host) => forced(runners, release, host)?,
            None if host.is_some() => release,
            None => with_arch(runners, release, wanted),
        };
        let attempt = settle(
            runners,
            runner,
            release,
            &order,
            host.unwrap_or(place).span,
            serial,
        );
        if matches!(&attempt, Ok(platform) if wanted.is_none() || platform.runner.arch() == wanted)
        {
            return attempt;
        }
        attempts.push(attempt);
    }
    let best = attempts.iter().position(Result::is_ok).unwrap_or(0);
    attempts.swap_remove(best)
}

/// One runner for a label; for a family, its releases from the newest.
fn candidates<'a>(runners: &'a Runners, node: &Node) -> Outcome<Vec<&'a Rc<Runner>>> {
    let name = word(node, "the runner")?;
    let family = Os::named(&name);
    if let Some(runner) = runners.named(&name) {
        return Ok(vec![runner]);
    }
    let releases = runners
        .all()
        .filter(|runner| runner.is_pickable && family.is_some() && runner.os == family);
    let found: Vec<_> = releases.collect();
    if found.is_empty() {
        let labels = runners
            .all()
            .filter(|runner| runner.status != Status::Retired)
            .map(|runner| &*runner.label);
        return Err(error(format!("unknown runner `{name}`"))
            .at(node.span)
            .suggest(
                &name,
                ["ubuntu", "macos", "windows"].into_iter().chain(labels),
            )
            .help("a runner of your own needs a `[runners.NAME]` table"));
    }
    Ok(found)
}

fn with_arch<'a>(
    runners: &'a Runners,
    runner: &'a Rc<Runner>,
    arch: Option<&Arch>,
) -> &'a Rc<Runner> {
    let sibling = runners
        .named(runner.sibling)
        .filter(|sibling| runner.arch() != arch && sibling.arch() == arch);
    sibling.unwrap_or(runner)
}

/// `host` is a runner, or the architecture of one.
fn forced<'a>(
    runners: &'a Runners,
    release: &'a Rc<Runner>,
    host: &Node,
) -> Result<&'a Rc<Runner>, Refusal> {
    let name = word(host, "`host`")?;
    let arch = Arch::named_on(&name, release.os).filter(|_| runners.named(&name).is_none());
    let runner = if arch.is_some() {
        with_arch(runners, release, arch)
    } else {
        candidates(runners, host)?[0]
    };
    if arch.is_some() && runner.arch() != arch {
        return Err(unavailable(
            error(format!("`{}` has no {name} runner", release.label)).at(host.span),
        ));
    }
    match runner.os.zip(release.os) {
        Some((host_os, wanted)) if host_os != wanted => {
            let fault = error(format!(
                "`{}` cannot build for {}",
                runner.label,
                wanted.title()
            ))
            .at(host.span);
            Err(unavailable(fault.help(format!(
                "choose a {} runner as `host`",
                wanted.title()
            ))))
        }
        _ => Ok(runner),
    }
}

/// `release` is what `os` named. Its architecture is the target's, unless the cell has one.
fn settle(
    runners: &Runners,
    runner: &Rc<Runner>,
    release: &Runner,
    order: &Order,
    span: Span,
    serial: usize,
) -> Resolution {
    let msystem = order.msystem.map(|chosen| chosen.value);
    let platform = |target, compiler| Platform {
        runner: runner.clone(),
        span,
        container: order.container.cloned(),
        msystem,
        target,
        compiler,
        serial,
    };
    let (target, compiler) = match runner.os.zip(runner.arch()) {
        Some((os, host)) => {
            check_systems(runner, os, order)?;
            let target = Target::new(os, host, release.arch().unwrap_or(host), order)?;
            let compiler = match compiler::choose(runners, runner, &target, order) {
                Err(failure) if order.compiler.is_some() || order.msystem.is_some() => {
                    let named = order
                        .compiler
                        .clone()
                        .map(|name| Compiler::provided(name, os))
                        .ok_or_else(|| failure.diagnostic.clone());
                    return Err(Failure {
                        intended: Some(Rc::new(platform(Ok(target), named))),
                        ..failure.into()
                    });
                }
                chosen => chosen.map_err(|failure| failure.diagnostic.at(span)),
            };
            (Ok(target), compiler)
        }
        None => {
            let fault =
                error(format!("runner `{}` does not say what it is", runner.label)).at(runner.span);
            let fault = fault.help("give it `os` and `arch`");
            (Err(fault.clone()), Err(fault))
        }
    };
    Ok(platform(target, compiler))
}

fn check_systems(runner: &Runner, os: Os, order: &Order) -> Result<(), Refusal> {
    let needs = [
        (
            "container",
            order.container.map(|node| node.span),
            Os::Linux,
        ),
        (
            "msystem",
            order.msystem.map(|chosen| chosen.span),
            Os::Windows,
        ),
        ("sdk", order.sdk.map(|chosen| chosen.span), Os::Macos),
    ];
    for (key, span, needed) in needs {
        if let Some(span) = span.filter(|_| os != needed) {
            let fault = error(format!("`{key}` needs a {} runner", needed.title())).at(span);
            return Err(unavailable(fault.note(format!(
                "`{}` runs {}",
                runner.label,
                os.title()
            ))));
        }
    }
    match order.container {
        Some(container) if &*runner.label == "ubuntu-slim" => Err(unavailable(
            error("`ubuntu-slim` cannot start containers")
                .at(container.span)
                .help("use `ubuntu-24.04`"),
        )),
        _ => Ok(()),
    }
}
