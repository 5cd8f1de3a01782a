//! Shows that a generated workflow runs the same jobs as the original, by reading its text back.

use std::rc::Rc;

use crate::catalogue::Catalogue;
use crate::expr::Context;
use crate::source::FileId;
use crate::tree::{Map, Node, same_text};
use crate::workflow::{Awaited, Describer, Detail, Member, NeedsView, Run, Workflow};
use crate::yaml;

/// Each with the original job that it concerns, if one does.
pub fn differences(old: &Node, workflow: &Workflow, catalogue: &Catalogue) -> Vec<(Option<Rc<str>>, String)> {
    let new = match yaml::read(&workflow.text, FileId::NONE) {
        Ok(root) => root,
        Err(fault) => return vec![(None, fault.title().to_owned())],
    };
    let jobs = |root: &Node| root.get("jobs").and_then(|jobs| jobs.as_map()).cloned().unwrap_or_default();
    let (old_jobs, new_jobs) = (jobs(old), jobs(&new));
    let made_from = |origin: &str| {
        let pairs = workflow.jobs.iter().zip(new_jobs.iter());
        pairs.filter(|(job, _)| same_text(&job.origin, origin)).map(|(_, entry)| entry).collect::<Vec<_>>()
    };
    let view = |context: Context, ids: Vec<&Rc<str>>| {
        let awaited = |id: &Rc<str>| Awaited {
            origin: id.clone(),
            members: made_from(id).iter().map(|job| Member::new(&job.key, &job.node)).collect(),
        };
        NeedsView { context, awaited: ids.into_iter().map(awaited).collect(), has_others: false }
    };
    let describer = Describer::new(catalogue, Detail::Everything);
    let mut differences = Vec::new();
    for job in old_jobs.iter() {
        let needed = needs(&job.node).into_iter().filter_map(|need| old_jobs.keys().find(|id| same_text(id, &need)));
        let view = view(Context::Needs, needed.collect());
        let mut expected_needs: Vec<String> =
            view.awaited.iter().flat_map(|own| &own.members).map(|member| member.id.to_lowercase()).collect();
        expected_needs.sort();
        let made = made_from(&job.key);
        let difference = if made.iter().any(|own| needs(&own.node) != expected_needs) {
            Some("it would wait for other jobs".to_owned())
        } else {
            let after: Vec<Run> = made.iter().flat_map(|own| describer.runs(&own.key, &own.node, None)).collect();
            first_difference(&describer.runs(&job.key, &job.node, Some(&view)), &after)
        };
        differences.extend(difference.map(|difference| (Some(job.key.clone()), difference)));
    }
    let settings = |root: &Node| {
        Node::new(Map(root
            .as_map()
            .into_iter()
            .flat_map(Map::iter)
            .filter(|own| &*own.key != "jobs")
            .cloned()
            .collect()))
    };
    let all = view(Context::Jobs, old_jobs.keys().collect());
    if describer.normal(&settings(old), &all, true) != describer.normal(&settings(&new), &crate::expr::Unbound, true) {
        differences.push((None, "the workflow's own settings would differ".to_owned()));
    }
    differences
}

fn needs(job: &Node) -> Vec<String> {
    let written = job.get("needs").filter(|own| !own.is_empty_text()).map_or(&[][..], Node::items);
    let ids: std::collections::BTreeSet<String> = written.iter().map(|need| need.to_text().to_lowercase()).collect();
    ids.into_iter().collect()
}

fn first_difference(before: &[Run], after: &[Run]) -> Option<String> {
    if before.len() != after.len() {
        return Some(format!("it would have {} jobs instead of {}", after.len(), before.len()));
    }
    before.iter().zip(after).find_map(|(old, new)| {
        if old.check_name != new.check_name {
            return Some(format!("the check `{}` would be named `{}`", old.check_name, new.check_name));
        }
        let key = old.body.keys().chain(new.body.keys()).find(|key| old.body.get(key) != new.body.get(key))?;
        Some(format!("`{key}` of `{}` cannot be shown to stay the same", old.check_name))
    })
}
