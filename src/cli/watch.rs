//! `generate --watch`.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::session::Session;
use super::stop::Finished;
use super::write;
use crate::config;
use crate::diagnostic::{Diagnostics, error};
use crate::project::load::Project;

/// An editor's save is several events. Generating waits until they have stopped for this long.
const QUIET: Duration = Duration::from_millis(40);

pub fn run(session: &Session, keeps_bumps: bool) -> Finished {
    let (sender, changes) = mpsc::channel();
    let mut watcher = None;
    session.console.say("watching for changes; Ctrl-C stops");
    loop {
        // Folders can be renamed, replaced or set anew, so the watches are too. The old ones last until the new are up.
        let project = Project::load(&session.disk, &mut Diagnostics::default());
        let sources = project
            .config_file
            .iter()
            .chain(&project.templates)
            .chain(&project.recipes);
        let paths = sources.map(|&file| session.disk.path(&project.sources[file].path));
        let link_targets = paths
            .filter(|path| path.is_symlink())
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        match watch(
            session.disk.root(),
            session.disk.path(&project.config.folders.templates),
            link_targets,
            sender.clone(),
        ) {
            Ok(new) => watcher = Some(new),
            Err(fault) if watcher.is_none() => session
                .console
                .take(Err(error(format!("cannot watch for changes: {fault}"))))?,
            Err(_) => {}
        }
        // Mistakes have been shown, and the next save may mend them.
        let _ = session
            .render(&session.disk)
            .and_then(|(project, rendered)| {
                write::write(session, &project, &rendered, keeps_bumps)
            });
        let _ = changes.recv();
        while changes.recv_timeout(QUIET).is_ok() {}
    }
}

/// Watches folders, not files: an editor that saves by renaming replaces the file.
fn watch(
    root: &Path,
    templates: PathBuf,
    mut files: Vec<PathBuf>,
    changed: Sender<()>,
) -> notify::Result<RecommendedWatcher> {
    let mut folders: Vec<PathBuf> = files
        .iter()
        .filter_map(|file| Some(file.parent()?.to_owned()))
        .collect();
    folders.extend(
        templates
            .ancestors()
            .take_while(|folder| folder.starts_with(root))
            .map(Path::to_owned),
    );
    files.extend([config::FILE_NAME, config::lock::FILE_NAME].map(|name| root.join(name)));
    let below = templates.clone();
    let is_yaml = |path: &Path| {
        path.extension().is_none_or(|extension| {
            extension.eq_ignore_ascii_case("yml") || extension.eq_ignore_ascii_case("yaml")
        })
    };
    let is_source = move |path: &PathBuf| {
        files.contains(path)
            || below.starts_with(path)
            || (path.starts_with(&below) && is_yaml(path))
    };
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if event.is_ok_and(|event| {
            event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(&is_source))
        }) {
            let _ = changed.send(());
        }
    })?;
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        watcher.watch(
            folder,
            if *folder == templates {
                RecursiveMode::Recursive
            } else {
                RecursiveMode::NonRecursive
            },
        )?;
    }
    Ok(watcher)
}
