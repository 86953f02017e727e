//! `key=value`, `key=(a b)`, `key in (a b)` and `peer=(key=value)`.

use super::{Parse, Parser, Word, scan};
use crate::Problem;

pub(super) struct Condition {
    pub key: Word,
    /// Whether `=` follows the key, rather than `in` or nothing.
    pub equals: bool,
    pub values: Vec<Word>,
}

impl Parser<'_> {
    /// The values after a `(`, parted by blanks or commas.
    pub(super) fn list(&mut self) -> Parse<Vec<Word>> {
        let (opening, mut values) = (self.cursor.last_character(), Vec::new());
        loop {
            self.cursor.skip_space();
            if self.cursor.eat(")") {
                return Ok(values);
            }
            if !self.cursor.eat(",") {
                let value = self.cursor.take_with(scan::item_length).filter(|value| value.text != "{");
                values.push(value.ok_or_else(|| Problem::error(opening, "this `(` is never closed"))?);
            }
        }
    }

    /// The conditions that come next, up to a group.
    pub(super) fn conditions(&mut self) -> Parse<Vec<Condition>> {
        let mut conditions = Vec::new();
        loop {
            self.cursor.skip_space();
            if !scan::is_key(self.cursor.rest()) || scan::is_group(self.cursor.rest()) {
                return Ok(conditions);
            }
            conditions.push(self.key_and_values()?);
        }
    }

    pub(super) fn key_and_values(&mut self) -> Parse<Condition> {
        let key = self.require(scan::name_length, "a condition")?;
        self.cursor.skip_blanks();
        let equals = !self.cursor.eat("in") && self.cursor.eat("=");
        self.cursor.skip_blanks();
        if !self.cursor.rest().starts_with(['(', '\n']) {
            let value = self.require(scan::word_length, "a value")?;
            return Ok(Condition { key, equals, values: vec![value] });
        }
        self.cursor.skip_space();
        self.require_symbol("(")?;
        let values = self.list()?;
        if values.is_empty() {
            self.refuse(self.cursor.since(key.span), "this list is empty");
        }
        Ok(Condition { key, equals, values })
    }

    /// The name and the conditions of the group that comes next, if one does.
    pub(super) fn group(&mut self) -> Parse<Option<(Word, Vec<Condition>)>> {
        if !scan::is_group(self.cursor.rest()) {
            return Ok(None);
        }
        let name = self.require(scan::name_length, "a group")?;
        self.cursor.take_with(|text| text.find('(').map_or(0, |at| at + 1));
        let mut conditions = Vec::new();
        loop {
            self.skip_separators();
            if self.cursor.eat(")") {
                return Ok(Some((name, conditions)));
            }
            let key = self.require(scan::group_key_length, "a condition or `)`")?;
            self.skip_separators();
            let equals = self.cursor.eat("=");
            let values = if equals { vec![self.grouped_value()?] } else { Vec::new() };
            conditions.push(Condition { key, equals, values });
        }
    }

    fn skip_separators(&mut self) {
        self.cursor.skip_space();
        while self.cursor.eat(",") {
            self.cursor.skip_space();
        }
    }

    fn grouped_value(&mut self) -> Parse<Word> {
        self.cursor.skip_blanks();
        let enclosed = self.cursor.eat("(");
        self.cursor.skip_space();
        let value =
            self.require(|text| if text.starts_with("\"\"") { 0 } else { scan::item_length(text) }, "a value")?;
        if enclosed {
            self.cursor.skip_space();
            self.require_symbol(")")?;
        }
        Ok(value)
    }
}
