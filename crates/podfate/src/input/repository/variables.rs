//! Flux's `postBuild`: variables in the manner of a shell, filled into the text of each object.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, bail};
use podfate_data::ObjectKey;

use super::files::Glob;
use super::render::{Gap, Rendered};
use crate::input::{Manifest, is_encrypted};

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";
const DEEPEST: usize = 16;

/// The variables of one Kustomization.
#[derive(Clone, Debug, Default)]
pub(super) struct Variables {
    /// A value that is encrypted is `None`.
    pub values: BTreeMap<String, Option<String>>,
    /// The ConfigMaps and Secrets that could not be read, and so may hold any variable.
    pub unread: Vec<String>,
    /// Whether all of those are optional, so that a default may well hold.
    pub are_optional: bool,
}

impl Variables {
    /// Leaves out the objects that need a variable whose value is not known.
    pub fn fill_in(&self, manifests: &mut Vec<Manifest>, into: &mut Rendered) -> anyhow::Result<()> {
        let (mut unknown, mut left_out) = (BTreeSet::new(), Vec::new());
        for mut manifest in std::mem::take(manifests) {
            let (object, document) = (&manifest.object, &manifest.origin.document);
            let text = &document.source.text[document.range.clone()];
            let is_off = object.labels()[SWITCH] == "disabled" || object.annotations()[SWITCH] == "disabled";
            if !is_off && !is_encrypted(object) && text.contains('$') {
                let (key, mut own) = (ObjectKey::of(object), BTreeSet::new());
                let filled = self.expand(text, &mut own, 0).with_context(|| format!("Flux cannot fill in {key}"))?;
                if !own.is_empty() {
                    unknown.append(&mut own);
                    left_out.push(key.to_string());
                    continue;
                }
                let read = podfate_yaml::read(&filled).ok().and_then(|documents| documents.into_iter().next());
                manifest.object = read.with_context(|| format!("{key} is no YAML once Flux has filled it in"))?.value;
            }
            manifests.push(manifest);
        }
        if let Some(first) = unknown.first() {
            let names: Vec<_> = unknown.iter().map(String::as_str).collect();
            let why = if self.unread.is_empty() {
                "encrypted".into()
            } else {
                format!("in {}, which this repository does not show", self.unread.join(" or "))
            };
            into.gaps.push(Gap::new(
                format!("not judged, for want of {} ({why}): {}", names.join(", "), left_out.join(", ")),
                format!("Give each variable a value, as with --substitute {first}=VALUE"),
            ));
        }
        Ok(())
    }

