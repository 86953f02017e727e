//! A container's environment, as the kubelet puts it together (`makeEnvironmentVariables`,
//! pkg/kubelet/kubelet_pods.go). No message quotes a value.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use podfate_cluster::{Lookup, REDACTED, VALUES_LEFT_OUT, redaction};
use podfate_data::pod::{self, Container};
use podfate_data::{GroupKind, Pointer, Value};
use podfate_finding::{Finding, Id, some_of};

use super::config::{CONFIG_MAP, SECRET};
use super::launch::{Launch, Need, Start, items};
use super::node::Node;
use super::{service_links, volumes};

/// Linux runs no program with a longer argument or `NAME=value`, the closing NUL included (`MAX_ARG_STRLEN`).
const MAX_STRING: usize = 128 << 10;
/// All of them together get a quarter of the stack's limit, and never more than this (`bprm_stack_limits`, fs/exec.c).
const MAX_TOTAL: usize = 6 << 20;
const USUAL_TOTAL: usize = 2 << 20;
/// The most data of a ConfigMap or Secret (`MaxSecretSize`).
const MAX_OBJECT: usize = 1 << 20;
/// The kubelets that cannot send other bytes than UTF-8 to the runtime: a minor version, and the patch that mends it
/// (kubernetes/kubernetes#139132).
const UTF8_ONLY: [(u32, u32); 3] = [(34, 9), (35, 6), (36, 2)];

enum Content<'a> {
    Known(Cow<'a, [u8]>),
    /// It is known only once the pod runs, or comes from an object that was not given.
    Later,
    /// A snapshot left it out.
    LeftOut,
}

struct Variable<'a> {
    content: Content<'a>,
    /// The list in the container that sets it, and the position there.
    set_by: (&'static str, usize),
    /// The key that it comes from, in words.
    origin: Option<String>,
}

#[derive(Default)]
struct Environment<'a> {
    variables: BTreeMap<Cow<'a, str>, Variable<'a>>,
    /// The prefixes of the `envFrom` sources that were not given.
    open_prefixes: Vec<&'a str>,
}

pub(super) fn check(launch: &mut Launch) {
    let mut left_out = Vec::new();
    for container in pod::containers(launch.spec()).filter(|container| !is_plain(container.fields)) {
        for (index, variable) in items(container.fields, "env") {
            let path = || container.pointer().key("env").index(index).key("valueFrom");
            volumes::resource_field(launch, &variable["valueFrom"]["resourceFieldRef"], &path);
        }
        let environment = Environment::of(launch, container.fields);
        arguments(launch, &container, &environment);
        for (name, variable) in &environment.variables {
            match &variable.content {
                Content::Known(value) => bytes(launch, &container, (name, value), variable),
                Content::LeftOut => left_out.push(name.to_string()),
                Content::Later => {}
            }
        }
        for (index, mount) in items(container.fields, "volumeMounts").filter(|(_, mount)| mount.has("subPathExpr")) {
            let path = container.pointer().key("volumeMounts").index(index).key("subPathExpr");
            sub_path(launch, &environment, mount["subPathExpr"].str(), path);
        }
    }
    if !left_out.is_empty() {
        let message =
            format!("not checked that variables can hold the values that were left out: {}", some_of(&left_out));
        launch.findings.push(Finding::note(Id::NotChecked, message));
    }
}

/// Whether all of a container's variables and arguments are short literals, in which nothing can go wrong.
fn is_plain(container: &Value) -> bool {
    let mut room = MAX_STRING / 2;
    let mut fits = |text: &Value| {
        room = room.saturating_sub(text.str().len());
        room > 0 && !text.str().bytes().any(|byte| matches!(byte, b'$' | 0)) && !redaction::is_marker(text)
    };
    !container.has("envFrom")
        && container["env"].items().iter().all(|it| !it.has("valueFrom") && fits(&it["name"]) && fits(&it["value"]))
        && container["command"].items().iter().chain(container["args"].items()).all(fits)
        && !container["volumeMounts"].items().iter().any(|mount| mount.has("subPathExpr"))
}

