//! From a cell's catalogue keys to the runner, target and compiler that they mean.

use std::rc::Rc;

use super::compiler::{self, Compiler, Request};
use super::facts::KnownFacts;
use super::runner::{Runner, Status};
use super::system::{Arch, Msystem, Os};
use super::target::{Sdk, Target};
use super::{Catalogue, Wishes};
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::source::Span;
use crate::tree::Node;

pub type Resolution = Result<Platform, Failure>;

#[derive(Debug)]
pub struct Platform {
    pub runner: Rc<Runner>,
    /// Where the cell chose the runner.
    pub span: Span,
    pub container: Option<Node>,
    pub msystem: Option<Msystem>,
    /// These two can be unknown without the cell being wrong. The error is for whoever reads them.
    pub target: Outcome<Target>,
    pub compiler: Outcome<Compiler>,
    pub(super) known_facts: KnownFacts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The cell says nothing about a runner.
    Unplaced,
    /// A value is unknown, and may be a typing mistake. Such a cell is never skipped.
    Invalid,
    /// The values are known, and cannot go together.
    Unavailable,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub diagnostic: Diagnostic,
    /// Where only the compiler is wrong: what the cell asks for, so that a rule can test it and skip the cell.
    pub intended: Option<Rc<Platform>>,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { kind: FailureKind::Invalid, diagnostic, intended: None }
    }
}

pub(super) fn unavailable(diagnostic: Diagnostic) -> Failure {
    Failure { kind: FailureKind::Unavailable, diagnostic, intended: None }
}

/// A cell's catalogue keys, each valid by itself.
pub(super) struct Order<'a> {
    pub arch: Option<&'a Node>,
    pub compiler: Option<Request>,
    pub container: Option<&'a Node>,
    pub msystem: Option<(Msystem, Span)>,
    pub sdk: Option<(Sdk, Span)>,
    pub installs: bool,
}

impl Order<'_> {
    pub fn image(&self) -> Option<&str> {
        let container = self.container?;
        Some(container.get("image").unwrap_or(container).as_str().unwrap_or_default())
    }
}

pub(super) fn resolve(
    catalogue: &Catalogue,
    [os, arch, compiler, host, container, msystem, sdk, install]: Wishes,
) -> Resolution {
    let Some(place) = os.or(host) else {
        let diagnostic = error("nothing says which runner this is for")
            .help("give the cell an `os`; outside rules and inline matrices, a `runs-on` with a known label does too");
        return Err(Failure { kind: FailureKind::Unplaced, diagnostic, intended: None });
    };
    let order = Order {
        arch: arch.map(known_arch).transpose()?,
        compiler: compiler.map(Request::parse).transpose()?,
        container,
        msystem: msystem
            .map(|node| choose(node, "MSYS2 environment", Msystem::all().map(|own| (own.name, own))))
            .transpose()?,
        sdk: sdk.map(|node| choose(node, "SDK", Sdk::ALL.map(|own| (own.name(), own)))).transpose()?,
        installs: install.map_or(Ok(true), |node| node.expect_bool("`install`"))?,
    };
    let mut attempts = Vec::new();
    for release in candidates(catalogue, place)? {
        let wanted = order.arch.and_then(|node| Arch::named_on(&node.to_text(), release.os));
        let runner = match host.filter(|_| os.is_some()) {
            Some(host) => forced(catalogue, release, host)?,
            None if host.is_some() => release,
            None => with_arch(catalogue, release, wanted),
        };
        let attempt = settle(catalogue, runner, release, &order, host.unwrap_or(place).span);
        if matches!(&attempt, Ok(platform) if wanted.is_none() || platform.runner.arch() == wanted) {
            return attempt;
        }
        attempts.push(attempt);
    }
    let best = attempts.iter().position(Result::is_ok).unwrap_or(0);
    attempts.swap_remove(best)
}

/// A catalogue key's text, which must be known now.
pub(super) fn word<'a>(node: &'a Node, what: &str) -> Outcome<std::borrow::Cow<'a, str>> {
    match node {
        _ if node.is_collection() => Err(node
            .mismatch(what, "one word")
            .help("give the key another name, or write `runs-on` yourself and read no facts")),
        _ if node.has_expression() => Err(error(format!("{what} is only known at run time"))
            .at(node.span)
            .help("the catalogue needs a plain value; or write `runs-on` yourself and read no facts")),
        _ => Ok(node.to_text()),
    }
}

