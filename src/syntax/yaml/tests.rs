use fastrand::Rng;

use super::*;
use crate::syntax::source::FileId;
use crate::syntax::tree::{Map, Node, Value};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "word", " ", "  ", "\t", "\n", "\n", "\n\n", "\r", "\r\n", "#", " #", ":", ": ", "-", "- ", "---", "...", "'", "\"", "\\",
    "{", "}", "[", "]", ",", "&", "*", "!", "|", ">", "%", "@", "`", "?", "~", "null", "True", "no", "1", "007", "1234e567", ".5",
    "0x1F", "0o7", ".inf", "_", "=", "${{ x }}", "é", "🙂", "\0", "\u{7f}", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\u{ffff}",
];

fn read_back(text: &str) -> Value {
    read(text, FileId::NONE)
        .unwrap_or_else(|fault| panic!("{}: {text:?}", fault.title()))
        .value
}

#[test]
fn any_text_survives_being_written_and_read_back() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..6000 {
        let text: String = (0..rng.usize(..6))
            .map(|_| PIECES[rng.usize(..PIECES.len())])
            .collect();
        let value = || Value::from(&*text);
        let step = Map::of([("run", value()), (&*text, value())]);
        let tree: Value = Map::of([
            ("key", value()),
            ("flow", Value::list([value(), value()])),
            ("steps", Value::list([step.into(), value()])),
        ])
        .into();
        for written in [to_text(&tree), to_flow(&Node::new(tree.clone()))] {
            assert_eq!(read_back(&written), tree, "{written:?}");
            let by_libyaml: serde_json::Value = serde_yaml::from_str(&written)
                .unwrap_or_else(|fault| panic!("{fault}: {written:?}"));
            assert_eq!(by_libyaml, tree.to_json(), "{written:?}");
        }
    }
}

#[test]
fn a_script_with_tabs_and_trailing_spaces_stays_a_block() {
    let tree = Map::of([
        ("run", "cat <<-END\n\ttabbed \n\tEND\n".into()),
        ("hash", "1234e567".into()),
    ]);
    assert_eq!(
        to_text(&tree.into()),
        "run: |\n  cat <<-END\n  \ttabbed \n  \tEND\nhash: '1234e567'\n"
    );
}

#[test]
fn a_script_whose_last_line_folded_to_spaces_stays_a_block() {
    let tree = Map::of([("run", "cmake . \\\n  \n".into()), ("shell", "bash".into())]);
    assert_eq!(
        to_text(&tree.into()),
        "run: |\n  cmake . \\\n    \nshell: bash\n"
    );
}

#[test]
fn scalars_are_typed_as_github_types_them() {
    let tree = read_back(
        "[~, True, on, 3.10, 017, 0o17, 0x1F, 1e3, 2027-01-02, 1_000, 0X1F, '1', !!str 2]",
    );
    assert_eq!(
        tree.to_json().to_string(),
        r#"[null,true,"on",3.1,17,15,31,1000,"2027-01-02","1_000","0X1F","1","2"]"#
    );
}
