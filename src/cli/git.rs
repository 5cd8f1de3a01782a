//! A project's files as they were at a git revision.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Outcome, error};
use crate::ordered::IndexMap;
use crate::project::Files;

/// The object of each file in a folder, by name.
type Listing = IndexMap<String, String>;

pub struct Revision<'a> {
    root: &'a Path,
    commit: String,
    listings: RefCell<FxHashMap<String, Rc<Listing>>>,
    objects: RefCell<Objects>,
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
        let objects = Objects::start(root).map_err(|fault| error(format!("cannot run git: {fault}")))?;
        Ok(Self { root, commit: commit.trim().to_owned(), listings: RefCell::default(), objects: objects.into() })
    }

    fn listing(&self, folder: &str) -> io::Result<Rc<Listing>> {
        if let Some(known) = self.listings.borrow().get(folder) {
            return Ok(known.clone());
        }
        let lines =
            git(self.root, &["--literal-pathspecs", "ls-tree", "-z", &self.commit, "--", &format!("{folder}/")])?;
        let file = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            Some((path.rsplit('/').next()?.to_owned(), about.split_once(" blob ")?.1.to_owned()))
        };
        let listing: Rc<Listing> = Rc::new(lines.split('\0').filter_map(file).collect());
        self.listings.borrow_mut().insert(folder.to_owned(), listing.clone());
        Ok(listing)
    }
}

fn git(root: &Path, arguments: &[&str]) -> io::Result<String> {
    let output = Command::new("git").current_dir(root).args(arguments).output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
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
            .spawn()?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, requests, replies: BufReader::new(replies) })
    }

    fn text(&mut self, object: &str) -> io::Result<String> {
        self.requests.write_all(format!("{object}\n").as_bytes())?;
        let mut heading = String::new();
        self.replies.read_line(&mut heading)?;
        let size: usize = heading.trim().parse().map_err(|_| io::Error::other("this clone does not have it"))?;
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
        self.listing(folder)?.get(name).map(|object| self.objects.borrow_mut().text(object)).transpose()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(self.listing(folder)?.keys().cloned().collect())
    }
}
