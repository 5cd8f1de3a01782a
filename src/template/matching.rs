//! `strategy.match`, as it is written.

use crate::diagnostic::Outcome;
use crate::expr::{self, Condition, Context, Expr, Logic};
use crate::syntax::caseless::same_text;
use crate::syntax::source::Span;
use crate::syntax::tree::Node;

/// For each needed job that it names, or else for all of them.
pub struct Matching(pub Vec<Criteria>);

pub struct Criteria {
    /// The needed job that they are for, if `match` names one.
    pub job: Option<Node>,
    pub span: Span,
    /// Reads that must agree, or the operands of an expression's `&&`.
    pub parts: Vec<(Expr, Span)>,
    pub are_keys: bool,
}

impl Matching {
    pub fn read(node: &Node) -> Outcome<Self> {
        let Some(map) = node.as_map() else {
            return Ok(Self(vec![Criteria::read(node)?]));
        };
        let by_job = map.iter().map(|entry| {
            Ok(Criteria {
                job: Some(Node::at(entry.key.clone(), entry.key_span)),
                ..Criteria::read(&entry.node)?
            })
        });
        by_job.collect::<Outcome<_>>().map(Self)
    }

    pub fn each_expression(&self, visit: &mut impl FnMut(&Expr, Span)) {
        self.0
            .iter()
            .flat_map(|criteria| &criteria.parts)
            .for_each(|(expr, span)| visit(expr, *span));
    }

    pub fn criteria_for(&self, id: &str) -> Option<&Criteria> {
        let applies = |criteria: &&Criteria| match &criteria.job {
            Some(job) => same_text(&job.to_text(), id),
            None => criteria.are_keys || criteria.mentions(id),
        };
        self.0.iter().find(applies)
    }
}

impl Criteria {
    fn read(node: &Node) -> Outcome<Self> {
        let is_key = |text: &str| text.split('.').all(expr::is_name) && !text.starts_with("needs.");
        if node.as_str().is_some_and(|text| !is_key(text)) {
            let parts = match Condition::parse(node)?.expr {
                Expr::Chain(Logic::And, operands) => operands,
                whole => vec![whole],
            };
            return Ok(Self {
                job: None,
                span: node.span,
                parts: parts.into_iter().map(|part| (part, node.span)).collect(),
                are_keys: false,
            });
        }
        let read = |item: &Node| {
            Ok((
                Expr::of_cell(item.expect_text("a key to match on")?),
                item.span,
            ))
        };
        Ok(Self {
            job: None,
            span: node.span,
            parts: node.items().iter().map(read).collect::<Outcome<_>>()?,
            are_keys: true,
        })
    }

    pub fn mentions(&self, id: &str) -> bool {
        let mut found = false;
        let is_mention = |part: &Expr| matches!(part, Expr::Read(Context::Needs, path) if path.first().is_some_and(|job| job.is(id)));
        self.parts
            .iter()
            .for_each(|(expr, _)| expr.walk(&mut |part| found |= is_mention(part)));
        found
    }
}
