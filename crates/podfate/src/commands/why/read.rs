//! Reads a live cluster's workloads with their status and events: for one workload, only what belongs to it.

use std::collections::BTreeSet;

use podfate_cluster::{NAMESPACE, POD};
use podfate_data::pod::controller_of;
use podfate_data::{GroupKind, Gvk, ObjectKey, Selector, Text, Value};

use super::kinds::{self, CLAIM, EVENT, Names, QUEUED, REPLICA_SET, kind_of, workloads};
use super::objects::{DEEPEST, Objects, Provenance, owner_key};
use super::target::Target;
use crate::live::discovery::{is_path_step, object};
use crate::live::list::{missing_rule, pages, side_by_side, typed};
use crate::live::{Client, Discovery, escaped};

/// The objects; or why they cannot be had.
type Listed = Result<Vec<Value>, String>;

/// One list to read: a kind, a namespace or none, and the rest of a query.
type Wanted<'a> = (GroupKind, &'a str, &'a str);

pub(super) struct Reader {
    pub(super) client: Client,
    discovery: Discovery,
    pub(super) objects: Objects,
}

impl Reader {
    pub(super) fn new(client: Client) -> anyhow::Result<Reader> {
        Ok(Reader { discovery: Discovery::new(&client)?, client, objects: Objects::new(Provenance::Live) })
    }

    /// The kind that `word` names. As in kubectl, a built-in one wins.
    pub(super) fn kind_named(&self, word: &str) -> anyhow::Result<GroupKind> {
        let is_named = |kind: &&GroupKind| kinds::is_built_in(kind) && Names::of(kind).include(word);
        if let Some(kind) = workloads().iter().find(is_named) {
            return Ok(kind.clone());
        }
        let followed = workloads().iter().cloned().chain(QUEUED).map(|kind| kind.group);
        for group in followed.chain(self.discovery.groups()) {
            for resource in self.discovery.group(&group)?.unwrap_or_default() {
                let kind = resource.gvk.group_kind();
                let others = [self.discovery.short_names(&kind), vec![resource.plural]].concat();
                let names = Names { kind, others };
                if names.include(word) {
                    return Ok(names.kind);
                }
            }
        }
        Err(kinds::no_such_type(word))
    }

    fn list(&self, (kind, namespace, query): &Wanted) -> anyhow::Result<Listed> {
        let resource = match self.discovery.kind(kind)? {
            Ok(Some(resource)) => resource,
            Ok(None) => return Ok(Ok(Vec::new())),
            Err(why) => return Ok(Err(why)),
        };
        let mut last = Value::Null;
        let keep = |mut object: Value| {
            object.share_with(&last);
            last = object.clone();
            object
        };
        Ok(pages(&self.client, &resource, namespace, query, keep)?.map(|(objects, _)| objects))
    }

    fn read(&mut self, wanted: &[Wanted]) -> anyhow::Result<()> {
        self.discovery.prefetch(wanted.iter().map(|(kind, ..)| &kind.group))?;
        let lists = side_by_side(wanted, |one| self.list(one))?;
        for ((kind, ..), listed) in wanted.iter().zip(lists) {
            match listed {
                Ok(found) => found.into_iter().for_each(|object| self.objects.add(object)),
                Err(why) => self.objects.hide(kind, why),
            }
        }
        Ok(())
    }

    /// Reads the object of that name; with no namespace, every one. Either `list` or `get` is enough.
    pub(super) fn read_named(&mut self, ObjectKey { kind, namespace, name }: &ObjectKey) -> anyhow::Result<()> {
        let query = format!("&fieldSelector={}", escaped(&format!("metadata.name={name}")));
        // No object has a name that a path or a field selector cannot hold.
        if !is_path_step(name) || name.contains([',', '=', '\\']) {
            return Ok(());
        }
        let mut listed = self.list(&(kind.clone(), namespace, &query))?;
        if listed.is_err()
            && !namespace.is_empty()
            && let Ok(Some(resource)) = self.discovery.kind(kind)?
        {
            let answer = self.client.get(&object(&resource, namespace, name))?;
            match answer.code {
                200 => listed = Ok(vec![typed(answer.body, &resource)]),
                404 => listed = Ok(Vec::new()),
                403 => listed = Err(missing_rule(&resource, "list")),
                _ => {}
            }
        }
        match listed {
            Ok(found) => found.into_iter().for_each(|object| self.objects.add(object)),
            Err(why) => self.objects.hide(kind, why),
        }
        Ok(())
    }

