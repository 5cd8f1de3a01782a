//! Dotted versions, compared by component, and ranges of them.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::ast::Comparison;
use crate::diagnostic::{Outcome, error};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(SmallVec<[u64; 3]>);

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let (mut parts, mut number) = (SmallVec::new(), None::<u64>);
        for byte in text.trim_ascii().bytes() {
            number = match byte {
                b'0'..=b'9' => Some(
                    number
                        .unwrap_or(0)
                        .checked_mul(10)?
                        .checked_add(u64::from(byte - b'0'))?,
                ),
                b'.' => {
                    parts.push(number?);
                    None
                }
                _ => return None,
            };
        }
        parts.push(number?);
        Some(Self(parts))
    }

    pub fn major(&self) -> u64 {
        self.0[0]
    }

    pub fn minor(&self) -> Option<u64> {
        self.0.get(1).copied()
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

/// Whether the first version is the lower in the parts that both have. False unless both are versions.
pub fn is_below(version: &str, other: &str) -> bool {
    let both = Version::parse(version).zip(Version::parse(other));
    both.is_some_and(|(version, other)| version < other && !other.starts_with(&version))
}

/// One comparison of a range, such as `>= 12.4`.
#[derive(Clone, Debug)]
pub struct Bound {
    pub operator: Comparison,
    pub version: Version,
}

impl Bound {
    /// Comparisons joined by commas. `version` reads what follows each operator.
    pub fn parse_all(range: &str, version: impl Fn(&str) -> Option<Version>) -> Option<Vec<Self>> {
        let bound = |clause: &str| {
            let (sign, rest) =
                clause.split_at(clause.find(|char| !"<>=!".contains(char)).unwrap_or(0));
            let operator = if matches!(sign, "" | "=") {
                Comparison::Equal
            } else {
                Comparison::named(sign)?
            };
            Some(Self {
                operator,
                version: version(rest.trim())?,
            })
        };
        range.split(',').map(str::trim).map(bound).collect()
    }

    pub fn allows(&self, version: &Version) -> bool {
        let order = version.against(&self.version);
        match self.operator {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::LessOrEqual => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterOrEqual => order.is_ge(),
        }
    }
}

pub(super) fn satisfies(version: &str, range: &str) -> Outcome<bool> {
    let version = Version::parse(version).ok_or_else(|| {
        error("`satisfies` needs a dotted version such as 12.4")
            .note(format!("it was given '{version}'"))
    })?;
    let bounds = Bound::parse_all(range, Version::parse).ok_or_else(|| {
        error(format!("`{range}` is not a version range"))
            .help("write comparisons joined by commas: '>=12.4, <13'")
    })?;
    Ok(bounds.iter().all(|bound| bound.allows(&version)))
}
