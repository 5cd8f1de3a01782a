//! Readable ids. An id depends on other cells only where two would clash.

use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Cell;
use crate::digest::Digest;
use crate::syntax::tree::{Entry, Map, Value};

/// Leaves a job's id room for most template ids, and is far below the limit for artifact names.
const LONGEST: usize = 80;
const HASH_DIGITS: usize = 6;

pub fn slug<'a>(values: impl IntoIterator<Item = &'a Entry>) -> String {
    let mut slug = String::with_capacity(48);
    values
        .into_iter()
        .for_each(|entry| add_value(&mut slug, &entry.key, &entry.node));
    slug.truncate(slug.trim_end_matches('-').len());
    slug
}

fn add_value(slug: &mut String, key: &str, value: &Value) {
    match value {
        // `lto` and `no-lto` say more than `true` and `false`.
        Value::Bool(is_on) => {
            add_words(slug, if *is_on { "" } else { "no" });
            add_words(slug, key);
        }
        Value::List(items) => items.iter().for_each(|item| add_value(slug, key, item)),
        Value::Map(map) => match map.find("name") {
            Some(name) => add_value(slug, key, name),
            None => map
                .iter()
                .for_each(|entry| add_value(slug, &entry.key, &entry.node)),
        },
        scalar => add_words(slug, &scalar.to_text()),
    }
}

fn add_words(slug: &mut String, text: &str) {
    let end_word = |slug: &mut String| {
        slug.extend(
            slug.bytes()
                .next_back()
                .filter(|&last| last != b'-')
                .map(|_| '-'),
        )
    };
    for byte in text.bytes() {
        match byte {
            b'+' => slug.push('x'),
            b'a'..=b'z' | b'0'..=b'9' | b'_' => slug.push(byte.into()),
            b'A'..=b'Z' => slug.push(byte.to_ascii_lowercase().into()),
            _ => end_word(slug),
        }
    }
    end_word(slug);
}

/// Cuts an ASCII id so that it fits with a short hash after it.
pub fn shortened(id: &str, longest: usize, digest: &Digest) -> String {
    let kept = id[..id.len().min(longest - HASH_DIGITS - 1)].trim_end_matches('-');
    format!(
        "{kept}{}{}",
        if kept.is_empty() { "" } else { "-" },
        digest.hex(HASH_DIGITS)
    )
}

pub(super) fn assign_ids(cells: &mut [Rc<Cell>]) {
    let readable = |cell: &Rc<Cell>| {
        let is_named = |position: usize| {
            cell.named
                .as_ref()
                .is_some_and(|named| named.get(position) == Some(&true))
        };
        slug(
            cell.identity()
                .iter()
                .enumerate()
                .filter(|(position, _)| !is_named(*position))
                .map(|(_, entry)| entry),
        )
    };
    let slugs: Vec<String> = cells.iter().map(readable).collect();
    let mut uses: FxHashMap<&str, usize> =
        FxHashMap::with_capacity_and_hasher(cells.len(), FxBuildHasher);
    slugs
        .iter()
        .for_each(|slug| *uses.entry(slug).or_default() += 1);
    let mut hashed = rustc_hash::FxHashSet::default();
    for (cell, slug) in cells.iter_mut().map(Rc::make_mut).zip(&slugs) {
        if uses[&**slug] == 1 && (1..=LONGEST).contains(&slug.len()) {
            cell.id = slug.as_str().into();
            continue;
        }
        let mut digest = Digest::new();
        digest.value(&Map(cell.identity().to_vec()).into());
        // GitHub lets a value repeat, so even identities can be equal.
        cell.id = loop {
            let id = shortened(slug, LONGEST, &digest);
            if !uses.contains_key(&*id) && hashed.insert(id.clone()) {
                break id.into();
            }
            digest.text("again");
        };
    }
}
