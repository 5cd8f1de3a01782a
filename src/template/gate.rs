//! `gate: true`: one check with a fixed name, for branch protection.

use crate::diagnostic::{Outcome, error};
use crate::syntax::tree::{Entry, Map, Node, Value};

/// GitHub counts a skipped job as passing, so a gate always runs and judges the results itself.
/// See "Troubleshooting required status checks" in GitHub's docs.
const SCRIPT: &str = r#"echo "Results: $RESULTS"
case " $RESULTS " in
  *" failure "* | *" cancelled "*) echo "::error::A job failed or was cancelled."; exit 1 ;;
  *" success "*) ;;
  *) echo "::error::No job ran."; exit 1 ;;
esac
"#;

pub fn is_gate(job: &Node) -> bool {
    job.get("gate")
        .is_some_and(|gate| gate.value == Value::Bool(true))
}

/// The ordinary job that a gate stands for.
pub fn expand(job: &Map, has_needs: bool) -> Outcome<Map> {
    if let Some(entry) = ["steps", "uses", "strategy", "if"]
        .iter()
        .find_map(|key| job.entry(key))
    {
        return Err(error(format!("a gate cannot have `{}`", entry.key))
            .at(entry.key_span)
            .help("a gate always runs, and only judges other jobs; put this in a job that needs the gate"));
    }
    let span = job
        .entry("gate")
        .map_or(crate::syntax::source::Span::NONE, |gate| gate.key_span);
    if !has_needs {
        return Err(error("this gate has no job to wait for").at(span));
    }
    let step = Map::of([
        ("name", "Require that jobs ran and none failed".into()),
        ("shell", "bash".into()),
        // The workflow's default folder would not exist, as nothing is checked out.
        ("working-directory", ".".into()),
        (
            "env",
            Map::of([("RESULTS", "${{ join(needs.*.result, ' ') }}".into())]).into(),
        ),
        ("run", SCRIPT.into()),
    ]);
    let mut expanded = job.clone();
    let defaults = [
        ("if", "always()".into()),
        ("runs-on", "ubuntu-latest".into()),
        ("permissions", Map::default().into()),
        ("steps", vec![Node::at(step, span)].into()),
    ];
    for (key, value) in defaults
        .into_iter()
        .filter(|(key, _): &(&str, Value)| job.get(key).is_none())
    {
        expanded.0.push(Entry::new(key, Node::at(value, span)));
    }
    Ok(expanded)
}
