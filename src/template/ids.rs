//! GitHub's rules for job and step ids. See `IdBuilder.cs` in actions/runner.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Outcome, error};
use crate::limits::github::ID_LENGTH;
use crate::syntax::tree::Node;

pub fn check_all<'a>(ids: impl Iterator<Item = &'a Node>, kind: &str) -> Outcome<()> {
    let mut seen = FxHashMap::default();
    for node in ids {
        let id = node.to_text();
        if !crate::expr::is_name(&id) || id.starts_with("__") {
            return Err(error(format!("`{id}` cannot be a {kind}'s id"))
                .at(node.span)
                .help("use letters, digits, `-` and `_`, and start with a letter or one `_`"));
        }
        if id.len() > ID_LENGTH {
            return Err(error(format!(
                "this {kind}'s id passes GitHub's limit of {ID_LENGTH} characters"
            ))
            .at(node.span));
        }
        if let Some(earlier) = seen.insert(id.to_ascii_lowercase(), node.span) {
            return Err(error(format!("two {kind}s have the id `{id}`"))
                .at(node.span)
                .related(earlier, "the first"));
        }
    }
    Ok(())
}
