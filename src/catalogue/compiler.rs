//! Which compiler a cell gets, or why it cannot have the one that it names.

use std::rc::Rc;
use std::sync::LazyLock;

use super::Catalogue;
use super::platform::{Failure, Order, unavailable, word};
use super::runner::{Runner, Status};
use super::system::{Msystem, Os};
use super::table::{lists, rows};
use super::target::Target;
use crate::diagnostic::{Diagnostic, Outcome, error, quoted_list};
use crate::expr::Version;
use crate::source::Span;
use crate::tree::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Gcc,
    Clang,
    AppleClang,
    Msvc,
    ClangCl,
}

impl Family {
    pub const NAMES: [&str; 5] = ["gcc", "clang", "apple-clang", "msvc", "clang-cl"];

    pub fn named(name: &str) -> Option<Self> {
        let spellings = [
            ("gcc,g++,gnu", Self::Gcc),
            ("clang,clang++,llvm", Self::Clang),
            ("apple-clang,appleclang,apple-clang++", Self::AppleClang),
            ("msvc,cl", Self::Msvc),
            ("clang-cl,clangcl", Self::ClangCl),
        ];
        spellings.into_iter().find(|(names, _)| lists(names, name)).map(|(_, family)| family)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    fn only_system(self) -> Option<Os> {
        match self {
            Self::Gcc | Self::Clang => None,
            Self::AppleClang => Some(Os::Macos),
            Self::Msvc | Self::ClangCl => Some(Os::Windows),
        }
    }
}

/// A row of `visual-studio.txt`.
pub struct VisualStudio {
    version: &'static str,
    pub toolset: &'static str,
    pub msc_ver: &'static str,
    minors: &'static str,
    names: &'static str,
}

impl VisualStudio {
    fn all() -> impl Iterator<Item = Self> {
        rows(include_str!("data/visual-studio.txt")).map(|[version, toolset, msc_ver, minors, names]| Self {
            version,
            toolset,
            msc_ver,
            minors,
            names,
        })
    }

    pub fn with_major(major: &str) -> Option<Self> {
        Self::all().find(|release| first_part(release.version) == major)
    }

    /// The version of Visual Studio that `msvc-WRITTEN` means, and the toolset's minor version if it names one.
    fn meant_by(written: &str) -> Option<(&str, Option<u32>)> {
        if let Some(release) = Self::all().find(|release| lists(release.names, written)) {
            return Some((first_part(release.version), None));
        }
        let minor = match written.split('.').collect::<Vec<_>>()[..] {
            ["14" | "19", minor, ..] => minor,
            // As `_MSC_VER` has it.
            [number] if number.len() == 4 => number.strip_prefix("19")?,
            _ => return Self::with_major(first_part(written)).map(|_| (written, None)),
        };
        let number: u32 = minor.parse().ok()?;
        // CMake and vcvarsall also take the first digit alone, for any toolset of that ten.
        let exact = (minor.len() == 2).then_some(number);
        let has_it = |release: &Self| {
            let (first, last) = release.minors.split_once('-').unwrap_or_default();
            let range = first.parse().unwrap_or(0)..=last.parse().unwrap_or(0);
            range.contains(&exact.unwrap_or(number * 10))
        };
        Self::all().find(has_it).map(|release| (first_part(release.version), exact))
    }
}

fn first_part(version: &str) -> &str {
    version.split('.').next().unwrap_or_default()
}

/// A compiler by name, as a cell asks for it or an image offers it.
#[derive(Clone, Debug)]
pub struct Request {
    pub family: Family,
    pub version: Option<Rc<str>>,
    /// The N of MSVC's toolset 14.N, if one was asked for.
    pub toolset: Option<u32>,
    span: Span,
}

impl Request {
    pub fn parse(node: &Node) -> Outcome<Self> {
        let name = word(node, "the compiler")?;
        let (family, version) = name.split_at(name.find(|char: char| char.is_ascii_digit()).unwrap_or(name.len()));
        let family =
            if version.is_empty() { family } else { family.trim_end_matches("-v").trim_end_matches(['-', '@', ' ']) };
        let unknown = || error(format!("unknown compiler `{name}`")).at(node.span);
        let help = "to use another, give the key another name, such as `toolchain`";
        let family = Family::named(family).ok_or_else(|| unknown().suggest(family, Family::NAMES).help(help))?;
        if !version.is_empty() && Version::parse(version).is_none() {
            return Err(unknown().help(format!("a version is numbers and dots, as in `{}-14`", family.name())));
        }
        let (version, toolset) = match family {
            Family::Msvc if !version.is_empty() => VisualStudio::meant_by(version).ok_or_else(|| {
                unknown().help("name a Visual Studio, as in `msvc-2022` or `msvc-17`, or a toolset, as in `msvc-14.44`")
            })?,
            _ => (version, None),
        };
        Ok(Self { family, version: (!version.is_empty()).then(|| version.into()), toolset, span: node.span })
    }

