//! Cells that share a concurrency group. One runs and one waits, and each newcomer displaces the one that waits.

use rustc_hash::FxHashMap;

use crate::diagnostic::{error, warning};
use crate::expr::{self, Expr};
use crate::lint::finding::{Findings, Occurrence, Rule};
use crate::lint::subject::Subject;
use crate::syntax::source::Span;
use crate::syntax::tree::Node;
use crate::workflow::reading::facts::SAME_IN_EVERY_JOB;

pub const RULE: Rule = Rule {
    name: "shared-concurrency",
    summary: "Cells share a concurrency group, and so cancel each other.",
};

/// By job, group and condition: how many cells there are, and those not yet reported.
#[derive(Default)]
pub struct Groups(FxHashMap<(Span, String, String), (usize, Vec<Occurrence>)>);

/// The group's node and what it says, if that is the same in every job of a run.
pub fn group(concurrency: &Node) -> Option<(&Node, String)> {
    let node = concurrency.get("group").unwrap_or(concurrency);
    let parsed: Expr = expr::parse_value(node)
        .ok()
        .filter(|group| group.uses().within(SAME_IN_EVERY_JOB))?;
    (!node.is_empty_text() && !node.is_collection())
        .then(|| (node, parsed.to_string().to_lowercase()))
}

pub fn check(subject: &Subject, groups: &mut Groups, findings: &mut Findings) -> Option<()> {
    let job = subject.job;
    let concurrency = job.keys.get("concurrency")?;
    let (node, name) = group(concurrency).filter(|_| {
        concurrency
            .get("queue")
            .is_none_or(|queue| queue.to_text() == "single")
    })?;
    let cancels = concurrency
        .get("cancel-in-progress")
        .map(|cancels| cancels.to_text())
        .filter(|cancels| cancels != "false");
    let room = if cancels.is_some() { 1 } else { 2 };
    let limit = job
        .strategy
        .and_then(|strategy| strategy.get("max-parallel"));
    if limit.is_some_and(|limit| {
        limit
            .to_text()
            .parse()
            .map_or(true, |limit: usize| limit <= room)
    }) {
        return None;
    }
    let (count, unreported) = groups
        .0
        .entry((job.span, name, job.condition.to_string()))
        .or_default();
    *count += 1;
    unreported.push(subject.occurrence(None));
    if *count > room {
        let title = "these cells share one concurrency group, and so cancel each other";
        let finding = if cancels.is_some_and(|cancels| cancels == "true") {
            error(title)
        } else {
            warning(title)
        };
        let key = job.cell.values.keys().next().map_or("KEY", |key| key);
        let finding = finding.at(node.span).help(format!(
            "put every value that tells them apart in the group, such as `${{{{ matrix.{key} }}}}`"
        ));
        unreported
            .drain(..)
            .for_each(|occurrence| findings.add(&RULE, finding.clone(), occurrence));
    }
    Some(())
}
