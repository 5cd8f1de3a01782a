//! Times every command as a whole process, on projects of 240 and 2,400 jobs. Run it with `cargo bench`.
//!
//! The two sizes and `generate` take turns, so that each ratio comes from one run. That of the sizes shows whether time
//! grows linearly.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_matrixgen");
const RUNS: usize = 11;
/// Each has 240 jobs.
const WORKFLOWS: [usize; 2] = [1, 10];

const STEPS: &str = "
    steps:
      - uses: actions/checkout@v7
      - name: Configure
        run: cmake -B build -DCMAKE_BUILD_TYPE=${{ matrix.config }} -DCMAKE_CXX_STANDARD=${{ matrix.std }}
      - run: cmake --build build
      - if: matrix.config == 'Release' && github.event_name == 'push'
        run: ./package.sh ${{ matrix.os }} ${{ matrix.compiler }} ${{ matrix.link }}
";
const FACTS: &str = "      - if: target.runnable\n        run: ${{ compiler.cxx }} test.cpp -o t${{ target.exe }} -j${{ host.cores }}\n";
const RUNS_ON: &str = "    runs-on: ${{ matrix.os }}\n";
const OWN_RECIPE: &str = "inputs: {os: {}}\nruns: {steps: [run: 'setup ${{ inputs.os }} ${{ compiler.cc }}', run: make deps]}";

