//! Splits a step's script into commands, and tells which of them surely run.
//!
//! It reads what Bash, PowerShell and cmd have in common, and never fails. What it cannot follow becomes a command
//! that is not sure, or one that no rule knows.

/// Most words are short enough to need no allocation in this type.
pub type Word = compact_str::CompactString;

/// They run the rest of their line.
const WRAPPERS: [&str; 8] = [
    "sudo",
    "env",
    "time",
    "ccache",
    "sccache",
    "call",
    "export",
    "eatmydata",
];
const BLOCK_STARTS: [&str; 9] = [
    "if", "case", "for", "while", "until", "foreach", "switch", "try", "function",
];
const BLOCK_ENDS: [&str; 3] = ["fi", "esac", "done"];
const BLOCK_PARTS: [&str; 5] = ["then", "else", "elif", "do", "!"];
/// What follows one of these and `&&` runs only at times.
const TESTS: [&str; 7] = ["[", "[[", "test", "which", "command", "grep", "type"];

#[derive(Debug, PartialEq, Eq)]
pub struct Command {
    /// Without their quotes. Variables and expressions stay as they are written.
    pub words: Vec<Word>,
    /// The position of the program, after assignments and wrappers such as `sudo`.
    start: usize,
    /// Whether it runs whenever the step does, and must succeed.
    pub is_sure: bool,
}

impl Command {
    /// Empty if it only sets variables.
    pub fn program(&self) -> &str {
        self.words.get(self.start).map_or("", Word::as_str)
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(self.start + 1..).unwrap_or_default()
    }

    /// The value of the last word `NAME=VALUE`.
    pub fn setting(&self, name: &str) -> Option<&str> {
        self.words
            .iter()
            .rev()
            .find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Token {
    Word(Word),
    /// A newline or `;`.
    End,
    And,
    Or,
    Pipe,
    Open,
    Close,
    Redirection,
}

struct Lexer<'a> {
    rest: &'a str,
    /// The words that end the here-documents which start after this line.
    awaited: Vec<Word>,
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        loop {
            let blanks = self
                .rest
                .bytes()
                .take_while(|byte| matches!(byte, b' ' | b'\t'))
                .count();
            self.rest = &self.rest[blanks..];
            let (length, token) = match self.rest.as_bytes() {
                [] => return None,
                [b'\\' | b'`' | b'^', b'\n', ..] => (2, None),
                [b'#', ..] => (self.rest.find('\n').unwrap_or(self.rest.len()), None),
                [b'\n', ..] => (self.line_break_length(), Some(Token::End)),
                [b'<', b'<', b'<', ..] => (3, Some(Token::Redirection)),
                [b'<', b'<', ..] => {
                    self.rest = self.rest[2..].trim_start_matches(['-', ' ']);
                    let end = self.word();
                    self.awaited.push(end);
                    (0, None)
                }
                [b'&', b'&', ..] => (2, Some(Token::And)),
                [b'|', b'|', ..] => (2, Some(Token::Or)),
                [b'>', b'>' | b'&', ..] | [b'&', b'>', ..] => (2, Some(Token::Redirection)),
                [b'>' | b'<', ..] => (1, Some(Token::Redirection)),
                [b'0'..=b'2', b'>', ..] => (1, None),
                [b'|' | b'&', ..] => (1, Some(Token::Pipe)),
                [b';', ..] => (1, Some(Token::End)),
                [b'(' | b'{', ..] => (1, Some(Token::Open)),
                [b')' | b'}', ..] => (1, Some(Token::Close)),
                _ => return Some(Token::Word(self.word())),
            };
            self.rest = &self.rest[length..];
            if token.is_some() {
                return token;
            }
        }
    }
}

