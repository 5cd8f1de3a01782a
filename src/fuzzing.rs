//! What must hold for any input. The targets in `fuzz/` and the property tests call these.

use crate::commands::{self, import};
use crate::diagnostic::Diagnostics;
use crate::expr::{self, Unbound};
use crate::project::files::{FileSet, Files};
use crate::project::load::Project;
use crate::project::render::Trial;
use crate::project::sync;
use crate::syntax::source::{FileId, Source};
use crate::syntax::tree::{Map, Node};
use crate::syntax::{toml, yaml};
use crate::workflow::file::Workflow;
use crate::workflow::job::Job;
use crate::workflow::step::Step;

/// Panics unless an expression that parses also prints as one that parses to the same tree, and folds.
pub fn expression(text: &str) {
    let Ok(parsed) = expr::parse(text) else {
        return;
    };
    let printed = parsed.to_string();
    // Printing adds spaces and digits, which can pass the limit on length.
    if printed.len() <= crate::limits::github::EXPRESSION_LENGTH {
        assert_eq!(
            expr::parse(&printed).ok().as_ref(),
            Some(&parsed),
            "{printed}"
        );
    }
    let _ = expr::fold(&parsed, &Unbound);
}

/// Panics unless the sources give messages that can be shown, or YAML that reads back as the jobs it came from.
pub fn sources(config: &str, template: &str) {
    let files = FileSet::from([
        ("matrix.toml".into(), config.into()),
        (".github/templates/ci.yml".into(), template.into()),
    ]);
    let mut diagnostics = Diagnostics::default();
    let project = Project::load(&files, &mut diagnostics);
    for workflow in project.render(&mut diagnostics).workflows {
        let read_back = Workflow::read(&Source::new("", workflow.text.clone()), FileId::NONE)
            .unwrap_or_else(|fault| panic!("{}\n{}", fault.title(), workflow.text));
        assert!(
            read_back
                .jobs
                .iter()
                .map(contents)
                .eq(workflow.jobs.iter().map(contents)),
            "{}",
            workflow.text
        );
    }
    diagnostics
        .into_sorted()
        .iter()
        .for_each(|diagnostic| _ = diagnostic.render(&project.sources));
}

fn contents(job: &Job) -> (&Map, &[Step]) {
    (&job.keys, &job.steps)
}

/// Panics if importing the workflow does, or if it yields sources that do not generate.
pub fn workflow(text: &str) {
    let files = FileSet::from([(".github/workflows/ci.yml".into(), text.into())]);
    let paths = files.yaml_paths(".github/workflows").unwrap_or_default();
    if let Ok(import) = import::plan(&files, &Project::default(), &paths, false) {
        let generated = crate::generate(&import.sources).unwrap_or_else(|fault| panic!("{fault}"));
        assert!(
            generated
                .values()
                .eq(import.workflows.iter().map(|workflow| &workflow.text))
        );
    }
}

/// Panics if reading the text as a step's script does, or judging a job that has it.
pub fn script(text: &str) {
    let step = Node::new(Map::of([("run", text.into())]));
    let job = |label: &str| {
        format!(
            "  {label}: {{runs-on: {label}, env: {{CC: gcc-9, V: 7}}, steps: [{0}, {0}]}}\n",
            yaml::to_flow(&step)
        )
    };
    lint(&format!(
        "jobs:\n{}",
        ["ubuntu-latest", "macos-15", "windows-2025"]
            .map(job)
            .concat()
    ));
}

/// Panics unless the text, as a workflow, gives messages that can be shown.
pub fn lint(text: &str) {
    let report = commands::lint::lint(
        &FileSet::from([(".github/workflows/ci.yml".into(), text.into())]),
        None,
    );
    let mut log = commands::lint::sarif::Log::default();
    log.add(&report.findings, &report.sources, &[]);
    report
        .findings
        .iter()
        .chain(report.failures.errors())
        .for_each(|diagnostic| _ = diagnostic.render(&report.sources));
}

/// Panics as [`sources`] does, for a cell that has the text as its range, triple, image or other catalogue value.
pub fn cell_value(text: &str) {
    let value = toml::write::value(&text.into());
    let template = "on: push\njobs: {a: {strategy: {matrix: m, compact: true}, steps: [recipe: compiler, {if: target.cuda, recipe: cuda}]}}";
    for key in [
        "compiler",
        "std",
        "cuda",
        "xcode",
        "target",
        "container",
        "sanitizer",
        "gpu",
    ] {
        sources(
            &format!("matrix.m.platforms = [{{ os = ['ubuntu', 'macos-15'], {key} = {value} }}]"),
            template,
        );
    }
    sources(&format!("requires = {value}"), template);
}

/// Panics unless the text, as `matrix.lock`, is refused or gives a sample that is kept from then on.
pub fn lock(text: &str) {
    let sample = |lock: &str| {
        let config = "[matrix.m]\naxes = { a = [1, 2, '3'], b = [true, false], c = ['x', { d = 'y' }] }\nsample = {}";
        let files = FileSet::from([
            ("matrix.toml".into(), config.into()),
            ("matrix.lock".into(), lock.into()),
        ]);
        let trial = Trial::of(&files);
        let wanted = sync::lock_drift(&trial.project, &trial.rendered.matrices)
            .map_or(Some(lock.to_owned()), |drift| drift.wanted);
        wanted.filter(|_| !trial.diagnostics.has_errors())
    };
    if let Some(written) = sample(text) {
        assert_eq!(sample(&written).as_ref(), Some(&written));
    }
}

#[cfg(test)]
mod tests {
    /// Each text is made of the parser's own words, since random bytes would seldom get past its start.
    #[test]
    fn the_parsers_take_any_mixture_of_their_words() {
        type Target = fn(&str);
        let targets: [(Target, &str, usize); 3] = [
            (
                super::script,
                "sudo |apt install |g++-|clang++-|7|$V|${|${{ |}}|}|\"|'|\\|\n|<<|E|(|)|$(|&&|if |fi|;|cmake |-G|-D|CXX=|-std=|é|#|>| |exit |xcode-select ",
                400,
            ),
            (
                super::cell_value,
                "gcc|clang|>=|<|,| |12|.|-|:|/|@|c++|x86_64|linux|gnu|ubuntu|é|99999999999999999999|sm_|*",
                60,
            ),
            (
                super::lock,
                "[m]\n|m = [\n|cells = [|]\n|{ a = 1, b = true, c = 'x' },|{ a = 9 },|{ A = '3', c = { d = 'y' } },|<<<<<<< a\n|1|\n|{}",
                200,
            ),
        ];
        let mut random = fastrand::Rng::with_seed(16);
        for (target, words, rounds) in targets {
            let words: Vec<&str> = words.split('|').collect();
            for _ in 0..rounds {
                target(
                    &(0..random.usize(1..12))
                        .map(|_| words[random.usize(..words.len())])
                        .collect::<String>(),
                );
            }
        }
    }
}
