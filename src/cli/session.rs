//! What every command on a project is given.

use super::console::Console;
use super::disk::{Change, Disk};
use super::stop::{Finished, Stop};
use crate::diagnostic::{Diagnostics, Outcome};
use crate::project::files::{FileSet, Files};
use crate::project::load::Project;
use crate::project::render::Rendered;
use crate::syntax::source::Sources;

/// A project on disk, and somewhere to report.
pub struct Session<'a> {
    pub disk: Disk,
    pub console: &'a Console,
}

impl Session<'_> {
    /// Prints the diagnostics, and fails if any is an error.
    pub fn report(&self, diagnostics: Diagnostics, sources: &Sources) -> Finished {
        self.console.report(diagnostics, sources, self.disk.root())
    }

    pub fn take<T>(&self, outcome: Outcome<T>, sources: &Sources) -> Finished<T> {
        let mut diagnostics = Diagnostics::default();
        let value = diagnostics.take(outcome);
        self.report(diagnostics, sources)?;
        value.ok_or(Stop::Failed)
    }

    /// Writes changed sources.
    pub fn save(&self, changes: &FileSet) -> Finished {
        let changes: Vec<(&str, Change)> = changes
            .iter()
            .map(|(path, text)| (&**path, Change::Save(text)))
            .collect();
        self.console.take(self.disk.apply(&changes))
    }

    pub fn render(&self, files: &dyn Files) -> Finished<(Project, Rendered)> {
        let mut diagnostics = Diagnostics::default();
        let project = Project::load(files, &mut diagnostics);
        let rendered = project.render(&mut diagnostics);
        self.report(diagnostics, &project.sources)?;
        Ok((project, rendered))
    }
}
