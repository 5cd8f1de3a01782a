//! Where a cell's steps run: a runner, and perhaps a container on it.

use std::rc::Rc;

use super::container::Container;
use super::image::{Image, Installer};
use super::runner::Runner;

#[derive(Clone, Debug)]
pub struct Machine {
    pub runner: Rc<Runner>,
    pub container: Option<Container>,
    /// `None` for a runner of the user's own, or a container that the catalogue does not know.
    pub image: Option<&'static Image>,
}

impl Machine {
    pub fn new(runner: &Rc<Runner>, container: Option<Container>) -> Self {
        let image = match &container {
            Some(container) => container.stock.and_then(|stock| Image::named(stock.image)),
            None => Image::named(runner.image),
        };
        Self {
            runner: runner.clone(),
            container,
            image,
        }
    }

    /// For messages.
    pub fn name(&self) -> &str {
        self.container
            .as_ref()
            .map_or(&self.runner.label, Container::reference)
    }

    pub fn image_name(&self) -> &'static str {
        self.image.map_or("", |image| image.name)
    }

    /// Whether it is one of GitHub's full images, which have their default compilers and the usual tools.
    pub fn is_full_image(&self) -> bool {
        self.container.is_none() && self.image.is_some() && !self.runner.is_slim()
    }

    /// Whether GitHub moves its label from one image to the next.
    pub fn may_change(&self) -> bool {
        self.container.is_none() && self.runner.is_alias()
    }

    pub fn has_musl(&self) -> bool {
        let is_named_so = |container: &Container| {
            ["alpine", "musl"]
                .iter()
                .any(|word| container.reference().contains(word))
        };
        self.image.is_some_and(Image::has_musl) || self.container.as_ref().is_some_and(is_named_so)
    }

    /// The newest that is there, which is the one that Clang takes.
    pub fn libstdcxx(&self) -> Option<u64> {
        if self.container.is_some() {
            self.image?.libstdcxx
        } else {
            self.image?.hosted
        }
    }

    pub fn manager(&self) -> Option<Installer> {
        Some(self.image?.manager)
    }
}
