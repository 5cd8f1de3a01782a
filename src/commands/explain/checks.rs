//! `explain CHECK`.

use crate::catalogue::lookup::Catalogue;
use crate::syntax::source::Sources;
use crate::workflow::inventory::Check;
use crate::workflow::selection::full_name;
use crate::workflow::summary::summary;

/// More than this many are listed by name, for the user to choose from.
const MOST_IN_FULL: usize = 3;

pub fn explain(selected: &[&Check], catalogue: &Catalogue, sources: &Sources) -> String {
    if selected.len() > MOST_IN_FULL {
        let names: String = selected
            .iter()
            .map(|check| format!("  {}\n", crate::diagnostic::printable(&full_name(check))))
            .collect();
        return format!(
            "That is {} checks. Name one to see its job:\n{names}",
            selected.len()
        );
    }
    let summaries: Vec<String> = selected
        .iter()
        .map(|check| summary(check, catalogue, sources))
        .collect();
    summaries.join("\n")
}
