//! Ranges such as `gcc >= 11`, and the releases that they stand for.

use super::cuda::CUDA_RELEASES;
use super::declared::Declared;
use super::family::Family;
use super::offer::{SHELVES, Shelf};
use super::request::Request;
use super::rocm::ROCM_RELEASES;
use super::standard::{Language, Standard};
use super::xcode::XCODES;
use crate::diagnostic::{Outcome, error};
use crate::expr::{Bound, Comparison, Version};
use crate::syntax::tree::{Node, Value, has_expression};

pub struct ReleaseRange {
    bounds: Vec<Bound>,
    /// Oldest first.
    pub releases: Vec<Release>,
    /// All that the catalogue has of its kind, for messages.
    pub known: Vec<Release>,
}

#[derive(Clone)]
pub struct Release {
    pub value: Value,
    version: Version,
}

impl ReleaseRange {
    /// `None` unless the key takes ranges and the value starts like one.
    pub fn parse(key: &str, node: &Node, declared: &Declared) -> Outcome<Option<Self>> {
        let Some(text) = node.as_str().filter(|text| !has_expression(text)) else {
            return Ok(None);
        };
        let Some((name, bounds)) = text
            .find(['<', '>', '=', '!'])
            .map(|start| text.split_at(start))
        else {
            return Ok(None);
        };
        let name = name.trim().to_ascii_lowercase();
        let (bounds, known, example) = match (&*key.to_ascii_lowercase(), Family::named(&name)) {
            ("compiler", Some(family)) => {
                let version = |text: &str| {
                    Request::parse(&Node::new(format!("{name}-{text}")))
                        .ok()?
                        .parsed_version()
                };
                (
                    Bound::parse_all(bounds, version),
                    compilers(family, declared),
                    "gcc >= 11, < 15",
                )
            }
            ("std", _) if ["", "c++", "gnu++", "c", "gnu"].contains(&&*name) => {
                let standard = |text: &str| {
                    Standard::parse(&format!("{name}{text}")).or(Standard::parse(text))
                };
                let first = bounds.split(',').next().and_then(|bound| {
                    standard(bound.trim_start_matches(['<', '>', '=', '!', ' ']))
                });
                (
                    Bound::parse_all(bounds, |text| year(standard(text)?)),
                    first.map_or(Vec::new(), |first| standards(first, &name)),
                    ">= 17",
                )
            }
            ("cuda", _) if name.is_empty() || name == "cuda" => {
                let known = versions(CUDA_RELEASES.iter().map(|release| &*release.version));
                (Bound::parse_all(bounds, Version::parse), known, ">= 12.4")
            }
            ("rocm", _) if name.is_empty() || name == "rocm" => {
                let known = versions(ROCM_RELEASES.iter().map(|release| &*release.version));
                (Bound::parse_all(bounds, Version::parse), known, ">= 6.2")
            }
            ("xcode", _) if name.is_empty() || name == "xcode" => {
                let known = versions(
                    XCODES
                        .iter()
                        .filter(|xcode| xcode.released)
                        .map(|xcode| &*xcode.version),
                );
                (Bound::parse_all(bounds, Version::parse), known, ">= 16")
            }
            _ => return Ok(None),
        };
        let bounds = bounds.ok_or_else(|| {
            error(format!("`{text}` is not a range"))
                .at(node.span)
                .help(format!(
                    "write comparisons joined by commas, as in \"{example}\""
                ))
        })?;
        let releases = known
            .iter()
            .filter(|release| bounds.iter().all(|bound| bound.allows(&release.version)))
            .cloned()
            .collect();
        Ok(Some(Self {
            bounds,
            releases,
            known,
        }))
    }

    /// For each written end that none of these values is at: the value that is nearest to it.
    pub fn unreached_ends(&self, is_reached: impl Fn(&Value) -> bool) -> Vec<&Value> {
        let reached: Vec<&Release> = self
            .releases
            .iter()
            .filter(|release| is_reached(&release.value))
            .collect();
        let unreached = |bound: &Bound| {
            let (end, nearest) = match bound.operator {
                Comparison::GreaterOrEqual | Comparison::Greater => {
                    (self.releases.first()?, *reached.first()?)
                }
                Comparison::LessOrEqual | Comparison::Less => {
                    (self.releases.last()?, *reached.last()?)
                }
                Comparison::Equal | Comparison::NotEqual => return None,
            };
            let is_inclusive = matches!(
                bound.operator,
                Comparison::GreaterOrEqual | Comparison::LessOrEqual
            );
            let is_at_bound = nearest.version.starts_with(&bound.version)
                || bound.version.starts_with(&nearest.version);
            (if is_inclusive {
                !is_at_bound
            } else {
                nearest.version != end.version
            })
            .then_some(&nearest.value)
        };
        self.bounds.iter().filter_map(unreached).collect()
    }
}

fn versions<'a>(all: impl Iterator<Item = &'a str>) -> Vec<Release> {
    let release = |text: &str| {
        Some(Release {
            value: text.into(),
            version: Version::parse(text)?,
        })
    };
    in_order(all.filter_map(release).collect())
}

/// Of two records for one version, the earlier stays.
fn in_order(mut releases: Vec<Release>) -> Vec<Release> {
    releases.sort_by(|left, right| left.version.cmp(&right.version));
    releases.dedup_by(|later, earlier| later.version == earlier.version);
    releases
}

fn year(standard: Standard) -> Option<Version> {
    Version::parse(&standard.year.to_string())
}

/// In the language of `first`, and spelled as the range is.
fn standards(first: Standard, prefix: &str) -> Vec<Release> {
    let release = |standard: Standard| {
        let value = match (prefix, standard.language, standard.number()) {
            ("", Language::Cxx, number @ 10..) => Value::Number(number.into()),
            ("", Language::C, number) => format!("c{number}").into(),
            (.., number) => format!("{prefix}{number:02}").into(),
        };
        Some(Release {
            value,
            version: year(standard)?,
        })
    };
    Standard::all(first.language, false)
        .filter_map(release)
        .collect()
}

fn compilers(family: Family, declared: &Declared) -> Vec<Release> {
    let offered = SHELVES
        .iter()
        .filter(|shelf| shelf.family == family)
        .flat_map(Shelf::offers)
        .map(|offer| offer.compiler);
    let of_xcodes = XCODES
        .iter()
        .filter(|xcode| xcode.released)
        .map(|xcode| Request::new(Family::AppleClang, Some(&xcode.clang)));
    let built_in = offered
        .chain(of_xcodes)
        .map(|compiler| (compiler.short_name(), compiler));
    let users = declared
        .compilers
        .iter()
        .map(|compiler| (compiler.name.to_string(), compiler.request.clone()));
    let release = |(name, compiler): (String, Request)| {
        Some(Release {
            value: name.into(),
            version: Version::parse(&compiler.series())?,
        })
    };
    in_order(
        users
            .chain(built_in)
            .filter(|(_, compiler)| compiler.family == family)
            .filter_map(release)
            .collect(),
    )
}
