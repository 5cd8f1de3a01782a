//! Starter files that fit a repository.

mod starter;
mod survey;

use self::starter::Starter;
use crate::config::{self, Folders};
use crate::diagnostic::{Outcome, error};
use crate::project::attributes;
use crate::project::files::Files;
use crate::project::load::{Project, top_workflows_folder};
use crate::syntax::tree::Node;
use crate::syntax::yaml;
use crate::workflow::header::from_top;

const SCHEMA_PATH: &str = ".github/matrix.schema.json";

const NIGHTLY: &str = "  schedule:\n    - cron: \"17 3 * * *\"\n  workflow_dispatch:\n";
const STEP_INDENT: &str = "      ";

const UPKEEP: [(&str, &str); 2] = [
    ("check-workflows.yml", include_str!("check-workflows.yml")),
    (
        "regenerate-workflows.yml",
        include_str!("regenerate-workflows.yml"),
    ),
];

#[derive(Default)]
pub struct NewFiles {
    /// Paths and texts. None of them exists yet.
    pub files: Vec<(String, String)>,
    /// The path and text of `.gitattributes`, which may exist.
    pub attributes: Option<(String, String)>,
    pub kept: Vec<String>,
    pub advice: String,
}

/// `OWNER/REPO@REF`, or a path in this repository such as `./`.
pub fn parse_action(text: &str) -> Result<String, String> {
    let is_word = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|char| char.is_ascii_alphanumeric() || "._-/+".contains(char))
    };
    let is_valid = match text.split_once('@') {
        Some((path, reference)) => {
            is_word(path)
                && is_word(reference)
                && path.split('/').filter(|part| !part.is_empty()).count() >= 2
        }
        None => text.starts_with("./") && is_word(text),
    };
    if is_valid {
        Ok(text.to_owned())
    } else {
        Err("name the repository that holds matrixgen and a ref, best a commit hash".to_owned())
    }
}

pub fn plan(
    files: &dyn Files,
    project: &Project,
    action: Option<&str>,
    is_full: bool,
) -> Outcome<NewFiles> {
    let Folders {
        templates,
        workflows,
    } = &project.config.folders;
    let location = files.location();
    let is_new_subproject = project.config_file.is_none() && !location.is_empty();
    let workflows = &if is_new_subproject {
        top_workflows_folder(location)
    } else {
        workflows.clone()
    };
    let up = "../".repeat(location.len());
    let exists = |path: &str| !matches!(files.read(path), Ok(None));
    let existing = [files.yaml_paths(templates)?, files.yaml_paths(workflows)?].concat();
    // A template must not take the name of a workflow that a person wrote.
    let taken = |name: &str| {
        existing.iter().find(|path| {
            path.rsplit('/')
                .next()
                .is_some_and(|file_name| file_name.eq_ignore_ascii_case(name))
        })
    };
    let fill = |text: &str| {
        let directory = if location.is_empty() {
            String::new()
        } else {
            format!("-C {} ", location.join("/"))
        };
        text.replace("@ACTION@", action.unwrap_or_default())
            .replace("@DIRECTORY@", &directory)
            .replace("@PROJECT@", &from_top(location, ""))
            .replace("@TEMPLATES@", &from_top(location, templates))
            .replace("@WORKFLOWS@", &from_top(location, workflows))
    };
    let mut new = NewFiles::default();
    let mut adjustments = String::new();
    if project.config_file.is_some() {
        if is_full {
            return Err(error(format!(
                "`--full` writes a new {}, and there is one already",
                config::FILE_NAME
            ))
            .help("remove it and its template first, or try `init --full` in a copy"));
        }
        new.kept.push(config::FILE_NAME.to_owned());
    } else {
        let survey = survey::survey(files);
        let fitting = Starter {
            survey: &survey,
            is_full,
        };
        let (matrix, requirement) = (fitting.matrix(), config::requirement::current_setting());
        let steps: String = fitting
            .steps()
            .lines()
            .map(|line| format!("{STEP_INDENT}{line}\n"))
            .collect();
        adjustments = fitting.advice();
        let numbered = (2..).map(|number| format!("build-{number}.yml"));
        let name = ["ci.yml", "build.yml"]
            .map(str::to_owned)
            .into_iter()
            .chain(numbered)
            .find(|name| taken(name).is_none())
            .unwrap_or_default();
        let setting = if is_new_subproject {
            format!("workflows = \"{workflows}\"\n\n")
        } else {
            String::new()
        };
        new.files.push((
            config::FILE_NAME.to_owned(),
            format!("#:schema ./{SCHEMA_PATH}\n\n{requirement}{setting}{matrix}"),
        ));
        let mut template = include_str!("ci.yml").replace("@STEPS@\n", &steps).replace(
            "@NIGHTLY@\n",
            if fitting.is_sampled() { NIGHTLY } else { "" },
        );
        if is_new_subproject {
            let folder = yaml::to_flow(&Node::new(location.join("/")));
            template = template.replace(
                "    steps:\n",
                &format!(
                    "    defaults:\n      run:\n        working-directory: {folder}\n    steps:\n"
                ),
            );
        }
        new.files.push((format!("{templates}/{name}"), template));
        new.files.extend(
            (!exists(SCHEMA_PATH))
                .then(|| (SCHEMA_PATH.to_owned(), format!("{:#}\n", config::schema()))),
        );
    }
    for (name, text) in UPKEEP.into_iter().filter(|_| action.is_some()) {
        match taken(name) {
            Some(path) => new.kept.push(path.clone()),
            None => new.files.push((format!("{templates}/{name}"), fill(text))),
        }
    }
    let names = new.files.iter().filter_map(|(path, _)| {
        path.strip_prefix(templates.as_str())
            .filter(|name| name.ends_with(".yml"))
    });
    new.attributes = attributes::marking(
        files,
        &names
            .map(|name| format!("{workflows}{name}"))
            .collect::<Vec<_>>(),
    )?;
    let dependabot = fill(include_str!("dependabot.yml"));
    let dependabot_paths =
        ["yml", "yaml"].map(|extension| format!("{up}.github/dependabot.{extension}"));
    match dependabot_paths.iter().find(|path| exists(path)) {
        Some(path)
            if files.text(path).is_ok_and(|text| {
                text.is_some_and(|text| text.contains(&from_top(location, templates)))
            }) => {}
        Some(path) => {
            new.advice += &format!(
                "So that Dependabot updates templates and workflows together, merge this into {path}:\n\n{dependabot}\n"
            )
        }
        None => new.files.push((dependabot_paths[0].clone(), dependabot)),
    }
    new.advice += &format!(
        "Next:\n  Adjust {} and the files in {templates}.\n{adjustments}  Run `matrixgen generate`, and commit the result.\n",
        config::FILE_NAME
    );
    new.advice += match action {
        Some(_) => {
            "  To have workflows regenerated for you, add the secret MATRIXGEN_TOKEN: a token that may write contents and workflows.\n"
        }
        None if taken(UPKEEP[0].0).is_some() => "",
        None => {
            "  To check on each pull request that workflows are current, run `matrixgen init --action OWNER/REPO@REF`.\n"
        }
    };
    Ok(new)
}
