//! Keys, indexes and object filters, applied as far as the value is known.

use super::ast::{Access, Expr};
use super::compare::to_number;
use crate::syntax::caseless::same_text;
use crate::syntax::tree::Value;

impl Access {
    /// The access written `[index]`.
    pub fn at(index: Expr) -> Self {
        match index {
            Expr::Literal(Value::Text(key)) => Self::Key(key),
            index => Self::Computed(index),
        }
    }

    fn known_index(&self) -> Option<Value> {
        match self {
            Self::Key(key) => Some(Value::Text(key.clone())),
            Self::Computed(index) => index.known().cloned(),
            Self::Every => None,
        }
    }
}

impl Expr {
    /// Appends a path without evaluating anything.
    pub(super) fn followed_by(self, path: &[Access]) -> Self {
        let joined = |earlier: &[Access]| earlier.iter().chain(path).cloned().collect();
        match self {
            _ if path.is_empty() => self,
            Self::Read(context, earlier) => Self::Read(context, joined(&earlier)),
            Self::Index(base, earlier) => Self::Index(base, joined(&earlier)),
            base => Self::Index(Box::new(base), path.into()),
        }
    }

    /// Follows a folded path into a folded expression.
    pub fn access(mut self, path: &[Access]) -> Self {
        for (position, access) in path.iter().enumerate() {
            match self.step(access) {
                Some(next) => self = next,
                None => return self.followed_by(&path[position..]),
            }
        }
        self
    }

    /// `None` when only the runner can take the step.
    fn step(&self, access: &Access) -> Option<Self> {
        if let Some(list) = self.filtered() {
            let selections: Option<Vec<Vec<Self>>> = list
                .members()?
                .iter()
                .map(|item| item.select(access))
                .collect();
            return Some(Self::filter_result(selections?.concat()));
        }
        let mut selected = self.select(access)?;
        Some(if *access == Access::Every {
            Self::filter_result(selected)
        } else {
            selected.pop().unwrap_or(Self::NULL)
        })
    }

    fn filter_result(items: Vec<Self>) -> Self {
        Self::list(items).followed_by(&[Access::Every])
    }

    /// The items of a list or the values of a map; none for a scalar.
    pub(super) fn members(&self) -> Option<Vec<Self>> {
        match self {
            Self::Literal(value) => Some(
                value
                    .children()
                    .map(|child| Self::Literal(child.value.clone()))
                    .collect(),
            ),
            Self::List(items) => Some(items.clone()),
            Self::Map(entries) => Some(entries.iter().map(|(_, item)| item.clone()).collect()),
            _ => None,
        }
    }

    /// The members that one access picks.
    fn select(&self, access: &Access) -> Option<Vec<Self>> {
        if *access == Access::Every
            || matches!(self, Self::Literal(value) if !value.is_collection())
        {
            return self.members();
        }
        let index = access.known_index()?;
        let position = Some(to_number(&index))
            .filter(|number| *number >= 0.0)
            .map(|number| number as usize);
        let key = (!index.is_collection()).then(|| index.to_text());
        let found = match self {
            Self::Literal(Value::List(items)) => position
                .and_then(|at| items.get(at))
                .map(|item| Self::Literal(item.value.clone())),
            Self::Literal(Value::Map(map)) => key
                .and_then(|key| map.find(&key))
                .map(|item| Self::Literal(item.value.clone())),
            Self::List(items) => position.and_then(|at| items.get(at)).cloned(),
            Self::Map(entries) => key
                .and_then(|key| entries.iter().find(|(name, _)| same_text(name, &key)))
                .map(|(_, item)| item.clone()),
            _ => return None,
        };
        Some(found.into_iter().collect())
    }
}
