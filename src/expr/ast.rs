//! The syntax tree. A folded expression is the same type: a [`Expr::Literal`] where it is known.

use std::rc::Rc;

use crate::limits::github;
use crate::syntax::caseless::same_text;
use crate::syntax::tree::{Entry, Map, Node, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Value),
    /// A list of known length, with some item left to the runner. Only folding makes these and `Map`.
    List(Vec<Expr>),
    Map(Vec<(Rc<str>, Expr)>),
    Read(Context, Rc<[Access]>),
    Index(Box<Expr>, Rc<[Access]>),
    Not(Box<Expr>),
    Compare(Comparison, Box<[Expr; 2]>),
    Chain(Logic, Vec<Expr>),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Key(Rc<str>),
    /// The object filter, `.*`.
    Every,
    Computed(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

/// An enum whose variants each have a spelling.
macro_rules! spelled {
    ($name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|item| item.name().eq_ignore_ascii_case(name))
            }
        }
    };
}

spelled!(Comparison { Equal = "==", NotEqual = "!=", LessOrEqual = "<=", GreaterOrEqual = ">=", Less = "<", Greater = ">" });

spelled!(Context {
    Github = "github", Inputs = "inputs", Vars = "vars", Needs = "needs", Strategy = "strategy", Matrix = "matrix",
    Secrets = "secrets", Env = "env", Steps = "steps", Job = "job", Jobs = "jobs", Runner = "runner",
    Host = "host", Target = "target", Compiler = "compiler", Cell = "cell",
});

spelled!(Function {
    Contains = "contains", StartsWith = "startsWith", EndsWith = "endsWith", Format = "format", Join = "join",
    ToJson = "toJSON", FromJson = "fromJSON", Case = "case", HashFiles = "hashFiles", Satisfies = "satisfies", AnyCell = "anyCell",
    Success = "success", Failure = "failure", Cancelled = "cancelled", Always = "always",
});

impl Context {
    /// Whether it is one of matrixgen's own, which no runner has.
    pub fn is_fact(self) -> bool {
        Uses::FACTS.has(self)
    }
}

impl Function {
    pub fn arity(self) -> std::ops::RangeInclusive<usize> {
        match self {
            Self::Contains | Self::StartsWith | Self::EndsWith | Self::Satisfies => 2..=2,
            Self::Format | Self::HashFiles => 1..=github::FUNCTION_ARGUMENTS,
            Self::Join => 1..=2,
            Self::ToJson | Self::FromJson | Self::AnyCell => 1..=1,
            Self::Case => 3..=github::FUNCTION_ARGUMENTS,
            Self::Success | Self::Failure => 0..=github::FUNCTION_ARGUMENTS,
            Self::Cancelled | Self::Always => 0..=0,
        }
    }

    fn uses(self) -> Uses {
        match self {
            Self::Success | Self::Failure | Self::Cancelled | Self::Always => Uses::STATUS,
            Self::HashFiles => Uses::HASH_FILES,
            Self::Satisfies | Self::AnyCell => Uses::OWN_FUNCTION,
            _ => Uses::NOTHING,
        }
    }
}

/// A set of contexts and restricted functions: those that an expression uses, or that a key allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uses(u32);

impl Uses {
    pub const NOTHING: Self = Self(0);
    pub const STATUS: Self = Self(1 << 28);
    pub const HASH_FILES: Self = Self(1 << 29);
    /// A function of matrixgen's own, which no runner has.
    pub const OWN_FUNCTION: Self = Self(1 << 30);
    /// Any `${{ }}` at all, even a constant one.
    pub const EXPRESSION: Self = Self(1 << 31);
    /// What the catalogue knows of a cell.
    pub const MACHINE: Self = Self::of(&[Context::Host, Context::Target, Context::Compiler]);
    pub const FACTS: Self = Self::MACHINE.and(Self::of(&[Context::Cell]));
    /// What can differ from cell to cell.
    pub const CELL: Self = Self::FACTS.and(Self::of(&[Context::Matrix, Context::Strategy]));
    pub const EVERYTHING: Self = Self(u32::MAX);

    pub const fn of(contexts: &[Context]) -> Self {
        match contexts {
            [] => Self::NOTHING,
            [first, rest @ ..] => Self(1 << *first as u32).and(Self::of(rest)),
        }
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn within(self, other: Self) -> bool {
        self.without(other) == Self::NOTHING
    }

    pub fn has(self, context: Context) -> bool {
        self.meets(Self::of(&[context]))
    }

    pub fn names(self) -> Vec<&'static str> {
        let contexts = Context::ALL
            .iter()
            .filter(|&&context| self.has(context))
            .map(|context| context.name());
        let functions = Function::ALL
            .iter()
            .filter(|function| self.meets(function.uses()))
            .map(|function| function.name());
        contexts.chain(functions).collect()
    }
}

impl Access {
    pub fn key(&self) -> Option<&Rc<str>> {
        if let Self::Key(key) = self {
            Some(key)
        } else {
            None
        }
    }

    pub fn is(&self, name: &str) -> bool {
        self.key().is_some_and(|key| same_text(key, name))
    }
}

impl Expr {
    pub const NULL: Self = Self::Literal(Value::Null);

    pub fn literal(value: impl Into<Value>) -> Self {
        Self::Literal(value.into())
    }

    pub fn read(context: Context, keys: &[&str]) -> Self {
        Self::Read(
            context,
            keys.iter().map(|&key| Access::Key(key.into())).collect(),
        )
    }

