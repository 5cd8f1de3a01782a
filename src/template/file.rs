//! A template, read and checked: its jobs, their order, and what each one reads.

use std::rc::Rc;

use super::job::TemplateJob;
use super::key_rules::KeyRule;
use super::pattern::{Faults, Pattern, kept};
use super::resources::Resources;
use super::{graph, ids, unknown_reads};
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, error};
use crate::limits;
use crate::ordered::IndexSet;
use crate::syntax::source::{FileId, Span};
use crate::syntax::tree::{Entry, Map, Node};
use crate::syntax::yaml;

pub struct Template<'a> {
    pub file: FileId,
    pub root: Map,
    /// For each entry of `root` but `jobs`.
    pub settings: Vec<Option<Pattern>>,
    /// `None` for a job with a mistake, which has been reported.
    pub jobs: Vec<Option<TemplateJob<'a>>>,
    /// Each job after those that it needs.
    pub order: Vec<usize>,
    pub recipe_files: IndexSet<FileId>,
}

impl<'a> Template<'a> {
    pub fn read(
        file: FileId,
        resources: &Resources<'a>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let root = diagnostics.take(yaml::read(&resources.sources[file].text, file))?;
        let (root, written_jobs) = diagnostics.take(outline(&root, file))?;
        let mut faults = Faults::new();
        let compile = |entry: &Entry| {
            (&*entry.key != "jobs").then(|| {
                Pattern::compile(
                    &entry.node,
                    KeyRule::WORKFLOW.child(&entry.key),
                    &mut faults,
                )
            })
        };
        let settings = root.iter().map(compile).collect();
        let ids: Vec<Node> = written_jobs
            .iter()
            .map(|job| Node::at(job.key.clone(), job.key_span))
            .collect();
        ids.iter()
            .for_each(|id| _ = kept(ids::check_all([id].into_iter(), "job"), &mut faults));
        let graph = graph::read(written_jobs, &mut faults);
        faults.into_iter().for_each(|fault| diagnostics.push(fault));

        let mut recipe_files = IndexSet::default();
        let mut jobs: Vec<Option<TemplateJob>> = written_jobs.iter().map(|_| None).collect();
        let unordered = (0..jobs.len()).filter(|job| !graph.is_ordered[*job]);
        let earlier_errors = diagnostics.error_count();
        for position in graph.order.iter().copied().chain(unordered) {
            if diagnostics.error_count() > earlier_errors + limits::MISTAKES {
                break;
            }
            let written = &written_jobs.0[position];
            let mut faults = Faults::new();
            let mut job = TemplateJob::read(
                written,
                graph.needs[position].clone(),
                root,
                resources,
                &mut recipe_files,
                &mut faults,
            );
            if let Some(job) = &mut job {
                let unknown = unknown_reads::check(job, &jobs, written_jobs, resources.catalogue);
                job.faulty_reads = unknown.iter().map(Diagnostic::span).collect();
                faults.extend(unknown);
            }
            // The job is kept despite wrong reads, so that what folding finds is reported in the same run.
            jobs[position] = job.filter(|_| graph.is_ordered[position]);
            faults
                .into_iter()
                .for_each(|fault| diagnostics.push(fault.blame(&written.key)));
        }
        Some(Self {
            file,
            root: root.clone(),
            settings,
            jobs,
            order: graph.order,
            recipe_files,
        })
    }

    /// The jobs without mistakes, each after those that it needs.
    pub fn ordered_jobs(&self) -> impl DoubleEndedIterator<Item = (usize, &TemplateJob<'a>)> {
        self.order
            .iter()
            .filter_map(|&position| Some((position, self.jobs[position].as_ref()?)))
    }

    pub fn job_ids(&self) -> impl Iterator<Item = &Rc<str>> {
        self.root
            .get("jobs")
            .and_then(|jobs| jobs.as_map())
            .into_iter()
            .flat_map(Map::keys)
    }
}

fn outline(root: &Node, file: FileId) -> Outcome<(&Map, &Map)> {
    let help = "a template is an ordinary workflow, with `on` and `jobs`; recipes go in the folder `recipes` beside it";
    let map = root
        .expect_map("a template")
        .map_err(|fault| fault.help(help))?;
    for key in ["on", "jobs"] {
        if map.get(key).is_none_or(|node| {
            node.is_empty_text() || (node.is_collection() && node.children().next().is_none())
        }) {
            return Err(
                match map.iter().find(|entry| {
                    &*entry.key != key && crate::diagnostic::nearest(&entry.key, &[key]).is_some()
                }) {
                    Some(misspelled) => misspelled.unknown("a workflow", [key]),
                    None => error(format!("this template has no `{key}`"))
                        .at(map
                            .entry(key)
                            .map_or(Span::new(file, 0..0), |entry| entry.key_span))
                        .help(help),
                },
            );
        }
    }
    Ok((map, map.get("jobs").unwrap_or(root).expect_map("`jobs`")?))
}
