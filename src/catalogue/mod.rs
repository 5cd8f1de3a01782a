//! What is known about runners and compilers, and what that makes of a cell.
//!
//! Everything comes from the files in `data/` and from `[runners]`: never from the clock or this machine.

mod compiler;
mod facts;
mod misreads;
mod platform;
mod runner;
mod setup;
mod system;
mod table;
mod target;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::facts::{FACTS, fact_path, partner_path};
pub use self::misreads::check_against_cell;
pub use self::platform::{Failure, FailureKind, Resolution};
pub use self::runner::{Runner, Status};
pub use self::system::Arch;
use crate::config::{Config, keys};
use crate::diagnostic::{Diagnostic, Diagnostics, error, warning};
use crate::source::Span;
use crate::tree::{Map, Node, Value};

/// The built-in recipes, by name.
pub const RECIPES: [(&str, &str); 6] = [
    ("compiler", include_str!("recipes/compiler.yml")),
    ("opencl", include_str!("recipes/opencl.yml")),
    ("cuda", include_str!("recipes/cuda.yml")),
    ("rocm", include_str!("recipes/rocm.yml")),
    ("apt-install", include_str!("recipes/apt-install.yml")),
    ("msys2-install", include_str!("recipes/msys2-install.yml")),
];

/// A cell's values for the keys in [`keys::CELL`], in that order.
type Wishes<'a> = [Option<&'a Node>; keys::CELL.len()];

pub struct Catalogue {
    /// Labels and rows of `runners.txt`. A run needs few of them, so each is read on first use.
    hosted: Vec<(&'static str, &'static str, OnceCell<Rc<Runner>>)>,
    /// From `[runners]`. One with a hosted runner's label hides that.
    declared: Vec<Rc<Runner>>,
    /// `None` for all.
    tolerated: Option<Vec<Node>>,
    /// Cells that share their catalogue keys share a resolution. Its errors point at the values, hence the spans.
    resolved: RefCell<FxHashMap<[Span; keys::CELL.len()], Vec<Remembered>>>,
}

struct Remembered {
    wishes: Vec<Option<Node>>,
    resolution: Rc<Resolution>,
}

impl Catalogue {
    pub fn new(config: &Config, diagnostics: &mut Diagnostics) -> Self {
        let mut catalogue = Self {
            hosted: table::lines(include_str!("data/runners.txt"))
                .map(|row| (table::key(row), row, OnceCell::new()))
                .collect(),
            declared: Vec::new(),
            tolerated: (!config.allows_any_retired).then(|| config.allow_retired.clone()),
            resolved: RefCell::default(),
        };
        for declared in config.runners.iter() {
            let Some(table) = diagnostics.take(declared.node.expect_map("a runner")) else { continue };
            let hosted = catalogue.runner(&declared.key).map(|runner| (**runner).clone());
            let mut runner = hosted.unwrap_or_else(|| Runner::unknown(declared.key.clone()));
            runner.span = declared.key_span;
            // What `arch` means depends on `os`.
            for entry in table.entry("os").into_iter().chain(table.iter()) {
                diagnostics.take(runner.correct(entry));
            }
            catalogue.declared.push(Rc::new(runner));
        }
        catalogue
    }

    /// The hosted ones in their table's order, as corrected, and then the user's own.
    pub fn runners(&self) -> impl Iterator<Item = &Rc<Runner>> {
        let hosted = self.hosted.iter().filter_map(|(label, ..)| self.runner(label));
        hosted.chain(self.declared.iter().filter(|runner| runner.image.is_empty()))
    }

    pub fn runner(&self, name: &str) -> Option<&Rc<Runner>> {
        let hosted = || {
            let (_, row, runner) = self.hosted.iter().find(|(label, ..)| label.eq_ignore_ascii_case(name))?;
            Some(runner.get_or_init(|| Rc::new(Runner::hosted(table::cells(row)))))
        };
        self.declared.iter().find(|runner| runner.label.eq_ignore_ascii_case(name)).or_else(hosted)
    }

    /// The runner that a job's `runs-on` selects, if it is a known one.
    pub fn runner_at(&self, runs_on: &Value) -> Option<&Rc<Runner>> {
        let label = match runs_on {
            Value::List(labels) if labels.len() == 1 => labels[0].as_str(),
            Value::Map(map) if map.0.len() == 1 => return map.get("labels").and_then(|labels| self.runner_at(labels)),
            other => other.as_str(),
        };
        let named = label.and_then(|label| self.runner(label));
        let is_selected =
            |runner: &&Rc<Runner>| runner.span.is_none() || runner.runs_on() == runner.label.clone().into();
        named.filter(is_selected).or_else(|| self.declared.iter().find(|runner| runner.runs_on() == *runs_on))
    }

    /// The error or warning for using a runner that is, or will be, gone.
    pub fn objection(&self, runner: &Runner) -> Option<Diagnostic> {
        let Runner { label, end, successor, .. } = runner;
        let diagnostic = match runner.status {
            Status::Live => return None,
            _ if self
                .tolerated
                .as_ref()
                .is_none_or(|all| all.iter().any(|own| own.to_text().eq_ignore_ascii_case(label))) =>
            {
                return None;
            }
            Status::Deprecated => warning(format!("runner `{label}` is deprecated, and retires on {end}")),
            Status::Retired => error(format!("runner `{label}` was retired on {end}")).note("a job on it stays queued"),
        };
        Some(
            diagnostic
                .help(format!("use `{successor}` (`matrixgen upgrade` does), or list `{label}` in `allow-retired`")),
        )
    }

    pub fn resolve(&self, values: &Map) -> Rc<Resolution> {
        let wishes: Wishes =
            std::array::from_fn(|at| values.find(keys::CELL[at].name).filter(|node| !node.is_empty_text()));
        let mut resolved = self.resolved.borrow_mut();
        let known = resolved.entry(wishes.map(|wish| wish.map_or(Span::NONE, |node| node.span))).or_default();
        if let Some(same) = known.iter().find(|own| own.wishes.iter().map(Option::as_ref).eq(wishes)) {
            return same.resolution.clone();
        }
        let resolution = Rc::new(platform::resolve(self, wishes));
        known.push(Remembered { wishes: wishes.map(Option::<&Node>::cloned).into(), resolution: resolution.clone() });
        resolution
    }
}
