//! A key of the matrix that has no effect.

use crate::catalogue::table::fits;
use crate::diagnostic::warning;
use crate::lint::cell_keys::UnreadKey;
use crate::lint::finding::{Findings, Rule};
use crate::lint::matrix_use::MatrixUse;
use crate::ordered::IndexMap;

pub const RULE: Rule = Rule {
    name: "unread-key",
    summary: "Nothing reads a key of the matrix.",
};

/// These are there for whoever reads the file.
const LABELS: &str = "*name,*title,*label,*id,desc*,comment*,note*,reason,_*";

pub fn check(matrix: &MatrixUse, unread: &[UnreadKey], findings: &mut Findings) {
    let mut by_path: IndexMap<String, Vec<&UnreadKey>> = IndexMap::default();
    unread.iter().for_each(|key| {
        by_path
            .entry(key.path.to_lowercase())
            .or_default()
            .push(key)
    });
    for (path, places) in by_path {
        if fits(LABELS, path.rsplit('.').next().unwrap_or_default())
            || places
                .iter()
                .any(|key| key.has_other_use || key.meant.is_some())
        {
            continue;
        }
        let finding = warning(format!("nothing reads `matrix.{}`", places[0].path))
            .at(places[0].span)
            .note("so it does not change what any job does")
            .help("have a step read it, or remove it");
        findings.add(&RULE, finding, matrix.occurrence());
    }
}
