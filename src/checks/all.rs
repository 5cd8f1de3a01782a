//! Runs every check.

use super::artifacts::Uploads;
use super::subject::Subject;
use super::{cores, machine, msys2, retired_runners, toolchain};
use crate::template::pattern::Faults;
use crate::workflow::file::AgingRunners;

/// What the checks remember from one job of a workflow to the next.
#[derive(Default)]
pub struct Checks {
    pub aging_runners: AgingRunners,
    uploads: Uploads,
}

impl Checks {
    /// `faults` has what went wrong in filling the job in.
    pub fn run(&mut self, subject: &Subject, faults: &mut Faults) {
        let is_filled_in = faults.is_empty() && subject.job.faulty_reads.is_empty();
        retired_runners::check(subject, &mut self.aging_runners, faults);
        faults.extend(machine::check(subject));
        faults.extend(cores::check(subject));
        faults.extend(msys2::check(subject));
        faults.extend(toolchain::check(subject));
        // A name with a hole in it would clash with others for that reason alone.
        if is_filled_in {
            faults.extend(self.uploads.check(subject));
        }
    }
}
