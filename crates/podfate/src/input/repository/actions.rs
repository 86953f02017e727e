//! Rewrites the two questions that `helm template` answers otherwise than `helm install`: it finds no object, and it
//! claims every alpha and beta API of its client library (`DefaultVersionSet`). Each becomes a call of a named template.
//!
//! No line moves. The new text has no quote that YAML or JSON minds, since `tpl` may take it from values.

use std::ops::Range;

use podfate_data::Value;

/// New text, and the old that it takes the place of.
type Change = (&'static str, &'static str);

/// `podfate.lookup` puts its answer into the map that it is given, since a template can return only text.
const LOOKUP: [Change; 2] = [
    ("list `podfate.lookup`", "lookup"),
    (" | set ($podfate := dict) `query` | include `podfate.lookup` | get $podfate", ""),
];
const API: [Change; 2] = [("(include `podfate.api` ", ""), (" | print ``)", "")];
const PIPED_API: Change = ("include `podfate.api` | ", "");
const APIS: [Change; 2] = [("(include `podfate.apis` ", ""), (" | splitList `podfate.apis` | compact)", "")];

/// The functions that take `.Capabilities.APIVersions` as a plain list.
const LIST_READERS: [&str; 7] = ["has", "join", "mustHas", "sortAlpha", "toJson", "toString", "toYaml"];

/// Rewrites templates for a cluster.
pub(super) struct Rewriter<'a> {
    /// The APIs that it serves.
    pub served: &'a [String],
}

/// The command that is being read, in an action or in parentheses.
#[derive(Default)]
struct Command {
    operands: Vec<Range<usize>>,
    /// Where the operand starts that is being read.
    open: Option<usize>,
    is_piped: bool,
    is_ranged: bool,
}

impl Command {
    fn end_operand(&mut self, text: &str, end: usize) {
        let Some(start) = self.open.take() else { return };
        match &text[start..end] {
            "range" => self.is_ranged = true,
            "if" | "else" | "with" => {}
            // The name of a template to call, which a pipeline follows.
            _ if matches!(&self.operands[..], [only] if matches!(&text[only.clone()], "template" | "block")) => {
                self.operands.clear();
            }
            _ => self.operands.push(start..end),
        }
    }
}

impl Rewriter<'_> {
    /// None if `text` asks neither question.
    pub fn rewritten(&self, text: &str) -> Option<String> {
        ["lookup", ".Has", "APIVersions"].into_iter().find(|word| text.contains(word))?;
        let (mut changes, mut at) = (Vec::new(), 0);
        while let Some(start) = text.get(at..).and_then(|rest| rest.find("{{")) {
            at = self.read_action(text, at + start + 2, &mut changes);
        }
        changes.sort_by_key(|(at, _)| *at);
        let (mut new, mut copied) = (String::new(), 0);
        for (at, (added, removed)) in &changes {
            new.extend([text.get(copied..*at)?, added]);
            copied = at + removed.len();
        }
        (!changes.is_empty()).then(|| new + &text[copied..])
    }

    /// `values` with each of its strings rewritten.
    pub fn in_values(&self, values: &Value) -> Value {
        match values {
            Value::Str(text) => self.rewritten(text).map_or_else(|| values.clone(), Value::from),
            Value::List(items) => items.iter().map(|item| self.in_values(item)).collect(),
            Value::Map(_) => {
                let fields = values.entries().iter().map(|(key, inner)| (key.clone(), self.in_values(inner)));
                fields.collect::<podfate_data::Map>().into()
            }
            _ => values.clone(),
        }
    }

    /// The templates that pass an API on only if it is served.
    pub fn definitions(&self) -> String {
        let early = self.served.iter().filter(|api| is_early(api)).map(|api| format!(" {}", Value::from(api.as_str())));
        let early: String = early.collect();
        format!(
            r#"{{{{ define "podfate.api" }}}}{{{{ if or (has . (list{early})) (not (regexMatch "^[^/]+/[^/]*(alpha|beta)[^/]*$" .)) }}}}{{{{ . }}}}{{{{ end }}}}{{{{ end }}}}
{{{{ define "podfate.apis" }}}}{{{{ range . }}}}{{{{ include "podfate.api" . }}}}podfate.apis{{{{ end }}}}{{{{ end }}}}
"#
        )
    }

    /// Reads from just after `{{`, and returns how far. What is no whole action stays as it is.
    fn read_action(&self, text: &str, mut at: usize, changes: &mut Vec<(usize, Change)>) -> usize {
        at += usize::from(text[at..].starts_with('-'));
        if text[at..].trim_start().starts_with("/*") {
            return text[at..].find("*/").map_or(text.len(), |end| at + end);
        }
        let (bytes, mut own, mut outer, mut command) = (text.as_bytes(), Vec::new(), Vec::new(), Command::default());
        while let Some(&byte) = bytes.get(at) {
            let is_end = bytes[at..].starts_with(b"}}") || command.open.is_none() && bytes[at..].starts_with(b"-}}");
            if is_end || byte.is_ascii_whitespace() || b")|:=,".contains(&byte) {
                command.end_operand(text, at);
            } else {
                command.open.get_or_insert(at);
            }
            match byte {
                _ if is_end => {
                    self.change(text, &command, false, &mut own);
                    changes.extend(own.into_iter().filter(|_| outer.is_empty()));
                    return at;
                }
                b'(' => outer.push(std::mem::take(&mut command)),
                b')' => {
                    self.change(text, &command, false, &mut own);
                    let Some(around) = outer.pop() else { return at };
                    command = around;
                }
                b'|' => {
                    self.change(text, &command, true, &mut own);
                    command = Command { is_piped: true, ..Command::default() };
                }
                // What came before is the variables that are declared.
                b'=' => command.operands.clear(),
                // Within YAML's own quotes, those of a template are escaped.
                b'\\' => at += usize::from(bytes.get(at + 1) == Some(&b'"')),
                b'"' | b'\'' | b'`' => match end_of_string(bytes, at) {
                    Some(end) => at = end,
                    None => return at,
                },
                _ => {}
            }
            at += 1;
        }
        text.len()
    }

    fn change(&self, text: &str, command: &Command, is_piped_on: bool, changes: &mut Vec<(usize, Change)>) {
        let [head, arguments @ ..] = &command.operands[..] else { return };
        let word = |range: &Range<usize>| &text[range.clone()];
        let is_list = |range: &&Range<usize>| word(range).ends_with(".Capabilities.APIVersions");
        let mut wrap = |range: Range<usize>, [before, after]: [Change; 2]| {
            changes.extend([(range.start, before), (range.end, after)]);
        };
        match (word(head), arguments) {
            ("lookup", [.., last]) if arguments.len() + usize::from(command.is_piped) == 4 => {
                wrap(head.start..last.end, LOOKUP);
            }
            (method, [api]) if method.ends_with(".Has") => {
                let literal = word(api).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                if literal.is_none_or(|api| is_early(api) && !self.served.iter().any(|own| own == api)) {
                    wrap(api.clone(), API);
                }
            }
            (method, []) if method.ends_with(".Has") && command.is_piped => changes.push((head.start, PIPED_API)),
            (_, []) if is_list(&head) && (is_piped_on || command.is_ranged) => wrap(head.clone(), APIS),
            (function, _) if LIST_READERS.contains(&function) => {
                arguments.iter().filter(is_list).for_each(|list| wrap(list.clone(), APIS));
            }
            _ => {}
        }
    }
}