/// The container starts, and only then fails to run its program.
fn arguments(launch: &mut Launch, container: &Container, environment: &Environment) {
    let known = environment.variables.keys().filter_map(|name| Some(name.len() + environment.known(name)?.len()));
    let mut total: usize = known.sum();
    for list in ["command", "args"] {
        for (index, word) in items(container.fields, list) {
            let word = match word.str() {
                plain if !plain.contains('$') => Cow::from(plain.as_bytes()),
                text => expand(text, |name| environment.known(name).map(<[u8]>::to_vec)).into(),
            };
            total += word.len();
            if let Some(why) = flaw(&word, 0) {
                let path = container.pointer().key(list).index(index);
                launch.refuse(Id::EnvironmentInvalid, &format!("an argument {why}"), path, "Pass it in a file.");
            }
        }
    }
    let (words, help) = ("its arguments and variables together are longer than", "Pass the large ones in files.");
    if total > MAX_TOTAL {
        launch.refuse(
            Id::EnvironmentInvalid,
            &format!("{words} 6 MiB: argument list too long"),
            container.pointer(),
            help,
        );
    } else if total + environment.most_left_out(container.fields) > MAX_TOTAL {
        let message = format!("with the values that were left out, it may be that {words} 6 MiB");
        let gap = Finding::gap(Id::EnvironmentInvalid, message)
            .at(container.pointer(), "")
            .help("Put its ConfigMaps and Secrets in --cluster, or pass --assume-pass environment-size.");
        launch.findings.push(gap.waived_by("environment-size", "the values that were left out are small"));
    } else if total > USUAL_TOTAL {
        let message = format!("the container may not start: {words} 2 MiB, a quarter of the usual stack");
        launch.findings.push(Finding::warning(Id::EnvironmentInvalid, message).at(container.pointer(), "").help(help));
    }
}

/// What a snapshot keeps of a Secret's or ConfigMap's value: nothing, or one byte if no variable can hold the value.
pub fn left_out_value(is_base64: bool, value: &str) -> &'static str {
    let decoded =
        if is_base64 { STANDARD.decode(value).unwrap_or_default().into() } else { Cow::from(value.as_bytes()) };
    match (flaw(&decoded, 0), is_base64) {
        (Some(_), true) => "AA==",
        (Some(_), false) => "\0",
        (None, _) if std::str::from_utf8(&decoded).is_err() => "/w==",
        (None, _) => "",
    }
}

fn flaw(text: &[u8], before: usize) -> Option<&'static str> {
    if text == [0] || text.strip_suffix(&[0]) == Some(REDACTED.as_bytes()) {
        // It may be a snapshot's stand-in for either.
        Some("holds a NUL byte, or is longer than 128 KiB")
    } else if text.contains(&0) {
        Some("holds a NUL byte")
    } else {
        (before + text.len() >= MAX_STRING).then_some("is longer than 128 KiB: argument list too long")
    }
}

fn bytes(launch: &mut Launch, container: &Container, (name, value): (&str, &[u8]), variable: &Variable) {
    let path = || container.pointer().key(variable.set_by.0).index(variable.set_by.1);
    let words = |why| format!("the variable {name}{} {why}", variable.origin.as_deref().unwrap_or_default());
    let help = "Mount it as a file.";
    if let Some(why) = flaw(value, name.len() + 1) {
        launch.refuse(Id::EnvironmentInvalid, &words(why), path(), help);
    } else if std::str::from_utf8(value).is_err() {
        let ask = |node: &Node| match (UTF8_ONLY.iter().find(|(minor, _)| *minor == node.minor()), node.patch()) {
            (Some((_, mended)), Some(patch)) if patch < *mended => {
                Start::Fails(Id::EnvironmentInvalid, words("contains invalid UTF-8"))
            }
            _ => Start::Risks(Id::EnvironmentInvalid, words("is not UTF-8, which some kubelets and runtimes refuse")),
        };
        launch.require(Need::new("it passes on any bytes", path()), ask, |_, _| help.into());
    }
}

