//! `matrix.toml`: which cells there are, and what values they have.

use serde_json::json;

use crate::project::*;

fn cells(config: &str) -> serde_json::Value {
    let listed =
        Project::of(&[("matrix.toml", config)]).succeeds("list --format include --matrix m");
    serde_json::from_str::<serde_json::Value>(&listed).unwrap()["include"].clone()
}

fn ids_of(config: &str) -> Vec<String> {
    ids(&Project::new(config, &job("runs-on: own\nsteps: [run: make]")).jobs())
        .into_iter()
        .map(str::to_owned)
        .collect()
}

#[test]
fn exclude_and_include_follow_github() {
    let config = r#"[matrix.m]
        axes = { os = ["a", "b"], cc = ["x", "y"] }
        exclude = [{ os = "B", cc = "y" }]
        include = [{ opt = 1 }, { cc = "x", opt = 2 }, { cc = "y", os = "b" }, { os = "c" }]"#;
    let expected = json!([
        {"os": "a", "cc": "x", "opt": 2}, {"os": "a", "cc": "y", "opt": 1}, {"os": "b", "cc": "x", "opt": 2},
        {"cc": "y", "os": "b"}, {"os": "c"},
    ]);
    assert_eq!(cells(config), expected);
    let names = Project::new(config, &job("runs-on: own\nsteps: [run: make]")).check_names();
    assert_eq!(
        names,
        ["t (a, x)", "t (a, y)", "t (b, x)", "t (y, b)", "t (c)"]
    );
}

#[test]
fn filters_are_partial_loose_and_positional() {
    let config = r#"[matrix.m]
        axes.c = [{ name = "gcc", v = 12 }, { name = "gcc", v = 13 }, { name = "cl" }, ["a", "b"], ["b", "a"]]
        exclude = [{ c = { v = "12.0" } }, { c = { name = "CL", v = false } }, { c = ["a"] }]"#;
    assert_eq!(
        cells(config),
        json!([{"c": {"name": "gcc", "v": 13}}, {"c": ["b", "a"]}])
    );
}

#[test]
fn rows_multiply_and_defaults_fill_in() {
    let config = r#"[matrix.m]
        platforms = [{ p = ["a", "b"], list = [["x", "y"]] }, { p = "c", level = 1 }]
        axes.n = 1
        include = { p = "z" }
        defaults = { level = 0 }"#;
    let expected = json!([
        {"p": "a", "list": ["x", "y"], "n": 1, "level": 0}, {"p": "b", "list": ["x", "y"], "n": 1, "level": 0},
        {"p": "c", "level": 1, "n": 1}, {"p": "z", "level": 0},
    ]);
    assert_eq!(cells(config), expected);
}

#[test]
fn a_number_whose_spelling_would_be_lost_is_text() {
    let expected = json!([{"v": "3.10"}, {"v": 3.1}, {"v": "1.0"}, {"v": 20}, {"v": "0x10"}, {"v": "2027-01-02"}, {"v": null}]);
    assert_eq!(
        cells("matrix.m.axes.v = [3.10, 3.1, 1.0, 20, 0x10, 2027-01-02, '${{ null }}']"),
        expected
    );
}

#[test]
fn extends_merges_axes_and_defaults_and_runs_its_rules_first() {
    let config = r#"[matrix.base]
        axes = { a = [1, 2], b = [1, 2] }
        defaults = { x = "base", y = "base" }
        exclude = [{ a = 1 }]
        rules = [{ set = { order = "base" } }]
        sample = { strength = 1 }
        [matrix.m]
        extends = "base"
        axes = { b = [3] }
        defaults = { y = "own" }
        exclude = [{ a = 2 }]
        rules = [{ append = { order = "own" } }]"#;
    assert_eq!(
        cells(config),
        json!([{"a": 1, "b": 3, "x": "base", "y": "own", "order": "base own"}])
    );
}

#[test]
fn rules_run_in_order_and_require_comes_last() {
    let config = r#"
        [[rules]]
        when = "compiler.family == 'gcc'"
        set = { never = true }
        [matrix.m]
        axes.v = ["12.3", "12.10", "13.0"]
        [[matrix.m.rules]]
        require = "contains(matrix.list, 'late')"
        set = { list = ["first"], text = "v${{ matrix.v }}" }
        [[matrix.m.rules]]
        when = "!satisfies(matrix.v, '>=12.4, <13')"
        skip = true
        [[matrix.m.rules]]
        append = { list = "late", text = ["x", ""], fresh = "new" }"#;
    assert_eq!(
        cells(config),
        json!([{"v": "12.10", "list": ["first", "late"], "text": "v12.10 x", "fresh": "new"}])
    );
}

#[test]
fn only_impossible_cells_are_skipped_as_unavailable() {
    let config = "[matrix.m]\nunavailable = 'skip'\naxes = { os = ['ubuntu-24.04', 'windows-2022'], compiler = ['msvc', 'gcc-13'] }";
    assert_eq!(
        cells(config),
        json!([{"os": "ubuntu-24.04", "compiler": "gcc-13"}, {"os": "windows-2022", "compiler": "msvc"}])
    );
    for mistyped in ["gcc-31", "gcx"] {
        assert_has(
            &Project::new(
                &config.replace("gcc-13", mistyped),
                &job("steps: [run: make]"),
            )
            .refuses("generate"),
            mistyped,
        );
    }
}

#[test]
fn ids_are_readable_and_stay_put() {
    assert_eq!(
        ids_of("matrix.m.axes = { cxx = ['g++-14'], lto = [true, false] }"),
        ["t-gxx-14-lto", "t-gxx-14-no-lto"]
    );
    assert_eq!(
        ids_of("[matrix.m]\nplatforms = [{ name = 'Old Linux', p = 1, n = [1, 2] }]"),
        ["t-old-linux-1", "t-old-linux-2"]
    );
    let clashing = ids_of("matrix.m.axes.v = ['a', 'a.b', 'a-b']");
    assert_eq!(clashing[0], "t-a");
    assert!(clashing[1].starts_with("t-a-b-") && clashing[1] != clashing[2]);
    let reordered = ids_of("[matrix.m]\naxes.v = ['a-b', 'new', 'a.b']\ndefaults.name = 'x'");
    assert_eq!((&reordered[0], &reordered[2]), (&clashing[2], &clashing[1]));
    let long = ids_of(&format!(
        "matrix.m.axes.v = ['{0}1', '{0}2', '', 1, 1]",
        "x".repeat(200)
    ));
    assert!(long.len() == 5 && long.iter().all(|id| id.len() <= 99));
}

#[test]
fn a_rule_sees_a_compiler_that_cannot_be_had_and_never_hides_a_mistyped_one() {
    let project = |when: &str, compiler: &str| {
        let config = format!(
            "[[rules]]\nwhen = \"{when}\"\nskip = true\n[matrix.m.axes]\nos = ['ubuntu-24.04']\ncompiler = ['gcc', '{compiler}']"
        );
        Project::new(&config, &job("steps: [run: make]"))
    };
    assert_eq!(
        project("host.os == 'linux' && compiler.family == 'msvc'", "msvc").check_names(),
        ["t (ubuntu-24.04, gcc)"]
    );
    assert_has(
        &project("host.os != 'linux'", "clang-12").refuses("generate"),
        "cannot install `clang-12`",
    );
    assert_has(
        &project("host.os != 'linux'", "clnag").refuses("generate"),
        "unknown compiler `clnag`",
    );
    assert_eq!(
        project("satisfies(matrix.cuda, '<12')", "clang")
            .check_names()
            .len(),
        2
    );
}
