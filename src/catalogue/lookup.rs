//! The catalogue of one project: the built-in data, with what `matrix.toml` adds.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::declared::Declared;
use super::platform::Resolution;
use super::resolve::Resolver;
use super::runners::Runners;
use crate::config::{Config, keys};
use crate::diagnostic::Diagnostics;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Value};

pub struct Catalogue {
    pub runners: Runners,
    pub declared: Declared,
    /// Cells that share their catalogue keys share a resolution. Its errors point at the values, hence the spans.
    resolved: RefCell<FxHashMap<Vec<Wish>, Rc<Resolution>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Wish {
    key: &'static str,
    value: Value,
    span: Span,
}

impl Catalogue {
    pub fn new(config: &Config, diagnostics: &mut Diagnostics) -> Self {
        Self {
            runners: Runners::new(config, diagnostics),
            declared: Declared::read(config, diagnostics),
            resolved: RefCell::default(),
        }
    }

    pub fn resolve(&self, values: &Map) -> Rc<Resolution> {
        let wish = |entry: &Entry| {
            let key = keys::CELL
                .iter()
                .chain(keys::TOOLCHAIN)
                .find(|key| key.name.eq_ignore_ascii_case(&entry.key))?;
            Some(Wish {
                key: key.name,
                value: entry.node.value.clone(),
                span: entry.node.span,
            })
        };
        let mut resolved = self.resolved.borrow_mut();
        let resolver = Resolver {
            runners: &self.runners,
            declared: &self.declared,
            serial: resolved.len(),
        };
        let known = resolved.entry(values.iter().filter_map(wish).collect());
        known
            .or_insert_with(|| Rc::new(resolver.resolve(values)))
            .clone()
    }
}
