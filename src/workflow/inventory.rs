//! Every check that some workflows would run, with native matrices expanded.

use std::rc::Rc;

use super::file::Workflow;
use super::job::{Job, JobCell};
use super::single_job::{Detail, Expander, SingleJob};
use crate::catalogue::lookup::Catalogue;
use crate::syntax::tree::{Map, Node};

pub struct Check<'a> {
    pub workflow: &'a Workflow,
    pub job: &'a Job,
    pub cell: Option<&'a JobCell>,
    /// Among the single jobs of its job.
    pub position: usize,
    pub single: SingleJob,
    pub runner: String,
    /// Dollars per minute, where the catalogue knows the runner.
    pub price: Option<f64>,
}

impl Check<'_> {
    pub fn skipped_on(&self) -> &[Rc<str>] {
        self.cell.map_or(&[], |cell| &cell.skipped_on)
    }

    /// With its keys and steps, whatever it was listed with.
    pub fn in_full(&self, catalogue: &Catalogue) -> SingleJob {
        Expander::new(catalogue, Detail::Everything)
            .single_jobs(self.job, None)
            .swap_remove(self.position)
    }

    /// The values that tell it from the other checks of its job.
    pub fn identity(&self) -> Map {
        let of_cell = self.cell.map(|used| Map(used.cell.identity().to_vec()));
        of_cell
            .or_else(|| self.single.values.as_deref().cloned())
            .unwrap_or_default()
    }

    pub fn values(&self) -> Option<&Rc<Map>> {
        self.cell
            .map(|used| &used.cell.values)
            .or(self.single.values.as_ref())
    }
}

pub fn checks<'a>(
    workflows: &'a [Workflow],
    catalogue: &Catalogue,
    detail: Detail,
) -> Vec<Check<'a>> {
    let expander = Expander::new(catalogue, detail);
    let mut checks = Vec::new();
    for workflow in workflows {
        for job in &workflow.jobs {
            for (position, single) in expander.single_jobs(job, None).into_iter().enumerate() {
                let known = single.runner.as_ref();
                let runner = match known {
                    Some(runner) => runner.label.to_string(),
                    None if job.called_workflow().is_some() => "(called workflow)".to_owned(),
                    None if single.runs_on.is_collection() => {
                        crate::syntax::yaml::to_flow(&Node::new(single.runs_on.clone()))
                    }
                    None => single.runs_on.display(),
                };
                checks.push(Check {
                    workflow,
                    job,
                    cell: job.origin.cells.get(position),
                    position,
                    price: known.and_then(|runner| runner.price),
                    single,
                    runner,
                });
            }
        }
    }
    checks
}

pub fn total_price<'a>(checks: impl IntoIterator<Item = &'a Check<'a>>) -> f64 {
    checks.into_iter().filter_map(|check| check.price).sum()
}
