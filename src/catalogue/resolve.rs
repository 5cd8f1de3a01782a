//! From a cell's catalogue keys to a platform: finds where the whole cell works.

use std::rc::Rc;

use super::choices::choices;
use super::compiler::{self, Compiler};
use super::container::{CONTAINERS, Container};
use super::declared::Declared;
use super::family::Family;
use super::flags::Flags;
use super::machine::Machine;
use super::order::Order;
use super::platform::{Failure, Platform, Resolution};
use super::refusal::{FailureKind, Part, Refusal, unavailable};
use super::request::Request;
use super::runner::{Runner, Status};
use super::runners::Runners;
use super::setup::Setup;
use super::system::{Arch, Os};
use super::table::lists;
use super::target::Target;
use super::words::word;
use super::xcode::Xcode;
use super::{cuda, rocm};
use crate::diagnostic::{Outcome, error};
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node};

pub struct Resolver<'a> {
    pub runners: &'a Runners,
    pub declared: &'a Declared,
    pub serial: usize,
}

/// A machine to try. `release` is what `os` named, and its processor is the target's unless the cell has one.
struct Place<'a> {
    machine: Machine,
    release: &'a Runner,
    /// Whether a maker's own repository may be added.
    allows_repository: bool,
}

impl<'a> Resolver<'a> {
    pub fn resolve(&self, values: &Map) -> Resolution {
        let Some(place) = ["os", "host"]
            .iter()
            .find_map(|key| values.find(key).filter(|node| !node.is_empty_text()))
        else {
            let diagnostic = error("nothing says which runner this is for")
                .help("give the cell an `os`; outside rules and inline matrices, a `runs-on` with a known label does too");
            return Err(Failure {
                kind: FailureKind::Unplaced,
                diagnostic,
                intended: None,
            });
        };
        let order = Order::read(values, self.declared)?;
        let places = self.places(place, &order)?;
        let span = order.host.unwrap_or(place).span;
        // What is wrong is best told of the attempt that got furthest, and among those of the first.
        let mut best: Option<(u8, Resolution)> = None;
        let machines: Vec<&Machine> = places.iter().map(|place| &place.machine).collect();
        for order in choices(&order, &machines) {
            for place in &places {
                let attempt = self.settle(place, &order, span);
                let rank = rank(&attempt, place, &order);
                if rank == WORKS_AS_ASKED {
                    return attempt;
                }
                if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best = Some((rank, attempt));
                }
            }
        }
        best.map_or_else(
            || Err(error("no runner fits this cell").at(span).into()),
            |(_, attempt)| attempt,
        )
    }

    /// For a label, that runner. For a family: its live releases from the newest, then stock containers, and last the
    /// releases again with the makers' repositories.
    fn places(&self, place: &Node, order: &Order) -> Result<Vec<Place<'a>>, Failure> {
        let releases = self.releases(place)?;
        let is_label = self.runners.named(&place.to_text()).is_some();
        let mut places = Vec::new();
        for release in releases {
            let runner = match order.host {
                Some(host) if order.os.is_some() => self.forced(release, host)?,
                Some(_) => release,
                None => self.with_arch(release, wanted_host_arch(order, release, is_label)),
            };
            places.push(Place {
                machine: Machine::new(runner, order.container.map(Container::of)),
                release,
                allows_repository: is_label,
            });
        }
        if is_label {
            return Ok(places);
        }
        let again: Vec<Place> = places
            .iter()
            .map(|place| Place {
                machine: place.machine.clone(),
                allows_repository: true,
                ..*place
            })
            .collect();
        let (runner, release) = (places[0].machine.runner.clone(), places[0].release);
        if runner.os == Some(Os::Linux) && order.may_get_container && order.installs {
            for stock in CONTAINERS.iter().filter(|stock| stock.picked) {
                let machine = Machine::new(&runner, Some(Container::placed(stock, place.span)));
                places.push(Place {
                    machine,
                    release,
                    allows_repository: false,
                });
            }
        }
        places.extend(again);
        Ok(places)
    }

    fn releases(&self, node: &Node) -> Outcome<Vec<&'a Rc<Runner>>> {
        let name = word(node, "the runner")?;
        if let Some(runner) = self.runners.named(&name) {
            return Ok(vec![runner]);
        }
        let family = Os::named(&name);
        let found: Vec<_> = self
            .runners
            .all()
            .filter(|runner| runner.is_pickable && family.is_some() && runner.os == family)
            .collect();
        if found.is_empty() {
            let labels = self
                .runners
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

    fn with_arch(&self, runner: &'a Rc<Runner>, arch: Option<&Arch>) -> &'a Rc<Runner> {
        let sibling = self
            .runners
            .named(runner.sibling)
            .filter(|sibling| runner.arch() != arch && sibling.arch() == arch);
        sibling.unwrap_or(runner)
    }

    /// `host` is a runner, or the architecture of one.
    fn forced(&self, release: &'a Rc<Runner>, host: &Node) -> Part<&'a Rc<Runner>> {
        let name = word(host, "`host`")?;
        let arch =
            Arch::named_on(&name, release.os).filter(|_| self.runners.named(&name).is_none());
        let runner = if arch.is_some() {
            self.with_arch(release, arch)
        } else {
            self.releases(host)?[0]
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

    fn settle(
        &self,
        Place {
            machine, release, ..
        }: &Place,
        order: &Order,
        span: Span,
    ) -> Resolution {
        let runner = &machine.runner;
        let platform = |target: Part<Target>, compiler: Part<Compiler>| {
            let setup = match (&target, &compiler) {
                (Ok(target), Ok(compiler)) => Ok(Setup {
                    machine,
                    compiler,
                    target,
                }),
                (Err(refusal), _) | (_, Err(refusal)) => Err(refusal.clone()),
            };
            let flags = setup.clone().and_then(|setup| Flags::new(setup, order));
            let (cuda, rocm) = (
                cuda::setup(machine, setup.ok(), order),
                rocm::setup(machine, order),
            );
            let msystem = order.msystem.map(|chosen| chosen.value);
            Platform {
                serial: self.serial,
                machine: machine.clone(),
                span,
                msystem,
                target,
                compiler,
                flags,
                cuda,
                rocm,
            }
        };
        let Some((os, host)) = runner.os.zip(runner.arch()) else {
            let fault =
                error(format!("runner `{}` does not say what it is", runner.label)).at(runner.span);
            let refusal = Refusal::from(fault.help("give it `os` and `arch`"));
            return Ok(platform(Err(refusal.clone()), Err(refusal)));
        };
        check_systems(runner, os, order)?;
        let target = match Target::new(
            os,
            host,
            release.arch().unwrap_or(host),
            order,
            self.declared,
        ) {
            // A job may build for a triple with tools of its own, and read no fact of it.
            Err(refusal) if order.triple.is_some() => {
                return Ok(platform(Err(refusal.clone()), Err(refusal)));
            }
            target => target?,
        };
        let compiler = match self.compiler(machine, &target, order) {
            Err(refusal)
                if order.msystem.is_some()
                    || (order.compiler.is_some() && order.triple.is_none()) =>
            {
                let named = order
                    .compiler
                    .clone()
                    .map(|name| Compiler::provided(name, &target))
                    .ok_or_else(|| refusal.clone());
                return Err(Failure {
                    intended: Some(Rc::new(platform(Ok(target), named))),
                    ..refusal.into()
                });
            }
            chosen => chosen.and_then(|compiler| self.with_xcode(compiler, machine, order)),
        };
        Ok(platform(
            Ok(target),
            compiler.map_err(|refusal| Refusal {
                diagnostic: refusal.diagnostic.at(span),
                ..refusal
            }),
        ))
    }

    /// An Apple clang other than the default comes with another Xcode.
    fn compiler(&self, machine: &Machine, target: &Target, order: &Order) -> Part<Compiler> {
        let chosen = compiler::choose(self.runners, machine, target, order);
        let wanted = order
            .compiler
            .as_ref()
            .filter(|wanted| wanted.family == Family::AppleClang && chosen.is_err());
        let has_it = |xcode: &&Xcode| {
            wanted.is_some_and(|wanted| {
                wanted.accepts(&Request::new(Family::AppleClang, Some(&xcode.clang)))
            })
        };
        let Some((xcode, wanted)) = Xcode::on(machine.image_name())
            .filter(|_| wanted.is_some())
            .find(has_it)
            .zip(wanted)
        else {
            return chosen;
        };
        let unversioned = Order {
            compiler: Some(Request {
                version: None,
                ..wanted.clone()
            }),
            ..order.clone()
        };
        let compiler = compiler::choose(self.runners, machine, target, &unversioned)?;
        Ok(Compiler {
            promised: wanted.clone(),
            ..compiler.with_xcode(xcode)
        })
    }

    fn with_xcode(&self, compiler: Compiler, machine: &Machine, order: &Order) -> Part<Compiler> {
        let Some(wanted) = order.xcode.as_ref().filter(|_| order.installs) else {
            return Ok(compiler);
        };
        let Some(xcode) = Xcode::choose(wanted, machine, self.runners)? else {
            return Ok(compiler);
        };
        let compiler = compiler.with_xcode(xcode);
        if compiler.name.family == Family::AppleClang && !compiler.promised.accepts(&compiler.name)
        {
            let fault = error(format!(
                "Xcode {} has `{}`",
                xcode.version,
                compiler.name.short_name()
            ))
            .at(compiler.promised.span);
            return Err(unavailable(
                fault.help("write `apple-clang`: `xcode` gives the version"),
            ));
        }
        Ok(compiler)
    }
}

const WORKS_AS_ASKED: u8 = 5;

fn rank(attempt: &Resolution, place: &Place, order: &Order) -> u8 {
    let Ok(platform) = attempt else { return 0 };
    let needs_repository = platform
        .compiler
        .as_ref()
        .is_ok_and(|compiler| !compiler.source.repository.is_empty());
    let wanted_arch = wanted_host_arch(order, place.release, false);
    let has_own_processor = wanted_arch.is_none() || platform.machine.runner.arch() == wanted_arch;
    match platform.obstacle() {
        _ if needs_repository && !place.allows_repository => 1,
        Some(_) if has_own_processor => 3,
        Some(_) => 2,
        None if has_own_processor => WORKS_AS_ASKED,
        None => 4,
    }
}

/// The processor that the runner should have. An SDK's tools, and a triple beside a label, move no job.
fn wanted_host_arch(order: &Order, release: &Runner, is_label: bool) -> Option<&'static Arch> {
    if order.sdk.is_some_and(|sdk| sdk.value.xcode.is_empty()) {
        return None;
    }
    let of_triple = order
        .triple
        .as_ref()
        .filter(|triple| !is_label && release.os.is_some_and(|os| os.name() == triple.os));
    let of_msystem = order
        .msystem
        .and_then(|msystem| Arch::named(&msystem.value.arch))
        .filter(|arch| !is_label && arch.name == "arm64");
    order
        .arch
        .and_then(|node| Arch::named_on(&node.to_text(), release.os))
        .or(of_triple.map(|triple| triple.arch))
        .or(of_msystem)
        .or_else(|| Container::of(order.container.filter(|_| !is_label)?).only_arch())
}

fn check_systems(runner: &Runner, os: Os, order: &Order) -> Part<()> {
    let sdk_hosts = order.sdk.map(|sdk| &*sdk.value.hosts).unwrap_or_default();
    let needs = [
        ("container", order.container.map(|node| node.span), "linux"),
        (
            "msystem",
            order.msystem.map(|chosen| chosen.span),
            "windows",
        ),
        ("sdk", order.sdk.map(|chosen| chosen.span), sdk_hosts),
    ];
    for (key, span, systems) in needs {
        if let Some(span) = span.filter(|_| !lists(systems, os.name())) {
            let needed: Vec<&str> = systems
                .split(',')
                .filter_map(Os::named)
                .map(Os::title)
                .collect();
            let fault = error(format!("`{key}` needs a {} runner", needed.join(" or "))).at(span);
            return Err(unavailable(fault.note(format!(
                "`{}` runs {}",
                runner.label,
                os.title()
            ))));
        }
    }
    let only_arch = order
        .container
        .and_then(|node| Container::of(node).only_arch());
    let starts_there = |arch: &&Arch| {
        runner
            .arch()
            .is_none_or(|host| host == *arch || (&*host.name, &*arch.name) == ("x86_64", "x86"))
    };
    if let Some((container, arch)) = order
        .container
        .zip(only_arch.filter(|arch| !starts_there(arch)))
    {
        let fault = error(format!(
            "this image is only for {}, and cannot start on `{}`",
            arch.name, runner.label
        ));
        return Err(unavailable(
            fault
                .at(container.span)
                .help("use an image for the runner's own processor"),
        ));
    }
    match order.container {
        Some(container) if runner.is_slim() => Err(unavailable(
            error("`ubuntu-slim` cannot start containers")
                .at(container.span)
                .help("use `ubuntu-24.04`"),
        )),
        _ => Ok(()),
    }
}
