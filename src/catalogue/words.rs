//! Reads the value of a catalogue key.

use crate::diagnostic::{Outcome, error};
use crate::syntax::tree::Node;

/// A catalogue key's text, which must be known now.
pub fn word<'a>(node: &'a Node, what: &str) -> Outcome<std::borrow::Cow<'a, str>> {
    match node {
        _ if node.is_collection() => Err(node
            .mismatch(what, "one word")
            .help("give the key another name, or write `runs-on` yourself and read no facts")),
        _ if node.has_expression() => Err(error(format!("{what} is only known at run time"))
            .at(node.span)
            .help(
                "the catalogue needs a plain value; or write `runs-on` yourself and read no facts",
            )),
        _ => Ok(node.to_text()),
    }
}

pub fn choose<T>(
    node: &Node,
    what: &str,
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> Outcome<T> {
    let name = word(node, &format!("the {what}"))?;
    let mut names = Vec::new();
    for (spelling, choice) in choices {
        if spelling.eq_ignore_ascii_case(&name) {
            return Ok(choice);
        }
        names.push(spelling);
    }
    Err(error(format!("unknown {what} `{name}`"))
        .at(node.span)
        .suggest(&name, names))
}
