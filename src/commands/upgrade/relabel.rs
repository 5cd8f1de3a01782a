//! Replaces one runner release by its successor wherever the sources mean that runner.

use rustc_hash::FxHashSet;

use super::exceptions::Exceptions;
use super::meaning::{Meaning, Meanings};
use super::release::Release;
use crate::config::{Declaration, Rule};
use crate::ordered::IndexMap;
use crate::project::files::FileSet;
use crate::project::load::Project;
use crate::project::render::{Rendered, Trial};
use crate::syntax::caseless::same_text;
use crate::syntax::source::{Edit, FileId, Source, Span};
use crate::syntax::tree::{Map, Node, Value};
use crate::syntax::{edits, yaml};

pub struct Relabeller<'a> {
    release: &'a Release,
    project: &'a Project,
    rendered: &'a Rendered,
    /// Where the labels are that are to be renamed.
    moving: &'a FxHashSet<Span>,
    edits: IndexMap<FileId, Vec<Edit>>,
}

impl<'a> Relabeller<'a> {
    /// The changed files. The edits in `others` are made too, and win over a renaming at the same place.
    pub fn run(
        release: &'a Release,
        Trial {
            project, rendered, ..
        }: &'a Trial,
        exceptions: &'a Exceptions<'a>,
        moving: &'a FxHashSet<Span>,
        others: Vec<(FileId, Edit)>,
    ) -> FileSet {
        let mut relabeller = Self {
            release,
            project,
            rendered,
            moving,
            edits: IndexMap::default(),
        };
        let affected: Vec<&Declaration> = project
            .config
            .matrices
            .values()
            .flatten()
            .filter(|declaration| relabeller.names_runner(declaration))
            .collect();
        for declaration in &affected {
            relabeller.matrix(declaration);
            declaration
                .rules
                .iter()
                .for_each(|rule| relabeller.rule(rule));
            declaration
                .sample
                .iter()
                .flat_map(|sample| &sample.keep)
                .for_each(|keep| relabeller.replace(keep.span));
        }
        project
            .config
            .rules
            .iter()
            .filter(|_| !affected.is_empty())
            .for_each(|rule| relabeller.rule(rule));
        project
            .config
            .runners
            .iter()
            .filter_map(|runner| runner.node.get("runs-on"))
            .for_each(|runs_on| relabeller.leaves(runs_on));
        project
            .config
            .allow_retired
            .iter()
            .filter(|label| {
                release.is_in(label)
                    && !exceptions.has_other_users
                    && !(0..exceptions.checks.len()).any(|position| exceptions.stays(position))
            })
            .for_each(|label| relabeller.forget(label));
        // The sampled cells move along, so that the samples stay as they are.
        let locked = project
            .lock
            .0
            .iter()
            .filter(|(name, _)| affected.iter().any(|matrix| same_text(&matrix.name, name)));
        for entry in locked.flat_map(|(_, cells)| cells).flat_map(Map::iter) {
            relabeller.leaves(&entry.node);
        }
        for &file in &project.templates {
            let Ok(root) = yaml::read(&project.sources[file].text, file) else {
                continue;
            };
            let jobs = root
                .get("jobs")
                .and_then(|jobs| jobs.as_map())
                .into_iter()
                .flat_map(Map::iter);
            jobs.filter(|job| !exceptions.held.contains_key(&(file, job.key.clone())))
                .for_each(|job| relabeller.job(&job.node, &affected));
        }
        let recipes = project
            .recipes
            .iter()
            .filter_map(|&file| yaml::read(&project.sources[file].text, file).ok());
        recipes.for_each(|recipe| relabeller.expressions(&recipe));
        for label in exceptions.protected_labels() {
            let edits = relabeller.edits.entry(label.file()).or_default();
            edits.retain(|edit| edit.range.end <= label.start() || label.end() <= edit.range.start);
        }
        for (file, other) in others {
            let edits = relabeller.edits.entry(file).or_default();
            edits.retain(|edit| other.range.is_empty() || !other.range.contains(&edit.range.start));
            edits.push(other);
        }
        relabeller
            .edits
            .into_iter()
            .filter(|(_, edits)| !edits.is_empty())
            .map(|(file, edits)| {
                (
                    project.sources[file].path.clone(),
                    project.sources[file].edited(edits),
                )
            })
            .collect()
    }

