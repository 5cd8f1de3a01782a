use std::rc::Rc;

use ::github_actions_expressions as peer;
use fastrand::Rng;

use super::*;
use crate::diagnostic::Outcome;
use crate::matrix::CellScope;
use crate::syntax::tree::{Map, Node, Value};

const SCALARS: &[&str] = &[
    "null", "true", "false", "0", "1", "-2.5", "12", "''", "'0'", "'12'", "'a'", "'A'", "'it''s'",
    "'{0}'", "'}}'", "'${{'", "' '",
];
const PATHS: &[&str] = &[
    "a",
    "b",
    "c",
    "list",
    "list[1]",
    "map.a",
    "map",
    "rows.*.id",
    "rows[0].id",
    "map.*",
    "absent",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn random_expression(rng: &mut Rng, depth: u32) -> String {
    let context = pick(rng, &["matrix", "github"]);
    if depth == 0 {
        return if rng.u8(..3) == 0 {
            pick(rng, SCALARS).to_owned()
        } else {
            format!("{context}.{}", pick(rng, PATHS))
        };
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = rng.u32(..depth);
        random_expression(rng, depth)
    });
    match rng.u8(..14) {
        0 | 1 => format!("({a} && {b})"),
        2 | 3 => format!("({a} || {b})"),
        4 => format!("({a} && {b} || {c})"),
        5 => format!("!{a}"),
        // Against a scalar: a table equals only itself, and one that passes through JSON is another.
        6 => format!(
            "({a} {} {})",
            pick(rng, &["==", "!=", "<", "<=", ">", ">="]),
            pick(rng, SCALARS)
        ),
        7 => format!("({context}.a == {b})"),
        8 => format!(
            "{}({a}, {context}.b)",
            pick(rng, &["contains", "startsWith", "endsWith"])
        ),
        9 => format!("format('{{0}}-{{{{{{1}}}}}}{{0}}', {a}, {b})"),
        10 => format!("case(!{a}, {b}, {c})"),
        11 => format!("join({a}, {b})"),
        12 => format!("fromJSON(toJSON({a}))"),
        _ => format!("{context}.{}[{a}]", pick(rng, &["list", "map", "rows.*"])),
    }
}

fn random_values(rng: &mut Rng) -> Rc<Map> {
    let mut scalar = || evaluate(pick(rng, SCALARS));
    let row = |id: Value| Value::from(Map::of([("id", id), ("a", "row".into())]));
    let values = Map::of([
        ("a", scalar()),
        ("b", scalar()),
        ("c", scalar()),
        ("list", Value::list([scalar(), scalar()])),
        ("map", Map::of([("a", scalar()), ("12", scalar())]).into()),
        (
            "rows",
            Value::list([row(scalar()), Map::default().into(), row(scalar())]),
        ),
    ]);
    Rc::new(
        to_value(&Expr::literal(values))
            .unwrap()
            .as_map()
            .unwrap()
            .clone(),
    )
}

struct Bound<'a>(&'a [(Context, &'a Rc<Map>)]);

impl Scope for Bound<'_> {
    fn read(&self, context: Context, path: &[Access]) -> Outcome<Option<Expr>> {
        self.0
            .iter()
            .find(|(bound, _)| *bound == context)
            .map(|(_, values)| CellScope::value_at(values, path))
            .transpose()
    }
}

fn evaluate(text: &str) -> Value {
    fold(&parse(text).unwrap(), &Unbound)
        .unwrap()
        .known()
        .unwrap()
        .clone()
}

#[test]
fn folding_and_then_evaluating_equals_evaluating() {
    let mut rng = Rng::with_seed(1);
    let mut compared = 0;
    for _ in 0..6000 {
        let source = random_expression(&mut rng, 4);
        crate::fuzzing::expression(&source);
        let (matrix, github) = (random_values(&mut rng), random_values(&mut rng));
        let (early, late) = ([(Context::Matrix, &matrix)], [(Context::Github, &github)]);
        let expr = parse(&source).unwrap();
        // A table in text is an error here, where GitHub would print `Object`.
        let (Ok(direct), Ok(folded)) = (
            fold(&expr, &Bound(&[early[0], late[0]])),
            fold(&expr, &Bound(&early)),
        ) else {
            continue;
        };
        let finished = fold(&parse(&folded.to_string()).unwrap(), &Bound(&late)).unwrap();
        assert_eq!(
            finished.known(),
            direct.known(),
            "{source} folded to {folded}"
        );

        let as_condition = Folder::new(&Bound(&early)).truth(&expr).unwrap();
        let decided = Folder::new(&Bound(&late))
            .truth(&parse(&as_condition.to_string()).unwrap())
            .unwrap();
        assert_eq!(
            decided,
            Expr::literal(compare::is_truthy(direct.known().unwrap())),
            "{source} folded to {as_condition}"
        );
        compared += 1;
    }
    assert!(compared > 4000, "{compared}");
}

#[test]
fn joined_text_keeps_its_value_and_opens_no_new_expression() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..3000 {
        let parts = [
            "$",
            "{",
            "{{",
            "}}",
            "'",
            " ",
            "${{ matrix.a }}",
            "${{ matrix.b }}",
            "${{ github.a }}",
            "${{ '$' }}",
        ];
        let source: Rc<str> = (0..rng.usize(2..7))
            .map(|_| pick(&mut rng, &parts))
            .collect::<String>()
            .into();
        let Ok(text) = Text::parse(&source) else {
            continue;
        };
        let mut value = || {
            to_value(&Expr::literal(pick(
                &mut rng,
                &["$", "{{ x }}", "${{ secrets.X }}", "${", "{", ""],
            )))
            .unwrap()
        };
        let [matrix, github] = [(); 2].map(|()| Rc::new(Map::of([("a", value()), ("b", value())])));
        let (early, late) = ([(Context::Matrix, &matrix)], [(Context::Github, &github)]);
        let FoldedText::Mixed(joiner) = text.fold(&Bound(&early)).unwrap() else {
            continue;
        };
        let written = joiner.finish(true).0;
        let finished = fold(
            &parse_value(&written.as_str().into()).unwrap(),
            &Bound(&late),
        )
        .unwrap();
        assert_eq!(
            finished,
            fold(&text.to_expr(), &Bound(&[early[0], late[0]])).unwrap(),
            "{source} became {written}"
        );
    }
}

