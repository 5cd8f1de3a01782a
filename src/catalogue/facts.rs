//! The one table of facts. The evaluator, the checks of expressions and the docs all follow it.
//!
//! A fact that is not known is an error, never a guess.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::compiler::Supply;
use super::container::StockContainer;
use super::image::{Image, Installer};
use super::platform::{Platform, read};
use super::runner::Status;
use super::system::{Arch, Os};
use super::vocabulary::{
    Vocabulary, architectures, back_ends, families, host_systems, processors, target_architectures,
    target_systems,
};
use super::xcode::Xcode;
use super::{cuda, rocm};
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::expr::Context;
use crate::syntax::tree::Value;

pub struct Fact {
    pub context: Context,
    pub name: &'static str,
    pub kind: FactKind,
    pub audience: Audience,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "a test holds the docs against it")
    )]
    pub meaning: &'static str,
    value: Read,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// It is suggested and explained.
    Templates,
    Recipes,
    /// For a recipe that also serves jobs of which the catalogue knows nothing. There it is null, and reading it does
    /// not make a job one that follows its cell's machine.
    AnyJob,
}

#[derive(Clone, Copy)]
pub enum FactKind {
    Table,
    Text,
    Boolean,
    Number,
    /// Text that must be compared part by part.
    Version,
    RunnerLabel,
    OneOf(fn() -> Vocabulary),
    ListOf(fn() -> Vocabulary),
}

type Read = fn(&Platform) -> Outcome<Value>;

const fn common(
    context: Context,
    name: &'static str,
    kind: FactKind,
    meaning: &'static str,
    value: Read,
) -> Fact {
    Fact {
        context,
        name,
        kind,
        audience: Audience::Templates,
        meaning,
        value,
    }
}

const fn for_recipes(
    context: Context,
    name: &'static str,
    kind: FactKind,
    meaning: &'static str,
    value: Read,
) -> Fact {
    Fact {
        audience: Audience::Recipes,
        ..common(context, name, kind, meaning, value)
    }
}

const fn optional(
    context: Context,
    name: &'static str,
    kind: FactKind,
    meaning: &'static str,
    value: Read,
) -> Fact {
    Fact {
        audience: Audience::AnyJob,
        ..common(context, name, kind, meaning, value)
    }
}

