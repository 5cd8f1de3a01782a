//! Hosted runners, and the user's own from `[runners]`.

use std::rc::Rc;

use serde::Deserialize;

use super::container::{CONTAINERS, StockContainer};
use super::request::Request;
use super::system::{Arch, Os};
use super::table::Table;
use crate::config::keys;
use crate::diagnostic::{Outcome, error, nearest};
use crate::expr::{self, Uses};
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Live,
    Deprecated,
    Retired,
}

/// A record of `runners.txt`, which explains the fields.
#[derive(Deserialize)]
pub struct HostedRunner {
    label: &'static str,
    os: Os,
    version: &'static str,
    arch: &'static str,
    image: &'static str,
    price: f64,
    status: Status,
    picked: bool,
    end: &'static str,
    successor: &'static str,
    sibling: &'static str,
    pub evidence: &'static str,
}

pub static HOSTED: Table<HostedRunner> = Table::new(include_str!("data/runners.txt"));

#[derive(Clone, Debug)]
pub struct Runner {
    pub label: Rc<str>,
    /// Where `[runners]` declares or corrects it.
    pub span: Span,
    /// `None` when it is the label.
    custom_runs_on: Option<Node>,
    pub os: Option<Os>,
    /// Its name. Looking it up reads a table that a plain matrix never needs.
    arch: &'static str,
    /// This and the other fixed text is empty for the user's own runners. `runners.txt` explains it.
    pub version: &'static str,
    pub image: &'static str,
    pub end: &'static str,
    pub successor: &'static str,
    pub sibling: &'static str,
    pub status: Status,
    /// Whether a bare `ubuntu`, `macos` or `windows` may pick it.
    pub is_pickable: bool,
    pub price: Option<f64>,
    /// Replaces what the image offers.
    pub compilers: Option<Vec<Request>>,
    pub attributes: Map,
}

impl Runner {
    pub fn hosted(record: &'static HostedRunner) -> Self {
        Self {
            os: Some(record.os),
            arch: record.arch,
            version: record.version,
            image: record.image,
            end: record.end,
            successor: record.successor,
            sibling: record.sibling,
            status: record.status,
            is_pickable: record.picked,
            price: Some(record.price),
            ..Self::unknown(record.label.into())
        }
    }

    pub fn unknown(label: Rc<str>) -> Self {
        Self {
            label,
            span: Span::NONE,
            custom_runs_on: None,
            os: None,
            arch: "",
            version: "",
            image: "",
            end: "",
            successor: "",
            sibling: "",
            status: Status::Live,
            is_pickable: false,
            price: None,
            compilers: None,
            attributes: Map::default(),
        }
    }

    pub fn arch(&self) -> Option<&'static Arch> {
        Arch::named(self.arch)
    }

    /// Whether it is GitHub's, and not a machine of the user's under any name.
    pub fn is_hosted(&self) -> bool {
        !self.image.is_empty() && self.custom_runs_on.is_none()
    }

    /// Whether GitHub moves its label from one release to the next.
    pub fn is_alias(&self) -> bool {
        self.is_hosted() && self.label.split('-').any(|part| part == "latest")
    }

    /// The stock container that has the same system.
    pub fn container(&self) -> Option<String> {
        CONTAINERS
            .iter()
            .find(|stock| stock.image == self.image && stock.brings.is_none())
            .map(StockContainer::reference)
    }

    /// It is a container itself, with few tools.
    pub fn is_slim(&self) -> bool {
        &*self.label == "ubuntu-slim"
    }

    pub fn runs_on(&self) -> Value {
        self.custom_runs_on
            .as_ref()
            .map_or_else(|| self.label.clone().into(), |node| node.value.clone())
    }

    /// Applies one key of `[runners.NAME]`.
    pub fn correct(&mut self, entry: &Entry) -> Outcome<()> {
        let node = &entry.node;
        let what = format!("`{}`", entry.key);
        let unknown =
            |kind: &str, name: &str| error(format!("unknown {kind} `{name}`")).at(node.span);
        let uses = expr::parse_value(node)
            .map_err(|fault| fault.at(node.span))?
            .uses();
        if uses.meets(Uses::CELL.and(Uses::OWN_FUNCTION)) {
            return Err(error("a runner's value cannot read the cell or its facts")
                .at(node.span)
                .note("a runner is the same for every cell")
                .help("put the expression in the matrix's `defaults` or in a rule, and read it from `matrix`"));
        }
        match &*entry.key {
            "runs-on" => {
                if node.children().next().is_none() && node.as_str().is_none_or(str::is_empty) {
                    return Err(error(
                        "`runs-on` must be a label, a list of labels or a table with `group`",
                    )
                    .at(node.span));
                }
                // It is now the user's machine, whatever became of GitHub's.
                (self.custom_runs_on, self.status) = (Some(node.clone()), Status::Live);
            }
            "os" => {
                let name = node.expect_text(&what)?;
                self.os = Some(
                    Os::named(name)
                        .ok_or_else(|| unknown("system", name).suggest(name, Os::NAMES))?,
                );
            }
            "arch" => {
                let name = node.expect_text(&what)?;
                let arch = Arch::named_on(name, self.os);
                self.arch = &arch
                    .ok_or_else(|| unknown("architecture", name).suggest(name, Arch::spellings()))?
                    .name;
            }
            "compilers" => {
                self.compilers = Some(
                    node.items()
                        .iter()
                        .map(Request::parse)
                        .collect::<Outcome<_>>()?,
                )
            }
            "price" => {
                let price = node
                    .to_text()
                    .parse()
                    .ok()
                    .filter(|price: &f64| (0.0..1000.0).contains(price));
                self.price = Some(price.ok_or_else(|| {
                    error("`price` must be dollars per minute, such as 0.008").at(node.span)
                })?);
            }
            key => {
                if node.as_map().is_some() && key.starts_with(|first: char| first.is_ascii_digit())
                {
                    let label = format!("{}.{key}", self.label);
                    return Err(error("a name with a dot in it needs quotes")
                        .at(entry.key_span)
                        .help(format!("write `[runners.\"{label}\"]`")));
                }
                // Attributes are free, but a near miss of a long key is a typing mistake.
                if let Some(meant) = nearest(key, &["runs-on", "compilers"])
                    .filter(|meant| key.len() + 1 >= meant.len())
                {
                    return Err(entry.unknown("a runner", [meant]));
                }
                if let Some(known) = keys::RUNNER
                    .iter()
                    .find(|known| known.name.eq_ignore_ascii_case(key))
                {
                    return Err(entry.unknown("a runner", [known.name]));
                }
                self.attributes.0.push(entry.clone());
            }
        }
        Ok(())
    }
}
