//! What a cell asks of the catalogue.

use super::request::Request;
use super::sdk::Sdk;
use super::system::{Arch, MSYSTEMS, Msystem};
use super::words::choose;
use crate::diagnostic::Outcome;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node};

/// The values that the catalogue reads, as they are written. `config::keys::CELL` describes them.
#[derive(Clone, Copy)]
pub struct CellKeys<'a> {
    pub os: Option<&'a Node>,
    pub arch: Option<&'a Node>,
    pub compiler: Option<&'a Node>,
    pub host: Option<&'a Node>,
    pub container: Option<&'a Node>,
    pub msystem: Option<&'a Node>,
    pub sdk: Option<&'a Node>,
    pub install: Option<&'a Node>,
}

impl<'a> CellKeys<'a> {
    pub fn of(values: &'a Map) -> Self {
        let find = |key: &str| values.find(key).filter(|node| !node.is_empty_text());
        Self {
            os: find("os"),
            arch: find("arch"),
            compiler: find("compiler"),
            host: find("host"),
            container: find("container"),
            msystem: find("msystem"),
            sdk: find("sdk"),
            install: find("install"),
        }
    }
}

/// A choice, and where the cell made it.
#[derive(Clone, Copy, Debug)]
pub struct Chosen<T> {
    pub value: T,
    pub span: Span,
}

/// A cell's catalogue keys, each valid by itself.
pub struct Order<'a> {
    pub arch: Option<&'a Node>,
    pub compiler: Option<Request>,
    pub container: Option<&'a Node>,
    pub msystem: Option<Chosen<&'static Msystem>>,
    pub sdk: Option<Chosen<Sdk>>,
    pub installs: bool,
}

impl<'a> Order<'a> {
    pub fn read(keys: CellKeys<'a>) -> Outcome<Self> {
        let arch = |node: &'a Node| {
            choose(
                node,
                "architecture",
                Arch::spellings().map(|name| (name, node)),
            )
        };
        let msystem = |node: &Node| {
            let value = choose(
                node,
                "MSYS2 environment",
                MSYSTEMS.iter().map(|msystem| (&*msystem.name, msystem)),
            )?;
            Ok(Chosen {
                value,
                span: node.span,
            })
        };
        let sdk = |node: &Node| {
            Ok(Chosen {
                value: choose(node, "SDK", Sdk::ALL.map(|sdk| (sdk.name(), sdk)))?,
                span: node.span,
            })
        };
        Ok(Self {
            arch: keys.arch.map(arch).transpose()?,
            compiler: keys.compiler.map(Request::parse).transpose()?,
            container: keys.container,
            msystem: keys.msystem.map(msystem).transpose()?,
            sdk: keys.sdk.map(sdk).transpose()?,
            installs: keys
                .install
                .map_or(Ok(true), |node| node.expect_bool("`install`"))?,
        })
    }

    pub fn image(&self) -> Option<&str> {
        let container = self.container?;
        Some(
            container
                .get("image")
                .unwrap_or(container)
                .as_str()
                .unwrap_or_default(),
        )
    }
}
