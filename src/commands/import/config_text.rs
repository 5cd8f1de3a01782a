//! Names the moved matrices, shares the identical ones, and adds them to `matrix.toml`.

use std::rc::Rc;

use super::candidate::{Candidate, Site};
use super::matrix_text;
use crate::config::Config;
use crate::matrix::slug;
use crate::ordered::IndexSet;
use crate::syntax::edits;
use crate::syntax::source::{Edit, Source};
use crate::syntax::toml::write;
use crate::syntax::tree::{Entry, Node, Value};

/// The text of `matrix.toml`. What is in it already stays as it is.
pub fn extended(
    existing: &Source,
    config: &Config,
    candidates: &mut [Candidate],
    allowed: &[Rc<str>],
) -> String {
    let shares = identical_sites(candidates);
    let shares: Vec<Vec<Place>> = shares
        .into_iter()
        .filter(|share| !reuse_table(candidates, share, existing, config))
        .collect();
    assign_names(candidates, &shares, config);
    let tables: Vec<String> = shares
        .iter()
        .map(|share| table(candidates, share))
        .collect();
    let mut edits = Vec::from_iter(allow_retired(existing, config, allowed));
    edits.extend((!tables.is_empty()).then(|| edits::append_block(existing, &tables.join("\n"))));
    existing.edited(edits)
}

/// A site by its candidate's position and its own.
type Place = (usize, usize);

fn site(candidates: &[Candidate], (candidate, site): Place) -> &Site {
    &candidates[candidate].sites[site]
}

fn identical_sites(candidates: &[Candidate]) -> Vec<Vec<Place>> {
    let mut shares: Vec<Vec<Place>> = Vec::new();
    for (position, candidate) in candidates.iter().enumerate() {
        for (at, current) in candidate
            .sites
            .iter()
            .enumerate()
            .filter(|(_, current)| current.moves())
        {
            match shares
                .iter_mut()
                .find(|share| site(candidates, share[0]).matrix.node == current.matrix.node)
            {
                Some(share) => share.push((position, at)),
                None => shares.push(vec![(position, at)]),
            }
        }
    }
    shares
}

/// Gives a matrix the name of a table that is there word for word, as after an import that was interrupted.
fn reuse_table(
    candidates: &mut [Candidate],
    share: &[Place],
    existing: &Source,
    config: &Config,
) -> bool {
    let is_whole = |table: &str| {
        let ends_there = |(at, _): (usize, &str)| {
            let rest = &existing.text[at + table.len()..];
            rest.is_empty()
                || rest.starts_with("\n[matrix.")
                || rest.starts_with("\n[[matrix.")
                || rest.starts_with("\n#")
        };
        existing.text.match_indices(table).any(ends_there)
    };
    config.matrices.keys().any(|name| {
        share
            .iter()
            .for_each(|&(candidate, at)| candidates[candidate].sites[at].name = name.to_string());
        is_whole(&table(candidates, share))
    })
}

/// A matrix is named for its first job, and for its workflow too where that is not enough.
fn assign_names(candidates: &mut [Candidate], shares: &[Vec<Place>], config: &Config) {
    let words = |text: &str| slug([&Entry::new("", Node::new(text))]);
    let wishes: Vec<String> = shares
        .iter()
        .map(|share| words(&site(candidates, share[0]).jobs[0]))
        .collect();
    let mut taken: IndexSet<String> = config
        .matrices
        .keys()
        .map(|name| name.to_lowercase())
        .collect();
    for (share, job) in shares.iter().zip(&wishes) {
        let file = words(
            candidates[share[0].0]
                .source
                .file_name()
                .rsplit_once('.')
                .unwrap_or_default()
                .0,
        );
        let is_unique =
            wishes.iter().filter(|wish| *wish == job).count() == 1 && !taken.contains(job);
        let wish = if is_unique || file == *job {
            job.clone()
        } else {
            format!("{file}-{job}")
        };
        let is_plain_text =
            crate::expr::is_name(&wish) && crate::syntax::yaml::to_flow(&Node::new(&*wish)) == wish;
        let wish = if is_plain_text {
            wish
        } else {
            format!("matrix-{wish}")
        };
        let numbered = (2..).map(|number| format!("{wish}-{number}"));
        let name = [wish.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default();
        share
            .iter()
            .for_each(|&(candidate, at)| candidates[candidate].sites[at].name.clone_from(&name));
    }
}

fn table(candidates: &[Candidate], share: &[Place]) -> String {
    let optional: IndexSet<String> = share
        .iter()
        .flat_map(|&place| site(candidates, place).optional.clone())
        .collect();
    let comments = |&place: &Place| {
        let candidate = &candidates[place.0];
        matrix_text::comments(candidate, site(candidates, place))
            .into_iter()
            .map(|comment| matrix_text::comment_text(&candidate.source, comment))
    };
    let mut seen: IndexSet<String> = comments(&share[0]).collect();
    let of_others: String = share[1..]
        .iter()
        .flat_map(comments)
        .filter(|comment| seen.insert(comment.clone()))
        .map(|comment| comment + "\n")
        .collect();
    of_others
        + &matrix_text::write(
            &candidates[share[0].0],
            site(candidates, share[0]),
            &Vec::from_iter(optional),
        )
}

fn allow_retired(existing: &Source, config: &Config, labels: &[Rc<str>]) -> Option<Edit> {
    let items: Vec<String> = labels
        .iter()
        .map(|label| write::value(&Value::Text(label.clone())))
        .collect();
    let items = Some(items.join(", ")).filter(|items| !items.is_empty())?;
    Some(match config.written.get("allow-retired") {
        Some(list) if list.as_list().is_some() => edits::append_item(existing, list, &items),
        Some(label) => Edit::replace(
            label.span.range(),
            format!("[{}, {items}]", &existing.text[label.span.range()]),
        ),
        None => {
            // A top-level key must come before the first table, and so before the comment on that table.
            let first_key = config
                .written
                .iter()
                .map(|entry| existing.line_start(entry.key_span.start()))
                .min()
                .unwrap_or(existing.text.len());
            let after_schema = if existing.text.starts_with("#:") {
                existing.text.len().min(existing.line_end(0) + 1)
            } else {
                0
            };
            let start = existing.text[..first_key]
                .rfind("\n\n")
                .map_or(after_schema, |blank| blank + 2);
            Edit::insert(start, format!("allow-retired = [{items}]\n\n"))
        }
    })
}
