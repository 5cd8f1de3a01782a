//! `adopt`: copies action versions from generated files back to their sources.

use crate::diagnostic::{Diagnostics, Outcome, error};
use crate::ordered::IndexMap;
use crate::project::files::FileSet;
use crate::syntax::source::{Edit, FileId, Source, Sources, Span};
use crate::workflow::pins::Usage;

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
    usages.iter().for_each(|usage| {
        by_place
            .entry(written_at(usage, sources))
            .or_default()
            .push(usage)
    });
    let mut edits: IndexMap<FileId, Vec<Edit>> = IndexMap::default();
    let (mut lines, mut kept) = (Vec::new(), Vec::new());
    for (span, usages) in by_place {
        let Some(changed) = usages
            .iter()
            .find(|usage| usage.in_file != usage.in_sources)
        else {
            continue;
        };
        let place = sources.location(span).unwrap_or_default();
        let Usage {
            in_sources,
            in_file,
            ..
        } = changed;
        if changed.is_newer_in_sources() {
            kept.push(format!(
                "{place}: kept {} {in_sources}, which is newer than {in_file}",
                in_sources.action
            ));
        } else if was_source_edited(changed, &sources[span.file()]) {
            kept.push(format!(
                "{place}: kept {} {in_sources}, which was written after {in_file}",
                in_sources.action
            ));
        } else if let Some(agreed) = diagnostics.take(agreed_edits(span, changed, &usages, sources))
        {
            edits.entry(span.file()).or_default().extend(agreed);
            lines.push(format!(
                "{place}: {} {in_sources} -> {in_file}",
                in_file.action
            ));
        }
    }
    let changes = edits
        .into_iter()
        .map(|(file, edits)| (sources[file].path.clone(), sources[file].edited(edits)))
        .collect();
    Adoption {
        changes,
        lines,
        kept,
    }
}

/// The template's `uses`, or the cell's value that it reads.
fn written_at(usage: &Usage, sources: &Sources) -> Span {
    let uses = usage.in_sources.uses();
    let mut span = usage.span;
    if sources
        .text_at(span)
        .is_none_or(|text| !text.contains(&uses))
    {
        for entry in usage
            .job
            .origin
            .cells
            .iter()
            .flat_map(|used| used.cell.values.iter())
        {
            entry.node.each_leaf(&mut |leaf| {
                span = if leaf.as_str() == Some(&uses) {
                    leaf.span
                } else {
                    span
                }
            });
        }
    }
    span
}

fn agreed_edits(
    span: Span,
    changed: &Usage,
    all: &[&Usage],
    sources: &Sources,
) -> Outcome<Vec<Edit>> {
    let Usage {
        in_sources,
        in_file,
        ..
    } = changed;
    if let Some(other) = all
        .iter()
        .find(|other| other.in_file != *in_file && other.in_sources == *in_sources)
    {
        let says = |usage: &Usage| {
            format!(
                "job `{}` in {} has {}",
                usage.job.id, usage.workflow.path, usage.in_file
            )
        };
        return Err(error(format!(
            "the jobs made from this line disagree on the version of `{}`",
            in_file.action
        ))
        .at(span)
        .note(says(changed))
        .note(says(other))
        .help("write the version that you want here, and run `matrixgen generate`"));
    }
    let (old, source) = (in_sources.uses(), &sources[span.file()]);
    let is_plain = in_file
        .reference
        .chars()
        .all(|char| char.is_ascii_alphanumeric() || "._-/+:@".contains(char));
    let Some(start) = source.text[span.range()]
        .find(&old)
        .filter(|_| is_plain)
        .map(|at| span.start() + at)
    else {
        return Err(error(format!(
            "the version of `{}` cannot be copied into this value",
            in_file.action
        ))
        .at(span)
        .help(format!("change it by hand to `{}`", in_file.reference)));
    };
    let mut edits = vec![Edit::replace(start..start + old.len(), in_file.uses())];
    let line = &source.text[span.end()..source.line_end(span.end())];
    let braces = line[..line.len() - line.trim_start_matches([' ', '}']).len()].trim_end();
    let rest = span.end() + braces.len()..span.end() + line.len();
    let has_room =
        source.text[rest.clone()].trim().is_empty() || source.comment_after(span.end()).is_some();
    if in_file.comment != in_sources.comment && span == changed.span && has_room {
        edits.push(Edit::replace(
            rest,
            in_file
                .comment
                .as_ref()
                .map_or(String::new(), |comment| format!(" {comment}")),
        ));
    }
    Ok(edits)
}
