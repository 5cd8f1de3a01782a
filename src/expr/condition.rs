//! An `if`. Without a status function it also requires success, so folding must not lose one.
//! See `ConvertToIfCondition` in `WorkflowTemplateConverter.cs` of actions/runner.

use super::ast::{Expr, Function, Logic, Uses};
use super::fold::{Folder, Scope};
use super::parse::parse;
use super::text::Text;
use crate::diagnostic::{Diagnostic, Outcome, error, warning};
use crate::syntax::source::Span;
use crate::syntax::tree::{Node, Value, has_expression};

#[derive(Clone, Debug)]
pub struct Condition {
    pub expr: Expr,
    /// Whether it was written with a status function, in any branch.
    pub has_status: bool,
    pub span: Span,
    /// The text to write, until something changes the condition.
    written: Option<Value>,
    is_wrapped: bool,
}

impl Condition {
    /// What no `if` means.
    pub const ABSENT: Self = Self {
        expr: Expr::Literal(Value::Bool(true)),
        has_status: false,
        span: Span::NONE,
        written: None,
        is_wrapped: false,
    };

    pub fn parse(node: &Node) -> Outcome<Self> {
        let expr = match &node.value {
            Value::Text(text) if has_expression(text) => {
                Text::parse(text).map(|text| text.to_expr())
            }
            Value::Text(text) if !text.trim().is_empty() => parse(text),
            Value::Text(_) | Value::Null => Ok(Expr::literal(true)),
            Value::List(_) | Value::Map(_) => Err(node.mismatch("a condition", "an expression")),
            scalar => Ok(Expr::Literal(scalar.clone())),
        };
        let expr = expr.map_err(|fault| fault.at(node.span))?;
        let has_status = expr.uses().meets(Uses::STATUS);
        Ok(Self {
            expr,
            has_status,
            span: node.span,
            written: Some(node.value.clone()),
            is_wrapped: node.has_expression(),
        })
    }

    /// For `matrix.toml`. GitHub takes an empty `if` as true, but here it would apply a rule to every cell unnoticed.
    pub fn parse_filled(node: &Node) -> Outcome<Self> {
        if node.as_str().is_some_and(|text| text.trim().is_empty()) {
            return Err(error("this condition is empty")
                .at(node.span)
                .help("write an expression, or remove the key"));
        }
        Self::parse(node)
    }

    /// Text beside `${{ }}` makes a condition text, which is true whatever the expression gives.
    pub fn always_true_warning(&self) -> Option<Diagnostic> {
        (self.is_wrapped && self.expr.format_parts().is_some() && self.expr.is_never_empty()).then(
            || {
                warning("this condition is always true, because it has text outside `${{ }}`")
                    .at(self.span)
                    .help("remove `${{` and `}}`; even the final newline of a block counts as text")
            },
        )
    }

    fn rewritten(&self, expr: Expr) -> Self {
        Self {
            expr,
            written: None,
            ..*self
        }
    }

    /// The same condition, to be evaluated even if it reads nothing from a scope.
    pub fn without_spelling(self) -> Self {
        Self {
            written: None,
            ..self
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        let operands = [&self.expr, &other.expr]
            .into_iter()
            .filter(|&expr| *expr != Self::ABSENT.expr)
            .cloned();
        let has_status = self.has_status || other.has_status;
        Self {
            has_status,
            span: self.span.or(other.span),
            ..self.rewritten(Expr::chain(Logic::And, operands))
        }
    }

    pub fn requiring(&self, test: Expr) -> Self {
        Self {
            has_status: test.uses().meets(Uses::STATUS),
            is_wrapped: self.is_wrapped,
            ..Self::ABSENT.rewritten(test)
        }
        .and(self)
    }

    /// Whether it asks if the jobs or steps before it succeeded, in so many words or by having no status function.
    pub fn tests_success(&self) -> bool {
        !self.has_status
            || self
                .expr
                .any(|part| matches!(part, Expr::Call(Function::Success, _)))
    }

    /// Spells out the `success()` that GitHub adds, so that a scope can replace it.
    pub fn with_explicit_success(&self) -> Self {
        if self.has_status {
            self.clone()
        } else {
            self.requiring(Expr::Call(Function::Success, Vec::new()))
        }
    }

    pub fn fold(&self, scope: &dyn Scope) -> Outcome<Self> {
        let truth = |folder: &mut Folder| folder.truth(&self.expr);
        let folded = match self.written {
            Some(_) => Folder::if_changed(scope, truth, &self.expr),
            None => truth(&mut Folder::new(scope)).map(Some),
        };
        Ok(folded
            .map_err(|fault| fault.at(self.span))?
            .map_or_else(|| self.clone(), |expr| self.rewritten(expr)))
    }

    /// Whether folding made it false. A constant that the user wrote is theirs to keep.
    pub fn became_false(&self) -> bool {
        self.written.is_none() && self.expr == Expr::literal(false)
    }

    /// The expression with a lost status function made up for, or `None` for what no `if` means.
    pub fn meaning(&self) -> Option<Expr> {
        let has_lost_status = self.has_status && !self.expr.uses().meets(Uses::STATUS);
        let always = has_lost_status.then(|| Expr::Call(Function::Always, Vec::new()));
        let test = (self.expr != Self::ABSENT.expr).then(|| self.expr.clone());
        (always.is_some() || test.is_some())
            .then(|| Expr::chain(Logic::And, always.into_iter().chain(test)))
    }

    /// The value of the `if` key, or `None` when the key can go.
    pub fn to_node(&self) -> Option<Node> {
        if let Some(written) = &self.written {
            return Some(Node::at(written.clone(), self.span));
        }
        let text = self.meaning()?.to_string();
        let needs_wrapper =
            self.is_wrapped || text.starts_with(['!', '\'']) || has_expression(&text);
        Some(Node::at(
            if needs_wrapper {
                format!("${{{{ {text} }}}}")
            } else {
                text
            },
            self.span,
        ))
    }
}
