//! How a command ends.

/// Why a command did not succeed. The reason has been printed.
#[derive(Clone, Copy)]
pub enum Stop {
    /// Workflows are stale, `lint` has findings, or the job that `run` ran has failed.
    Unsatisfied = 1,
    Failed = 2,
}

pub type Finished<T = ()> = Result<T, Stop>;
