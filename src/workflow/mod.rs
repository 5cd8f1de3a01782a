//! From a template and the matrices to a workflow: recipes, folding, `needs`, limits and text.

mod artifacts;
mod build;
mod compact;
mod cores;
mod gate;
mod graph;
pub mod header;
mod hoist;
mod ids;
mod job;
mod known_steps;
mod labels;
mod legs;
mod machine;
mod memo;
mod names;
mod needs;
mod partners;
mod pattern;
mod reads;
mod recipe;
mod recipe_guard;
mod runs;
mod sampling;
mod scope;
mod size;
mod slot;
mod split;
mod step;
mod strategy;
mod template;
mod waits;

use std::rc::Rc;

pub use self::labels::AgingRunners;
pub use self::needs::{Awaited, Member, NeedsView};
use self::pattern::{Faults, Scopes};
pub use self::recipe::Recipes;
pub use self::runs::{Describer, Detail, Run};
use self::template::Template;
use self::waits::Waits;
use crate::catalogue::Catalogue;
use crate::config;
use crate::diagnostic::{Diagnostics, error};
use crate::expr::Context;
use crate::matrix::{Cell, Matrices};
use crate::source::{FileId, Source, Sources, Span};
use crate::tree::{Entry, Map, Node};
use crate::yaml::{Size, Writer};

/// What all templates share.
pub struct Setting<'a> {
    pub sources: &'a Sources,
    pub catalogue: &'a Rc<Catalogue>,
    pub matrices: &'a Matrices,
    pub recipes: &'a Recipes,
    pub headers: &'a header::Headers,
}

pub struct Workflow {
    pub template: FileId,
    pub path: String,
    pub text: String,
    /// The top-level keys, with `jobs` empty.
    pub settings: Map,
    pub jobs: Vec<Job>,
    pub left_out: Vec<LeftOut>,
    pub aging_runners: AgingRunners,
}

/// A cell for which a job's `if` is false.
pub struct LeftOut {
    pub job: Rc<str>,
    pub matrix: Rc<str>,
    /// The cell's.
    pub position: usize,
    pub span: Span,
}

impl Workflow {
    /// An inline matrix counts as one.
    pub fn job_count(&self) -> usize {
        self.jobs.iter().map(|job| job.cells.len().max(1)).sum()
    }

    /// A file as it is, for comparing with.
    pub fn read(source: &Source) -> Option<Self> {
        let root = crate::yaml::read(&source.text, FileId::NONE).ok()?;
        let job = |entry: &Entry| {
            let needs =
                entry.node.get("needs").map_or(&[][..], Node::items).iter().map(|need| need.to_text().into()).collect();
            let (id, body) = (entry.key.clone(), entry.node.clone());
            Job {
                origin: id.clone(),
                id,
                matrix: None,
                cells: Vec::new(),
                takes_container: false,
                reads_retired: false,
                toolchain_steps: Vec::new(),
                needs,
                body,
            }
        };
        let jobs = root.get("jobs")?.as_map()?.iter().map(job).collect();
        let mut settings = root.as_map()?.clone();
        settings.set(Entry::new("jobs", Node::new(Map::default())));
        let (path, text) = (source.path.clone(), source.text.clone());
        Some(Self {
            template: FileId::NONE,
            path,
            text,
            settings,
            jobs,
            left_out: Vec::new(),
            aging_runners: AgingRunners::default(),
        })
    }
}

pub struct Job {
    pub id: Rc<str>,
    /// The template's id for it.
    pub origin: Rc<str>,
    pub matrix: Option<Rc<str>>,
    /// One if it is split, several if compact, and none without a named matrix.
    pub cells: Vec<JobCell>,
    /// Whether a cell's `container` would become this job's.
    pub takes_container: bool,
    /// Whether its `if` reads `host.retired`.
    pub reads_retired: bool,
    /// Where the template calls the built-in `compiler` recipe. All of that recipe's steps have such a span.
    pub toolchain_steps: Vec<Span>,
    pub needs: Vec<Rc<str>>,
    pub body: Node,
}

pub struct JobCell {
    pub cell: Rc<Cell>,
    /// The events on which sampling skips it.
    pub skipped_on: Vec<Rc<str>>,
}

/// `None` if the template has a mistake, or uses a matrix that has one.
pub fn render(file: FileId, path: String, setting: &Setting, diagnostics: &mut Diagnostics) -> Option<Workflow> {
    let errors = diagnostics.error_count();
    let template = Template::read(file, setting, diagnostics)?;
    let legs = legs::plan(&template, setting.catalogue, diagnostics)?;
    let built = build::build(&template, &legs, setting.catalogue, diagnostics);
    let is_whole = diagnostics.error_count() == errors && template.jobs.iter().all(Option::is_some);
    let settings = fold_settings(&template, is_whole.then_some(&built), diagnostics);
    if !is_whole || diagnostics.error_count() > errors {
        return None;
    }
    let jobs: Vec<Job> = built.jobs.into_iter().reduce(joined).unwrap_or_default();
    let start = Span::new(template.file, 0..0);
    if jobs.is_empty() {
        diagnostics.push(
            error("every job of this template is left out by its `if`")
                .at(start)
                .note("a workflow needs at least one job"),
        );
        return None;
    }
    let mut sources = vec![setting.sources[file].path.as_str(), config::FILE_NAME];
    sources.extend(template.recipe_files.iter().map(|&recipe| setting.sources[recipe].path.as_str()));
    let mut text = setting.headers.write(&path, &sources);
    text.reserve(built.budget.estimated_bytes());
    let text = write(&settings, &jobs, Writer::new(setting.sources, text));
    diagnostics.take(built.budget.check(Size::of(&settings.clone().into()), text.len(), start))?;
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

/// Keeps the first list's allocation, which is often the only large one.
fn joined(mut jobs: Vec<Job>, more: Vec<Job>) -> Vec<Job> {
    jobs.extend(more);
    jobs
}

fn fold_settings(template: &Template, built: Option<&build::Built>, diagnostics: &mut Diagnostics) -> Map {
    let every_job = template
        .job_ids()
        .zip(built.into_iter().flat_map(|built| &built.placements))
        .map(|(id, own)| (id, own.iter().collect()));
    let mut reads_jobs = false;
    template
        .settings
        .iter()
        .flatten()
        .for_each(|own| own.each_expression(&mut |expr, _| reads_jobs |= expr.uses().has(Context::Jobs)));
    let view = NeedsView {
        context: Context::Jobs,
        has_others: false,
        ..Waits::new(every_job.filter(|_| reads_jobs), false).view
    };
    let mut faults = Faults::new();
    let entries = template.root.iter().zip(&template.settings).filter_map(|(entry, pattern)| match pattern {
        Some(pattern) => pattern.fold(Scopes::single(&view), &mut faults).map(|node| entry.with(node)),
        None => Some(entry.with(Node::new(Map::default()))),
    });
    let settings = Map(entries.collect());
    faults.into_iter().for_each(|fault| diagnostics.push(fault));
    settings
}

fn write(settings: &Map, jobs: &[Job], mut writer: Writer) -> String {
    for entry in settings.iter() {
        writer.separate();
        if &*entry.key != "jobs" {
            writer.entry(entry, 0);
            continue;
        }
        writer.out.push_str("jobs:\n");
        for (position, job) in jobs.iter().enumerate() {
            if position > 0 {
                writer.separate();
            }
            writer.entry(&Entry::new(job.id.clone(), job.body.clone()), 2);
        }
    }
    writer.out
}
