//! A project's files as they were at a git revision.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::diagnostic::{Outcome, error};
use crate::project::Files;

pub struct Revision<'a> {
    root: &'a Path,
    commit: String,
}

impl<'a> Revision<'a> {
    pub fn open(root: &'a Path, name: &str) -> Outcome<Self> {
        let commit = git(root, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).map_err(
            |fault| {
                error(format!("git cannot find the revision `{name}`"))
                    .note(fault.to_string())
                    .help("name a commit, branch or tag that this clone has")
            },
        )?;
        Ok(Self { root, commit: commit.trim().to_owned() })
    }

    /// The object and name of each file at a path, or in it if it ends with `/`.
    fn files_at(&self, path: &str) -> io::Result<Vec<(String, String)>> {
        let listing = git(self.root, &["--literal-pathspecs", "ls-tree", "-z", &self.commit, "--", path])?;
        let file = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            Some((about.split_once(" blob ")?.1.to_owned(), path.rsplit('/').next()?.to_owned()))
        };
        Ok(listing.split('\0').filter_map(file).collect())
    }
}

fn git(root: &Path, arguments: &[&str]) -> io::Result<String> {
    let output = Command::new("git").current_dir(root).args(arguments).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    String::from_utf8(output.stdout).map_err(io::Error::other)
}

impl Files for Revision<'_> {
    fn read(&self, path: &str) -> io::Result<Option<String>> {
        self.files_at(path)?.first().map(|(object, _)| git(self.root, &["cat-file", "blob", object])).transpose()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(self.files_at(&format!("{folder}/"))?.into_iter().map(|(_, name)| name).collect())
    }
}
