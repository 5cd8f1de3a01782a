//! A compiler by name.

use std::rc::Rc;

use super::family::Family;
use super::visual_studio::VisualStudio;
use super::words::word;
use crate::diagnostic::{Outcome, error};
use crate::expr::{Version, is_below};
use crate::syntax::source::Span;
use crate::syntax::tree::Node;

/// As a cell asks for it, or an image offers it.
#[derive(Clone, Debug)]
pub struct Request {
    pub family: Family,
    pub version: Option<Rc<str>>,
    /// The N of MSVC's toolset 14.N, if one was asked for.
    pub toolset: Option<u32>,
    pub span: Span,
}

impl Request {
    pub fn new(family: Family, version: Option<&str>) -> Self {
        Self {
            family,
            version: version.map(Rc::from),
            toolset: None,
            span: Span::NONE,
        }
    }

    pub fn parse(node: &Node) -> Outcome<Self> {
        let name = word(node, "the compiler")?;
        let (family, version) = name.split_at(
            name.find(|char: char| char.is_ascii_digit())
                .unwrap_or(name.len()),
        );
        let family = if version.is_empty() {
            family
        } else {
            family
                .trim_end_matches("-v")
                .trim_end_matches(['-', '@', ' '])
        };
        let unknown = || error(format!("unknown compiler `{name}`")).at(node.span);
        let help = "describe another in `[compilers.NAME]`, or give the key another name, such as `toolchain`";
        let family = Family::named(family)
            .ok_or_else(|| unknown().suggest(family, Family::NAMES).help(help))?;
        if !version.is_empty() && Version::parse(version).is_none() {
            return Err(unknown().help(format!(
                "a version is numbers and dots, as in `{}-14`",
                family.name()
            )));
        }
        let (version, toolset) = match family {
            Family::Msvc if !version.is_empty() => VisualStudio::meant_by(version).ok_or_else(|| {
                unknown().help("name a Visual Studio, as in `msvc-2022` or `msvc-17`, or a toolset, as in `msvc-14.44`")
            })?,
            _ => (version, None),
        };
        Ok(Self {
            toolset,
            span: node.span,
            ..Self::new(family, Some(version).filter(|version| !version.is_empty()))
        })
    }

    pub fn parsed_version(&self) -> Option<Version> {
        Version::parse(self.version.as_deref()?)
    }

    pub fn accepts(&self, offer: &Self) -> bool {
        let has_toolset = |minor: u32| {
            let release = offer.version.as_deref().and_then(VisualStudio::with_major);
            offer.toolset == Some(minor)
                || release.is_some_and(|release| release.toolset == format!("14.{minor}"))
        };
        // `clang-6.0` is all of Clang 6.
        let has_version = |wanted: Version| {
            offer
                .parsed_version()
                .is_some_and(|offered| offered.starts_with(&wanted))
                || (wanted.minor() == Some(0) && self.version.as_deref() == Some(&offer.series()))
        };
        self.family == offer.family
            && self.toolset.is_none_or(has_toolset)
            && self.parsed_version().is_none_or(has_version)
    }

    pub fn major(&self) -> Option<u64> {
        Some(self.parsed_version()?.major())
    }

    /// Whether it is known to be older than a release. Parts that are not known count as the newest.
    pub fn is_before(&self, release: &str) -> bool {
        self.version
            .as_deref()
            .is_some_and(|version| is_below(version, release))
    }

    /// What names its release in commands and packages. Before GCC 5 and Clang 7 that took two numbers.
    pub fn series(&self) -> String {
        let version = self.version.as_deref().unwrap_or_default();
        let parts = match (self.family, self.major()) {
            (Family::Clang, Some(major @ 4..7)) => return format!("{major}.0"),
            (Family::Gcc, Some(..5))
            | (Family::Clang, Some(..4))
            | (Family::Icx | Family::Nvhpc, _) => 2,
            (Family::Emscripten, _) => 3,
            _ => 1,
        };
        let mut dots = version
            .bytes()
            .enumerate()
            .filter(|(_, byte)| *byte == b'.');
        version[..dots
            .nth(parts - 1)
            .map_or(version.len(), |(position, _)| position)]
            .to_owned()
    }

    /// With all that is known of its version.
    pub fn name(&self) -> String {
        match (self.toolset, &self.version) {
            (Some(minor), _) => format!("msvc-14.{minor:02}"),
            (None, Some(version)) => format!("{}-{version}", self.family.name()),
            (None, None) => self.family.name().to_owned(),
        }
    }

    /// As a cell would name its release.
    pub fn short_name(&self) -> String {
        let release = match self.version.as_deref() {
            None => return self.name(),
            Some(version) if self.family == Family::Msvc => VisualStudio::with_major(version)
                .map_or(self.series(), |release| release.year().to_owned()),
            Some(_) if self.family == Family::Clang && self.major() >= Some(4) => {
                self.series().trim_end_matches(".0").to_owned()
            }
            Some(_) => self.series(),
        };
        format!("{}-{release}", self.family.name())
    }
}
