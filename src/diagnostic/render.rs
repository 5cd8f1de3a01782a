//! A diagnostic as a terminal shows it, with the lines that it points at.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Remark, Severity, printable};
use crate::ordered::IndexMap;
use crate::syntax::source::{FileId, Source, Sources, Span};

impl Diagnostic {
    /// With colour codes, which the command layer strips where they are not wanted.
    pub fn render(&self, sources: &Sources) -> String {
        let level = if self.0.severity == Severity::Error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let title = level.primary_title(&self.0.title);
        let mut group = Group::with_title(match self.0.rule {
            Some(rule) => title.id(rule),
            None => title,
        });
        let place = self.place(sources);
        let mut by_file: IndexMap<FileId, Vec<Mark>> = IndexMap::default();
        by_file.insert(
            place.file(),
            vec![Mark {
                span: place,
                label: None,
            }],
        );
        for remark in &self.0.remarks {
            if let Remark::Related(span, label) = remark {
                by_file.entry(span.file()).or_default().push(Mark {
                    span: *span,
                    label: Some(label),
                });
            }
        }
        for (file, marks) in by_file {
            group = match sources.get(file) {
                Some(source) if source.text.is_empty() => group.element(Origin::path(&source.path)),
                Some(source) => group.element(snippet(source, &marks)),
                None => group,
            };
        }
        let messages = self.0.remarks.iter().filter_map(|remark| match remark {
            Remark::Note(text) => Some(Level::NOTE.message(printable(text))),
            Remark::Help(text) => Some(Level::HELP.message(printable(text))),
            Remark::Related(..) => None,
        });
        Renderer::styled().render(&[group.elements(messages)])
    }
}

/// The place of a mistake has no label, and a related one has.
struct Mark<'a> {
    span: Span,
    label: Option<&'a str>,
}

/// The renderer goes through all the text that it is given, so it gets only the lines from the first mark to the last.
fn snippet<'a>(source: &'a Source, marks: &[Mark<'a>]) -> Snippet<'a, Annotation<'a>> {
    let first = marks
        .iter()
        .map(|mark| mark.span.start())
        .min()
        .unwrap_or(0);
    let last = marks.iter().map(|mark| mark.span.end()).max().unwrap_or(0);
    // A mark at the very end of a file is shown on its last line.
    let start = source.line_start(
        source
            .text
            .floor_char_boundary(first.min(source.text.len() - 1)),
    );
    let end = source.text.len().min(source.line_end(last) + 1);
    let annotation = |mark: &Mark<'a>| {
        let range = mark.span.start() - start..mark.span.end() - start;
        match mark.label {
            Some(label) => AnnotationKind::Context.span(range).label(label),
            None => AnnotationKind::Primary.span(range),
        }
    };
    Snippet::source(&source.text[start..end])
        .line_start(source.position(start).0)
        .path(&source.path)
        .annotations(marks.iter().map(annotation))
}
