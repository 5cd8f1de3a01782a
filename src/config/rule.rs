//! One entry of `[[rules]]`.

use std::rc::Rc;

use super::declaration::cell_values;
use super::keys;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, error};
use crate::expr::{Condition, Uses};
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Set,
    Append,
}

#[derive(Debug)]
pub struct Rule {
    pub span: Span,
    pub when: Condition,
    pub reason: Option<Rc<str>>,
    pub writes: Vec<(Effect, Entry)>,
    pub skips: bool,
    pub require: Option<Condition>,
}

impl Rule {
    pub(super) fn read_all(node: Option<&Node>, diagnostics: &mut Diagnostics) -> Vec<Rc<Self>> {
        let mut rules = Vec::new();
        for item in node.map_or(&[][..], Node::items) {
            let Some(map) = diagnostics.take(item.expect_map("a rule")) else {
                continue;
            };
            let errors = diagnostics.error_count();
            keys::check(map, keys::RULE, "a rule", diagnostics);
            if diagnostics.error_count() == errors {
                rules.extend(diagnostics.take(Self::read(map, item.span)).map(Rc::new));
            }
        }
        rules
    }

    fn read(map: &Map, span: Span) -> Outcome<Self> {
        let mut writes = Vec::new();
        for entry in map.iter() {
            let effect = match &*entry.key {
                "set" => Effect::Set,
                "append" => Effect::Append,
                _ => continue,
            };
            let values = cell_values(&entry.node)?;
            for written in values.expect_map(&format!("`{}`", entry.key))?.iter() {
                if keys::CELL
                    .iter()
                    .any(|key| same_text(key.name, &written.key))
                {
                    return Err(error(format!("a rule cannot write `{}`", written.key))
                        .at(written.key_span)
                        .note("the catalogue reads this key before rules run")
                        .help("put it in `platforms`, `include` or `defaults`"));
                }
                writes.push((effect, written.clone()));
            }
        }
        let rule = Self {
            span: map.get("when").map_or(span, |when| when.span),
            when: map
                .get("when")
                .map_or(Ok(Condition::ABSENT), Condition::parse_filled)?,
            reason: map
                .get("reason")
                .map(|reason| reason.expect_text("`reason`").cloned())
                .transpose()?,
            writes,
            skips: map
                .get("skip")
                .map_or(Ok(false), |skip| skip.expect_bool("`skip`"))?,
            require: map
                .get("require")
                .map(Condition::parse_filled)
                .transpose()?,
        };
        if rule.writes.is_empty() && rule.require.is_none() && map.get("skip").is_none() {
            return Err(error("this rule does nothing")
                .at(span)
                .help("add `set`, `append`, `skip` or `require`"));
        }
        Ok(rule)
    }

    pub fn reads_facts(&self) -> bool {
        [&self.when]
            .into_iter()
            .chain(&self.require)
            .any(|condition| condition.expr.uses().meets(Uses::FACTS))
    }

    pub fn add_reason(&self, diagnostic: Diagnostic) -> Diagnostic {
        match &self.reason {
            Some(reason) => diagnostic.note(format!("reason: {reason}")),
            None => diagnostic,
        }
    }
}