/// Whether `api` is an alpha or beta version with no kind, which is all that Helm claims wrongly.
fn is_early(api: &str) -> bool {
    let version = api.split_once('/').unwrap_or_default().1;
    !version.contains('/') && (version.contains("alpha") || version.contains("beta"))
}

/// The position of the quote that closes the one at `start`.
fn end_of_string(bytes: &[u8], start: usize) -> Option<usize> {
    let (quote, mut at) = (bytes[start], start + 1);
    loop {
        match *bytes.get(at)? {
            byte if byte == quote => return Some(at),
            b'\n' if quote != b'`' => return None,
            b'\\' if quote != b'`' => at += 2,
            _ => at += 1,
        }
    }
}

/// What Helm has printed, with the chart's own words where it quotes a template or copies one unrendered.
pub(super) fn restored(text: String) -> String {
    let changes = [LOOKUP, API, APIS].into_iter().flatten().chain([PIPED_API]);
    if text.contains("`podfate.") { changes.fold(text, |text, (new, old)| text.replace(new, old)) } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_calls_are_rewritten_and_each_can_be_undone() {
        let rewriter = Rewriter { served: &["a/v1beta1".into()] };
        let calls = [
            r#"{{- $s := (lookup "v1" "Secret" (include "a)" .) "é}}").data -}}"#,
            r#"{{ range $i, $x := "" | lookup "v1" "Node" "" }}"#,
            r#"a: "{{ template \"t\" lookup \"v1\" \"Node\" \"\" \"\" }}""#,
            "{{ if $apis.Has $api }}",
            "{{ $api | ($.Capabilities.APIVersions).Has }}",
            "{{ has $api .Capabilities.APIVersions }}",
        ];
        for call in calls {
            assert_eq!(rewriter.rewritten(call).map(restored).as_deref(), Some(call));
        }
        let others = [
            r#"lookup a b c d {{/* lookup "v1" "Node" "" "" */}} {{ "lookup a b c d" }} {{ .Values.lookup }}"#,
            r#"{{ .Capabilities.APIVersions.Has "a/v1beta1" }} {{ $apis := .Capabilities.APIVersions }}"#,
            "{{ lookup a b c \"é }}\n{{ ) lookup é",
        ];
        assert_eq!(others.map(|text| rewriter.rewritten(text)), [None, None, None]);
    }
}
