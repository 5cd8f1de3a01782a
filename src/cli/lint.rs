//! `lint`.

use std::path::{Path, PathBuf};

use super::args::LintFormat;
use super::console::Console;
use super::disk::{Disk, read_file};
use super::stop::{Finished, Stop};
use crate::commands::lint::{self, sarif};
use crate::diagnostic::{Diagnostics, Outcome, counted, error};
use crate::ordered::IndexMap;
use crate::project::files::Files;
use crate::syntax::source::{Source, Sources};

/// A project, or a folder without one, and the files of it that were named. `None` for all its workflows.
struct Batch {
    disk: Disk,
    files: Option<Vec<Source>>,
}

/// The project that a folder's files are judged in. Most files that are named share their folder.
struct Home {
    disk: Disk,
    /// From the project's own. `None` for a folder in no project, whose files keep the names that they were given.
    folder: Option<PathBuf>,
}

impl Home {
    fn of(folder: &Path, here: &Disk) -> Self {
        let disk = Disk::around(folder.to_owned());
        let is_in_project = disk.root() == here.root()
            || matches!(disk.read(crate::config::FILE_NAME), Ok(Some(_)));
        match folder.strip_prefix(disk.root()) {
            Ok(below) if is_in_project => Self {
                folder: Some(below.to_owned()),
                disk,
            },
            _ => Self {
                disk: here.clone(),
                folder: None,
            },
        }
    }
}

pub fn run(
    console: &Console,
    directory: Option<&Path>,
    paths: &[PathBuf],
    format: LintFormat,
) -> Finished {
    let here = console.take(Disk::find(directory, true))?;
    let mut unreadable = Diagnostics::default();
    let batches = match paths {
        [] => vec![Batch {
            disk: here,
            files: None,
        }],
        _ => batches(&here, paths, &mut unreadable),
    };
    let mut log = sarif::Log::default();
    log.add(unreadable.errors(), &Sources::default(), &[]);
    let mut outcome = console.report(unreadable, &Sources::default(), Path::new(""));
    let (mut findings, mut workflows, mut remarks) = (0, 0, crate::ordered::IndexSet::default());
    for Batch { disk, files } in batches {
        let report = lint::lint(&disk, files);
        if format == LintFormat::Sarif {
            log.add(
                report.findings.iter().chain(report.failures.errors()),
                &report.sources,
                disk.location(),
            );
        } else {
            console.findings(&report.findings, &report.sources, disk.root())?;
        }
        outcome = outcome.and(console.report(report.failures, &report.sources, disk.root()));
        findings += report.findings.len();
        workflows += report.workflows;
        remarks.extend(report.deprecations);
    }
    if workflows == 0 && outcome.is_ok() {
        return console.take(Err(error("there is no workflow in .github/workflows")
            .help("run it in a repository, or name the files")));
    }
    if format == LintFormat::Sarif {
        console.json(&log.write())?;
    } else if outcome.is_ok() || findings > 0 {
        remarks
            .iter()
            .for_each(|remark| console.say(&format!("note: {remark}")));
        console.say(&format!(
            "{} in {}",
            counted(findings, "finding"),
            counted(workflows, "workflow")
        ));
    }
    outcome.and(if findings == 0 {
        Ok(())
    } else {
        Err(Stop::Unsatisfied)
    })
}

/// Each file is judged with the `matrix.toml` of its own project, which knows its runners and templates.
fn batches(here: &Disk, paths: &[PathBuf], unreadable: &mut Diagnostics) -> Vec<Batch> {
    let mut by_root: IndexMap<PathBuf, Batch> = IndexMap::default();
    let mut homes: IndexMap<PathBuf, Home> = IndexMap::default();
    for path in paths {
        let Some((disk, source)) = unreadable.take(open(here, path, &mut homes)) else {
            continue;
        };
        let files = by_root
            .entry(disk.root().to_owned())
            .or_insert(Batch { disk, files: None })
            .files
            .get_or_insert_default();
        files.extend((!files.iter().any(|earlier| earlier.path == source.path)).then_some(source));
    }
    by_root.into_values().collect()
}

fn open(here: &Disk, given: &Path, homes: &mut IndexMap<PathBuf, Home>) -> Outcome<(Disk, Source)> {
    let failure = |reason: &dyn std::fmt::Display| {
        error(format!("cannot read {}: {reason}", given.display()))
    };
    let path = here.start.join(given);
    let text = read_file(&path)
        .map_err(|fault| failure(&fault))?
        .ok_or_else(|| failure(&"there is no such file"))?;
    let parent = path.parent().unwrap_or(&path);
    if !homes.contains_key(parent) {
        let folder = parent.canonicalize().map_err(|fault| failure(&fault))?;
        homes.insert(parent.to_owned(), Home::of(&folder, here));
    }
    let Home { disk, folder } = &homes[parent];
    let shown = match folder {
        Some(folder) => folder.join(path.file_name().unwrap_or_default()),
        None => given.to_owned(),
    };
    Ok((
        disk.clone(),
        Source::new(
            shown
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/"),
            text,
        ),
    ))
}