#[rustfmt::skip]
pub const FACTS: &[Fact] = {
    use Context::{Cell, Compiler, Host, Target};
    use FactKind::{Boolean, ListOf, Number, OneOf, RunnerLabel, Table, Text, Version};
    &[
        common(Host, "label", RunnerLabel, "The runner's label, or its name in `[runners]`",
            |platform| Ok(platform.machine.runner.label.clone().into())),
        common(Host, "os", OneOf(host_systems), "`linux`, `macos` or `windows`",
            |platform| Ok(host_os(platform)?.name().into())),
        common(Host, "version", Text, "The system's release", host_version),
        common(Host, "arch", OneOf(architectures), "The runner's processor",
            |platform| Ok(platform.machine.runner.arch().ok_or_else(|| lacks(platform, "arch"))?.name.as_str().into())),
        common(Host, "retired", Boolean, "Whether GitHub has retired the runner",
            |platform| Ok((platform.machine.runner.status == Status::Retired).into())),
        common(Host, "cores", Text, "A command that gives the count, such as `$(nproc)`. Only for `run`, in Bash or PowerShell",
            cores),
        for_recipes(Host, "runs-on", Text, "The value for that key",
            |platform| Ok(platform.machine.runner.runs_on())),
        for_recipes(Host, "container", Text, "The value for that key",
            |platform| Ok(platform.machine.container.as_ref().map_or("".into(), |container| container.node.value.clone()))),
        optional(Host, "bare", Boolean, "Whether it is a stock container, which lacks git, make or CMake",
            |platform| Ok(stock_container(platform).is_some_and(|stock| stock.bare).into())),
        optional(Host, "placed", Boolean, "Whether the catalogue chose that container",
            |platform| Ok(platform.machine.container.as_ref().is_some_and(|container| container.is_placed).into())),
        optional(Host, "full-image", Boolean, "Whether the steps run directly on one of GitHub's full images",
            |platform| Ok(platform.machine.is_full_image().into())),
        optional(Host, "package-manager", Text, "`apt`, `apk`, `dnf`, `pacman`, `brew` or `none`",
            |platform| Ok(platform.machine.manager().map_or("", Installer::name).into())),
        optional(Host, "old-cmake", Boolean, "Whether the container's own CMake is older than 3.21",
            |platform| Ok((stock_container(platform).is_some() && platform.machine.image.is_some_and(Image::has_old_cmake)).into())),
        for_recipes(Host, "msystem", Text, "The MSYS2 environment",
            |platform| Ok(platform.msystem.map_or("", |msystem| &msystem.name).into())),
        for_recipes(Host, "msys2-packages", Text, "The prefix of that environment's packages",
            |platform| Ok(platform.msystem.map_or("", |msystem| &msystem.packages).into())),

        common(Target, "os", OneOf(target_systems), "As `host.os`, or another system such as `ios`, `android` or `emscripten`",
            |platform| Ok(platform.target()?.os.into())),
        common(Target, "arch", OneOf(target_architectures), "The processor, by the name that `arch` lists first",
            |platform| Ok(platform.target()?.name().into())),
        common(Target, "archs", ListOf(architectures), "The same as a list, with two for `universal`",
            |platform| Ok(Value::list(platform.target()?.archs.iter().map(|arch| &*arch.name)))),
        common(Target, "processor", OneOf(processors), "As CMake reports it: `aarch64` on Linux, `arm64` on macOS, `ARM64` on Windows",
            |platform| Ok(platform.target()?.processor(single_arch(platform, "processor")?).into())),
        common(Target, "llvm", OneOf(back_ends), "LLVM's back ends, such as `X86` or `AArch64`, joined by `;`",
            |platform| joined_archs(platform, |arch| &arch.llvm, ";")),
        common(Target, "osx-architectures", Text, "For `CMAKE_OSX_ARCHITECTURES`; empty on other systems", osx_architectures),
        common(Target, "triple", Text, "As Rust spells it. It is a musl one on Alpine, and in an image whose name has `musl`",
            |platform| Ok(platform.triple(platform.target()?, single_arch(platform, "triple")?).into())),
        common(Target, "cross", Boolean, "Whether it builds for another machine than its runner",
            |platform| Ok(platform.target()?.is_cross().into())),
        common(Target, "runnable", Boolean, "Whether the runner can run what it builds",
            |platform| Ok(platform.target()?.launcher().is_some().into())),
        common(Target, "launcher", Text, "What goes before a built program: the command of Rosetta, QEMU, Wine or Node, or nothing",
            |platform| Ok(platform.setup().map_or(platform.target()?.launcher(), |setup| setup.launcher()).unwrap_or_default().into())),
        common(Target, "exe", Text, "What a program's name ends in: `.exe`, `.js` or nothing", program_ending),
        common(Target, "cuda", Version, "The version of CUDA that the cell or its container names, or null",
            |platform| Ok(read(&platform.cuda)?.get("version").map_or(Value::Null, |version| version.value.clone()))),
        common(Target, "rocm", Version, "The same for ROCm",
            |platform| Ok(read(&platform.rocm)?.get("version").map_or(Value::Null, |version| version.value.clone()))),
        optional(Target, "cuda-setup", Table, "What the recipe `cuda` installs and exports",
            |platform| cuda::check_system(&platform.machine).and(read(&platform.cuda).cloned().map(Value::from))),
        optional(Target, "rocm-setup", Table, "The same for `rocm`",
            |platform| rocm::check_system(&platform.machine).and(read(&platform.rocm).cloned().map(Value::from))),
        for_recipes(Target, "sdk", Text, "Xcode's name for the SDK",
            |platform| Ok(platform.target()?.sdk.map_or("", |sdk| &sdk.xcode).into())),
        for_recipes(Target, "debian", Text, "The prefix of Debian's cross tools",
            |platform| Ok(single_arch(platform, "debian")?.debian.as_str().into())),
        for_recipes(Target, "macros", Text, "The macros that mark the processor",
            |platform| joined_archs(platform, |arch| arch.c_macro.split(' ').next().unwrap_or_default(), " ")),

        common(Compiler, "family", OneOf(families), "The compiler's name without a version",
            |platform| Ok(platform.setup()?.compiler.name.family.name().into())),
        common(Compiler, "version", Version, "With as many parts as are known",
            |platform| Ok(platform.setup()?.compiler.name.version.clone().ok_or_else(|| unknown_version(platform))?.into())),
        common(Compiler, "major", Number, "The version's first part",
            |platform| Ok(Value::Number(platform.setup()?.compiler.name.major().ok_or_else(|| unknown_version(platform))? as f64))),
        common(Compiler, "cc", Text, "The C compiler's command, without flags",
            |platform| Ok(platform.setup()?.cc().into())),
        common(Compiler, "cxx", Text, "The C++ compiler's command, without flags",
            |platform| Ok(platform.setup()?.cxx().into())),
        common(Compiler, "std", Number, "The cell's standard, such as 20, with `min` and `max` worked out; or null",
            |platform| Ok(read(&platform.flags)?.standard.map_or(Value::Null, |standard| Value::Number(standard.number().into())))),
        common(Compiler, "cflags", Text, "What the cell's `std` and `sanitizer` add when compiling C",
            |platform| Ok(read(&platform.flags)?.c.join(" ").into())),
        common(Compiler, "cxxflags", Text, "The same for C++, with `stdlib`",
            |platform| Ok(read(&platform.flags)?.cxx.join(" ").into())),
        common(Compiler, "ldflags", Text, "The same for linking",
            |platform| Ok(read(&platform.flags)?.link.join(" ").into())),
        // These two depend on the other cells, so `matrix` supplies them.
        common(Compiler, "oldest", Boolean, "Whether no cell of the matrix has an older compiler of that family", |_| Ok(Value::Null)),
        common(Compiler, "newest", Boolean, "Whether none has a newer one", |_| Ok(Value::Null)),
        for_recipes(Compiler, "flags", Text, "What the command needs to build for the target. The recipe's `$CC` has them",
            |platform| Ok(platform.setup()?.flags().into())),
        for_recipes(Compiler, "installer", Text, "A package manager, `msys2`, `llvm-release`, `emsdk`, `ndk` or `none`",
            |platform| Ok(platform.setup()?.compiler.source.installer.name().into())),
        for_recipes(Compiler, "packages", Text, "What to install, if anything", packages),
        for_recipes(Compiler, "repository", Table, "The inputs of the recipe `apt-repository`, or null",
            |platform| Ok(platform.setup()?.repository())),
        for_recipes(Compiler, "root", Text, "A folder whose `bin` and `lib` must be searched",
            |platform| platform.setup().map(|setup| setup.filled(&setup.compiler.source.root).into())),
        for_recipes(Compiler, "developer-dir", Text, "The folder of the cell's Xcode",
            |platform| Ok(platform.setup()?.compiler.xcode.map(Xcode::developer_dir).unwrap_or_default().into())),
        for_recipes(Compiler, "provided", Boolean, "Whether you provide it in a named version, which its command may lack",
            |platform| platform.setup().map(|setup| (matches!(setup.compiler.supply, Supply::Provided) && setup.compiler.is_pinned).into())),
        for_recipes(Compiler, "check", Text, "A preprocessor test that only this compiler passes",
            |platform| Ok(platform.setup()?.check().into())),
        for_recipes(Compiler, "toolchain-file", Text, "The text of a toolchain file, where CMake needs one",
            |platform| Ok(platform.setup()?.toolchain_file().into())),
        for_recipes(Compiler, "exports", Text, "Further variables for later steps, as `NAME=value`", exports),
        for_recipes(Compiler, "vcvars", Text, "The arguments of `vcvarsall.bat`",
            |platform| Ok(platform.setup()?.vcvars().into())),
        for_recipes(Compiler, "version-pattern", Text, "A shell pattern for the version that it reports",
            |platform| Ok(platform.setup()?.version_pattern().into())),
        

        // These two depend on more than the platform, so `plan` and `emit` supply them.
        common(Cell, "id", Text, "A slug, unique in the matrix", |_| Ok(Value::Null)),
        common(Cell, "hash", Text, "16 digits, for cache and artifact names", |_| Ok(Value::Null)),
    ]
};