/// A variable that is unset or empty is an error (`ExpandContainerVolumeMounts`, pkg/kubelet/container/helpers.go), and
/// so is a result that leaves the volume (`makeMounts`, pkg/kubelet/kubelet_pods.go).
fn sub_path(launch: &mut Launch, environment: &Environment, expression: &str, path: Pointer) {
    let (mut missing, mut open, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    let expanded = expand(expression, |name| {
        match environment.variables.get(name).map(|variable| &variable.content) {
            Some(Content::Known(value)) if !value.is_empty() => return Some(value.to_vec()),
            Some(Content::Later) => {}
            Some(Content::LeftOut) => left_out.push(name),
            None if environment.may_gain(name) => open.push(name),
            None => match service_links::provides(launch, name) {
                Some(true) => {}
                Some(false) => missing.push(name),
                None => open.push(name),
            },
            Some(Content::Known(_)) => missing.push(name),
        }
        None
    });
    if !missing.is_empty() {
        let help = "Give the container that variable, with a value that is not empty.";
        launch.refuse(Id::MountFails, &format!("missing value for {}", some_of(&missing)), path, help);
    } else if expanded.starts_with(b"/") || expanded.split(|byte| *byte == b'/').any(|part| part == b"..") {
        let words = "its subPathExpr expands to a path that is absolute or contains '..'";
        launch.refuse(Id::MountFails, words, path, "Give its variables values that stay inside the volume.");
    } else if !left_out.is_empty() {
        let message = format!("the subPathExpr was not expanded, since {}", redaction::WHY);
        launch.findings.push(Finding::gap(Id::MountFails, message).at(path, ""));
    } else if !open.is_empty() {
        let message = format!("not checked that the subPathExpr has a value for {}", some_of(&open));
        launch.findings.push(Finding::note(Id::NotChecked, message).at(path, ""));
    }
}

/// `text` with each `$(NAME)` replaced for which `value` has one. `$$` is a `$`. It stops growing past any valid length.
fn expand<'t>(text: &'t str, mut value: impl FnMut(&'t str) -> Option<Vec<u8>>) -> Vec<u8> {
    let (mut result, mut rest) = (Vec::new(), text);
    let mut can_close = true;
    while let Some((before, after)) = rest.split_once('$').filter(|_| result.len() < MAX_STRING) {
        result.extend(before.bytes());
        let reference = after.strip_prefix('(').filter(|_| can_close).map(|inner| inner.split_once(')'));
        can_close &= reference != Some(None);
        if let Some((name, tail)) = reference.flatten() {
            result.extend(value(name).unwrap_or_else(|| format!("$({name})").into()));
            rest = tail;
        } else {
            result.push(b'$');
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    result.extend(rest.bytes());
    result
}

impl<'a> Environment<'a> {
    fn of(launch: &Launch<'a>, container: &'a Value) -> Environment<'a> {
        let (mut environment, cluster) = (Environment::default(), launch.site.cluster);
        let referenced = |holder: &'a Value, fields: [&str; 2]| {
            let (kind, reference) = [CONFIG_MAP, SECRET]
                .into_iter()
                .zip(fields)
                .find_map(|(kind, field)| Some((kind, holder.get(field)?)))?;
            Some((cluster.get(&kind, launch.pod.namespace(), reference["name"].str()), kind, reference))
        };
        for (index, source) in items(container, "envFrom") {
            let prefix = source["prefix"].str();
            match referenced(source, ["configMapRef", "secretRef"]) {
                Some((Lookup::Present(object), kind, _)) => {
                    for (key, _) in object["data"].entries() {
                        let variable = stored(&kind, &object, key, ("envFrom", index));
                        environment.variables.insert([prefix, key].concat().into(), variable);
                    }
                }
                Some((Lookup::Absent, _, reference)) if reference["optional"].is_true() => {}
                _ => environment.open_prefixes.push(prefix),
            }
        }
        for (index, entry) in items(container, "env") {
            let set_by = ("env", index);
            let variable = match referenced(&entry["valueFrom"], ["configMapKeyRef", "secretKeyRef"]) {
                Some((Lookup::Present(object), kind, reference)) if object["data"].has(reference["key"].str()) => {
                    stored(&kind, &object, reference["key"].str(), set_by)
                }
                Some((Lookup::Present(_) | Lookup::Absent, _, reference)) if reference["optional"].is_true() => {
                    continue;
                }
                _ => Variable { content: environment.written(launch, entry), set_by, origin: None },
            };
            environment.variables.insert(entry["name"].str().into(), variable);
        }
        environment
    }

    /// The content of an `env` entry that reads no known object.
    fn written(&self, launch: &Launch<'a>, entry: &'a Value) -> Content<'a> {
        let text = entry["value"].str();
        if entry.has("valueFrom") {
            // Only the absence of a label or annotation is certain: a snapshot may have hidden its value.
            let field = entry["valueFrom"]["fieldRef"]["fieldPath"].str();
            let subscript =
                field.strip_prefix("metadata.").and_then(|field| field.strip_suffix("']")?.split_once("['"));
            let is_unset =
                subscript.is_some_and(|(map, key)| launch.pod["metadata"][map][key].is_empty() && !is_added_later(key));
            return if is_unset { Content::Known(Cow::Borrowed(b"")) } else { Content::Later };
        }
        if launch.site.cluster.settings().redacted && redaction::is_marker(&entry["value"]) && !text.ends_with('\0') {
            return Content::LeftOut;
        }
        if !text.contains('$') {
            return Content::Known(text.as_bytes().into());
        }
        Content::Known(expand(text, |name| self.known(name).map(<[u8]>::to_vec)).into())
    }

    fn known(&self, name: &str) -> Option<&[u8]> {
        match &self.variables.get(name)?.content {
            Content::Known(value) => Some(value),
            _ => None,
        }
    }

    /// The most bytes that the values which were left out can have. One that is too long by itself was marked.
    fn most_left_out(&self, container: &Value) -> usize {
        let mut by_object = BTreeMap::<_, usize>::new();
        for variable in self.variables.values().filter(|variable| matches!(variable.content, Content::LeftOut)) {
            let entry = &container[variable.set_by.0][variable.set_by.1];
            let mut fields = entry.get("valueFrom").unwrap_or(entry).entries().iter();
            let object = fields.find_map(|(field, reference)| Some((field.as_str(), reference["name"].as_str()?)));
            *by_object.entry(object).or_default() += MAX_STRING;
        }
        by_object.into_values().map(|bytes| bytes.min(MAX_OBJECT)).sum()
    }

    /// Whether something that the manifest does not show may set `name`: a source that was not given, or a device plugin.
    fn may_gain(&self, name: &str) -> bool {
        self.open_prefixes.iter().any(|prefix| name.starts_with(prefix)) || name.contains("_VISIBLE_DEVICES")
    }
}

/// Keys with a domain belong to controllers, schedulers and the kubelet, which may add them once the pod exists.
fn is_added_later(key: &str) -> bool {
    key.contains('/') && !key.starts_with("app.kubernetes.io/")
}

fn stored<'a>(kind: &GroupKind, object: &Value, key: &str, set_by: (&'static str, usize)) -> Variable<'a> {
    let value = &object["data"][key];
    let content = if value.is_empty() && object.annotations().has(VALUES_LEFT_OUT) || redaction::is_marker(value) {
        Content::LeftOut
    } else if *kind == SECRET {
        STANDARD.decode(value.str()).map_or(Content::Later, |bytes| Content::Known(bytes.into()))
    } else {
        Content::Known(value.str().as_bytes().to_vec().into())
    };
    Variable { content, set_by, origin: Some(format!(", from the key {key} of the {} {},", kind.kind, object.name())) }
}
