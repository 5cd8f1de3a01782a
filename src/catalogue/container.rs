//! What a container's name says about it.

use serde::Deserialize;

use super::system::Arch;
use super::table::{Table, fits};
use crate::expr::Version;
use crate::syntax::source::Span;
use crate::syntax::tree::{Node, has_expression};

/// A record of `containers.txt`, which explains the fields.
#[derive(Debug, Deserialize)]
pub struct StockContainer {
    pub names: &'static str,
    pub tags: &'static str,
    pub image: &'static str,
    pub brings: Option<Brought>,
    pub bare: bool,
    pub git: bool,
    pub picked: bool,
    archs: &'static str,
    pub evidence: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Brought {
    Gcc,
    Clang,
    Cuda,
    Rocm,
}

pub static CONTAINERS: Table<StockContainer> = Table::new(include_str!("data/containers.txt"));

#[derive(Clone, Debug)]
pub struct Container {
    /// The value of the job's `container`.
    pub node: Node,
    pub stock: Option<&'static StockContainer>,
    /// Whether the catalogue chose it.
    pub is_placed: bool,
}

/// Registries that only mirror Docker Hub.
const DOCKER_HUB: [&str; 4] = [
    "docker://",
    "docker.io/",
    "public.ecr.aws/docker/",
    "library/",
];

fn name_and_tag(reference: &str) -> (&str, &str) {
    let without_digest = reference.split('@').next().unwrap_or_default().trim();
    let short = DOCKER_HUB.iter().fold(without_digest, |rest, prefix| {
        rest.trim_start_matches(prefix)
    });
    match short.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, tag),
        _ => (short, "latest"),
    }
}

impl StockContainer {
    pub fn named(reference: &str) -> Option<&'static Self> {
        let (name, tag) = name_and_tag(reference);
        let starts = tag
            .match_indices(['-', '.'])
            .map(|(end, _)| &tag[..end])
            .chain([tag]);
        // A minimal image has another package manager, and one that is only known at run time is not known at all.
        let is_usual = !tag.contains("minimal") && !has_expression(reference);
        let has_tag = |stock: &&Self| starts.clone().any(|start| fits(stock.tags, start));
        CONTAINERS
            .with_key(|names| is_usual && fits(names, name))
            .find(has_tag)
    }

    /// As a cell would name it.
    pub fn reference(&self) -> String {
        let first = |field: &str| field.split(',').next().unwrap_or_default().to_owned();
        format!("{}:{}", first(self.names), first(self.tags))
    }
}

impl Container {
    pub fn of(node: &Node) -> Self {
        let unknown = Self {
            node: node.clone(),
            stock: None,
            is_placed: false,
        };
        Self {
            stock: StockContainer::named(unknown.reference()),
            ..unknown
        }
    }

    pub fn placed(stock: &'static StockContainer, span: Span) -> Self {
        Self {
            node: Node::at(stock.reference(), span),
            stock: Some(stock),
            is_placed: true,
        }
    }

    pub fn reference(&self) -> &str {
        self.node
            .get("image")
            .unwrap_or(&self.node)
            .as_str()
            .unwrap_or_default()
    }

    pub fn brings(&self, what: Brought) -> bool {
        self.stock.is_some_and(|stock| stock.brings == Some(what))
    }

    /// The one processor that the image is made for, if it is known to have no other.
    pub fn only_arch(&self) -> Option<&'static Arch> {
        let (name, _) = name_and_tag(self.reference());
        match self.stock?.archs {
            "*" => name
                .match_indices('_')
                .find_map(|(start, _)| Arch::named(&name[start + 1..])),
            listed => Arch::named(listed),
        }
    }

    /// Whether its name, or the platform in its options, is that of a 32-bit system.
    pub fn is_32_bit(&self) -> bool {
        const NAMES: &str =
            "i386/*,arm32v5/*,arm32v6/*,arm32v7/*,quay.io/pypa/*_i686,quay.io/pypa/*_armv7l";
        let options = self
            .node
            .get("options")
            .map(|options| options.to_text())
            .unwrap_or_default();
        let is_platform = |word: &str| fits("linux/386,linux/i386,linux/arm/*", word);
        fits(NAMES, name_and_tag(self.reference()).0) || options.split([' ', '=']).any(is_platform)
    }

    /// The version that the tag starts with.
    pub fn version(&self) -> Option<&str> {
        let (_, tag) = name_and_tag(self.reference());
        tag.split('-')
            .next()
            .filter(|start| Version::parse(start).is_some())
    }
}
