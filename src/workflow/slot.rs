//! What each key of a workflow allows. Follows `workflow-v1.0.json` in GitHub's `actions/runner` (2026-05-21).
//!
//! A key that is not listed allows anything that a runner knows, so new GitHub features pass through.

use crate::diagnostic::{Outcome, error, quoted_list};
use crate::expr::{Context, Uses};
use crate::tree::Value;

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
pub struct Slot {
    path: &'static str,
    /// Whether it lies somewhere below `path`, where the keys are the user's own words.
    is_inner: bool,
    pub allows: Uses,
    pub shape: Shape,
    pub when_empty: WhenEmpty,
}

const NONE: Uses = Uses::NOTHING;
const BASE: Uses = Uses::of(&[Context::Github, Context::Inputs, Context::Vars]).and(Uses::EXPRESSION);
const SECRETS: Uses = Uses::of(&[Context::Secrets]);
const ENV: Uses = Uses::of(&[Context::Env]);
const STRATEGY: Uses = BASE.and(Uses::of(&[Context::Needs]));
const JOB: Uses = STRATEGY.and(Uses::of(&[Context::Strategy, Context::Matrix]));
const RUNNER: Uses = JOB.and(ENV).and(Uses::of(&[Context::Steps, Context::Job, Context::Runner]));
const STEP: Uses = RUNNER.and(SECRETS).and(Uses::HASH_FILES);
const STEP_IF: Uses = STEP.without(SECRETS).and(Uses::STATUS);
const UNKNOWN: Uses = Uses::EVERYTHING.without(Uses::FACTS).without(Uses::SATISFIES);

const fn slot(path: &'static str, allows: Uses, shape: Shape, when_empty: WhenEmpty) -> Slot {
    Slot { path, is_inner: false, allows, shape, when_empty }
}

#[rustfmt::skip]
const TABLE: &[Slot] = {
    use {Shape::*, WhenEmpty::*};
    &[
        Slot::STEP_IF,
        slot("step.run",                      STEP,                       Text,      WriteAsExpression),
        slot("step.name",                     STEP,                       Text,      Write),
        slot("step.uses",                     NONE,                       Text,      Refuse),
        slot("step.id",                       NONE,                       Text,      Omit),
        slot("step.shell",                    NONE,                       Text,      Omit),
        slot("step.with",                     STEP,                       Table,     Omit),
        slot("step.with.*",                   STEP,                       Text,      Write),
        slot("step.env",                      STEP,                       Table,     Omit),
        slot("step.env.*",                    STEP,                       Text,      Write),
        slot("step.working-directory",        STEP,                       Text,      Write),
        slot("step.continue-on-error",        STEP,                       Boolean,   Omit),
        slot("step.timeout-minutes",          STEP,                       Number,    Omit),
        slot("step.parallel",                 NONE,                       Any,       Omit),
        slot("step.*",                        UNKNOWN,                    Any,       Write),

        Slot::JOB_IF,
        Slot::JOB_NAME,
        slot("job.runs-on",                   JOB,                        Any,       Refuse),
        slot("job.strategy",                  STRATEGY,                   Table,     Omit),
        slot("job.strategy.fail-fast",        STRATEGY,                   Boolean,   Omit),
        slot("job.strategy.max-parallel",     STRATEGY,                   Number,    Omit),
        slot("job.timeout-minutes",           JOB,                        Number,    Omit),
        slot("job.continue-on-error",         JOB,                        Boolean,   Omit),
        slot("job.container",                 JOB,                        Any,       Absent),
        slot("job.container.credentials",     JOB.and(SECRETS).and(ENV),  Table,     Omit),
        slot("job.container.env",             RUNNER.and(SECRETS),        Table,     Omit),
        slot("job.services",                  JOB,                        Table,     Omit),
        slot("job.services.*",                JOB,                        Any,       Write),
        slot("job.services.*.credentials",    JOB.and(SECRETS).and(ENV),  Table,     Omit),
        slot("job.services.*.env",            RUNNER.and(SECRETS),        Table,     Omit),
        slot("job.env",                       JOB.and(SECRETS),           Table,     Omit),
        slot("job.env.*",                     JOB.and(SECRETS),           Text,      Write),
        slot("job.environment",               JOB,                        Any,       Absent),
        slot("job.environment.url",           RUNNER,                     Text,      Write),
        slot("job.concurrency",               JOB,                        Any,       Omit),
        slot("job.concurrency.group",         JOB,                        Text,      Refuse),
        slot("job.concurrency.cancel-in-progress", JOB,                   Boolean,   Omit),
        slot("job.permissions",               NONE,                       Any,       Refuse),
        slot("job.permissions.*",             NONE,                       Text,      Omit),
        slot("job.outputs",                   NONE,                       Table,     Omit),
        slot("job.outputs.*",                 RUNNER.and(SECRETS),        Text,      Write),
        slot("job.defaults",                  NONE,                       Table,     Omit),
        slot("job.defaults.run",              JOB.and(ENV),               Table,     Omit),
        slot("job.defaults.run.*",            JOB.and(ENV),               Text,      Omit),
        slot("job.snapshot",                  JOB,                        Any,       Omit),
        slot("job.snapshot.if",               STEP_IF,                    Condition, Write),
        slot("job.uses",                      NONE,                       Text,      Refuse),
        slot("job.with",                      NONE,                       Table,     Omit),
        slot("job.with.*",                    JOB,                        Typed,     Write),
        slot("job.secrets",                   NONE,                       Any,       Omit),
        slot("job.secrets.*",                 JOB.and(SECRETS),           Text,      Write),
        slot("job.*",                         UNKNOWN,                    Any,       Write),

        slot("workflow.name",                 NONE,                       Text,      Write),
        slot("workflow.run-name",             BASE,                       Text,      Write),
        slot("workflow.env",                  BASE.and(SECRETS),          Table,     Omit),
        slot("workflow.env.*",                BASE.and(SECRETS),          Text,      Write),
        slot("workflow.concurrency",          BASE,                       Any,       Write),
        slot("workflow.defaults",             NONE,                       Table,     Omit),
        slot("workflow.permissions",          NONE,                       Any,       Refuse),
        slot("workflow.*",                    UNKNOWN,                    Any,       Write),
    ]
};