impl Lexer<'_> {
    /// With the here-documents that follow it.
    fn line_break_length(&mut self) -> usize {
        let (mut lines, mut length) = (self.rest[1..].split_inclusive('\n'), 1);
        for end in self.awaited.drain(..) {
            lines
                .by_ref()
                .inspect(|line| length += line.len())
                .find(|line| line.trim() == end);
        }
        length
    }

    fn word(&mut self) -> Word {
        let (mut word, mut quote) = (Word::default(), None);
        while let Some(first) = self.rest.bytes().next() {
            let (skipped, kept) = match (self.rest.as_bytes(), quote) {
                ([b'$', b'{', b'{', ..], _) => (
                    0,
                    self.rest.find("}}").map_or(self.rest.len(), |end| end + 2),
                ),
                ([b'$', b'(', ..], None | Some(b'"')) => (0, substitution_length(self.rest)),
                ([b'\\', b'\n', ..], None | Some(b'"')) => (2, 0),
                // In a Windows path a backslash is itself.
                (
                    [b'\\', b'"' | b'\'' | b' ' | b'\\' | b';' | b'(' | b')', ..],
                    None | Some(b'"'),
                ) => (1, 1),
                _ if quote == Some(first) => {
                    quote = None;
                    (1, 0)
                }
                ([b'"' | b'\'', ..], None) => {
                    quote = Some(first);
                    (1, 0)
                }
                (
                    [
                        b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')',
                        ..,
                    ],
                    None,
                ) => break,
                ([_, after @ ..], None) => (
                    0,
                    1 + after.iter().take_while(|byte| is_ordinary(**byte)).count(),
                ),
                ([_, after @ ..], Some(_)) => (
                    0,
                    1 + after
                        .iter()
                        .take_while(|byte| !matches!(byte, b'$' | b'\\' | b'"' | b'\''))
                        .count(),
                ),
                ([], _) => break,
            };
            word += &self.rest[skipped..skipped + kept];
            self.rest = &self.rest[skipped + kept..];
        }
        word
    }
}

/// Whether it is simply a part of its word, wherever it stands.
fn is_ordinary(byte: u8) -> bool {
    !matches!(
        byte,
        b' ' | b'\t'
            | b'\n'
            | b';'
            | b'&'
            | b'|'
            | b'<'
            | b'>'
            | b'('
            | b')'
            | b'$'
            | b'\\'
            | b'"'
            | b'\''
    )
}

/// Of `$(...)`, or of the whole text if that is never closed.
fn substitution_length(text: &str) -> usize {
    let mut depth = 0_usize;
    let closes = |byte: u8| {
        depth += usize::from(byte == b'(');
        depth -= usize::from(byte == b')');
        byte == b')' && depth == 0
    };
    text.bytes()
        .position(closes)
        .map_or(text.len(), |end| end + 1)
}

#[derive(Default)]
struct Parser {
    commands: Vec<Command>,
    words: Vec<Word>,
    /// How deep it is in `if`, loops and the like, and in brackets.
    blocks: usize,
    brackets: usize,
    /// Where the commands that `&&`, `||` and `|` join begin.
    list_start: usize,
    /// Whether the rest of that list runs only at times.
    is_list_conditional: bool,
    /// Whether the script may have ended, or stopped minding failures.
    is_rest_unsure: bool,
}

pub fn commands(script: &str) -> Vec<Command> {
    let mut parser = Parser::default();
    let mut tokens = Lexer {
        rest: script,
        awaited: Vec::new(),
    }
    .peekable();
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => parser.add_word(word),
            Token::Redirection => _ = tokens.next_if(|target| matches!(target, Token::Word(_))),
            Token::End => parser.end_list(),
            Token::Open | Token::Close => {
                parser.end_command();
                parser.brackets = if token == Token::Open {
                    parser.brackets + 1
                } else {
                    parser.brackets.saturating_sub(1)
                };
            }
            Token::And | Token::Or | Token::Pipe => {
                parser.end_command();
                // A list goes on over a line break after its operator.
                while tokens.next_if_eq(&Token::End).is_some() {}
                let only_fails = matches!(tokens.peek(), Some(Token::Word(word)) if word == "exit");
                parser.join(&token, only_fails);
            }
        }
    }
    parser.end_list();
    parser.commands
}

