//! All of a repository's workflows: those that the sources make, and those that people wrote.

use super::files::Files;
use super::load::Project;
use crate::catalogue::lookup::Catalogue;
use crate::syntax::source::FileId;
use crate::workflow::file::Workflow;
use crate::workflow::header::Author;
use crate::workflow::inventory::{self, Check};
use crate::workflow::single_job::Detail;

/// The checks of all of them, by name and runner. The written workflows join the `generated` ones.
pub fn checks<'a>(
    files: &dyn Files,
    project: &mut Project,
    generated: &'a mut Vec<Workflow>,
    catalogue: &Catalogue,
) -> Vec<Check<'a>> {
    generated.extend(written_workflows(files, project));
    inventory::checks(generated, catalogue, Detail::NameAndRunner)
}

/// Those in the project's folder of workflows that it does not generate. One that cannot be read is passed over.
/// Their texts join the project's sources.
fn written_workflows(files: &dyn Files, project: &mut Project) -> Vec<Workflow> {
    let paths = files
        .yaml_paths(&project.config.folders.workflows)
        .unwrap_or_default();
    let sources = paths.iter().filter_map(|path| files.source(path).ok()?);
    let is_ours = |source: &_| {
        project.config_file.is_some()
            && matches!(project.headers.author(source), Author::ThisProject { .. })
    };
    let written: Vec<_> = sources.filter(|source| !is_ours(source)).collect();
    let added: Vec<FileId> = written
        .into_iter()
        .map(|source| project.sources.add(source))
        .collect();
    added
        .into_iter()
        .filter_map(|file| Workflow::read(&project.sources[file], file).ok())
        .collect()
}
