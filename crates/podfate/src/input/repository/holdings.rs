//! The objects that a cluster holds, for a render that asks for some of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_cluster::UnreadKind;
use podfate_data::{GroupKind, Gvk, Resource, Text, Value};

use super::Target;
use crate::live::discovery::{is_path_step, object};
use crate::live::list::{missing_rule, pages, typed};
use crate::live::{Client, Discovery};

/// A question for one object, or with no name for a list.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub gvk: Gvk,
    /// Empty for all.
    pub namespace: Text,
    pub name: Text,
}

/// What is known of a [`Query`].
#[derive(Clone, Default)]
pub(super) struct Answer {
    pub objects: Vec<Value>,
    /// How to learn whether there are more, in sentences without the last full stop; none if there are not.
    pub doubt: Option<String>,
    /// Whether a real cluster would not tell.
    pub is_hidden: bool,
}

#[derive(Clone, Default)]
pub(super) struct Holdings {
    /// Those of files. Of two with one name, the later counts.
    pub objects: Vec<Value>,
    /// Whether the run has a cluster at all.
    pub is_given: bool,
    pub is_complete: bool,
    pub is_snapshot: bool,
    /// The kinds of which there are no more.
    pub whole: BTreeSet<GroupKind>,
    pub unread: Vec<UnreadKind>,
    pub server: Option<Arc<Server>>,
}

/// A live cluster, which is asked each question once.
pub(super) struct Server {
    pub client: Client,
    pub discovery: Discovery,
    pub answers: Mutex<HashMap<Query, Answer>>,
}

impl Query {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Query {
        Query { gvk: Gvk::new(api_version, kind), namespace: namespace.into(), name: name.into() }
    }

    /// Whether it finds `object`, which is in `default_namespace` if it needs one and names none.
    pub fn finds(&self, object: &Value, default_namespace: &str) -> bool {
        let is_there = || match object.namespace() {
            "" if podfate_schema::built_in(&self.gvk.group_kind()).is_none_or(|own| !own.namespaced) => true,
            "" => self.namespace == default_namespace,
            own => self.namespace == own,
        };
        object["kind"] == self.gvk.kind.as_str()
            && (self.name.is_empty() || self.name == object.name())
            && Gvk::of(object).group == self.gvk.group
            && (self.namespace.is_empty() || is_there())
    }
}

/// `Secret ml/db`, `each Node`, `each Pod in ml`.
impl fmt::Display for Query {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kind = &self.gvk.kind;
        match (self.namespace.as_str(), self.name.as_str()) {
            ("", "") => write!(formatter, "each {kind}"),
            (namespace, "") => write!(formatter, "each {kind} in {namespace}"),
            ("", name) => write!(formatter, "{kind} {name}"),
            (namespace, name) => write!(formatter, "{kind} {namespace}/{name}"),
        }
    }
}

impl Target {
    pub(super) fn find(&self, query: &Query) -> anyhow::Result<Answer> {
        let Holdings { objects, is_complete, whole, unread, server, .. } = &self.holdings;
        if let Some(server) = server {
            return server.find(query);
        }
        let kind = query.gvk.group_kind();
        let stock = podfate_schema::stock_objects(&kind, self.version);
        let found = stock.iter().chain(objects).filter(|object| query.finds(object, &self.namespace));
        let found = found.map(|object| self.as_stored(object));
        let found =
            found.map(|object| ((object["metadata"]["namespace"].text(), object["metadata"]["name"].text()), object));
        let objects: Vec<_> = BTreeMap::from_iter(found).into_values().collect();
        let hidden = unread.iter().find(|own| own.covers(&kind));
        let is_known = hidden.map_or(*is_complete || whole.contains(&kind), |own| own.spares(&query.namespace));
        let is_settled = is_known || !query.name.is_empty() && !objects.is_empty();
        let doubt = (!is_settled).then(|| "Add that to --cluster, or pass --live; if there is none, --complete".into());
        Ok(Answer { objects, doubt, is_hidden: hidden.is_some() && !is_settled })
    }

    fn as_stored(&self, object: &Value) -> Value {
        let mut object = object.clone();
        if podfate_schema::built_in(&Gvk::of(&object).group_kind()).is_some_and(|own| own.namespaced) {
            object.entry("metadata").set_default("namespace", self.namespace.as_str());
        }
        for (key, text) in object.remove("stringData").unwrap_or_default().entries() {
            object.entry("data").set(key, BASE64_STANDARD.encode(text.str()));
        }
        object
    }
}

impl Server {
    fn find(&self, query: &Query) -> anyhow::Result<Answer> {
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers().get(query) {
            return Ok(answer.clone());
        }
        let answer = match self.ask(query)? {
            Ok(objects) => Answer { objects, ..Answer::default() },
            Err(why) => Answer { objects: Vec::new(), doubt: Some(why.trim_end_matches('.').into()), is_hidden: true },
        };
        answers().insert(query.clone(), answer.clone());
        Ok(answer)
    }

    /// The objects, or why they cannot be had.
    fn ask(&self, query: &Query) -> anyhow::Result<Result<Vec<Value>, String>> {
        let Query { gvk, namespace, name } = query;
        let resource = match self.discovery.kind(&gvk.group_kind())? {
            Ok(Some(served)) if [&gvk.version, namespace, name].into_iter().all(|step| is_path_step(step)) => {
                Resource { gvk: gvk.clone(), ..served }
            }
            other => return Ok(other.map(|_| Vec::new())),
        };
        if name.is_empty() {
            return Ok(pages(&self.client, &resource, namespace, "", |item| item)?.map(|(objects, _)| objects));
        }
        let answer = self.client.get(&object(&resource, namespace, name))?;
        Ok(match answer.code {
            200 => Ok(vec![typed(answer.body, &resource)]),
            404 => Ok(Vec::new()),
            403 => Err(missing_rule(&resource, "get")),
            code => Err(format!("Reading it fails with {code}: {}", answer.message())),
        })
    }
}
