//! What a chart's template shows without being run: the fields that it writes, and the values that it writes them from.

use std::ops::Range;

/// A line with a YAML key.
pub(super) struct Field<'a> {
    /// The keys that lead to it, and its own.
    pub keys: Vec<&'a str>,
    pub range: Range<usize>,
    /// What follows the key.
    pub text: &'a str,
}

/// A mention of `.Values`.
pub(super) struct Use<'a> {
    /// The field that it fills or switches on.
    pub keys: Vec<&'a str>,
    /// The keys after `.Values`.
    pub value: Vec<&'a str>,
    /// Whether it is the condition of an `if`.
    pub is_condition: bool,
}

/// The fields and uses of a stretch of a template.
#[derive(Default)]
pub(super) struct Sketch<'a> {
    pub fields: Vec<Field<'a>>,
    pub uses: Vec<Use<'a>>,
}

impl<'a> Sketch<'a> {
    /// The document of `kind` in `text`, or else all of it.
    pub fn of(text: &'a str, kind: &str) -> Sketch<'a> {
        let mut start = 0;
        let mut documents = text.split_inclusive("\n---").map(|document| {
            start += document.len();
            start - document.len()..start
        });
        let names_kind = |line: &str| line.strip_prefix("kind:").is_some_and(|rest| unquoted(rest) == kind);
        let range = documents.find(|range| text[range.clone()].lines().any(names_kind)).unwrap_or(0..text.len());
        Sketch::read(&text[range.clone()], range.start)
    }

    fn read(text: &'a str, mut offset: usize) -> Sketch<'a> {
        let mut sketch = Sketch::default();
        let mut open: Vec<(usize, &str)> = Vec::new();
        // The values of `if` and `with`, which belong to whatever is written next.
        let mut waiting: Vec<(Vec<&str>, bool)> = Vec::new();
        for line in text.split_inclusive('\n') {
            let content = line.trim_start_matches([' ', '-']);
            let (indent, content) = (line.len() - content.len(), content.trim_end());
            let range = offset + indent..offset + indent + content.len();
            offset += line.len();
            if let Some(action) = content.strip_prefix("{{") {
                match action.trim_start_matches('-').split_whitespace().next().unwrap_or_default() {
                    word @ ("if" | "else" | "with" | "range") => {
                        waiting.extend(values_in(action).map(|value| (value, matches!(word, "if" | "else"))));
                        continue;
                    }
                    word if word == "define" || word.starts_with("end") => {
                        waiting.clear();
                        open.retain(|_| word != "define");
                        continue;
                    }
                    word if word.starts_with('$') || word.starts_with("/*") => continue,
                    _ => open.retain(|(own, _)| indentation_in(action).is_none_or(|indent| *own < indent)),
                }
            } else if let Some((key, text)) = key_of(content) {
                open.retain(|(own, _)| *own < indent);
                open.push((indent, key));
                sketch.fields.push(Field { keys: open.iter().map(|(_, key)| *key).collect(), range, text });
            } else if content.is_empty() || content.starts_with('#') {
                continue;
            }
            let keys: Vec<_> = open.iter().map(|(_, key)| *key).collect();
            let uses = values_in(content).map(|value| (value, false)).chain(waiting.drain(..));
            sketch.uses.extend(uses.map(|(value, is_condition)| Use { keys: keys.clone(), value, is_condition }));
        }
        sketch
    }
}

pub(super) fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

fn key_of(content: &str) -> Option<(&str, &str)> {
    let (key, text) = content.split_once(": ").or_else(|| Some((content.strip_suffix(':')?, "")))?;
    (!key.contains([' ', '#', '{'])).then(|| (unquoted(key), text))
}

fn values_in(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.split(".Values.").skip(1).map(|rest| {
        let end = rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.')).unwrap_or(rest.len());
        rest[..end].split('.').filter(|key| !key.is_empty()).collect()
    })
}

/// The argument of `indent` or `nindent`.
fn indentation_in(action: &str) -> Option<usize> {
    action.rsplit_once("indent ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_taken() {
        let parts = ["{{", "- ", "if ", ".Values.", "a", ":", ": ", "\n", "  ", "é", "\n---", "indent 2", "end", "."];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..30).map(|_| parts[random.usize(..parts.len())]).collect();
            assert!(Sketch::of(&text, "Pod").fields.iter().all(|field| text.get(field.range.clone()).is_some()));
        }
    }
}