    fn source(&self, span: Span) -> &'a Source {
        &self.project.sources[span.file()]
    }

    /// The same word may be a plain value elsewhere, such as the name of a virtual machine.
    fn is_used_at(&self, node: &Node) -> bool {
        let extent = Span::new(node.span.file(), edits::extent(node));
        self.moving.iter().any(|&label| extent.contains(label))
    }

    fn names_runner(&self, declaration: &Declaration) -> bool {
        let mut written = declaration
            .rules
            .iter()
            .chain(&self.project.config.rules)
            .flat_map(|rule| &rule.writes)
            .map(|(_, entry)| &entry.node);
        written.any(|node| self.is_used_at(node))
            || declaration
                .written_values()
                .iter()
                .flat_map(Map::iter)
                .any(|entry| self.is_used_at(&entry.node))
    }

    fn job(&mut self, job: &Node, affected: &[&Declaration]) {
        let matrix = job
            .get("strategy")
            .and_then(|strategy| strategy.get("matrix"));
        let inline = matrix
            .and_then(|matrix| Declaration::from_native(&"".into(), matrix).ok())
            .filter(|declaration| self.names_runner(declaration));
        let runs_on = job
            .get("runs-on")
            .filter(|runs_on| self.is_used_at(runs_on));
        let is_named = matrix.is_some_and(|name| {
            affected
                .iter()
                .any(|declaration| same_text(&declaration.name, &name.to_text()))
        });
        inline
            .iter()
            .for_each(|declaration| self.matrix(declaration));
        runs_on.iter().for_each(|runs_on| self.leaves(runs_on));
        if inline.is_some() || runs_on.is_some() || is_named {
            self.expressions(job);
        }
    }

    fn rule(&mut self, rule: &Rule) {
        [&rule.when]
            .into_iter()
            .chain(&rule.require)
            .filter(|condition| !condition.span.is_none())
            .for_each(|condition| self.replace(condition.span));
        rule.writes
            .iter()
            .for_each(|(_, entry)| self.leaves(&entry.node));
    }

    fn matrix(&mut self, declaration: &Declaration) {
        let mut has_merged = self.list(&declaration.platforms);
        for axis in declaration.axes.iter() {
            has_merged |= self.list(axis.node.items());
        }
        // Entries about a value that merged into another must not now apply to that one.
        for entries in [&declaration.exclude, &declaration.include] {
            if has_merged {
                entries
                    .iter()
                    .filter(|entry| self.release.is_in(entry))
                    .for_each(|entry| self.remove(entry));
            } else {
                self.list(entries);
            }
        }
        declaration
            .defaults
            .iter()
            .for_each(|entry| self.leaves(&entry.node));
    }

    /// Renames in each item, or removes the item if that would repeat another. Says whether it removed any.
    fn list(&mut self, items: &[Node]) -> bool {
        let release = self.release;
        let mut meanings = Meanings::new(&self.rendered.catalogue);
        let mut meaning = |node: &Node| match node.as_map() {
            Some(row) => meanings.of(row),
            None => Meaning::of_word(&node.display()),
        };
        let mut present: Vec<Meaning> = items
            .iter()
            .filter(|item| !release.is_in(item))
            .map(&mut meaning)
            .collect();
        let mut has_merged = false;
        for item in items.iter().filter(|item| release.is_in(item)) {
            let renamed = meaning(&release.renamed(item));
            if present.contains(&renamed) {
                self.remove(item);
                has_merged = true;
                continue;
            }
            present.push(renamed);
            match item.as_map() {
                Some(row) => row
                    .iter()
                    .for_each(|entry| has_merged |= self.list(entry.node.items())),
                None => self.leaves(item),
            }
        }
        has_merged
    }

    fn remove(&mut self, item: &Node) {
        let edit = edits::remove_item(self.source(item.span), item);
        self.edits.entry(item.span.file()).or_default().push(edit);
    }

    /// Takes a label out of `allow-retired`, and the setting with it if nothing is left.
    fn forget(&mut self, label: &Node) {
        let config = &self.project.config;
        let is_last = config
            .allow_retired
            .iter()
            .all(|allowed| self.release.is_in(allowed));
        let Some(setting) = config.written.entry("allow-retired").filter(|_| is_last) else {
            return self.remove(label);
        };
        let (source, whole) = (
            self.source(label.span),
            setting.key_span.start()..setting.node.span.end(),
        );
        let mut edit = edits::remove_item(
            source,
            &Node::at(Value::Null, Span::new(label.span.file(), whole)),
        );
        let follows_gap =
            edit.range.start == 0 || source.text[..edit.range.start].ends_with("\n\n");
        edit.range.end +=
            usize::from(follows_gap && source.text[edit.range.end..].starts_with('\n'));
        self.edits.entry(label.span.file()).or_default().push(edit);
    }

    fn leaves(&mut self, node: &Node) {
        let release = self.release;
        node.each_leaf(&mut |leaf| {
            if release.is_in(leaf) {
                self.replace(leaf.span)
            } else {
                self.in_expressions(leaf.span)
            }
        });
    }

    /// Conditions and `${{ }}`, wherever they are. Other text may mean anything by a label.
    fn expressions(&mut self, node: &Node) {
        node.get("if")
            .into_iter()
            .for_each(|condition| self.replace(condition.span));
        if node.as_str().is_some() {
            self.in_expressions(node.span);
        }
        node.children().for_each(|child| self.expressions(child));
    }

    fn in_expressions(&mut self, span: Span) {
        let text = &self.source(span).text[span.range()];
        for (start, _) in text.match_indices("${{") {
            let end = text[start..]
                .find("}}")
                .map_or(text.len(), |length| start + length);
            self.replace(Span::new(
                span.file(),
                span.start() + start..span.start() + end,
            ));
        }
    }

    fn replace(&mut self, span: Span) {
        for (range, successor) in self
            .release
            .labels_in(&self.source(span).text[span.range()])
        {
            let edit = Edit::replace(
                span.start() + range.start..span.start() + range.end,
                successor,
            );
            self.edits.entry(span.file()).or_default().push(edit);
        }
    }
}
