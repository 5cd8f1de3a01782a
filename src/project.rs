//! A whole project: its sources, wherever they are kept, and the workflows that they make.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use crate::catalogue::Catalogue;
use crate::config::{self, Config};
use crate::diagnostic::{Diagnostics, Outcome, error};
use crate::limits;
use crate::matrix::Matrices;
use crate::source::{FileId, Source, Sources, Span};
use crate::workflow::header::Headers;
use crate::workflow::{self, Recipes, Setting, Workflow};

/// Where a project's files come from: the disk, a git revision, or changes that are not yet written.
/// Paths are relative to the project, with `/`.
pub trait Files {
    /// `None` if there is no such file.
    fn read(&self, path: &str) -> io::Result<Option<String>>;

    /// The names of the files directly in a folder, which need not exist.
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;

    /// The folders from the top of the repository down to the project.
    fn location(&self) -> &[String] {
        &[]
    }

    /// Whether the repository has the file, and a sparse checkout leaves it out.
    fn is_withheld(&self, _path: &str) -> bool {
        false
    }

    fn text(&self, path: &str) -> Outcome<Option<String>> {
        let within_limit = |text: String| check_size(text.len() as u64).map(|()| text);
        let text = self.read(path).and_then(|text| text.map(within_limit).transpose());
        text.map_err(|fault| error(format!("cannot read {path}: {fault}")))
    }

    fn source(&self, path: &str) -> Outcome<Option<Source>> {
        Ok(self.text(path)?.map(|text| Source::new(path, text)))
    }

    /// The paths of a folder's YAML files, in order. Hidden files, such as editors' locks, do not count.
    fn yaml_paths(&self, folder: &str) -> Outcome<Vec<String>> {
        let mut names =
            self.list(folder).map_err(|fault| error(format!("cannot read the folder {folder}: {fault}")))?;
        let is_yaml = |extension: &str| ["yml", "yaml"].iter().any(|own| own.eq_ignore_ascii_case(extension));
        names.retain(|name| {
            !name.starts_with('.') && name.rsplit_once('.').is_some_and(|(_, extension)| is_yaml(extension))
        });
        names.sort();
        Ok(names.iter().map(|name| format!("{folder}/{name}")).collect())
    }
}

/// The one folder in which GitHub looks for workflows, from a project at `location`.
pub fn top_workflows_folder(location: &[String]) -> String {
    "../".repeat(location.len()) + ".github/workflows"
}

pub fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > limits::SOURCE_BYTES as u64 {
        return Err(io::Error::other(format!("it is larger than the limit of {} bytes", limits::SOURCE_BYTES)));
    }
    Ok(())
}

/// Texts by path.
pub type FileSet = BTreeMap<String, String>;

impl Files for FileSet {
    fn read(&self, path: &str) -> io::Result<Option<String>> {
        Ok(self.get(path).cloned())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let names = self.keys().filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/'));
        Ok(names.filter(|name| !name.contains('/')).map(str::to_owned).collect())
    }
}

/// Files as they would be after some changes.
pub struct Changed<'a> {
    pub base: &'a dyn Files,
    pub changes: &'a FileSet,
}

impl Files for Changed<'_> {
    fn read(&self, path: &str) -> io::Result<Option<String>> {
        self.changes.get(path).map_or_else(|| self.base.read(path), |text| Ok(Some(text.clone())))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut names = self.base.list(folder)?;
        names.retain(|name| !self.changes.contains_key(&format!("{folder}/{name}")));
        names.extend(self.changes.list(folder)?);
        Ok(names)
    }

    fn location(&self) -> &[String] {
        self.base.location()
    }

    fn is_withheld(&self, path: &str) -> bool {
        self.base.is_withheld(path)
    }
}

/// The sources, read but not yet expanded. What is wrong with them so far is in `diagnostics`.
#[derive(Default)]
pub struct Project {
    pub sources: Sources,
    pub config: Config,
    pub config_file: Option<FileId>,
    pub templates: Vec<FileId>,
    pub recipes: Vec<FileId>,
    pub headers: Headers,
}

/// Complete only if rendering reported no error.
pub struct Rendered {
    pub catalogue: Rc<Catalogue>,
    pub matrices: Matrices,
    pub workflows: Vec<Workflow>,
}

/// A look at sources that may use retired runners, and have every right to.
pub struct Trial {
    pub project: Project,
    pub rendered: Rendered,
    pub diagnostics: Diagnostics,
}

