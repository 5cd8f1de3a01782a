//! A `-std` or `-fsanitize` flag that the compiler refuses.

use crate::catalogue::family::Family;
use crate::catalogue::preinstalled::native_offers;
use crate::catalogue::request::Request;
use crate::catalogue::sanitizer::Sanitizer;
use crate::catalogue::standard::{Language, Standard};
use crate::catalogue::system::Os;
use crate::catalogue::table::lists;
use crate::diagnostic::{Diagnostic, Severity, error, warning};
use crate::lint::compiler_use::CompilerUse;
use crate::lint::finding::{Findings, Rule};
use crate::lint::invocation::{Given, Variable};
use crate::lint::subject::Subject;

pub const RULE: Rule = Rule {
    name: "unsupported-flag",
    summary: "The compiler does not take a `-std` or `-fsanitize` flag that it is given.",
};

pub fn check(subject: &Subject, compilers: &[CompilerUse], findings: &mut Findings) {
    for used in compilers {
        check_cmake_standard(subject, used, findings);
        for given in flags(used) {
            for flag in given
                .text
                .split_whitespace()
                .filter(|flag| flag.starts_with("-std=") || flag.starts_with("-fsanitize="))
            {
                if let Some(finding) = exact_compiler(subject, used)
                    .and_then(|compiler| refusal(&compiler, flag, used))
                {
                    let is_default_of_alias = used.compiler.version.is_none()
                        && subject
                            .machine()
                            .is_some_and(|machine| machine.may_change());
                    let finding = finding.with_severity(if is_default_of_alias {
                        Severity::Warning
                    } else {
                        Severity::Error
                    });
                    findings.add(
                        &RULE,
                        subject.locate(finding, flag, given.span),
                        subject.occurrence(Some(used.invocation.reading.step)),
                    );
                }
            }
        }
    }
}

/// Unless the project sets `CMAKE_CXX_STANDARD_REQUIRED`, CMake takes an older standard and says nothing.
fn check_cmake_standard(
    subject: &Subject,
    used: &CompilerUse,
    findings: &mut Findings,
) -> Option<()> {
    used.through
        .filter(|spellings| spellings.language == Language::Cxx)?;
    let given = used
        .invocation
        .word(used.invocation.definition("CMAKE_CXX_STANDARD")?)?;
    // Every compiler that a live runner can install has C++20, at least as a draft.
    let standard = Standard::parse(&given.text)
        .filter(|standard| standard.language == Language::Cxx && standard.year > 2020)?;
    let compiler =
        exact_compiler(subject, used).filter(|compiler| standard.flag(compiler).is_none())?;
    let first = Request::new(
        compiler.family,
        Some(standard.support(compiler.family).next()?.since),
    );
    let finding = warning(format!(
        "{} has no {}",
        compiler.short_name(),
        standard.title()
    ))
    .note("so CMake fails, or builds an older standard without saying so")
    .help(format!(
        "use {} or later, or leave this cell out",
        first.short_name()
    ));
    findings.add(
        &RULE,
        subject.locate(finding, &given.text, given.span),
        subject.occurrence(Some(used.invocation.reading.step)),
    );
    Some(())
}

fn flags<'a>(used: &CompilerUse<'a>) -> Vec<Given<'a>> {
    let invocation = &used.invocation;
    let Some(spellings) = used.through else {
        return invocation
            .command
            .arguments()
            .iter()
            .filter_map(|word| invocation.word(word))
            .collect();
    };
    match invocation.definition(spellings.cmake_flags) {
        Some(flags) => Vec::from_iter(invocation.word(flags)),
        None => match invocation.variable(spellings.flags) {
            Variable::Known(flags) => vec![flags],
            _ => Vec::new(),
        },
    }
}

/// A plain `gcc` or `clang` is known only on Linux, and its release only if the job has left the image as it is.
fn exact_compiler(subject: &Subject, used: &CompilerUse) -> Option<Request> {
    let compiler = Some(&used.compiler)
        .filter(|compiler| matches!(compiler.family, Family::Gcc | Family::Clang))?;
    if compiler.version.is_some() {
        return Some(compiler.clone());
    }
    let machine = subject
        .machine()
        .filter(|machine| machine.runner.os == Some(Os::Linux))?;
    let is_stock = used.invocation.sees_only_the_image
        && machine
            .container
            .as_ref()
            .is_none_or(|container| container.stock.is_some_and(|stock| stock.brings.is_none()));
    let default = native_offers(machine, compiler.family)
        .next()
        .filter(|_| is_stock)?;
    Some(default.compiler)
}

fn refusal(compiler: &Request, flag: &str, used: &CompilerUse) -> Option<Diagnostic> {
    let refused = |flag: &str| error(format!("{} does not take `{flag}`", compiler.short_name()));
    let first_to_take = |since: &str| {
        format!(
            "use {} or later",
            Request::new(compiler.family, Some(since)).short_name()
        )
    };
    if let Some(names) = flag.strip_prefix("-fsanitize=") {
        return names.split(',').find_map(|name| {
            let sanitizer = Sanitizer::named(name).filter(|sanitizer| sanitizer.name == name)?;
            let mut places = sanitizer
                .places()
                .filter(|place| lists(place.families, compiler.family.name()))
                .peekable();
            let help = places
                .peek()
                .map_or("only Clang has that sanitizer".to_owned(), |place| {
                    first_to_take(place.since)
                });
            // The data give the first release in which it works well, which for Clang is later than the first to take it.
            let lacks_it = compiler.family == Family::Gcc
                && places.all(|place| compiler.is_before(place.since));
            lacks_it.then(|| refused(&format!("-fsanitize={name}")).help(help))
        });
    }
    let standard = Standard::parse(flag.strip_prefix("-std=")?).filter(|standard| {
        used.through
            .is_none_or(|spellings| spellings.language == standard.language)
    })?;
    let spelled = flag.replacen("gnu", "c", 1);
    let first = standard
        .support(compiler.family)
        .find(|support| support.flag.replace('*', "c") == spelled)
        .or(standard.support(compiler.family).next())?;
    // Releases before Clang 8 and GCC 7 have not been asked, and took some names before they documented them.
    let is_asked =
        standard.year >= 2020 || standard.flag(compiler).is_none() && compiler.major() >= Some(7);
    (is_asked && compiler.is_before(first.since)).then(|| match standard.flag(compiler) {
        Some(draft) => refused(flag).help(format!(
            "it calls that standard `{draft}`; or {}",
            first_to_take(first.since)
        )),
        None => refused(flag).help(first_to_take(first.since)),
    })
}
