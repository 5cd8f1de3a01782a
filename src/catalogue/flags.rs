//! What a cell's `std`, `stdlib` and `sanitizer` add to its compiler, or why they cannot be had.

use serde::Deserialize;

use super::compiler::Supply;
use super::family::Family;
use super::offer::offers;
use super::order::{Order, Stdlib};
use super::refusal::{Part, unavailable};
use super::request::Request;
use super::sanitizer::Sanitizer;
use super::setup::Setup;
use super::standard::{Language, Standard};
use super::table::{Table, allows, lists};
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::ordered::IndexSet;

#[derive(Clone, Debug, Default)]
pub struct Flags {
    pub standard: Option<Standard>,
    pub c: Vec<String>,
    pub cxx: Vec<String>,
    pub link: Vec<String>,
    pub packages: Vec<String>,
    /// Leak detection stops the program's threads with `ptrace`, which QEMU lacks.
    pub turns_off_leak_detection: bool,
}

/// A record of `libstdcxx.txt`.
#[derive(Deserialize)]
pub struct LibraryLimit {
    libstdcxx: u64,
    standard: String,
    clang: u64,
}

pub static LIBRARY_LIMITS: Table<LibraryLimit> = Table::new(include_str!("data/libstdcxx.txt"));

/// An older libstdc++ would lack too much of the standards that lead to it.
const OLDEST_STAND_IN: u64 = 12;

impl Flags {
    pub fn new(setup: Setup, order: &Order) -> Part<Self> {
        let mut flags = Self::default();
        if let Some(standard) = order.exact_standard() {
            flags
                .add_standard(setup, standard.value)
                .map_err(|fault| unavailable(fault.at(standard.span)))?;
        }
        let stdlib = order.stdlib.map(|stdlib| stdlib.value);
        let spans = [
            order.stdlib.map(|stdlib| stdlib.span),
            order.standard.map(|standard| standard.span),
            Some(setup.compiler.promised.span),
        ];
        flags.add_library(setup, stdlib).map_err(|fault| {
            unavailable(fault.at(spans.into_iter().flatten().next().unwrap_or_default()))
        })?;
        if let Some(sanitizers) = &order.sanitizers {
            flags
                .add_sanitizers(setup, &sanitizers.value)
                .map_err(|fault| unavailable(fault.at(sanitizers.span)))?;
        }
        Ok(flags)
    }

    fn add_standard(&mut self, setup: Setup, standard: Standard) -> Outcome<()> {
        let compiler = &setup.compiler.name;
        if setup.is_microsoft() && standard.language == Language::Cxx && standard.year < 2014 {
            return Err(error(format!(
                "Microsoft's C++ library has no {}",
                standard.title()
            ))
            .help("use 14 or later, or a range"));
        }
        let flag = standard
            .flag(compiler)
            .ok_or_else(|| lacking_standard(compiler, standard))?;
        if standard.language == Language::C {
            &mut self.c
        } else {
            &mut self.cxx
        }
        .push(flag);
        self.standard = Some(standard);
        Ok(())
    }

    fn add_library(&mut self, setup: Setup, wanted: Option<Stdlib>) -> Outcome<()> {
        let cannot_use = |library: &str| {
            let name = setup.compiler.name.short_name();
            error(format!(
                "`{name}` on `{}` cannot use {library}",
                setup.machine.name()
            ))
        };
        let usual = usual_library(setup);
        match wanted {
            Some(Stdlib::Libcxx) if usual != wanted => {
                let packages = &setup.compiler.source.libcxx;
                let is_provided = matches!(setup.compiler.supply, Supply::Provided);
                if packages.is_empty()
                    || usual.is_none()
                    || (setup.target.is_cross() && !is_provided)
                {
                    let fault = cannot_use("libc++");
                    return Err(fault.help("use `clang` on Ubuntu, for the runner's own processor"));
                }
                self.packages
                    .extend((packages != "+").then(|| setup.filled(packages)));
                self.cxx.push("-stdlib=libc++".to_owned());
                self.link.push("-stdlib=libc++".to_owned());
                Ok(())
            }
            Some(Stdlib::Libstdcxx) if usual != wanted => {
                Err(cannot_use("libstdc++").help("use `gcc`, or `clang` on Linux"))
            }
            _ if usual == Some(Stdlib::Libstdcxx) && setup.family() == Family::Clang => {
                self.choose_libstdcxx(setup)
            }
            _ => Ok(()),
        }
    }

