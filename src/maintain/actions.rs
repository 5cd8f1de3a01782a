//! Action versions that differ between a generated file and its sources, and copying them back.

use std::rc::Rc;

use crate::diagnostic::{Diagnostics, Outcome, error};
use crate::expr::Version;
use crate::ordered::{IndexMap, IndexSet};
use crate::project::FileSet;
use crate::source::{Edit, FileId, Source, Sources, Span};
use crate::tree::Node;
use crate::workflow::{Job, Workflow};
use crate::yaml;

/// `owner/repo@ref # comment`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pin {
    pub action: String,
    separator: char,
    reference: String,
    comment: Option<String>,
}

/// An action and its ref, or an image and its tag.
fn split(uses: &str) -> Option<(&str, &str)> {
    let Some(image) = uses.find("docker://") else { return uses.split_once('@') };
    let name = uses.rfind('/').unwrap_or(image);
    let end = name + uses[name..].find([':', '@'])?;
    Some((&uses[..end], &uses[end + 1..]))
}

impl Pin {
    fn read(node: &Node, source: Option<&Source>) -> Option<Self> {
        let text = node.as_str()?;
        let (action, reference) = split(text)?;
        let separator = text[action.len()..].chars().next()?;
        let comment = source.and_then(|source| source.comment_after(node.span.end())).map(str::to_owned);
        Some(Self { action: action.to_owned(), separator, reference: reference.to_owned(), comment })
    }

    pub fn uses(&self) -> String {
        format!("{}{}{}", self.action, self.separator, self.reference)
    }

    /// From the ref, or from the comment after a commit hash.
    fn version(&self) -> Option<Version> {
        let is_hash = self.reference.len() >= 40;
        let words = self.comment.iter().flat_map(|comment| comment.rsplit([' ', '#', '=', '@']));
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
            self.comment.as_ref().map_or(String::new(), |comment| format!(" {comment}"))
        )
    }
}

/// One `uses`, as the sources make it and as the generated file has it.
pub struct Usage<'a> {
    pub workflow: &'a Workflow,
    job: &'a Job,
    pub span: Span,
    pub in_sources: Pin,
    pub in_file: Pin,
}

impl Usage<'_> {
    fn is_newer_in_sources(&self) -> bool {
        // `v5` follows every `v5.x`, so neither of those is the newer.
        let versions = self.in_sources.version().zip(self.in_file.version());
        versions.is_some_and(|(ours, theirs)| ours > theirs && !ours.starts_with(&theirs))
    }

    /// Whether generating could undo an update: the sources' version is not known to be the newer.
    pub fn may_be_bump(&self) -> bool {
        let (ours, theirs) = (&self.in_sources, &self.in_file);
        ours.reference != theirs.reference
            && ours.version().zip(theirs.version()).is_none_or(|(own, other)| {
                own < other || (own == other && ours.reference.len() == theirs.reference.len())
            })
    }
}

fn uses_nodes(job: &Node) -> impl Iterator<Item = &Node> {
    let steps = job.get("steps").into_iter().flat_map(|steps| steps.children());
    let nested = steps
        .flat_map(|step| [step].into_iter().chain(step.get("parallel").into_iter().flat_map(|own| own.children())));
    [job].into_iter().chain(nested).filter_map(|owner| owner.get("uses"))
}

/// Pairs each `uses` with one of the same action in the same job of `existing`: an equal one, or else by rank.
pub fn usages<'a>(workflow: &'a Workflow, existing: &str, sources: &Sources) -> Vec<Usage<'a>> {
    let source = Source::new("", existing.to_owned());
    let Ok(root) = yaml::read(&source.text, FileId::NONE) else { return Vec::new() };
    let jobs = root.get("jobs").and_then(|jobs| jobs.as_map()).into_iter().flat_map(|jobs| jobs.iter());
    let pins_of = |job: &Node| uses_nodes(job).filter_map(|node| Pin::read(node, Some(&source))).collect::<Vec<Pin>>();
    let mut theirs: IndexMap<&Rc<str>, Vec<Pin>> = jobs.map(|job| (&job.key, pins_of(&job.node))).collect();
    let all_theirs: IndexSet<Pin> = theirs.values().flatten().cloned().collect();
    let pin = |node: &'a Node| Some((node.span, Pin::read(node, sources.get(node.span.file()))?));
    let ours = || {
        workflow
            .jobs
            .iter()
            .flat_map(|job| uses_nodes(&job.body).filter_map(pin).map(move |(span, own)| (job, span, own)))
    };
    let all_ours: IndexSet<Pin> = ours().map(|(_, _, own)| own).collect();
    let mut take = |job: &Job, is_it: &dyn Fn(&Pin) -> bool| {
        let pins = theirs.get_mut(&job.id)?;
        Some(pins.remove(pins.iter().position(is_it)?))
    };
    let equals: Vec<Option<Pin>> = ours().map(|(job, _, pin)| take(job, &|own| *own == pin)).collect();
    let usage = |((job, span, in_sources), equal): ((&'a Job, Span, Pin), Option<Pin>)| {
        let same_job = equal.or_else(|| take(job, &|own| own.action == in_sources.action));
        // The job or step is new, so only a version that would vanish from the whole file says anything.
        let vanishing =
            || all_theirs.iter().find(|own| own.action == in_sources.action && !all_ours.contains(*own)).cloned();
        Some(Usage { workflow, job, span, in_file: same_job.or_else(vanishing)?, in_sources })
    };
    ours().zip(equals).filter_map(usage).collect()
}

