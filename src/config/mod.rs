//! `matrix.toml`, read and checked but not yet expanded.

mod declaration;
pub mod keys;
pub mod lock;
mod misplaced;
pub mod requirement;
mod rule;
mod schema;

use std::rc::Rc;

pub use self::declaration::{Covered, Declaration, Sample};
use self::requirement::Requirement;
pub use self::rule::{Effect, Rule};
pub use self::schema::schema;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, error};
use crate::ordered::IndexMap;
use crate::syntax::source::FileId;
use crate::syntax::tree::{Entry, Map, Node};

pub const FILE_NAME: &str = "matrix.toml";

pub struct Folders {
    pub templates: String,
    pub workflows: String,
}

impl Default for Folders {
    fn default() -> Self {
        Self {
            templates: ".github/templates".to_owned(),
            workflows: ".github/workflows".to_owned(),
        }
    }
}

#[derive(Default)]
pub struct Config {
    /// The file's own tree, for the commands that edit it.
    pub written: Map,
    pub requirement: Option<Requirement>,
    pub folders: Folders,
    pub allow_retired: Vec<Node>,

    /// `anchors = false`.
    pub writes_everything_out: bool,
    pub runners: Map,
    pub rules: Vec<Rc<Rule>>,
    /// `None` where the declaration has a mistake, which has been reported.
    pub matrices: IndexMap<Rc<str>, Option<Declaration>>,
}

impl Config {
    /// Fails only on what makes the rest unreadable. Other mistakes go to `diagnostics`.
    pub fn read(text: &str, file: FileId, diagnostics: &mut Diagnostics) -> Outcome<Self> {
        let written = crate::syntax::toml::read::read(text, file)?;
        let mut config = Self {
            requirement: written.get("requires").map(Requirement::read).transpose()?,
            folders: read_folders(&written)?,
            ..Self::default()
        };
        keys::check(&written, keys::TOP_LEVEL, FILE_NAME, diagnostics);
        if let Some(labels) = written.get("allow-retired") {
            config.allow_retired = diagnostics
                .take(texts(labels, "a label").map(|_| labels.items().to_vec()))
                .unwrap_or_default();
        }
        for (section, tables) in ["compilers", "archs"]
            .into_iter()
            .filter_map(|section| Some((section, written.get(section)?)))
        {
            tables.expect_map(&format!("`{section}`"))?;
        }
        if let Some(anchors) = written.get("anchors") {
            config.writes_everything_out =
                diagnostics.take(anchors.expect_bool("`anchors`")) == Some(false);
        }
        if let Some(runners) = written.get("runners") {
            config.runners = runners.expect_map("`runners`")?.clone();
        }
        let errors = diagnostics.error_count();
        let no_matrices = Map::default();
        let all_matrices = written
            .get("matrix")
            .and_then(|all| all.as_map())
            .unwrap_or(&no_matrices);
        misplaced::check_rules(written.get("rules"), all_matrices, text, diagnostics);
        for runner in config.runners.iter() {
            misplaced::check_values(
                &runner.node,
                &format!("runners.{}", runner.key),
                all_matrices,
                text,
                diagnostics,
            );
        }
        config.rules = Rule::read_all(written.get("rules"), diagnostics);
        // Cells built without one of the rules would only draw errors that are echoes of this one.
        let are_rules_sound = diagnostics.error_count() == errors;
        if let Some(matrices) = written.get("matrix") {
            let matrices = matrices
                .expect_map("`matrix`")
                .map_err(|fault| fault.help("start each with `[matrix.NAME]`"))?;
            let read = |entry: &Entry| {
                (
                    entry.key.clone(),
                    Declaration::read(entry, matrices, text, diagnostics)
                        .filter(|_| are_rules_sound),
                )
            };
            config.matrices = matrices.iter().map(read).collect();
        }
        Ok(Self { written, ..config })
    }

    /// The error for a project that is still on an earlier version, which only `upgrade` may change.
    pub fn version_mismatch(&self) -> Option<Diagnostic> {
        self.requirement.as_ref()?.mismatch()
    }
}

fn texts(node: &Node, what: &str) -> Outcome<Vec<Rc<str>>> {
    node.items()
        .iter()
        .map(|item| item.expect_text(what).cloned())
        .collect()
}

fn read_folders(written: &Map) -> Outcome<Folders> {
    let defaults = Folders::default();
    let read = |key: &str, default: String| {
        written
            .get(key)
            .map_or(Ok(default), |node| folder(node, key))
    };
    let folders = Folders {
        templates: read("templates", defaults.templates)?,
        workflows: read("workflows", defaults.workflows)?,
    };
    let recipes = format!("{}/recipes", folders.templates);
    match written.get("workflows").or(written.get("templates")) {
        Some(node)
            if [&folders.templates, &recipes]
                .iter()
                .any(|folder| folder.eq_ignore_ascii_case(&folders.workflows)) =>
        {
            Err(
                error("`templates` and `workflows` must be different folders")
                    .at(node.span)
                    .note("generated files would replace their own sources"),
            )
        }
        _ => Ok(folders),
    }
}

/// With `/` between its parts, so that the output is the same on every system.
fn folder(node: &Node, key: &str) -> Outcome<String> {
    let path = node.expect_text(&format!("`{key}`"))?;
    let parts: Vec<&str> = path
        .split(['/', '\\'])
        .filter(|part| !["", "."].contains(part))
        .collect();
    let is_unusable = |part: &&str| {
        *part == ".."
            || part.eq_ignore_ascii_case(".git")
            || part.contains(|char: char| char == ':' || char.is_control())
    };
    // From a subproject, the repository's own folder of workflows lies further up.
    let climbed = if key == "workflows" {
        parts.iter().take_while(|part| **part == "..").count()
    } else {
        0
    };
    let below = &parts[climbed..];
    if below.is_empty() || path.starts_with(['/', '\\']) || below.iter().any(is_unusable) {
        let (place, form) = match key {
            "workflows" => (
                "in this repository".to_owned(),
                "with `..` only at its start",
            ),
            _ => (
                format!("below the one that holds {FILE_NAME}"),
                "without `..`",
            ),
        };
        return Err(error(format!("`{key}` must be a folder {place}"))
            .at(node.span)
            .help(format!(
                "write a relative path {form}, such as `.github/{key}`"
            )));
    }
    Ok(parts.join("/"))
}
