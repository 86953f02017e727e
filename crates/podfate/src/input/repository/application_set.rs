//! Argo CD's ApplicationSet, with the generators that the repository alone decides
//! (docs/operator-manual/applicationset of argoproj/argo-cd).

use podfate_data::{Pointer, Selector, Value, map};

use super::files::{Glob, between, walk};
use super::owner::{Planner, Stop};
use super::render::Gap;
use super::values::merge;
use crate::input::trace::Layer;

/// A matrix of large lists could make any number.
const MOST_APPLICATIONS: usize = 5000;

fn undecided(why: &str) -> Gap {
    Gap::new(
        format!("podfate cannot tell which Applications it makes, since {why}"),
        "Run `argocd appset generate FILE -o yaml`, and add what it prints to the inputs",
    )
}

impl Planner<'_> {
    pub(super) fn application_set(&mut self, owner: &Layer) -> Result<(), Stop> {
        let spec = &owner.value["spec"];
        if spec.has("templatePatch") || spec["generators"].is_empty() {
            Err(undecided("it has a templatePatch, or no generator"))?;
        }
        let is_go = spec["goTemplate"].is_true();
        for generator in spec["generators"].items() {
            self.is_aside = false;
            let mut template = owner.part("/spec/template");
            let own = generator.entries().iter().map(|(_, settings)| &settings["template"]);
            own.filter(|own| !own.is_null()).for_each(|own| merge(&mut template.value, own));
            let result = self.generate(generator, is_go).and_then(|all| {
                all.iter().try_for_each(|parameters| {
                    let mut application = template.clone();
                    application.value = filled(&template.value, parameters, is_go, true)?;
                    self.application(&application)
                })
            });
            self.stop(result);
        }
        Ok(())
    }

    /// The parameters of each Application.
    fn generate(&mut self, generator: &Value, is_go: bool) -> Result<Vec<Value>, Stop> {
        let kind = generator.entries().iter().map(|(key, _)| key.as_str()).find(|key| *key != "selector");
        let own = &generator[kind.unwrap_or_default()];
        let mut all = match kind.unwrap_or_default() {
            "list" if !own.has("elementsYaml") => own["elements"].items().to_vec(),
            "git" => self.in_git(own, is_go)?,
            "matrix" => {
                let (mut all, generators) = (Vec::new(), &own["generators"]);
                for first in self.generate(&generators[0], is_go)? {
                    for mut second in self.generate(&filled(&generators[1], &first, is_go, false)?, is_go)? {
                        merge(&mut second, &first);
                        all.push(second);
                    }
                    if all.len() > MOST_APPLICATIONS {
                        Err(undecided("they are too many"))?;
                    }
                }
                all
            }
            "merge" => {
                let mut all = self.generate(&own["generators"][0], is_go)?;
                for later in own["generators"].items().iter().skip(1) {
                    for over in self.generate(later, is_go)? {
                        let is_it = |base: &&mut Value| {
                            own["mergeKeys"].strs().all(|key| parameter(base, key) == parameter(&over, key))
                        };
                        all.iter_mut().filter(is_it).for_each(|base| merge(base, &over));
                    }
                }
                all
            }
            other => Err(undecided(&format!("the repository does not decide its {other} generator")))?,
        };
        if generator.has("selector") {
            let selector =
                Selector::from_value(&generator["selector"]).map_err(|_| undecided("its selector is invalid"))?;
            all.retain(|parameters| selector.matches(&flat(parameters)));
        }
        Ok(all)
    }

    fn in_git(&mut self, own: &Value, is_go: bool) -> Result<Vec<Value>, Stop> {
        let wants_files = own.has("files");
        let patterns = own[if wants_files { "files" } else { "directories" }].items();
        let first = patterns.first().map_or("", |pattern| pattern["path"].str());
        let fixed = first.split(['*', '?', '[', '{']).next().unwrap_or_default();
        let top = self.repository(own, fixed.rsplit_once('/').map_or("", |(folder, _)| folder))?;
        // For files, a `*` crosses folders, as in `git ls-files`.
        let glob = if wants_files { Glob::of_text } else { Glob::of_paths };
        let rules: Vec<_> = patterns.iter().map(|own| (glob(own["path"].str()), own["exclude"].is_true())).collect();
        let mut all = Vec::new();
        for entry in walk(&top.folder).filter(|entry| entry.file_type().is_file() == wants_files) {
            let name = between(&top.folder, entry.path());
            let any = |excludes: bool| rules.iter().any(|(glob, own)| *own == excludes && glob.matches(&name));
            if !any(false) || any(true) {
                continue;
            }
            let mut contents = vec![map! {}];
            if wants_files {
                let content = self.renderer.files.layers(entry.path())?.pop().map_or(map! {}, |layer| layer.value);
                contents = content.as_list().map_or_else(|| vec![content.clone()], <[Value]>::to_vec);
            }
            for mut parameters in contents {
                let holder = own["pathParamPrefix"].as_str().filter(|prefix| !prefix.is_empty());
                let path = path_parameters(&name, wants_files, is_go);
                merge(&mut parameters, &holder.map_or_else(|| path.clone(), |prefix| map! { prefix => &path }));
                if own.has("values") {
                    let values = filled(&own["values"], &parameters, is_go, true)?;
                    parameters.set("values", values);
                }
                all.push(parameters);
            }
        }
        Ok(all)
    }
}

