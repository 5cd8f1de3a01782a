//! `requires`: the versions of matrixgen that may write a project's workflows.
//!
//! Output depends on the catalogue, so teammates with different versions would overwrite each other.

use semver::{Op, Version, VersionReq};

use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::syntax::source::Span;
use crate::syntax::tree::Node;

const THIS_VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Requirement {
    versions: VersionReq,
    written: String,
    pub span: Span,
}

fn this_version() -> Version {
    THIS_VERSION.parse().expect("Cargo has checked the version")
}

/// What asks for this version, or a later one that is compatible with it.
pub fn current() -> &'static str {
    THIS_VERSION.strip_suffix(".0").unwrap_or(THIS_VERSION)
}

/// As a new `matrix.toml` starts.
pub fn current_setting() -> String {
    format!("requires = \"{}\"\n\n", current())
}

impl Requirement {
    /// It fails for a project that needs a later version, since the rest of its file may mean something else.
    pub fn read(node: &Node) -> Outcome<Self> {
        let help = format!(
            "write it in quotes, as Cargo does: `requires = \"{}\"`",
            current()
        );
        let written = node
            .expect_text("`requires`")
            .map_err(|fault| fault.help(&help))?
            .trim()
            .to_owned();
        let versions = written.parse().map_err(|fault| {
            error(format!("`requires` is not a version requirement: {fault}"))
                .at(node.span)
                .help(&help)
        })?;
        let requirement = Self {
            versions,
            written,
            span: node.span,
        };
        match requirement.mismatch() {
            Some(fault) if !requirement.starts_earlier() => Err(fault),
            _ => Ok(requirement),
        }
    }

    /// Whether the lowest version that it allows is below this one.
    fn starts_earlier(&self) -> bool {
        let lower_bounds = self
            .versions
            .comparators
            .iter()
            .filter(|bound| !matches!(bound.op, Op::Less | Op::LessEq));
        let mut lowest = lower_bounds.map(|bound| {
            Version::new(
                bound.major,
                bound.minor.unwrap_or(0),
                bound.patch.unwrap_or(0),
            )
        });
        lowest.all(|lowest| lowest < this_version())
    }

    pub fn mismatch(&self) -> Option<Diagnostic> {
        if self.versions.matches(&this_version()) {
            return None;
        }
        let fault = error(format!(
            "this project requires matrixgen {}, and this is {THIS_VERSION}",
            self.written
        ))
        .at(self.span)
        .note("another version may generate other workflows")
        .help(format!("install a version that matches `{}`", self.written));
        Some(if self.starts_earlier() {
            fault.help(format!(
                "or run `matrixgen upgrade`, which moves the project to {}",
                current()
            ))
        } else {
            fault
        })
    }

    /// The same kind of requirement from this version on, unless it is that already.
    pub fn raised(&self) -> Option<(&str, String)> {
        let raised = match self.versions.comparators[..] {
            [] => return None,
            [ref only] if only.op == Op::Exact => format!("={THIS_VERSION}"),
            [ref only] if only.op == Op::GreaterEq => format!(">={}", current()),
            [ref only] if only.op == Op::Tilde => format!("~{}", current()),
            _ => current().to_owned(),
        };
        self.starts_earlier().then_some((&self.written, raised))
    }
}
