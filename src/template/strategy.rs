//! A template job's `strategy`, with the keys that matrixgen adds to it.

use super::matching::Matching;
use super::resources::Resources;
use crate::diagnostic::{Outcome, error, nearest};
use crate::matrix::Matrix;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};

#[derive(Default)]
pub struct Strategy<'a> {
    /// Set when `matrix` is a name.
    pub matrix: Option<&'a Matrix>,
    pub matrix_span: Span,
    pub is_compact: bool,
    pub matching: Option<Matching>,
    /// The keys that GitHub knows, as written.
    pub native: Map,
}

impl<'a> Strategy<'a> {
    /// `None` if its matrix has a mistake, which has been reported.
    pub fn read(node: Option<&Node>, resources: &Resources<'a>) -> Outcome<Option<Self>> {
        let Some(map) = node.and_then(|node| node.as_map()) else {
            return Ok(Some(Self::default()));
        };
        const OURS: [&str; 2] = ["match", "compact"];
        const ALL: [&str; 5] = ["matrix", "fail-fast", "max-parallel", "match", "compact"];
        if let Some(entry) = map
            .iter()
            .find(|entry| !ALL.contains(&&*entry.key) && nearest(&entry.key, &ALL).is_some())
        {
            return Err(entry.unknown("`strategy`", ALL));
        }
        let mut strategy = Self {
            is_compact: map
                .get("compact")
                .map_or(Ok(false), |compact| compact.expect_bool("`compact`"))?,
            matching: map.get("match").map(Matching::read).transpose()?,
            native: Map(map
                .iter()
                .filter(|entry| !OURS.contains(&&*entry.key))
                .cloned()
                .collect()),
            ..Self::default()
        };
        let Some(name) = map
            .get("matrix")
            .filter(|name| !name.is_collection() && !name.has_expression())
        else {
            return match map.entry("compact").filter(|_| strategy.is_compact) {
                Some(compact) => Err(error(
                    "`compact` needs `matrix` to be the name of a matrix in matrix.toml",
                )
                .at(compact.key_span)),
                None => Ok(Some(strategy)),
            };
        };
        let Some(matrix) = resources
            .matrices
            .find(&name.to_text())
            .map_err(|fault| fault.at(name.span))?
        else {
            return Ok(None);
        };
        (strategy.matrix, strategy.matrix_span) = (Some(matrix), name.span);
        match strategy.coordination().filter(|_| !strategy.is_compact) {
            Some(entry) => Err(error(format!("`{}` needs `compact: true`", entry.key))
                .at(entry.key_span)
                .note("separate jobs cannot cancel or wait for each other")
                .help("add `compact: true` to this `strategy`, or remove the key")),
            None => Ok(Some(strategy)),
        }
    }

    /// The key that makes cells depend on each other, which only one native matrix can do.
    pub fn coordination(&self) -> Option<&Entry> {
        let fail_fast = self
            .native
            .entry("fail-fast")
            .filter(|entry| entry.node.value != Value::Bool(false));
        fail_fast.or(self.native.entry("max-parallel"))
    }
}
