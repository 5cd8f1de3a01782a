//! What each key of a workflow allows. Follows `workflow-v1.0.json` in GitHub's `actions/runner` (2026-05-21).
//!
//! A key that is not listed allows anything that a runner knows, so new GitHub features pass through.

use crate::diagnostic::{Outcome, error, quoted_list};
use crate::expr::{Context, Uses};
use crate::syntax::tree::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Any,
    /// Any scalar will do, as GitHub makes text of it.
    Text,
    /// A scalar whose type matters.
    Typed,
    Boolean,
    Number,
    Table,
    Condition,
}

/// What to do when a value folds to null or empty text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhenEmpty {
    Write,
    /// GitHub refuses the literal, but not an expression that gives it.
    WriteAsExpression,
    /// GitHub takes it for an absent key.
    Absent,
    /// GitHub refuses it, so the key is left out for such cells.
    Omit,
    Refuse,
}

#[derive(Clone, Copy, Debug)]
pub struct KeyRule {
    path: &'static str,
    /// Whether it lies somewhere below `path`, where the keys are the user's own words.
    is_inner: bool,
    pub allows: Uses,
    pub shape: Shape,
    pub when_empty: WhenEmpty,
}

const NONE: Uses = Uses::NOTHING;
const BASE: Uses =
    Uses::of(&[Context::Github, Context::Inputs, Context::Vars]).and(Uses::EXPRESSION);
const SECRETS: Uses = Uses::of(&[Context::Secrets]);
const ENV: Uses = Uses::of(&[Context::Env]);
const STRATEGY: Uses = BASE.and(Uses::of(&[Context::Needs]));
const JOB: Uses = STRATEGY.and(Uses::of(&[Context::Strategy, Context::Matrix]));
const RUNNER: Uses = JOB
    .and(ENV)
    .and(Uses::of(&[Context::Steps, Context::Job, Context::Runner]));
const STEP: Uses = RUNNER.and(SECRETS).and(Uses::HASH_FILES);
const STEP_IF: Uses = STEP.without(SECRETS).and(Uses::STATUS);
const UNKNOWN: Uses = Uses::EVERYTHING
    .without(Uses::FACTS)
    .without(Uses::OWN_FUNCTION);

const fn rule(path: &'static str, allows: Uses, shape: Shape, when_empty: WhenEmpty) -> KeyRule {
    KeyRule {
        path,
        is_inner: false,
        allows,
        shape,
        when_empty,
    }
}

#[rustfmt::skip]
const TABLE: &[KeyRule] = {
    use {Shape::*, WhenEmpty::*};
    &[
        KeyRule::STEP_IF,
        rule("step.run",                      STEP,                       Text,      WriteAsExpression),
        rule("step.name",                     STEP,                       Text,      Write),
        rule("step.uses",                     NONE,                       Text,      Refuse),
        rule("step.id",                       NONE,                       Text,      Omit),
        rule("step.shell",                    NONE,                       Text,      Omit),
        rule("step.with",                     STEP,                       Table,     Omit),
        rule("step.with.*",                   STEP,                       Text,      Write),
        rule("step.env",                      STEP,                       Table,     Omit),
        rule("step.env.*",                    STEP,                       Text,      Write),
        rule("step.working-directory",        STEP,                       Text,      Write),
        rule("step.continue-on-error",        STEP,                       Boolean,   Omit),
        rule("step.timeout-minutes",          STEP,                       Number,    Omit),
        rule("step.parallel",                 NONE,                       Any,       Omit),
        rule("step.*",                        UNKNOWN,                    Any,       Write),

        KeyRule::JOB_IF,
        KeyRule::JOB_NAME,
        rule("job.runs-on",                   JOB,                        Any,       Refuse),
        rule("job.strategy",                  STRATEGY,                   Table,     Omit),
        rule("job.strategy.fail-fast",        STRATEGY,                   Boolean,   Omit),
        rule("job.strategy.max-parallel",     STRATEGY,                   Number,    Omit),
        rule("job.timeout-minutes",           JOB,                        Number,    Omit),
        rule("job.continue-on-error",         JOB,                        Boolean,   Omit),
        rule("job.container",                 JOB,                        Any,       Absent),
        rule("job.container.credentials",     JOB.and(SECRETS).and(ENV),  Table,     Omit),
        rule("job.container.env",             RUNNER.and(SECRETS),        Table,     Omit),
        rule("job.services",                  JOB,                        Table,     Omit),
        rule("job.services.*",                JOB,                        Any,       Write),
        rule("job.services.*.credentials",    JOB.and(SECRETS).and(ENV),  Table,     Omit),
        rule("job.services.*.env",            RUNNER.and(SECRETS),        Table,     Omit),
        rule("job.env",                       JOB.and(SECRETS),           Table,     Omit),
        rule("job.env.*",                     JOB.and(SECRETS),           Text,      Write),
        rule("job.environment",               JOB,                        Any,       Absent),
        rule("job.environment.url",           RUNNER,                     Text,      Write),
        rule("job.concurrency",               JOB,                        Any,       Omit),
        rule("job.concurrency.group",         JOB,                        Text,      Refuse),
        rule("job.concurrency.cancel-in-progress", JOB,                   Boolean,   Omit),
        rule("job.permissions",               NONE,                       Any,       Refuse),
        rule("job.permissions.*",             NONE,                       Text,      Omit),
        rule("job.outputs",                   NONE,                       Table,     Omit),
        rule("job.outputs.*",                 RUNNER.and(SECRETS),        Text,      Write),
        rule("job.defaults",                  NONE,                       Table,     Omit),
        rule("job.defaults.run",              JOB.and(ENV),               Table,     Omit),
        rule("job.defaults.run.*",            JOB.and(ENV),               Text,      Omit),
        rule("job.snapshot",                  JOB,                        Any,       Omit),
        rule("job.snapshot.if",               STEP_IF,                    Condition, Write),
        rule("job.uses",                      NONE,                       Text,      Refuse),
        rule("job.with",                      NONE,                       Table,     Omit),
        rule("job.with.*",                    JOB,                        Typed,     Write),
        rule("job.secrets",                   NONE,                       Any,       Omit),
        rule("job.secrets.*",                 JOB.and(SECRETS),           Text,      Write),
        rule("job.*",                         UNKNOWN,                    Any,       Write),

        rule("workflow.name",                 NONE,                       Text,      Write),
        rule("workflow.run-name",             BASE,                       Text,      Write),
        rule("workflow.env",                  BASE.and(SECRETS),          Table,     Omit),
        rule("workflow.env.*",                BASE.and(SECRETS),          Text,      Write),
        rule("workflow.concurrency",          BASE,                       Any,       Write),
        rule("workflow.defaults",             NONE,                       Table,     Omit),
        rule("workflow.permissions",          NONE,                       Any,       Refuse),
        rule("workflow.*",                    UNKNOWN,                    Any,       Write),
    ]
};

