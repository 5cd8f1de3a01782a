//! GitHub's `${{ }}` language: a parser, a partial evaluator and a printer.
//!
//! Folding evaluates what a [`Scope`] knows and leaves an expression of the same meaning for the runner.
//! Semantics follow `src/Sdk/Expressions` in GitHub's `actions/runner`.

mod access;
mod ast;
mod compare;
mod condition;
mod fold;
mod format;
mod functions;
mod parse;
mod print;
mod text;
mod version;

pub use ast::{Access, Comparison, Context, Expr, Function, Logic, Uses};
pub use compare::equal;
pub use condition::Condition;
pub use fold::{Folder, Scope, Unbound, fold};
pub use parse::is_name;
#[cfg(any(test, fuzzing))]
pub use parse::parse;
pub use text::{FoldedText, Joiner, Text, parse_value, to_value};
pub use version::{Bound, Version, is_below};

#[cfg(test)]
mod tests;
