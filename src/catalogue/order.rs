//! What a cell asks of the catalogue.

use std::rc::Rc;

use super::declared::{Declared, DeclaredCompiler};
use super::request::Request;
use super::sanitizer::Sanitizer;
use super::sdk::{SDKS, Sdk};
use super::standard::{Language, Standard};
use super::system::{Arch, MSYSTEMS, Msystem};
use super::triple::Triple;
use super::words::choose;
use crate::diagnostic::Outcome;
use crate::expr::Version;
use crate::syntax::source::Span;
use crate::syntax::tree::{Map, Node};

/// A choice, and where the cell made it.
#[derive(Clone, Copy, Debug)]
pub struct Chosen<T> {
    pub value: T,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandardWish {
    Exactly(Standard),
    Oldest,
    Newest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdlib {
    Libstdcxx,
    Libcxx,
}

/// A cell's catalogue keys, each valid by itself. `config::keys::CELL` describes them.
///
/// Those from `triple` on are `None` for a value that the catalogue does not recognise, which stays a plain one.
#[derive(Clone)]
pub struct Order<'a> {
    pub os: Option<&'a Node>,
    pub host: Option<&'a Node>,
    pub arch: Option<&'a Node>,
    pub compiler: Option<Request>,
    /// Whether it is `NAME-latest`.
    pub wants_latest: bool,
    pub declared_compiler: Option<Rc<DeclaredCompiler>>,
    pub container: Option<&'a Node>,
    /// False if the cell, or its job, has a `container` of its own, even an empty one.
    pub may_get_container: bool,
    pub msystem: Option<Chosen<&'static Msystem>>,
    pub sdk: Option<Chosen<&'static Sdk>>,
    pub installs: bool,
    pub triple: Option<Triple>,
    pub standard: Option<Chosen<StandardWish>>,
    pub stdlib: Option<Chosen<Stdlib>>,
    pub sanitizers: Option<Chosen<Vec<&'static Sanitizer>>>,
    pub xcode: Option<Chosen<String>>,
    pub cuda: Option<Chosen<String>>,
    pub rocm: Option<Chosen<String>>,
    pub gpus: Option<Chosen<Vec<String>>>,
}

impl<'a> Order<'a> {
    pub fn read(values: &'a Map, declared: &Declared) -> Outcome<Self> {
        let find = |key: &str| values.find(key).filter(|node| !node.is_empty_text());
        let arch = |node: &'a Node| match declared.arch(&node.to_text(), None) {
            Some(_) => Ok(node),
            None => choose(
                node,
                "architecture",
                Arch::spellings().map(|name| (name, node)),
            ),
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
                value: choose(node, "SDK", SDKS.iter().map(|sdk| (&*sdk.name, sdk)))?,
                span: node.span,
            })
        };
        let declared_compiler = find("compiler")
            .and_then(|node| declared.compiler(&node.to_text()))
            .cloned();
        let latest = find("compiler")
            .and_then(without_latest)
            .filter(|_| declared_compiler.is_none());
        let compiler = |node: &Node| match &declared_compiler {
            Some(declared) => Ok(Request {
                span: node.span,
                ..declared.request.clone()
            }),
            None => Request::parse(latest.as_ref().unwrap_or(node)),
        };
        Ok(Self {
            os: find("os"),
            host: find("host"),
            arch: find("arch").map(arch).transpose()?,
            compiler: find("compiler").map(compiler).transpose()?,
            wants_latest: latest.is_some(),
            declared_compiler,
            container: find("container"),
            may_get_container: values.find("container").is_none(),
            msystem: find("msystem").map(msystem).transpose()?,
            sdk: find("sdk").map(sdk).transpose()?,
            installs: find("install").map_or(Ok(true), |node| node.expect_bool("`install`"))?,
            triple: find("target").and_then(Triple::parse),
            standard: recognised(find("std"), standard_wish),
            stdlib: recognised(find("stdlib"), stdlib),
            sanitizers: recognised(find("sanitizer"), |text| {
                items(text)
                    .map(sanitizers)
                    .collect::<Option<Vec<_>>>()
                    .map(|groups| groups.concat())
            }),
            xcode: recognised(find("xcode"), version_or_latest),
            cuda: recognised(find("cuda"), version_or_latest),
            rocm: recognised(find("rocm"), version_or_latest),
            gpus: recognised(find("gpu"), |text| {
                items(text)
                    .map(|name| gpu(name, find("cuda").is_some()))
                    .collect()
            }),
        })
    }

    /// As nvcc and hipcc take the cell's C++ standard.
    pub fn device_standard_flag(&self) -> Option<String> {
        let standard = self.exact_standard()?.value;
        (standard.language == Language::Cxx)
            .then(|| format!("-std=c++{:02}", standard.year.max(2003) % 100))
    }

    /// The one standard, once `min` or `max` has been replaced.
    pub fn exact_standard(&self) -> Option<Chosen<Standard>> {
        let Chosen {
            value: StandardWish::Exactly(value),
            span,
        } = self.standard?
        else {
            return None;
        };
        Some(Chosen { value, span })
    }
}

fn without_latest(node: &Node) -> Option<Node> {
    let name = node.as_str()?.to_ascii_lowercase();
    Some(Node::at(
        name.strip_suffix("-latest")
            .or(name.strip_suffix("@latest"))?,
        node.span,
    ))
}

/// `read` gets the value in lower case, and a list as its items with commas between them.
fn recognised<T>(node: Option<&Node>, read: impl Fn(&str) -> Option<T>) -> Option<Chosen<T>> {
    let node = node?;
    let text = node
        .items()
        .iter()
        .map(|item| item.to_text().to_ascii_lowercase())
        .collect::<Vec<_>>()
        .join(",");
    Some(Chosen {
        value: read(Some(text.trim()).filter(|text| !text.is_empty())?)?,
        span: node.span,
    })
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ';', '+', ' '])
        .filter(|item| !item.is_empty())
}

fn standard_wish(text: &str) -> Option<StandardWish> {
    match text {
        "min" => Some(StandardWish::Oldest),
        "max" | "latest" | "c++latest" => Some(StandardWish::Newest),
        _ => Standard::parse(text).map(StandardWish::Exactly),
    }
}

fn stdlib(text: &str) -> Option<Stdlib> {
    match text {
        "libstdc++" | "libstdcxx" | "stdc++" => Some(Stdlib::Libstdcxx),
        "libc++" | "libcxx" => Some(Stdlib::Libcxx),
        _ => None,
    }
}

fn version_or_latest(text: &str) -> Option<String> {
    let text = text.trim_end_matches(".x");
    (text == "latest" || Version::parse(text).is_some()).then(|| text.to_owned())
}

/// One name, or several joined by `-`, which some names also have within them.
fn sanitizers(text: &str) -> Option<Vec<&'static Sanitizer>> {
    let single = Sanitizer::named(text).map(|sanitizer| vec![sanitizer]);
    single.or_else(|| text.split('-').map(Sanitizer::named).collect())
}

/// Beside `cuda`, a bare `90` is a GPU as CMake names it. A small number is more likely a count.
fn gpu(name: &str, has_cuda: bool) -> Option<String> {
    if has_cuda && name.parse().is_ok_and(|number: u32| number >= 35) {
        return Some(format!("sm_{name}"));
    }
    let number = name.strip_prefix("sm_").or(name.strip_prefix("gfx"))?;
    let is_number = number.starts_with(|char: char| char.is_ascii_digit())
        && number.chars().all(|char| char.is_ascii_hexdigit());
    is_number.then(|| name.to_owned())
}