    /// The forms are those of Flux's envsubst (github.com/fluxcd/pkg/envsubst, README). `$a` stays, and `$$` is `$`.
    fn expand(&self, text: &str, unknown: &mut BTreeSet<String>, depth: usize) -> anyhow::Result<String> {
        anyhow::ensure!(depth < DEEPEST, "variables are nested too deeply");
        let (mut out, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            out += before;
            let Some(inner) = after.strip_prefix('{') else {
                out.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            let mut open = 1;
            let end = inner.char_indices().find(|(at, c)| {
                open += i32::from(*c == '{' && inner[..*at].ends_with('$')) - i32::from(*c == '}');
                open == 0
            });
            let (end, _) = end.context("a ${ is not closed")?;
            out += &self.evaluate(&inner[..end], unknown, depth)?;
            rest = &inner[end + 1..];
        }
        Ok(out + rest)
    }

    fn evaluate(&self, expression: &str, unknown: &mut BTreeSet<String>, depth: usize) -> anyhow::Result<String> {
        let (wants_length, expression) = expression.strip_prefix('#').map_or((false, expression), |rest| (true, rest));
        let end = expression.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(expression.len());
        let (name, operation) = expression.split_at(end);
        anyhow::ensure!(!name.is_empty(), "a ${{ has no variable's name; write $${{ to keep it");
        let default = [":=", ":-", ":?", ":+", "=", "-"].into_iter().find_map(|sign| operation.strip_prefix(sign));
        let value = match self.values.get(name) {
            Some(Some(value)) => value.as_str(),
            None if self.unread.is_empty() || self.are_optional && default.is_some() => "",
            _ => {
                unknown.insert(name.into());
                return Ok(String::new());
            }
        };
        if let Some(default) = default {
            return if value.is_empty() { self.expand(default, unknown, depth + 1) } else { Ok(value.into()) };
        }
        if wants_length {
            return Ok(value.chars().count().to_string());
        }
        match apply(value, &self.expand(operation, unknown, depth + 1)?) {
            Some(result) => Ok(result),
            None => bail!("the variable {name} is followed by no operation that Flux has; write $${{ to keep it"),
        }
    }
}

/// `value` after an operation such as `^^`, `:1:2`, `%.*` or `/a/b`.
fn apply(value: &str, operation: &str) -> Option<String> {
    let (first, others) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let cuts = || value.char_indices().map(|(at, _)| at).chain([value.len()]);
    let signs = ["^^", "^", ",,", ",", "##", "#", "%%", "%", "//", "/#", "/%", "/", ":"];
    let Some(sign) = signs.into_iter().find(|sign| operation.starts_with(sign)) else {
        return operation.is_empty().then(|| value.into());
    };
    let argument = &operation[sign.len()..];
    let (old, new) = argument.split_once('/').unwrap_or((argument, ""));
    Some(match sign {
        "^^" => value.to_uppercase(),
        "^" => first.to_uppercase() + others,
        ",," => value.to_lowercase(),
        "," => first.to_lowercase() + others,
        "#" | "##" => {
            let glob = Glob::of_text(argument);
            let mut ends = cuts().filter(|end| glob.matches(&value[..*end]));
            value[if sign == "#" { ends.next() } else { ends.next_back() }.unwrap_or(0)..].into()
        }
        "%" | "%%" => {
            let glob = Glob::of_text(argument);
            let mut starts = cuts().filter(|start| glob.matches(&value[*start..]));
            value[..if sign == "%" { starts.next_back() } else { starts.next() }.unwrap_or(value.len())].into()
        }
        "//" => value.replace(old, new),
        "/" => value.replacen(old, new, 1),
        "/#" => value.strip_prefix(old).map_or_else(|| value.into(), |rest| format!("{new}{rest}")),
        "/%" => value.strip_suffix(old).map_or_else(|| value.into(), |rest| format!("{rest}{new}")),
        _ => {
            let (start, length) = argument.split_once(':').map_or((argument, None), |(a, b)| (a, Some(b)));
            let start: isize = start.trim().parse().ok()?;
            let back = || value.chars().count().saturating_sub(start.unsigned_abs());
            let length = length.map_or(Some(usize::MAX), |length| length.trim().parse().ok())?;
            value.chars().skip(usize::try_from(start).unwrap_or_else(|_| back())).take(length).collect()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(text: &str) -> anyhow::Result<String> {
        let values = [("a".into(), Some("web.example.org".into()))].into();
        Variables { values, ..Variables::default() }.expand(text, &mut BTreeSet::new(), 0)
    }

    #[test]
    fn each_form_gives_what_a_shell_does() {
        let cases = [
            ("$a $${a} ${b} ${#a}", "$a ${a}  15"),
            ("${b:=${a%%.*}} ${a:-x}", "web web.example.org"),
            ("${a#*.} ${a##*.} ${a%.*}", "example.org org web.example"),
            ("${a/./-} ${a//./-} ${a:4:7} ${a^}", "web-example.org web-example-org example Web.example.org"),
        ];
        cases.into_iter().for_each(|(text, wanted)| assert_eq!(expand(text).unwrap(), wanted));
    }

    #[test]
    fn any_text_is_taken() {
        let parts = ["${", "$", "}", "a", "b", ":", "=", "#", "%", "/", "é", "-1", "*", "["];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            _ = expand(&(0..8).map(|_| parts[random.usize(..parts.len())]).collect::<String>());
        }
    }
}
