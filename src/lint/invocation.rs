//! A job's commands in their order, each with what is known of its surroundings.

use std::borrow::Cow;

use super::reading::StepReading;
use super::subject::Subject;
use crate::syntax::source::Span;
use crate::syntax::tree::Node;
use crate::workflow::reading::purpose::Purpose;
use crate::workflow::reading::script::{Command, Word};

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    subject: &'a Subject<'a>,
    pub step_position: usize,
    command_position: usize,
    pub reading: &'a StepReading<'a>,
    pub command: &'a Command,
    pub purpose: &'a Purpose,
    /// Whether nothing before it can have brought tools or packages that the image lacks.
    pub sees_only_the_image: bool,
}

/// Text that a command is given, and where it is written.
#[derive(Clone)]
pub struct Given<'a> {
    pub text: Cow<'a, str>,
    pub span: Span,
}

pub enum Variable<'a> {
    Unset,
    Known(Given<'a>),
    /// The recipe `compiler` has set it.
    FromRecipe,
    Unknown,
}

pub fn invocations<'a>(subject: &'a Subject<'a>) -> Vec<Invocation<'a>> {
    let mut all = Vec::with_capacity(
        subject
            .steps
            .iter()
            .map(|reading| reading.commands().len())
            .sum(),
    );
    let mut sees_only_the_image = true;
    let default_shell = [subject.job.keys, subject.surroundings.settings]
        .into_iter()
        .find_map(|owner| owner.get("defaults")?.get("run")?.get("shell"));
    for (step_position, reading) in subject.steps.iter().enumerate() {
        sees_only_the_image &= !reading.may_bring_tools;
        if !reading.commands().is_empty()
            && !reading
                .step
                .node
                .get("shell")
                .or(default_shell)
                .is_none_or(is_usual_shell)
        {
            sees_only_the_image = false;
            continue;
        }
        for (command_position, (command, purpose)) in reading.commands().iter().enumerate() {
            all.push(Invocation {
                subject,
                step_position,
                command_position,
                reading,
                command,
                purpose,
                sees_only_the_image,
            });
            sees_only_the_image &= purpose.is_harmless;
        }
    }
    all
}

/// Any other may be another language, or run the script on another system.
fn is_usual_shell(shell: &Node) -> bool {
    matches!(
        shell.to_text().split(' ').next(),
        Some("" | "bash" | "sh" | "zsh" | "pwsh" | "powershell" | "cmd")
    )
}

impl<'a> Invocation<'a> {
    pub fn is_sure(&self) -> bool {
        self.reading.is_sure && self.command.is_sure
    }

    pub fn span(&self) -> Span {
        script_span(self.reading)
    }

