//! Which fields of an object may hold a secret.

use podfate_addons::gatekeeper::MUTATIONS;
use podfate_cluster::{KindInfo, Role};
use podfate_data::{Gvk, Text, Value, pod};

use super::{REDACTED, urls, words};

/// A place in an object, as far as it matters to secrecy. Start with [`Field::root`], and descend.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Field<'a> {
    /// Secret only where its text shows a credential.
    #[default]
    Ordinary,
    /// An object whose listed fields hold secret values, such as a ConfigMap's `data`.
    Holder(&'static [&'static str]),
    /// A Secret.
    Secret,
    /// A policy or a CRD.
    Policy,
    /// A part of one. Names such as `env` are patterns there, and changing them would change the rule.
    Rule,
    /// The part of a rule that says how to call a service.
    Call,
    /// Labels, selectors and references, which verdicts rest on.
    Public,
    /// Environment variables or headers.
    Variables,
    /// One of them, with its name.
    Variable(&'a str),
    /// Annotations.
    Annotations,
    /// One that is known to hold a setting, which verdicts may rest on.
    Setting,
    /// Any other, with its key.
    Annotation(&'a str),
    /// A field that is named like a credential. If it has fields itself, they usually refer to one.
    Credential(&'a str),
    /// Anything below may be secret. The string is the name by which its values are classified.
    Opaque(&'a str),
}

/// Why a value may be secret.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class<'a> {
    /// It is the value of a variable, an argument, a header, an option or a credential of this name.
    Value(&'a str),
    /// It is the annotation with this key.
    Annotation(&'a str),
    /// It has a URL with credentials. The rest of it is no secret.
    Url,
}

/// A value that may be secret.
pub struct Found<'a> {
    /// The value.
    pub text: &'a str,
    /// Why.
    pub class: Class<'a>,
}

impl Found<'_> {
    /// Whether its name and its look are those of a setting, such as `NCCL_DEBUG=INFO`.
    pub fn is_plain(&self) -> bool {
        match self.class {
            Class::Value(name) | Class::Annotation(name) => words::is_plain(name, self.text),
            Class::Url => false,
        }
    }

    /// Whether its name or its text shows a sign of a credential.
    pub fn shows_a_credential(&self) -> bool {
        match self.class {
            Class::Value(name) | Class::Annotation(name) => words::shows_a_credential(name, self.text),
            Class::Url => true,
        }
    }

    /// What is shown in its place.
    pub fn stand_in(&self) -> Text {
        if self.class == Class::Url { urls::text(self.text).as_ref().into() } else { REDACTED.into() }
    }
}

/// Whether a Secret's `field` holds none of its values.
pub(super) fn describes_a_secret(field: &str) -> bool {
    matches!(field, "apiVersion" | "kind" | "metadata" | "type" | "immutable")
}

impl<'a> Field<'a> {
    /// The whole of `object`.
    pub fn root(object: &Value) -> Field<'a> {
        let group = object["apiVersion"].str().split_once('/').map_or("", |(group, _)| group);
        let is_policy = || {
            let gvk = Gvk::of(object);
            let info = || KindInfo::find(podfate_engine::kinds(), &gvk.group_kind());
            pod::template_path(&gvk).is_none() && info().is_some_and(|info| info.role == Role::Policy)
        };
        match (group, object["kind"].str()) {
            ("", "Secret") => Field::Secret,
            ("", "ConfigMap") => Field::Holder(&["binaryData", "data"]),
            ("storage.k8s.io", _) => Field::Holder(&["parameters"]),
            // Gatekeeper's mutators hold the values that they inject.
            (MUTATIONS, _) => Field::Ordinary,
            ("apiextensions.k8s.io", _) => Field::Policy,
            _ if is_policy() => Field::Policy,
            _ => Field::Ordinary,
        }
    }

    /// Its field `key`.
    #[must_use]
    pub fn key(self, key: &'a str) -> Field<'a> {
        match (self, key) {
            (Field::Public, _) | (Field::Variable(_), "name" | "key" | "valueFrom") => Field::Public,
            (Field::Variable(name), _) => Field::Opaque(name),
            (Field::Opaque(name) | Field::Annotation(name), _) if words::names_credential(name) => Field::Opaque(name),
            (Field::Opaque(_) | Field::Annotation(_) | Field::Variables, _) => Field::Opaque(key),
            (Field::Holder(fields), _) if fields.contains(&key) => Field::Opaque(key),
            (Field::Secret, _) if !describes_a_secret(key) => Field::Opaque("secret"),
            (Field::Annotations, _) if words::is_setting(key) => Field::Setting,
            (Field::Annotations, _) => Field::Annotation(key),
            (Field::Policy, "metadata") | (Field::Call, "url") => Field::Ordinary,
            (Field::Call, "headers") => Field::Variables,
            (Field::Call, _) | (Field::Rule, "apiCall" | "clientConfig") => Field::Call,
            (Field::Policy | Field::Rule, _) => Field::Rule,
            (Field::Credential(name), "value") => Field::Opaque(name),
            (_, "dnsConfig" | "labels" | "matchLabels" | "nodeSelector" | "selector" | "managedFields") => {
                Field::Public
            }
            (_, "env" | "envs" | "envVars" | "extraEnv" | "extraEnvVars" | "headers" | "httpHeaders") => {
                Field::Variables
            }
            (_, "environmentVariables") => Field::Variables,
            (_, "args" | "arguments" | "command" | "extraArgs") => Field::Opaque(key),
            (_, "mountOptions" | "options" | "volumeAttributes") => Field::Opaque(key),
            (_, "stringData") => Field::Opaque("secret"),
            _ if key == "annotations" || key.ends_with("Annotations") => Field::Annotations,
            // `example.com/token` is the name of a resource.
            _ if words::names_credential(key) && !key.contains('/') => Field::Credential(key),
            _ => Field::Ordinary,
        }
    }

    /// An item of it, which is called `name` or nothing.
    #[must_use]
    pub fn item(self, name: &'a str) -> Field<'a> {
        if self == Field::Variables { Field::Variable(name) } else { self }
    }

    /// Why `text` may be secret here.
    pub(super) fn class_of(self, text: &str) -> Option<Class<'a>> {
        match self {
            _ if text.is_empty() => None,
            Field::Public | Field::Policy | Field::Rule | Field::Call => None,
            Field::Credential(_) if words::is_trivial(text) => None,
            Field::Opaque(name) | Field::Variable(name) | Field::Credential(name) => Some(Class::Value(name)),
            Field::Variables | Field::Annotations | Field::Secret => Some(Class::Value("")),
            Field::Annotation(key) => Some(Class::Annotation(key)),
            Field::Setting => (!urls::credentials_in(text).is_empty()).then_some(Class::Url),
            Field::Ordinary | Field::Holder(_) if !super::has_separator(text) => None,
            Field::Ordinary | Field::Holder(_) => match urls::text(text) {
                rest if words::assigned_credential(&rest).is_some() => Some(Class::Value("secret")),
                rest => (rest != text).then_some(Class::Url),
            },
        }
    }

    /// `value`, which is at this place, with what `replace` gives for each value in it that may be secret.
    pub fn rewritten(self, value: &'a Value, mut replace: impl FnMut(&Found) -> Option<Text>) -> Value {
        self.changed(value, &mut replace).unwrap_or_else(|| value.clone())
    }

    /// `None` where nothing changes, so that most of an object is never copied.
    fn changed(self, value: &'a Value, replace: &mut dyn FnMut(&Found) -> Option<Text>) -> Option<Value> {
        let mut copy = None::<Value>;
        match value {
            Value::Str(text) => return replace(&Found { text, class: self.class_of(text)? }).map(Value::from),
            // A password of digits that lacks its quotes.
            Value::Int(number) if !matches!(self, Field::Ordinary | Field::Public | Field::Rule) => {
                let text = &number.to_string();
                let found = Some(Found { text, class: self.class_of(text)? }).filter(|found| !found.is_plain());
                return replace(&found?).map(Value::from);
            }
            Value::List(items) => {
                let mut flag = "";
                for (index, item) in items.iter().enumerate() {
                    // An argument is classified by the flag before it.
                    let is_argument = matches!(self, Field::Opaque(_)) && flag.starts_with('-');
                    let field = if is_argument { Field::Opaque(flag) } else { self.item(item["name"].str()) };
                    if let Some(new) = field.changed(item, replace) {
                        copy.get_or_insert_with(|| value.clone()).items_mut()[index] = new;
                    }
                    flag = item.str();
                }
            }
            _ => {
                let is_embedded_secret = self == Field::Ordinary && value.has("data") && value["kind"] == "Secret";
                let holder = if is_embedded_secret { Field::Secret } else { self };
                for (key, inner) in value.entries() {
                    if let Some(new) = holder.key(key).changed(inner, replace) {
                        copy.get_or_insert_with(|| value.clone()).set(key, new);
                    }
                }
            }
        }
        copy
    }
}

/// `object` with what `replace` gives for each value in it that may be secret.
pub fn rewritten(object: &Value, replace: impl FnMut(&Found) -> Option<Text>) -> Value {
    Field::root(object).rewritten(object, replace)
}
