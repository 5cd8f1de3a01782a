//! The `host`, `target` and `compiler` contexts. A fact that is not known is an error, never a guess.

use std::cell::RefCell;

use super::compiler::{Family, ubuntu_release};
use super::platform::Platform;
use super::runner::Status;
use super::setup::Setup;
use super::system::{Arch, Os};
use super::target::{Sdk, Target};
use crate::diagnostic::{Outcome, error};
use crate::expr::{Access, Context, Expr};
use crate::tree::Value;

/// For each context: the facts that templates read, and those meant for recipes.
pub const FACTS: [(Context, &[&str], &[&str]); 4] = [
    (
        Context::Host,
        &["label", "os", "version", "arch", "retired", "cores"],
        &["runs-on", "container", "bare", "msystem", "msys2-packages"],
    ),
    (
        Context::Target,
        &[
            "os",
            "arch",
            "archs",
            "processor",
            "llvm",
            "osx-architectures",
            "triple",
            "cross",
            "runnable",
            "launcher",
            "exe",
        ],
        &["sdk", "debian", "macros"],
    ),
    (
        Context::Compiler,
        &["family", "version", "major", "cc", "cxx"],
        &["flags", "installer", "packages", "vcvars", "version-pattern", "named-cxx"],
    ),
    (Context::Cell, &["id", "hash"], &[]),
];

/// The context and path of a read of the job's own cell, or of a partner's: `needs.build.target.arch`.
pub fn fact_path(expr: &Expr) -> Option<(Context, &[Access])> {
    match expr {
        Expr::Read(Context::Needs, path) => partner_path(path),
        Expr::Read(context, path) => is_of_cell(*context).then_some((*context, path)),
        _ => None,
    }
}

/// The same for a path below `needs`.
pub fn partner_path(path: &[Access]) -> Option<(Context, &[Access])> {
    let [_, Access::Key(name), rest @ ..] = path else { return None };
    Context::named(name).filter(|&context| is_of_cell(context)).zip(Some(rest))
}

fn is_of_cell(context: Context) -> bool {
    context.is_fact() || context == Context::Matrix
}

/// The facts read so far, since many cells share a platform.
#[derive(Debug, Default)]
pub(super) struct KnownFacts(RefCell<Vec<(Context, Box<str>, Value)>>);

impl Platform {
    /// It is null if only other runners have such an attribute.
    pub fn fact(&self, context: Context, name: &str) -> Outcome<Value> {
        let KnownFacts(known) = &self.known_facts;
        if let Some((.., value)) = known.borrow().iter().find(|own| own.0 == context && *own.1 == *name) {
            return Ok(value.clone());
        }
        let lower = name.to_ascii_lowercase();
        let value = match context {
            Context::Host => self.host_fact(&lower),
            Context::Target => self.target_fact(self.target()?, &lower),
            _ => self.compiler_fact(&lower),
        }?;
        known.borrow_mut().push((context, name.into(), value.clone()));
        Ok(value)
    }

    fn target(&self) -> Outcome<&Target> {
        self.target.as_ref().map_err(Clone::clone)
    }

