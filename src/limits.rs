//! Every limit in one place. `docs/limits.md` lists them for users.

/// What GitHub refuses. A workflow past one of these would never start.
/// The file's size and the jobs of a matrix are in GitHub's "Actions limits" page. The others are in actions/runner:
/// `ParseOptions.cs`, `YamlObjectReader.cs`, `IdBuilder.cs`, `JobNameBuilder.cs` and `ExpressionConstants.cs`.
pub mod github {
    pub const FILE_BYTES: usize = 512_000;
    pub const YAML_EVENTS: usize = 50_000;
    /// Of the parsed file, in which an alias counts as all that it stands for.
    pub const PARSED_BYTES: usize = 10 << 20;
    pub const YAML_DEPTH: usize = 50;
    pub const ID_LENGTH: usize = 99;
    pub const CHECK_NAME_UNITS: usize = 100;
    pub const EXPRESSION_LENGTH: usize = 21_000;
    pub const EXPRESSION_DEPTH: usize = 50;
    pub const FUNCTION_ARGUMENTS: usize = 255;
    pub const MATRIX_JOBS: usize = 256;
    pub const ARTIFACT_NAME_LENGTH: usize = 256;
}

pub const SOURCE_BYTES: usize = 1 << 20;
/// Of a template once its aliases are expanded, and of a job once its recipes are.
pub const EXPANDED_NODES: usize = 200_000;
pub const EXPANDED_BYTES: usize = 8 << 20;
/// Of any text that an expression or a rule computes.
pub const TEXT_BYTES: usize = 1 << 20;
/// Of any table in `matrix.toml`, with what it inherits. Keys are found by searching.
pub const TABLE_KEYS: usize = 1_000;
pub const COMBINATIONS: usize = 2_000_000;
/// Entries of `exclude`, and of `include`, that are tried on each combination.
pub const FILTERS: usize = 1_000;
/// Of one matrix, after excludes, rules and sampling.
pub const CELLS: usize = 10_000;
/// Value combinations that one sample has to cover.
pub const SAMPLE_TUPLES: usize = 1_000_000;
pub const EXTENDS_DEPTH: usize = 32;
pub const RECIPE_DEPTH: usize = 16;
/// Cells over all the jobs of one template.
pub const TEMPLATE_CELLS: usize = 50_000;
/// Pairs of cells that one `match` expression is tried on. A list of keys has no such limit.
pub const MATCH_PAIRS: usize = 2_000_000;
/// What is evaluated for one template: each cell's steps, before compact jobs merge them.
pub const EVALUATED_VALUES: usize = 2_000_000;
pub const EVALUATED_BYTES: usize = 128 << 20;
/// That the lint rules look at in one script. Some look back from each to those before it.
pub const SCRIPT_COMMANDS: usize = 500;
/// After this many, no more are looked for. Advice on each costs a search, and so many would not be shown.
pub const MISTAKES: usize = 100;
