//! A test of a cell's value, or of the runner's system, that holds for no cell.

use crate::catalogue::system::Os;
use crate::catalogue::table::fits;
use crate::diagnostic::{quoted_list, warning};
use crate::expr::{self, Access, Comparison, Context, Expr, Function, Logic, Unbound};
use crate::lint::finding::{Findings, Rule};
use crate::lint::matrix_use::MatrixUse;
use crate::ordered::IndexSet;
use crate::syntax::source::Span;
use crate::syntax::tree::Value;

pub const RULE: Rule = Rule {
    name: "impossible-comparison",
    summary: "A condition tests for a value that no cell has.",
};

/// What people take `runner.os` to be. A runner of their own may report a system that GitHub does not have.
const MISTAKEN_SYSTEMS: &str = "ubuntu*,linux*,mac*,osx,darwin,win*";

/// `matrix.KEY == 'text'` or `runner.os == 'text'`, or a search for text in either.
struct Test<'a> {
    read: &'a Expr,
    path: &'a [Access],
    wanted: &'a Value,
    /// `None` for `==`.
    search: Option<Function>,
    /// Whether its failing is harmless by itself: it is negated, it picks between values, or another test of the cell stands beside it and holds.
    is_spare: bool,
}

pub fn check(matrix: &MatrixUse, findings: &mut Findings) {
    // GitHub's own starter workflow for CodeQL tests for languages that a repository may not have.
    if matrix
        .actions
        .iter()
        .any(|action| action.starts_with("github/codeql-action/init"))
    {
        return;
    }
    for &(expr, span) in &matrix.expressions {
        each_test(matrix, expr, false, &mut |test| {
            _ = judge(matrix, &test, span, findings)
        });
    }
}

fn each_test<'a>(
    matrix: &MatrixUse,
    expr: &'a Expr,
    is_spare: bool,
    visit: &mut impl FnMut(Test<'a>),
) {
    if let Some(test) = Test::of(expr) {
        return visit(Test {
            is_spare: is_spare || test.is_spare,
            ..test
        });
    }
    let is_spare = is_spare
        || match expr {
            Expr::Not(_) => true,
            // `test && 'a' || 'b'` picks one of two values, and either may be the right one for every cell.
            Expr::Chain(Logic::Or, operands)
                if matches!(
                    operands.last(),
                    Some(Expr::Literal(Value::Text(_) | Value::Number(_)))
                ) =>
            {
                true
            }
            Expr::Chain(Logic::Or, operands) => operands
                .iter()
                .filter_map(Test::of)
                .filter(|test| matches!(test.read, Expr::Read(Context::Matrix, _)))
                .any(|test| test.values_if_impossible(matrix).is_none()),
            _ => false,
        };
    expr.each_child(&mut |child| each_test(matrix, child, is_spare, visit));
}

impl<'a> Test<'a> {
    fn of(expr: &'a Expr) -> Option<Self> {
        let (sides, search, is_spare) = match expr {
            Expr::Compare(Comparison::Equal, sides) => (&sides[..], None, false),
            Expr::Compare(Comparison::NotEqual, sides) => (&sides[..], None, true),
            Expr::Call(
                function @ (Function::Contains | Function::StartsWith | Function::EndsWith),
                arguments,
            ) => (&arguments[..], Some(*function), false),
            _ => return None,
        };
        let (read, wanted) = match (sides, search) {
            ([read, Expr::Literal(wanted)], _) | ([Expr::Literal(wanted), read], None) => {
                (read, wanted)
            }
            _ => return None,
        };
        let Expr::Read(context, path) = read else {
            return None;
        };
        let is_of_system = *context == Context::Runner
            && matches!(&path[..], [key] if key.is("os"))
            && fits(MISTAKEN_SYSTEMS, &wanted.to_text().to_lowercase());
        (is_of_system || *context == Context::Matrix).then_some(Self {
            read,
            path,
            wanted,
            search,
            is_spare,
        })
    }

    /// Those that the cells have. `None` if it may hold for one.
    fn values_if_impossible(&self, matrix: &MatrixUse) -> Option<Vec<String>> {
        if let Expr::Read(Context::Runner, _) = self.read {
            let systems = [Os::Linux, Os::Macos, Os::Windows].map(Os::title);
            let is_impossible = !systems
                .iter()
                .any(|&system| may_hold(self, Expr::literal(system)));
            return is_impossible.then(|| systems.map(str::to_owned).into());
        }
        let (first, rest) = self.path.split_first()?;
        let mut tried: IndexSet<&Value> = IndexSet::default();
        let mut found = IndexSet::default();
        for (cell, _) in &matrix.cells {
            let whole = cell
                .find(first.key()?)
                .map_or(&Value::Null, |node| &node.value);
            if tried.last() == Some(&whole) || !tried.insert(whole) {
                continue;
            }
            let value = Expr::Literal(whole.clone()).access(rest);
            if whole.has_expression() || may_hold(self, value.clone()) {
                return None;
            }
            found.extend(
                value
                    .known()
                    .filter(|value| !value.is_empty_text())
                    .map(Value::display),
            );
        }
        Some(Vec::from_iter(found))
    }
}

fn judge(matrix: &MatrixUse, test: &Test, span: Span, findings: &mut Findings) -> Option<()> {
    // A test for nothing, or for a boolean, is how a job allows for a key that cells may leave out.
    if test.wanted.is_empty_text() || matches!(test.wanted, Value::Bool(_)) {
        return None;
    }
    let wanted = test.wanted.to_text();
    let title = match test.search {
        None => format!("`{}` is never `{wanted}`", test.read),
        Some(Function::StartsWith) => format!("`{}` never starts with `{wanted}`", test.read),
        Some(Function::EndsWith) => format!("`{}` never ends with `{wanted}`", test.read),
        Some(_) => format!("`{}` never contains `{wanted}`", test.read),
    };
    let Some(found) = test.values_if_impossible(matrix) else {
        findings.acquit(span, title);
        return None;
    };
    // A spare test allows for a cell that may be added, unless it was meant for one that is there, as `windows-latest`
    // is for `windows-2022`. With no value at all, it is the key that no cell has.
    let stem = |value: &str| {
        value
            .split(['-', ' '])
            .next()
            .unwrap_or_default()
            .to_lowercase()
    };
    if found.is_empty() || (test.is_spare && found.iter().all(|value| stem(value) != stem(&wanted)))
    {
        return None;
    }
    let finding = warning(title)
        .word(&wanted)
        .at(span)
        .note(format!("its values are {}", quoted_list(&found)))
        .help("test for one of those, or remove what depends on this");
    findings.add(&RULE, finding, matrix.occurrence());
    Some(())
}

fn may_hold(test: &Test, value: Expr) -> bool {
    let wanted = Expr::Literal(test.wanted.clone());
    let question = match test.search {
        Some(function) => Expr::Call(function, vec![value, wanted]),
        None => Expr::compare(Comparison::Equal, value, wanted),
    };
    expr::fold(&question, &Unbound).map_or(true, |answer| answer != Expr::literal(false))
}
