//! Printing: colour only on a terminal, no panic on a closed pipe, and GitHub's annotations and summary on a runner.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::stop::{Finished, Stop};
use crate::cores;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome, Severity, counted, error, printable};
use crate::markup::fenced;
use crate::syntax::source::Sources;
use crate::workflow::header::from_top;

/// Past this many, more errors only bury the first.
const MOST_DIAGNOSTICS: usize = 50;

/// Fewer diagnostics than this are not worth starting a thread for.
const RENDERED_TOGETHER: usize = 24;

pub struct Console {
    is_on_runner: bool,
}

pub struct Annotation<'a> {
    pub severity: Severity,
    /// Relative to the project.
    pub path: Option<&'a str>,
    /// Line and column of the start, and of the end.
    pub range: [(usize, usize); 2],
    /// The lint rule that found it.
    pub rule: Option<&'static str>,
    pub message: String,
}

impl Console {
    pub fn from_environment() -> Self {
        Self {
            is_on_runner: std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true"),
        }
    }

    /// Output for programs, byte for byte. A reader that has left is no failure, but a full disk is.
    pub fn data(&self, bytes: &[u8]) -> Finished {
        let mut out = io::stdout().lock();
        self.written(out.write_all(bytes).and_then(|()| out.flush()))
    }

    /// JSON, with escapes for what a log or terminal would act on. They change no value.
    pub fn json(&self, json: &str) -> Finished {
        let mut safe = String::with_capacity(json.len());
        for char in json.replace("##[", "#\\u0023[").chars() {
            if char.is_control() && char != '\n' {
                safe += &format!("\\u{:04x}", char as u32)
            } else {
                safe.push(char)
            }
        }
        self.data(safe.as_bytes())
    }

    /// Output for people.
    pub fn show(&self, text: &str) -> Finished {
        self.written(self.write(anstream::stdout(), text))
    }

    /// One line on what was done.
    pub fn say(&self, line: &str) {
        self.say_all(&[line]);
    }

    /// In one write, as there may be thousands.
    pub fn say_all(&self, lines: &[impl AsRef<str>]) {
        let text: String = lines
            .iter()
            .map(|line| printable(line.as_ref()) + "\n")
            .collect();
        let _ = self.write(anstream::stdout(), &text);
    }

    fn written(&self, result: io::Result<()>) -> Finished {
        let result = result.or_else(|fault| {
            if fault.kind() == io::ErrorKind::BrokenPipe {
                Ok(())
            } else {
                Err(fault)
            }
        });
        self.take(result.map_err(|fault| error(format!("cannot write the output: {fault}"))))
    }

    fn write<S: anstream::stream::RawStream + anstream::stream::AsLockedWrite>(
        &self,
        stream: anstream::AutoStream<S>,
        text: &str,
    ) -> io::Result<()> {
        // Stripping it all at once saves a system call for each line.
        let is_plain = self.is_on_runner || stream.current_choice() == anstream::ColorChoice::Never;
        let plain = is_plain.then(|| anstream::adapter::strip_str(text).to_string());
        let mut stream = stream;
        match plain {
            Some(plain) if self.is_on_runner => stream.write_all(disarmed(&plain).as_bytes()),
            plain => stream.write_all(plain.as_deref().unwrap_or(text).as_bytes()),
        }
    }

    /// For a failure that has no place in a source.
    pub fn take<T>(&self, outcome: Outcome<T>) -> Finished<T> {
        let mut diagnostics = Diagnostics::default();
        let value = diagnostics.take(outcome);
        self.report(diagnostics, &Sources::default(), Path::new(""))?;
        value.ok_or(Stop::Failed)
    }

    pub fn report(&self, diagnostics: Diagnostics, sources: &Sources, root: &Path) -> Finished {
        let has_errors = diagnostics.has_errors();
        let all = diagnostics.into_sorted();
        let mut text = String::new();
        for same_severity in all.chunk_by(|left, right| left.severity() == right.severity()) {
            let hidden = same_severity.len().saturating_sub(MOST_DIAGNOSTICS);
            text += &self.described(
                &same_severity[..same_severity.len() - hidden],
                sources,
                root,
            );
            text.extend(
                (hidden > 0).then(|| format!("... and {}.\n\n", counted(hidden, "more message"))),
            );
        }
        if !text.is_empty() {
            let _ = self.write(anstream::stderr(), &text);
        }
        if !has_errors {
            return Ok(());
        }
        self.summarize(|| {
            format!(
                "### matrixgen found mistakes\n\n{}",
                fenced("text", &anstream::adapter::strip_str(&text).to_string())
            )
        });
        Err(Stop::Failed)
    }