impl Parser {
    fn add_word(&mut self, word: Word) {
        let is_among = |keywords: &[&str]| {
            self.words.is_empty()
                && keywords
                    .iter()
                    .any(|keyword| keyword.eq_ignore_ascii_case(&word))
        };
        if is_among(&BLOCK_STARTS) {
            self.blocks += 1;
        } else if is_among(&BLOCK_ENDS) {
            self.blocks = self.blocks.saturating_sub(1);
        } else if is_among(&BLOCK_PARTS) {
            self.is_list_conditional = true;
        } else {
            self.words.push(word);
        }
    }

    fn join(&mut self, operator: &Token, only_fails: bool) {
        let list = &mut self.commands[self.list_start..];
        self.is_list_conditional |= list
            .last()
            .is_some_and(|last| TESTS.contains(&last.program()));
        if *operator == Token::Or && !only_fails {
            // Those of an earlier `||` are not sure already, so a long list is gone through once.
            list.iter_mut().for_each(|command| command.is_sure = false);
            self.list_start = self.commands.len();
            self.is_list_conditional = true;
        }
    }

    fn end_list(&mut self) {
        self.end_command();
        (self.list_start, self.is_list_conditional) = (self.commands.len(), false);
    }

    fn end_command(&mut self) {
        if self.words.is_empty() {
            return;
        }
        // The buffer stays, so that each command allocates once.
        let words: Vec<Word> = self.words.drain(..).collect();
        let precedes_program = |word: &Word| {
            WRAPPERS.contains(&word.as_str()) || word.starts_with('-') || is_assignment(word)
        };
        let command = Command {
            start: words
                .iter()
                .take_while(|word| precedes_program(word))
                .count(),
            is_sure: self.blocks + self.brackets == 0
                && !self.is_list_conditional
                && !self.is_rest_unsure,
            words,
        };
        let first_argument = command.arguments().first().map_or("", Word::as_str);
        let fails = first_argument.parse().is_ok_and(|code: u8| code > 0);
        if matches!(command.program(), "exit" | "return" | "goto") && !fails {
            // `A || exit 0` forgives A.
            self.commands[self.list_start..]
                .iter_mut()
                .for_each(|command| command.is_sure = false);
            (self.is_rest_unsure, self.list_start) = (true, self.commands.len());
        }
        self.is_rest_unsure |= command.program() == "set" && first_argument.starts_with("+e");
        self.commands.push(command);
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+'))
    })
}

#[cfg(test)]
mod tests {
    use super::commands;

    /// Each command on a line, with `?` before one that is not sure.
    fn read(script: &str) -> String {
        let line = |command: &super::Command| {
            format!(
                "{}{}[{}]",
                if command.is_sure { "" } else { "?" },
                command.program(),
                command.arguments().join(",")
            )
        };
        commands(script)
            .iter()
            .map(line)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn splits_words_and_tells_what_surely_runs() {
        let cases = [
            (
                "sudo -E A=1 apt install \\\n  'a b' \"c\"d # e",
                "apt[install,a b,cd]",
            ),
            ("a && b | c; d 2>&1 > log", "a[] b[] c[] d[]"),
            ("a || b\nc", "?a[] ?b[] c[]"),
            ("a || exit 1\nb", "a[] exit[1] b[]"),
            ("a || exit 0\nb", "?a[] exit[0] ?b[]"),
            ("[ -f x ] &&\n a\nb", "[[-f,x,]] ?a[] b[]"),
            ("if a; then\n b\nelse c; fi\nd", "?a[] ?b[] ?c[] d[]"),
            ("case $x in\n y) a ;;\nesac\nb", "?$x[in] ?y[] ?a[] b[]"),
            ("cat <<'END' > x\napt install y\nEND\nb", "cat[] b[]"),
            (
                "a $(b; c) ${{ x || 'y z' }} ${v}",
                "a[$(b; c),${{ x || 'y z' }},${v}]",
            ),
            ("set +e\na", "set[+e] ?a[]"),
            ("cmake `\n -G \"V S\" C:\\x", "cmake[-G,V S,C:\\x]"),
            ("if ($x) { a }\nb", "?$x[] ?a[] ?b[]"),
            ("a 'never closed", "a[never closed]"),
        ];
        for (script, expected) in cases {
            assert_eq!(read(script), expected, "{script}");
        }
    }
}
