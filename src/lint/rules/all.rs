//! Runs every rule.

use super::{
    artifact_name, duplicate_artifact, gcc_on_macos, identical_cells, impossible_comparison,
    linux_only, missing_compiler, missing_generator, missing_xcode, misspelt_key,
    node_cannot_start, overwritten_include, retired_runner, shared_concurrency,
    submodules_without_git, two_hosted_labels, unknown_key, unread_key, unsupported_flag,
    workflow_concurrency, wrong_processor,
};
use crate::catalogue::runner::Status;
use crate::expr::Expr;
use crate::lint::cell_keys::unread_keys;
use crate::lint::compiler_use::compiler_uses;
use crate::lint::finding::{Findings, Rule};
use crate::lint::invocation::invocations;
use crate::lint::matrix_use::MatrixUse;
use crate::lint::subject::Subject;
use crate::lint::upload::uploads;
use crate::workflow::file::AgingRunners;

pub const RULES: [&Rule; 21] = [
    &retired_runner::RULE,
    &missing_compiler::RULE,
    &missing_xcode::RULE,
    &missing_generator::RULE,
    &unsupported_flag::RULE,
    &node_cannot_start::RULE,
    &submodules_without_git::RULE,
    &linux_only::RULE,
    &two_hosted_labels::RULE,
    &artifact_name::RULE,
    &identical_cells::RULE,
    &unread_key::RULE,
    &misspelt_key::RULE,
    &unknown_key::RULE,
    &impossible_comparison::RULE,
    &overwritten_include::RULE,
    &gcc_on_macos::RULE,
    &wrong_processor::RULE,
    &shared_concurrency::RULE,
    &workflow_concurrency::RULE,
    &duplicate_artifact::RULE,
];

/// What the rules remember from one job of a workflow to the next.
#[derive(Default)]
pub struct Memory {
    pub aging_runners: AgingRunners,
    cells: identical_cells::Seen,
    groups: shared_concurrency::Groups,
    packages: missing_compiler::Verdicts,
    uploads: duplicate_artifact::Uploads,
}

/// All but `retired-runner`, which the linter runs even where no finding is wanted: it also notes the aging runners.
pub fn check_job(subject: &Subject, memory: &mut Memory, findings: &mut Findings) {
    if *subject.job.condition == Expr::literal(false) {
        return;
    }
    two_hosted_labels::check(subject, findings);
    linux_only::check(subject, findings);
    identical_cells::check(subject, &mut memory.cells, findings);
    shared_concurrency::check(subject, &mut memory.groups, findings);
    workflow_concurrency::check(subject, findings);
    let artifacts = uploads(subject);
    artifact_name::check(subject, &artifacts, findings);
    duplicate_artifact::check(subject, &artifacts, &mut memory.uploads, findings);

    // A runner of the user's own may have anything.
    let Some(runner) = subject.hosted_runner() else {
        return;
    };
    let commands = invocations(subject);
    let compilers = compiler_uses(subject, &commands);
    node_cannot_start::check(subject, findings);
    submodules_without_git::check(subject, &commands, findings);
    gcc_on_macos::check(subject, &compilers, findings);
    wrong_processor::check(subject, &commands, findings);

    // What a retired image had is not fully known, and no longer matters.
    if runner.status == Status::Retired {
        return;
    }
    missing_compiler::check(
        subject,
        &commands,
        &compilers,
        &mut memory.packages,
        findings,
    );
    missing_xcode::check(subject, &commands, findings);
    missing_generator::check(subject, &commands, findings);
    unsupported_flag::check(subject, &compilers, findings);
}

pub fn check_matrix(matrix: &MatrixUse, findings: &mut Findings) {
    let unread = unread_keys(matrix);
    misspelt_key::check(matrix, &unread, findings);
    unread_key::check(matrix, &unread, findings);
    unknown_key::check(matrix, findings);
    impossible_comparison::check(matrix, findings);
    overwritten_include::check(matrix, findings);
}