    fn setup(&self) -> Outcome<Setup<'_>> {
        Ok(Setup { compiler: self.compiler.as_ref().map_err(Clone::clone)?, target: self.target()? })
    }

    fn image(&self) -> Option<&str> {
        let container = self.container.as_ref()?;
        container.get("image").unwrap_or(container).as_str()
    }

    fn host_fact(&self, name: &str) -> Outcome<Value> {
        let runner = &self.runner;
        if let Some(attribute) = runner.attributes.find(name) {
            return Ok(attribute.value.clone());
        }
        let unknown = |key: &str| error(format!("runner `{}` has no `{key}`", runner.label)).at(runner.span);
        let os = || runner.os.ok_or_else(|| unknown("os"));
        Ok(match name {
            "label" => runner.label.clone().into(),
            "runs-on" => runner.runs_on(),
            "os" => os()?.name().into(),
            "version" if runner.version.is_empty() => return Err(unknown(name)),
            "version" => runner.version.into(),
            "arch" => runner.arch().ok_or_else(|| unknown(name))?.name.into(),
            "retired" => (runner.status == Status::Retired).into(),
            // On Windows it comes with Git, and this spelling also works in PowerShell, the default shell there.
            "cores" => if os()? == Os::Macos { "$(sysctl -n hw.logicalcpu)" } else { "$(nproc)" }.into(),
            "container" => self.container.as_ref().map_or("".into(), |node| node.value.clone()),
            "bare" => self.image().and_then(ubuntu_release).is_some().into(),
            "msystem" => self.msystem.map_or("", |msystem| msystem.name).into(),
            "msys2-packages" => self.msystem.map_or("", |msystem| msystem.packages).into(),
            _ => Value::Null,
        })
    }

    fn target_fact(&self, target: &Target, name: &str) -> Outcome<Value> {
        let joined = |part: fn(&Arch) -> &str, separator: &str| -> Value {
            target.archs.iter().map(|arch| part(arch)).collect::<Vec<_>>().join(separator).into()
        };
        let single = || {
            target.single().ok_or_else(|| {
                error(format!("a universal build has no single `target.{name}`"))
                    .help("read `target.archs`, or guard this with `target.arch != 'universal'`")
            })
        };
        Ok(match name {
            "os" => if target.sdk.is_some() { "ios" } else { target.os.name() }.into(),
            "arch" => target.name().into(),
            "archs" => Value::list(target.archs.iter().map(|arch| arch.name)),
            "processor" => single()?.processor(target.os).unwrap_or_default().into(),
            "llvm" => joined(|arch| arch.llvm, ";"),
            "osx-architectures" if target.os == Os::Macos => joined(|arch| arch.name, ";"),
            "osx-architectures" => "".into(),
            "triple" => self.triple(target, single()?).into(),
            "cross" => target.is_cross().into(),
            "runnable" => target.launcher().is_some().into(),
            "launcher" => target.launcher().unwrap_or_default().into(),
            "exe" => if target.os == Os::Windows { ".exe" } else { "" }.into(),
            "sdk" => target.sdk.map_or("", Sdk::xcode_name).into(),
            "debian" => single()?.debian.into(),
            "macros" => joined(|arch| arch.c_macro, " "),
            _ => Value::Null,
        })
    }

    /// In Rust's spelling, which Clang also takes for all but the iOS simulator and RISC-V.
    fn triple(&self, target: &Target, arch: &Arch) -> String {
        let is_musl = self.image().is_some_and(|image| image.contains("alpine") || image.contains("musl"));
        let system = match (target.os, target.sdk) {
            (Os::Linux, _) => {
                format!("unknown-linux-{}", arch.abi.replace("gnu", if is_musl { "musl" } else { "gnu" }))
            }
            (Os::Macos, None) => "apple-darwin".to_owned(),
            (Os::Macos, Some(Sdk::IosSimulator)) if arch.name == "arm64" => "apple-ios-sim".to_owned(),
            (Os::Macos, Some(_)) => "apple-ios".to_owned(),
            (Os::Windows, _) => match (self.msystem, &self.compiler) {
                (Some(msystem), _) if msystem.name.starts_with("CLANG") => "pc-windows-gnullvm".to_owned(),
                (Some(_), _) => "pc-windows-gnu".to_owned(),
                (_, Ok(compiler)) if compiler.name.family == Family::Gcc => "pc-windows-gnu".to_owned(),
                _ => "pc-windows-msvc".to_owned(),
            },
        };
        format!("{}-{system}", arch.rust)
    }

    fn compiler_fact(&self, name: &str) -> Outcome<Value> {
        let setup = self.setup()?;
        let compiler = &setup.compiler.name;
        let unknown = || {
            error(format!("the version of this `{}` is not known when generating", compiler.family.name())).help(
                if self.msystem.is_some() {
                    "MSYS2's changes all the time, so test `!host.msystem` first"
                } else {
                    "name a version in `compiler`"
                },
            )
        };
        Ok(match name {
            "family" => compiler.family.name().into(),
            "version" => compiler.version.clone().ok_or_else(unknown)?.into(),
            "major" => Value::Number(compiler.major().ok_or_else(unknown)? as f64),
            "cc" => setup.command(false).into(),
            "cxx" => setup.command(true).into(),
            "named-cxx" => setup.command(true).into(),
            "flags" => setup.flags().into(),
            "installer" => setup.installer().into(),
            "packages" => setup.packages().into(),
            "vcvars" => setup.vcvars().into(),
            "version-pattern" => setup.version_pattern().into(),
            _ => Value::Null,
        })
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
