//! Partial evaluation. For any run-time state, the folded expression gives what the original would.

use std::rc::Rc;

use super::ast::{Access, Context, Expr, Function, Logic, Uses};
use super::compare::is_truthy;
use super::functions;
use crate::diagnostic::{Outcome, error};
use crate::syntax::tree::Value;

/// What is known when generating. `Ok(None)` leaves the matter to the runner.
pub trait Scope {
    /// The folded value at a whole path.
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>>;

    /// A folded stand-in for an expression, asked for before anything inside it is folded.
    fn replace(&self, _expr: &Expr) -> Outcome<Option<Expr>> {
        Ok(None)
    }

    /// What must not be left for the runner, even in a branch that is never taken.
    fn removes(&self) -> Uses {
        Uses::NOTHING
    }
}

/// Knows nothing, so only constants fold.
pub struct Unbound;

impl Scope for Unbound {
    fn read(&self, _: Context, _: &[Access]) -> Outcome<Option<Expr>> {
        Ok(None)
    }
}

pub fn fold(expr: &Expr, scope: &dyn Scope) -> Outcome<Expr> {
    Folder::new(scope).value(expr)
}

pub struct Folder<'a> {
    scope: &'a dyn Scope,
    /// Whether the scope supplied anything. If not, the expression can stay as it was written.
    changed: bool,
    /// Whether the runner may never reach the current operand, so that a call failing in it is no error yet.
    guarded: bool,
}

impl<'a> Folder<'a> {
    pub fn new(scope: &'a dyn Scope) -> Self {
        Self {
            scope,
            changed: false,
            guarded: false,
        }
    }

