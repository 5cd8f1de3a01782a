//! Dotted versions, compared by component, and the ranges of `satisfies()`.

use std::cmp::Ordering;

use super::ast::Comparison;
use crate::diagnostic::{Outcome, error};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(Vec<u64>);

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
        text.trim()
            .split('.')
            .map(number)
            .collect::<Option<_>>()
            .map(Self)
    }

    pub fn major(&self) -> u64 {
        self.0[0]
    }

    /// Only as many components count as `bound` has, so 12.10 equals 12 and is not greater.
    fn against(&self, bound: &Self) -> Ordering {
        let padded = self.0.iter().chain(std::iter::repeat(&0));
        padded.take(bound.0.len()).cmp(&bound.0)
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }
}

pub(super) fn satisfies(version: &str, range: &str) -> Outcome<bool> {
    let version = Version::parse(version).ok_or_else(|| {
        error("`satisfies` needs a dotted version such as 12.4")
            .note(format!("it was given '{version}'"))
    })?;
    let mut holds = true;
    for clause in range.split(',').map(str::trim) {
        let (sign, bound) =
            clause.split_at(clause.find(|char| !"<>=!".contains(char)).unwrap_or(0));
        let operator = if matches!(sign, "" | "=") {
            Some(Comparison::Equal)
        } else {
            Comparison::named(sign)
        };
        let (operator, bound) = operator.zip(Version::parse(bound)).ok_or_else(|| {
            error(format!("`{range}` is not a version range"))
                .help("write comparisons joined by commas: '>=12.4, <13'")
        })?;
        let order = version.against(&bound);
        holds &= match operator {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::LessOrEqual => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterOrEqual => order.is_ge(),
        };
    }
    Ok(holds)
}
