//! Finds few, cheap rows that together hold every tuple of values that any allowed row holds.
//!
//! A greedy cover is shrunk by removing a row and repairing what that uncovers, until the lower bound is met or
//! the steps run out. The same repair then trades dear rows for cheap ones. Only integers, a generator of our own
//! and counted steps decide the result, so it is the same everywhere.

mod search;
mod tuples;

use self::search::Search;
use self::tuples::Tuples;

/// The price of a combination that is not a cell.
pub const ABSENT: u32 = 0;

/// A key whose values are to be covered. The keys of platform rows share a dimension, and so vary together.
pub struct Factor {
    pub dimension: usize,
    /// For each choice along the dimension.
    pub level_of: Vec<usize>,
    pub levels: usize,
}

pub struct Problem {
    /// How many choices each has. A row is a position in their product, the last varying fastest.
    pub dimensions: Vec<usize>,
    pub factors: Vec<Factor>,
    /// For each row.
    pub prices: Vec<u32>,
    pub kept: Vec<usize>,
    /// Cells from outside the product that run anyway, as levels where they have one.
    pub outside_rows: Vec<Vec<Option<usize>>>,
    pub strength: usize,
}

/// The chosen rows in order, the kept ones included. `None` if there are too many tuples.
pub fn solve(problem: &Problem) -> Option<Vec<usize>> {
    let tuples = Tuples::new(problem)?;
    let mut search = Search::new(problem, &tuples);
    search.cover_greedily();
    search.shrink();
    search.cheapen();
    let mut rows = search.into_rows();
    rows.extend(&problem.kept);
    rows.sort_unstable();
    rows.dedup();
    Some(rows)
}
