//! The checks that cannot simply move, and what becomes of each.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{CellKey, cell_key};
use super::release::Release;
use crate::catalogue::runner::Runner;
use crate::ordered::IndexMap;
use crate::syntax::source::{FileId, Span};
use crate::workflow::inventory::Check;

/// A job by its template and its id there.
pub type JobKey = (FileId, Rc<str>);

pub fn job_key(check: &Check) -> JobKey {
    (check.workflow.template, check.job.origin.id.clone())
}

#[derive(Clone, PartialEq, Eq)]
pub enum Fate {
    Moves,
    /// It moves, into a container of its old system. Each has the reason.
    Container(String),
    Stays(String),
}

/// A reason not to treat a check as the last attempt did.
pub struct Objection {
    /// Among the checks before the move.
    pub position: usize,
    pub reason: String,
    pub remedy: Remedy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remedy {
    Container,
    Stay,
    /// Nothing in its job is edited.
    HoldJob,
}

/// How a check came by the release.
pub struct Placing {
    /// `None` if it runs elsewhere, or only GitHub can tell where.
    pub runner: Option<Rc<Runner>>,
    /// Where its label is written.
    pub labels: Vec<Span>,
    pub is_in_cell: bool,
}

pub struct Exceptions<'a> {
    pub checks: &'a [Check<'a>],
    pub placings: Vec<Placing>,
    pub fates: Vec<Fate>,
    pub held: IndexMap<JobKey, String>,
    /// Whether a workflow without a template is on the release too.
    pub has_other_users: bool,
}

impl<'a> Exceptions<'a> {
    pub fn none(
        release: &Release,
        checks: &'a [Check<'a>],
        in_other_workflows: &[Rc<Runner>],
    ) -> Self {
        let placing = |check: &Check| {
            let is_label = |span: &Span| {
                release.0.iter().any(|runner| {
                    check
                        .workflow
                        .aging_runners
                        .contains_key(&(*span, runner.label.clone()))
                })
            };
            let mut labels = Vec::new();
            for entry in check.values().into_iter().flat_map(|values| values.iter()) {
                entry
                    .node
                    .each_leaf(&mut |leaf| labels.extend(Some(leaf.span).filter(is_label)));
            }
            let is_in_cell = !labels.is_empty();
            // One `runs-on` may give a different label for each cell.
            let runner = check.single.runner.as_ref();
            let may_be_on_release = runner.is_none_or(|runner| release.has(runner));
            labels.extend(
                check
                    .job
                    .runs_on()
                    .map(|runs_on| runs_on.span)
                    .filter(|span| may_be_on_release && is_label(span)),
            );
            Placing {
                runner: runner.filter(|_| may_be_on_release).cloned(),
                labels,
                is_in_cell,
            }
        };
        Self {
            checks,
            placings: checks.iter().map(placing).collect(),
            fates: vec![Fate::Moves; checks.len()],
            held: IndexMap::default(),
            has_other_users: in_other_workflows.iter().any(|runner| release.has(runner)),
        }
    }

    pub fn stays(&self, position: usize) -> bool {
        matches!(self.fates[position], Fate::Stays(_))
    }

    pub fn is_concerned(&self, position: usize) -> bool {
        self.placings[position].runner.is_some() || !self.placings[position].labels.is_empty()
    }

    /// The checks that are on the release, and leave it.
    pub fn movers(&self) -> impl Iterator<Item = usize> {
        (0..self.checks.len())
            .filter(|&position| self.is_concerned(position) && !self.stays(position))
    }

    /// Takes the mildest step that is left for each, and says whether any was left.
    pub fn concede(&mut self, objections: Vec<Objection>) -> bool {
        let (earlier, held_before) = (self.fates.clone(), self.held.len());
        let (mut changed_jobs, mut unsolved) = (FxHashSet::default(), Vec::new());
        for Objection {
            position,
            reason,
            remedy,
        } in objections
        {
            let job = job_key(&self.checks[position]);
            self.fates[position] = match (&earlier[position], remedy) {
                _ if self.stays(position) && self.fates[position] != earlier[position] => continue,
                (Fate::Moves, Remedy::Container) if self.is_concerned(position) => {
                    Fate::Container(reason)
                }
                (Fate::Moves, Remedy::Stay) if self.is_concerned(position) => Fate::Stays(reason),
                (Fate::Container(cause), Remedy::Container | Remedy::Stay) => {
                    Fate::Stays(cause.clone())
                }
                (Fate::Stays(cause), _) => {
                    unsolved.push((job, cause.clone()));
                    continue;
                }
                _ => {
                    unsolved.push((job, reason));
                    continue;
                }
            };
            changed_jobs.insert(job);
        }
        // What went wrong for a job's other cells may be gone once one of them has given way.
        for (job, reason) in unsolved
            .into_iter()
            .filter(|(job, _)| !changed_jobs.contains(job))
        {
            self.held.entry(job).or_insert(reason);
        }
        self.spread();
        self.fates != earlier || self.held.len() > held_before
    }

    /// A cell stays in all the jobs that take their runner from it, and a job with nothing left to move is held.
    fn spread(&mut self) {
        let mut staying: FxHashMap<CellKey, String> = FxHashMap::default();
        for (position, check) in self.checks.iter().enumerate() {
            if let Some(reason) = self
                .held
                .get(&job_key(check))
                .filter(|_| self.is_concerned(position) && !self.stays(position))
            {
                self.fates[position] = Fate::Stays(reason.clone());
            }
            if let (Fate::Stays(reason), true) =
                (&self.fates[position], self.placings[position].is_in_cell)
            {
                staying
                    .entry(cell_key(check))
                    .or_insert_with(|| reason.clone());
            }
        }
        for position in self
            .movers()
            .filter(|&position| self.placings[position].is_in_cell)
            .collect::<Vec<_>>()
        {
            if let Some(reason) = staying.get(&cell_key(&self.checks[position])) {
                self.fates[position] = Fate::Stays(reason.clone());
            }
        }
        let moving: FxHashSet<JobKey> = self
            .movers()
            .map(|position| job_key(&self.checks[position]))
            .collect();
        for (check, fate) in self.checks.iter().zip(&self.fates) {
            if let (Fate::Stays(reason), false) = (fate, moving.contains(&job_key(check))) {
                self.held
                    .entry(job_key(check))
                    .or_insert_with(|| reason.clone());
            }
        }
    }

    /// The labels that only staying checks use.
    pub fn protected_labels(&self) -> FxHashSet<Span> {
        let labels = |position: usize| self.placings[position].labels.iter().copied();
        let mut protected: FxHashSet<Span> = (0..self.checks.len())
            .filter(|&position| self.stays(position))
            .flat_map(labels)
            .collect();
        self.movers()
            .flat_map(labels)
            .for_each(|label| _ = protected.remove(&label));
        protected
    }

    pub fn staying_cells(&self) -> FxHashSet<CellKey> {
        let positions = (0..self.checks.len())
            .filter(|&position| self.stays(position) && self.placings[position].is_in_cell);
        positions
            .map(|position| cell_key(&self.checks[position]))
            .collect()
    }

    /// An objection to each check that the test picks.
    pub fn object(&self, picks: impl Fn(&Check) -> bool, reason: &str) -> Vec<Objection> {
        let positions = (0..self.checks.len()).filter(|&position| picks(&self.checks[position]));
        positions
            .map(|position| Objection {
                position,
                reason: reason.to_owned(),
                remedy: Remedy::HoldJob,
            })
            .collect()
    }
}
