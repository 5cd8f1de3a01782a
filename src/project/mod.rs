//! A whole project: its sources, wherever they are kept, and the workflows that they make.

pub mod allowances;
pub mod attributes;
pub mod everything;
pub mod files;
pub mod load;
pub mod render;
pub mod sync;
