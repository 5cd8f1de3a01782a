//! What an output job waits for, and what `success()` must mean for it.
//!
//! GitHub skips a job when any job before it was skipped, however far back. That is right when a whole job of the
//! template was skipped, and wrong when only some of its cells were: the job as a whole then succeeded.
//! `the_model_agrees_with_act` in the tests shows the first on act, and actions/runner#2205 reports it of GitHub.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::digest::Digest;
use crate::expr::{Comparison, Condition, Context, Expr, Function, Logic};
use crate::ordered::IndexMap;
use crate::syntax::tree::{Node, Value};
use crate::template::job::TemplateJob;
use crate::workflow::needs::{self, Awaited, Member, NeedsView};

/// What later jobs need to know of an output job.
pub struct Emitted {
    pub member: Member,
    /// Jobs of equal fate are skipped together, unless something fails.
    fate: u64,
    /// Whether it, or a job before it, has an `if`.
    may_be_skipped: bool,
    follows_partial_skip: bool,
    /// Whether its `if` has a status function, so that its success says nothing of the jobs before it.
    ignores_status: bool,
    /// `None` for a gate: what needs a gate runs when the gate passes, whatever was skipped before it.
    dependencies: Option<Rc<Dependencies>>,
}

/// What became of an instance.
#[derive(Clone)]
pub enum Placement {
    NotGenerated,
    /// Its `if` is false. Whoever waited for it still waits for what it did.
    LeftOut(Rc<Dependencies>),
    In(Rc<Emitted>),
}

/// The output jobs of one template job that are waited for, by id. It succeeds if one does and none goes wrong.
type Group = IndexMap<Rc<str>, Rc<Emitted>>;

pub struct Dependencies {
    pub view: NeedsView,
    /// All that `needs` lists.
    jobs: Group,
    /// One for each need of the template.
    groups: Vec<Group>,
    /// Stands in for `success()`, where GitHub's own would give another answer.
    pub success: Option<Expr>,
    /// Equal for instances that wait for the same jobs in the same way.
    pub signature: u64,
    follows_partial_skip: bool,
}

