//! Folds a step or key once for all the cells that agree on what it reads.
//!
//! Most steps read one or two of a cell's values, so a large matrix has few different ones.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::expr::{Context, Expr};
use crate::plan::instance::Instance;
use crate::syntax::tree::Value;
use crate::template::pattern::Faults;

pub struct Cache<T> {
    /// `None` if the result may differ for every instance.
    inputs: Option<Inputs>,
    results: FxHashMap<Vec<Value>, T>,
    /// That of the last instance. Most keys are the same as the one before, and then nothing is copied or hashed.
    key: Vec<Value>,
    last_result: Option<T>,
}

/// All of an instance that some expressions can see.
#[derive(Default)]
struct Inputs {
    matrix_keys: Vec<Rc<str>>,
    platform: bool,
    runner_os: bool,
}

impl Inputs {
    /// `None` for any read that is not known to be covered, so that a context added later is never shared wrongly.
    fn with(mut self, expr: &Expr) -> Option<Self> {
        let Expr::Read(context, path) = expr else {
            return Some(self);
        };
        match context {
            Context::Matrix => {
                let key = path.first()?.key()?;
                self.matrix_keys
                    .extend((!self.matrix_keys.contains(key)).then(|| key.clone()));
            }
            Context::Host | Context::Target | Context::Compiler => self.platform = true,
            Context::Runner => self.runner_os = true,
            Context::Github
            | Context::Inputs
            | Context::Vars
            | Context::Secrets
            | Context::Env
            | Context::Job => {}
            _ => return None,
        }
        Some(self)
    }

    /// Says whether the key has changed. `None` where the instance cannot be told from others by these.
    fn update_key(&self, instance: &Instance, key: &mut [Value]) -> Option<bool> {
        let cell = Some(&instance.cell).filter(|cell| !cell.has_expressions)?;
        let serial = if self.platform {
            Some(cell.resolution().as_ref().ok()?.serial)
        } else {
            None
        };
        let (mut parts, mut has_changed) = (key.iter_mut(), false);
        let mut set = |value: &Value| {
            if let Some(part) = parts.next().filter(|part| *part != value) {
                (*part, has_changed) = (value.clone(), true);
            }
        };
        for name in &self.matrix_keys {
            set(cell.values.find(name).map_or(&Value::Null, |node| node));
        }
        if let Some(serial) = serial {
            set(&serial.into());
        }
        if self.runner_os {
            let os = instance.runner.as_ref().and_then(|runner| runner.os);
            set(&os.map_or(Value::Null, |os| (os as usize).into()));
        }
        Some(has_changed)
    }

    fn key_length(&self) -> usize {
        self.matrix_keys.len() + usize::from(self.platform) + usize::from(self.runner_os)
    }
}

impl<T: Clone> Cache<T> {
    /// For results that depend on these expressions alone.
    pub fn new<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut inputs = Some(Inputs::default());
        for expr in expressions {
            expr.walk(&mut |part| inputs = inputs.take().and_then(|inputs| inputs.with(part)));
        }
        Self {
            key: vec![Value::Null; inputs.as_ref().map_or(0, Inputs::key_length)],
            inputs,
            results: FxHashMap::default(),
            last_result: None,
        }
    }

    /// Without an instance it just folds. A fold that has a mistake is not kept, so that each cell reports it.
    pub fn get_or_fold(
        &mut self,
        instance: Option<&Instance>,
        faults: &mut Faults,
        fold: impl FnOnce(&mut Faults) -> T,
    ) -> T {
        let Some((inputs, instance)) = self.inputs.as_ref().zip(instance) else {
            return fold(faults);
        };
        let Some(has_changed) = inputs.update_key(instance, &mut self.key) else {
            return fold(faults);
        };
        if has_changed || self.last_result.is_none() {
            self.last_result = self.results.get(&self.key).cloned();
        }
        if let Some(known) = &self.last_result {
            return known.clone();
        }
        let earlier_faults = faults.len();
        let folded = fold(faults);
        if faults.len() == earlier_faults {
            self.results.insert(self.key.clone(), folded.clone());
        }
        folded
    }
}