fn path_parameters(name: &str, is_file: bool, is_go: bool) -> Value {
    let (folder, file) = if is_file { name.rsplit_once('/').unwrap_or((".", name)) } else { (name, "") };
    let normalized = |name: &str| {
        let name = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        name.trim_matches(['-', '.']).to_owned()
    };
    let basename = folder.rsplit('/').next().unwrap_or(folder);
    let mut path = map! { "basename" => basename, "basenameNormalized" => normalized(basename) };
    if is_file {
        path.set("filename", file);
        path.set("filenameNormalized", normalized(file));
    }
    if is_go {
        path.set("path", folder);
        path.set("segments", folder.split('/').collect::<Value>());
        return map! { "path" => path };
    }
    let mut all = flat(&map! { "path" => path });
    all.set("path", folder);
    folder.split('/').enumerate().for_each(|(index, segment)| all.set(&format!("path[{index}]"), segment));
    all
}

/// `{a: {b: 1}}` as `{a.b: "1"}`.
fn flat(parameters: &Value) -> Value {
    let mut all = map! {};
    let items = parameters.items().iter().enumerate().map(|(index, item)| (index.to_string(), item));
    for (key, value) in parameters.entries().iter().map(|(key, value)| (key.to_string(), value)).chain(items) {
        match value {
            Value::Map(_) | Value::List(_) => {
                flat(value).entries().iter().for_each(|(inner, text)| all.set(&format!("{key}.{inner}"), text));
            }
            Value::Str(_) => all.set(&key, value),
            _ => all.set(&key, value.to_string()),
        }
    }
    all
}

fn parameter(parameters: &Value, name: &str) -> Option<String> {
    flat(parameters)[name].as_str().map(str::to_owned)
}

/// `template` with its parameters. Unless it `is_last`, what they do not answer stays for a later generator.
fn filled(template: &Value, parameters: &Value, is_go: bool, is_last: bool) -> Result<Value, Gap> {
    let fill = |inner: &Value| filled(inner, parameters, is_go, is_last);
    let Some(mut rest) = template.as_str() else {
        let mut result = template.clone();
        for (key, inner) in template.entries() {
            result.set(key, fill(inner)?);
        }
        for (index, inner) in template.items().iter().enumerate() {
            if let Some(item) = Pointer::default().index(index).find_mut(&mut result) {
                *item = fill(inner)?;
            }
        }
        return Ok(result);
    };
    let mut out = String::new();
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((action, after)) = after.split_once("}}")
    {
        let text = if is_go { evaluated(action.trim(), parameters) } else { parameter(parameters, action.trim()) };
        if text.is_none() && is_go && is_last {
            return Err(undecided(&format!("it does not evaluate {{{{{action}}}}}")));
        }
        out.extend([before, text.unwrap_or_else(|| format!("{{{{{action}}}}}")).as_str()]);
        rest = after;
    }
    Ok((out + rest).into())
}

/// A field such as `.path.basename`, `index .path.segments 1`, and either through `default`, `lower` or `upper`.
fn evaluated(action: &str, parameters: &Value) -> Option<String> {
    let mut commands = action.split('|').map(|command| command.split_whitespace().collect::<Vec<_>>());
    let name = match commands.next()?[..] {
        [field] => field.strip_prefix('.')?.to_owned(),
        ["index", field, key] => format!("{}.{}", field.strip_prefix('.')?, key.trim_matches('"')),
        _ => return None,
    };
    commands.try_fold(parameter(parameters, name.trim_start_matches('.')), |text, command| match command[..] {
        ["default", default] if default.starts_with('"') => {
            Some(text.filter(|text| !text.is_empty()).or_else(|| Some(default.trim_matches('"').into())))
        }
        ["lower"] => Some(text.map(|text| text.to_lowercase())),
        ["upper"] => Some(text.map(|text| text.to_uppercase())),
        _ => None,
    })?
}