impl Trial {
    pub fn of(files: &dyn Files) -> Self {
        let mut diagnostics = Diagnostics::default();
        let mut project = Project::load(files, &mut diagnostics);
        project.config.allows_any_retired = true;
        let rendered = project.render(&mut diagnostics);
        Self { project, rendered, diagnostics }
    }
}

impl Project {
    /// A missing `matrix.toml` counts as an empty one.
    pub fn load(files: &dyn Files, diagnostics: &mut Diagnostics) -> Self {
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
        self.check_workflows_folder(files.location())?;
        self.headers = Headers::new(files.location(), &self.config.folders.workflows);
        let folder = self.config.folders.templates.clone();
        self.templates = self.read_folder(files, &folder, diagnostics)?;
        self.recipes = self.read_folder(files, &format!("{folder}/recipes"), diagnostics)?;
        Ok(())
    }

    fn check_workflows_folder(&self, location: &[String]) -> Outcome<()> {
        let (Some(setting), folder) = (self.config.written.get("workflows"), &self.config.folders.workflows) else {
            return Ok(());
        };
        let climbed = folder.split('/').take_while(|part| *part == "..").count();
        let Some(reached) = location.len().checked_sub(climbed) else {
            return Err(error("`workflows` leads out of the repository")
                .at(setting.span)
                .help(format!("the repository's own folder is `{}`", top_workflows_folder(location))));
        };
        match location.get(reached).zip(folder.split('/').nth(climbed)) {
            Some((left, entered)) if left.eq_ignore_ascii_case(entered) => {
                Err(error(format!("`workflows` leaves `{left}` only to enter it again"))
                    .at(setting.span)
                    .help("write the direct path"))
            }
            _ => Ok(()),
        }
    }

    fn read_folder(&mut self, files: &dyn Files, folder: &str, diagnostics: &mut Diagnostics) -> Outcome<Vec<FileId>> {
        let paths = files.yaml_paths(folder)?;
        // Passing over a broken link would count as deleting the template, and remove its workflow.
        let read = |path: &String| {
            files
                .source(path)?
                .ok_or_else(|| error(format!("cannot read {path}: it is a broken link, or its name is not UTF-8")))
        };
        Ok(paths.iter().filter_map(|path| Some(self.sources.add(diagnostics.take(read(path))?))).collect())
    }

    /// GitHub only runs files whose ending is in lower case.
    pub fn output_path(&self, template: FileId) -> String {
        let (stem, extension) = self.sources[template].file_name().rsplit_once('.').unwrap_or_default();
        format!("{}/{stem}.{}", self.config.folders.workflows, extension.to_ascii_lowercase())
    }

    pub fn render(&self, diagnostics: &mut Diagnostics) -> Rendered {
        let mut workflows = Vec::new();
        let rendered = self.render_each(diagnostics, |_, render, diagnostics| workflows.extend(render(diagnostics)));
        Rendered { workflows, ..rendered }
    }

    /// Lets the caller decide, template by template, where diagnostics go and what is kept.
    pub fn render_each(
        &self,
        diagnostics: &mut Diagnostics,
        mut visit: impl FnMut(FileId, &dyn Fn(&mut Diagnostics) -> Option<Workflow>, &mut Diagnostics),
    ) -> Rendered {
        let catalogue = Rc::new(Catalogue::new(&self.config, diagnostics));
        let matrices = Matrices::build(&self.config, &catalogue, diagnostics);
        let recipes = Recipes::new(&self.sources, &self.recipes);
        let setting = Setting {
            sources: &self.sources,
            catalogue: &catalogue,
            matrices: &matrices,
            recipes: &recipes,
            headers: &self.headers,
        };
        let mut outputs = rustc_hash::FxHashMap::default();
        for &file in &self.templates {
            let path = self.output_path(file);
            if let Some(other) = outputs.insert(path.to_lowercase(), file) {
                let fault = error(format!(
                    "this template's name differs from {} only in letter case",
                    self.sources[other].path
                ));
                diagnostics
                    .push(fault.at(Span::new(file, 0..0)).help("rename one: on macOS and Windows they are one file"));
            }
            visit(file, &|diagnostics| workflow::render(file, path.clone(), &setting, diagnostics), diagnostics);
        }
        Rendered { catalogue, matrices, workflows: Vec::new() }
    }
}