    /// Reads the workloads above `named`, and all that is below the highest.
    pub(super) fn read_family(&mut self, named: &Value) -> anyhow::Result<()> {
        let mut top = named.clone();
        for _ in 0..DEEPEST {
            let owner = controller_of(&top).map(|reference| owner_key(&top, reference));
            let Some(owner) = owner.filter(|owner| workloads().contains(&owner.kind)) else { break };
            self.read_named(&owner)?;
            let Some(stored) = self.objects.get(&owner) else { break };
            top = stored.clone();
        }
        let (gvk, selector) = (Gvk::of(&top), &top["spec"]["selector"]);
        let (below, selector) = match gvk.kind.as_str() {
            _ if !kinds::is_built_in(&kind_of(&top)) => return self.read_workloads(top.namespace()),
            "Pod" => (Vec::new(), None),
            "CronJob" => (vec![GroupKind::new("batch", "Job"), POD], None),
            "ReplicationController" => (vec![POD], Some(Selector::from_labels(selector))),
            "Deployment" => (vec![REPLICA_SET, POD], Selector::from_value(selector).ok()),
            _ => (vec![POD], Selector::from_value(selector).ok()),
        };
        let query = selector.map(|it| format!("&labelSelector={}", escaped(&it.to_string()))).unwrap_or_default();
        let below = below.into_iter().map(|kind| (kind, top.namespace(), query.as_str()));
        self.read(&Vec::from_iter(below.chain(QUEUED.map(|kind| (kind, top.namespace(), "")))))
    }

    /// Reads every workload in `namespace`, or in all if that is empty.
    pub(super) fn read_workloads(&mut self, namespace: &str) -> anyhow::Result<()> {
        self.read(&Vec::from_iter(workloads().iter().chain(&QUEUED).map(|kind| (kind.clone(), namespace, ""))))
    }

    /// Reads what a `target` that was not found may mean: its name in other namespaces, where that is allowed. With no
    /// name, it reads the objects of a kind that is no workload's.
    pub(super) fn read_namesakes(&mut self, target: &Target) -> anyhow::Result<()> {
        let Some(kind) = target.kind.clone() else { return Ok(()) };
        if target.name.is_empty() {
            let wanted = (!workloads().contains(&kind)).then_some((kind, target.namespace.as_str(), ""));
            return self.read(wanted.as_slice());
        }
        let query = format!("&fieldSelector={}", escaped(&format!("metadata.name={}", target.name)));
        let found = self.list(&(kind, "", &query))?.unwrap_or_default();
        found.into_iter().for_each(|object| self.objects.add(object));
        Ok(())
    }

    /// Reads the events and volume claims of `namespaces`.
    pub(super) fn read_evidence(&mut self, namespaces: &BTreeSet<Text>) -> anyhow::Result<()> {
        let each = namespaces.iter().flat_map(|namespace| [EVENT, CLAIM].map(|kind| (kind, namespace.as_str(), "")));
        self.read(&Vec::from_iter(each))
    }

    /// Whether the server says that there is no such namespace.
    pub(super) fn lacks_namespace(&self, name: &str) -> anyhow::Result<bool> {
        let Ok(Some(resource)) = self.discovery.kind(&NAMESPACE)? else { return Ok(false) };
        Ok(!name.is_empty() && self.client.get(&object(&resource, "", name))?.code == 404)
    }
}
