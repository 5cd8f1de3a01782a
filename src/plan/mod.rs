//! Decides which instances of each job exist, and which of them wait for which.

pub mod early_scope;
pub mod instance;
pub mod pairing;
pub mod partners;
pub mod sampling;
