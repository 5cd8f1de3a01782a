//! Where a cell runs, what it builds for, and with which compiler.

use std::rc::Rc;

use super::compiler::Compiler;
use super::family::Family;
use super::flags::Flags;
use super::machine::Machine;
use super::refusal::{FailureKind, Part, Refusal};
use super::setup::Setup;
use super::system::{Arch, Msystem};
use super::target::Target;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::syntax::source::Span;
use crate::syntax::tree::Map;

pub type Resolution = Result<Platform, Failure>;

#[derive(Debug)]
pub struct Platform {
    /// Cells with one serial number share this platform, and so all its facts.
    pub serial: usize,
    pub machine: Machine,
    /// Where the cell chose the runner.
    pub span: Span,
    pub msystem: Option<&'static Msystem>,
    /// Each of these can be unknown or impossible without the cell being wrong. The error is for whoever reads it.
    pub target: Part<Target>,
    pub compiler: Part<Compiler>,
    pub flags: Part<Flags>,
    /// What the recipes of these names need to know.
    pub cuda: Part<Map>,
    pub rocm: Part<Map>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub diagnostic: Diagnostic,
    /// Where only the compiler is wrong: what the cell asks for, so that a rule can test it and skip the cell.
    pub intended: Option<Rc<Platform>>,
}

impl<T: Into<Refusal>> From<T> for Failure {
    fn from(refusal: T) -> Self {
        let Refusal { kind, diagnostic } = refusal.into();
        Self {
            kind,
            diagnostic,
            intended: None,
        }
    }
}

pub fn read<T>(part: &Part<T>) -> Outcome<&T> {
    part.as_ref().map_err(|refusal| refusal.diagnostic.clone())
}

impl Platform {
    pub fn target(&self) -> Outcome<&Target> {
        read(&self.target)
    }

    pub fn setup(&self) -> Outcome<Setup<'_>> {
        Ok(Setup {
            compiler: read(&self.compiler)?,
            target: self.target()?,
            machine: &self.machine,
        })
    }

    /// The first part that the catalogue knows cannot work.
    pub fn obstacle(&self) -> Option<&Refusal> {
        let refusals = [
            self.target.as_ref().err(),
            self.compiler.as_ref().err(),
            self.flags.as_ref().err(),
            self.cuda.as_ref().err(),
            self.rocm.as_ref().err(),
        ];
        refusals
            .into_iter()
            .flatten()
            .find(|refusal| refusal.kind == FailureKind::Unavailable)
    }

    /// In Rust's spelling, which Clang also takes for all but Apple's simulators and RISC-V.
    pub fn triple(&self, target: &Target, arch: &Arch) -> String {
        let written = target.triple.as_ref();
        if let Some(text) = written.and_then(|triple| triple.as_rust.as_ref()) {
            return text.to_string();
        }
        let is_gcc = self
            .compiler
            .as_ref()
            .is_ok_and(|compiler| compiler.name.family == Family::Gcc);
        let system = match (target.sdk, target.os) {
            (Some(sdk), _) if arch.name == "arm64" && !sdk.rust_arm64.is_empty() => {
                sdk.rust_arm64.clone()
            }
            (Some(sdk), _) if arch.name == "armv7" => format!("{}eabi", sdk.rust),
            (Some(sdk), _) => sdk.rust.clone(),
            (None, "linux") => {
                let has_musl = written.map_or(self.machine.has_musl(), |triple| triple.has_musl);
                format!(
                    "unknown-linux-{}",
                    arch.abi
                        .replace("gnu", if has_musl { "musl" } else { "gnu" })
                )
            }
            (None, "macos") => "apple-darwin".to_owned(),
            (None, "windows") => match self.msystem {
                Some(msystem) if msystem.name.starts_with("CLANG") => {
                    "pc-windows-gnullvm".to_owned()
                }
                _ if self.msystem.is_some() || written.map_or(is_gcc, |triple| triple.is_mingw) => {
                    "pc-windows-gnu".to_owned()
                }
                _ => "pc-windows-msvc".to_owned(),
            },
            (None, other) => format!("unknown-{other}"),
        };
        format!("{}-{system}", arch.rust)
    }
}
