//! An MSYS2 environment that its makers have deprecated.

use super::subject::Subject;
use crate::diagnostic::{Diagnostic, warning};

pub fn check(subject: &Subject) -> Option<Diagnostic> {
    let cell = &subject.instance.cell;
    let written = cell
        .values
        .find("msystem")
        .filter(|_| subject.job.uses_built_in_recipe)?;
    let msystem = cell
        .resolution()
        .as_ref()
        .ok()?
        .msystem
        .filter(|msystem| !msystem.successor.is_empty())?;
    Some(
        warning(format!("MSYS2 has deprecated {}", msystem.name))
            .at(written.span)
            .help(format!("use `{}`", msystem.successor)),
    )
}