    fn accepts(&self, offer: &Self) -> bool {
        let version = |request: &Self| request.version.as_deref().and_then(Version::parse);
        let has_toolset = |minor: u32| {
            let release = offer.version.as_deref().and_then(|version| VisualStudio::with_major(first_part(version)));
            offer.toolset == Some(minor) || release.is_some_and(|release| release.toolset == format!("14.{minor}"))
        };
        self.family == offer.family
            && self.toolset.is_none_or(has_toolset)
            && version(self).is_none_or(|wanted| version(offer).is_some_and(|own| own.starts_with(&wanted)))
    }

    pub fn major(&self) -> Option<u64> {
        Some(Version::parse(self.version.as_deref()?)?.major())
    }

    fn name(&self) -> String {
        if let Some(minor) = self.toolset {
            return format!("msvc-14.{minor:02}");
        }
        format!(
            "{}{}",
            self.family.name(),
            self.version.as_ref().map_or(String::new(), |version| format!("-{version}"))
        )
    }

    fn short_name(&self) -> String {
        Self { version: self.major().map(|major| major.to_string().into()), ..*self }.name()
    }
}

/// Where a compiler comes from.
#[derive(Clone, Copy, Debug)]
pub enum Supply {
    /// The user's machine, image or steps have it.
    Provided,
    /// The image has it or can install it with its package manager.
    Image {
        is_default: bool,
    },
    Msys2(Msystem),
}

#[derive(Debug)]
pub struct Compiler {
    pub name: Request,
    /// Whether a version was asked for, so that its command carries one.
    pub is_pinned: bool,
    pub supply: Supply,
}

impl Compiler {
    pub(super) fn provided(name: Request) -> Self {
        Self { is_pinned: name.version.is_some(), name, supply: Supply::Provided }
    }
}

static OFFERS: LazyLock<Vec<[&str; 3]>> = LazyLock::new(|| rows(include_str!("data/compilers.txt")).collect());

fn offers(image: &str) -> impl Iterator<Item = Request> {
    OFFERS.iter().filter(move |[own, ..]| *own == image).flat_map(|[_, family, versions]| {
        let family = Family::named(family);
        versions.split(',').filter_map(move |version| {
            Some(Request {
                family: family?,
                version: (version != "?").then(|| version.into()),
                toolset: None,
                span: Span::NONE,
            })
        })
    })
}

const CODENAMES: [(&str, &str); 5] =
    [("resolute", "26.04"), ("noble", "24.04"), ("jammy", "22.04"), ("focal", "20.04"), ("bionic", "18.04")];

/// The Ubuntu release of a stock `ubuntu:*` image.
pub fn ubuntu_release(image: &str) -> Option<&'static str> {
    let name = image.split('@').next()?.trim_start_matches("docker.io/").trim_start_matches("library/");
    let tag = name.strip_prefix("ubuntu:")?.split('-').next()?;
    CODENAMES.into_iter().find(|&(codename, release)| tag == codename || tag == release).map(|(_, release)| release)
}

pub(super) fn choose(
    catalogue: &Catalogue,
    runner: &Runner,
    target: &Target,
    order: &Order,
) -> Result<Compiler, Failure> {
    let wanted = order.compiler.as_ref();
    let span = wanted.map_or(Span::NONE, |wanted| wanted.span);
    if let Some((family, os)) = wanted.and_then(|wanted| Some((wanted.family, wanted.family.only_system()?)))
        && os != target.os
    {
        let fault = error(format!("`{}` only exists on {}", family.name(), os.title())).at(span);
        return Err(unavailable(fault.help(UNAVAILABLE_HELP)));
    }
    let is_pinned = wanted.is_some_and(|wanted| wanted.version.is_some());
    if !order.installs {
        let name = wanted.ok_or_else(|| error("`install = false` needs a `compiler` that says what you provide"))?;
        return Ok(Compiler::provided(name.clone()));
    }
    if let Some((msystem, msystem_span)) = order.msystem {
        return from_msys2(msystem, wanted, target)
            .map_err(|failure| Failure { diagnostic: failure.diagnostic.at(msystem_span), ..failure });
    }
    let (place, image) = match order.image() {
        Some(image) => {
            let release = ubuntu_release(image).ok_or_else(|| {
                error(format!("the catalogue does not know the compilers of container `{image}`"))
                    .at(span.or(order.container.map_or(Span::NONE, |node| node.span)))
                    .help("name the `compiler`, provide it yourself, and add `install = false`")
            })?;
            (image, format!("ubuntu-{release}"))
        }
        None => (&*runner.label, runner.image.to_owned()),
    };
    let stock: Vec<Request> = offers(&image).collect();
    let declared = runner.compilers.as_ref().filter(|_| order.container.is_none());
    let offered = declared.unwrap_or(&stock);
    let Some(found) = offered.iter().find(|offer| wanted.is_none_or(|wanted| wanted.accepts(offer))) else {
        return Err(not_offered(catalogue, place, target.os, wanted, offered));
    };
    let default = stock.iter().find(|own| own.family == found.family);
    let compiler = match stock.iter().find(|own| found.accepts(own)) {
        Some(own) => {
            let is_default = default.is_some_and(|default| default.version == own.version);
            Compiler { name: own.clone(), is_pinned: is_pinned || !is_default, supply: Supply::Image { is_default } }
        }
        None => Compiler::provided(found.clone()),
    };
    check_reach(&compiler, place, target).map_err(|fault| unavailable(fault.at(span.or(target.span))))?;
    Ok(compiler)
}

