//! A workflow being imported, and the form that each of its matrices is to take.

use std::rc::Rc;

use super::survey;
use crate::config::Folders;
use crate::diagnostic::{Outcome, error};
use crate::syntax::caseless::same_text;
use crate::syntax::source::{FileId, Source};
use crate::syntax::tree::{Entry, Node};
use crate::syntax::yaml::{self, Document};
use crate::workflow::file::Workflow;

/// The last two carry the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    Split,
    Compact(String),
    Inline(String),
}

/// One `matrix:` in the text. Through an alias, several jobs may share it.
pub struct Site {
    pub jobs: Vec<Rc<str>>,
    pub(super) strategy: Node,
    pub(super) matrix: Entry,
    pub form: Form,
    /// Its name in `matrix.toml`.
    pub name: String,
    pub cells: usize,
    /// Paths that its jobs read and no cell has.
    pub optional: Vec<String>,
}

impl Site {
    pub fn moves(&self) -> bool {
        !matches!(self.form, Form::Inline(_))
    }
}

/// Why a matrix cannot take the form that was tried.
pub struct Objection {
    /// The original job that it concerns, if one does.
    pub job: Option<Rc<str>>,
    pub reason: String,
}

impl Objection {
    pub fn general(reason: &str) -> Self {
        Self {
            job: None,
            reason: reason.to_owned(),
        }
    }
}

pub struct Candidate {
    pub source: Source,
    pub(super) document: Document,
    pub(super) original: Workflow,
    pub template_path: String,
    pub sites: Vec<Site>,
    /// The generated workflow, once it is shown to run the same jobs.
    pub(super) proven: Option<Workflow>,
}

impl Candidate {
    /// `None` for a workflow with no matrix.
    pub fn read(source: Source, folders: &Folders, compacts_all: bool) -> Outcome<Option<Self>> {
        let document = yaml::read_document(&source.text, FileId::NONE).map_err(|fault| {
            error(format!(
                "line {}: {}",
                source.position(fault.span().start()).0,
                fault.title()
            ))
        })?;
        if !source.path.ends_with(".yml") && !source.path.ends_with(".yaml") {
            return Err(error(
                "GitHub does not run it, as its name does not end in lower case",
            ));
        }
        let mut sites: Vec<Site> = Vec::new();
        for job in document
            .root
            .get("jobs")
            .and_then(|jobs| jobs.as_map())
            .into_iter()
            .flat_map(|jobs| jobs.iter())
        {
            let Some((strategy, matrix)) = job
                .node
                .get("strategy")
                .and_then(|strategy| Some((strategy, strategy.as_map()?.entry("matrix")?)))
            else {
                continue;
            };
            let position = sites
                .iter()
                .position(|site| site.matrix.key_span == matrix.key_span)
                .unwrap_or_else(|| {
                    let form = if compacts_all {
                        Form::Compact("`--compact`".to_owned())
                    } else {
                        Form::Split
                    };
                    sites.push(Site {
                        jobs: vec![],
                        strategy: strategy.clone(),
                        matrix: matrix.clone(),
                        form,
                        name: String::new(),
                        cells: 0,
                        optional: vec![],
                    });
                    sites.len() - 1
                });
            sites[position].jobs.push(job.key.clone());
            if !source.text[matrix.key_span.end()..]
                .trim_start_matches(' ')
                .starts_with(':')
            {
                sites[position].form =
                    Form::Inline("`matrix` is written as an explicit key".to_owned());
            }
            survey::examine(&mut sites[position], job, &document.root);
        }
        let template_path = format!("{}/{}", folders.templates, source.file_name());
        if sites.is_empty() {
            return Ok(None);
        }
        let original = Workflow::of_tree(&source, &document.root)?;
        Ok(Some(Self {
            source,
            document,
            original,
            template_path,
            sites,
            proven: None,
        }))
    }

    pub fn moves_any(&self) -> bool {
        self.sites.iter().any(Site::moves)
    }

    pub(super) fn is_open(&self) -> bool {
        self.moves_any() && self.proven.is_none()
    }

    /// The numbers in a matrix that GitHub does not print as they are spelled: line, spelling and value.
    pub fn respelled_numbers(&self, site: &Site) -> Vec<(usize, &str, String)> {
        let mut found = Vec::new();
        site.matrix.node.each_leaf(&mut |leaf| {
            let spelling = &self.source.text[leaf.span.range()];
            if matches!(leaf.value, crate::syntax::tree::Value::Number(_))
                && !spelling.starts_with('*')
                && spelling != leaf.to_text()
            {
                found.push((
                    self.source.position(leaf.span.start()).0,
                    spelling,
                    leaf.to_text().into_owned(),
                ));
            }
        });
        found
    }

    /// Says whether there was any such matrix.
    pub(super) fn keep_inline_where(
        &mut self,
        is_broken: impl Fn(&str) -> bool,
        reason: &str,
    ) -> bool {
        let broken = self
            .sites
            .iter_mut()
            .filter(|site| site.moves() && is_broken(&site.name));
        broken
            .map(|site| site.form = Form::Inline(reason.to_owned()))
            .count()
            > 0
    }

    /// What an objection's job needs may be at fault too, and failing that anything.
    pub(super) fn step_down(&mut self, objections: &[Objection]) {
        let mut lowered = vec![false; self.sites.len()];
        for Objection { job, reason } in objections {
            let needs = job
                .as_ref()
                .and_then(|job| self.document.root.get("jobs")?.get(job)?.get("needs"))
                .map_or(&[][..], Node::items);
            let is_own = |site: &Site| job.as_ref().is_some_and(|job| site.jobs.contains(job));
            let is_needed = |site: &Site| {
                site.form == Form::Split
                    && site
                        .jobs
                        .iter()
                        .any(|id| needs.iter().any(|need| same_text(&need.to_text(), id)))
            };
            let is_split = |site: &Site| job.is_none() && site.form == Form::Split;
            let suspects: [&dyn Fn(&Site) -> bool; 4] = [&is_own, &is_needed, &is_split, &|_| true];
            let blamed = suspects.iter().map(|is_suspect| {
                let sites = self.sites.iter().zip(&lowered).enumerate();
                sites
                    .filter(|(_, (site, is_lowered))| {
                        (site.moves() || **is_lowered) && is_suspect(site)
                    })
                    .map(|(at, _)| at)
                    .collect::<Vec<_>>()
            });
            for position in blamed
                .into_iter()
                .find(|sites| !sites.is_empty())
                .unwrap_or_default()
            {
                let site = &mut self.sites[position];
                let reason = match job.as_ref().filter(|job| !site.jobs.contains(job)) {
                    Some(job) => format!("in job `{job}`, {reason}"),
                    None => reason.clone(),
                };
                if !std::mem::replace(&mut lowered[position], true) {
                    site.form = if site.form == Form::Split {
                        Form::Compact(reason)
                    } else {
                        Form::Inline(reason)
                    };
                }
            }
        }
        if objections.is_empty() {
            self.keep_inline_where(|_| true, "it cannot be generated");
        }
    }
}
