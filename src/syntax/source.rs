//! Source files, positions in them, and edits that leave the rest of a file untouched.

use std::ops::Range;
use std::sync::OnceLock;

use crate::limits;

/// Which of the [`Sources`] a span lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

impl FileId {
    /// For text that is in no file of the user's.
    pub const NONE: Self = Self(u32::MAX >> (2 * OFFSET_BITS - u32::BITS));
}

const OFFSET_BITS: u32 = limits::SOURCE_BYTES.ilog2() + 1;
const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;

/// A byte range in [`Source::text`]. Every key and value has one, so file, start and end share a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span(u64);

impl Default for Span {
    fn default() -> Self {
        Self::NONE
    }
}

impl Span {
    pub const NONE: Self = Self::new(FileId::NONE, 0..0);

    pub const fn new(file: FileId, range: Range<usize>) -> Self {
        let (start, end) = (
            range.start as u64 & OFFSET_MASK,
            range.end as u64 & OFFSET_MASK,
        );
        Self((file.0 as u64) << (2 * OFFSET_BITS) | start << OFFSET_BITS | end)
    }

    pub fn file(self) -> FileId {
        FileId((self.0 >> (2 * OFFSET_BITS)) as u32)
    }

    pub fn start(self) -> usize {
        (self.0 >> OFFSET_BITS & OFFSET_MASK) as usize
    }

    pub fn end(self) -> usize {
        (self.0 & OFFSET_MASK) as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn is_none(self) -> bool {
        self.file() == FileId::NONE
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_none() { other } else { self }
    }

    pub fn contains(self, other: Self) -> bool {
        self.file() == other.file() && self.start() <= other.start() && other.end() <= self.end()
    }
}

/// The text without a byte order mark, and with every line end as `\n`. Neither may reach the output.
pub fn normalized(saved: &str) -> String {
    let text = saved.strip_prefix('\u{feff}').unwrap_or(saved);
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    }
}

/// Replaces a range of [`Source::text`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            range,
            text: text.into(),
        }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(offset..offset, text)
    }
}

pub struct Source {
    /// Relative to the project, with `/` on every system.
    pub path: String,
    pub text: String,
    saved: String,
    /// Where each newline is, once a position has been asked for.
    newlines: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: impl Into<String>, saved: String) -> Self {
        Self {
            path: path.into(),
            text: normalized(&saved),
            newlines: OnceLock::new(),
            saved,
        }
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Line and column, both counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let find = || self.text.match_indices('\n').map(|(at, _)| at).collect();
        let line = self
            .newlines
            .get_or_init(find)
            .partition_point(|&newline| newline < offset)
            + 1;
        (
            line,
            self.text[self.line_start(offset)..offset].chars().count() + 1,
        )
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.text[..offset]
            .rfind('\n')
            .map_or(0, |newline| newline + 1)
    }

    /// The offset of the newline that ends the line, or else the end of the text.
    pub fn line_end(&self, offset: usize) -> usize {
        self.text[offset..]
            .find('\n')
            .map_or(self.text.len(), |newline| offset + newline)
    }

    /// The comment, from its `#`, that follows a value ending at `offset` on the same line.
    pub fn comment_after(&self, offset: usize) -> Option<&str> {
        let rest = self
            .text
            .get(offset..)
            .filter(|rest| !rest.starts_with('\n'))?
            .trim_start_matches([' ', '\t', '}']);
        rest.starts_with('#')
            .then(|| rest.lines().next().unwrap_or(rest).trim_end())
    }

    /// The file as it was saved, with its own line ends and byte order mark, after the edits.
    /// An edit that starts inside an earlier one is ignored.
    pub fn edited(&self, mut edits: Vec<Edit>) -> String {
        edits.sort_by_key(|edit| {
            (
                edit.range.start,
                !edit.range.is_empty(),
                std::cmp::Reverse(edit.range.end),
            )
        });
        edits.dedup();
        let mark = if self.saved.starts_with('\u{feff}') {
            '\u{feff}'.len_utf8()
        } else {
            0
        };
        let crlf_offsets: Vec<usize> = self.saved[mark..]
            .match_indices("\r\n")
            .enumerate()
            .map(|(count, (at, _))| at - count)
            .collect();
        let saved_offset =
            |offset: usize| mark + offset + crlf_offsets.partition_point(|&at| at < offset);
        let newline = if crlf_offsets.is_empty() {
            "\n"
        } else {
            "\r\n"
        };
        let mut result = String::new();
        let mut copied = 0;
        for edit in edits {
            let Some(kept) = self.saved.get(copied..saved_offset(edit.range.start)) else {
                continue;
            };
            result.push_str(kept);
            result.push_str(&edit.text.replace('\n', newline));
            copied = saved_offset(edit.range.end);
        }
        result + &self.saved[copied..]
    }
}

#[derive(Default)]
pub struct Sources(Vec<Source>);

impl Sources {
    pub fn add(&mut self, source: Source) -> FileId {
        self.0.push(source);
        FileId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> Option<&Source> {
        self.0.get(file.0 as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Source> {
        self.0.iter()
    }

    pub fn text_at(&self, span: Span) -> Option<&str> {
        self.get(span.file())?.text.get(span.range())
    }

    /// `path:line`.
    pub fn location(&self, span: Span) -> Option<String> {
        let source = self.get(span.file())?;
        Some(format!(
            "{}:{}",
            source.path,
            source.position(span.start()).0
        ))
    }
}

impl std::ops::Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.0[file.0 as usize]
    }
}
