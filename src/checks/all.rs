//! Runs every check.

use super::subject::Subject;
use super::{cores, inline_matrix, machine, msys2, toolchain};
use crate::template::pattern::Faults;

pub fn run(subject: &Subject, faults: &mut Faults) {
    faults.extend(inline_matrix::check(subject));
    faults.extend(machine::check(subject));
    faults.extend(cores::check(subject));
    faults.extend(msys2::check(subject));
    faults.extend(toolchain::check(subject));
}
