//! All the runners that a project knows.

use std::rc::Rc;

use super::runner::{HOSTED, Runner};
use crate::config::Config;
use crate::diagnostic::Diagnostics;
use crate::syntax::tree::{Node, Value};

pub struct Runners {
    /// The hosted ones in their table's order, as `[runners]` corrects them, and then the user's own.
    all: Vec<Rc<Runner>>,
    /// The labels that may be used although they are not live.
    tolerated: Vec<Node>,
}

impl Runners {
    pub fn new(config: &Config, diagnostics: &mut Diagnostics) -> Self {
        let mut all: Vec<Runner> = HOSTED.iter().map(Runner::hosted).collect();
        for declared in config.runners.iter() {
            let Some(table) = diagnostics.take(declared.node.expect_map("a runner")) else {
                continue;
            };
            let hosted = all
                .iter()
                .position(|runner| runner.label.eq_ignore_ascii_case(&declared.key));
            let position = hosted.unwrap_or(all.len());
            all.extend(
                hosted
                    .is_none()
                    .then(|| Runner::unknown(declared.key.clone())),
            );
            all[position].span = declared.key_span;
            // What `arch` means depends on `os`.
            for entry in table.entry("os").into_iter().chain(table.iter()) {
                diagnostics.take(all[position].correct(entry));
            }
        }
        let tolerated = config.allow_retired.clone();
        Self {
            all: all.into_iter().map(Rc::new).collect(),
            tolerated,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Rc<Runner>> {
        self.all.iter()
    }

    /// Those that `[runners]` adds or corrects.
    pub fn declared(&self) -> impl Iterator<Item = &Rc<Runner>> {
        self.all().filter(|runner| !runner.span.is_none())
    }

    pub fn named(&self, name: &str) -> Option<&Rc<Runner>> {
        self.all()
            .find(|runner| runner.label.eq_ignore_ascii_case(name))
    }

    /// The runner that a job's `runs-on` selects, if it is a known one.
    pub fn selected_by(&self, runs_on: &Value) -> Option<&Rc<Runner>> {
        let label = match runs_on {
            Value::List(labels) if labels.len() == 1 => labels[0].as_str(),
            Value::Map(map) if map.0.len() == 1 => {
                return map
                    .get("labels")
                    .and_then(|labels| self.selected_by(labels));
            }
            other => other.as_str(),
        };
        let named = label.and_then(|label| self.named(label));
        let is_selected = |runner: &&Rc<Runner>| {
            runner.span.is_none() || runner.runs_on() == runner.label.clone().into()
        };
        named
            .filter(is_selected)
            .or_else(|| self.declared().find(|runner| runner.runs_on() == *runs_on))
    }

    /// Whether `allow-retired` lists it.
    pub fn is_tolerated(&self, runner: &Runner) -> bool {
        self.tolerated
            .iter()
            .any(|label| label.to_text().eq_ignore_ascii_case(&runner.label))
    }
}
