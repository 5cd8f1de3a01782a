//! The project's folder: finding it, reading from it, and changing it safely.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::git;
use crate::config;
use crate::diagnostic::{Diagnostic, Outcome, error};
use crate::project::files::{Files, check_size};
use crate::workflow::header::from_top;

#[derive(Clone)]
pub struct Disk {
    /// Canonical.
    root: PathBuf,
    /// What paths on the command line are relative to.
    pub start: PathBuf,
    /// The folders from the top of the repository down to `root`. Empty outside a repository.
    location: Vec<String>,
}

pub enum Change<'a> {
    /// A generated file. It can be made again, so it is not worth waiting for the disk.
    Generate(&'a str),
    /// A source that must not exist yet.
    Create(&'a str),
    /// A source that may.
    Save(&'a str),
    Remove,
}

impl Disk {
    /// With `may_be_new`, a repository without `matrix.toml` will do.
    pub fn find(directory: Option<&Path>, may_be_new: bool) -> Outcome<Self> {
        let given = directory.unwrap_or(Path::new("."));
        let start = given.canonicalize().map_err(|fault| {
            error(format!(
                "cannot open the folder {}: {fault}",
                given.display()
            ))
        })?;
        let root = if directory.is_none() {
            top_above(&start, may_be_new)
        } else {
            &start
        }
        .to_owned();
        if !may_be_new && !has(&root, config::FILE_NAME) {
            let place = if directory.is_some() {
                format!("in {}", given.display())
            } else {
                "here or in a folder above".to_owned()
            };
            return Err(error(format!("there is no {} {place}", config::FILE_NAME))
                .help("`matrixgen init` starts one, and `matrixgen import` makes one from existing workflows"));
        }
        Ok(Self::at(root, start))
    }

    /// The project or repository that a canonical folder is in, or else that folder.
    pub fn around(folder: PathBuf) -> Self {
        Self::at(top_above(&folder, true).to_owned(), folder)
    }

    fn at(root: PathBuf, start: PathBuf) -> Self {
        let below_top = root
            .ancestors()
            .find(|folder| has(folder, ".git"))
            .and_then(|top| root.strip_prefix(top).ok());
        let location = below_top
            .into_iter()
            .flatten()
            .map(|part| part.to_string_lossy().into_owned())
            .collect();
        Self {
            root,
            start,
            location,
        }
    }

    /// The top of the repository, or else the project's folder.
    pub fn top(&self) -> &Path {
        self.root
            .ancestors()
            .nth(self.location.len())
            .unwrap_or(&self.root)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Part by part, since Windows takes no `/` in a canonical path.
    pub fn path(&self, relative: &str) -> PathBuf {
        from_top(&self.location, relative)
            .split('/')
            .fold(self.top().to_owned(), |path, part| path.join(part))
    }

    /// Where a path really leads, which must be inside the project or, if it names a folder above that, the repository.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let existing = path
            .ancestors()
            .find(|ancestor| ancestor.symlink_metadata().is_ok())
            .unwrap_or(&self.root);
        let mut resolved = existing.canonicalize()?;
        resolved.extend(path.strip_prefix(existing).unwrap_or(path));
        let bound = if path.starts_with(&self.root) {
            &self.root
        } else {
            self.top()
        };
        if !resolved.starts_with(bound) || resolved.starts_with(self.top().join(".git")) {
            return Err(io::Error::other("a symbolic link leads out of the project"));
        }
        Ok(resolved)
    }

    /// Every new text is written beside its file first, and only then are they renamed into place, in order.
    /// So a failure or a kill leaves each file whole, and a full disk leaves all as they were.
    pub fn apply(&self, changes: &[(&str, Change)]) -> Outcome<()> {
        let failure = |path: &str, change: &Change, fault: io::Error| -> Diagnostic {
            error(format!(
                "cannot {} {path}: {fault}",
                if matches!(change, Change::Remove) {
                    "remove"
                } else {
                    "write"
                }
            ))
        };
        let staged = changes.iter().map(|(path, change)| {
            self.stage(path, change)
                .map_err(|fault| failure(path, change, fault))
        });
        for ((path, change), (target, temporary)) in
            changes.iter().zip(staged.collect::<Outcome<Vec<_>>>()?)
        {
            let done = match temporary {
                Some(temporary) if matches!(change, Change::Create(_)) => temporary
                    .persist_noclobber(target)
                    .map_err(|fault| fault.error),
                Some(temporary) => temporary.persist(target).map_err(|fault| fault.error),
                // Another run may have been quicker.
                None => fs::remove_file(target).or_else(|fault| {
                    if fault.kind() == ErrorKind::NotFound {
                        Ok(())
                    } else {
                        Err(fault)
                    }
                }),
            };
            done.map_err(|fault| failure(path, change, fault))?;
        }
        Ok(())
    }

    fn stage(
        &self,
        path: &str,
        change: &Change,
    ) -> io::Result<(PathBuf, Option<tempfile::TempPath>)> {
        let path = self.path(path);
        let (Change::Generate(text) | Change::Create(text) | Change::Save(text)) = change else {
            return Ok((
                self.resolve(path.parent().unwrap_or(&self.root))?
                    .join(path.file_name().unwrap_or_default()),
                None,
            ));
        };
        let target = self.resolve(&path)?;
        let folder = target.parent().unwrap_or(&self.root);
        fs::create_dir_all(folder)?;
        let mut temporary: NamedTempFile = tempfile::Builder::new()
            .prefix(".matrixgen-")
            .make_in(folder, |temporary_path| File::create_new(temporary_path))?;
        let file = temporary.as_file_mut();
        file.write_all(text.as_bytes())?;
        if let Ok(existing) = fs::metadata(&target) {
            file.set_permissions(existing.permissions())?;
        }
        if !matches!(change, Change::Generate(_)) {
            file.sync_all()?;
        }
        Ok((target, Some(temporary.into_temp_path())))
    }
}

fn has(folder: &Path, name: &str) -> bool {
    folder.join(name).symlink_metadata().is_ok()
}

/// The search stops at the top of a repository, so that one inside another never changes the outer.
fn top_above(start: &Path, may_be_new: bool) -> &Path {
    let is_top = |folder: &&Path| {
        has(folder, config::FILE_NAME)
            || has(folder, ".git")
            || (may_be_new && has(folder, ".github"))
    };
    start.ancestors().find(is_top).unwrap_or(start)
}

/// `None` if there is no such file.
pub fn read_file(path: &Path) -> io::Result<Option<String>> {
    let Some(metadata) = unless_absent(fs::metadata(path))? else {
        return Ok(None);
    };
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    check_size(metadata.len())?;
    match fs::read_to_string(path) {
        Err(fault) if fault.kind() == ErrorKind::InvalidData => Err(io::Error::other(
            "it is not UTF-8; save it in that encoding",
        )),
        read => read.map(Some),
    }
}

fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(fault) if fault.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Option<String>> {
        read_file(&self.path(path))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in unless_absent(fs::read_dir(self.path(folder)))?
            .into_iter()
            .flatten()
        {
            let entry = entry?;
            names.extend(
                (!entry.file_type()?.is_dir())
                    .then(|| entry.file_name().to_string_lossy().into_owned()),
            );
        }
        Ok(names)
    }

    fn location(&self) -> &[String] {
        &self.location
    }

    fn is_withheld(&self, path: &str) -> bool {
        git::is_skipped(&self.root, path)
    }
}
