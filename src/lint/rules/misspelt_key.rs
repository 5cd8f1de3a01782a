//! A key that nothing reads, one letter away from one that its cell lacks.

use crate::diagnostic::warning;
use crate::lint::cell_keys::UnreadKey;
use crate::lint::finding::{Findings, Rule};
use crate::lint::matrix_use::MatrixUse;

pub const RULE: Rule = Rule {
    name: "misspelt-key",
    summary: "A key of the matrix is one letter away from one that is read.",
};

pub fn check(matrix: &MatrixUse, unread: &[UnreadKey], findings: &mut Findings) {
    for key in unread {
        if let Some(meant) = &key.meant {
            let finding = warning(format!(
                "nothing reads `{}`, and this cell has no `{meant}`",
                key.path
            ))
            .at(key.span)
            .help(format!("did you mean `{meant}`?"));
            findings.add(&RULE, finding, matrix.occurrence());
        }
    }
}
