//! Which kinds a server serves, and at which paths. A group is asked for only when it is needed.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use podfate_data::{GroupKind, Gvk, Resource, Text, Value};

use super::Client;
use super::list::side_by_side;

/// A group's kinds, or why its discovery failed, as with a broken aggregated API.
type Served = Result<Vec<Resource>, String>;

/// A server's API groups.
pub struct Discovery {
    client: Client,
    /// Each group's versions, the preferred one first.
    groups: HashMap<Text, Vec<Text>>,
    served: Mutex<HashMap<Text, Served>>,
    /// The short names of the kinds in the groups that have been asked for.
    short_names: Mutex<HashMap<GroupKind, Vec<Text>>>,
}

impl Discovery {
    /// Reads the list of groups.
    pub fn new(client: &Client) -> anyhow::Result<Discovery> {
        let list = client.get("/apis")?.success()?;
        client.expect_list(&list, "groups")?;
        let versions =
            |group: &Value| group["versions"].items().iter().map(|version| version["version"].text()).collect();
        let groups = list["groups"].items().iter().map(|group| (group["name"].text(), versions(group)));
        let groups = groups.chain([(Text::default(), vec!["v1".into()])]).collect();
        Ok(Discovery { client: client.clone(), groups, served: Mutex::default(), short_names: Mutex::default() })
    }

    /// Every kind of `group` that can be listed, each in its preferred version.
    pub fn group(&self, group: &str) -> anyhow::Result<Served> {
        let cache = || self.served.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(served) = cache().get(group) {
            return Ok(served.clone());
        }
        let served = self.ask(group)?;
        cache().insert(group.into(), served.clone());
        Ok(served)
    }

    /// Asks for these groups side by side, so that each later question is answered at once.
    pub fn prefetch<'a>(&self, groups: impl IntoIterator<Item = &'a Text>) -> anyhow::Result<()> {
        let served: BTreeSet<_> = groups.into_iter().filter(|group| self.groups.contains_key(*group)).collect();
        side_by_side(&Vec::from_iter(served), |group| self.group(group)).map(drop)
    }

    /// One kind, if it is served.
    pub fn kind(&self, kind: &GroupKind) -> anyhow::Result<Result<Option<Resource>, String>> {
        Ok(self
            .group(&kind.group)?
            .map(|resources| resources.into_iter().find(|resource| resource.gvk.kind == kind.kind)))
    }

    /// The names of the groups, in order.
    pub fn groups(&self) -> Vec<Text> {
        let mut names: Vec<_> = self.groups.keys().cloned().collect();
        names.sort();
        names
    }

    /// The short names of a kind whose group has been asked for.
    pub fn short_names(&self, kind: &GroupKind) -> Vec<Text> {
        self.short_names.lock().unwrap_or_else(PoisonError::into_inner).get(kind).cloned().unwrap_or_default()
    }

    fn ask(&self, group: &str) -> anyhow::Result<Served> {
        let mut resources: Vec<Resource> = Vec::new();
        for version in self.groups.get(group).into_iter().flatten() {
            let answer = self.client.get(&root(group, version))?;
            if !answer.is_success() {
                return Ok(Err(format!(
                    "The API {group}/{version} does not work: {} {}.",
                    answer.code,
                    answer.message()
                )));
            }
            self.client.expect_list(&answer.body, "resources")?;
            for entry in answer.body["resources"].items() {
                let is_new = resources.iter().all(|known| entry["kind"] != known.gvk.kind.as_str());
                if is_new && !entry["name"].str().contains('/') && entry["verbs"].strs().any(|verb| verb == "list") {
                    let gvk = Gvk { group: group.into(), version: version.clone(), kind: entry["kind"].text() };
                    let short = entry["shortNames"].strs().map(Text::from).collect();
                    self.short_names.lock().unwrap_or_else(PoisonError::into_inner).insert(gvk.group_kind(), short);
                    resources.push(Resource {
                        gvk,
                        plural: entry["name"].text(),
                        namespaced: entry["namespaced"].is_true(),
                    });
                }
            }
        }
        Ok(Ok(resources))
    }
}

fn root(group: &str, version: &str) -> String {
    if group.is_empty() {
        format!("/api/{}", escaped(version))
    } else {
        format!("/apis/{}/{}", escaped(group), escaped(version))
    }
}

/// The path of a collection: in `namespace`, or in all if that is empty.
pub fn collection(resource: &Resource, namespace: &str) -> String {
    let within = if resource.namespaced && !namespace.is_empty() {
        format!("/namespaces/{}", escaped(namespace))
    } else {
        String::new()
    };
    format!("{}{within}/{}", root(&resource.gvk.group, &resource.gvk.version), escaped(&resource.plural))
}

/// The path of one object.
pub fn object(resource: &Resource, namespace: &str, name: &str) -> String {
    format!("{}/{}", collection(resource, namespace), escaped(name))
}

/// Whether `name` stays one path segment. kube-apiserver unescapes a path before routing it.
pub fn is_path_step(name: &str) -> bool {
    !name.contains(['/', '%']) && !matches!(name, "." | "..")
}

/// `text` as one part of a path or query.
pub fn escaped(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}
