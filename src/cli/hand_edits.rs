//! Tells a hand edit of a generated file from matrixgen's own output, and keeps a copy before it is replaced.
//!
//! Digests of what was written on this machine are kept out of the committed files, where every merge would conflict
//! on them.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::disk::Disk;
use super::git::History;
use crate::diagnostic::{Outcome, error};
use crate::digest::Digest;
use crate::project::files::Files;

const DIGEST_DIGITS: usize = 16;
/// Past this the record's older half is dropped.
const MOST_RECORD_BYTES: u64 = 1 << 16;
const CONFLICT_MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

pub struct EditKeeper<'a> {
    disk: &'a Disk,
    folder: PathBuf,
    is_in_git_folder: bool,
    history: History<'a>,
}

fn digest(text: &str) -> String {
    Digest::new().text(text).hex(DIGEST_DIGITS)
}

impl<'a> EditKeeper<'a> {
    /// In a linked worktree or a submodule, git's own folder lies outside, where nothing may be written.
    pub fn new(disk: &'a Disk) -> Self {
        let git_folder = disk.top().join(".git");
        let is_in_git_folder = git_folder
            .symlink_metadata()
            .is_ok_and(|entry| entry.is_dir());
        let folder = if is_in_git_folder {
            git_folder.join("matrixgen")
        } else {
            disk.root().join(".matrixgen")
        };
        Self {
            disk,
            folder,
            is_in_git_folder,
            history: History::new(disk.root(), disk.location()),
        }
    }

    /// A repository can bring a link by either name, to have something outside it written.
    fn open(&self, name: &str) -> io::Result<fs::File> {
        let path = self.folder.join(name);
        if self.folder.is_symlink() || path.is_symlink() {
            return Err(io::Error::other("it is a symbolic link"));
        }
        if fs::create_dir(&self.folder).is_ok() && !self.is_in_git_folder {
            fs::write(self.folder.join(".gitignore"), "*\n")?;
        }
        fs::OpenOptions::new().create(true).append(true).open(path)
    }

    fn record(&self) -> String {
        fs::read_to_string(self.folder.join("written")).unwrap_or_default()
    }

    /// A failure is passed over: it only costs a needless copy later.
    pub fn note_written<'t>(&self, texts: impl Iterator<Item = &'t str>) {
        let mut lines: String = texts.map(|text| digest(text) + "\n").collect();
        let Some(mut file) = (!lines.is_empty())
            .then(|| self.open("written").ok())
            .flatten()
        else {
            return;
        };
        if file
            .metadata()
            .is_ok_and(|metadata| metadata.len() > MOST_RECORD_BYTES)
        {
            let record = self.record();
            lines.insert_str(0, &record[record.ceil_char_boundary(record.len() / 2)..]);
            let _ = file.set_len(0);
        }
        let _ = file.write_all(lines.as_bytes());
    }

    pub fn was_written_here(&self, text: &str) -> bool {
        self.record().contains(&digest(text))
    }

    /// Copies a file's text unless it can be had again, and says where to.
    pub fn keep(&self, path: &str, text: &str, replacement: &str) -> Outcome<Option<String>> {
        if self.was_written_here(text) || self.is_in_git(path, text, replacement) {
            return Ok(None);
        }
        let name = format!(
            "edited-{}-{}",
            &digest(text)[..6],
            path.rsplit('/').next().unwrap_or(path)
        );
        let copy = self.folder.join(&name);
        let shown = copy
            .strip_prefix(&self.disk.start)
            .unwrap_or(&copy)
            .display()
            .to_string();
        let write = |mut file: fs::File| {
            // A run that was killed may have left part of it.
            if fs::read(&copy)? != text.as_bytes() {
                fs::write(&copy, text)?;
            }
            file.flush().and_then(|()| file.sync_all())
        };
        match self.open(&name).and_then(write) {
            Ok(()) => Ok(Some(shown)),
            Err(fault) => Err(error(format!(
                "{path} has been edited by hand, and cannot be copied to {shown}: {fault}"
            ))
            .help("move the edit to the template, and delete the generated file")),
        }
    }

    fn is_in_git(&self, path: &str, text: &str, replacement: &str) -> bool {
        let version = |revision: &&str| self.history.version(path, revision);
        if [":0", "HEAD", "ORIG_HEAD", "stash"]
            .iter()
            .filter_map(version)
            .any(|held| held == text)
        {
            return true;
        }
        // During a merge conflict the file mixes the sides, with markers or already without.
        let sides: Vec<String> = [":1", ":2", ":3"].iter().filter_map(version).collect();
        let held: FxHashSet<&str> = sides
            .iter()
            .flat_map(|side| side.lines())
            .chain(replacement.lines())
            .collect();
        let is_marker = |line: &str| {
            CONFLICT_MARKERS
                .iter()
                .any(|marker| line.starts_with(marker))
        };
        !sides.is_empty()
            && text
                .lines()
                .all(|line| held.contains(line) || is_marker(line))
    }
}
