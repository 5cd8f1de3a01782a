//! Takes one template through planning and emitting, to the text of its workflow.

use super::anchors::Anchors;
use super::builder::{self, Built};
use super::dependencies::Dependencies;
use super::text;
use crate::config;
use crate::diagnostic::{Diagnostics, error};
use crate::expr::Context;
use crate::lint::finding::Findings;
use crate::plan::pairing;
use crate::syntax::size::Size;
use crate::syntax::source::{FileId, Span};
use crate::syntax::tree::{Map, Node};
use crate::syntax::yaml::Writer;
use crate::template::file::Template;
use crate::template::pattern::{Faults, Scopes};
use crate::template::resources::Resources;
use crate::workflow::file::Workflow;
use crate::workflow::job::Job;
use crate::workflow::needs::NeedsView;

/// `None` if the template has a mistake, or uses a matrix that has one.
pub fn render(
    file: FileId,
    path: String,
    resources: &Resources,
    findings: &mut Findings,
    diagnostics: &mut Diagnostics,
) -> Option<Workflow> {
    let errors = diagnostics.error_count();
    let template = Template::read(file, resources, diagnostics)?;
    let instances = pairing::plan(&template, resources.catalogue, diagnostics)?;
    let built = builder::build(&template, &instances, resources, findings, diagnostics);
    let is_whole = diagnostics.error_count() == errors && template.jobs.iter().all(Option::is_some);
    let settings = fold_settings(&template, is_whole.then_some(&built), diagnostics);
    if !is_whole || diagnostics.error_count() > errors {
        return None;
    }
    let join = |mut all: Vec<Job>, more: Vec<Job>| {
        all.extend(more);
        all
    };
    let jobs = built.jobs.into_iter().reduce(join).unwrap_or_default();
    let start = Span::new(template.file, 0..0);
    if jobs.is_empty() {
        diagnostics.push(
            error("every job of this template is left out by its `if`")
                .at(start)
                .note("a workflow needs at least one job"),
        );
        return None;
    }
    let mut sources = vec![resources.sources[file].path.as_str(), config::FILE_NAME];
    sources.extend(
        template
            .recipe_files
            .iter()
            .map(|&recipe| resources.sources[recipe].path.as_str()),
    );
    let mut text = resources.headers.write(&path, &sources);
    text.reserve(built.budget.estimated_bytes());
    let anchors = resources.uses_anchors.then(|| Anchors::find(&jobs));
    let text = text::write(
        &settings,
        &jobs,
        anchors,
        Writer::new(resources.sources, text),
    );
    diagnostics.take(
        built
            .budget
            .check(Size::of(&settings.clone().into()), text.len(), start),
    )?;
    Some(Workflow {
        template: file,
        path,
        text,
        settings,
        jobs,
        left_out: built.left_out,
        aging_runners: built.aging_runners,
    })
}

fn fold_settings(template: &Template, built: Option<&Built>, diagnostics: &mut Diagnostics) -> Map {
    let every_job = template
        .job_ids()
        .zip(built.into_iter().flat_map(|built| &built.placements))
        .map(|(id, placements)| (id, placements.iter().collect()));
    let mut reads_jobs = false;
    template.settings.iter().flatten().for_each(|pattern| {
        pattern.each_expression(&mut |expr, _| reads_jobs |= expr.uses().has(Context::Jobs))
    });
    let view = NeedsView {
        context: Context::Jobs,
        has_others: false,
        ..Dependencies::new(every_job.filter(|_| reads_jobs), false).view
    };
    let mut faults = Faults::new();
    let entries = template
        .root
        .iter()
        .zip(&template.settings)
        .filter_map(|(entry, pattern)| match pattern {
            Some(pattern) => pattern
                .fold(Scopes::single(&view), &mut faults)
                .map(|node| entry.with(node)),
            None => Some(entry.with(Node::new(Map::default()))),
        });
    let settings = Map(entries.collect());
    faults.into_iter().for_each(|fault| diagnostics.push(fault));
    settings
}