fn axes(systems: &str, links: &str) -> [(&'static str, String); 5] {
    let standards = r#"[14, 17, 20, "min", "max"]"#;
    let lists = [
        ("os", systems),
        ("compiler", r#"["gcc", "clang"]"#),
        ("std", standards),
        ("link", links),
    ];
    let [os, compiler, std, link] = lists.map(|(key, list)| (key, list.to_owned()));
    [
        os,
        compiler,
        std,
        ("config", r#"["Debug", "Release", "MinSizeRel"]"#.to_owned()),
        link,
    ]
}

/// The files of one workflow, for a feature.
fn sources(feature: &str, number: usize) -> (String, String) {
    let systems = r#"["ubuntu-24.04", "ubuntu-26.04", "macos-15", "windows-2022"]"#;
    let axes = axes(
        systems,
        if feature == "match" {
            r#"["static"]"#
        } else {
            r#"["static", "shared"]"#
        },
    );
    let lines = |separator: &str| {
        axes.iter()
            .map(|(key, list)| format!("{key}{separator}{list}"))
            .collect::<Vec<_>>()
    };
    let job = |id: &str, strategy: &str, keys: &str, steps: &str| {
        format!("  {id}:\n{keys}    strategy: {{matrix: m{number}{strategy}}}{STEPS}{steps}")
    };
    let jobs = match feature {
        "catalogue" => job("build", "", "", FACTS),
        "recipes" => job(
            "build",
            "",
            "",
            "      - {recipe: own, with: {os: '${{ matrix.os }}'}}\n",
        ),
        "match" => {
            let consumer = "      - run: fetch ${{ needs.build.cell.hash }}\n";
            job("build", "", "", "")
                + &job(
                    "test",
                    ", match: [os, compiler, std, config]",
                    "    needs: build\n",
                    consumer,
                )
        }
        "compact" => job(
            "build",
            ", compact: true",
            "",
            &format!("{FACTS}      - recipe: compiler\n      - recipe: opencl\n"),
        ),
        "native" => job("build", ", fail-fast: false", RUNS_ON, "").replace(
            &format!("m{number}"),
            &format!("{{{}}}", lines(": ").join(", ")),
        ),
        _ => job("build", "", RUNS_ON, ""),
    };
    let sample = if feature == "sample" {
        format!("[matrix.m{number}.sample]\non = 'pull_request'\n")
    } else {
        String::new()
    };
    (
        format!(
            "[matrix.m{number}.axes]\n{}\n{sample}",
            lines(" = ").join("\n")
        ),
        format!("on: push\njobs:\n{jobs}"),
    )
}

fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}

fn run(root: &Path, program: &str, arguments: &str) {
    let status = Command::new(program)
        .args(arguments.split(' '))
        .current_dir(root)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
    // `lint` exits with 1, since some of these cells repeat others.
    assert!(
        matches!(
            (status.unwrap().code(), arguments),
            (Some(0), _) | (Some(1), "lint")
        ),
        "{arguments}"
    );
}

/// A project that is ready for the command to have work to do.
fn project(feature: &str, workflows: usize, command: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let (configs, templates): (Vec<String>, Vec<String>) = (0..workflows)
        .map(|number| sources(feature, number))
        .unzip();
    let place = if feature == "native" {
        "workflows"
    } else {
        "templates"
    };
    templates
        .iter()
        .enumerate()
        .for_each(|(number, text)| write(root, &format!(".github/{place}/w{number}.yml"), text));
    if feature == "native" {
        return folder;
    }
    write(root, ".github/templates/recipes/own.yml", OWN_RECIPE);
    write(
        root,
        "matrix.toml",
        &configs.concat().replace(
            "ubuntu-26.04",
            if command == "upgrade" {
                "ubuntu-22.04-arm"
            } else {
                "ubuntu-26.04"
            },
        ),
    );
    if command != "generate" {
        run(root, BINARY, "generate");
    }
    let edited = match command {
        "adopt" => Some(("workflows", "checkout@v7", "checkout@v8")),
        "diff" => Some(("templates", "--build build", "--build build -j4")),
        _ => None,
    };
    if command == "diff" {
        for arguments in [
            "init -q",
            "add -A",
            "-c user.name=b -c user.email=b commit -qm b",
        ] {
            run(root, "git", arguments);
        }
    }
    for (number, (place, old, new)) in (0..workflows).filter_map(|number| Some((number, edited?))) {
        let path = format!(".github/{place}/w{number}.yml");
        write(
            root,
            &path,
            &fs::read_to_string(root.join(&path))
                .unwrap()
                .replace(old, new),
        );
    }
    folder
}

/// From GNU time, where it is installed.
fn peak_megabytes(root: &Path, command: &str) -> Option<f64> {
    let output = Command::new("time")
        .args(["-f", "%M", BINARY])
        .args(command.split(' '))
        .current_dir(root)
        .output()
        .ok()?;
    Some(
        String::from_utf8_lossy(&output.stderr)
            .lines()
            .last()?
            .parse::<f64>()
            .ok()?
            / 1024.0,
    )
}

fn measure(feature: &str, command: &str) {
    let time = |feature: &str, workflows: usize, command: &str| {
        let folder = project(feature, workflows, command);
        let start = Instant::now();
        run(folder.path(), BINARY, command);
        start.elapsed().as_secs_f64() * 1e3
    };
    // Importing the native workflows gives the plain project.
    let generated = if feature == "native" {
        "plain"
    } else {
        feature
    };
    let round = |_| {
        let [small, large] = WORKFLOWS.map(|workflows| time(feature, workflows, command));
        [
            small,
            large,
            large / small,
            large / time(generated, WORKFLOWS[1], "generate"),
        ]
    };
    let rounds: Vec<[f64; 4]> = (0..RUNS).map(round).collect();
    let [small, large, growth, to_generate] = [0, 1, 2, 3].map(|column| {
        let mut figures: Vec<f64> = rounds.iter().map(|round| round[column]).collect();
        figures.sort_by(f64::total_cmp);
        figures[RUNS / 2]
    });
    let memory = WORKFLOWS
        .map(|workflows| peak_megabytes(project(feature, workflows, command).path(), command));
    let [little, much] =
        memory.map(|megabytes| megabytes.map_or("-".to_owned(), |peak| format!("{peak:.0}")));
    println!(
        "| `{command}` | {feature} | {small:.1} | {large:.1} | {growth:.1} | {to_generate:.1} | {little} | {much} |"
    );
}

fn main() {
    // Cargo passes `--bench`. Any other argument picks the commands that start with it.
    let wanted = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .unwrap_or_default();
    println!(
        "| Command | Project | ms, 240 jobs | ms, 2,400 | Growth | Times `generate` | MB, 240 | MB, 2,400 |\n|---|---|--:|--:|--:|--:|--:|--:|"
    );
    let commands = [
        "generate",
        "check",
        "list",
        "explain std=20",
        "explain w0.yml / build-macos-15-gcc-14-debug-static",
        "lint",
        "diff",
        "adopt",
        "upgrade",
    ];
    let features = [
        "plain",
        "catalogue",
        "recipes",
        "match",
        "compact",
        "sample",
    ];
    let all = commands
        .into_iter()
        .flat_map(|command| features.map(|feature| (feature, command)));
    let others = [
        ("native", "import"),
        ("native", "lint"),
        ("plain", "init"),
        ("plain", "schema"),
        ("plain", "completions bash"),
    ];
    all.chain(others)
        .filter(|(_, command)| command.starts_with(&wanted))
        .for_each(|(feature, command)| measure(feature, command));
}
