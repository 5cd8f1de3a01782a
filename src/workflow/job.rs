//! A finished job, as one entry of `jobs`. With a native matrix it stands for several single jobs.

use std::rc::Rc;

use super::step::Step;
use crate::matrix::Cell;
use crate::syntax::size::Size;
use crate::syntax::source::Span;
use crate::syntax::tree::{Entry, Map, Node, Value};

pub struct Job {
    pub id: Rc<str>,
    pub span: Span,
    pub needs: Vec<Rc<str>>,
    pub steps: Vec<Step>,
    /// Every key in written order, since whatever GitHub accepts passes through. `steps` only marks its place.
    pub keys: Map,
    pub origin: Origin,
}

/// What a job was generated from. One that was read from a file is its own origin, and has no cells.
#[derive(Default)]
pub struct Origin {
    /// The template's id for it.
    pub id: Rc<str>,
    pub matrix: Option<Rc<str>>,
    /// One if it is split, several if compact, and none without a named matrix.
    pub cells: Vec<JobCell>,
    /// Whether a cell's `container` would become this job's.
    pub takes_container: bool,
    /// Whether its `if` reads `host.retired`.
    pub reads_retired: bool,
}

pub struct JobCell {
    pub cell: Rc<Cell>,
    /// The events on which sampling skips it.
    pub skipped_on: Vec<Rc<str>>,
}

impl Job {
    pub fn read(entry: &Entry) -> Self {
        let mut keys = entry.node.as_map().cloned().unwrap_or_default();
        let needs = keys
            .get("needs")
            .filter(|needs| !needs.is_empty_text())
            .map_or(&[][..], Node::items);
        let needs = needs.iter().map(|need| need.to_text().into()).collect();
        let mut steps = Vec::new();
        if let Some(written) = keys.0.iter_mut().find(|entry| &*entry.key == "steps") {
            steps.extend(written.node.children().map(Step::read));
            written.node.value = Value::Null;
        }
        let origin = Origin {
            id: entry.key.clone(),
            ..Origin::default()
        };
        Self {
            id: entry.key.clone(),
            span: entry.key_span,
            needs,
            steps,
            keys,
            origin,
        }
    }

    pub fn name(&self) -> Option<&Node> {
        self.keys.get("name")
    }

    pub fn runs_on(&self) -> Option<&Node> {
        self.keys.get("runs-on")
    }

    pub fn strategy(&self) -> Option<&Node> {
        self.keys.get("strategy")
    }

    pub fn native_matrix(&self) -> Option<&Node> {
        self.strategy()?.get("matrix")
    }

    pub fn outputs(&self) -> Option<&Node> {
        self.keys.get("outputs")
    }

    /// The reusable workflow that it calls in place of having steps.
    pub fn called_workflow(&self) -> Option<&Node> {
        self.keys.get("uses")
    }

    /// In the units of GitHub's limits.
    pub fn size(&self) -> Size {
        let keys = Size::of_map(&self.keys);
        if self.steps.is_empty() {
            return keys;
        }
        let steps = self
            .steps
            .iter()
            .map(|step| step.size())
            .fold(Size::default(), Size::plus);
        // The list is one event more than the null in its place, and lies between the job and its steps.
        keys.plus(Size {
            events: steps.events + 1,
            bytes: steps.bytes,
            depth: steps.depth + 2,
        })
    }
}

/// GitHub starts no container whose image evaluates to nothing, but refuses an image that is written empty.
/// See `ConvertToJobContainer` in `WorkflowTemplateConverter.cs` of actions/runner.
pub fn without_empty_images(key: &str, value: Node) -> Option<Node> {
    let has_image = |container: &Node| !container.get("image").unwrap_or(container).is_empty_text();
    match (key, value.as_map()) {
        ("container", _) => has_image(&value).then_some(value),
        ("services", Some(services)) => {
            let started = Map(services
                .iter()
                .filter(|service| has_image(&service.node))
                .cloned()
                .collect());
            (!started.0.is_empty()).then(|| Node::at(started, value.span))
        }
        _ => Some(value),
    }
}