impl Slot {
    pub const WORKFLOW: Self = slot("workflow", NONE, Shape::Table, WhenEmpty::Refuse);
    pub const JOB: Self = slot("job", NONE, Shape::Table, WhenEmpty::Refuse);
    pub const STEP: Self = slot("step", NONE, Shape::Table, WhenEmpty::Refuse);
    pub const JOB_NAME: Self = slot("job.name", JOB, Shape::Text, WhenEmpty::Write);
    pub const JOB_IF: Self = slot("job.if", STRATEGY.and(Uses::STATUS), Shape::Condition, WhenEmpty::Write);
    pub const STEP_IF: Self = slot("step.if", STEP_IF, Shape::Condition, WhenEmpty::Write);

    pub fn child(self, key: &str) -> Self {
        let is_child = |row: &&Self| {
            let (path, length) = (row.path.as_bytes(), self.path.len());
            let own = path.get(length + 1..).filter(|_| path[length] == b'.');
            own.is_some_and(|own| (own == b"*" || own == key.as_bytes()) && row.path.starts_with(self.path))
        };
        TABLE.iter().filter(|_| !self.is_inner).find(is_child).copied().unwrap_or_else(|| self.inner())
    }

    pub fn item(self) -> Self {
        if self.path == "step.parallel" { Self::STEP } else { self.inner() }
    }

    /// For a key that is itself computed.
    pub fn key(self) -> Self {
        Self { shape: Shape::Text, when_empty: WhenEmpty::Refuse, ..self }
    }

    fn inner(self) -> Self {
        let when_empty = if self.when_empty == WhenEmpty::Refuse { WhenEmpty::Refuse } else { WhenEmpty::Write };
        Self { is_inner: true, shape: Shape::Any, when_empty, ..self }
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
            Some(name) => error(format!("GitHub does not allow `{name}` in {}", self.describe())).word(name),
            None => error(format!("GitHub does not allow an expression in {}", self.describe())),
        };
        Err(match self.allows {
            _ if refused.has(Context::Matrix) => {
                fault.help("`matrix` works here in a job whose `strategy.matrix` is a name")
            }
            Uses::NOTHING => fault.help("only what is known when generating can go here: cell values and facts"),
            allowed => fault.help(format!("it allows {}", quoted_list(&allowed.names()))),
        })
    }

    /// Checks a value that has no expression at its top.
    pub fn check_shape(self, value: &Value) -> Outcome<()> {
        let expected = match (self.shape, value) {
            (Shape::Text | Shape::Typed, Value::List(_) | Value::Map(_)) => {
                return Err(error(format!("{} takes text, not {}", self.describe(), value.kind()))
                    .help("pick one of its values, or use `join(LIST, ' ')` or `toJSON(VALUE)`"));
            }
            (_, Value::Null) => return Ok(()),
            (Shape::Boolean, value) if !matches!(value, Value::Bool(_)) => "`true` or `false`",
            (Shape::Number, value) if !matches!(value, Value::Number(_)) => "a number",
            (Shape::Table, value) if value.as_map().is_none() => "a table",
            _ => return Ok(()),
        };
        Err(error(format!("{} must be {expected}, not {}", self.describe(), value.kind())))
    }
}
