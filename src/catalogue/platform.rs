//! Where a cell runs, what it builds for, and with which compiler.

use std::rc::Rc;

use super::compiler::Compiler;
use super::family::Family;
use super::refusal::{FailureKind, Refusal};
use super::runner::Runner;
use super::sdk::Sdk;
use super::setup::Setup;
use super::system::{Arch, Msystem, Os};
use super::target::Target;
use crate::diagnostic::{Diagnostic, Outcome};
use crate::syntax::source::Span;
use crate::syntax::tree::Node;

pub type Resolution = Result<Platform, Failure>;

#[derive(Debug)]
pub struct Platform {
    /// Cells with one serial number share this platform, and so all its facts.
    pub serial: usize,
    pub runner: Rc<Runner>,
    /// Where the cell chose the runner.
    pub span: Span,
    pub container: Option<Node>,
    pub msystem: Option<&'static Msystem>,
    /// These two can be unknown without the cell being wrong. The error is for whoever reads them.
    pub target: Outcome<Target>,
    pub compiler: Outcome<Compiler>,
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

impl Platform {
    pub fn target(&self) -> Outcome<&Target> {
        self.target.as_ref().map_err(Clone::clone)
    }

    pub fn setup(&self) -> Outcome<Setup<'_>> {
        Ok(Setup {
            compiler: self.compiler.as_ref().map_err(Clone::clone)?,
            target: self.target()?,
        })
    }

    pub fn image(&self) -> Option<&str> {
        let container = self.container.as_ref()?;
        container.get("image").unwrap_or(container).as_str()
    }

    /// In Rust's spelling, which Clang also takes for all but the iOS simulator and RISC-V.
    pub fn triple(&self, target: &Target, arch: &Arch) -> String {
        let is_musl = self
            .image()
            .is_some_and(|image| image.contains("alpine") || image.contains("musl"));
        let system = match (target.os, target.sdk) {
            (Os::Linux, _) => {
                format!(
                    "unknown-linux-{}",
                    arch.abi
                        .replace("gnu", if is_musl { "musl" } else { "gnu" })
                )
            }
            (Os::Macos, None) => "apple-darwin".to_owned(),
            (Os::Macos, Some(Sdk::IosSimulator)) if arch.name == "arm64" => {
                "apple-ios-sim".to_owned()
            }
            (Os::Macos, Some(_)) => "apple-ios".to_owned(),
            (Os::Windows, _) => match (self.msystem, &self.compiler) {
                (Some(msystem), _) if msystem.name.starts_with("CLANG") => {
                    "pc-windows-gnullvm".to_owned()
                }
                (Some(_), _) => "pc-windows-gnu".to_owned(),
                (_, Ok(compiler)) if compiler.name.family == Family::Gcc => {
                    "pc-windows-gnu".to_owned()
                }
                _ => "pc-windows-msvc".to_owned(),
            },
        };
        format!("{}-{system}", arch.rust)
    }
}
