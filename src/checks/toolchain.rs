//! What a cell says of its toolchain and the job would not do.

use super::subject::Subject;
use crate::catalogue::order::Order;
use crate::catalogue::platform::Platform;
use crate::catalogue::sanitizer::{SANITIZERS, Sanitizer};
use crate::diagnostic::{Diagnostic, nearest, warning};
use crate::syntax::tree::Map;
use crate::workflow::step::{Action, RecipeName, Step};

/// Real ones that the catalogue has no record of.
const UNSUPPORTED_SANITIZERS: [&str; 2] = ["fuzzer", "cfi"];

pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    if !subject.job.uses_built_in_recipe {
        return Vec::new();
    }
    let Ok(platform) = subject.instance.cell.resolution() else {
        return Vec::new();
    };
    let mut findings = ignored_values(subject);
    findings.extend(missing_toolkit(
        subject,
        platform,
        "cuda",
        platform.cuda.as_ref().ok(),
    ));
    findings.extend(missing_toolkit(
        subject,
        platform,
        "rocm",
        platform.rocm.as_ref().ok(),
    ));
    findings.extend(early_cuda(subject, platform));

    findings
}

fn position_of(recipe: &str, steps: &[Step]) -> Option<usize> {
    steps.iter().position(|step| step.is_from_built_in(recipe))
}

fn is_checkout(step: &Step) -> bool {
    matches!(&step.action, Action::Uses(action) if action.to_text().starts_with("actions/checkout@"))
}

/// A value that is not recognised stays plain. That is worth a word where it looks like an attempt at a real one.
fn ignored_values(subject: &Subject) -> Vec<Diagnostic> {
    let values = &subject.instance.cell.values;
    let has_any = ["sanitizer", "std", "target"]
        .iter()
        .any(|key| values.find(key).is_some());
    if !has_any || position_of("compiler", subject.steps).is_none() {
        return Vec::new();
    }
    let Ok(order) = Order::read(values, &subject.catalogue.declared) else {
        return Vec::new();
    };
    let has_sanitizer = |text: &str| {
        let names: Vec<&str> = SANITIZERS
            .iter()
            .flat_map(Sanitizer::names)
            .chain(UNSUPPORTED_SANITIZERS)
            .collect();
        text.split(|char: char| !char.is_alphanumeric())
            .any(|word| nearest(word, &names).is_some())
    };
    let ignored = |key: &'static str, is_read: bool, looks_real: &dyn Fn(&str) -> bool| {
        let node = values
            .find(key)
            .filter(|node| !is_read && !node.has_expression() && looks_real(&node.display()))?;
        let finding = warning(format!(
            "the recipe `compiler` does not know this `{key}`, and does nothing for it"
        ));
        let listed = if key == "target" { "arch" } else { key };
        Some(finding.at(node.span).help(format!("`matrixgen catalogue {listed}` lists the known ones; if your own steps see to it, rename the key")))
    };
    [
        ignored("sanitizer", order.sanitizers.is_some(), &has_sanitizer),
        ignored("std", order.standard.is_some(), &|text| {
            text.contains(|char: char| char.is_ascii_digit())
        }),
        ignored("target", order.triple.is_some(), &|text| {
            ["-none-", "-unknown-", "-linux-", "-apple-", "-pc-"]
                .iter()
                .any(|part| text.contains(part))
        }),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// GitHub's images have no GPU toolkit, so the recipe finds none unless it installs one, or an earlier step may have.
fn missing_toolkit(
    subject: &Subject,
    platform: &Platform,
    recipe: &str,
    setup: Option<&Map>,
) -> Option<Diagnostic> {
    let position = position_of(recipe, subject.steps)?;
    let installs = ["packages", "installer"]
        .iter()
        .any(|key| setup.is_none_or(|setup| setup.get(key).is_some()));
    let machine = &platform.machine;
    let is_known_to_lack_it = match &machine.container {
        Some(container) => container.is_placed,
        None => machine.runner.is_hosted(),
    };
    let brings_none = |step: &Step| {
        is_checkout(step)
            || matches!(&step.recipe, Some(RecipeName::BuiltIn(name)) if &**name != "apt-install")
    };
    (!installs && is_known_to_lack_it && subject.steps[..position].iter().all(brings_none)).then(|| {
        warning(format!("the recipe `{recipe}` will find no toolkit, and has none to install"))
            .at(subject.steps[position].node.span)
            .help(format!("give the cell a `{recipe}` that `matrixgen catalogue {recipe}` lists, or the step `if: target.{recipe}`"))
    })
}

fn early_cuda(subject: &Subject, platform: &Platform) -> Option<Diagnostic> {
    let cuda = position_of("cuda", subject.steps)?;
    let is_set_up =
        platform.machine.image.is_some() && cuda < position_of("compiler", subject.steps)?;
    is_set_up.then(|| {
        warning("the recipe `cuda` needs the cell's compiler, which a later step sets up")
            .at(subject.steps[cuda].node.span)
            .help("put `recipe: compiler` first")
    })
}