    /// The packages that it asks apt for, as they are written.
    pub fn apt_packages(&self) -> Option<impl Iterator<Item = &'a Word>> {
        let packages = &self.command.arguments()[self.purpose.apt_packages?..];
        Some(packages.iter().filter(|word| !word.starts_with('-')))
    }

    /// The value of CMake's `-DNAME=VALUE` for a compiler or its flags, with or without a type.
    pub fn definition(&self, name: &str) -> Option<&'a str> {
        let arguments = self
            .purpose
            .defines_toolchain
            .then(|| self.command.arguments())?;
        arguments.iter().rev().find_map(|word| {
            let rest = word.strip_prefix("-D").unwrap_or(word).strip_prefix(name)?;
            Some(
                rest.split_once('=')
                    .filter(|_| rest.starts_with(['=', ':']))?
                    .1,
            )
        })
    }

    /// What the command sees, given the `env` tables, the script so far, and what earlier steps exported.
    pub fn variable(&self, name: &str) -> Variable<'a> {
        let plain = |value: &'a str, is_sure: bool, span: Span| match is_sure
            && !value.contains(['$', '`'])
        {
            true => Variable::Known(Given {
                text: value.into(),
                span,
            }),
            false => Variable::Unknown,
        };
        if self.reading.assigns {
            if let Some(value) = self.command.setting(name) {
                return self.word(value).map_or(Variable::Unknown, Variable::Known);
            }
            let mut earlier = self.reading.commands()[..self.command_position]
                .iter()
                .rev()
                .map(|(command, _)| command);
            if let Some(setter) = earlier.find(|command| sets(command, name)) {
                let value = setter.setting(name).filter(|_| setter.program().is_empty());
                return value.map_or(Variable::Unknown, |value| {
                    plain(value, setter.is_sure, self.span())
                });
            }
        }
        let step = self.reading.step;
        let is_in_step = || {
            step.node
                .get("env")
                .is_some_and(|table| table.get(name).is_some())
        };
        let exports = |reading: &&StepReading| reading.exports && reading.script().contains(name);
        if let Some(exporter) = self.subject.steps[..self.step_position]
            .iter()
            .rev()
            .find(exports)
            .filter(|_| !is_in_step())
        {
            let mut setters = exporter
                .commands()
                .iter()
                .map(|(command, _)| command)
                .filter(|command| sets(command, name));
            return match (setters.next(), setters.next()) {
                _ if exporter.step.is_from_built_in("compiler") => Variable::FromRecipe,
                (Some(setter), None) if setter.program() == "echo" => {
                    setter.setting(name).map_or(Variable::Unknown, |value| {
                        plain(
                            value,
                            exporter.is_sure && setter.is_sure,
                            script_span(exporter),
                        )
                    })
                }
                _ => Variable::Unknown,
            };
        }
        match self.subject.declared_variable(name, step) {
            Some(node) if node.has_expression() => Variable::Unknown,
            Some(node) if !node.is_empty_text() => Variable::Known(Given {
                text: node.to_text(),
                span: node.span,
            }),
            _ => Variable::Unset,
        }
    }

    /// One of its words, with the variables in it filled in. `None` if only the runner can do that.
    pub fn word(&self, word: &'a str) -> Option<Given<'a>> {
        let Some(start) = word.find(['$', '`', '%']) else {
            return Some(Given {
                text: word.into(),
                span: self.span(),
            });
        };
        let (name, rest) = variable_read(&word[start..])?;
        // The shell reads the variable before it gives the command its own.
        if self.command.setting(name).is_some() {
            return self
                .subject
                .declared_variable(name, self.reading.step)
                .filter(|node| !node.has_expression() && word.len() == name.len() + 1)
                .map(|node| Given {
                    text: node.to_text(),
                    span: node.span,
                });
        }
        let Variable::Known(value) = self.variable(name) else {
            return None;
        };
        let rest = Some(rest).filter(|rest| !rest.contains(['$', '`', '%']))?;
        Some(Given {
            text: format!("{}{}{rest}", &word[..start], value.text).into(),
            span: value.span,
        })
    }
}

/// The name in `$NAME`, `${NAME}` or `${{ env.NAME }}` at the start of the text, and what follows.
pub fn variable_read(text: &str) -> Option<(&str, &str)> {
    let is_name = |char: char| char.is_ascii_alphanumeric() || char == '_';
    let (name, rest) = if let Some(inside) = text.strip_prefix("${{") {
        let (expression, rest) = inside.split_once("}}")?;
        (expression.trim().strip_prefix("env.")?, rest)
    } else if let Some(inside) = text.strip_prefix("${") {
        inside.split_once('}')?
    } else {
        let start = text.strip_prefix('$')?;
        start.split_at(start.find(|char| !is_name(char)).unwrap_or(start.len()))
    };
    (!name.is_empty() && name.chars().all(is_name)).then_some((name, rest))
}

/// Whether it may give the variable a value, in any shell's way.
fn sets(command: &Command, name: &str) -> bool {
    command.words.iter().any(|word| {
        let word = word.strip_prefix("$env:").unwrap_or(word);
        word.strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['=', '+', '<']))
    })
}

fn script_span(reading: &StepReading) -> Span {
    reading
        .step
        .script()
        .map_or(Span::NONE, |script| script.span)
}