    /// What `lint` finds is its output, so it goes to stdout, and none is left out.
    pub fn findings(&self, findings: &[Diagnostic], sources: &Sources, root: &Path) -> Finished {
        let text = self.described(findings, sources, root);
        if !text.is_empty() {
            self.summarize(|| {
                format!(
                    "### matrixgen lint\n\n{}",
                    fenced("text", &anstream::adapter::strip_str(&text).to_string())
                )
            });
        }
        self.show(&text)
    }

    /// On a runner they are annotated too.
    fn described(&self, diagnostics: &[Diagnostic], sources: &Sources, root: &Path) -> String {
        for diagnostic in diagnostics.iter().filter(|_| self.is_on_runner) {
            let place = diagnostic.place(sources);
            let source = sources.get(place.file());
            let annotation = Annotation {
                severity: diagnostic.severity(),
                path: source.map(|source| &*source.path),
                range: source.map_or([(1, 1); 2], |source| {
                    [place.start(), place.end()].map(|offset| source.position(offset))
                }),
                rule: diagnostic.rule(),
                message: diagnostic.message(),
            };
            self.annotate(&annotation, root);
        }
        let render = |batch: &&[Diagnostic]| -> String {
            batch
                .iter()
                .map(|diagnostic| diagnostic.render(sources) + "\n\n")
                .collect()
        };
        cores::map(
            &Vec::from_iter(diagnostics.chunks(RENDERED_TOGETHER)),
            || render,
        )
        .concat()
    }

    /// The runner reads commands from both streams. This uses stderr, so that stdout stays data.
    pub fn annotate(&self, annotation: &Annotation, root: &Path) {
        if !self.is_on_runner {
            return;
        }
        let data = |text: &str| disarmed(text).replace('%', "%25").replace('\n', "%0A");
        let place = annotation.path.map_or(String::new(), |path| {
            let file = data(&in_workspace(root, path))
                .replace(':', "%3A")
                .replace(',', "%2C");
            let [(line, column), (last_line, last_column)] = annotation.range;
            let columns = if line == last_line && column < last_column {
                format!(",col={column},endColumn={last_column}")
            } else {
                String::new()
            };
            format!("file={file},line={line},endLine={last_line}{columns},")
        });
        let level = if annotation.severity == Severity::Error {
            "error"
        } else {
            "warning"
        };
        let _ = writeln!(
            io::stderr(),
            "::{level} {place}title=matrixgen{}::{}",
            annotation
                .rule
                .map_or(String::new(), |rule| format!(" [{rule}]")),
            data(&annotation.message)
        );
    }

    /// Adds Markdown to the step's summary. Failing to is not worth failing the step.
    pub fn summarize(&self, markdown: impl FnOnce() -> String) {
        // GitHub drops a summary of over 1 MiB whole.
        const MOST_BYTES: usize = 1_000_000;
        let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|_| self.is_on_runner)
        else {
            return;
        };
        let text = without_controls(&markdown());
        let file = std::fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(path);
        let _ = file.and_then(|mut file| {
            writeln!(file, "{}", &text[..text.floor_char_boundary(MOST_BYTES)])
        });
    }
}

/// Annotations name files from the top of the workspace.
fn in_workspace(root: &Path, path: &str) -> String {
    let workspace = std::env::var_os("GITHUB_WORKSPACE")
        .map(PathBuf::from)
        .and_then(|folder| folder.canonicalize().ok());
    let below = workspace
        .and_then(|workspace| Some(root.strip_prefix(workspace).ok()?.to_owned()))
        .unwrap_or_default();
    from_top(
        &below
            .iter()
            .map(|part| part.to_string_lossy().into_owned())
            .collect::<Vec<_>>(),
        path,
    )
}

/// The runner takes a line for a command if it starts with `::`, after any blanks, or has `##[` anywhere.
/// See `ActionCommand.cs` in actions/runner.
fn disarmed(text: &str) -> String {
    let line = |line: &str| {
        let could_be_command = line.chars().find(char::is_ascii_graphic) == Some(':');
        format!(
            "{}{}",
            if could_be_command { "|" } else { "" },
            line.replace("##[", "## [")
        )
    };
    without_controls(text)
        .split_inclusive('\n')
        .map(line)
        .collect()
}

fn without_controls(text: &str) -> String {
    text.replace(
        |char: char| char.is_control() && !matches!(char, '\n' | '\t'),
        "\u{fffd}",
    )
}
