//! Where a source and its generated file differ in an action's version, asks git which of the two was changed.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::git::History;
use crate::syntax::source::Source;
use crate::workflow::pins::Usage;

pub struct EditOrder<'a> {
    history: History<'a>,
    /// Of every source and generated file.
    paths: Vec<&'a str>,
    /// For a `uses`, those of them in which the last commit to add or remove it did so.
    last_changed: RefCell<FxHashMap<String, Vec<&'a str>>>,
}

impl<'a> EditOrder<'a> {
    pub fn new(history: History<'a>, paths: Vec<&'a str>) -> Self {
        Self {
            history,
            paths,
            last_changed: RefCell::default(),
        }
    }

    /// Whether git shows that the two versions differ because the source changed, and not the generated file.
    pub fn source_came_last(&self, usage: &Usage, source: &Source) -> bool {
        let workflow = &*usage.workflow.path;
        let (in_source, in_file) = (usage.in_sources.uses(), usage.in_file.uses());
        let committed = |path: &str| self.history.version(path, "HEAD");
        let Some(committed_source) = committed(&source.path) else {
            return false;
        };
        if count(&committed_source, &in_source) == 0
            || count(&committed_source, &in_file) > count(&source.text, &in_file)
        {
            return true;
        }
        let is_file_as_committed =
            committed(workflow).is_some_and(|text| count(&text, &in_file) > 0);
        is_file_as_committed && self.changed_only_source(&in_file, &source.path, workflow)
    }

    /// Of the last commit to add or remove the `uses` in either file.
    fn changed_only_source(&self, uses: &str, source: &str, workflow: &str) -> bool {
        // A bot changes every workflow in one commit, so one search usually answers for all of them.
        let mut known = self.last_changed.borrow_mut();
        let changed = known
            .entry(uses.to_owned())
            .or_insert_with(|| self.history.last_to_change(uses, &self.paths));
        match [source, workflow].map(|path| changed.contains(&path)) {
            [false, false] => self.history.last_to_change(uses, &[source, workflow]) == [source],
            [_, has_workflow] => !has_workflow,
        }
    }
}

fn count(text: &str, uses: &str) -> usize {
    let goes_on = |char: char| char.is_ascii_alphanumeric() || char == '.';
    text.match_indices(uses)
        .filter(|(at, _)| !text[at + uses.len()..].starts_with(goes_on))
        .count()
}
