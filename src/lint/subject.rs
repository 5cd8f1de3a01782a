//! What a rule is shown: one single job.

use std::cell::OnceCell;
use std::rc::Rc;

use super::finding::{CellValues, Occurrence};
use super::reading::StepReading;
use crate::catalogue::container::Container;
use crate::catalogue::lookup::Catalogue;
use crate::catalogue::machine::Machine;
use crate::catalogue::platform::Platform;
use crate::catalogue::runner::Runner;
use crate::diagnostic::Diagnostic;
use crate::expr::Expr;
use crate::syntax::source::{Sources, Span};
use crate::syntax::tree::{Map, Node};
use crate::workflow::step::Step;

/// What all the jobs of one workflow share.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub sources: &'a Sources,
    pub catalogue: &'a Catalogue,
    /// The workflow's top-level keys.
    pub settings: &'a Map,
    pub is_template: bool,
}

/// One job for one cell, with all filled in that the cell decides.
pub struct FilledJob<'a> {
    pub id: &'a Rc<str>,
    pub span: Span,
    /// Its check name, or its id.
    pub name: &'a str,
    pub cell: CellValues,
    /// Whether the cell is one of a matrix in `matrix.toml`.
    pub is_generated: bool,
    pub condition: &'a Expr,
    pub keys: &'a Map,
    pub steps: &'a [Step],
    pub strategy: Option<&'a Map>,
    /// Equal for cells that wait for the same jobs.
    pub awaited: u64,
    /// What `runs-on` selects, if the catalogue knows it.
    pub runner: Option<&'a Rc<Runner>>,
    /// What the catalogue makes of the cell, if the job follows that.
    pub platform: Option<&'a Platform>,
}

impl FilledJob<'_> {
    pub fn occurrence(&self) -> Occurrence {
        Occurrence {
            job: self.id.clone(),
            job_span: self.span,
            step_span: Span::NONE,
            cell: Some(self.cell.clone()),
        }
    }
    /// An expression that is different for each cell.
    pub fn cell_marker(&self) -> &'static str {
        if self.is_generated {
            "${{ cell.id }}"
        } else {
            "${{ strategy.job-index }}"
        }
    }
}

pub struct Subject<'a> {
    pub job: &'a FilledJob<'a>,
    pub surroundings: Surroundings<'a>,
    /// With those inside `parallel` in its place.
    pub steps: &'a [StepReading<'a>],
    machine: OnceCell<Option<Machine>>,
}

impl<'a> Subject<'a> {
    pub fn new(
        job: &'a FilledJob,
        surroundings: Surroundings<'a>,
        steps: &'a [StepReading<'a>],
    ) -> Self {
        Self {
            job,
            surroundings,
            steps,
            machine: OnceCell::new(),
        }
    }

    /// `None` unless it is one of GitHub's: the user's own may have anything.
    pub fn hosted_runner(&self) -> Option<&'a Rc<Runner>> {
        self.job
            .runner
            .filter(|runner| runner.is_hosted() && runner.compilers.is_none())
    }

    /// Where the steps run, if the runner is one of GitHub's.
    pub fn machine(&self) -> Option<&Machine> {
        let find = || {
            Some(Machine::new(
                self.hosted_runner()?,
                self.job.keys.get("container").map(Container::of),
            ))
        };
        self.machine.get_or_init(find).as_ref()
    }

    /// From the step's `env`, the job's or the workflow's. Scripts may change it: see `Invocation::variable`.
    pub fn declared_variable(&self, name: &str, step: &'a Step) -> Option<&'a Node> {
        let tables = [
            step.node.get("env"),
            self.job.keys.get("env"),
            self.surroundings.settings.get("env"),
        ];
        tables
            .into_iter()
            .flatten()
            .find_map(|table| table.get(name))
    }

    /// Whether a step's script, action or inputs have one of the words, which must be in lower case.
    pub fn mentions(&self, words: &[&str]) -> bool {
        self.steps
            .iter()
            .any(|reading| step_mentions(reading.step, words))
    }

    pub fn occurrence(&self, step: Option<&Step>) -> Occurrence {
        Occurrence {
            step_span: step.map_or(Span::NONE, |step| step.node.span),
            ..self.job.occurrence()
        }
    }

    /// Points at a word where it is written: in the text at `used`, or else in the cell's value that supplies it.
    pub fn locate(&self, diagnostic: Diagnostic, word: &str, used: Span) -> Diagnostic {
        let written = self.surroundings.sources.text_at(used).unwrap_or_default();
        // The longest value that is the word, holds it, or ends it as `12` ends `g++-12`.
        let mut supplier: Option<&Node> = None;
        for entry in self
            .job
            .cell
            .values
            .iter()
            .filter(|_| !written.contains(word))
        {
            entry.node.each_leaf(&mut |leaf| {
                let value = leaf.to_text();
                let is_it = !value.is_empty()
                    && (value.contains(word) || word.ends_with(&*value))
                    && written.contains(&*entry.key);
                if is_it
                    && !leaf.span.is_none()
                    && supplier.is_none_or(|other| other.to_text().len() < value.len())
                {
                    supplier = Some(leaf);
                }
            });
        }
        match supplier {
            Some(value) => {
                let read = written.find("matrix.").unwrap_or(0);
                let line = written[read..]
                    .find(['\n', ' ', '}'])
                    .unwrap_or(written.len() - read);
                let read = Span::new(used.file(), used.start() + read..used.start() + read + line);
                diagnostic.word(word).at(value.span).related(
                    if written.matches("matrix.").count() == 1 {
                        read
                    } else {
                        used
                    },
                    "used here",
                )
            }
            None => diagnostic.word(word).at(used),
        }
    }
}

/// Its name does not count.
pub fn step_mentions(step: &Step, words: &[&str]) -> bool {
    let entries = step.node.as_map().into_iter().flat_map(Map::iter);
    entries
        .filter(|entry| &*entry.key != "name")
        .any(|entry| node_mentions(&entry.node, words))
}

pub fn node_mentions(node: &Node, words: &[&str]) -> bool {
    let mut is_found = false;
    node.each_leaf(&mut |leaf| {
        let text = leaf.to_text().to_ascii_lowercase();
        is_found |= words.iter().any(|word| text.contains(word));
    });
    is_found
}
