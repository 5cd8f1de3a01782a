//! A compiler by name.

use std::rc::Rc;

use super::family::Family;
use super::visual_studio::VisualStudio;
use super::words::word;
use crate::diagnostic::{Outcome, error};
use crate::expr::Version;
use crate::syntax::source::Span;
use crate::syntax::tree::Node;

/// A compiler by name, as a cell asks for it or an image offers it.
#[derive(Clone, Debug)]
pub struct Request {
    pub family: Family,
    pub version: Option<Rc<str>>,
    /// The N of MSVC's toolset 14.N, if one was asked for.
    pub toolset: Option<u32>,
    pub span: Span,
}

impl Request {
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
        let help = "to use another, give the key another name, such as `toolchain`";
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
            family,
            version: (!version.is_empty()).then(|| version.into()),
            toolset,
            span: node.span,
        })
    }

    pub fn accepts(&self, offer: &Self) -> bool {
        let version = |request: &Self| request.version.as_deref().and_then(Version::parse);
        let has_toolset = |minor: u32| {
            let release = offer
                .version
                .as_deref()
                .and_then(|version| VisualStudio::with_major(version));
            offer.toolset == Some(minor)
                || release.is_some_and(|release| release.toolset == format!("14.{minor}"))
        };
        self.family == offer.family
            && self.toolset.is_none_or(has_toolset)
            && version(self).is_none_or(|wanted| {
                version(offer).is_some_and(|offered| offered.starts_with(&wanted))
            })
    }

    pub fn major(&self) -> Option<u64> {
        Some(Version::parse(self.version.as_deref()?)?.major())
    }

    pub fn name(&self) -> String {
        if let Some(minor) = self.toolset {
            return format!("msvc-14.{minor:02}");
        }
        format!(
            "{}{}",
            self.family.name(),
            self.version
                .as_ref()
                .map_or(String::new(), |version| format!("-{version}"))
        )
    }

    pub fn short_name(&self) -> String {
        Self {
            version: self.major().map(|major| major.to_string().into()),
            ..*self
        }
        .name()
    }
}
