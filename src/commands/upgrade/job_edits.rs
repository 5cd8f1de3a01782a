//! Edits that keep some cells of one job on their old system: in a container of it, or on the old runner.

use super::exceptions::{Exceptions, Fate, JobKey, job_key};
use super::release::Release;
use super::repair::{Repair, selectors};
use crate::expr::{Comparison, Context, Expr, Logic};
use crate::matrix::slug;
use crate::ordered::IndexMap;
use crate::project::render::Trial;
use crate::syntax::source::{Edit, FileId, Source};
use crate::syntax::tree::{Entry, Map, Node, Value};
use crate::syntax::yaml;

const BASICS: &str = "container-basics";

struct JobEditor<'a> {
    release: &'a Release,
    before: &'a Trial,
    exceptions: &'a Exceptions<'a>,
    /// Those of the job's checks.
    positions: &'a [usize],
    file: FileId,
    written: &'a Node,
}

/// An edit that cannot be made is left out. The check of the result then objects again, and the cell gives way further.
pub fn edits(release: &Release, before: &Trial, exceptions: &Exceptions) -> Vec<(FileId, Edit)> {
    let mut jobs: IndexMap<JobKey, Vec<usize>> = IndexMap::default();
    exceptions
        .checks
        .iter()
        .enumerate()
        .for_each(|(position, check)| jobs.entry(job_key(check)).or_default().push(position));
    jobs.retain(|job, positions| {
        !exceptions.held.contains_key(job)
            && positions
                .iter()
                .any(|&position| exceptions.fates[position] != Fate::Moves)
    });
    let mut all = Vec::new();
    for ((file, id), positions) in &jobs {
        let root = yaml::read(&before.project.sources[*file].text, *file).ok();
        let Some(written) = root.as_ref().and_then(|root| root.get("jobs")?.get(id)) else {
            continue;
        };
        let editor = JobEditor {
            release,
            before,
            exceptions,
            positions,
            file: *file,
            written,
        };
        all.extend(
            editor
                .container()
                .into_iter()
                .chain(editor.old_runner())
                .flatten(),
        );
    }
    all
}

