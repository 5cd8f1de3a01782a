//! Shows that a generated workflow runs the same jobs as the original, by reading its text back.

use std::collections::BTreeSet;

use super::candidate::Objection;
use crate::catalogue::lookup::Catalogue;
use crate::expr::{Context, Scope, Unbound};
use crate::syntax::caseless::same_text;
use crate::syntax::source::{FileId, Source};
use crate::syntax::tree::Node;
use crate::workflow::file::Workflow;
use crate::workflow::job::Job;
use crate::workflow::needs::{Awaited, Member, NeedsView};
use crate::workflow::single_job::{Detail, Expander, SingleJob};

pub fn differences(
    original: &Workflow,
    generated: &Workflow,
    catalogue: &Catalogue,
) -> Vec<Objection> {
    let read_back = match Workflow::read(&Source::new("", generated.text.clone()), FileId::NONE) {
        Ok(workflow) => workflow,
        Err(fault) => return vec![Objection::general(fault.title())],
    };
    let made_from = |origin: &str| -> Vec<&Job> {
        let pairs = generated.jobs.iter().zip(&read_back.jobs);
        pairs
            .filter(|(job, _)| same_text(&job.origin.id, origin))
            .map(|(_, read)| read)
            .collect()
    };
    let view = |context: Context, jobs: Vec<&Job>| {
        let awaited = |job: &Job| Awaited {
            origin: job.id.clone(),
            members: made_from(&job.id).into_iter().map(Member::new).collect(),
        };
        NeedsView {
            context,
            awaited: jobs.into_iter().map(awaited).collect(),
            has_others: false,
        }
    };
    let expander = Expander::new(catalogue, Detail::Everything);
    let mut objections = Vec::new();
    for job in &original.jobs {
        let needed = needs(job).into_iter().filter_map(|need| {
            original
                .jobs
                .iter()
                .find(|other| same_text(&other.id, &need))
        });
        let view = view(Context::Needs, needed.collect());
        let members = view.awaited.iter().flat_map(|awaited| &awaited.members);
        let expected_needs: BTreeSet<String> =
            members.map(|member| member.id.to_lowercase()).collect();
        let made = made_from(&job.id);
        let difference = if made.iter().any(|new| needs(new) != expected_needs) {
            Some("it would wait for other jobs".to_owned())
        } else {
            let after: Vec<SingleJob> = made
                .iter()
                .flat_map(|new| expander.single_jobs(new, None))
                .collect();
            first_difference(&expander.single_jobs(job, Some(&view)), &after)
        };
        objections.extend(difference.map(|reason| Objection {
            job: Some(job.id.clone()),
            reason,
        }));
    }
    let settings = |workflow: &Workflow, scope: &dyn Scope| {
        expander.normal(&Node::new(workflow.settings.clone()), scope, true)
    };
    let every_job = view(Context::Jobs, original.jobs.iter().collect());
    if settings(original, &every_job) != settings(&read_back, &Unbound) {
        objections.push(Objection::general(
            "the workflow's own settings would differ",
        ));
    }
    objections
}

fn needs(job: &Job) -> BTreeSet<String> {
    job.needs.iter().map(|need| need.to_lowercase()).collect()
}

fn first_difference(before: &[SingleJob], after: &[SingleJob]) -> Option<String> {
    if before.len() != after.len() {
        return Some(format!(
            "it would have {} jobs instead of {}",
            after.len(),
            before.len()
        ));
    }
    before.iter().zip(after).find_map(|(old, new)| {
        if old.check_name != new.check_name {
            return Some(format!(
                "the check `{}` would be named `{}`",
                old.check_name, new.check_name
            ));
        }
        let differing = old
            .keys
            .keys()
            .chain(new.keys.keys())
            .find(|key| old.keys.get(key) != new.keys.get(key));
        let key = differing
            .map(|key| &**key)
            .or((old.steps != new.steps).then_some("steps"))?;
        Some(format!(
            "`{key}` of `{}` cannot be shown to stay the same",
            old.check_name
        ))
    })
}
