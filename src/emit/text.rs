//! The text of a finished workflow.

use super::anchors::{Anchors, may_be_shared};
use crate::syntax::tree::Map;
use crate::syntax::yaml::Writer;
use crate::workflow::job::Job;
use crate::workflow::step::Step;

const JOB_INDENT: usize = 2;
const KEY_INDENT: usize = 4;
const STEP_INDENT: usize = 6;

/// Writes below what `writer` has. Without `anchors` everything is written out.
pub fn write(
    settings: &Map,
    jobs: &[Job],
    mut anchors: Option<Anchors>,
    mut writer: Writer,
) -> String {
    for entry in settings.iter() {
        writer.separate();
        if &*entry.key != "jobs" {
            writer.entry(entry, 0);
            continue;
        }
        writer.heading("jobs", 0);
        for (position, job) in jobs.iter().enumerate() {
            if position > 0 {
                writer.separate();
            }
            write_job(job, anchors.as_mut(), &mut writer);
        }
    }
    writer.out
}

fn write_job(job: &Job, mut anchors: Option<&mut Anchors>, writer: &mut Writer) {
    writer.heading(&job.id, JOB_INDENT);
    for entry in job.keys.iter() {
        match &*entry.key {
            "steps" => {
                writer.heading("steps", KEY_INDENT);
                job.steps
                    .iter()
                    .for_each(|step| write_step(step, anchors.as_deref_mut(), writer));
            }
            "strategy" if job.origin.matrix.is_some() => writer.entry_with_rows(entry, KEY_INDENT),
            _ => writer.entry(entry, KEY_INDENT),
        }
    }
}

fn write_step(step: &Step, anchors: Option<&mut Anchors>, writer: &mut Writer) {
    if let Some(earlier) = step.written.get() {
        return writer.out.extend_from_within(earlier.clone());
    }
    if let Some(Anchors { steps, scripts }) = anchors.filter(|_| may_be_shared(step)) {
        return writer.shared_item(
            &step.node,
            STEP_INDENT,
            steps.get_mut(&step.node.value),
            scripts,
        );
    }
    let start = writer.out.len();
    writer.items(std::slice::from_ref(&step.node), STEP_INDENT);
    step.written.get_or_init(|| start..writer.out.len());
}