impl Dependencies {
    /// `needed` has, for each job of the template that is needed, its id and the instances waited for.
    /// Without `tests_success`, the job's `if` never asks whether they succeeded.
    pub fn new<'a>(
        needed: impl Iterator<Item = (&'a Rc<str>, Vec<&'a Placement>)>,
        tests_success: bool,
    ) -> Self {
        let (mut jobs, mut groups, mut awaited) = (Group::default(), Vec::new(), Vec::new());
        let mut signature = Digest::new();
        for (origin, placements) in needed {
            let mut group = Group::default();
            for placement in &placements {
                if let Placement::In(job) = placement {
                    group.insert(job.member.id.clone(), job.clone());
                }
            }
            for placement in placements.iter().filter(|_| group.is_empty()) {
                if let Placement::LeftOut(dependencies) = placement {
                    jobs.extend(dependencies.jobs.clone());
                }
            }
            signature.number(group.len() as u64);
            awaited.push(Awaited {
                origin: origin.clone(),
                members: group.values().map(|job| job.member.clone()).collect(),
            });
            jobs.extend(group.clone());
            groups.push(group);
        }
        jobs.keys().for_each(|id| _ = signature.text(id));
        let follows_partial_skip = groups.iter().any(|group| {
            representatives(group).len() > 1 || group.values().any(|job| job.follows_partial_skip)
        });

        let ancestry = if tests_success {
            Ancestry::of(&groups)
        } else {
            Ancestry::default()
        };
        let success = if ancestry.must_succeed.iter().any(Group::is_empty) {
            Some(Expr::literal(false))
        } else if follows_partial_skip && tests_success {
            jobs.extend(ancestry.must_be_seen);
            Some(spelled_out_success(&ancestry.must_succeed))
        } else {
            None
        };
        let has_others = jobs.len() > groups.iter().map(Group::len).sum();
        let view = NeedsView {
            context: Context::Needs,
            awaited,
            has_others,
        };
        Self {
            view,
            jobs,
            groups,
            success,
            signature: signature.finish(),
            follows_partial_skip,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &Rc<str>> {
        self.jobs.keys()
    }

    /// The value of `needs`.
    pub fn to_node(&self, job: &TemplateJob) -> Option<Node> {
        match self.jobs.len() {
            _ if self.view.is_unchanged() && !job.is_gate => job.written.get("needs").cloned(),
            0 | 1 => self.ids().next().cloned().map(Node::new),
            _ => Some(Node::new(Value::list(self.ids().cloned()))),
        }
    }

    /// Records a job that waits so. `condition` is its folded `if`.
    pub fn emit(
        self: &Rc<Self>,
        member: Member,
        job: &TemplateJob,
        condition: &Condition,
    ) -> Emitted {
        let condition = condition.to_node();
        let mut fate = Digest::new();
        condition.iter().for_each(|node| _ = fate.value(node));
        if job.condition.has_status {
            self.ids().for_each(|id| _ = fate.text(id));
        }
        let mut earlier_fates: Vec<u64> = self.jobs.values().map(|job| job.fate).collect();
        earlier_fates.sort_unstable();
        earlier_fates.dedup();
        earlier_fates
            .iter()
            .for_each(|earlier| _ = fate.number(*earlier));
        let follows_condition = self.jobs.values().any(|job| job.may_be_skipped);
        Emitted {
            member,
            fate: fate.finish(),
            may_be_skipped: follows_condition || condition.is_some(),
            follows_partial_skip: self.follows_partial_skip || (job.is_gate && follows_condition),
            ignores_status: job.condition.has_status,
            dependencies: (!job.is_gate).then(|| self.clone()),
        }
    }
}

/// What `success()` depends on, beyond what the direct needs' own results imply.
#[derive(Default)]
struct Ancestry {
    must_succeed: Vec<Group>,
    /// An expression can only read the jobs that `needs` lists.
    must_be_seen: Group,
}

impl Ancestry {
    fn of(direct: &[Group]) -> Self {
        let mut ancestry = Self::default();
        let mut pending: Vec<(Group, bool)> = direct
            .iter()
            .rev()
            .map(|group| (group.clone(), true))
            .collect();
        let mut visited = FxHashSet::default();
        while let Some((group, must_succeed)) = pending.pop() {
            if !visited.insert((group.keys().cloned().collect::<Vec<_>>(), must_succeed)) {
                continue;
            }
            let distinct_dependencies: IndexMap<u64, &Rc<Dependencies>> = group
                .values()
                .filter_map(|job| job.dependencies.as_ref())
                .map(|dependencies| (dependencies.signature, dependencies))
                .collect();
            let hides_ancestors = must_succeed && group.values().any(|job| job.ignores_status);
            // With different partners, one job can succeed while another is skipped since its partner was cancelled.
            if hides_ancestors || distinct_dependencies.len() > 1 {
                let need_count = distinct_dependencies
                    .first()
                    .map_or(0, |(_, dependencies)| dependencies.groups.len());
                for need in (0..need_count).rev() {
                    let parents = distinct_dependencies
                        .values()
                        .filter_map(|dependencies| dependencies.groups.get(need));
                    pending.push((parents.flat_map(Group::clone).collect(), hides_ancestors));
                }
            }
            ancestry.must_be_seen.extend(group.clone());
            ancestry.must_succeed.extend(must_succeed.then_some(group));
        }
        ancestry
    }
}

/// One job of each fate.
fn representatives(group: &Group) -> IndexMap<u64, &Rc<str>> {
    let mut by_fate = IndexMap::default();
    for (id, job) in group {
        by_fate.entry(job.fate).or_insert(id);
    }
    by_fate
}

fn spelled_out_success(groups: &[Group]) -> Expr {
    let went_wrong = [
        Expr::Call(Function::Cancelled, vec![]),
        Expr::Call(Function::Failure, vec![]),
        needs::contains(needs::every_result(), "cancelled"),
    ];
    let succeeded = |id: &&Rc<str>| {
        Expr::compare(
            Comparison::Equal,
            Expr::read(Context::Needs, &[id, "result"]),
            Expr::literal("success"),
        )
    };
    let some_succeeded = groups
        .iter()
        .map(|group| Expr::chain(Logic::Or, representatives(group).values().map(succeeded)));
    Expr::chain(
        Logic::And,
        went_wrong
            .map(Expr::negated)
            .into_iter()
            .chain(some_succeeded),
    )
}
