//! Every key of `matrix.toml`. The reader refuses others, and the schema is made from these.

use crate::diagnostic::{Diagnostics, nearest};
use crate::syntax::tree::Map;

pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub description: &'static str,
}

pub enum Kind {
    Any,
    Text,
    Boolean,
    Number,
    Condition,
    Integer(u8, u8),
    Choice(&'static [&'static str]),
    /// A list, or one item written bare.
    Several(&'static Kind),
    /// A table of a cell's values.
    Values,
    Table(&'static [Key]),
    /// A table that takes other keys too.
    OpenTable(&'static [Key]),
    /// A table whose keys the user chooses.
    Named(&'static Kind),
}

const fn key(name: &'static str, kind: Kind, description: &'static str) -> Key {
    Key {
        name,
        kind,
        description,
    }
}

const TEXTS: Kind = Kind::Several(&Kind::Text);
const ROWS: Kind = Kind::Several(&Kind::Values);
const RULES: Kind = Kind::Several(&Kind::Table(RULE));

pub const TOP_LEVEL: &[Key] = &[
    key(
        "requires",
        Kind::Text,
        "The versions of matrixgen that may generate the workflows, with Cargo's meaning.",
    ),
    key(
        "matrix",
        Kind::Named(&Kind::Table(MATRIX)),
        "Matrices by name. A job uses one with `strategy.matrix: NAME`.",
    ),
    key(
        "rules",
        RULES,
        "Rules for every matrix. They run before a matrix's own.",
    ),
    key(
        "runners",
        Kind::Named(&Kind::OpenTable(RUNNER)),
        "Your own runners, and corrections to hosted ones.",
    ),
    key(
        "compilers",
        Kind::Named(&Kind::Table(COMPILER)),
        "Your own compilers, and corrections to known ones.",
    ),
    key(
        "archs",
        Kind::Named(&Kind::Table(ARCH)),
        "Your own architectures, and corrections to known ones.",
    ),
    key(
        "allow-retired",
        TEXTS,
        "Retired or deprecated runner labels that may be used without a message.",
    ),
    key(
        "anchors",
        Kind::Boolean,
        "`false` writes repeated scripts out, for GitHub Enterprise Server.",
    ),
    key(
        "templates",
        Kind::Text,
        "The folder of templates. Default: `.github/templates`.",
    ),
    key(
        "workflows",
        Kind::Text,
        "The folder of generated files. Default: `.github/workflows`.",
    ),
];

pub const MATRIX: &[Key] = &[
    key(
        "extends",
        Kind::Text,
        "Start from another matrix's declarations.",
    ),
    key(
        "platforms",
        ROWS,
        "Rows of values. A list inside a row multiplies that row.",
    ),
    key(
        "axes",
        Kind::Values,
        "Lists, crossed with the rows and each other. The last varies fastest.",
    ),
    key("exclude", ROWS, "Combinations to leave out, as on GitHub."),
    key(
        "include",
        ROWS,
        "Values to add to matching cells, or further cells, as on GitHub.",
    ),
    key(
        "defaults",
        Kind::Values,
        "Values for cells that lack the key.",
    ),
    key(
        "unavailable",
        Kind::Choice(&["error", "skip"]),
        "What to do with a cell that the catalogue knows cannot exist.",
    ),
    key("rules", RULES, "Rules for this matrix, in order."),
    key(
        "sample",
        Kind::Table(SAMPLE),
        "Run the fewest cells that still cover every combination of a few values.",
    ),
    key(
        "optional",
        TEXTS,
        "Paths that a template may read although no cell has them.",
    ),
];

pub const RULE: &[Key] = &[
    key(
        "when",
        Kind::Condition,
        "An expression that selects cells. Absent means all.",
    ),
    key("reason", Kind::Text, "Why. Errors and `explain` show it."),
    key("set", Kind::Values, "Values to overwrite."),
    key(
        "append",
        Kind::Values,
        "Values to add to a list, or to text after a space.",
    ),
    key("skip", Kind::Boolean, "Leave the cell out."),
    key(
        "require",
        Kind::Condition,
        "An expression that must hold once all rules have run.",
    ),
];

pub const SAMPLE: &[Key] = &[
    key(
        "strength",
        Kind::Integer(1, 4),
        "How many values each covered combination has. Default: 2, every pair.",
    ),
    key(
        "on",
        TEXTS,
        "Events on which only the sample runs. Absent: only the sample is generated.",
    ),
    key(
        "cover",
        TEXTS,
        "The keys and facts whose combinations are covered. Default: every key of the identity.",
    ),
    key(
        "keep",
        Kind::Condition,
        "An expression that selects cells which are always in the sample.",
    ),
];

pub const RUNNER: &[Key] = &[
    key(
        "runs-on",
        Kind::Any,
        "A label, a list of labels or a group. Default: the runner's name.",
    ),
    key("os", Kind::Text, "`linux`, `macos` or `windows`."),
    key("arch", Kind::Text, "The processor, in any usual spelling."),
    key(
        "compilers",
        TEXTS,
        "The compilers that it has. The first is the default.",
    ),
    key("price", Kind::Number, "Dollars per minute."),
];

pub const COMPILER: &[Key] = &[
    key(
        "family",
        Kind::Text,
        "The known compiler whose flags and macros it has. Default: from its name.",
    ),
    key("version", Kind::Any, "Its version. Default: from its name."),
    key("cc", Kind::Text, "The C compiler's command."),
    key("cxx", Kind::Text, "The C++ compiler's command."),
    key(
        "packages",
        TEXTS,
        "What the system's package manager must install.",
    ),
    key(
        "os",
        TEXTS,
        "The runners or systems that can have it. Default: all.",
    ),
];

pub const ARCH: &[Key] = &[
    key("spellings", TEXTS, "Its other names."),
    key(
        "processor",
        Kind::Text,
        "As CMake reports it. Default: its name.",
    ),
    key(
        "debian",
        Kind::Text,
        "The prefix of Debian's cross compilers.",
    ),
    key(
        "qemu",
        Kind::Text,
        "What follows `qemu-` in the emulator's name.",
    ),
    key(
        "llvm",
        Kind::Text,
        "LLVM's back end. Without one, Clang cannot build for it.",
    ),
    key(
        "rust",
        Kind::Text,
        "The start of its target triples. Default: its name.",
    ),
    key(
        "abi",
        Kind::Text,
        "The end of its triple on Linux. Default: `gnu`.",
    ),
    key(
        "macro",
        Kind::Text,
        "A macro that a compiler defines when it builds for it.",
    ),
];

/// The keys of a cell that the catalogue reads if it recognises their values. Any other value stays plain.
pub const TOOLCHAIN: &[Key] = &[
    key(
        "std",
        Kind::Any,
        "The standard: `20`, `gnu++20`, `c11`, `min`, `max`, or a range.",
    ),
    key("stdlib", Kind::Any, "`libstdc++` or `libc++`."),
    key(
        "sanitizer",
        Kind::Any,
        "Sanitizers, with commas between them, or `none`.",
    ),
    key(
        "xcode",
        Kind::Any,
        "A version of Xcode, a major version, `latest`, or a range.",
    ),
    key(
        "cuda",
        Kind::Any,
        "A version of CUDA, `latest`, or a range.",
    ),
    key(
        "rocm",
        Kind::Any,
        "A version of ROCm, `latest`, or a range.",
    ),
    key(
        "gpu",
        Kind::Any,
        "GPUs to build for, such as `sm_90` or `gfx90a`, with commas between them.",
    ),
    key(
        "target",
        Kind::Any,
        "A Rust or GNU triple, in place of `arch` and `sdk`.",
    ),
];

/// The keys of a cell that the catalogue always reads.
pub const CELL: &[Key] = &[
    key(
        "os",
        Kind::Any,
        "A runner label, a `[runners]` name, or `ubuntu`, `macos` or `windows`.",
    ),
    key(
        "arch",
        Kind::Any,
        "The processor to build for, in any usual spelling, or `universal` on macOS.",
    ),
    key(
        "compiler",
        Kind::Any,
        "A compiler such as `gcc` or `msvc`, with an optional `-VERSION` or `-latest`; or a range.",
    ),
    key(
        "host",
        Kind::Any,
        "The runner to use, whatever `arch` would pick.",
    ),
    key("container", Kind::Any, "The image to run in."),
    key(
        "msystem",
        Kind::Any,
        "The MSYS2 environment whose compiler to use on Windows.",
    ),
    key(
        "sdk",
        Kind::Any,
        "The system to build for from another, such as `ios`, `android` or `mingw`.",
    ),
    key(
        "install",
        Kind::Any,
        "`false` if you provide the compiler yourself.",
    ),
];

pub fn check(map: &Map, known: &[Key], place: &str, diagnostics: &mut Diagnostics) {
    let has = |keys: &[Key], name: &str| keys.iter().any(|key| key.name == name);
    for entry in map.iter().filter(|entry| !has(known, &entry.key)) {
        let names: Vec<&str> = known.iter().map(|key| key.name).collect();
        let mut fault = entry.unknown(place, &names);
        if has(TOP_LEVEL, &entry.key) {
            fault = fault.help("this is a top-level setting: move it above the first `[table]`");
        } else if has(known, "axes")
            && entry.node.as_list().is_some()
            && nearest(&entry.key, &names).is_none()
        {
            fault = fault.help(format!("an axis is written `axes.{} = [...]`", entry.key));
        }
        diagnostics.push(fault);
    }
}