fn choose<T>(node: &Node, what: &str, choices: impl IntoIterator<Item = (&'static str, T)>) -> Outcome<(T, Span)> {
    let name = word(node, &format!("the {what}"))?;
    let mut names = Vec::new();
    for (own, choice) in choices {
        if own.eq_ignore_ascii_case(&name) {
            return Ok((choice, node.span));
        }
        names.push(own);
    }
    Err(error(format!("unknown {what} `{name}`")).at(node.span).suggest(&name, names))
}

fn known_arch(node: &Node) -> Outcome<&Node> {
    choose(node, "architecture", Arch::spellings().map(|name| (name, ()))).map(|_| node)
}

/// One runner for a label; for a family, its releases from the newest.
fn candidates<'a>(catalogue: &'a Catalogue, node: &Node) -> Outcome<Vec<&'a Rc<Runner>>> {
    let name = word(node, "the runner")?;
    let family = Os::named(&name);
    if let Some(runner) = catalogue.runner(&name) {
        return Ok(vec![runner]);
    }
    let releases = catalogue.runners().filter(|runner| runner.is_pickable && family.is_some() && runner.os == family);
    let found: Vec<_> = releases.collect();
    if found.is_empty() {
        let labels = catalogue.runners().filter(|runner| runner.status != Status::Retired).map(|runner| &*runner.label);
        return Err(error(format!("unknown runner `{name}`"))
            .at(node.span)
            .suggest(&name, ["ubuntu", "macos", "windows"].into_iter().chain(labels))
            .help("a runner of your own needs a `[runners.NAME]` table"));
    }
    Ok(found)
}

fn with_arch<'a>(catalogue: &'a Catalogue, runner: &'a Rc<Runner>, arch: Option<&Arch>) -> &'a Rc<Runner> {
    let sibling = catalogue.runner(runner.sibling).filter(|sibling| runner.arch() != arch && sibling.arch() == arch);
    sibling.unwrap_or(runner)
}

/// `host` is a runner, or the architecture of one.
fn forced<'a>(catalogue: &'a Catalogue, release: &'a Rc<Runner>, host: &Node) -> Result<&'a Rc<Runner>, Failure> {
    let name = word(host, "`host`")?;
    let arch = Arch::named_on(&name, release.os).filter(|_| catalogue.runner(&name).is_none());
    let runner = if arch.is_some() { with_arch(catalogue, release, arch) } else { candidates(catalogue, host)?[0] };
    if arch.is_some() && runner.arch() != arch {
        return Err(unavailable(error(format!("`{}` has no {name} runner", release.label)).at(host.span)));
    }
    match runner.os.zip(release.os) {
        Some((own, wanted)) if own != wanted => {
            let fault = error(format!("`{}` cannot build for {}", runner.label, wanted.title())).at(host.span);
            Err(unavailable(fault.help(format!("choose a {} runner as `host`", wanted.title()))))
        }
        _ => Ok(runner),
    }
}

/// `release` is what `os` named. Its architecture is the target's, unless the cell has one.
fn settle(catalogue: &Catalogue, runner: &Rc<Runner>, release: &Runner, order: &Order, span: Span) -> Resolution {
    let msystem = order.msystem.map(|(msystem, _)| msystem);
    let platform = |target, compiler| Platform {
        runner: runner.clone(),
        span,
        container: order.container.cloned(),
        msystem,
        target,
        compiler,
        known_facts: KnownFacts::default(),
    };
    let (target, compiler) = match runner.os.zip(runner.arch()) {
        Some((os, host)) => {
            check_systems(runner, os, order)?;
            let target = Target::new(os, host, release.arch().unwrap_or(host), order)?;
            let compiler = match compiler::choose(catalogue, runner, &target, order) {
                Err(failure) if order.compiler.is_some() || order.msystem.is_some() => {
                    let named =
                        order.compiler.clone().map(Compiler::provided).ok_or_else(|| failure.diagnostic.clone());
                    return Err(Failure { intended: Some(Rc::new(platform(Ok(target), named))), ..failure });
                }
                chosen => chosen.map_err(|failure| failure.diagnostic.at(span)),
            };
            (Ok(target), compiler)
        }
        None => {
            let fault = error(format!("runner `{}` does not say what it is", runner.label)).at(runner.span);
            let fault = fault.help("give it `os` and `arch`");
            (Err(fault.clone()), Err(fault))
        }
    };
    Ok(platform(target, compiler))
}

fn check_systems(runner: &Runner, os: Os, order: &Order) -> Result<(), Failure> {
    let needs = [
        ("container", order.container.map(|node| node.span), Os::Linux),
        ("msystem", order.msystem.map(|(_, span)| span), Os::Windows),
        ("sdk", order.sdk.map(|(_, span)| span), Os::Macos),
    ];
    for (key, span, needed) in needs {
        if let Some(span) = span.filter(|_| os != needed) {
            let fault = error(format!("`{key}` needs a {} runner", needed.title())).at(span);
            return Err(unavailable(fault.note(format!("`{}` runs {}", runner.label, os.title()))));
        }
    }
    match order.container {
        Some(container) if &*runner.label == "ubuntu-slim" => Err(unavailable(
            error("`ubuntu-slim` cannot start containers").at(container.span).help("use `ubuntu-24.04`"),
        )),
        _ => Ok(()),
    }
}
