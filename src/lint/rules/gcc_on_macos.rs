//! On macOS the commands `gcc` and `g++` run Apple's Clang.

use crate::catalogue::family::Family;
use crate::catalogue::preinstalled::Preinstalled;
use crate::catalogue::system::Os;
use crate::diagnostic::warning;
use crate::lint::compiler_use::CompilerUse;
use crate::lint::finding::{Findings, Rule};
use crate::lint::subject::Subject;

pub const RULE: Rule = Rule {
    name: "gcc-on-macos",
    summary: "The job selects `gcc` on macOS, where that is Apple clang.",
};

pub fn check(subject: &Subject, compilers: &[CompilerUse], findings: &mut Findings) -> Option<()> {
    subject
        .job
        .runner
        .filter(|runner| runner.os == Some(Os::Macos))?;
    let is_plain_gcc = |used: &&CompilerUse| {
        used.compiler.family == Family::Gcc && used.compiler.version.is_none()
    };
    // A script that merely calls `gcc` may want any compiler.
    let is_chosen = |used: &&CompilerUse| {
        let is_value = |text: &str| {
            subject
                .job
                .cell
                .values
                .iter()
                .any(|entry| entry.node.as_str() == Some(text))
        };
        used.through.is_some()
            || used
                .named
                .as_ref()
                .is_some_and(|named| is_value(&named.text))
    };
    let used = compilers.iter().filter(is_plain_gcc).find(is_chosen)?;
    let named = used.named.as_ref()?;
    if used.invocation.sees_only_the_image {
        let releases = subject
            .machine()
            .and_then(Preinstalled::on)
            .map(|there| there.releases(Family::Gcc));
        let newest = releases
            .and_then(|releases| releases.rsplit(',').next())
            .unwrap_or("N");
        let finding = warning("on macOS, `gcc` and `g++` are Apple clang")
            .note("so this job does not test GCC")
            .help(format!(
                "use `gcc-{newest}` and `g++-{newest}`, or leave this cell out"
            ));
        findings.add(
            &RULE,
            subject.locate(finding, &named.text, named.span),
            subject.occurrence(Some(used.invocation.reading.step)),
        );
    }
    Some(())
}
