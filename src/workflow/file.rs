//! A finished workflow.

use std::rc::Rc;

use super::job::Job;
use crate::catalogue::runner::Runner;
use crate::diagnostic::{Outcome, error};
use crate::ordered::IndexMap;
use crate::syntax::source::{FileId, Source, Span};
use crate::syntax::tree::{Entry, Map, Node};
use crate::syntax::yaml;

pub struct Workflow {
    pub path: String,
    pub text: String,
    /// The top-level keys, with `jobs` empty.
    pub settings: Map,
    pub jobs: Vec<Job>,
    /// The rest is known only of a workflow that was just generated.
    pub template: FileId,
    pub left_out: Vec<LeftOut>,
    pub aging_runners: AgingRunners,
}

/// The runners that are not live, by where each is named and its label. `import` and `upgrade` work from this.
pub type AgingRunners = IndexMap<(Span, Rc<str>), Rc<Runner>>;

/// A cell for which a job's `if` is false.
pub struct LeftOut {
    pub job: Rc<str>,
    pub matrix: Rc<str>,
    /// The cell's.
    pub position: usize,
    pub span: Span,
}

impl Workflow {
    /// A file as it is. Spans lie in `file`.
    pub fn read(source: &Source, file: FileId) -> Outcome<Self> {
        Self::of_tree(source, &yaml::read(&source.text, file)?)
    }

    pub fn of_tree(source: &Source, root: &Node) -> Outcome<Self> {
        let mut settings = root.expect_map("a workflow")?.clone();
        let jobs = root
            .get("jobs")
            .ok_or_else(|| error("this workflow has no `jobs`").at(root.span))?;
        let jobs = jobs.expect_map("`jobs`")?.iter().map(Job::read).collect();
        settings.set(Entry::new("jobs", Node::new(Map::default())));
        Ok(Self {
            path: source.path.clone(),
            text: source.text.clone(),
            settings,
            jobs,
            template: FileId::NONE,
            left_out: Vec::new(),
            aging_runners: AgingRunners::default(),
        })
    }

    /// An inline matrix counts as one.
    pub fn job_count(&self) -> usize {
        self.jobs
            .iter()
            .map(|job| job.origin.cells.len().max(1))
            .sum()
    }
}
