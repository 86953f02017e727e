//! A tool's error message, without the secrets that it may quote.

use std::collections::{BTreeSet, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_data::Value;

use super::chart::Chart;
use super::helm;
use super::tree::Tree;
use crate::sensitive::{REDACTED, Values, is_secret, rewritten, words_in};

/// From this length, a value that is not a plain word is sought within other words too.
const SHORTEST_TOKEN: usize = 8;

/// What a message must not show.
#[derive(Default)]
struct Secrets {
    values: Values,
    /// Those that may be short or ordinary words, and so count only where they stand alone. In lower case.
    words: BTreeSet<String>,
}

impl Secrets {
    fn add_word(&mut self, text: &str) {
        let forms = [text.trim().to_owned(), BASE64_STANDARD.encode(text)];
        self.words.extend(forms.into_iter().filter(|form| !form.is_empty()).map(|form| form.to_ascii_lowercase()));
    }

    /// A parser may quote any piece of it.
    fn add_credential(&mut self, text: &str) {
        self.values.add(text);
        self.add_word(text);
        if !text.contains('\n') {
            words_in(text).filter(|piece| piece.len() > 2).for_each(|piece| self.add_word(piece));
        }
    }

    fn add_object(&mut self, object: &Value) {
        self.values.add_object(object, |_| true);
        rewritten(object, |found| {
            if found.shows_a_credential() && !found.is_plain() && !found.text.contains("://") {
                self.add_credential(found.text);
            }
            None
        });
        for (_, encoded) in object["data"].entries().iter().filter(|_| is_secret(object)) {
            self.add_word(&String::from_utf8_lossy(&BASE64_STANDARD.decode(encoded.str()).unwrap_or_default()));
        }
    }

    fn taken_from(&self, mut message: String) -> anyhow::Error {
        self.values.scrub(&mut message);
        let (lower, mut is_hidden) = (message.to_ascii_lowercase(), vec![false; message.len()]);
        for (start, word) in self.words.iter().flat_map(|word| lower.match_indices(word.as_str())) {
            let (before, after) = (&lower[..start], &lower[start + word.len()..]);
            let is_position = word.parse::<u32>().is_ok() && (before.ends_with(':') || before.ends_with("line "));
            let is_within = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
            if !is_position && !is_within && word != REDACTED.trim_matches(['(', ')']) {
                is_hidden[start..start + word.len()].fill(true);
            }
        }
        let mut shown = String::new();
        for (at, c) in message.char_indices() {
            match is_hidden[at] {
                false => shown.push(c),
                true if at == 0 || !is_hidden[at - 1] => shown += REDACTED,
                true => {}
            }
        }
        anyhow::Error::msg(without_cut_values(&shown))
    }
}

/// Helm quotes the values that a template, a schema or `--set` cannot use. Any of them may be secret, whatever its key
/// and its look, unless the chart's templates or the `public` names have it too.
pub(super) fn of_helm(
    error: &anyhow::Error,
    job: &helm::Job,
    chart: &Chart,
    looked_up: &[Value],
    public: &str,
) -> anyhow::Error {
    let mut secrets = Secrets::default();
    let wording = chart.wording().into_iter().chain([public]);
    // In a template's string, a word may follow the two characters that stand for a line break.
    let known: HashSet<_> = wording.flat_map(|text| text.split("\\n").chain([text])).flat_map(words_in).collect();
    let add = |secrets: &mut Secrets, text: &str| {
        if !known.contains(text) && !public.split(' ').any(|name| name == text) {
            secrets.add_word(text);
        }
        if text.len() >= SHORTEST_TOKEN && !text.chars().all(char::is_alphabetic) && !public.contains(text) {
            secrets.values.add(text);
        }
    };
    let assigned = job.assignments.iter().flat_map(|assignment| &assignment.layers);
    for layer in job.defaults.iter().chain(&job.values).chain(assigned) {
        let is_secret = layer.place().secret;
        secrets.add_object(&layer.value);
        each_value(&layer.value, &mut |text| {
            add(&mut secrets, text);
            if is_secret {
                secrets.values.add(text);
            }
        });
    }
    chart.all_values().into_iter().map(|layer| &layer.value).chain(looked_up).for_each(|own| secrets.add_object(own));
    for (_, value) in job.assignments.iter().filter_map(|assignment| assignment.text().split_once('=')) {
        // Helm takes what follows a comma in a password for the next key.
        value.split(',').skip(1).filter(|part| !part.contains('=')).for_each(|part| secrets.add_credential(part));
        let parts = value.split([',', '=', '"', '{', '}', '[', ']', ':']).chain([value]);
        parts.for_each(|part| add(&mut secrets, part));
    }
    let message = format!("{error:#}");
    // A template may have changed a value in any way before it wrote it into its own message.
    let is_key = |word: &str| job.defaults.iter().chain(&job.values).any(|layer| has_key(&layer.value, word));
    let is_told = |word: &str| job.namespace.split('-').chain(["default", "false", "true"]).any(|own| own == word);
    let mut in_templates = HashSet::new();
    for layer in chart.all_values() {
        // A chart keeps templates for `tpl` among its values.
        each_value(&layer.value, &mut |text| {
            let actions = text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
            in_templates.extend(actions.flat_map(words_in).map(String::from));
        });
    }
    let is_public = |word: &str| known.contains(word) || in_templates.contains(word) || is_told(word) || is_key(word);
    let words = words_in(written_by_template(&message));
    for word in words.filter(|word| word.len() > 2 && !is_public(word)) {
        secrets.add_word(word);
    }
    secrets.taken_from(message)
}

/// The text that a template gave to `fail` or `required` (`cleanupExecError`, helm's pkg/engine/engine.go).
fn written_by_template(message: &str) -> &str {
    let text = message.split_once("execution error at (").and_then(|(_, rest)| rest.split_once("): "));
    text.and_then(|(_, text)| text.split("Use --debug flag").next()).unwrap_or_default()
}

fn has_key(value: &Value, word: &str) -> bool {
    value.entries().iter().any(|(key, inner)| key == word || has_key(inner, word))
}

/// kustomize quotes the objects, literals, lines and patches that it cannot use.
pub(super) fn of_kustomize(error: &anyhow::Error, tree: &Tree) -> anyhow::Error {
    let mut secrets = Secrets::default();
    let generators = tree.nodes.values().flat_map(|node| node.content["secretGenerator"].items());
    for literal in generators.flat_map(|generator| generator["literals"].strs()) {
        secrets.add_credential(literal.split_once('=').map_or(literal, |(_, value)| value));
    }
    let named = tree.named.iter().flat_map(|file| tree.files.layers(file).unwrap_or_default());
    named.for_each(|layer| secrets.add_object(&layer.value));
    secrets.taken_from(without_quotations(&format!("{error:#}")))
}

/// The same, where it was given only `objects` and patches.
pub(super) fn of_post_renderer(error: &anyhow::Error, objects: &[Value]) -> anyhow::Error {
    let mut secrets = Secrets::default();
    objects.iter().for_each(|object| secrets.add_object(object));
    secrets.taken_from(without_quotations(&format!("{error:#}")))
}

/// Calls `visit` on each string and number of `value`, in the forms in which Helm prints it.
fn each_value(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::Str(text) => visit(text),
        Value::Int(number) => {
            visit(&number.to_string());
            // Helm reads a number in a file as a float, which Go prints with an exponent.
            if let Some((digits, exponent)) = format!("{number:e}").split_once('e') {
                visit(&format!("{digits}e+{exponent:0>2}"));
            }
        }
        Value::Float(_) => visit(&value.to_string()),
        _ => value
            .items()
            .iter()
            .chain(value.entries().iter().map(|(_, inner)| inner))
            .for_each(|own| each_value(own, visit)),
    }
}

/// Go's YAML reader quotes the first letters of a value that it cannot use, as in ``cannot unmarshal !!str `swordfi...` ``.
fn without_cut_values(message: &str) -> String {
    let mut parts = message.split("!!str `");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |shown, part| format!("{shown}!!str {REDACTED}{}", part.split_once('`').unwrap_or_default().1))
}

/// What is quoted here could not be parsed, so nothing tells which part of it is secret.
fn without_quotations(message: &str) -> String {
    let mut message = message.to_owned();
    if let Some((before, rest)) = message.split_once(" with config: `")
        && let Some((config, after)) = rest.rsplit_once("`: ")
        && ["patch:", "jsonOp:", "- |"].into_iter().any(|inline| config.contains(inline))
    {
        message = format!("{before}: {after}");
    }
    for start in ["[patch: \"", "line ["] {
        if let Some((before, _)) = message.split_once(start) {
            let why = if message.contains("invalid utf8") { " is not UTF-8" } else { "" };
            message = format!("{before}{} {REDACTED}{why}", start.trim_matches(['[', ':', ' ', '"']));
        }
    }
    message
}
