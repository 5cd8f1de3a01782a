//! Folds a step or key once for all the cells that agree on what it reads.
//!
//! Most steps read one or two of a cell's values, so a large matrix has few different ones. The jobs then share
//! the folded tree, and the writer copies its text.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::legs::Leg;
use super::pattern::{Faults, Pattern};
use crate::expr::{Access, Context, Expr};
use crate::tree::Value;

pub struct Memo<T> {
    /// The cell's keys that are read. `None` if something is read that differs for every leg.
    keys: Option<Vec<Rc<str>>>,
    reads_machine: bool,
    /// The one result, if nothing of the cell is read.
    for_all: OnceCell<T>,
    known: RefCell<FxHashMap<Box<[u64]>, T>>,
    scratch: RefCell<Vec<u64>>,
}

impl<T: Clone> Memo<T> {
    pub fn new() -> Self {
        Self {
            keys: Some(Vec::new()),
            reads_machine: false,
            for_all: OnceCell::new(),
            known: RefCell::default(),
            scratch: RefCell::default(),
        }
    }

    pub fn of(pattern: &Pattern) -> Self {
        let mut memo = Self::new();
        pattern.each_expression(&mut |expr, _| memo.note(expr));
        memo
    }

    pub fn reading(mut self, expr: &Expr) -> Self {
        self.note(expr);
        self
    }

    fn note(&mut self, expr: &Expr) {
        expr.walk(&mut |part| match part {
            Expr::Read(Context::Matrix, path) => match (&mut self.keys, path.first().and_then(Access::key)) {
                (Some(keys), Some(key)) => keys.extend((!keys.contains(key)).then(|| key.clone())),
                _ => self.keys = None,
            },
            Expr::Read(Context::Host | Context::Target | Context::Compiler | Context::Runner, _) => {
                self.reads_machine = true;
            }
            Expr::Read(Context::Cell | Context::Strategy | Context::Needs | Context::Steps, _) => self.keys = None,
            _ => {}
        });
    }

    /// Without a leg it just folds. A fold that has a mistake is not kept, so that each cell reports it.
    pub fn get_or_fold(&self, leg: Option<&Leg>, faults: &mut Faults, fold: impl FnOnce(&mut Faults) -> T) -> T {
        if let Some(known) = self.for_all.get().filter(|_| leg.is_some()) {
            return known.clone();
        }
        let mut fingerprint = self.scratch.borrow_mut();
        if leg.and_then(|leg| self.fingerprint(leg, &mut fingerprint)).is_none() {
            return fold(faults);
        }
        if let Some(known) = self.known.borrow().get(&fingerprint[..]) {
            return known.clone();
        }
        let earlier_faults = faults.len();
        let folded = fold(faults);
        match faults.len() == earlier_faults {
            true if fingerprint.is_empty() => _ = self.for_all.set(folded.clone()),
            true => _ = self.known.borrow_mut().insert(fingerprint[..].into(), folded.clone()),
            false => {}
        }
        folded
    }

    /// Cells share their values, and outlive this memo, so a value's address identifies it.
    fn fingerprint(&self, leg: &Leg, fingerprint: &mut Vec<u64>) -> Option<()> {
        fn address<T: ?Sized>(shared: &Rc<T>) -> u64 {
            Rc::as_ptr(shared).addr() as u64
        }
        fingerprint.clear();
        for key in self.keys.as_ref().filter(|_| !leg.cell.has_expressions)? {
            fingerprint.extend(match leg.cell.values.find(key).map_or(&Value::Null, |node| node) {
                Value::Null => [0, 0],
                Value::Bool(value) => [1, u64::from(*value)],
                Value::Number(value) => [2, value.to_bits()],
                Value::Text(text) => [3, address(text)],
                Value::List(items) => [3, address(items)],
                Value::Map(map) => [3, address(map)],
            });
        }
        if self.reads_machine {
            fingerprint.extend([
                std::ptr::from_ref(leg.cell.resolution()).addr() as u64,
                leg.runner.as_ref().map_or(0, address),
            ]);
        }
        Some(())
    }
}