const UNAVAILABLE_HELP: &str = "exclude the cell, or set `unavailable = \"skip\"` to leave out all such cells";

fn from_msys2(msystem: Msystem, wanted: Option<&Request>, target: &Target) -> Result<Compiler, Failure> {
    if target.host.name == "arm64" || msystem.arch == "arm64" {
        let fault = error("GitHub's Arm runners have no MSYS2, and its x86 ones cannot build for Arm with it");
        return Err(unavailable(
            fault.help("use `msvc` or `clang`, or set MSYS2 up yourself and add `install = false`"),
        ));
    }
    let families: Vec<Family> = msystem.families.split(',').filter_map(Family::named).collect();
    let name =
        wanted.cloned().unwrap_or(Request { family: families[0], version: None, toolset: None, span: Span::NONE });
    if !families.contains(&name.family) {
        let fault = error(format!("{} has no `{}`", msystem.name, name.family.name())).at(name.span);
        return Err(unavailable(fault.suggest("", msystem.families.split(','))));
    }
    if name.version.is_some() {
        let fault = error("MSYS2 installs only its newest compiler, so no version can be chosen").at(name.span);
        return Err(unavailable(fault.help(format!("write `{}`", name.family.name()))));
    }
    Ok(Compiler { name, is_pinned: false, supply: Supply::Msys2(msystem) })
}

/// Whether the compiler can build for a target other than its own machine.
fn check_reach(compiler: &Compiler, place: &str, target: &Target) -> Result<(), Diagnostic> {
    let family = compiler.name.family;
    // windows-2025 has the 14.44 toolset for x86 and x64 only.
    let lacks_toolset = target.os == Os::Windows
        && (target.host.name, target.name()) == ("x86_64", "arm64")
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
    Err(error(format!("`{}` on `{place}` cannot build for {goal}", compiler.name.short_name())).help(advice))
}

fn not_offered(catalogue: &Catalogue, place: &str, os: Os, wanted: Option<&Request>, offered: &[Request]) -> Failure {
    let Some(wanted) = wanted.filter(|_| !offered.is_empty()) else {
        let fault =
            error(format!("runner `{place}` lists no compiler")).at(wanted.map_or(Span::NONE, |wanted| wanted.span));
        return fault.help("give it `compilers = [...]`, or name a `compiler` and add `install = false`").into();
    };
    let has_it = |image: &str| offers(image).any(|offer| wanted.accepts(&offer));
    let runner_has_it =
        |runner: &Runner| has_it(runner.image) || runner.compilers.iter().flatten().any(|own| wanted.accepts(own));
    let is_usual = |runner: &Runner| runner.is_pickable || (!runner.span.is_none() && runner.status != Status::Retired);
    let mut runners: Vec<&Rc<Runner>> = catalogue
        .runners()
        .filter(|runner| is_usual(runner) && runner_has_it(runner) && *runner.label != *place)
        .collect();
    if runners.iter().any(|runner| runner.os == Some(os)) {
        runners.retain(|runner| runner.os == Some(os));
    }
    let mut ways: Vec<String> = runners.iter().map(|runner| format!("`os = \"{}\"`", runner.label)).collect();
    let release =
        CODENAMES.into_iter().map(|(_, release)| release).find(|release| has_it(&format!("ubuntu-{release}")));
    ways.extend(release.map(|release| format!("`container = \"ubuntu:{release}\"` on Linux")));

    let mut siblings: Vec<&Request> = offered.iter().filter(|offer| offer.family == wanted.family).collect();
    siblings.sort_by_key(|offer| offer.major());
    let name = |offer: &&Request| if offer.major() == wanted.major() { offer.name() } else { offer.short_name() };
    let shown: Vec<&Request> = if siblings.is_empty() { offered.iter().collect() } else { siblings };
    let offer = format!("`{place}` offers {}", quoted_list(&shown.iter().map(name).collect::<Vec<_>>()));
    if ways.is_empty() && !catalogue.runners().any(|runner| runner_has_it(runner)) {
        let fault = error(format!("no known image has `{}`", wanted.name())).at(wanted.span).note(offer);
        return fault.help("to provide it yourself, add `install = false`").into();
    }
    let fault = error(format!("`{place}` cannot install `{}`", wanted.name())).at(wanted.span).note(offer);
    let fault = if ways.is_empty() { fault } else { fault.help(format!("it can be had with {}", ways.join(", or "))) };
    unavailable(fault)
}
