//! The one table of facts. The evaluator, the checks of expressions and the docs all follow it.
//!
//! A fact that is not known is an error, never a guess.

use super::container::StockContainer;
use super::platform::Platform;
use super::runner::Status;
use super::sdk::Sdk;
use super::system::{Arch, Os};
use super::vocabulary::{
    Vocabulary, architectures, back_ends, families, host_systems, processors, target_architectures,
    target_systems,
};
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::expr::Context;
use crate::syntax::tree::Value;

pub struct Fact {
    pub context: Context,
    pub name: &'static str,
    pub kind: FactKind,
    /// Whether it is for templates, and so is suggested and explained. The others are for recipes.
    pub is_common: bool,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "a test holds the docs against it")
    )]
    pub meaning: &'static str,
    value: Read,
}

#[derive(Clone, Copy)]
pub enum FactKind {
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
        is_common: true,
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
        is_common: false,
        ..common(context, name, kind, meaning, value)
    }
}

#[rustfmt::skip]
pub const FACTS: &[Fact] = {
    use Context::{Cell, Compiler, Host, Target};
    use FactKind::{Boolean, ListOf, Number, OneOf, RunnerLabel, Text, Version};
    &[
        common(Host, "label", RunnerLabel, "The runner's label, or its name in `[runners]`",
            |platform| Ok(platform.runner.label.clone().into())),
        common(Host, "os", OneOf(host_systems), "`linux`, `macos` or `windows`",
            |platform| Ok(host_os(platform)?.name().into())),
        common(Host, "version", Text, "The system's release", host_version),
        common(Host, "arch", OneOf(architectures), "The runner's processor",
            |platform| Ok(platform.runner.arch().ok_or_else(|| lacks(platform, "arch"))?.name.as_str().into())),
        common(Host, "retired", Boolean, "Whether GitHub has retired the runner",
            |platform| Ok((platform.runner.status == Status::Retired).into())),
        common(Host, "cores", Text, "A command that gives the count, such as `$(nproc)`. Only for `run`, in Bash or PowerShell",
            cores),
        for_recipes(Host, "runs-on", Text, "The value for that key",
            |platform| Ok(platform.runner.runs_on())),
        for_recipes(Host, "container", Text, "The value for that key",
            |platform| Ok(platform.container.as_ref().map_or("".into(), |node| node.value.clone()))),
        for_recipes(Host, "bare", Boolean, "Whether it is a stock container, which lacks git and make",
            |platform| Ok(platform.image().and_then(StockContainer::named).is_some().into())),
        for_recipes(Host, "msystem", Text, "The MSYS2 environment",
            |platform| Ok(platform.msystem.map_or("", |msystem| &msystem.name).into())),
        for_recipes(Host, "msys2-packages", Text, "The prefix of that environment's packages",
            |platform| Ok(platform.msystem.map_or("", |msystem| &msystem.packages).into())),

        common(Target, "os", OneOf(target_systems), "As `host.os`, or `ios`", target_os),
        common(Target, "arch", OneOf(target_architectures), "The processor, by the name that `arch` lists first",
            |platform| Ok(platform.target()?.name().into())),
        common(Target, "archs", ListOf(architectures), "The same as a list, with two for `universal`",
            |platform| Ok(Value::list(platform.target()?.archs.iter().map(|arch| &*arch.name)))),
        common(Target, "processor", OneOf(processors), "As CMake reports it: `aarch64` on Linux, `arm64` on macOS, `ARM64` on Windows",
            |platform| Ok(single_arch(platform, "processor")?.processor(platform.target()?.os).unwrap_or_default().into())),
        common(Target, "llvm", OneOf(back_ends), "LLVM's back ends, such as `X86` or `AArch64`, joined by `;`",
            |platform| joined_archs(platform, |arch| &arch.llvm, ";")),
        common(Target, "osx-architectures", Text, "For `CMAKE_OSX_ARCHITECTURES`; empty on other systems", osx_architectures),
        common(Target, "triple", Text, "As Rust spells it. It is a musl one in an image whose name has `alpine` or `musl`",
            |platform| Ok(platform.triple(platform.target()?, single_arch(platform, "triple")?).into())),
        common(Target, "cross", Boolean, "Whether it builds for another machine than its runner",
            |platform| Ok(platform.target()?.is_cross().into())),
        common(Target, "runnable", Boolean, "Whether the runner can run what it builds",
            |platform| Ok(platform.target()?.launcher().is_some().into())),
        common(Target, "launcher", Text, "What goes before a built program: Rosetta's or QEMU's command, or nothing",
            |platform| Ok(platform.target()?.launcher().unwrap_or_default().into())),
        common(Target, "exe", Text, "`.exe` or nothing",
            |platform| Ok(if platform.target()?.os == Os::Windows { ".exe" } else { "" }.into())),
        for_recipes(Target, "sdk", Text, "Xcode's name for the SDK",
            |platform| Ok(platform.target()?.sdk.map_or("", Sdk::xcode_name).into())),
        for_recipes(Target, "debian", Text, "The prefix of Debian's cross tools",
            |platform| Ok(single_arch(platform, "debian")?.debian.as_str().into())),
        for_recipes(Target, "macros", Text, "The macros that mark the processor",
            |platform| joined_archs(platform, |arch| &arch.c_macro, " ")),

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
        for_recipes(Compiler, "flags", Text, "What the command needs to build for the target. The recipe's `$CC` has them",
            |platform| Ok(platform.setup()?.flags().into())),
        for_recipes(Compiler, "installer", Text, "`apt`, `brew`, `msys2` or `none`",
            |platform| Ok(platform.setup()?.compiler.source.installer.name().into())),
        for_recipes(Compiler, "packages", Text, "What to install",
            |platform| Ok(platform.setup()?.packages().into())),
        for_recipes(Compiler, "vcvars", Text, "The arguments of `vcvarsall.bat`",
            |platform| Ok(platform.setup()?.vcvars().into())),
        for_recipes(Compiler, "version-pattern", Text, "A shell pattern for the version that it reports",
            |platform| Ok(platform.setup()?.version_pattern().into())),
        for_recipes(Compiler, "named-cxx", Text, "`compiler.cxx` if the cell names a compiler that the catalogue knows, and otherwise null",
            |platform| Ok(platform.setup()?.cxx().into())),

        // These two depend on more than the platform, so `plan` and `emit` supply them.
        common(Cell, "id", Text, "A slug, unique in the matrix", |_| Ok(Value::Null)),
        common(Cell, "hash", Text, "16 digits, for cache and artifact names", |_| Ok(Value::Null)),
    ]
};

