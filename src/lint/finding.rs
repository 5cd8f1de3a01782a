//! What the rules find, each once for all its cells.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::allow::Comments;
use crate::diagnostic::{Diagnostic, Severity};
use crate::matrix::describe;
use crate::ordered::{IndexMap, IndexSet};
use crate::syntax::source::{Sources, Span};
use crate::syntax::tree::{Entry, Map, Node};

const CELLS_SHOWN: usize = 4;
const LONGEST_VALUE: usize = 80;

pub struct Rule {
    /// As `# matrixgen: allow NAME` takes it.
    pub name: &'static str,
    pub summary: &'static str,
}

/// The values of one cell. A job without a matrix has none.
#[derive(Clone, Default)]
pub struct CellValues {
    pub values: Rc<Map>,
    /// How many of them, from the first, tell it from the other cells.
    pub identity_length: usize,
}

/// A job that has a finding, and where in it.
#[derive(Clone)]
pub struct Occurrence {
    pub job: Rc<str>,
    pub job_span: Span,
    pub step_span: Span,
    /// `None` if it concerns the job as a whole.
    pub cell: Option<CellValues>,
}

/// One mistake, with each job and cell that has it. Each may point at a value of its own.
#[derive(Default)]
pub struct Finding(pub Vec<(Diagnostic, Occurrence)>);

#[derive(Default)]
pub struct Findings {
    by_place: IndexMap<(Span, String), Finding>,
    /// Text that several jobs share, through a recipe or an alias, is not at fault if one of them has a use for it.
    acquitted: FxHashSet<(Span, String)>,
    are_unwanted: bool,
}

impl Findings {
    /// For a caller that will not read them. The rules are then not run.
    pub fn unwanted() -> Self {
        Self {
            are_unwanted: true,
            ..Self::default()
        }
    }

    pub fn are_wanted(&self) -> bool {
        !self.are_unwanted
    }
    /// The title must not name the cell: equal titles at one place are one finding.
    pub fn add(&mut self, rule: &Rule, diagnostic: Diagnostic, occurrence: Occurrence) {
        let key = (
            occurrence.step_span.or(diagnostic.span()),
            diagnostic.title().to_owned(),
        );
        self.by_place
            .entry(key)
            .or_default()
            .0
            .push((diagnostic.found_by(rule.name), occurrence));
    }

    pub fn acquit(&mut self, span: Span, title: String) {
        self.acquitted.insert((span, title));
    }

    /// Those that a comment allows too.
    pub fn all(&self) -> impl Iterator<Item = &Finding> {
        let standing = self
            .by_place
            .iter()
            .filter(|(key, _)| !self.acquitted.contains(key));
        standing.map(|(_, finding)| finding)
    }

    /// For each of [`Self::all`], the occurrences that no comment allows.
    pub fn unallowed(
        &self,
        sources: &Sources,
    ) -> impl Iterator<Item = Vec<&(Diagnostic, Occurrence)>> {
        let mut comments = Comments::new(sources);
        self.all()
            .map(move |finding| finding.unallowed(sources, &mut comments))
    }

    /// Those that no comment allows, each with its cells.
    pub fn diagnostics(&self, sources: &Sources) -> impl Iterator<Item = Diagnostic> {
        // A value that several steps use is one mistake.
        let mut by_value: IndexMap<(Span, &str), Vec<_>> = IndexMap::default();
        for occurrences in self.unallowed(sources) {
            if let Some((first, _)) = occurrences.first() {
                by_value
                    .entry((first.place(sources), first.title()))
                    .or_default()
                    .extend(occurrences);
            }
        }
        by_value
            .into_values()
            .filter_map(|occurrences| summary(&occurrences))
    }
}

impl Finding {
    fn unallowed(
        &self,
        sources: &Sources,
        comments: &mut Comments,
    ) -> Vec<&(Diagnostic, Occurrence)> {
        let mut verdicts: FxHashMap<[Span; 3], bool> = FxHashMap::default();

        let is_reported = |(diagnostic, found): &&(Diagnostic, Occurrence)| {
            let spans = [diagnostic.span(), found.step_span, found.job_span];
            *verdicts.entry(spans).or_insert_with(|| {
                let mut places = spans
                    .into_iter()
                    .chain([diagnostic.place(sources)])
                    .chain(diagnostic.related_spans());
                !places.any(|span| comments.allow(diagnostic.rule().unwrap_or_default(), span))
            })
        };
        self.0.iter().filter(is_reported).collect()
    }
}

impl CellValues {
    pub fn describe(&self) -> String {
        let brief = |entry: &Entry| {
            let text = entry.node.get("name").unwrap_or(&entry.node).display();
            let kept = text.floor_char_boundary(LONGEST_VALUE);
            entry.with(Node::new(format!(
                "{}{}",
                &text[..kept],
                if kept < text.len() { "..." } else { "" }
            )))
        };
        describe(
            &self.values.0[..self.identity_length]
                .iter()
                .map(brief)
                .collect::<Vec<_>>(),
        )
    }
}

impl Occurrence {
    /// `build (os=macos-15)`.
    pub fn describe(&self) -> String {
        match self.cell.as_ref().filter(|cell| cell.identity_length > 0) {
            Some(cell) => format!("{} {}", self.job, cell.describe()),
            None => self.job.to_string(),
        }
    }
}

/// The gravest of them, with the cells of all.
fn summary(occurrences: &[&(Diagnostic, Occurrence)]) -> Option<Diagnostic> {
    let (gravest, _) = occurrences
        .iter()
        .min_by_key(|(diagnostic, _)| diagnostic.severity() != Severity::Error)?;
    let mut distinct: IndexMap<_, &Occurrence> = IndexMap::default();
    for (_, found) in occurrences {
        distinct
            .entry((
                found.job_span,
                found.cell.as_ref().map(|cell| Rc::as_ptr(&cell.values)),
            ))
            .or_insert(found);
    }
    let shown: IndexSet<String> = distinct
        .values()
        .take(CELLS_SHOWN)
        .map(|found| found.describe())
        .collect();
    let more = match distinct.len().saturating_sub(CELLS_SHOWN) {
        0 => String::new(),
        hidden => format!("; and {hidden} more"),
    };
    Some(
        gravest
            .clone()
            .opening_note(format!("in {}{more}", Vec::from_iter(shown).join("; "))),
    )
}
