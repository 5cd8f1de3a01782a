//! What a check is shown: one job of the template, filled in for one cell.

use std::rc::Rc;

use crate::catalogue::lookup::Catalogue;
use crate::expr::Condition;
use crate::plan::instance::Instance;
use crate::syntax::tree::{Map, Node};
use crate::template::job::TemplateJob;
use crate::workflow::step::Step;

pub struct Subject<'a> {
    pub job: &'a TemplateJob<'a>,
    pub instance: &'a Instance,
    /// The template's top-level keys.
    pub settings: &'a Map,
    /// The job's `if`, without the test that sampling adds.
    pub condition: &'a Condition,
    /// The job's keys other than `name`, `needs`, `if`, `strategy` and `steps`.
    pub fields: &'a Map,
    pub steps: &'a [Step],
    pub catalogue: &'a Rc<Catalogue>,
}

impl Subject<'_> {
    pub fn runs_on(&self) -> Option<&Node> {
        self.fields.get("runs-on")
    }
}
