//! Ids for the jobs that expansion makes.

use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::digest::Digest;
use crate::limits::github::ID_LENGTH;
use crate::matrix::shortened;

/// Hands out the ids of one workflow. Where two jobs want one id, both get a hash, so order decides nothing.
pub struct JobIds {
    wishes: FxHashMap<String, usize>,
    has_clash: bool,
    made_up: FxHashSet<String>,
}

impl JobIds {
    pub fn with_capacity(jobs: usize) -> Self {
        Self {
            wishes: FxHashMap::with_capacity_and_hasher(jobs, FxBuildHasher),
            has_clash: false,
            made_up: FxHashSet::default(),
        }
    }

    /// Every id must be announced before the first is claimed. That includes the template's own.
    pub fn announce(&mut self, mut id: String) {
        id.make_ascii_lowercase();
        let count = self.wishes.entry(id).or_default();
        *count += 1;
        self.has_clash |= *count > 1;
    }

    /// What a cell's job is called unless that clashes or is too long.
    pub fn of_cell(job: &str, cell: &str) -> String {
        [job, "-", cell].concat()
    }

    pub fn for_cell(&mut self, job: &str, cell: &str) -> Rc<str> {
        let wish = Self::of_cell(job, cell);
        let is_alone = !self.has_clash || self.wishes.get(&wish.to_ascii_lowercase()) == Some(&1);
        if is_alone && wish.len() <= ID_LENGTH {
            return wish.into();
        }
        let mut digest = Digest::new();
        self.first_free(|_| shortened(&wish, ID_LENGTH, digest.text(job).text(cell)))
    }

    /// For one of several compact jobs: named for what its cells share, and numbered if that is not enough.
    pub fn for_group(&mut self, job: &str, shared: &str) -> Rc<str> {
        self.first_free(|attempt| {
            let number = if attempt > 1 || shared.is_empty() {
                attempt.to_string()
            } else {
                String::new()
            };
            let wish = [job, shared, &number]
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("-");
            if wish.len() <= ID_LENGTH {
                wish
            } else {
                shortened(&wish, ID_LENGTH, Digest::new().text(&wish))
            }
        })
    }

    fn first_free(&mut self, mut candidate: impl FnMut(usize) -> String) -> Rc<str> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            let id = candidate(attempt);
            let key = id.to_ascii_lowercase();
            if !self.wishes.contains_key(&key) && self.made_up.insert(key) {
                return id.into();
            }
        }
    }
}
