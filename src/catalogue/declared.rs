//! The compilers and architectures that `matrix.toml` adds or corrects.

use std::borrow::Cow;
use std::rc::Rc;

use super::family::Family;
use super::request::Request;
use super::system::{Arch, Os};
use super::words::{choose, word};
use crate::config::{Config, keys};
use crate::diagnostic::{Diagnostics, Outcome, error};
use crate::expr::Version;
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Entry, Map, Node};
/// A `[compilers.NAME]`. What it leaves out is as the catalogue has it.
#[derive(Debug)]
pub struct DeclaredCompiler {
    pub name: Rc<str>,
    pub request: Request,
    pub cc: Option<String>,
    pub cxx: Option<String>,
    pub packages: Option<String>,
    /// The runners and systems that can have it; empty for all.
    pub places: Vec<Rc<str>>,
}

#[derive(Default)]
pub struct Declared {
    pub compilers: Vec<Rc<DeclaredCompiler>>,
    pub archs: Vec<Arch>,
}

impl Declared {
    pub fn read(config: &Config, diagnostics: &mut Diagnostics) -> Self {
        let mut declared = Self::default();
        for (section, entry) in ["compilers", "archs"]
            .iter()
            .flat_map(|section| entries(config, section).map(move |entry| (*section, entry)))
        {
            let Some(table) = diagnostics.take(table_of(section, entry)) else {
                continue;
            };
            if section == "compilers" {
                keys::check(table, keys::COMPILER, "a compiler", diagnostics);
                declared
                    .compilers
                    .extend(diagnostics.take(read_compiler(entry, table)).map(Rc::new));
            } else {
                keys::check(table, keys::ARCH, "an architecture", diagnostics);
                declared
                    .archs
                    .extend(diagnostics.take(read_arch(entry, table)));
            }
        }
        declared
    }

    pub fn compiler(&self, name: &str) -> Option<&Rc<DeclaredCompiler>> {
        self.compilers
            .iter()
            .find(|compiler| same_text(&compiler.name, name))
    }

    /// The user's record, or else the built-in one.
    pub fn arch(&self, name: &str, os: Option<Os>) -> Option<Cow<'static, Arch>> {
        let built_in = Arch::named_on(name, os);
        let name = built_in.map_or(name, |arch| &arch.name);
        let users = self.archs.iter().find(|arch| arch.is_called(name));
        users
            .cloned()
            .map(Cow::Owned)
            .or(built_in.map(Cow::Borrowed))
    }
}

fn entries<'a>(config: &'a Config, section: &str) -> impl Iterator<Item = &'a Entry> + use<'a> {
    config
        .written
        .get(section)
        .and_then(|tables| tables.as_map())
        .into_iter()
        .flat_map(Map::iter)
}

fn table_of<'a>(section: &str, entry: &'a Entry) -> Outcome<&'a Map> {
    let table = entry
        .node
        .expect_map(&format!("`{section}.{}`", entry.key))?;
    match table.iter().find(|inner| inner.node.as_map().is_some()) {
        Some(inner) => Err(error("a name with a dot in it needs quotes")
            .at(inner.key_span)
            .help(format!(
                "write `[{section}.\"{}.{}\"]`",
                entry.key, inner.key
            ))),
        None => Ok(table),
    }
}

/// These values go into scripts and CMake files, so they may have only what a name or a plain command has.
fn words(table: &Map, key: &str, also_allowed: &str) -> Outcome<Option<String>> {
    let Some(node) = table.get(key) else {
        return Ok(None);
    };
    let text = node
        .items()
        .iter()
        .map(|item| word(item, &format!("`{key}`")))
        .collect::<Outcome<Vec<_>>>()?
        .join(" ");
    let is_plain = |char: char| {
        char.is_ascii_alphanumeric() || "+-_.".contains(char) || also_allowed.contains(char)
    };
    match text.chars().find(|&char| !is_plain(char)) {
        Some(char) => Err(error(format!("`{key}` cannot have {char:?} in it"))
            .at(node.span)
            .help("write a plain name; a recipe of your own can do more")),
        None => Ok(Some(text)),
    }
}

fn read_compiler(entry: &Entry, table: &Map) -> Outcome<DeclaredCompiler> {
    let by_name = Request::parse(&Node::at(entry.key.clone(), entry.key_span));
    let mut request = by_name.unwrap_or(Request::new(Family::Other, None));
    if let Some(node) = table.get("family") {
        request.family = choose(
            node,
            "family",
            Family::NAMES
                .into_iter()
                .filter_map(|name| Some((name, Family::named(name)?))),
        )?;
    }
    if let Some(node) = table.get("version") {
        Version::parse(&node.to_text()).ok_or_else(|| {
            error("`version` must be numbers and dots, such as 14.2").at(node.span)
        })?;
        request.version = Some(node.to_text().into());
    }
    let (cc, cxx) = (words(table, "cc", " /:=@")?, words(table, "cxx", " /:=@")?);
    if request.family == Family::Other && (cc.is_none() || cxx.is_none()) {
        return Err(error(format!("nothing says how to call `{}`", entry.key))
            .at(entry.key_span)
            .help("give it `cc` and `cxx`, or a `family`"));
    }
    let places = table
        .get("os")
        .into_iter()
        .flat_map(Node::items)
        .map(|place| place.expect_text("`os`").cloned());
    let (packages, places) = (
        words(table, "packages", " /:=@")?,
        places.collect::<Outcome<_>>()?,
    );
    Ok(DeclaredCompiler {
        name: entry.key.clone(),
        request,
        cc,
        cxx,
        packages,
        places,
    })
}

fn read_arch(entry: &Entry, table: &Map) -> Outcome<Arch> {
    let name = entry.key.to_string();
    let guessed = || Arch {
        linux: name.clone(),
        rust: name.clone(),
        abi: "gnu".to_owned(),
        name: name.clone(),
        ..Arch::default()
    };
    words(
        &Map(vec![Entry::new(
            "the name",
            Node::at(entry.key.clone(), entry.key_span),
        )]),
        "the name",
        "",
    )?;
    let mut arch = Arch::named(&name).cloned().unwrap_or_else(guessed);
    let fields = [
        ("processor", &mut arch.linux),
        ("llvm", &mut arch.llvm),
        ("rust", &mut arch.rust),
        ("abi", &mut arch.abi),
        ("debian", &mut arch.debian),
        ("qemu", &mut arch.qemu),
        ("macro", &mut arch.c_macro),
    ];
    for (key, field) in fields {
        if let Some(value) = words(table, key, "")? {
            *field = value;
        }
    }
    if let Some(spellings) = words(table, "spellings", " ")? {
        arch.spellings = format!("{},{}", spellings.replace(' ', ","), arch.spellings);
    }
    Ok(arch)
}
