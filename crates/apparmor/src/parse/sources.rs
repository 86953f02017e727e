//! `include` and `abi`, the statements that name files.

use std::path::PathBuf;

use super::scan::{self, Cursor};
use super::{Parse, Parser, Word};
use crate::problem::quote;
use crate::{Includes, Problem, SourceFile, Span, include, limits};

impl Parser<'_> {
    /// Moves to the next statement, into and out of included files. False at the end of the policy.
    pub(super) fn next_statement(&mut self) -> Parse<bool> {
        loop {
            self.cursor.skip_comments();
            let rest = self.cursor.rest();
            if rest.is_empty() {
                let Some(outer) = self.suspended.pop() else { return Ok(false) };
                self.cursor = outer;
            } else if rest.starts_with("#include") && rest.contains('\n') {
                self.include("#include")?;
            } else if rest.strip_prefix("include").is_some_and(|after| scan::blanks(after) > 0) {
                self.include("include")?;
            } else {
                return Ok(true);
            }
        }
    }

    pub(super) fn count_text(&mut self, bytes: usize, span: Span) -> Parse {
        if self.out.files.len() > limits::INCLUDED_FILES {
            return Err(Problem::past_limit(span, "includes go", limits::INCLUDED_FILES, "files"));
        }
        let past = |_| Problem::past_limit(span, "the policy's text goes", limits::TEXT_BYTES, "bytes");
        self.text_budget.spend(bytes).map_err(past)
    }

    fn include(&mut self, keyword: &str) -> Parse {
        self.cursor.eat(keyword);
        let optional = self.cursor.take_with(if_exists_length).is_some();
        let (name, searched) = self.file_name()?;
        let Includes::Search(folders) = &self.options.includes else {
            self.out.skipped_includes.push(name.span);
            return Ok(());
        };
        let path = match include::find(folders, &name.text, searched) {
            Some(path) => path,
            None if optional => return Ok(()),
            None => return Err(not_found(&name, searched, folders)),
        };
        if !self.included.insert(path.clone()) {
            return Ok(());
        }
        let unreadable = |error| Problem::error(name.span, format!("{} cannot be read: {error}", quote(&name.text)));
        for file in include::files_at(&path).map_err(unreadable)?.into_iter().rev() {
            if file == path || self.included.insert(file.clone()) {
                let text = include::read(&file).map_err(unreadable)?;
                self.enter(SourceFile { name: file.display().to_string(), text: text.into() }, name.span)?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, file: SourceFile, from: Span) -> Parse {
        self.count_text(file.text.len(), from)?;
        let inner = Cursor::new(self.out.files.len(), file.text.clone());
        self.suspended.push(std::mem::replace(&mut self.cursor, inner));
        self.out.files.push(file);
        Ok(())
    }

    /// A file's name, and whether it is in angle brackets.
    fn file_name(&mut self) -> Parse<(Word, bool)> {
        self.cursor.skip_space();
        let searched = self.cursor.rest().starts_with('<');
        let mut name = self.require(scan::file_name_length, "a file, as <name> or \"path\"")?;
        if searched {
            name.text = name.text[1..name.text.len() - 1].trim().trim_matches('"').to_owned();
        }
        Ok((name, searched))
    }

    /// `abi <abi/3.0>,`.
    pub(super) fn abi(&mut self) -> Parse {
        self.cursor.eat("abi");
        let (name, searched) = self.file_name()?;
        match (name.text.as_str(), &self.options.includes) {
            // These ship with every installation of that version, so they need not be found on disk.
            ("abi/3.0" | "kernel", _) if searched => {}
            ("abi/4.0" | "abi/5.0", _) if searched => self.apparmor_4 = true,
            (_, Includes::Search(folders))
                if !include::find(folders, &name.text, searched).is_some_and(|at| at.is_file()) =>
            {
                self.note(not_found(&name, searched, folders));
            }
            _ => {}
        }
        if self.cursor.rest().starts_with(',') && scan::file_name_length(self.cursor.rest()) > 0 {
            self.refuse(self.cursor.ahead(1), "after `abi`, the comma needs a blank or a line break after it");
        }
        self.end_rule()
    }
}

fn if_exists_length(text: &str) -> usize {
    fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
        scan::after_blanks(text).strip_prefix(word).filter(|_| scan::blanks(text) > 0)
    }
    let rest = after(text, "if").and_then(|rest| after(rest, "exists")).filter(|rest| scan::blanks(rest) > 0);
    rest.map_or(0, |rest| text.len() - rest.len())
}

fn not_found(name: &Word, searched: bool, folders: &[PathBuf]) -> Problem {
    let folders: Vec<String> = folders.iter().map(|folder| folder.display().to_string()).collect();
    Problem::error(name.span, format!("there is no file {}", quote(&name.text))).help(if searched {
        format!("it was looked for in {}; -I adds a folder", folders.join(", "))
    } else {
        "without <angle brackets>, a name counts from the working directory".to_owned()
    })
}
