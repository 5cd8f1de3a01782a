//! The recipes that a project can call: its own, and the built-in ones.

use std::cell::OnceCell;

use crate::catalogue::recipes::RECIPES;
use crate::diagnostic::{Outcome, error};
use crate::expr::Expr;
use crate::syntax::source::{FileId, Sources, Span};
use crate::syntax::tree::{Map, Node};
use crate::syntax::yaml;

pub struct Recipe {
    pub inputs: Map,
    pub steps: Vec<Node>,
}

pub struct LibraryEntry {
    pub name: String,
    /// `FileId::NONE` for a built-in one.
    pub file: FileId,
    pub built_in: &'static str,
    pub parsed: OnceCell<Outcome<Recipe>>,
}

/// Every recipe by name, each parsed on first use. The user's own come first.
pub struct Recipes(pub Vec<LibraryEntry>);

impl Recipes {
    pub fn new(sources: &Sources, files: &[FileId]) -> Self {
        let stem = |file: FileId| {
            sources[file]
                .file_name()
                .rsplit_once('.')
                .map_or("", |(stem, _)| stem)
        };
        let users = files.iter().map(|&file| (stem(file), file, ""));
        let all = users.chain(RECIPES.map(|(name, text)| (name, FileId::NONE, text)));
        Self(
            all.map(|(name, file, built_in)| LibraryEntry {
                name: name.to_owned(),
                file,
                built_in,
                parsed: OnceCell::new(),
            })
            .collect(),
        )
    }
}

/// In a built-in script, a line that ends in `#if CONDITION` is written only for cells that meet the condition.
/// The cells of a compact job share one script, so such a line must do no harm to the others.
fn with_optional_lines(script: &str) -> String {
    let line = |line: &str| match line.split_once(" #if ") {
        Some((code, condition)) => format!(
            "${{{{ anyCell({condition}) && {} || '' }}}}",
            Expr::literal(format!("{code}\n"))
        ),
        None => format!("{line}\n"),
    };
    script.lines().map(line).collect()
}

pub fn parse(text: &str, file: FileId) -> Outcome<Recipe> {
    const KEYS: [&str; 6] = [
        "name",
        "description",
        "author",
        "branding",
        "inputs",
        "runs",
    ];
    let mut root = yaml::read(text, file)?;
    if file == FileId::NONE {
        root = root.map_leaves(&mut |leaf| match leaf
            .as_str()
            .filter(|text| text.contains(" #if "))
        {
            Some(script) => Ok(with_optional_lines(script).into()),
            None => Ok(leaf.value.clone()),
        })?;
    }
    let shape = "a recipe has the shape of a composite action: `inputs`, and `steps` under `runs`";
    let map = root
        .expect_map("a recipe")
        .map_err(|fault| fault.help(shape))?;
    if let Some(entry) = map.iter().find(|entry| !KEYS.contains(&&*entry.key)) {
        let help = if &*entry.key == "outputs" {
            "its steps become the job's own, so read `steps.ID.outputs`"
        } else {
            shape
        };
        return Err(entry.unknown("a recipe", KEYS).help(help));
    }
    let steps = map
        .get("runs")
        .and_then(|runs| runs.get("steps"))
        .and_then(|steps| steps.as_list());
    let steps = steps.ok_or_else(|| {
        error("this recipe has no steps")
            .at(Span::new(file, 0..0))
            .help(shape)
    })?;
    let inputs = map
        .get("inputs")
        .filter(|inputs| !inputs.is_empty_text())
        .map(|inputs| inputs.expect_map("`inputs`"))
        .transpose()?;
    Ok(Recipe {
        inputs: inputs.cloned().unwrap_or_default(),
        steps: steps.to_vec(),
    })
}
