//! Which compiler a cell gets, or why it cannot have the one that it names.

use std::borrow::Cow;
use std::rc::Rc;

use super::cross;
use super::declared::DeclaredCompiler;
use super::family::Family;
use super::image::Installer;
use super::machine::Machine;
use super::offer::PackageSource;
use super::order::Order;
use super::refusal::{Part, unavailable};
use super::request::Request;
use super::runners::Runners;
use super::sdk::Sdk;
use super::shortfall::{not_offered, out_of_reach};
use super::stock::{pick, stock_offers};
use super::system::{Msystem, Os};
use super::target::Target;
use super::xcode::Xcode;
use crate::diagnostic::{Outcome, error, quoted_list};
use crate::syntax::caseless::same_text;

const UNAVAILABLE_HELP: &str =
    "exclude the cell, or set `unavailable = \"skip\"` to leave out all such cells";

/// Where a compiler comes from.
#[derive(Clone, Copy, Debug)]
pub enum Supply {
    /// The user's machine, image or steps have it.
    Provided,
    /// The image has it or can install it.
    Image {
        is_default: bool,
    },
    Msys2(&'static Msystem),
}

#[derive(Clone, Debug)]
pub struct Compiler {
    /// With all that is known of its version.
    pub name: Request,
    /// The version that the job must verify. A cell that names none takes whatever the image has by then.
    pub promised: Request,
    /// Whether its command and packages carry its version.
    pub is_pinned: bool,
    /// Whether only the cell says that the image has that version.
    pub is_taken_on_trust: bool,
    pub supply: Supply,
    pub source: Cow<'static, PackageSource>,
    pub xcode: Option<&'static Xcode>,
}

impl Compiler {
    fn new(name: Request, supply: Supply, source: &'static PackageSource) -> Self {
        let is_pinned = name.version.is_some();
        Self {
            promised: name.clone(),
            name,
            is_pinned,
            is_taken_on_trust: false,
            supply,
            source: Cow::Borrowed(source),
            xcode: None,
        }
    }

    pub fn with_xcode(mut self, xcode: &'static Xcode) -> Self {
        if self.name.family == Family::AppleClang {
            self.name.version = Some(xcode.clang.as_str().into());
        }
        Self {
            xcode: Some(xcode),
            ..self
        }
    }

