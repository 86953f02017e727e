//! A tool's error message, without the secrets that it may quote.

use podfate_data::Value;

use super::helm;
use super::tree::Tree;
use crate::sensitive::{REDACTED, Values, each_string};

/// From this length, a value that is not a plain word may be a secret under any key.
const SHORTEST_TOKEN: usize = 8;

/// Helm quotes the values that a template, a schema or `--set` cannot use. `public` are the names that the message needs.
pub(super) fn of_helm(error: &anyhow::Error, job: &helm::Job, public: &str) -> anyhow::Error {
    let mut secrets = Values::default();
    let is_token =
        |text: &str| text.len() >= SHORTEST_TOKEN && !text.chars().all(char::is_alphabetic) && !public.contains(text);
    let assigned = job.assignments.iter().flat_map(|assignment| &assignment.layers);
    for layer in job.defaults.iter().chain(&job.values).chain(assigned) {
        let is_secret = layer.place().secret;
        secrets.add_object(&layer.value, |_| true);
        each_string(&layer.value, &mut |text| {
            if is_secret || is_token(text) {
                secrets.add(text);
            }
        });
    }
    for (_, value) in job.assignments.iter().filter_map(|assignment| assignment.text().split_once('=')) {
        // Helm takes what follows a comma in a password for the next key.
        let keyless = value.split(',').skip(1).filter(|part| !part.contains('='));
        let parts = value.split([',', '=']).chain([value]).filter(|part| is_token(part));
        keyless.chain(parts).for_each(|part| secrets.add(part));
    }
    scrubbed(format!("{error:#}"), &secrets)
}

/// kustomize quotes the objects, literals, lines and patches that it cannot use.
pub(super) fn of_kustomize(error: &anyhow::Error, tree: &Tree) -> anyhow::Error {
    let mut secrets = Values::default();
    let generators = tree.nodes.values().flat_map(|node| node.content["secretGenerator"].items());
    for literal in generators.flat_map(|generator| generator["literals"].strs()) {
        secrets.add(literal.split_once('=').map_or(literal, |(_, value)| value));
    }
    let named = tree.named.iter().flat_map(|file| tree.files.layers(file).unwrap_or_default());
    named.for_each(|layer| secrets.add_object(&layer.value, |_| true));
    scrubbed(without_quotations(&format!("{error:#}")), &secrets)
}

/// The same, where it was given only `objects` and patches.
pub(super) fn of_post_renderer(error: &anyhow::Error, objects: &[Value]) -> anyhow::Error {
    let mut secrets = Values::default();
    objects.iter().for_each(|object| secrets.add_object(object, |_| true));
    scrubbed(without_quotations(&format!("{error:#}")), &secrets)
}

fn scrubbed(mut message: String, secrets: &Values) -> anyhow::Error {
    secrets.scrub(&mut message);
    anyhow::Error::msg(message)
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
