//! The changes of text that follow from moving to another runner: its label, facts, job ids and hashes.

use rustc_hash::FxHashSet;

use super::release::Release;
use crate::catalogue::facts::{Audience, FACTS, Fact};
use crate::ordered::{IndexMap, IndexSet};
use crate::syntax::tree::Value;
use crate::workflow::inventory::Check;

const HASH_DIGITS: usize = 16;

/// Pairs of an old word and its new form, in lower case, by the old one's first byte.
#[derive(Default)]
pub struct Renaming(IndexMap<u8, IndexSet<(String, String)>>);

impl Renaming {
    pub fn of(release: &Release, pairs: &[(&Check, &Check)]) -> Self {
        let mut renaming = Self::default();
        let mut compared_platforms = FxHashSet::default();
        release
            .0
            .iter()
            .for_each(|runner| renaming.add(&runner.label, runner.successor));
        let mut awaited = FxHashSet::default();
        awaited.extend(pairs.iter().flat_map(|(old, _)| &old.job.needs));
        for (old, new) in pairs
            .iter()
            .filter(|(old, new)| old.runner != new.runner || old.job.id != new.job.id)
        {
            if awaited.contains(&old.job.id) {
                renaming.add(&old.job.id, &new.job.id);
            }
            let Some((old, new)) = old
                .cell
                .zip(new.cell)
                .map(|(old, new)| (&old.cell, &new.cell))
            else {
                continue;
            };
            // An id is a slug of the values, so a label in it is spelled with dashes.
            let (old_word, new_word) = differing_part(&old.id, &new.id);
            renaming.add(old_word, new_word);
            let (Ok(old), Ok(new)) = (old.resolution(), new.resolution()) else {
                continue;
            };
            if !compared_platforms.insert((old.serial, new.serial)) {
                continue;
            }
            for &Fact { context, name, .. } in FACTS
                .iter()
                .filter(|fact| fact.audience == Audience::Templates)
            {
                if let (Ok(old @ (Value::Text(_) | Value::Number(_))), Ok(new)) =
                    (old.fact(context, name), new.fact(context, name))
                {
                    renaming.add(&old.to_text(), &new.to_text());
                }
            }
        }
        renaming
    }

    fn add(&mut self, old: &str, new: &str) {
        let (old, new) = (old.to_ascii_lowercase(), new.to_ascii_lowercase());
        if let Some(first) = old.bytes().next().filter(|_| old != new) {
            self.0.entry(first).or_default().insert((old, new));
        }
    }

    /// Whether the two differ in nothing else.
    pub fn explains(&self, old: &Value, new: &Value) -> bool {
        match (old, new) {
            _ if old == new => true,
            (Value::List(old), Value::List(new)) => {
                old.len() == new.len()
                    && old
                        .iter()
                        .zip(new.iter())
                        .all(|(old, new)| self.explains(old, new))
            }
            (Value::Map(old), Value::Map(new)) => {
                old.keys().eq(new.keys())
                    && old
                        .iter()
                        .zip(new.iter())
                        .all(|(old, new)| self.explains(&old.node, &new.node))
            }
            _ if old.is_collection() || new.is_collection() => false,
            _ => self.explains_text(old.to_text().as_bytes(), new.to_text().as_bytes()),
        }
    }

    /// Searches for a way through both texts, in which each step is one equal byte or one renamed word.
    fn explains_text(&self, old: &[u8], new: &[u8]) -> bool {
        let starts_with = |text: &[u8], word: &str| {
            text.get(..word.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
        };
        let starts_with_hash = |text: &[u8]| {
            text.get(..HASH_DIGITS)
                .is_some_and(|start| start.iter().all(u8::is_ascii_hexdigit))
        };
        let (mut pending, mut visited) = (vec![(old, new)], FxHashSet::default());
        while let Some((old, new)) = pending.pop() {
            let Some(first) = old.first() else {
                if new.is_empty() {
                    return true;
                } else {
                    continue;
                }
            };
            if !visited.insert((old.len(), new.len())) {
                continue;
            }
            if new.first() == Some(first) {
                pending.push((&old[1..], &new[1..]));
            }
            if starts_with_hash(old) && starts_with_hash(new) {
                pending.push((&old[HASH_DIGITS..], &new[HASH_DIGITS..]));
            }
            for (old_word, new_word) in self
                .0
                .get(&first.to_ascii_lowercase())
                .into_iter()
                .flatten()
            {
                if starts_with(old, old_word) && starts_with(new, new_word) {
                    pending.push((&old[old_word.len()..], &new[new_word.len()..]));
                }
            }
        }
        false
    }
}

/// Two ids without the words that both end in, so that most cells give the same pair.
fn differing_part<'a>(mut old: &'a str, mut new: &'a str) -> (&'a str, &'a str) {
    while let Some(((old_start, old_end), (new_start, new_end))) =
        old.rsplit_once('-').zip(new.rsplit_once('-'))
        && old_end == new_end
    {
        (old, new) = (old_start, new_start);
    }
    (old, new)
}
