//! The policy files, read and compiled as one set.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use podfate_data::{GroupKind, Gvk, ObjectKey, Release, Resource, Value, Version, map};
use podfate_engine::Engine;
use podfate_engine::cluster::{Builder, Defect, Settings};
use podfate_engine::models::gatekeeper::{CONSTRAINTS, TEMPLATE};
use podfate_engine::request::review;

use super::log;
use crate::input::{Inputs, Reading, files_in};
use crate::live::{Client, Discovery, kinds_looked_up};
use crate::scene::{Origins, broken, now};

/// The first version whose policies may mutate.
const OLDEST: Version = Version(32);

/// Where policies come from.
pub(super) struct Source {
    paths: Vec<PathBuf>,
    version: Version,
    also_watched: Vec<String>,
    pub(super) client: Option<Client>,
}

/// Policies that all work.
pub(super) struct PolicySet {
    settings: Settings,
    /// The files' objects, in their stored form.
    objects: Vec<Value>,
    /// What the policies look up in the cluster.
    pub(super) watched: BTreeMap<GroupKind, Resource>,
    compiled: Option<Engine>,
}

impl Source {
    pub(super) fn new(
        paths: Vec<PathBuf>,
        version: Option<Version>,
        also_watched: Vec<String>,
        client: Option<Client>,
    ) -> Source {
        // A version that does not parse is far more often newer than those modelled than older.
        let own = client.as_ref().map(|client| client.version.parse().unwrap_or(Version::NEWEST));
        let version = version.unwrap_or(own.unwrap_or(Version::DEFAULT).max(Version::DEFAULT)).max(OLDEST);
        Source { paths, version, also_watched, client }
    }

    /// The files and their bytes, to tell when they change. Times would miss a ConfigMap's swapped link.
    pub(super) fn contents(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let files =
            |path: &PathBuf| if path.is_dir() { files_in(path).unwrap_or_default() } else { vec![path.clone()] };
        self.paths.iter().flat_map(files).map(|path| (path.clone(), std::fs::read(path).ok())).collect()
    }

    pub(super) fn load(&self) -> anyhow::Result<PolicySet> {
        let inputs = Inputs::read(&self.paths, Reading::default())?;
        inputs.skipped.iter().for_each(|file| log::warn("file skipped: no manifest", map! { "file" => file.as_str() }));
        // That is how a failed command leaves the file that it was to write.
        if let Some((path, _)) =
            self.contents().iter().find(|(_, bytes)| bytes.as_ref().is_some_and(|bytes| bytes.trim_ascii().is_empty()))
        {
            anyhow::bail!("{}:1: this policy file is empty; remove it if that is meant", path.display());
        }
        let settings = Settings { release: Release::stock(self.version), now: now(), ..Settings::default() };
        let mut builder = Builder::new(settings.clone(), podfate_engine::kinds());
        inputs.manifests.iter().for_each(|manifest| builder.define(&manifest.object));

        let (mut objects, mut origins) = (Vec::new(), Origins::new());
        for manifest in &inputs.manifests {
            let refuse = |defect| broken(&defect, Some(&manifest.origin));
            let stored = builder.stored_form(manifest.object.clone()).map_err(refuse)?;
            builder.unknown_field(&manifest.object).map_or(Ok(()), |defect| Err(refuse(defect)))?;
            if origins.insert(ObjectKey::of(&stored), manifest.origin.clone()).is_some() {
                return Err(refuse(Defect::new(&stored, "/metadata/name", "it is defined twice")));
            }
            objects.push(stored);
        }
        let mut set = PolicySet { settings, objects, watched: BTreeMap::new(), compiled: None };
        if let Some(client) = &self.client {
            set.watch(client, &self.also_watched)?;
        }
        let cluster = set.cluster([])?;
        if let Some(defect) = cluster.defects().next().cloned().or_else(|| idle(&cluster, &set.objects)) {
            return Err(broken(&defect, origins.get(&defect.object)));
        }
        let stages = [&cluster.policies().stages, &cluster.webhooks().stages];
        let has_work = stages.iter().any(|stages| !stages.mutators.is_empty() || !stages.validators.is_empty());
        ensure!(has_work || !self.also_watched.is_empty(), "the policy files hold no policy that is in force");
        Ok(PolicySet { compiled: Some(cluster), ..set })
    }
}

