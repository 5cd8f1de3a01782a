//! What an output job waits for, and what `success()` must mean for it.
//!
//! GitHub skips a job when any job before it was skipped, however far back. That is right when a whole job of the
//! template was skipped, and wrong when only some of its cells were: the job as a whole then succeeded.

use std::rc::Rc;

use super::job::TemplateJob;
use super::needs::{self, Awaited, Member, NeedsView};
use crate::digest::Digest;
use crate::expr::{Comparison, Condition, Context, Expr, Function, Logic};
use crate::ordered::IndexMap;
use crate::tree::{Node, Value};

/// What later jobs need to know of an output job.
pub struct Emitted {
    pub member: Member,
    /// Jobs of equal fate are skipped together, unless something fails.
    fate: u64,
    has_condition: bool,
    follows_partial_skip: bool,
    follows_left_out: bool,
}

/// What became of a leg.
#[derive(Clone)]
pub enum Placement {
    NotGenerated,
    /// Its `if` is false. Whoever waited for it still waits for what it did.
    LeftOut(Rc<Waits>),
    In(Rc<Emitted>),
}

pub struct Waits {
    pub view: NeedsView,
    pub jobs: Vec<Rc<Emitted>>,
    /// Stands in for `success()`, where GitHub's own would give another answer.
    pub success: Option<Expr>,
    /// Equal for legs that wait for the same jobs in the same way.
    pub signature: u64,
    follows_partial_skip: bool,
    follows_left_out: bool,
}

impl Waits {
    /// `needed` has, for each job of the template that is needed, its id and the legs waited for.
    pub fn new<'a>(needed: impl Iterator<Item = (&'a Rc<str>, Vec<&'a Placement>)>) -> Self {
        let mut jobs: IndexMap<Rc<str>, Rc<Emitted>> = IndexMap::default();
        let (mut awaited, mut some_ran) = (Vec::new(), Vec::new());
        let (mut follows_partial_skip, mut follows_left_out) = (false, false);
        for (origin, placements) in needed {
            let placed = placements
                .iter()
                .filter_map(|own| if let Placement::In(job) = own { Some((&job.member.id, job)) } else { None });
            let members: IndexMap<&Rc<str>, &Rc<Emitted>> = placed.collect();
            let inherited = placements.iter().filter(|_| members.is_empty()).flat_map(|own| match own {
                Placement::LeftOut(waits) => &waits.jobs[..],
                _ => &[],
            });
            jobs.extend(members.values().copied().chain(inherited).map(|job| (job.member.id.clone(), job.clone())));
            let mut by_fate: IndexMap<u64, &Rc<str>> = IndexMap::default();
            members.iter().for_each(|(id, job)| _ = by_fate.entry(job.fate).or_insert(id));
            let succeeded = |id: &&Rc<str>| {
                Expr::compare(Comparison::Equal, Expr::read(Context::Needs, &[id, "result"]), Expr::literal("success"))
            };
            some_ran.push(Expr::chain(Logic::Or, by_fate.values().map(succeeded)));
            follows_partial_skip |= by_fate.len() > 1 || members.values().any(|job| job.follows_partial_skip);
            follows_left_out |= members.values().all(|job| job.follows_left_out);
            awaited.push(Awaited {
                origin: origin.clone(),
                members: members.values().map(|job| job.member.clone()).collect(),
            });
        }
        let success = match (follows_left_out, follows_partial_skip) {
            (true, _) => Some(Expr::literal(false)),
            (_, true) => {
                let went_wrong = [
                    Expr::Call(Function::Cancelled, vec![]),
                    Expr::Call(Function::Failure, vec![]),
                    needs::contains(needs::every_result(), "cancelled"),
                ];
                Some(Expr::chain(Logic::And, went_wrong.map(Expr::negated).into_iter().chain(some_ran)))
            }
            _ => None,
        };
        let mut signature = Digest::new();
        jobs.keys().for_each(|id| _ = signature.text(id));
        let has_others = jobs.len() > awaited.iter().map(|own| own.members.len()).sum();
        let view = NeedsView { context: Context::Needs, awaited, has_others };
        Self {
            view,
            jobs: jobs.into_values().collect(),
            success,
            signature: signature.finish(),
            follows_partial_skip,
            follows_left_out,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &Rc<str>> {
        self.jobs.iter().map(|job| &job.member.id)
    }

    /// The value of `needs`.
    pub fn to_node(&self, job: &TemplateJob) -> Option<Node> {
        match &self.jobs[..] {
            _ if self.view.is_unchanged() && !job.is_gate => job.written.get("needs").cloned(),
            [] => None,
            [only] => Some(Node::new(only.member.id.clone())),
            _ => Some(Node::new(Value::list(self.ids().cloned()))),
        }
    }

    /// Records a job that waits so. `own` is its folded `if`.
    pub fn emit(&self, member: Member, job: &TemplateJob, own: &Condition) -> Emitted {
        let condition = own.to_node();
        let mut fate = Digest::new();
        condition.iter().for_each(|node| _ = fate.value(node));
        if job.condition.has_status {
            self.ids().for_each(|id| _ = fate.text(id));
        }
        let mut fates: Vec<u64> = self.jobs.iter().map(|job| job.fate).collect();
        fates.sort_unstable();
        fates.dedup();
        fates.iter().for_each(|own| _ = fate.number(*own));
        let follows_condition = self.jobs.iter().any(|job| job.has_condition);
        Emitted {
            member,
            fate: fate.finish(),
            has_condition: follows_condition || condition.is_some(),
            // What needs a gate is to run when the gate passes, whatever was skipped before it.
            follows_partial_skip: self.follows_partial_skip || (job.is_gate && follows_condition),
            follows_left_out: self.follows_left_out && !job.is_gate,
        }
    }
}
