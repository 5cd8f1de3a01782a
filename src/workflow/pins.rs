//! Action versions that differ between a generated file and its sources.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::Workflow;
use super::job::Job;
use super::step::{Step, flattened};
use super::uses_lines::uses_lines;
use crate::expr::Version;
use crate::ordered::IndexMap;
use crate::syntax::source::{FileId, Source, Sources, Span};
use crate::syntax::tree::{Node, Value};
use crate::syntax::yaml;

/// `owner/repo@ref # comment`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pin {
    pub action: String,
    separator: char,
    pub reference: String,
    pub comment: Option<String>,
}

/// An action and its ref, or an image and its tag.
fn split(uses: &str) -> Option<(&str, &str)> {
    let Some(image) = uses.find("docker://") else {
        return uses.split_once('@');
    };
    let name = uses.rfind('/').unwrap_or(image);
    let end = name + uses[name..].find([':', '@'])?;
    Some((&uses[..end], &uses[end + 1..]))
}

impl Pin {
    fn read(node: &Node, source: Option<&Source>) -> Option<Rc<Self>> {
        let text = node.as_str()?;
        let (action, reference) = split(text)?;
        let separator = text[action.len()..].chars().next()?;
        let comment = source
            .and_then(|source| source.comment_after(node.span.end()))
            .map(str::to_owned);
        Some(Rc::new(Self {
            action: action.to_owned(),
            separator,
            reference: reference.to_owned(),
            comment,
        }))
    }

    pub fn uses(&self) -> String {
        format!("{}{}{}", self.action, self.separator, self.reference)
    }

    /// From the ref, or from the comment after a commit hash.
    fn version(&self) -> Option<Version> {
        let is_hash = self.reference.len() >= 40;
        let words = self
            .comment
            .iter()
            .flat_map(|comment| comment.rsplit([' ', '#', '=', '@']));
        (!is_hash)
            .then_some(&*self.reference)
            .into_iter()
            .chain(words)
            .find_map(|word| Version::parse(word.trim_start_matches('v')))
    }
}

impl std::fmt::Display for Pin {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{}{}",
            self.reference,
            self.comment
                .as_ref()
                .map_or(String::new(), |comment| format!(" {comment}"))
        )
    }
}

/// One `uses`, as the sources make it and as the generated file has it.
pub struct Usage<'a> {
    pub workflow: &'a Workflow,
    pub job: &'a Job,
    pub span: Span,
    pub in_sources: Rc<Pin>,
    pub in_file: Rc<Pin>,
}

impl Usage<'_> {
    pub fn is_newer_in_sources(&self) -> bool {
        // `v5` follows every `v5.x`, so neither of those is the newer.
        let versions = self.in_sources.version().zip(self.in_file.version());
        versions.is_some_and(|(ours, theirs)| ours > theirs && !ours.starts_with(&theirs))
    }

    /// Whether generating could undo an update: the sources' version is not known to be the newer.
    pub fn may_be_bump(&self) -> bool {
        let (ours, theirs) = (&self.in_sources, &self.in_file);
        ours.reference != theirs.reference
            && ours
                .version()
                .zip(theirs.version())
                .is_none_or(|(our_version, other)| {
                    our_version < other
                        || (our_version == other && ours.reference.len() == theirs.reference.len())
                })
    }
}

fn uses_nodes(job: &Job) -> impl Iterator<Item = &Node> {
    job.called_workflow()
        .into_iter()
        .chain(flattened(&job.steps).into_iter().filter_map(Step::uses))
}

/// Pairs each `uses` with one of the same action in the same job of `existing`: an equal one, or else by rank.
pub fn usages<'a>(workflow: &'a Workflow, existing: &str, sources: &Sources) -> Vec<Usage<'a>> {
    // Thousands of jobs have the same few, so each is read once.
    let mut all_theirs: IndexMap<&str, Option<Rc<Pin>>> = IndexMap::default();
    let mut theirs: FxHashMap<&str, Vec<Rc<Pin>>> = FxHashMap::default();
    for (job, value) in uses_lines(existing) {
        let pin = all_theirs.entry(value).or_insert_with(|| {
            let source = Source::new("", value.to_owned());
            Pin::read(&yaml::read(&source.text, FileId::NONE).ok()?, Some(&source))
        });
        theirs.entry(job).or_default().extend(pin.clone());
    }
    let mut all_ours: FxHashMap<(Span, &Value), Option<Rc<Pin>>> = FxHashMap::default();
    let mut ours: Vec<(&Job, Span, Rc<Pin>)> = Vec::new();
    for job in &workflow.jobs {
        for node in uses_nodes(job) {
            let read = || Pin::read(node, sources.get(node.span.file()));
            let pin = all_ours
                .entry((node.span, &node.value))
                .or_insert_with(read);
            ours.extend(pin.clone().map(|pin| (job, node.span, pin)));
        }
    }
    let kept: FxHashSet<&Rc<Pin>> = all_ours.values().flatten().collect();
    let mut take = |job: &Job, is_it: &dyn Fn(&Rc<Pin>) -> bool| {
        let pins = theirs.get_mut(&*job.id)?;
        Some(pins.remove(pins.iter().position(is_it)?))
    };
    let equals: Vec<Option<Rc<Pin>>> = ours
        .iter()
        .map(|(job, _, pin)| take(job, &|found| found == pin))
        .collect();
    let mut usage = |job: &'a Job, span: Span, in_sources: Rc<Pin>, equal: Option<Rc<Pin>>| {
        let same_job = equal.or_else(|| take(job, &|found| found.action == in_sources.action));
        // The job or step is new, so only a version that would vanish from the whole file says anything.
        let vanishing = || {
            all_theirs
                .values()
                .flatten()
                .find(|other| other.action == in_sources.action && !kept.contains(other))
                .cloned()
        };
        Some(Usage {
            workflow,
            job,
            span,
            in_file: same_job.or_else(vanishing)?,
            in_sources,
        })
    };
    ours.into_iter()
        .zip(equals)
        .filter_map(|((job, span, pin), equal)| usage(job, span, pin, equal))
        .collect()
}

/// Those whose version generating would change.
pub fn changed_usages<'a>(
    workflow: &'a Workflow,
    existing: &str,
    sources: &Sources,
) -> Vec<Usage<'a>> {
    // Most edits leave every `uses` line as it was.
    if lines_with_uses(existing).eq(lines_with_uses(&workflow.text)) {
        return Vec::new();
    }
    let mut usages = usages(workflow, existing, sources);
    usages.retain(|usage| usage.in_file != usage.in_sources);
    usages
}

fn lines_with_uses(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("uses").map(|(at, _)| {
        let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        text[start..].split('\n').next().unwrap_or_default()
    })
}

/// Whether two texts are alike but for what follows the `@` of their `uses` lines.
pub fn differ_only_in_versions(left: &str, right: &str) -> bool {
    let unversioned = |line: &str| match line.trim_start_matches([' ', '-']).starts_with("uses:") {
        true => split(line).map_or(line, |(action, _)| action).to_owned(),
        false => line.to_owned(),
    };
    left.lines()
        .map(unversioned)
        .eq(right.lines().map(unversioned))
}
