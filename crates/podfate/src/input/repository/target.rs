//! What a render needs to know of the cluster.

use std::collections::BTreeSet;
use std::sync::Arc;

use podfate_cluster::Settings;
use podfate_data::{GroupKind, Gvk, ServerVersion, Text, Value, Version};
use podfate_schema::Availability;
use rayon::prelude::*;

use super::holdings::{Holdings, Server};
use crate::input::Manifest;
use crate::live::{Client, Discovery};

/// The cluster that objects are rendered for.
#[derive(Clone)]
pub struct Target {
    pub(super) version: Version,
    /// For objects that name none.
    pub(super) namespace: String,
    /// For a chart's `.Capabilities`.
    pub(super) api_versions: Vec<String>,
    /// The namespaces that are known to exist; `None` if they could not be listed.
    pub(super) namespaces: Option<BTreeSet<Text>>,
    /// The objects that Flux's may refer to.
    pub(super) objects: Vec<Manifest>,
    /// Whether the releases exist already.
    pub(super) is_upgrade: bool,
    pub(super) holdings: Holdings,
}

impl Target {
    /// A cluster that `objects` describe.
    pub fn of_files(release: &ServerVersion, namespace: &str, objects: &[Manifest]) -> Target {
        let is_served = |gvk: &Gvk| matches!(podfate_schema::availability(gvk, release), Availability::Served(_));
        let built_in = podfate_schema::served_resources().map(|resource| resource.gvk).filter(is_served);
        let all = || objects.iter().map(|manifest| &manifest.object);
        let namespaces = all().filter(|object| object["kind"] == "Namespace").map(|object| object.name().into());
        Target {
            version: release.version,
            namespace: namespace.into(),
            api_versions: names_of(built_in.chain(all().flat_map(defined_by))),
            namespaces: Some(namespaces.collect()),
            objects: objects.iter().filter(|own| super::known::is_referred_to(&own.object)).cloned().collect(),
            is_upgrade: false,
            holdings: Holdings { objects: all().cloned().collect(), ..Holdings::default() },
        }
    }

    /// With how much of the cluster those objects are. It has no more of their kinds, nor of those in `whole`.
    #[must_use]
    pub fn knowing(mut self, settings: &Settings, whole: &BTreeSet<GroupKind>) -> Target {
        let holdings = &mut self.holdings;
        (holdings.is_complete, holdings.is_snapshot) = (settings.complete, settings.is_snapshot);
        (holdings.whole, holdings.unread) = (whole.clone(), settings.unread.clone());
        holdings.whole.extend(holdings.objects.iter().map(|object| Gvk::of(object).group_kind()));
        holdings.is_given = settings.complete || !holdings.objects.is_empty();
        self
    }

    /// For the earlier form of the inputs, whose lookups are past.
    #[must_use]
    pub fn earlier(mut self) -> Target {
        (self.holdings.is_complete, self.holdings.unread) = (true, Vec::new());
        self
    }

    /// For an upgrade from `old`, if there is any. The cluster's own copy of an object says more than that.
    #[must_use]
    pub fn upgrading(mut self, old: &[Manifest]) -> Target {
        self.is_upgrade = !old.is_empty();
        self.holdings.objects.splice(..0, old.iter().map(|manifest| manifest.object.clone()));
        self
    }

    /// A live cluster, which `version` and `namespace` override.
    pub fn of_server(client: &Client, version: Option<Version>, namespace: Option<&str>) -> anyhow::Result<Target> {
        let (discovery, groups) = (Discovery::new(client)?, client.get("/apis")?.success()?);
        let groups: Vec<_> = groups["groups"].items().iter().map(|group| group["name"].str()).chain([""]).collect();
        let served: anyhow::Result<Vec<_>> = groups.par_iter().map(|group| discovery.group(group)).collect();
        let listed = client.get("/api/v1/namespaces")?.success().ok();
        let server = Some(Arc::new(Server { client: client.clone(), discovery, answers: Default::default() }));
        Ok(Target {
            version: version.or(client.version.parse().ok()).unwrap_or(Version::NEWEST),
            namespace: namespace.unwrap_or(client.namespace()).into(),
            api_versions: names_of(served?.into_iter().flatten().flatten().map(|resource| resource.gvk)),
            namespaces: listed.map(|list| list["items"].items().iter().map(|own| own.name().into()).collect()),
            objects: Vec::new(),
            holdings: Holdings { server, is_given: true, ..Holdings::default() },
            is_upgrade: false,
        })
    }

    /// Whether an installer that creates a missing namespace would create this one.
    pub(super) fn lacks_namespace(&self, name: &str) -> bool {
        let is_stock = matches!(name, "" | "default" | "kube-system" | "kube-public" | "kube-node-lease");
        !is_stock && self.namespaces.as_ref().is_some_and(|names| !names.contains(name))
    }
}

/// What `object` serves, if it is a CustomResourceDefinition.
fn defined_by(object: &Value) -> impl Iterator<Item = Gvk> {
    let spec = if object["kind"] == "CustomResourceDefinition" { &object["spec"] } else { Value::null() };
    spec["versions"].items().iter().filter(|version| version["served"].is_true()).map(move |version| Gvk {
        group: spec["group"].text(),
        version: version["name"].text(),
        kind: spec["names"]["kind"].text(),
    })
}

/// Helm lists each API both with and without its kinds (`GetVersionSet`, pkg/action/action.go).
fn names_of(kinds: impl Iterator<Item = Gvk>) -> Vec<String> {
    let names = kinds.flat_map(|gvk| [gvk.api_version(), format!("{}/{}", gvk.api_version(), gvk.kind)]);
    names.collect::<BTreeSet<_>>().into_iter().collect()
}
