//! The files that a suite names.

use std::collections::HashSet;

use podfate_cluster::Defect;
use podfate_data::{Gvk, ObjectKey, Text, Value, map};
use podfate_finding::Place;
use podfate_kyverno::{Requester, RuleValues, StandIns};

use crate::commands::test::file::Node;
use crate::input::Manifest;
use crate::sensitive::Values;

pub(super) struct Suite {
    /// The policies, then the exceptions, with anything else that their files hold.
    pub rules: Vec<Manifest>,
    pub subjects: Vec<Subject>,
    /// The objects that `mutate.targets` would change.
    pub targets: Vec<Value>,
    /// The cluster's objects: parameters, namespaces, and those of the context.
    pub objects: Vec<Value>,
    pub images: Vec<Value>,
    pub requester: Option<Requester>,
    /// What no message may quote.
    pub secrets: Values,
    values: Value,
}

/// What policies are tested on.
pub(super) enum Subject {
    Resource(Value),
    /// A JSON document, and its file's name in the suite.
    Payload(Value, Text),
}

/// Kyverno's CLI puts whatever has no namespace into `default`, even a cluster-scoped object.
pub(super) fn placed(mut object: Value) -> Value {
    if object.namespace().is_empty() {
        object.entry("metadata").set("namespace", "default");
    }
    object
}

fn manifests(list: &Node) -> anyhow::Result<Vec<Manifest>> {
    Ok(list.items()?.iter().map(Node::all_objects).collect::<anyhow::Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn objects(list: &Node) -> anyhow::Result<Vec<Value>> {
    Ok(manifests(list)?.into_iter().map(|manifest| manifest.object).collect())
}

/// The document in the file that `field` names, or null if it names none.
fn document(field: &Node) -> anyhow::Result<Value> {
    if field.value.is_empty() { Ok(Value::Null) } else { field.document() }
}

impl Suite {
    pub fn read(test: &Node) -> anyhow::Result<Suite> {
        let mut rules = manifests(&test.field("policies"))?;
        rules.extend(manifests(&test.field("exceptions"))?);
        let values = match test.value.get("values") {
            Some(inline) if !inline.is_null() => inline.clone(),
            _ => document(&test.field("variables"))?,
        };
        let context = document(&test.field("context"))?;
        let mut given = context["spec"]["resources"].items().to_vec();
        for holder in objects(&test.field("clusterResources"))? {
            given.extend_from_slice(holder["spec"]["resources"].items());
        }
        given.extend(objects(&test.field("paramResources"))?.into_iter().map(placed));
        let labelled = values["namespaceSelector"].items().iter().map(|entry| map! { "metadata" => entry });
        given.extend(labelled.chain(values["namespaces"].items().iter().cloned()).map(|mut namespace| {
            namespace.set("apiVersion", "v1");
            namespace.set("kind", "Namespace");
            namespace
        }));

        let (mut resources, mut seen) = (objects(&test.field("resources"))?, HashSet::new());
        let mut secrets = Values::of(Value::null());
        resources.iter().chain(&given).for_each(|object| secrets.add_object(object, |_| true));
        resources = resources.into_iter().map(placed).filter(|object| seen.insert(ObjectKey::of(object))).collect();
        let mut subjects: Vec<_> = resources.into_iter().map(Subject::Resource).collect();
        let payload = test.field("jsonPayload");
        if !payload.value.is_empty() {
            subjects.push(Subject::Payload(payload.document()?, payload.value.text()));
        }
        let user = document(&test.field("userinfo"))?;
        let requester = (!user.is_null()).then(|| Requester {
            user: if user.has("userInfo") {
                user["userInfo"].clone()
            } else {
                map! {}
            },
            roles: user["roles"].strs().map(Text::from).collect(),
            cluster_roles: user["clusterRoles"].strs().map(Text::from).collect(),
            ..Requester::default()
        });
        Ok(Suite {
            targets: objects(&test.field("targetResources"))?,
            images: context["spec"]["images"].items().to_vec(),
            objects: given,
            rules,
            subjects,
            requester,
            secrets,
            values,
        })
    }

    /// The objects of one kind among the policies and exceptions.
    pub fn all(&self, group: &str, kind: &str) -> Vec<&Value> {
        let objects = self.rules.iter().map(|manifest| &manifest.object);
        objects.filter(|object| Gvk::of(object).is(group, kind)).collect()
    }

    /// What stands in for a cluster when `policy` is applied to `resource`.
    pub fn stand_ins(&self, policy: &str, resource: &Value) -> StandIns {
        let own: Vec<_> = self.values["policies"].items().iter().filter(|entry| entry["name"] == policy).collect();
        let mut values = self.values["globalValues"].clone();
        let entries = own.iter().flat_map(|entry| entry["resources"].items());
        for (name, value) in
            entries.filter(|entry| entry["name"] == resource.name()).flat_map(|entry| entry["values"].entries())
        {
            values.set(name, value);
        }
        let rule_values = |rule: &Value| RuleValues {
            policy: policy.into(),
            rule: rule["name"].text(),
            values: rule["values"].clone(),
            foreach_values: rule["foreachValues"].clone(),
        };
        let gvk =
            |api: &Value| Gvk { group: api["group"].text(), version: api["version"].text(), kind: api["kind"].text() };
        let mut subresources = self.values["subresources"].items().iter();
        let subresource =
            subresources.find(|entry| gvk(&entry["subresource"]) == Gvk::of(resource)).and_then(|entry| {
                Some((gvk(&entry["parentResource"]), entry["subresource"]["name"].str().split_once('/')?.1.into()))
            });
        let is_home = |object: &&Value| object["kind"] == "Namespace" && object.name() == resource.namespace();
        StandIns {
            values,
            rules: own.iter().flat_map(|entry| entry["rules"].items()).map(rule_values).collect(),
            requester: self.requester.clone(),
            namespace: self.objects.iter().rfind(is_home).cloned().unwrap_or_default(),
            subresource,
            objects: self.objects.clone(),
            ..StandIns::default()
        }
    }

    fn manifest(&self, key: &ObjectKey) -> Option<&Manifest> {
        self.rules.iter().find(|manifest| ObjectKey::of(&manifest.object) == *key)
    }

    pub fn error(&self, Defect { object, path, line, message }: Defect) -> anyhow::Error {
        match self.manifest(&object) {
            Some(manifest) => manifest.origin.excerpt_in_text(&path, line, "").error(message).into(),
            None => anyhow::Error::msg(message),
        }
    }

    /// `message`, after the file and line of a policy's field.
    pub fn at(&self, place: &Place, message: &str) -> String {
        match place.object.as_ref().and_then(|key| self.manifest(key)) {
            Some(manifest) => format!("{}: {message}", manifest.origin.excerpt_in_text(&place.path, place.line, "")),
            None => message.into(),
        }
    }
}