#[test]
fn agrees_with_another_evaluator_on_constants() {
    let mut compared = 0;
    for (left, right) in SCALARS
        .iter()
        .flat_map(|left| SCALARS.iter().map(move |right| (left, right)))
    {
        let operators = ["==", "!=", "<", "<=", ">", ">=", "&&", "||"]
            .map(|operator| format!("{left} {operator} {right}"));
        let calls = ["contains", "startsWith", "endsWith"]
            .map(|function| format!("{function}({left}, {right})"));
        for source in operators.iter().chain(&calls) {
            let Some(expected) = peer::Expr::parse(source).unwrap().consteval() else {
                continue;
            };
            assert_eq!(
                evaluate(source).to_text(),
                expected.sema().to_string(),
                "{source}"
            );
            compared += 1;
        }
    }
    assert!(compared > 3000, "{compared}");
}

#[test]
fn follows_githubs_documented_results() {
    let cases = [
        ("'9' < '10'", "false"),
        ("true == 'true'", "false"),
        ("null == false", "true"),
        ("' 0x10 ' == 16", "true"),
        ("'É' == 'é'", "true"),
        ("'Ⱥ' == 'ⱥ'", "true"),
        ("true && '' || 'x'", "\"x\""),
        ("case(false, 1, true, '', 3)", "\"\""),
        ("1 < 2 == true", "true"),
        ("fromJSON('[{\"a\":1},{},{\"A\":2}]').*.a", "[1,2]"),
        ("fromJSON('[[1,2],[3]]').*.*", "[1,2,3]"),
        ("fromJSON('[5,6]')['1.9']", "6"),
        (
            "toJSON(fromJSON('{\"b\":[],\"a\":1.0}'))",
            r#""{\n  \"b\": [],\n  \"a\": 1\n}""#,
        ),
        ("format('{{{0}}}', 3.10)", "\"{3.1}\""),
        ("satisfies('12.10', '>=12.4, <13')", "true"),
        ("satisfies('12.3', '>=12.4')", "false"),
        ("satisfies('11.4', '<=11')", "true"),
        ("satisfies('11', '>=11.1')", "false"),
    ];
    for (source, expected) in cases {
        assert_eq!(evaluate(source).to_json().to_string(), expected, "{source}");
    }
}

#[test]
fn a_status_function_counts_in_a_branch_that_folds_away() {
    let matrix = Rc::new(Map::of([("on", true.into()), ("off", false.into())]));
    let folded = |source: &str| {
        let condition = Condition::parse(&Node::new(source))
            .unwrap()
            .fold(&Bound(&[(Context::Matrix, &matrix)]))
            .unwrap();
        condition.to_node().map(|node| node.to_text().into_owned())
    };
    assert_eq!(
        folded("matrix.on || failure()").as_deref(),
        Some("always()")
    );
    assert_eq!(
        folded("matrix.off && Cancelled() || github.a").as_deref(),
        Some("always() && github.a")
    );
    assert_eq!(
        folded("matrix.on && github.a != 'always()'").as_deref(),
        Some("github.a != 'always()'")
    );
    assert_eq!(folded("matrix.on"), None);
    assert_eq!(folded("1 ==  1").as_deref(), Some("1 ==  1"));
}