impl Fact {
    pub fn named(context: Context, name: &str) -> Option<&'static Self> {
        static BY_NAME: LazyLock<FxHashMap<(Context, &str), &Fact>> = LazyLock::new(|| {
            FACTS
                .iter()
                .map(|fact| ((fact.context, fact.name), fact))
                .collect()
        });
        let find = |name: &str| BY_NAME.get(&(context, name)).copied();
        find(name).or_else(|| find(&name.to_ascii_lowercase()))
    }

    /// Those that templates read.
    pub fn common_in(context: Context) -> impl Iterator<Item = &'static Self> {
        FACTS
            .iter()
            .filter(move |fact| fact.context == context && fact.audience == Audience::Templates)
    }
}

impl Platform {
    /// It is null if only other runners have such an attribute.
    pub fn fact(&self, context: Context, name: &str) -> Outcome<Value> {
        match self
            .machine
            .runner
            .attributes
            .find(name)
            .filter(|_| context == Context::Host)
        {
            Some(attribute) => Ok(attribute.value.clone()),
            None => Fact::named(context, name).map_or(Ok(Value::Null), |fact| (fact.value)(self)),
        }
    }

    /// Everything about the machine and compiler that can change what is built.
    pub fn toolchain(&self) -> Value {
        let facts = [
            (Context::Host, "os"),
            (Context::Host, "version"),
            (Context::Host, "arch"),
            (Context::Target, "arch"),
            (Context::Compiler, "family"),
            (Context::Compiler, "version"),
        ];
        Value::list(facts.map(|(context, name)| self.fact(context, name).unwrap_or(Value::Null)))
    }
}

