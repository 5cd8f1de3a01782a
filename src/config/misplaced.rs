//! Settings typed below the wrong `[header]`. TOML makes them values of that table, where any key is allowed.
//!
//! A value may share a setting's name, so only one that also has the setting's shape is refused.

use super::keys::{self, Key};
use crate::diagnostic::{Diagnostics, error};
use crate::syntax::tree::{Entry, Map, Node};

pub fn check_matrix(matrix: &Map, all_matrices: &Map, text: &str, diagnostics: &mut Diagnostics) {
    for key in ["axes", "defaults", "platforms", "include", "exclude"] {
        for table in matrix.get(key).into_iter().flat_map(Node::items) {
            check_values(table, key, all_matrices, text, diagnostics);
        }
    }
    check_rules(matrix.get("rules"), all_matrices, text, diagnostics);
}

pub fn check_rules(
    rules: Option<&Node>,
    all_matrices: &Map,
    text: &str,
    diagnostics: &mut Diagnostics,
) {
    for rule in rules.into_iter().flat_map(Node::items) {
        for (key, table) in ["set", "append"]
            .into_iter()
            .filter_map(|key| Some((key, rule.get(key)?)))
        {
            check_values(table, key, all_matrices, text, diagnostics);
        }
    }
}

pub fn check_values(
    table: &Node,
    table_name: &str,
    all_matrices: &Map,
    text: &str,
    diagnostics: &mut Diagnostics,
) {
    let has_header = text[table.span.range()].starts_with('[');
    for entry in table.as_map().into_iter().flat_map(Map::iter) {
        // GitHub's own matrices have these two among their axes, so people write them there in any form.
        let is_filter = is_filter(entry) && (has_header || table_name == "axes");
        let help = if is_filter || (has_header && is_matrix_setting(entry, all_matrices)) {
            "move it up, to just below `[matrix.NAME]`"
        } else if has_header && is_top_level_setting(entry) {
            "move it above the first `[table]`"
        } else if has_header && matches!(table_name, "set" | "append") && is_rule_setting(entry) {
            "move it up, to just below the rule's own header"
        } else {
            continue;
        };
        let title = format!(
            "`{}` is a setting, but here it would be a value of `{table_name}`",
            entry.key
        );
        diagnostics.push(
            error(title)
                .at(entry.key_span)
                .help(help)
                .help("if it is meant as a value, give it another name"),
        );
    }
}

fn is_filter(entry: &Entry) -> bool {
    let is_named_so = ["include", "exclude"]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(&entry.key));
    is_named_so
        && entry
            .node
            .items()
            .iter()
            .all(|item| item.as_map().is_some())
}

fn has_only(node: &Node, known: &[Key]) -> bool {
    node.as_map().is_some_and(|map| {
        map.keys()
            .all(|name| known.iter().any(|key| key.name == &**name))
    })
}

fn is_matrix_setting(Entry { key, node, .. }: &Entry, all_matrices: &Map) -> bool {
    match &**key {
        "axes" | "defaults" => node.as_map().is_some(),
        "sample" => has_only(node, keys::SAMPLE),
        "rules" => node.items().iter().all(|rule| has_only(rule, keys::RULE)),
        "unavailable" => matches!(node.as_str(), Some("skip" | "error")),
        "extends" => node
            .as_str()
            .is_some_and(|name| all_matrices.find(name).is_some()),
        _ => false,
    }
}

fn is_top_level_setting(Entry { key, node, .. }: &Entry) -> bool {
    match &**key {
        "allow-retired" => true,
        "anchors" => node.value == false.into(),
        "templates" | "workflows" => node.as_str().is_some_and(|path| path.contains('/')),
        _ => false,
    }
}

fn is_rule_setting(Entry { key, node, .. }: &Entry) -> bool {
    matches!(&**key, "when" | "require") && node.as_str().is_some_and(|text| text.contains('.'))
}