    /// Clang takes the newest libstdc++ that it finds, even one that it cannot read.
    fn choose_libstdcxx(&mut self, setup: Setup) -> Outcome<()> {
        let standard = self
            .standard
            .filter(|standard| standard.language == Language::Cxx)
            .unwrap_or(Standard::USUAL);
        let known = setup.compiler.name.major().zip(setup.machine.libstdcxx());
        let Some((clang, newest)) =
            known.filter(|_| matches!(setup.compiler.supply, Supply::Image { .. }))
        else {
            return Ok(());
        };
        let first_clang = |library: u64| {
            let applies = |limit: &&LibraryLimit| {
                limit.libstdcxx <= library
                    && Standard::parse(&limit.standard)
                        .is_some_and(|from| from.year <= standard.year)
            };
            LIBRARY_LIMITS
                .iter()
                .filter(applies)
                .map(|limit| limit.clang)
                .max()
                .unwrap_or(0)
        };
        // A cross build takes the library of the default GCC's cross toolchain.
        let gccs: Vec<u64> = offers(setup.machine.image_name(), "")
            .filter(|offer| offer.compiler.family == Family::Gcc && offer.source.name == "apt")
            .filter_map(|offer| offer.compiler.major())
            .collect();
        let is_cross = setup.target.is_cross();
        let found = if is_cross {
            gccs.first().copied().unwrap_or(newest)
        } else {
            newest
        };
        if first_clang(found) <= clang {
            return Ok(());
        }
        let stand_ins = gccs
            .iter()
            .copied()
            .filter(|&library| !is_cross && (OLDEST_STAND_IN..found).contains(&library));
        let Some(library) = stand_ins
            .filter(|&library| first_clang(library) <= clang)
            .max()
        else {
            return Err(error(format!(
                "`clang-{clang}` cannot compile libstdc++ {found} as {}",
                standard.title()
            ))
            .note(format!("that is the library of `{}`", setup.machine.name()))
            .help(format!(
                "use `clang-{}`, or `stdlib = \"libc++\"`",
                first_clang(found)
            )));
        };
        let system = &setup.target.host.debian;
        self.packages.push(format!("libstdc++-{library}-dev"));
        self.cxx.push(match clang {
            16.. => format!("--gcc-install-dir=/usr/lib/gcc/{system}/{library}"),
            _ => format!("-nostdinc++ -isystem /usr/include/c++/{library} -isystem /usr/include/{system}/c++/{library}"),
        });
        Ok(())
    }

    fn add_sanitizers(&mut self, setup: Setup, sanitizers: &[&Sanitizer]) -> Outcome<()> {
        for sanitizer in sanitizers {
            if let Some(other) = sanitizers.iter().find(|other| sanitizer.excludes(other)) {
                let (first, second) = (&sanitizer.name, &other.name);
                return Err(error(format!(
                    "the {first} and {second} sanitizers cannot be used together"
                ))
                .help(format!(
                    "give each its own cell: `sanitizer = [\"{first}\", \"{second}\"]`"
                )));
            }
            check_sanitizer(setup, sanitizer)?;
        }
        let names: IndexSet<&str> = sanitizers.iter().map(|sanitizer| sanitizer.name).collect();
        let flag = format!("-fsanitize={}", Vec::from_iter(names).join(","));
        let has_cl_options = matches!(setup.family(), Family::Msvc | Family::ClangCl);
        let mut compile = vec![
            flag.clone(),
            if has_cl_options {
                "-Zi"
            } else {
                "-fno-omit-frame-pointer"
            }
            .to_owned(),
        ];
        compile.extend(
            sanitizers
                .iter()
                .any(|sanitizer| sanitizer.recovers)
                .then(|| "-fno-sanitize-recover=all".to_owned()),
        );
        self.c.extend(compile.clone());
        self.cxx.extend(compile);
        self.link.extend((!has_cl_options).then_some(flag));
        self.turns_off_leak_detection = setup.target.cross_prefix().is_some()
            && sanitizers
                .iter()
                .any(|sanitizer| sanitizer.name == "address");
        Ok(())
    }
}