    /// `None` when the expression has nothing to do with the scope. Its mistakes are then GitHub's to find.
    pub fn if_changed(
        scope: &'a dyn Scope,
        fold: impl FnOnce(&mut Self) -> Outcome<Expr>,
        expr: &Expr,
    ) -> Outcome<Option<Expr>> {
        let mut folder = Self::new(scope);
        let folded = fold(&mut folder);
        if folder.changed || expr.uses().meets(scope.removes()) {
            folded.map(Some)
        } else {
            Ok(None)
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Outcome<Expr> {
        self.fold(expr, false)
    }

    /// For where only the result's truth matters, which allows more: `x && true` is `x`.
    pub fn truth(&mut self, expr: &Expr) -> Outcome<Expr> {
        let folded = self.fold(expr, true)?;
        Ok(known_truth(&folded).map_or(folded, Expr::literal))
    }

    fn supplied(&mut self, answer: Outcome<Option<Expr>>) -> Outcome<Option<Expr>> {
        self.changed |= !matches!(answer, Ok(None));
        answer
    }

    fn fold(&mut self, expr: &Expr, truth_only: bool) -> Outcome<Expr> {
        if let Some(replacement) = self.supplied(self.scope.replace(expr))? {
            return Ok(replacement);
        }
        Ok(match expr {
            Expr::Literal(_) => expr.clone(),
            Expr::List(items) => Expr::list(self.values(items)?),
            Expr::Map(entries) => Expr::map(
                entries
                    .iter()
                    .map(|(key, item)| Ok((key.clone(), self.value(item)?)))
                    .collect::<Outcome<_>>()?,
            ),
            Expr::Read(context, path) => {
                let path = self.path(path)?;
                let answer = self
                    .supplied(self.scope.read(*context, &path))
                    .map_err(|fault| fault.word(expr))?;
                match answer {
                    // A value's own `a && 'x' || ''` is simpler too where only its truth matters.
                    Some(chain @ Expr::Chain(..)) if truth_only => {
                        Folder::new(&Unbound).truth(&chain).unwrap_or(chain)
                    }
                    Some(value) => value,
                    None => Expr::Read(*context, path),
                }
            }
            Expr::Index(base, path) => self.value(base)?.access(&self.path(path)?),
            Expr::Not(operand) => match self.truth(operand)? {
                Expr::Literal(value) => Expr::literal(!is_truthy(&value)),
                operand => operand.negated(),
            },
            Expr::Compare(comparison, sides) => {
                let (left, right) = (self.value(&sides[0])?, self.value(&sides[1])?);
                match left.known().zip(right.known()) {
                    Some((left, right)) => Expr::literal(comparison.holds(left, right)),
                    None => Expr::compare(*comparison, left, right),
                }
            }
            Expr::Chain(logic, operands) => {
                self.keeping_guard(|folder| folder.chain(*logic, operands, truth_only))?
            }
            Expr::Call(Function::Case, arguments) => {
                self.keeping_guard(|folder| folder.case(arguments))?
            }
            Expr::Call(function, arguments) => self
                .call(*function, arguments)
                .map_err(|fault| fault.word(function.name()))?,
        })
    }

    fn values(&mut self, items: &[Expr]) -> Outcome<Vec<Expr>> {
        items.iter().map(|item| self.value(item)).collect()
    }

    fn path(&mut self, path: &Rc<[Access]>) -> Outcome<Rc<[Access]>> {
        if !path
            .iter()
            .any(|access| matches!(access, Access::Computed(_)))
        {
            return Ok(path.clone());
        }
        let fold = |access: &Access| match access {
            Access::Computed(index) => self.value(index).map(Access::at),
            fixed => Ok(fixed.clone()),
        };
        path.iter().map(fold).collect()
    }

    fn keeping_guard(&mut self, fold: impl FnOnce(&mut Self) -> Outcome<Expr>) -> Outcome<Expr> {
        let guarded = self.guarded;
        let folded = fold(self);
        self.guarded = guarded;
        folded
    }

    /// `&&` returns its first falsy operand and `||` its first truthy one; both return the last otherwise.
    fn chain(&mut self, logic: Logic, operands: &[Expr], truth_only: bool) -> Outcome<Expr> {
        let deciding = logic == Logic::Or;
        let mut kept: Vec<Expr> = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let is_last = position + 1 == operands.len();
            let operand = self.fold(operand, truth_only)?;
            let Some(truth) = known_truth(&operand) else {
                let ends_the_chain = matches!(&operand, Expr::Chain(inner_logic, inner) if *inner_logic == logic && inner.last().and_then(known_truth) == Some(deciding));
                self.guarded = true;
                kept.push(operand);
                if ends_the_chain { break } else { continue }
            };
            if truth != deciding && !is_last {
                continue;
            }
            let is_boolean =
                truth_only || (operand.is_boolean() && kept.iter().all(Expr::is_boolean));
            if kept.is_empty() || (is_boolean && truth == deciding) {
                return Ok(operand);
            }
            if !is_boolean {
                kept.push(operand);
            }
            break;
        }
        Ok(Expr::chain(logic, kept))
    }

    fn case(&mut self, arguments: &[Expr]) -> Outcome<Expr> {
        let mut kept = Vec::new();
        let mut default = &arguments[arguments.len() - 1];
        for pair in arguments.chunks_exact(2) {
            let condition = self.value(&pair[0])?;
            match condition.known() {
                Some(Value::Bool(false)) => {}
                Some(Value::Bool(true)) => {
                    default = &pair[1];
                    break;
                }
                Some(other) if !self.guarded => {
                    return Err(error(format!(
                        "a condition of `case` must be a boolean, not {}",
                        other.kind()
                    ))
                    .word(&pair[0])
                    .help("compare it with something, or write `!!` before it"));
                }
                _ => {
                    self.guarded = true;
                    kept.extend([condition, self.value(&pair[1])?]);
                }
            }
        }
        let default = self.value(default)?;
        if kept.is_empty() {
            return Ok(default);
        }
        kept.push(default);
        Ok(Expr::Call(Function::Case, kept))
    }

    fn call(&mut self, function: Function, arguments: &[Expr]) -> Outcome<Expr> {
        let arguments = self.values(arguments)?;
        match functions::apply(function, &arguments) {
            Ok(Some(result)) => Ok(result),
            Ok(None)
                if matches!(function, Function::Satisfies | Function::AnyCell)
                    && self.scope.removes().meets(Uses::OWN_FUNCTION) =>
            {
                Err(error(format!(
                    "`{}` must be decided when generating",
                    function.name()
                ))
                .help("give it cell values, facts or literals: the runner has no such function"))
            }
            // Only `fromJSON` is commonly guarded against its own failure.
            Err(fault) if !self.guarded || function != Function::FromJson => Err(fault),
            _ => Ok(Expr::Call(function, arguments)),
        }
    }
}

fn known_truth(expr: &Expr) -> Option<bool> {
    if expr.is_collection() {
        Some(true)
    } else {
        expr.known().map(is_truthy)
    }
}
