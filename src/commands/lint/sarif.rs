//! Findings as SARIF 2.1.0, which GitHub's code scanning reads.

use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::rules::all::RULES;
use crate::syntax::source::{Sources, Span};
use crate::workflow::header::from_top;

/// The results and the failures of some files.
#[derive(Default)]
pub struct Log {
    results: Vec<Json>,
    failures: Vec<Json>,
}

impl Log {
    /// `folders` lead from the top of the repository to where the sources' paths start.
    pub fn add<'a>(
        &mut self,
        diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
        sources: &Sources,
        folders: &[String],
    ) {
        for diagnostic in diagnostics {
            let mut entry = json!({
                "level": if diagnostic.severity() == Severity::Error { "error" } else { "warning" },
                "message": {"text": plain(&diagnostic.message())},
                "locations": Vec::from_iter(location(diagnostic.place(sources), sources, folders)),
            });
            match diagnostic.rule() {
                Some(rule) => {
                    entry["ruleId"] = rule.into();
                    self.results.push(entry);
                }
                None => self.failures.push(entry),
            }
        }
    }

    pub fn write(&self) -> String {
        let rules =
            RULES.map(|rule| json!({"id": rule.name, "shortDescription": {"text": rule.summary}}));
        let log = json!({
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "matrixgen", "version": env!("CARGO_PKG_VERSION"), "rules": rules[..]}},
                "columnKind": "unicodeCodePoints",
                "invocations": [{"executionSuccessful": self.failures.is_empty(), "toolExecutionNotifications": self.failures}],
                "results": self.results,
            }],
        });
        format!("{log:#}\n")
    }
}

/// In a message, `[text](target)` would be a link.
fn plain(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
}

fn location(span: Span, sources: &Sources, folders: &[String]) -> Option<Json> {
    const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    let source = sources.get(span.file())?;
    let [(line, column), (last_line, last_column)] =
        [span.start(), span.end()].map(|offset| source.position(offset));
    Some(json!({"physicalLocation": {
        "artifactLocation": {"uri": percent_encoding::utf8_percent_encode(&from_top(folders, &source.path), ESCAPED).to_string()},
        "region": {"startLine": line, "startColumn": column, "endLine": last_line, "endColumn": last_column},
    }}))
}
