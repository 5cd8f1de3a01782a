//! Where a project's files come from.

use std::collections::BTreeMap;
use std::io;

use crate::diagnostic::{Outcome, error};
use crate::limits;
use crate::syntax::source::Source;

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
        let text = self
            .read(path)
            .and_then(|text| text.map(within_limit).transpose());
        text.map_err(|fault| error(format!("cannot read {path}: {fault}")))
    }

    fn source(&self, path: &str) -> Outcome<Option<Source>> {
        Ok(self.text(path)?.map(|text| Source::new(path, text)))
    }

    /// The paths of a folder's YAML files, in order. Hidden files, such as editors' locks, do not count.
    fn yaml_paths(&self, folder: &str) -> Outcome<Vec<String>> {
        let mut names = self
            .list(folder)
            .map_err(|fault| error(format!("cannot read the folder {folder}: {fault}")))?;
        let is_yaml = |extension: &str| {
            ["yml", "yaml"]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(extension))
        };
        names.retain(|name| {
            !name.starts_with('.')
                && name
                    .rsplit_once('.')
                    .is_some_and(|(_, extension)| is_yaml(extension))
        });
        names.sort();
        Ok(names
            .iter()
            .map(|name| format!("{folder}/{name}"))
            .collect())
    }
}

pub fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > limits::SOURCE_BYTES as u64 {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} bytes",
            limits::SOURCE_BYTES
        )));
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
        let names = self
            .keys()
            .filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/'));
        Ok(names
            .filter(|name| !name.contains('/'))
            .map(str::to_owned)
            .collect())
    }
}

/// Files as they would be after some changes.
pub struct Changed<'a> {
    pub base: &'a dyn Files,
    pub changes: &'a FileSet,
}

impl Files for Changed<'_> {
    fn read(&self, path: &str) -> io::Result<Option<String>> {
        self.changes
            .get(path)
            .map_or_else(|| self.base.read(path), |text| Ok(Some(text.clone())))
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