impl PolicySet {
    /// The policies among the objects of the watched kinds.
    pub(super) fn cluster<'a>(&self, watched: impl IntoIterator<Item = &'a Value>) -> anyhow::Result<Engine> {
        let mut builder = Builder::new(self.settings.clone(), podfate_engine::kinds());
        self.watched.values().filter_map(definition).for_each(|definition| builder.define(&definition));
        self.watched.keys().for_each(|kind| builder.listed_whole(kind.clone()));
        self.objects.iter().for_each(|object| builder.define(object));
        watched.into_iter().for_each(|object| builder.add(object.clone()));
        // Nobody who can write to the cluster overrides the files.
        self.objects.iter().for_each(|object| builder.add(object.clone()));
        let cluster = builder.build();
        Ok(match &self.compiled {
            Some(compiled) => compiled.with_objects(cluster)?,
            None => Engine::new(cluster, Default::default())?,
        })
    }

    /// Finds the kinds that the policies look up, and where the server has them.
    fn watch(&mut self, client: &Client, also: &[String]) -> anyhow::Result<()> {
        let (cluster, discovery) = (self.cluster([])?, Discovery::new(client)?);
        let named = also.iter().map(String::as_str).chain(["Namespace"]).map(GroupKind::from);
        let named = named.map(|GroupKind { group, kind }| Gvk { group, version: "".into(), kind });
        // A policy whose bindings all find their parameters in the files needs none from the cluster.
        let provided = review::policies(&cluster).filter_map(|(policy, mut bindings)| {
            bindings.all(|binding| has_parameters(&cluster, policy, binding)).then_some(policy)
        });
        let provided: Vec<_> = provided.collect();
        for gvk in named.chain(kinds_looked_up(self.objects.iter().filter(|object| !provided.contains(object)))) {
            let kind = gvk.group_kind();
            let is_policy = kind.group.ends_with(".gatekeeper.sh") || kind.group == "admissionregistration.k8s.io";
            let served = if is_policy { None } else { discovery.kind(&kind)?.map_err(|why| anyhow!(why))? };
            if served.is_none() && !cluster.all(&kind).is_empty() {
                continue;
            }
            ensure!(!is_policy, "{kind} cannot be watched: policies come from files alone");
            let resource =
                served.with_context(|| format!("policies look up {kind}, which the cluster does not serve"))?;
            self.watched.insert(kind, if gvk.version.is_empty() { resource } else { Resource { gvk, ..resource } });
        }
        // With no SyncSet at all, a template that reads another kind would see none and say nothing.
        let namespaces = map! { "group" => "", "version" => "v1", "kind" => "Namespace" };
        self.objects.push(map! {
            "apiVersion" => "syncset.gatekeeper.sh/v1alpha1",
            "kind" => "SyncSet",
            "metadata" => map! { "name" => "podfate:namespaces" },
            "spec" => map! { "gvks" => vec![namespaces] },
        });
        Ok(())
    }
}

/// Whether the files hold what `binding` names. One with no namespace looks in each request's, and a selector everywhere.
fn has_parameters(files: &Engine, policy: &Value, binding: &Value) -> bool {
    let (kind, reference) = (Gvk::of(&policy["spec"]["paramKind"]).group_kind(), &binding["spec"]["paramRef"]);
    reference.is_null() || files.get(&kind, reference["namespace"].str(), reference["name"].str()).present().is_some()
}

/// Tells the engine the scope of a custom kind, which it would have to guess.
fn definition(resource: &Resource) -> Option<Value> {
    let Gvk { group, version, kind } = &resource.gvk;
    let spec = map! {
        "group" => group,
        "names" => map! { "kind" => kind, "plural" => &resource.plural },
        "scope" => if resource.namespaced { "Namespaced" } else { "Cluster" },
        "versions" => vec![map! { "name" => version, "served" => true }],
    };
    let definition =
        map! { "apiVersion" => "apiextensions.k8s.io/v1", "kind" => "CustomResourceDefinition", "spec" => spec };
    podfate_schema::built_in(&resource.gvk.group_kind()).is_none().then_some(definition)
}

/// An object that looks like a rule and would enforce nothing.
fn idle(cluster: &Engine, objects: &[Value]) -> Option<Defect> {
    let mut bound = HashSet::new();
    for (policy, bindings) in review::policies(cluster) {
        bound.extend(bindings.flat_map(|binding| [ObjectKey::of(binding), ObjectKey::of(policy)]));
    }
    let has_template = |kind: &str| {
        cluster.all(&TEMPLATE).iter().any(|template| template["spec"]["crd"]["spec"]["names"]["kind"] == kind)
    };
    objects.iter().find_map(|object| {
        let key = ObjectKey::of(object);
        let (path, why) = match (key.kind.group.as_str(), key.kind.kind.as_str()) {
            _ if bound.contains(&key) => return None,
            ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy" | "MutatingAdmissionPolicy") => {
                ("/metadata/name", "no binding names it")
            }
            ("admissionregistration.k8s.io", kind) if kind.ends_with("PolicyBinding") => {
                ("/spec/policyName", "there is no such policy")
            }
            (CONSTRAINTS, kind) if !has_template(kind) => ("/kind", "no ConstraintTemplate defines its kind"),
            (group, _) if group == "admissionregistration.k8s.io" || group.ends_with("kyverno.io") => {
                ("/kind", "podfate serve does not evaluate this kind")
            }
            _ => return None,
        };
        Some(Defect::new(object, path, why))
    })
}