impl KeyRule {
    pub const WORKFLOW: Self = rule("workflow", NONE, Shape::Table, WhenEmpty::Refuse);
    pub const JOB: Self = rule("job", NONE, Shape::Table, WhenEmpty::Refuse);
    pub const STEP: Self = rule("step", NONE, Shape::Table, WhenEmpty::Refuse);
    pub const JOB_NAME: Self = rule("job.name", JOB, Shape::Text, WhenEmpty::Write);
    pub const JOB_IF: Self = rule(
        "job.if",
        STRATEGY.and(Uses::STATUS),
        Shape::Condition,
        WhenEmpty::Write,
    );
    pub const STEP_IF: Self = rule("step.if", STEP_IF, Shape::Condition, WhenEmpty::Write);

    pub fn child(self, key: &str) -> Self {
        let is_child = |row: &&Self| {
            let (path, length) = (row.path.as_bytes(), self.path.len());
            let rest = path.get(length + 1..).filter(|_| path[length] == b'.');
            rest.is_some_and(|name| {
                (name == b"*" || name == key.as_bytes()) && row.path.starts_with(self.path)
            })
        };
        TABLE
            .iter()
            .filter(|_| !self.is_inner)
            .find(is_child)
            .copied()
            .unwrap_or_else(|| self.inner())
    }

    pub fn item(self) -> Self {
        if self.path == "step.parallel" {
            Self::STEP
        } else {
            self.inner()
        }
    }

    /// For a key that is itself computed.
    pub fn key(self) -> Self {
        Self {
            shape: Shape::Text,
            when_empty: WhenEmpty::Refuse,
            ..self
        }
    }

    fn inner(self) -> Self {
        let when_empty = if self.when_empty == WhenEmpty::Refuse {
            WhenEmpty::Refuse
        } else {
            WhenEmpty::Write
        };
        Self {
            is_inner: true,
            shape: Shape::Any,
            when_empty,
            ..self
        }
    }

    /// Whether a native matrix can vary it.
    pub fn is_flexible(self) -> bool {
        self.allows.has(Context::Matrix)
    }

    /// Such as "a step's `env`".
    pub fn describe(self) -> String {
        match self.path.trim_end_matches(".*").split_once('.') {
            Some((owner, key)) => format!("a {owner}'s `{key}`"),
            None => format!("this key of a {}", self.path.trim_end_matches(".*")),
        }
    }

    /// Checks what is left for the runner.
    pub fn check_uses(self, uses: Uses) -> Outcome<()> {
        let refused = uses.without(self.allows);
        if refused == Uses::NOTHING {
            return Ok(());
        }
        let fault = match refused.names().first() {
            Some(name) => error(format!(
                "GitHub does not allow `{name}` in {}",
                self.describe()
            ))
            .word(name),
            None => error(format!(
                "GitHub does not allow an expression in {}",
                self.describe()
            )),
        };
        Err(match self.allows {
            _ if refused.has(Context::Matrix) => {
                fault.help("`matrix` works here in a job whose `strategy.matrix` is a name")
            }
            Uses::NOTHING => {
                fault.help("only what is known when generating can go here: cell values and facts")
            }
            allowed => fault.help(format!("it allows {}", quoted_list(&allowed.names()))),
        })
    }

    /// Checks a value that has no expression at its top.
    pub fn check_shape(self, value: &Value) -> Outcome<()> {
        let expected = match (self.shape, value) {
            (Shape::Text | Shape::Typed, Value::List(_) | Value::Map(_)) => {
                return Err(error(format!(
                    "{} takes text, not {}",
                    self.describe(),
                    value.kind()
                ))
                .help("pick one of its values, or use `join(LIST, ' ')` or `toJSON(VALUE)`"));
            }
            (_, Value::Null) => return Ok(()),
            (Shape::Boolean, value) if !matches!(value, Value::Bool(_)) => "`true` or `false`",
            (Shape::Number, value) if !matches!(value, Value::Number(_)) => "a number",
            (Shape::Table, value) if value.as_map().is_none() => "a table",
            _ => return Ok(()),
        };
        Err(error(format!(
            "{} must be {expected}, not {}",
            self.describe(),
            value.kind()
        )))
    }
}