fn lacks(platform: &Platform, key: &str) -> Diagnostic {
    error(format!(
        "runner `{}` has no `{key}`",
        platform.machine.runner.label
    ))
    .at(platform.machine.runner.span)
}

fn host_os(platform: &Platform) -> Outcome<Os> {
    platform
        .machine
        .runner
        .os
        .ok_or_else(|| lacks(platform, "os"))
}

fn host_version(platform: &Platform) -> Outcome<Value> {
    match platform.machine.runner.version {
        "" => Err(lacks(platform, "version")),
        version => Ok(version.into()),
    }
}

/// On Windows `nproc` comes with Git, and this spelling also works in PowerShell, the default shell there.
fn cores(platform: &Platform) -> Outcome<Value> {
    Ok(if host_os(platform)? == Os::Macos {
        "$(sysctl -n hw.logicalcpu)"
    } else {
        "$(nproc)"
    }
    .into())
}

fn stock_container(platform: &Platform) -> Option<&'static StockContainer> {
    platform.machine.container.as_ref()?.stock
}

fn program_ending(platform: &Platform) -> Outcome<Value> {
    Ok(Value::from(match platform.target()?.os {
        "windows" => ".exe",
        "emscripten" => ".js",
        _ => "",
    }))
}

fn packages(platform: &Platform) -> Outcome<Value> {
    let all = [
        &[platform.setup()?.packages()],
        &read(&platform.flags)?.packages[..],
    ]
    .concat();
    Ok(all.join(" ").trim().into())
}

fn exports(platform: &Platform) -> Outcome<Value> {
    let setup = platform.setup()?;
    let is_for_other_macs = setup.target.host_os == Os::Macos && setup.flags().starts_with("-arch");
    Ok(if is_for_other_macs {
        format!(
            "CMAKE_OSX_ARCHITECTURES={}",
            osx_architectures(platform)?.to_text()
        )
        .into()
    } else if read(&platform.flags)?.turns_off_leak_detection {
        "LSAN_OPTIONS=detect_leaks=0".into()
    } else {
        "".into()
    })
}

fn single_arch<'a>(platform: &'a Platform, fact: &str) -> Outcome<&'a Arch> {
    platform.target()?.single().ok_or_else(|| {
        error(format!("a universal build has no single `target.{fact}`"))
            .help("read `target.archs`, or guard this with `target.arch != 'universal'`")
    })
}

fn joined_archs(platform: &Platform, part: fn(&Arch) -> &str, separator: &str) -> Outcome<Value> {
    let parts: Vec<&str> = platform
        .target()?
        .archs
        .iter()
        .map(|arch| part(arch))
        .collect();
    Ok(parts.join(separator).into())
}

fn osx_architectures(platform: &Platform) -> Outcome<Value> {
    if platform.target()?.host_os == Os::Macos {
        joined_archs(platform, |arch| &arch.name, ";")
    } else {
        Ok("".into())
    }
}

fn unknown_version(platform: &Platform) -> Diagnostic {
    let family = platform
        .compiler
        .as_ref()
        .map_or("", |compiler| compiler.name.family.name());
    let help = match platform.msystem {
        Some(_) => "MSYS2's changes all the time, so test `!host.msystem` first",
        None => "name a version in `compiler`",
    };
    error(format!(
        "the version of this `{family}` is not known when generating"
    ))
    .help(help)
}