fn lacking_standard(compiler: &Request, standard: Standard) -> Diagnostic {
    let dialect = if standard.is_gnu {
        " with GNU extensions"
    } else {
        ""
    };
    let mut fault = error(format!(
        "`{}` has no {}{dialect}",
        compiler.short_name(),
        standard.title()
    ));
    if let Some(first) = standard
        .support(compiler.family)
        .next()
        .filter(|first| compiler.is_before(first.since))
    {
        fault = fault.help(format!(
            "`{}` is the first that has",
            Request::new(compiler.family, Some(first.since)).short_name()
        ));
    }
    let mut all =
        Standard::all(standard.language, false).filter(|other| other.flag(compiler).is_some());
    match all.next_back() {
        Some(newest) if newest.year < standard.year => fault.help(format!(
            "this one goes up to {}, which `std = \"max\"` selects",
            newest.title()
        )),
        Some(newest) => {
            let titles: Vec<String> = all.chain([newest]).map(Standard::title).collect();
            fault.help(format!("this one has {}", titles.join(", ")))
        }
        None => fault,
    }
}

/// `None` for Microsoft's.
fn usual_library(setup: Setup) -> Option<Stdlib> {
    match (setup.compiler.supply, setup.family()) {
        _ if setup.is_microsoft() => None,
        (Supply::Msys2(msystem), _) if msystem.stdlib == "libc++" => Some(Stdlib::Libcxx),
        (Supply::Msys2(_), _) | (_, Family::Gcc) => Some(Stdlib::Libstdcxx),
        _ if setup.target.os == "linux" => Some(Stdlib::Libstdcxx),
        _ => Some(Stdlib::Libcxx),
    }
}

/// The target, as the column `systems` of `sanitizers.txt` names it.
fn sanitizer_system(setup: Setup) -> &'static str {
    match setup.target.os {
        "windows" if setup.is_microsoft() => "msvc",
        "windows" if usual_library(setup) == Some(Stdlib::Libcxx) => "llvm-mingw",
        "windows" => "mingw",
        "linux" if setup.machine.has_musl() => "musl",
        other => other,
    }
}

pub fn check_sanitizer(setup: Setup, sanitizer: &Sanitizer) -> Outcome<()> {
    let (compiler, target, system) = (&setup.compiler.name, setup.target, sanitizer_system(setup));
    let is_emulated = target.cross_prefix().is_some();
    // A distribution's Clang has the runtime for its own processor, and on x86_64 that for x86 too.
    let has_runtime = !is_emulated
        || compiler.family == Family::Gcc
        || (target.name() == "x86" && target.host.name == "x86_64");
    let serves_target = |place: &&Sanitizer| {
        lists(place.systems, system)
            && target
                .archs
                .iter()
                .all(|arch| allows(place.archs, &arch.name))
            && (place.qemu || !is_emulated)
    };
    let places: Vec<&Sanitizer> = sanitizer.places().filter(serves_target).collect();
    let of_family = places
        .iter()
        .find(|place| has_runtime && lists(place.families, compiler.family.name()));
    let help = match of_family {
        _ if compiler.family == Family::Other => return Ok(()),
        Some(place) if !compiler.is_before(place.since) => return Ok(()),
        Some(place) => format!(
            "`{}` is the first that has",
            Request::new(compiler.family, Some(place.since)).short_name()
        ),
        None if system == "mingw"
            && sanitizer
                .places()
                .any(|place| lists(place.systems, "llvm-mingw")) =>
        {
            "on Windows, use `msystem = \"CLANG64\"` with `clang`".to_owned()
        }
        None => match places
            .iter()
            .flat_map(|place| place.families.split(','))
            .find(|family| *family != compiler.family.name())
        {
            Some(family) => format!("`{family}` has it there"),
            None => format!(
                "`matrixgen catalogue {}` shows where it can be had",
                sanitizer.name
            ),
        },
    };
    let title = format!(
        "`{}` has no {} sanitizer for {} on {}",
        compiler.short_name(),
        sanitizer.name,
        target.os,
        target.name()
    );
    Err(error(title).help(help))
}
