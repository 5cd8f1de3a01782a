//! Reads a project's sources.

use super::files::Files;
use crate::config::lock::{self, Lock};
use crate::config::{self, Config};
use crate::diagnostic::{Diagnostics, Outcome, error};
use crate::syntax::source::{FileId, Sources};
use crate::workflow::header::Headers;

/// The one folder in which GitHub looks for workflows, from a project at `location`.
pub fn top_workflows_folder(location: &[String]) -> String {
    "../".repeat(location.len()) + ".github/workflows"
}

/// The sources, read but not yet expanded. What is wrong with them so far is in `diagnostics`.
#[derive(Default)]
pub struct Project {
    pub sources: Sources,
    pub config: Config,
    pub config_file: Option<FileId>,
    pub lock: Lock,
    pub lock_file: Option<FileId>,
    pub templates: Vec<FileId>,
    pub recipes: Vec<FileId>,
    pub headers: Headers,
}

impl Project {
    /// A missing `matrix.toml` counts as an empty one.
    pub fn load(files: &dyn Files, diagnostics: &mut Diagnostics) -> Self {
        let project = Self::load_of_any_age(files, diagnostics);
        project
            .config
            .version_mismatch()
            .into_iter()
            .for_each(|fault| diagnostics.push(fault));
        project
    }

    /// Also one that requires an earlier version.
    pub fn load_of_any_age(files: &dyn Files, diagnostics: &mut Diagnostics) -> Self {
        let mut project = Self::default();
        let loaded = project.read_all(files, diagnostics);
        diagnostics.take(loaded);
        project
    }

    fn read_all(&mut self, files: &dyn Files, diagnostics: &mut Diagnostics) -> Outcome<()> {
        if let Some(source) = files.source(config::FILE_NAME)? {
            let file = self.sources.add(source);
            self.config = Config::read(&self.sources[file].text, file, diagnostics)?;
            self.config_file = Some(file);
        }
        if let Some(source) = files.source(lock::FILE_NAME)? {
            let file = self.sources.add(source);
            self.lock = diagnostics
                .take(Lock::read(&self.sources[file].text, file))
                .unwrap_or_default();
            self.lock_file = Some(file);
        }
        self.check_workflows_folder(files.location())?;
        self.headers = Headers::new(files.location(), &self.config.folders.workflows);
        let folder = self.config.folders.templates.clone();
        self.templates = self.read_folder(files, &folder, diagnostics)?;
        self.recipes = self.read_folder(files, &format!("{folder}/recipes"), diagnostics)?;
        Ok(())
    }

    fn check_workflows_folder(&self, location: &[String]) -> Outcome<()> {
        let (Some(setting), folder) = (
            self.config.written.get("workflows"),
            &self.config.folders.workflows,
        ) else {
            return Ok(());
        };
        let climbed = folder.split('/').take_while(|part| *part == "..").count();
        let Some(reached) = location.len().checked_sub(climbed) else {
            return Err(error("`workflows` leads out of the repository")
                .at(setting.span)
                .help(format!(
                    "the repository's own folder is `{}`",
                    top_workflows_folder(location)
                )));
        };
        match location.get(reached).zip(folder.split('/').nth(climbed)) {
            Some((left, entered)) if left.eq_ignore_ascii_case(entered) => Err(error(format!(
                "`workflows` leaves `{left}` only to enter it again"
            ))
            .at(setting.span)
            .help("write the direct path")),
            _ => Ok(()),
        }
    }

    fn read_folder(
        &mut self,
        files: &dyn Files,
        folder: &str,
        diagnostics: &mut Diagnostics,
    ) -> Outcome<Vec<FileId>> {
        let paths = files.yaml_paths(folder)?;
        // Passing over a broken link would count as deleting the template, and remove its workflow.
        let read = |path: &String| {
            files.source(path)?.ok_or_else(|| {
                error(format!(
                    "cannot read {path}: it is a broken link, or its name is not UTF-8"
                ))
            })
        };
        Ok(paths
            .iter()
            .filter_map(|path| Some(self.sources.add(diagnostics.take(read(path))?)))
            .collect())
    }
}
