//! Reads as much of a cluster as a command needs, and keeps account of what it could not read.

use std::collections::BTreeSet;

use podfate_addons::{AUTOSCALER_STATUS, CONFIG_MAPS};
use podfate_cluster::{CRD, KindInfo, NAMESPACE, POD, Role, UnreadKind};
use podfate_data::{GroupKind, Gvk, Resource, Text, Value};

use super::discovery::{is_path_step, object};
use super::list::{Listed, Progress, list, missing_rule, side_by_side};
use super::{Client, Discovery, kinds_looked_up, pod_security, server_flags};
use crate::snapshot::trim::trimmed;
use crate::snapshot::{Header, State};

/// What a command needs of a cluster.
#[derive(Clone, Default)]
pub struct Need {
    /// The namespaces that matter; all if there is none.
    pub namespaces: BTreeSet<Text>,
    /// The custom kinds whose definitions matter; all if this is `None`.
    pub custom_kinds: Option<BTreeSet<GroupKind>>,
    /// The kinds that policies among the inputs look up.
    pub looked_up: BTreeSet<Gvk>,
    /// Whether requests are judged.
    pub admission: bool,
    /// Whether pods are followed to a node.
    pub placement: bool,
    /// Whether the pods have their nodes already, so that no other namespace's pods matter.
    pub is_placed: bool,
    /// Whether the workloads that run matter.
    pub workloads: bool,
    /// Whether the Services behind webhooks matter.
    pub backends: bool,
}

impl Need {
    /// All that any command can use.
    pub fn everything() -> Need {
        Need { admission: true, placement: true, workloads: true, backends: true, ..Need::default() }
    }

    /// Whether a kind is listed. CRDs are read separately, since often only a few are needed.
    fn takes(&self, info: &KindInfo) -> bool {
        let is_about_webhooks = info.kind == NAMESPACE || info.kind.group == "admissionregistration.k8s.io";
        match info.role {
            Role::Grant | Role::Policy | Role::Setting => is_about_webhooks || self.admission && info.kind != CRD,
            Role::PodPart | Role::Capacity => self.placement,
            Role::Workload => self.workloads,
        }
    }
}

/// One kind to read, in these namespaces or, with none, in all.
struct Job {
    resource: Resource,
    namespaces: BTreeSet<Text>,
}

struct Fetcher<'a> {
    client: &'a Client,
    discovery: &'a Discovery,
    need: &'a Need,
    progress: Progress,
    state: State,
}

/// Reads what `need` asks for. A Secret's values are dropped as they arrive.
pub fn fetch(client: &Client, discovery: &Discovery, need: &Need) -> anyhow::Result<State> {
    let header = Header { server_version: client.version.clone(), ..Header::default() };
    let state = State { header, objects: Vec::new() };
    let mut fetcher = Fetcher { client, discovery, need, progress: Progress::default(), state };
    let (own, all) = (&need.namespaces, &BTreeSet::new());
    let mut jobs = Vec::new();
    let taken = || podfate_engine::kinds().iter().filter(|info| need.takes(info));
    discovery.prefetch(taken().map(|info| &info.kind.group))?;
    for info in taken() {
        // The Services behind webhooks may be in any namespace.
        let is_shared = info.role == Role::Capacity && !(need.is_placed && info.kind == POD);
        let is_everywhere = is_shared || need.backends && info.kind == super::backend::SERVICE;
        jobs.extend(fetcher.plan(info.kind.clone(), if is_everywhere { all } else { own })?);
    }
    // The metrics are megabytes, and wait for no list.
    let metrics = std::thread::scope(|scope| {
        let asked = need.admission.then(|| scope.spawn(|| server_flags::ask(client)));
        fetcher.run(&jobs)?;
        asked.map(|asked| asked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).transpose()
    })?;
    if let Some(metrics) = metrics {
        fetcher.read_what_policies_read()?;
        fetcher.read_definitions()?;
        server_flags::read(&metrics, &mut fetcher.state.header);
        if need.placement {
            pod_security::probe(client, own, &mut fetcher.state)?;
        }
    }
    if need.admission || need.placement {
        fetcher.read_config_maps()?;
    }
    if need.backends {
        fetcher.read_backends()?;
    }
    Ok(fetcher.state)
}

