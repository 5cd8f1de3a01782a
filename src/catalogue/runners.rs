//! All the runners that a project knows.

use std::cell::OnceCell;
use std::rc::Rc;

use super::runner::{HOSTED, Runner};
use crate::config::Config;
use crate::diagnostic::Diagnostics;
use crate::syntax::tree::{Entry, Node, Value};

pub struct Runners {
    /// Those that `[runners]` adds or corrects.
    declared: Vec<Rc<Runner>>,
    /// One for each record of `runners.txt`, made when it is first asked for.
    hosted: Vec<OnceCell<Rc<Runner>>>,
    /// The labels that may be used although they are not live.
    tolerated: Vec<Node>,
}

impl Runners {
    pub fn new(config: &Config, diagnostics: &mut Diagnostics) -> Self {
        let mut declared: Vec<Runner> = Vec::new();
        for Entry {
            key: label,
            key_span,
            node,
        } in config.runners.iter()
        {
            let Some(table) = diagnostics.take(node.expect_map("a runner")) else {
                continue;
            };
            let mut runner = match hosted_position(label) {
                Some(position) => Runner::hosted(HOSTED.at(position)),
                None => Runner::unknown(label.clone()),
            };
            runner.span = *key_span;
            // What `arch` means depends on `os`.
            for entry in table.entry("os").into_iter().chain(table.iter()) {
                diagnostics.take(runner.correct(entry));
            }
            declared.push(runner);
        }
        Self {
            declared: declared.into_iter().map(Rc::new).collect(),
            hosted: vec![OnceCell::new(); HOSTED.keys().len()],
            tolerated: config.allow_retired.clone(),
        }
    }

    /// The hosted ones in their table's order, as `[runners]` corrects them, and then the user's own.
    pub fn all(&self) -> impl Iterator<Item = &Rc<Runner>> {
        let added = self
            .declared()
            .filter(|runner| hosted_position(&runner.label).is_none());
        (0..self.hosted.len())
            .map(|position| self.hosted_at(position))
            .chain(added)
    }

    pub fn declared(&self) -> impl Iterator<Item = &Rc<Runner>> {
        self.declared.iter()
    }

    pub fn named(&self, name: &str) -> Option<&Rc<Runner>> {
        match hosted_position(name) {
            Some(position) => Some(self.hosted_at(position)),
            None => self
                .declared()
                .find(|runner| runner.label.eq_ignore_ascii_case(name)),
        }
    }

    fn hosted_at(&self, position: usize) -> &Rc<Runner> {
        self.hosted[position].get_or_init(|| {
            let runner = Runner::hosted(HOSTED.at(position));
            let corrected = self
                .declared()
                .find(|declared| declared.label == runner.label);
            corrected.cloned().unwrap_or_else(|| Rc::new(runner))
        })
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

fn hosted_position(label: &str) -> Option<usize> {
    HOSTED
        .keys()
        .position(|key| key.eq_ignore_ascii_case(label))
}