impl JobEditor<'_> {
    fn source(&self) -> &Source {
        &self.before.project.sources[self.file]
    }

    /// What precedes an offset on its line, if that is only blanks and the mark.
    fn indent_before(&self, offset: usize, mark: &str) -> Option<&str> {
        let before = &self.source().text[self.source().line_start(offset)..offset];
        (before.trim() == mark).then(|| &before[..before.len() - before.trim_start().len()])
    }

    fn container(&self) -> Option<Vec<(FileId, Edit)>> {
        let is_chosen =
            |position: usize| matches!(self.exceptions.fates[position], Fate::Container(_));
        let first = *self
            .positions
            .iter()
            .find(|&&position| is_chosen(position))?;
        let image = self.exceptions.placings[first]
            .runner
            .as_ref()?
            .container()?;
        let (value, mut edits) = match self.positions.iter().all(|&position| is_chosen(position)) {
            true => (image, Vec::new()),
            false => {
                let (key, rules) = self.rules("old-container", &image, &is_chosen)?;
                (format!("${{{{ matrix.{key} }}}}"), rules)
            }
        };
        // An earlier release has had the same treatment.
        if let Some(container) = self.written.get("container") {
            return (container.as_str() == Some(&value)).then_some(edits);
        }
        let (steps, first_step) = (
            self.written.as_map()?.entry("steps")?,
            self.written.get("steps")?.children().next()?,
        );
        for (offset, mark, line) in [
            (steps.key_span.start(), "", format!("container: {value}")),
            (first_step.span.start(), "-", format!("- recipe: {BASICS}")),
        ] {
            edits.push((
                self.file,
                Edit::insert(
                    self.source().line_start(offset),
                    format!("{}{line}\n", self.indent_before(offset, mark)?),
                ),
            ));
        }
        Some(edits)
    }

    /// Where the label is the job's and not the cell's.
    fn old_runner(&self) -> Option<Vec<(FileId, Edit)>> {
        let is_chosen = |position: usize| {
            self.exceptions.stays(position) && !self.exceptions.placings[position].is_in_cell
        };
        let first = *self
            .positions
            .iter()
            .find(|&&position| is_chosen(position))?;
        let runner = self.exceptions.placings[first].runner.as_ref()?;
        let runs_on = self
            .written
            .get("runs-on")
            .filter(|runs_on| runs_on.as_str().is_some() && !runs_on.has_expression())?;
        let (key, mut edits) = self.rules("old-runner", &runner.label, &is_chosen)?;
        let choice = format!("${{{{ matrix.{key} || '{}' }}}}", runner.successor);
        let is_block_style = self
            .indent_before(runs_on.span.start(), "runs-on:")
            .is_some();
        edits.push((
            self.file,
            Edit::replace(
                runs_on.span.range(),
                if is_block_style {
                    choice
                } else {
                    yaml::to_flow(&Node::new(choice))
                },
            ),
        ));
        Some(edits)
    }

    /// Rules that give the chosen cells a value, and its key.
    fn rules(
        &self,
        key: &str,
        value: &str,
        is_chosen: &dyn Fn(usize) -> bool,
    ) -> Option<(String, Vec<(FileId, Edit)>)> {
        let Trial {
            project, rendered, ..
        } = self.before;
        let checks = self.exceptions.checks;
        let origin = &checks[self.positions[0]].job.origin;
        let (name, config) = (origin.matrix.as_ref()?, project.config_file?);
        let is_shared = checks.iter().any(|other| {
            other.job.origin.matrix.as_ref() == Some(name)
                && job_key(other) != job_key(&checks[self.positions[0]])
        });
        let key = if is_shared {
            format!(
                "{key}-of-{}",
                slug([&Entry::new("", Node::new(origin.id.clone()))])
            )
        } else {
            key.to_owned()
        };

        let identity = |&position: &usize| {
            let values = checks[position].identity();
            if self.exceptions.stays(position) {
                values
            } else {
                Map(values
                    .iter()
                    .map(|entry| entry.with(self.release.renamed(&entry.node)))
                    .collect())
            }
        };
        let others: Vec<Map> = self
            .positions
            .iter()
            .filter(|&&position| !is_chosen(position))
            .map(identity)
            .collect();
        let mut by_reason: IndexMap<&str, Vec<Map>> = IndexMap::default();
        for position in self
            .positions
            .iter()
            .filter(|&&position| is_chosen(position))
        {
            if let Fate::Container(reason) | Fate::Stays(reason) = &self.exceptions.fates[*position]
            {
                by_reason
                    .entry(reason)
                    .or_default()
                    .push(identity(position));
            }
        }
        let rule = |(reason, cells): (&&str, &Vec<Map>)| {
            let when = Expr::chain(
                Logic::Or,
                selectors(cells, &others)
                    .iter()
                    .map(|tests| condition(&[], &tests.clone().into())),
            );
            Map::of([
                ("when", when.to_string().into()),
                ("set", Map::of([(&*key, value.into())]).into()),
                ("reason", (*reason).into()),
            ])
        };
        let repair = Repair {
            project,
            rendered,
            source: &project.sources[config],
            declaration: project.config.matrices.get(name)?.as_ref()?,
        };
        let edits = repair.append("rules", &by_reason.iter().map(rule).collect::<Vec<_>>());
        Some((key, edits.into_iter().map(|edit| (config, edit)).collect()))
    }
}

/// Holds for a cell that has the value at the path.
fn condition(path: &[&str], value: &Value) -> Expr {
    match value.as_map() {
        Some(table) => {
            let scalars_and_tables = table.iter().filter(|entry| entry.node.as_list().is_none());
            Expr::chain(
                Logic::And,
                scalars_and_tables
                    .map(|entry| condition(&[path, &[&*entry.key]].concat(), &entry.node)),
            )
        }
        None => Expr::compare(
            Comparison::Equal,
            Expr::read(Context::Matrix, path),
            Expr::Literal(value.clone()),
        ),
    }
}
