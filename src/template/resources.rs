//! What all of a project's templates draw on.

use std::rc::Rc;

use super::recipe::library::Recipes;
use crate::catalogue::lookup::Catalogue;
use crate::matrix::Matrices;
use crate::syntax::source::Sources;
use crate::workflow::header::Headers;

pub struct Resources<'a> {
    pub sources: &'a Sources,
    pub catalogue: &'a Rc<Catalogue>,
    pub matrices: &'a Matrices,
    pub recipes: &'a Recipes,
    /// Whether repeated scripts become YAML aliases.
    pub uses_anchors: bool,
    pub headers: &'a Headers,
}
