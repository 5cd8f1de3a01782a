//! GitHub's limits and our own.

use serde_json::json;

use crate::project::*;

fn axis(size: usize) -> String {
    format!(
        "matrix.m.axes.n = {}\n",
        json!((0..size).collect::<Vec<_>>())
    )
}

fn refusal(config: &str, keys: &str) -> String {
    Project::new(config, &job(&format!("runs-on: own\n{keys}"))).refuses("generate")
}

#[test]
fn a_file_that_github_would_refuse_names_the_job_to_make_compact() {
    let by_bytes = format!("steps: [run: {}]", "x".repeat(6000));
    let by_events = format!("steps: [{}]", ["run: x"; 130].join(", "));
    for (keys, limit) in [(by_bytes, "512000 bytes"), (by_events, "50000 YAML events")] {
        let message = refusal(&axis(100), &keys);
        assert_has(&message, limit);
        assert_has(&message, "add `compact: true` to the `strategy` of job `t`");
        Project::new(
            &axis(100),
            &job(&format!("runs-on: own\n{keys}")).replace("{matrix", "{compact: true, matrix"),
        )
        .generated();
    }
}

#[test]
fn the_limit_on_expressions_counts_what_is_left_for_the_runner() {
    let script = |expression: &str| {
        format!(
            "steps:\n  - run: echo {} ${{{{ {expression} }}}}",
            "{".repeat(10_500)
        )
    };
    assert_has(
        &refusal(&axis(1), &script("github.sha")),
        "21000 characters",
    );
    Project::new(
        &axis(1),
        &job(&format!("runs-on: own\n{}", script("matrix.n"))),
    )
    .generated();
    assert_has(
        &refusal(
            &axis(1),
            &format!("steps:\n  - run: {}", "${{ vars.A }}".repeat(255)),
        ),
        "254 expressions",
    );
}

#[test]
fn reading_the_result_of_too_many_jobs_names_the_job_to_make_compact() {
    let others = "  u: {runs-on: own, steps: [run: x]}\n  v: {needs: [t, u], runs-on: own, steps: [run: '${{ needs.t.result }}']}\n";
    let project = Project::new(&axis(300), &(job("runs-on: own\nsteps: [run: x]") + others));
    assert_has(
        &project.refuses("generate"),
        "add `compact: true` to the `strategy` of `t`",
    );
}

#[test]
fn oversized_input_is_refused() {
    let forty_axes: String = (0..40)
        .map(|n| format!("matrix.m.axes.a{n} = [1, 2, 3, 4]\n"))
        .collect();
    let chain: String = (0..40)
        .map(|n| format!("matrix.m{n}.extends = 'm{}'\n", n + 1))
        .collect();
    let doubling = "[[rules]]\nappend = { x = 'ab${{ matrix.x }}' }\n".repeat(40);
    let laughs: String = (1..12)
        .map(|n| {
            format!(
                "a{n}: &a{n} [{}]\n",
                vec![format!("*a{}", n - 1); 9].join(", ")
            )
        })
        .collect();
    let nested_format = (0..40)
        .fold("'x'".to_owned(), |inner, _| {
            format!("format(''{{0}}{{0}}'', {inner})")
        })
        .replace("'x'", "matrix.n");
    let axes = |matrix: &str, count| {
        (0..count)
            .map(|n| format!("matrix.{matrix}.axes.{matrix}{n} = 1\n"))
            .collect::<String>()
    };
    let cases = [
        (
            axes("m", 1001),
            "steps: [run: x]".to_owned(),
            "more than 1000 keys",
        ),
        (
            axes("m", 600) + &axes("p", 600) + "matrix.m.extends = 'p'",
            "steps: [run: x]".to_owned(),
            "more than 1000 keys",
        ),
        (
            axis(2) + &"[[matrix.m.include]]\nx = 1\n".repeat(1001),
            "steps: [run: x]".to_owned(),
            "more than 1000 entries",
        ),
        (
            forty_axes,
            "steps: [run: x]".to_owned(),
            "more than 2000000 combinations",
        ),
        (
            axis(10_001),
            "steps: [run: x]".to_owned(),
            "more than 10000 cells",
        ),
        (
            chain + &axis(1) + "matrix.m40.axes.n = 1",
            "steps: [run: x]".to_owned(),
            "nested more than 32 levels",
        ),
        (
            axis(1) + &doubling,
            "steps: [run: x]".to_owned(),
            "limit of 1048576 bytes",
        ),
        (
            axis(1),
            format!("a0: &a0 x\n{laughs}"),
            "with its aliases expanded",
        ),
        (
            axis(1),
            format!("a: {}{}", "[".repeat(60), "]".repeat(60)),
            "more than 50 levels",
        ),
        (
            axis(1),
            format!(
                "steps: [run: '${{{{ {}1{} }}}}']",
                "(".repeat(5000),
                ")".repeat(5000)
            ),
            "more than 50 levels",
        ),
        (
            axis(1),
            format!("steps: [run: '${{{{ {nested_format} }}}}']"),
            "limit of 1048576 bytes",
        ),
        (
            axis(1),
            format!("# {}", "x".repeat(1 << 20)),
            "larger than the limit",
        ),
    ];
    for (config, keys, expected) in cases {
        assert_has(&refusal(&config, &keys), expected);
    }
}

#[test]
fn recipes_cannot_loop_or_explode() {
    for (count, calls, last, expected) in [
        (3, 1, "recipe: r0", "r0 -> r1 -> r2 -> r3 -> r0"),
        (20, 1, "run: x", "more than 16 levels"),
        (12, 9, "run: x", "recipes expanded"),
    ] {
        let project = Project::new(&axis(1), &job("runs-on: own\nsteps: [recipe: r0]"));
        for n in 0..=count {
            let step = if n == count {
                last.to_owned()
            } else {
                format!("recipe: r{}", n + 1)
            };
            project.write(
                &format!(".github/templates/recipes/r{n}.yml"),
                &format!("runs: {{steps: [{}]}}", vec![step; calls].join(", ")),
            );
        }
        assert_has(&project.refuses("generate"), expected);
    }
}

#[test]
fn a_source_has_one_limit_wherever_it_is_kept_and_its_last_byte_can_be_pointed_at() {
    let error_with = |bytes: usize| {
        let config = format!("#{}\nnonsense=1", "x".repeat(bytes - "#\nnonsense=1".len()));
        matrixgen::generate(&[("matrix.toml".to_owned(), config)].into())
            .unwrap_err()
            .to_string()
    };
    assert_has(&error_with(1 << 20), "matrix.toml:2:1");
    assert_has(&error_with((1 << 20) + 1), "larger than the limit");
}

#[test]
fn work_and_messages_are_bounded() {
    let steps = format!(
        "runs-on: own\nsteps: [{}]",
        ["run: 'e ${{ matrix.n }}'"; 1000].join(", ")
    );
    let compact = Project::new(
        &axis(3000),
        &job(&steps).replace("{matrix", "{compact: true, matrix"),
    );
    assert_has(&compact.refuses("generate"), "over all their cells");
    let jobs: String = (0..500)
        .map(|n| format!("  job{n}: {{needs: jobb{n}, runs-on: own, steps: [run: x]}}\n"))
        .collect();
    assert_has(
        &Project::new("", &format!("on: push\njobs:\n{jobs}")).refuses("generate"),
        "and 450 more messages",
    );
}
