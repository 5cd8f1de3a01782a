use fastrand::Rng;

use super::*;
use crate::catalogue::lookup::Catalogue;
use crate::project::files::FileSet;
use crate::project::load::Project;
use crate::syntax::source::FileId;
use crate::workflow::file::Workflow;

const PATH: &str = ".github/workflows/ci.yml";
const VALUES: &[&str] = &[
    "a",
    "B",
    "b",
    "1",
    "'1'",
    "3.10",
    "true",
    "false",
    "''",
    "null",
    "it's",
    "'x: y # z'",
    "'${{ github.ref }}-x'",
];
const CONDITIONS: &[&str] = &[
    "matrix.p",
    "matrix.q == 'b'",
    "matrix.p != matrix.q",
    "matrix.extra || failure()",
    "always() && matrix.q",
    "github.ref == matrix.p",
    "runner.os == 'Linux'",
    "steps.s0.outcome == 'skipped'",
    "strategy.job-index == 1",
];
const TEXTS: &[&str] = &[
    "echo ${{ matrix.p }} ${{ matrix.extra }}",
    "echo ${{ matrix.q && github.sha || matrix.p }}",
    "echo ${{ toJSON(matrix.q) }} ${{ github.job }} ${{ strategy.job-total }}",
    "echo ${{ format('{0}/{1}', matrix.os, env.X) }} ${{ steps.s0.outputs.x }}",
    "make",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn random_workflow(rng: &mut Rng) -> String {
    let plain = &VALUES[..VALUES.len() - 1];
    let mut list = |choices: &[&str]| {
        (0..rng.usize(1..4))
            .map(|_| pick(rng, choices))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut matrix = format!(
        "os: [{}], p: [{}], q: [{}]",
        list(&["ubuntu-24.04", "macos-15", "own"]),
        list(plain),
        list(plain)
    );
    let mut entries = |keys: &[&str], values: &[&str]| {
        let entry = |_| {
            format!(
                "{{os: own, p: {}, {}: {}}}",
                pick(rng, plain),
                pick(rng, keys),
                pick(rng, values)
            )
        };
        (0..2).map(entry).collect::<Vec<_>>().join(", ")
    };
    matrix += &format!(
        ", exclude: [{}], include: [{}]",
        entries(&["q"], plain),
        entries(&["extra"], VALUES)
    );
    let name = pick(
        rng,
        &["", "    name: Tests\n", "    name: On ${{ matrix.os }}\n"],
    );
    let mut text = format!(
        "on: push\njobs:\n  t:\n{name}    runs-on: ${{{{ matrix.os }}}}\n    strategy:\n      fail-fast: false\n"
    );
    text += &format!(
        "      matrix: {{{matrix}}}\n    outputs:\n      x: ${{{{ steps.s0.outputs.x }}}}\n    steps:\n"
    );
    for step in 0..rng.usize(1..5) {
        text += &format!("      - id: s{step}\n        run: {}\n", pick(rng, TEXTS));
        text.extend(
            rng.bool()
                .then(|| format!("        if: {}\n", pick(rng, CONDITIONS))),
        );
    }
    text + "  after:\n    needs: t\n    if: always()\n    runs-on: own\n    steps:\n      - run: echo ${{ needs.t.result }} ${{ needs.t.outputs.x }}\n"
}

fn imported(text: &str, compacts_all: bool) -> Import {
    plan(
        &FileSet::from([(PATH.into(), text.into())]),
        &Project::default(),
        &[PATH.into()],
        compacts_all,
    )
    .unwrap()
}

/// Import keeps a form only if its jobs equal the native ones, so keeping the first choice shows that they do.
#[test]
fn native_split_and_compact_forms_give_the_same_jobs() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..150 {
        let text = random_workflow(&mut rng);
        crate::fuzzing::workflow(&text);
        for (compacts_all, form) in [
            (false, Form::Split),
            (true, Form::Compact("`--compact`".into())),
        ] {
            let import = imported(&text, compacts_all);
            assert_eq!(import.candidates[0].sites[0].form, form, "{text}");
            crate::fuzzing::sources(
                &import.sources["matrix.toml"],
                &import.sources[".github/templates/ci.yml"],
            );
        }
    }
}

#[test]
fn the_proof_notices_each_kind_of_difference() {
    let original = "on: push\nenv: {A: b}\njobs:\n  t:\n    runs-on: own\n    strategy: {fail-fast: false, matrix: {n: [1, 2]}}\n    steps:\n      \
        - {run: 'echo ${{ matrix.n }}', if: 'always() && matrix.n'}\n  u:\n    needs: t\n    runs-on: own\n    steps: [run: 'echo ${{ needs.t.result }}']\n";
    let root = Workflow::read(&Source::new(PATH, original.to_owned()), FileId::NONE).unwrap();
    let catalogue = Catalogue::new(&Default::default(), &mut Diagnostics::default());
    let damages = [
        ("", ""),
        ("echo 2", "echo 3"),
        ("echo 2", "echo ${{ matrix.n }}"),
        ("if: always()", "if: success()"),
        ("t (1)", "t 1"),
        ("[t-1, t-2]", "[t-1]"),
        ("'cancelled'", "'skipped'"),
        ("A: b", "A: c"),
        ("runs-on: own", "runs-on: other"),
    ];
    for (from, to) in damages {
        let mut workflow = imported(original, false).workflows.remove(0);
        assert!(workflow.text.contains(from), "{from}");
        workflow.text = workflow.text.replacen(from, to, 1);
        assert_eq!(
            proof::differences(&root, &workflow, &catalogue).is_empty(),
            from == to,
            "{from}"
        );
    }
}
