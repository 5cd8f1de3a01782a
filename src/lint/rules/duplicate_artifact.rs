//! Two cells that upload an artifact under one name. The second upload fails.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::diagnostic::{error, warning};
use crate::expr::{Condition, Expr, Function};
use crate::lint::finding::{Findings, Occurrence, Rule};
use crate::lint::subject::Subject;
use crate::lint::upload::Upload;
use crate::syntax::source::Span;
use crate::workflow::reading::facts::SAME_IN_EVERY_JOB;
use crate::workflow::step::Step;

pub const RULE: Rule = Rule {
    name: "duplicate-artifact",
    summary: "Two cells upload an artifact under one name.",
};

struct Earlier {
    occurrence: Occurrence,
    span: Span,
    step: Step,
    job_condition: Expr,
}

/// By name.
#[derive(Default)]
pub struct Uploads(FxHashMap<Rc<str>, SmallVec<[Earlier; 1]>>);

pub fn check(subject: &Subject, uploads: &[Upload], all: &mut Uploads, findings: &mut Findings) {
    let job = subject.job;
    for upload in uploads {
        let step = upload.reading.step;
        let may_overwrite = step
            .input("overwrite")
            .is_some_and(|overwrite| overwrite.to_text() != "false");
        if may_overwrite
            || !upload.is_settled
            || !upload.reading.is_sure
            || !job.condition.uses().within(SAME_IN_EVERY_JOB)
        {
            continue;
        }
        let can_both_hold = |first: &Expr, second: &Expr| {
            first == second || [first, second].contains(&&Condition::ABSENT.expr)
        };
        let can_coincide = |earlier: &&Earlier| {
            let cell = earlier.occurrence.cell.as_ref().unwrap_or(&job.cell);
            let has_cells = job.cell.identity_length + cell.identity_length > 0;
            let is_other =
                earlier.occurrence.job != *job.id || !Rc::ptr_eq(&cell.values, &job.cell.values);
            has_cells
                && is_other
                && can_both_hold(&earlier.job_condition, job.condition)
                && can_both_hold(&earlier.step.condition.expr, &step.condition.expr)
        };
        let (earlier, occurrence) = (
            all.0.entry(upload.name.clone()).or_default(),
            subject.occurrence(Some(step)),
        );
        let Some(first) = earlier.iter().find(can_coincide) else {
            earlier.push(Earlier {
                occurrence,
                span: upload.span,
                step: step.clone(),
                job_condition: job.condition.clone(),
            });
            continue;
        };
        let needs_failure = |step: &Step| {
            step.condition
                .expr
                .any(|part| matches!(part, Expr::Call(Function::Failure, _)))
        };
        let mut finding = match needs_failure(step) || needs_failure(&first.step) {
            true => warning("if two cells fail, they upload an artifact under one name"),
            false => error("two cells upload an artifact under one name"),
        };
        if first.span != upload.span {
            finding = finding.related(first.span, "the other upload");
        }
        let finding = finding
            .at(upload.span)
            .note(format!(
                "`{}` is also uploaded by {}, and the second upload fails",
                upload.name,
                first.occurrence.describe()
            ))
            .help(format!("put `{}` in the name", job.cell_marker()));
        findings.add(&RULE, finding, occurrence);
    }
}
