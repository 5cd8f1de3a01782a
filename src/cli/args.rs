//! The command line.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

/// Expands matrix.toml and workflow templates into GitHub Actions workflows.
#[derive(Parser)]
#[command(
    name = "matrixgen",
    version,
    after_help = "Exit codes: 0 fine, 1 stale workflows, a lint finding or a failed job, 2 bad input or usage."
)]
pub struct Arguments {
    /// The project's folder [default: the nearest one upwards that has matrix.toml]
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub directory: Option<PathBuf>,

    #[command(subcommand)]
    pub command: Command,
}

impl Arguments {
    pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "matrixgen", &mut script);
        script
    }
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write the workflows that changed, and remove those whose template is gone
    Generate {
        /// Generate again whenever a source changes
        #[arg(long)]
        watch: bool,
        /// Fail rather than replace an action's version by one that is not known to be newer
        #[arg(long)]
        keep_bumps: bool,
        /// Choose each sample afresh, whatever matrix.lock holds
        #[arg(long, conflicts_with = "watch")]
        resample: bool,
    },
    /// Show what is stale, and write nothing
    Check,
    /// Find jobs that cannot work, or that test less than they say, in any workflow
    Lint {
        #[arg(long, value_enum, default_value_t = LintFormat::Text)]
        format: LintFormat,
        /// The workflows to judge [default: all]
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// List jobs, runners and prices
    List {
        #[arg(long, value_enum, default_value_t = Format::Table)]
        format: Format,
        /// Only this matrix and its jobs
        #[arg(long, value_name = "NAME")]
        matrix: Option<String>,
    },
    /// Show what a check runs, or say why cells exist or do not
    Explain {
        /// A check's name or a job's id; or values and facts of cells, such as os=macos-15 or target.arch=arm64
        #[arg(value_name = "CHECK | KEY=VALUE", required_unless_present = "matrix")]
        words: Vec<String>,
        /// Only this matrix
        #[arg(long, value_name = "NAME")]
        matrix: Option<String>,
    },
    /// Run one check on this machine, with the jobs that it needs, through `act`
    Run {
        /// Its name as GitHub shows it, or its job's id
        check: String,
        /// Run the steps directly, and not in a container. They may install packages
        #[arg(long)]
        host: bool,
        /// More arguments for `act`
        #[arg(last = true, value_name = "ARGUMENT")]
        for_act: Vec<String>,
    },
    /// Compare the jobs with those of a git revision
    Diff {
        #[arg(value_name = "REV", default_value = "HEAD")]
        revision: String,
    },
    /// Turn existing workflows into matrix.toml and templates that run the same jobs
    Import {
        /// Keep every matrix native, instead of splitting it into jobs
        #[arg(long)]
        compact: bool,
        /// Show the result, and write nothing
        #[arg(long)]
        dry_run: bool,
        /// The workflows to import [default: all]
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Write a starter matrix and template that fit the repository
    Init {
        /// Also write the check and regenerate workflows, using matrixgen's action from there
        #[arg(long, value_name = "OWNER/REPO@REF", value_parser = crate::commands::init::parse_action)]
        action: Option<String>,
        /// Cover ranges of compilers and standards, and sanitizers: a sample on pull requests, and everything nightly
        #[arg(long)]
        full: bool,
    },
    /// Move the project to this version of matrixgen, and its jobs off retired and deprecated runners
    Upgrade,
    /// Copy action versions that a bot changed in generated files back to the sources
    Adopt,
    /// Show the runners and toolchains that can be had, where, and how far each has been tried
    #[command(alias = "catalog")]
    Catalogue {
        /// Only the entries that mention this, such as `clang-18` or `cuda`
        word: Option<String>,
    },
    /// Print the JSON Schema for matrix.toml
    Schema,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Every job, with totals by runner
    Table,
    /// The same for programs
    Json,
    /// Systems against compilers, for each matrix
    Markdown,
    /// The graph of `needs`
    Mermaid,
    /// One matrix, for `fromJSON`
    Include,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum LintFormat {
    /// For people
    Text,
    /// For code scanning
    Sarif,
}