    pub fn provided(name: Request, target: &Target) -> Self {
        let source = match target.sdk.map(Sdk::shelf) {
            Some("mingw") => "mingw",
            Some("android") => "ndk",
            _ if target.host_os == Os::Windows => "preinstalled",
            _ => "provided",
        };
        let family = name.family;
        let mut compiler = Self::new(name, Supply::Provided, PackageSource::of(source, family));
        if compiler.source.installer != Installer::None {
            let source = compiler.source.to_mut();
            (source.installer, source.packages) = (Installer::None, String::new());
        }
        compiler
    }
}

pub fn choose(
    runners: &Runners,
    machine: &Machine,
    target: &Target,
    order: &Order,
) -> Part<Compiler> {
    let wanted = order.compiler.as_ref();
    if let Some(wanted) = wanted
        && let Some(os) = wanted
            .family
            .only_system()
            .filter(|os| *os != target.host_os)
    {
        let fault = error(format!(
            "`{}` only exists on {}",
            wanted.family.name(),
            os.title()
        ));
        return Err(unavailable(fault.at(wanted.span).help(UNAVAILABLE_HELP)));
    }
    match &order.declared_compiler {
        Some(declared) => from_declaration(declared, runners, machine, target, order),
        None => from_catalogue(runners, machine, target, order),
    }
}

fn from_catalogue(
    runners: &Runners,
    machine: &Machine,
    target: &Target,
    order: &Order,
) -> Part<Compiler> {
    let wanted = order.compiler.as_ref();
    if !order.installs {
        let name = wanted.ok_or_else(|| {
            error("`install = false` needs a `compiler` that says what you provide")
        })?;
        return Ok(Compiler::provided(name.clone(), target));
    }
    if let Some(msystem) = order.msystem {
        return from_msys2(msystem.value, wanted, target)
            .map_err(|fault| unavailable(fault.at(msystem.span)));
    }
    if let Some(container) = machine
        .container
        .as_ref()
        .filter(|container| container.stock.is_none())
    {
        let name = wanted.ok_or_else(|| {
            error(format!(
                "the catalogue does not know the compilers of container `{}`",
                container.reference()
            ))
            .at(container.node.span)
            .help("name the `compiler` that it has")
        })?;
        return Ok(Compiler {
            is_taken_on_trust: true,
            ..Compiler::provided(name.clone(), target)
        });
    }
    let stock = stock_offers(machine, target);
    let declared = machine
        .runner
        .compilers
        .as_ref()
        .filter(|_| machine.container.is_none());
    let listed = declared.map(|names| {
        let found = names
            .iter()
            .find(|name| wanted.is_none_or(|wanted| wanted.accepts(name)));
        found.ok_or_else(|| not_offered(runners, machine, target, wanted, names))
    });
    let listed = listed.transpose()?;
    let Some(offer) = pick(&stock, listed.or(wanted)) else {
        return match listed {
            Some(_) if target.cross_prefix().is_some() => Err(out_of_reach(
                listed,
                machine,
                target,
                "provide a cross compiler, and add `install = false`",
            )),
            Some(name) => Ok(Compiler::provided(name.clone(), target)),
            None => Err(not_offered(
                runners,
                machine,
                target,
                wanted,
                &stock
                    .iter()
                    .map(|offer| offer.compiler.clone())
                    .collect::<Vec<_>>(),
            )),
        };
    };
    let promised = listed
        .or(wanted)
        .cloned()
        .unwrap_or(Request::new(offer.compiler.family, None));
    if let Some(advice) = cross::obstacle(offer, target, machine.has_musl()) {
        let name = Request {
            span: promised.span,
            ..offer.compiler.clone()
        };
        return Err(out_of_reach(Some(&name), machine, target, &advice));
    }
    let default = stock
        .iter()
        .find(|other| other.compiler.family == offer.compiler.family);
    let is_default =
        default.is_some_and(|default| default.compiler.version == offer.compiler.version);
    // What the cell names is the more exact where the image's own version is vague or not known.
    let is_vaguer = promised.version.is_some() && !promised.accepts(&offer.compiler);
    let name = if is_vaguer {
        promised.clone()
    } else {
        offer.compiler.clone()
    };
    let is_taken_on_trust = is_vaguer && offer.compiler.version.is_none();
    let is_pinned = wanted.is_some_and(|wanted| wanted.version.is_some()) || !is_default;
    Ok(Compiler {
        promised,
        is_pinned,
        is_taken_on_trust,
        ..Compiler::new(name, Supply::Image { is_default }, offer.source)
    })
}

fn from_declaration(
    declared: &DeclaredCompiler,
    runners: &Runners,
    machine: &Machine,
    target: &Target,
    order: &Order,
) -> Part<Compiler> {
    let name = order
        .compiler
        .clone()
        .unwrap_or_else(|| declared.request.clone());
    let is_here = |place: &Rc<str>| {
        same_text(place, &machine.runner.label) || Os::named(place) == Some(target.host_os)
    };
    if !declared.places.is_empty() && !declared.places.iter().any(is_here) {
        let fault = error(format!(
            "`{}` is declared only for {}",
            declared.name,
            quoted_list(&declared.places)
        ));
        return Err(unavailable(fault.at(name.span).help(UNAVAILABLE_HELP)));
    }
    let known = from_catalogue(runners, machine, target, order)
        .ok()
        .filter(|known| !known.is_taken_on_trust);
    let mut compiler = known.unwrap_or_else(|| Compiler::provided(name.clone(), target));
    let source = compiler.source.to_mut();
    declared.cc.iter().for_each(|cc| source.cc.clone_from(cc));
    declared
        .cxx
        .iter()
        .for_each(|cxx| source.cxx.clone_from(cxx));
    if let Some(packages) = declared.packages.as_ref().filter(|_| order.installs) {
        let own_manager = (target.host_os == Os::Linux).then_some(Installer::Apt);
        let manager = if order.msystem.is_some() {
            Some(Installer::Msys2)
        } else {
            machine.manager().or(own_manager)
        };
        source.installer = manager
            .filter(|manager| *manager != Installer::None)
            .ok_or_else(|| {
                let fault = error(format!(
                    "`{}` has no package manager for the `packages` of `{}`",
                    machine.name(),
                    declared.name
                ));
                unavailable(
                    fault
                        .at(name.span)
                        .help("install it in a step of your own, and add `install = false`"),
                )
            })?;
        (source.packages, source.cross) = (packages.clone(), packages.clone());
        compiler.supply = order
            .msystem
            .map_or(Supply::Image { is_default: false }, |msystem| {
                Supply::Msys2(msystem.value)
            });
    }
    Ok(compiler)
}

fn from_msys2(
    msystem: &'static Msystem,
    wanted: Option<&Request>,
    target: &Target,
) -> Outcome<Compiler> {
    if (target.host.name == "arm64") != (msystem.arch == "arm64") {
        let help = if msystem.arch == "arm64" {
            "use `os = \"windows-11-arm\"`"
        } else {
            "use `CLANGARM64`"
        };
        return Err(error(format!(
            "{} does not run on an {} runner",
            msystem.name, target.host.name
        ))
        .help(help));
    }
    let families: Vec<Family> = msystem
        .families
        .split(',')
        .filter_map(Family::named)
        .collect();
    let name = wanted.cloned().unwrap_or(Request::new(families[0], None));
    if !families.contains(&name.family) {
        let fault =
            error(format!("{} has no `{}`", msystem.name, name.family.name())).at(name.span);
        return Err(fault.suggest("", msystem.families.split(',')));
    }
    if name.version.is_some() {
        let fault = error("MSYS2 installs only its newest compiler, so no version can be chosen")
            .at(name.span);
        return Err(fault.help(format!("write `{}`", name.family.name())));
    }
    let source = PackageSource::of("msys2", name.family);
    Ok(Compiler::new(name, Supply::Msys2(msystem), source))
}