/// Those whose version generating would change.
pub fn changed_usages<'a>(workflow: &'a Workflow, existing: &str, sources: &Sources) -> Vec<Usage<'a>> {
    // Most edits leave every `uses` line as it was, and then parsing the old file can be saved.
    if lines_with_uses(existing).eq(lines_with_uses(&workflow.text)) {
        return Vec::new();
    }
    let mut usages = usages(workflow, existing, sources);
    usages.retain(|usage| usage.in_file != usage.in_sources);
    usages
}

fn lines_with_uses(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = text[..text.find("uses")?].rfind('\n').map_or(0, |newline| newline + 1);
        let (line, rest) = text[start..].split_once('\n').unwrap_or((&text[start..], ""));
        text = rest;
        Some(line)
    })
}

/// Whether two texts are alike but for what follows the `@` of their `uses` lines.
pub fn differ_only_in_versions(left: &str, right: &str) -> bool {
    let unversioned = |line: &str| match line.trim_start_matches([' ', '-']).starts_with("uses:") {
        true => split(line).map_or(line, |(action, _)| action).to_owned(),
        false => line.to_owned(),
    };
    left.lines().map(unversioned).eq(right.lines().map(unversioned))
}

pub struct Adoption {
    pub changes: FileSet,
    pub lines: Vec<String>,
    /// The versions in the sources that stay, each with the reason.
    pub kept: Vec<String>,
}

/// `usages` must be those of every workflow, changed or not: they all have a say.
pub fn adopt(
    usages: &[Usage],
    sources: &Sources,
    was_source_edited: &dyn Fn(&Usage, &Source) -> bool,
    diagnostics: &mut Diagnostics,
) -> Adoption {
    let mut by_place: IndexMap<Span, Vec<&Usage>> = IndexMap::default();
    usages.iter().for_each(|usage| by_place.entry(written_at(usage, sources)).or_default().push(usage));
    let mut edits: IndexMap<FileId, Vec<Edit>> = IndexMap::default();
    let (mut lines, mut kept) = (Vec::new(), Vec::new());
    for (span, usages) in by_place {
        let Some(changed) = usages.iter().find(|usage| usage.in_file != usage.in_sources) else { continue };
        let place = sources.location(span).unwrap_or_default();
        let Usage { in_sources, in_file, .. } = changed;
        if changed.is_newer_in_sources() {
            kept.push(format!("{place}: kept {} {in_sources}, which is newer than {in_file}", in_sources.action));
        } else if was_source_edited(changed, &sources[span.file()]) {
            kept.push(format!("{place}: kept {} {in_sources}, which was written after {in_file}", in_sources.action));
        } else if let Some(agreed) = diagnostics.take(agreed_edits(span, changed, &usages, sources)) {
            edits.entry(span.file()).or_default().extend(agreed);
            lines.push(format!("{place}: {} {in_sources} -> {in_file}", in_file.action));
        }
    }
    let changes =
        edits.into_iter().map(|(file, edits)| (sources[file].path.clone(), sources[file].edited(edits))).collect();
    Adoption { changes, lines, kept }
}

/// The template's `uses`, or the cell's value that it reads.
fn written_at(usage: &Usage, sources: &Sources) -> Span {
    let uses = usage.in_sources.uses();
    let mut span = usage.span;
    if sources.text_at(span).is_none_or(|text| !text.contains(&uses)) {
        for entry in usage.job.cells.iter().flat_map(|own| own.cell.values.iter()) {
            entry.node.each_leaf(&mut |leaf| span = if leaf.as_str() == Some(&uses) { leaf.span } else { span });
        }
    }
    span
}

fn agreed_edits(span: Span, changed: &Usage, all: &[&Usage], sources: &Sources) -> Outcome<Vec<Edit>> {
    let Usage { in_sources, in_file, .. } = changed;
    if let Some(other) = all.iter().find(|other| other.in_file != *in_file && other.in_sources == *in_sources) {
        let says = |usage: &Usage| format!("job `{}` in {} has {}", usage.job.id, usage.workflow.path, usage.in_file);
        return Err(error(format!("the jobs made from this line disagree on the version of `{}`", in_file.action))
            .at(span)
            .note(says(changed))
            .note(says(other))
            .help("write the version that you want here, and run `matrixgen generate`"));
    }
    let (old, source) = (in_sources.uses(), &sources[span.file()]);
    let is_plain = in_file.reference.chars().all(|char| char.is_ascii_alphanumeric() || "._-/+:@".contains(char));
    let Some(start) = source.text[span.range()].find(&old).filter(|_| is_plain).map(|at| span.start() + at) else {
        return Err(error(format!("the version of `{}` cannot be copied into this value", in_file.action))
            .at(span)
            .help(format!("change it by hand to `{}`", in_file.reference)));
    };
    let mut edits = vec![Edit::replace(start..start + old.len(), in_file.uses())];
    let line = &source.text[span.end()..source.line_end(span.end())];
    let braces = line[..line.len() - line.trim_start_matches([' ', '}']).len()].trim_end();
    let rest = span.end() + braces.len()..span.end() + line.len();
    let has_room = source.text[rest.clone()].trim().is_empty() || source.comment_after(span.end()).is_some();
    if in_file.comment != in_sources.comment && span == changed.span && has_room {
        edits
            .push(Edit::replace(rest, in_file.comment.as_ref().map_or(String::new(), |comment| format!(" {comment}"))));
    }
    Ok(edits)
}