    /// What a dotted key means outside an expression: a fact if it looks like one, and otherwise a cell's value.
    pub fn of_cell(key: &str) -> Self {
        let keys: Vec<&str> = key.split('.').collect();
        match Context::named(keys[0])
            .filter(|context| keys.len() > 1 && (context.is_fact() || *context == Context::Matrix))
        {
            Some(context) => Self::read(context, &keys[1..]),
            None => Self::read(Context::Matrix, &keys),
        }
    }

    pub fn compare(comparison: Comparison, left: Self, right: Self) -> Self {
        Self::Compare(comparison, Box::new([left, right]))
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Joins operands as they are. With none, it is the operator's neutral value.
    pub fn chain(logic: Logic, operands: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for operand in operands {
            match operand {
                Self::Chain(inner, nested) if inner == logic => flat.extend(nested),
                other => flat.push(other),
            }
        }
        match flat.len() {
            0 => Self::literal(logic == Logic::And),
            1 => flat.remove(0),
            _ => Self::Chain(logic, flat),
        }
    }

    pub fn list(items: Vec<Self>) -> Self {
        let known: Option<Vec<Node>> = items
            .iter()
            .map(|item| item.known().cloned().map(Node::new))
            .collect();
        known.map_or(Self::List(items), Self::literal)
    }

    pub fn map(entries: Vec<(Rc<str>, Self)>) -> Self {
        let entry = |(key, item): &(Rc<str>, Self)| {
            Some(Entry::new(key.clone(), Node::new(item.known()?.clone())))
        };
        let known: Option<Vec<Entry>> = entries.iter().map(entry).collect();
        known.map_or(Self::Map(entries), |entries| Self::literal(Map(entries)))
    }

    /// The list that an object filter produced, if that is what this is.
    /// It stays marked with `.*`, because a further key would apply to each item.
    pub(super) fn filtered(&self) -> Option<&Self> {
        match self {
            Self::Index(list, path) if matches!(**path, [Access::Every]) => {
                matches!(**list, Self::Literal(Value::List(_)) | Self::List(_)).then_some(list)
            }
            _ => None,
        }
    }

    pub fn known(&self) -> Option<&Value> {
        if let Self::Literal(value) = self.filtered().unwrap_or(self) {
            Some(value)
        } else {
            None
        }
    }

    pub fn is_collection(&self) -> bool {
        let plain = self.filtered().unwrap_or(self);
        matches!(
            plain,
            Self::List(_) | Self::Map(_) | Self::Literal(Value::List(_) | Value::Map(_))
        )
    }

    /// Whether the result is a real boolean, whatever the runner supplies.
    pub fn is_boolean(&self) -> bool {
        match self {
            Self::Literal(Value::Bool(_)) | Self::Not(_) | Self::Compare(..) => true,
            Self::Chain(_, operands) => operands.iter().all(Self::is_boolean),
            Self::Call(function, _) => {
                function.uses() == Uses::STATUS
                    || matches!(
                        function,
                        Function::Contains | Function::StartsWith | Function::EndsWith
                    )
            }
            _ => false,
        }
    }

    pub fn each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        let mut path: &[Access] = &[];
        match self {
            Self::Literal(_) => {}
            Self::List(items) | Self::Chain(_, items) | Self::Call(_, items) => {
                items.iter().for_each(&mut *visit)
            }
            Self::Map(entries) => entries.iter().for_each(|(_, item)| visit(item)),
            Self::Read(_, accesses) => path = accesses,
            Self::Index(base, accesses) => {
                visit(base);
                path = accesses;
            }
            Self::Not(operand) => visit(operand),
            Self::Compare(_, sides) => sides.iter().for_each(&mut *visit),
        }
        for access in path {
            if let Access::Computed(index) = access {
                visit(index);
            }
        }
    }

    /// Visits this expression and everything in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }

    /// Whether this expression, or any in it, passes the test.
    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= test(part));
        found
    }

    /// Whether it reads `CONTEXT.NAME`.
    pub fn reads_key(&self, context: Context, name: &str) -> bool {
        self.any(|part| matches!(part, Self::Read(read, path) if *read == context && path.first().is_some_and(|key| key.is(name))))
    }

    pub fn uses(&self) -> Uses {
        let mut uses = Uses::EXPRESSION;
        self.walk(&mut |expr| match expr {
            Self::Read(context, _) => uses = uses.and(Uses::of(&[*context])),
            Self::Call(function, _) => uses = uses.and(function.uses()),
            _ => {}
        });
        uses
    }

    /// As GitHub counts it: each key of a path is a level.
    pub fn depth(&self) -> usize {
        let mut deepest = 0;
        self.each_child(&mut |child| deepest = deepest.max(child.depth()));
        match self {
            Self::Read(_, path) | Self::Index(_, path) => deepest.max(1) + path.len(),
            _ => deepest + 1,
        }
    }

    /// The operands that this expression may return as they are.
    pub fn outcomes(&self) -> Vec<&Self> {
        match self {
            Self::Chain(Logic::Or, operands) => operands.iter().flat_map(Self::outcomes).collect(),
            Self::Chain(Logic::And, operands) => {
                operands.last().map_or_else(Vec::new, Self::outcomes)
            }
            Self::Call(Function::Case, arguments) => arguments
                .chunks(2)
                .filter_map(<[Self]>::last)
                .flat_map(Self::outcomes)
                .collect(),
            _ => vec![self],
        }
    }
}
