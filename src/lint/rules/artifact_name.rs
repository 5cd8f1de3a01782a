//! A name that the upload refuses. See `path-and-artifact-name-validation.ts` in actions/toolkit.

use crate::diagnostic::error;
use crate::limits::github::ARTIFACT_NAME_LENGTH;
use crate::lint::finding::{Findings, Rule};
use crate::lint::subject::Subject;
use crate::lint::upload::Upload;
use crate::syntax::tree::has_expression;

pub const RULE: Rule = Rule {
    name: "artifact-name",
    summary: "An artifact's name is one that the upload refuses.",
};

pub fn check(subject: &Subject, uploads: &[Upload], findings: &mut Findings) {
    for Upload {
        reading,
        name,
        span,
        ..
    } in uploads
    {
        // These two always have a slash in them. What other expressions give is not known.
        let has_slash = has_expression(name)
            && ["${{ github.ref }}", "${{ github.repository }}"]
                .iter()
                .any(|read| name.contains(read));
        let finding = match name.bytes().find(|byte| {
            matches!(
                byte,
                b'"' | b':' | b'<' | b'>' | b'|' | b'*' | b'?' | b'\\' | b'/' | b'\r' | b'\n'
            )
        }) {
            _ if has_slash => error("an artifact's name cannot have '/' in it"),
            _ if has_expression(name) => continue,
            Some(byte) => error(format!(
                "an artifact's name cannot have {:?} in it",
                char::from(byte)
            )),
            None if name.len() > ARTIFACT_NAME_LENGTH
                && name.chars().count() > ARTIFACT_NAME_LENGTH =>
            {
                error(format!(
                    "an artifact's name cannot be longer than {ARTIFACT_NAME_LENGTH} characters"
                ))
            }
            None => continue,
        };
        let finding = finding
            .at(*span)
            .note(format!("it would be `{name}`"))
            .help(format!(
                "`{}` is short, safe and different for each cell",
                subject.job.cell_marker()
            ));
        if reading.is_sure || subject.job.is_generated {
            findings.add(&RULE, finding, subject.occurrence(Some(reading.step)));
        }
    }
}
