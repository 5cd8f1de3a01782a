//! Questions to git: a project's files at a revision, and what it holds of one file.

use std::cell::{OnceCell, RefCell};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Outcome, error};
use crate::ordered::IndexMap;
use crate::project::files::{Files, check_size};
use crate::syntax::source::normalized;
use crate::workflow::header::from_top;

/// The object of each file in a folder, by name.
type Listing = IndexMap<String, String>;

pub struct Revision<'a> {
    root: &'a Path,
    location: &'a [String],
    /// `None` before the first commit.
    commit: Option<String>,
    listings: RefCell<FxHashMap<String, Rc<Listing>>>,
    objects: RefCell<Objects>,
}

impl<'a> Revision<'a> {
    pub fn open(root: &'a Path, location: &'a [String], name: &str) -> Outcome<Self> {
        let commit = match git(
            root,
            &[
                "rev-parse",
                "--verify",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ],
        ) {
            Ok(commit) => Some(commit.trim().to_owned()),
            Err(_) if name == "HEAD" && git(root, &["symbolic-ref", "HEAD"]).is_ok() => None,
            Err(fault) => {
                return Err(error(format!("git cannot find the revision `{name}`"))
                    .note(fault.to_string())
                    .help("name a commit, branch or tag that this clone has"));
            }
        };
        let objects =
            Objects::start(root).map_err(|fault| error(format!("cannot run git: {fault}")))?;
        Ok(Self {
            root,
            location,
            commit,
            listings: RefCell::default(),
            objects: objects.into(),
        })
    }

    fn listing(&self, folder: &str) -> io::Result<Rc<Listing>> {
        if let Some(known) = self.listings.borrow().get(folder) {
            return Ok(known.clone());
        }
        self.list_ahead(&[folder])?;
        Ok(self.listings.borrow()[folder].clone())
    }

    /// Lists several folders with one process, which is what takes the time.
    pub fn list_ahead(&self, folders: &[&str]) -> io::Result<()> {
        let patterns: Vec<String> = folders.iter().map(|folder| format!("{folder}/")).collect();
        let mut lines = String::new();
        if let Some(commit) = &self.commit {
            let mut arguments = vec!["ls-tree", "-z", commit, "--"];
            arguments.extend(patterns.iter().map(String::as_str));
            lines = git(self.root, &arguments)?;
        }
        for &folder in folders {
            let file = |line: &str| {
                let (about, path) = line.split_once('\t')?;
                let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
                let object = about.split_once(" blob ").filter(|_| parent == folder)?.1;
                Some((name.to_owned(), object.to_owned()))
            };
            let listing = Rc::new(lines.split('\0').filter_map(file).collect());
            self.listings
                .borrow_mut()
                .insert(folder.to_owned(), listing);
        }
        Ok(())
    }
}

/// Whether a sparse checkout leaves the file out.
pub fn is_skipped(root: &Path, path: &str) -> bool {
    git(root, &["ls-files", "-t", "--", path]).is_ok_and(|listing| listing.starts_with("S "))
}

/// What git holds of a project's files. Git is started at the first question.
pub struct History<'a> {
    root: &'a Path,
    location: &'a [String],
    objects: OnceCell<Option<RefCell<Objects>>>,
}

impl<'a> History<'a> {
    pub fn new(root: &'a Path, location: &'a [String]) -> Self {
        Self {
            root,
            location,
            objects: OnceCell::new(),
        }
    }

    /// The file at a revision, with line ends normalized. `:0` is the index, and `:1` to `:3` are the sides of a merge
    /// conflict.
    pub fn version(&self, path: &str, revision: &str) -> Option<String> {
        let start = || Objects::start(self.root).ok().map(RefCell::new);
        let mut objects = self.objects.get_or_init(start).as_ref()?.borrow_mut();
        Some(normalized(
            &objects.text(&format!("{revision}:./{path}")).ok()?,
        ))
    }

    /// Those of the files in which the last commit to add or remove the text did so.
    pub fn last_to_change<'p>(&self, text: &str, paths: &[&'p str]) -> Vec<&'p str> {
        // The settings keep a user's own from changing the listing.
        let settings = [
            "-c",
            "diff.relative=false",
            "-c",
            "log.showSignature=false",
            "-c",
            "log.showRoot=true",
        ];
        let search = [
            "log",
            "-1",
            "--format=",
            "--name-only",
            "--no-renames",
            "-z",
            "-S",
            text,
            "--",
        ];
        let changed = git(self.root, &[&settings[..], &search, paths].concat()).unwrap_or_default();
        let is_changed = |path: &&str| {
            changed
                .split('\0')
                .any(|name| name == from_top(self.location, path))
        };
        paths.iter().copied().filter(is_changed).collect()
    }
}

fn git(root: &Path, arguments: &[&str]) -> io::Result<String> {
    let output = Command::new("git")
        .current_dir(root)
        .arg("--literal-pathspecs")
        .args(arguments)
        .output()?;
    if !output.status.success() {
        return Err(io::Error::other(
            String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// One git process for all the files, since starting one takes longer than rendering a template.
struct Objects {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Objects {
    fn start(root: &Path) -> io::Result<Self> {
        let mut process = Command::new("git")
            .current_dir(root)
            .args(["cat-file", "--batch=%(objectsize)"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (requests, replies) = process
            .stdin
            .take()
            .zip(process.stdout.take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            process,
            requests,
            replies: BufReader::new(replies),
        })
    }

    fn text(&mut self, object: &str) -> io::Result<String> {
        // One answer for each line of the question would give every later question the wrong one.
        if object.contains('\n') {
            return Err(io::Error::other("its name has a line break"));
        }
        self.requests.write_all(format!("{object}\n").as_bytes())?;
        let mut heading = String::new();
        self.replies.read_line(&mut heading)?;
        let size: usize = heading
            .trim()
            .parse()
            .map_err(|_| io::Error::other("this clone does not have it"))?;
        if let Err(fault) = check_size(size as u64) {
            io::copy(
                &mut self.replies.by_ref().take(size as u64 + 1),
                &mut io::sink(),
            )?;
            return Err(fault);
        }
        // A newline follows the content.
        let mut bytes = vec![0; size + 1];
        self.replies.read_exact(&mut bytes)?;
        bytes.pop();
        String::from_utf8(bytes).map_err(io::Error::other)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Files for Revision<'_> {
    fn read(&self, path: &str) -> io::Result<Option<String>> {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        self.listing(folder)?
            .get(name)
            .map(|object| self.objects.borrow_mut().text(object))
            .transpose()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(self.listing(folder)?.keys().cloned().collect())
    }

    fn location(&self) -> &[String] {
        self.location
    }
}
