//! YAML as GitHub reads it, and written so that it reads back the same.

mod read;
mod scalar;
mod write;

pub use read::{Document, read, read_document};
pub use scalar::plain_value;
pub use write::{Anchor, Writer, to_flow, to_text};

#[cfg(test)]
mod tests;