impl Fact {
    pub fn named(context: Context, name: &str) -> Option<&'static Self> {
        FACTS
            .iter()
            .find(|fact| fact.context == context && fact.name.eq_ignore_ascii_case(name))
    }

    /// Those that templates read.
    pub fn common_in(context: Context) -> impl Iterator<Item = &'static Self> {
        FACTS
            .iter()
            .filter(move |fact| fact.context == context && fact.is_common)
    }
}

impl Platform {
    /// It is null if only other runners have such an attribute.
    pub fn fact(&self, context: Context, name: &str) -> Outcome<Value> {
        match self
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
    error(format!("runner `{}` has no `{key}`", platform.runner.label)).at(platform.runner.span)
}

fn host_os(platform: &Platform) -> Outcome<Os> {
    platform.runner.os.ok_or_else(|| lacks(platform, "os"))
}

fn host_version(platform: &Platform) -> Outcome<Value> {
    match platform.runner.version {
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

fn target_os(platform: &Platform) -> Outcome<Value> {
    let target = platform.target()?;
    Ok(if target.sdk.is_some() {
        "ios"
    } else {
        target.os.name()
    }
    .into())
}

fn single_arch(platform: &Platform, fact: &str) -> Outcome<&'static Arch> {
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
    if platform.target()?.os == Os::Macos {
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
