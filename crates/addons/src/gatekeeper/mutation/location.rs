//! A mutator's paths, such as `spec.containers[name: *].image` (`Parse`, pkg/mutation/path/parser/parser.go).

use podfate_data::{Text, Value};

/// No object is deeper, and walking a path recurses.
const MAX_STEPS: usize = 128;

#[derive(Clone, PartialEq, Debug)]
pub(super) enum Step {
    Field(Text),
    /// The items of a list whose field `key` has this value, or all items.
    Item {
        key: Text,
        value: Option<Value>,
    },
}

pub(super) fn parse(text: &str) -> Result<Vec<Step>, String> {
    let mut reader = Reader(text);
    let mut steps = Vec::new();
    loop {
        steps.push(Step::Field(reader.name()?));
        if reader.takes('[') {
            let key = reader.name()?;
            reader.expect(':')?;
            steps.push(Step::Item { key, value: reader.key_value()? });
            reader.expect(']')?;
        }
        if steps.len() > MAX_STEPS {
            return Err(format!("the path has more than {MAX_STEPS} steps"));
        }
        if reader.0.trim_start().is_empty() {
            return Ok(steps);
        }
        reader.expect('.')?;
    }
}

/// The text that is left.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn takes(&mut self, symbol: char) -> bool {
        self.0.trim_start().strip_prefix(symbol).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Result<(), String> {
        if self.takes(symbol) { Ok(()) } else { Err(self.lacks(&format!("`{symbol}`"))) }
    }

    fn lacks(&self, wanted: &str) -> String {
        match self.0.trim() {
            "" => format!("the path ends where {wanted} should follow"),
            rest => format!("the path needs {wanted} before `{rest}`; put a key that holds other characters in quotes"),
        }
    }

    fn run(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let text = self.0.trim_start();
        let run;
        (run, self.0) = text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()));
        run
    }

    fn key_value(&mut self) -> Result<Option<Value>, String> {
        if self.takes('*') {
            return Ok(None);
        }
        Ok(Some(match self.run(|c| c.is_ascii_digit()) {
            "" => self.name()?.into(),
            digits => digits.parse::<i64>().map_err(|_| format!("{digits} is too large a key"))?.into(),
        }))
    }

    fn name(&mut self) -> Result<Text, String> {
        if let Some(quote) = ['"', '\''].into_iter().find(|quote| self.takes(*quote)) {
            return self.quoted(quote).ok_or_else(|| "a quote in the path is not closed".into());
        }
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if !self.0.trim_start().starts_with(|c: char| is_part(c) && !c.is_ascii_digit()) {
            return Err(self.lacks("a name"));
        }
        Ok(self.run(is_part).into())
    }

    fn quoted(&mut self, quote: char) -> Option<Text> {
        let (mut rest, mut name) = (self.0.chars(), String::new());
        loop {
            match rest.next()? {
                '\\' => name.push(rest.next()?),
                c if c == quote => break,
                c => name.push(c),
            }
        }
        self.0 = rest.as_str();
        Some(name.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_hold_quoted_names_and_three_sorts_of_key() {
        let field = |name: &str| Step::Field(name.into());
        let item = |value: Option<Value>| Step::Item { key: "k".into(), value };
        let expected =
            [field("a"), item(None), field("b.c/'d"), item(Some(80.into())), field("e-f"), item(Some("80".into()))];
        assert_eq!(parse(r#"a[k: *] . 'b.c/\'d'[k:80].e-f[ "k" : "80" ]"#).unwrap(), expected);
    }

    #[test]
    fn malformed_paths_are_refused() {
        for text in ["", "a.", "a..b", "a/b", "a[0]", "a[k: *][k: *]", "a[k: 1x]", "a.'b", "1a", &"a.".repeat(200)] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn whatever_parses_starts_with_a_field_and_has_no_list_of_lists() {
        let mut random = fastrand::Rng::with_seed(5);
        let pieces = ["a", ".", "[k:", "*", "]", "1", "'", "\\", "é", " ", "a[k:*]"];
        for _ in 0..20_000 {
            let text: String = (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let Ok(steps) = parse(&text) else { continue };
            assert!(matches!(steps[0], Step::Field(_)), "{text}");
            assert!(
                !steps.array_windows().any(|pair| matches!(pair, [Step::Item { .. }, Step::Item { .. }])),
                "{text}"
            );
        }
    }
}