impl Fetcher<'_> {
    /// The lists to make for `kind`. A kind that is not served counts as complete and empty.
    fn plan(&mut self, kind: GroupKind, namespaces: &BTreeSet<Text>) -> anyhow::Result<Vec<Job>> {
        let resources = self.discovery.group(&kind.group)?.unwrap_or_else(|why| {
            self.mark_unread(kind.clone(), why, Vec::new());
            Vec::new()
        });
        let resources = resources.into_iter().filter(|resource| kind.kind == "*" || resource.gvk.kind == kind.kind);
        let jobs: Vec<_> = resources.map(|resource| Job { resource, namespaces: namespaces.clone() }).collect();
        if jobs.is_empty() && kind.kind != "*" && !self.state.header.unread.iter().any(|unread| unread.covers(&kind)) {
            self.state.header.whole.insert(kind);
        }
        Ok(jobs)
    }

    fn mark_unread(&mut self, kind: GroupKind, why: String, except: Vec<Text>) {
        self.state.header.unread.push(UnreadKind { kind, why, except });
    }

    fn run(&mut self, jobs: &[Job]) -> anyhow::Result<()> {
        for (job, result) in jobs.iter().zip(side_by_side(jobs, |job| self.read(job))?) {
            let ((objects, unread), kind) = (result, job.resource.gvk.group_kind());
            self.state.objects.extend(objects);
            match unread {
                Some((why, except)) => self.mark_unread(kind, why, except),
                None => _ = self.state.header.whole.insert(kind),
            }
        }
        Ok(())
    }

    /// The objects and, if the list is incomplete, why and in which namespaces it is complete.
    #[expect(clippy::type_complexity, reason = "it is taken apart at once")]
    fn read(&self, job: &Job) -> anyhow::Result<(Vec<Value>, Option<(String, Vec<Text>)>)> {
        let resource = &job.resource;
        let mut why = "Only some namespaces were read.".to_owned();
        if job.namespaces.is_empty() || !resource.namespaced {
            match list(self.client, resource, "", &self.progress)? {
                Ok(objects) => return Ok((objects, None)),
                Err(reason) => why = reason,
            }
        }
        let (mut objects, mut except) = (Vec::new(), Vec::new());
        let own = BTreeSet::from([self.client.namespace().into()]);
        let namespaces =
            [&job.namespaces, &self.need.namespaces].into_iter().find(|set| !set.is_empty()).unwrap_or(&own);
        for namespace in namespaces.iter().filter(|namespace| is_path_step(namespace)) {
            let listed = match resource.namespaced {
                true => list(self.client, resource, namespace, &self.progress)?,
                false if resource.gvk.group_kind() == NAMESPACE => self.get(resource, "", namespace)?,
                false => break,
            };
            match listed {
                Ok(found) => {
                    objects.extend(found);
                    except.push(namespace.clone());
                }
                Err(reason) => why = reason,
            }
        }
        Ok((objects, Some((why, except))))
    }

    /// One object, or none.
    fn get(&self, resource: &Resource, namespace: &str, name: &str) -> anyhow::Result<Listed> {
        let answer = self.client.get(&object(resource, namespace, name))?;
        Ok(match answer.code {
            200 if !answer.body.has("metadata") => return Err(self.client.not_the_api(200, "JSON that is no object")),
            200 => Ok(vec![trimmed(answer.body)]),
            404 => Ok(Vec::new()),
            403 => Err(missing_rule(resource, "get")),
            code => Err(format!("Reading {resource} {name} fails with {code}: {}.", answer.message())),
        })
    }

    fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        self.state.objects.iter().filter(move |object| object["kind"] == kind)
    }

    /// Products keep their configuration outside the inputs' namespaces, so each of those ConfigMaps is asked for by name.
    fn read_config_maps(&mut self) -> anyhow::Result<()> {
        let kind = GroupKind::new("", "ConfigMap");
        let (false, Ok(Some(resource))) = (self.state.header.whole.contains(&kind), self.discovery.kind(&kind)?) else {
            return Ok(());
        };
        let mut wanted = podfate_addons::config_maps_beside_webhooks(&self.state.objects);
        // On a managed cluster nothing else shows cluster-autoscaler.
        wanted.extend(self.need.placement.then(|| ("kube-system".into(), AUTOSCALER_STATUS.into())));
        for map in CONFIG_MAPS.iter().filter(|map| !self.of_kind("ConfigMap").any(|read| map.is(read))) {
            let is_installed = matches!(self.discovery.kind(&map.sign)?, Ok(Some(_)));
            wanted.extend(is_installed.then(|| (map.namespace.into(), map.name.into())));
        }
        for (namespace, name) in wanted.iter().filter(|(namespace, name)| is_path_step(namespace) && is_path_step(name))
        {
            if !self.of_kind("ConfigMap").any(|map| (map.namespace(), map.name()) == (namespace, name)) {
                let found = self.get(&resource, namespace, name)?;
                self.state.objects.extend(found.unwrap_or_default());
            }
        }
        Ok(())
    }

    /// Policies' params, and the kinds that Gatekeeper replicates.
    fn read_what_policies_read(&mut self) -> anyhow::Result<()> {
        let looked_up = kinds_looked_up(&self.state.objects);
        let kinds = looked_up.iter().chain(&self.need.looked_up).map(Gvk::group_kind);
        let kinds: BTreeSet<_> = kinds.filter(|kind| !self.state.header.whole.contains(kind)).collect();
        let mut jobs = Vec::new();
        for kind in kinds {
            self.state.objects.retain(|object| Gvk::of(object).group_kind() != kind);
            self.state.header.unread.retain(|unread| unread.kind != kind);
            jobs.extend(self.plan(kind, &BTreeSet::new())?);
        }
        self.run(&jobs)
    }

    /// CRDs are large, so `check` reads only those of its inputs.
    fn read_definitions(&mut self) -> anyhow::Result<()> {
        let jobs = self.plan(CRD, &BTreeSet::new())?;
        let (Some(kinds), Some(Job { resource: definitions, .. })) = (&self.need.custom_kinds, jobs.first()) else {
            return self.run(&jobs);
        };
        let mut is_whole = true;
        for kind in kinds {
            let found = match self.discovery.kind(kind)? {
                Ok(Some(resource)) => {
                    self.get(definitions, "", &resource.to_string())?.ok().filter(|found| !found.is_empty())
                }
                Ok(None) => Some(Vec::new()),
                Err(_) => None,
            };
            is_whole &= found.is_some();
            self.state.objects.extend(found.into_iter().flatten());
        }
        self.state.header.whole.extend(is_whole.then_some(CRD));
        Ok(())
    }

    /// The Services that webhooks name, with their endpoints.
    fn read_backends(&mut self) -> anyhow::Result<()> {
        let hooks = self
            .of_kind("MutatingWebhookConfiguration")
            .chain(self.of_kind("ValidatingWebhookConfiguration"))
            .flat_map(|set| set["webhooks"].items());
        let services = hooks.map(|hook| &hook["clientConfig"]["service"]).filter(|service| !service.is_null());
        let services: BTreeSet<_> =
            services.map(|service| (service["namespace"].text(), service["name"].text())).collect();
        let namespaces: BTreeSet<_> = services.iter().map(|(namespace, _)| namespace.clone()).collect();
        let mut jobs = Vec::new();
        for kind in [GroupKind::new("", "Service"), GroupKind::new("discovery.k8s.io", "EndpointSlice")] {
            let is_read = self.state.header.whole.contains(&kind)
                || self.state.header.unread.iter().any(|unread| unread.kind == kind);
            if !is_read && !namespaces.is_empty() {
                jobs.extend(self.plan(kind, &namespaces)?);
            }
        }
        let start = self.state.objects.len();
        self.run(&jobs)?;
        let mut read = self.state.objects.split_off(start);
        read.retain(|object| {
            let name = object.labels()["kubernetes.io/service-name"].as_str().unwrap_or(object.name());
            services.contains(&(object.namespace().into(), name.into()))
        });
        self.state.objects.extend(read);
        Ok(())
    }
}
