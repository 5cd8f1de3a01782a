//! Every check that some workflows would run, with native matrices expanded.

use std::rc::Rc;

use crate::catalogue::Catalogue;
use crate::tree::{Map, Node};
use crate::workflow::{Describer, Detail, Job, JobCell, Run, Workflow};

pub struct Check<'a> {
    pub workflow: &'a Workflow,
    pub job: &'a Job,
    pub cell: Option<&'a JobCell>,
    pub run: Run,
    pub runner: String,
    /// Dollars per minute, where the catalogue knows the runner.
    pub price: Option<f64>,
}

impl Check<'_> {
    pub fn skipped_on(&self) -> &[Rc<str>] {
        self.cell.map_or(&[], |cell| &cell.skipped_on)
    }

    /// The values that tell it from the other checks of its job.
    pub fn identity(&self) -> Map {
        let of_cell = self.cell.map(|own| Map(own.cell.identity().to_vec()));
        of_cell.or_else(|| self.run.values.as_deref().cloned()).unwrap_or_default()
    }

    pub fn values(&self) -> Option<&Rc<Map>> {
        self.cell.map(|own| &own.cell.values).or(self.run.values.as_ref())
    }
}

pub fn checks<'a>(workflows: &'a [Workflow], catalogue: &Catalogue, detail: Detail) -> Vec<Check<'a>> {
    let describer = Describer::new(catalogue, detail);
    let mut checks = Vec::new();
    for workflow in workflows {
        for job in &workflow.jobs {
            for (position, run) in describer.runs(&job.id, &job.body, None).into_iter().enumerate() {
                let known = catalogue.runner_at(&run.runs_on);
                let runner = match known {
                    Some(runner) => runner.label.to_string(),
                    None if job.body.get("uses").is_some() => "(called workflow)".to_owned(),
                    None if run.runs_on.is_collection() => crate::yaml::to_flow(&Node::new(run.runs_on.clone())),
                    None => run.runs_on.display(),
                };
                checks.push(Check {
                    workflow,
                    job,
                    cell: job.cells.get(position),
                    run,
                    runner,
                    price: known.and_then(|own| own.price),
                });
            }
        }
    }
    checks
}

pub fn total_price<'a>(checks: impl IntoIterator<Item = &'a Check<'a>>) -> f64 {
    checks.into_iter().filter_map(|check| check.price).sum()
}
