//! `list`, `explain` and `diff`, which write no file.

use super::args::Format;
use super::git::Revision;
use super::session::Session;
use super::stop::Finished;
use crate::commands::diff::{self, Medium};
use crate::commands::explain::cells::{self, Term};
use crate::commands::explain::checks::explain as explain_checks;
use crate::commands::list::{graph, grid, listing};
use crate::config::Folders;
use crate::config::lock::Lock;
use crate::diagnostic::{Diagnostics, error};
use crate::matrix::{Matrices, Matrix};
use crate::project::everything;
use crate::project::files::Files;
use crate::project::load::Project;
use crate::project::render::Trial;
use crate::syntax::source::FileId;
use crate::workflow::file::Workflow;
use crate::workflow::header::Author;
use crate::workflow::selection::{no_such_check, select};
use crate::workflow::single_job::Detail;
use crate::workflow::{changes, inventory};

pub fn list(session: &Session, format: Format, only: Option<&str>) -> Finished {
    let (project, rendered) = &session.render(&session.disk)?;
    let matrices: Vec<&Matrix> = match only {
        Some(name) => session
            .take(rendered.matrices.find(name), &project.sources)?
            .into_iter()
            .collect(),
        None => rendered.matrices.0.values().flatten().collect(),
    };
    let mut checks = inventory::checks(
        &rendered.workflows,
        &rendered.catalogue,
        Detail::NameAndRunner,
    );
    checks.retain(|check| {
        only.is_none()
            || matrices
                .iter()
                .any(|matrix| check.job.origin.matrix.as_ref() == Some(&matrix.name))
    });
    let console = session.console;
    let is_sampled = matrices.iter().any(|matrix| matrix.sample.is_some());
    let fresh = (is_sampled
        && project.lock_file.is_some()
        && !matches!(format, Format::Mermaid | Format::Include))
    .then(|| {
        Matrices::build(
            &project.config,
            &Lock::default(),
            &rendered.catalogue,
            &mut Diagnostics::default(),
        )
    });
    let fresh = fresh.as_ref().unwrap_or(&rendered.matrices);
    match (format, &matrices[..]) {
        (Format::Table, _) => console.show(&listing::table(&checks, &matrices, fresh)),
        (Format::Json, _) => console.json(&listing::json(&checks, &matrices, fresh)),
        (Format::Markdown, _) => console.show(&grid::write(&checks, &matrices, fresh)),
        (Format::Mermaid, _) => console.show(&graph::mermaid(&checks)),
        (Format::Include, [matrix]) => {
            console.json(&session.take(listing::include(matrix), &project.sources)?)
        }
        (Format::Include, _) => console
            .take(Err(error("`--format include` needs `--matrix NAME`")
                .suggest("", rendered.matrices.0.keys()))),
    }
}

/// Works despite mistakes in the sources, since finding their cause is what it is for.
pub fn explain(session: &Session, words: &[String], only: Option<&str>) -> Finished {
    let mut diagnostics = Diagnostics::default();
    let mut project = Project::load(&session.disk, &mut diagnostics);
    let is_readable = !diagnostics.has_errors();
    let mut rendered = project.render(&mut diagnostics);
    if is_readable {
        // A check's name comes first, since it may look like `KEY=VALUE` too.
        let wanted = words.join(" ");
        let terms: Option<Vec<Term>> = words.iter().map(|word| Term::parse(word)).collect();
        let checks = everything::checks(
            &session.disk,
            &mut project,
            &mut rendered.workflows,
            &rendered.catalogue,
        );
        let selected: Vec<_> = select(&checks, &wanted)
            .into_iter()
            .map(|position| &checks[position])
            .collect();
        let text = match terms {
            _ if !selected.is_empty() && only.is_none() => Ok(explain_checks(
                &selected,
                &rendered.catalogue,
                &project.sources,
            )),
            Some(terms) => {
                let known = only.map_or(Ok(None), |name| rendered.matrices.find(name));
                known.and_then(|_| cells::explain(&terms, only, &project, &rendered))
            }
            None => Err(no_such_check(&checks, &wanted)
                .help("to ask about cells, write KEY=VALUE, such as os=macos-15")),
        };
        session
            .console
            .show(&diagnostics.take(text).unwrap_or_default())?;
    }
    session.report(diagnostics, &project.sources)
}

pub fn diff(session: &Session, name: &str) -> Finished {
    let (project, now) = &session.render(&session.disk)?;
    let revision = session.console.take(Revision::open(
        session.disk.root(),
        session.disk.location(),
        name,
    ))?;
    // The folders seldom move. A failure shows when one is read.
    let Folders {
        templates,
        workflows,
        ..
    } = &project.config.folders;
    let _ = revision.list_ahead(&[".", templates, &format!("{templates}/recipes"), workflows]);
    let Trial {
        rendered: mut then,
        diagnostics: faults,
        ..
    } = Trial::unlinted(&revision);
    if faults.has_errors() {
        then.workflows.clear();
    }
    // The files stand in where there were no sources, as before an import, or none that render.
    let paths = session
        .console
        .take(revision.yaml_paths(&project.config.folders.workflows))?;
    let has =
        |workflows: &[Workflow], path: &str| workflows.iter().any(|workflow| workflow.path == path);
    let unrendered = paths
        .iter()
        .filter(|path| !has(&then.workflows, path))
        .filter_map(|path| revision.source(path).ok()?);
    let is_ours = |source: &crate::syntax::source::Source| {
        has(&now.workflows, &source.path)
            || matches!(project.headers.author(source), Author::ThisProject { .. })
    };
    let committed: Vec<Workflow> = unrendered
        .filter(is_ours)
        .filter_map(|source| Workflow::read(&source, FileId::NONE).ok())
        .collect();
    then.workflows.extend(committed);

    let [before, after] = [&then, now]
        .map(|side| inventory::checks(&side.workflows, &side.catalogue, Detail::Everything));
    let changes = changes::compare(&before, &after);
    session
        .console
        .summarize(|| diff::write(&changes, name, Medium::Markdown));
    session
        .console
        .show(&diff::write(&changes, name, Medium::Terminal))
}
