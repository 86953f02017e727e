//! A cluster with its API server, controllers and add-ons, prepared once and shared by every check.

use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;
use std::sync::{Arc, LazyLock, OnceLock};

use podfate_addons::{Addon, Adviser, Extensions};
use podfate_admission::plugins::UnknownPlugin;
use podfate_admission::{ApiServer, Flags};
use podfate_cluster::{CRD, Cluster, KindInfo, Moment, NODE, Overlay, UnreadKind};
use podfate_data::{GroupKind, Gvk, ObjectKey, Text, Value, Version};
use podfate_finding::{AssumePass, Finding, Id};
use podfate_node::Facts;
use podfate_scheduler::{Autoscaler, Changes, Index, Snapshot};
use podfate_workload::{Admission, BuiltIn, Context, Controller, Queue, Reconciled, TemplateRule};

use crate::expectation::Expectation;
use crate::kubelet::{self, Site, Survey};

/// The table of kinds, joined from the rows of every crate and add-on.
pub fn kinds() -> &'static [KindInfo] {
    static KINDS: LazyLock<Vec<KindInfo>> = LazyLock::new(|| {
        let own = [podfate_admission::KINDS, podfate_scheduler::KINDS, podfate_workload::KINDS, kubelet::KINDS];
        let addons = podfate_addons::all().into_iter().map(|addon| addon.kinds());
        own.into_iter().chain(addons).flatten().cloned().collect()
    });
    &KINDS
}

/// What the user's flags and `podfate.toml` add to the cluster's objects.
#[derive(Clone, Default)]
pub struct Options {
    /// The API server's flags.
    pub flags: Flags,
    /// Where custom resources keep pod templates, beyond those that podfate knows.
    pub pod_templates: Vec<TemplateRule>,
    /// The Kubernetes version of the client whose later updates of pods are simulated.
    pub client_version: Option<Version>,
    /// The nodes that pods must stay on.
    pub expectations: Vec<Expectation>,
    /// Kubelet and runtime configuration that Node objects do not show, by node name.
    pub node_facts: BTreeMap<Text, Facts>,
}

/// A cluster with its API server, controllers and add-ons. It derefs to [`ApiServer`], and through that to [`Cluster`].
/// Its copies share all that was prepared, and differ in what a release has done so far.
#[derive(Clone)]
pub struct Engine {
    server: ApiServer,
    options: Arc<Options>,
    addons: Arc<[Box<dyn Addon>]>,
    controllers: Arc<HashMap<GroupKind, Box<dyn Controller>>>,
    pub(crate) queues: Arc<[Box<dyn Queue>]>,
    pub(crate) autoscalers: Arc<[Box<dyn Autoscaler>]>,
    pub(crate) advisers: Arc<[Adviser]>,
    /// The kinds that could not be read, and those that an older snapshot never listed.
    pub(crate) unread: Arc<[UnreadKind]>,
    index: Arc<OnceLock<Index>>,
    survey: Arc<Survey>,
    /// The pods that the release has ended or placed so far.
    pub(crate) changes: Option<Arc<Changes>>,
    /// What queues have given to the earlier inputs.
    pub(crate) queued: Arc<Vec<Admission>>,
    /// The stored workloads whose pods the release ends.
    pub(crate) ended: Arc<[Value]>,
    /// If some of the release's rules are yet to come: the engine with all, and how far they are missed.
    pub(crate) later: Option<Arc<(Engine, Reach)>>,
}

/// The last of a manifest's requests that is made before the release's later rules exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The user's own.
    Request,
    /// Those for its pods.
    Pods,
}

impl Engine {
    /// Prepares `cluster`, which was built with [`kinds`].
    pub fn new(cluster: Cluster, options: Options) -> Result<Engine, UnknownPlugin> {
        Engine::prepare(cluster, options.into(), podfate_addons::all().into(), None)
    }

    /// The same engine for `cluster`, which has the same settings and policies. They are not compiled again.
    pub fn with_objects(&self, cluster: Cluster) -> Result<Engine, UnknownPlugin> {
        Engine::prepare(cluster, self.options.clone(), self.addons.clone(), Some(&self.server))
    }

    /// An engine whose cluster has some of the rules in an `earlier` form, or lacks those that have none.
    pub fn with_earlier(&self, earlier: &HashMap<ObjectKey, Option<Value>>) -> Result<Engine, UnknownPlugin> {
        // The add-ons keep the policies that they have compiled.
        Engine::prepare(self.reverted(earlier), self.options.clone(), podfate_addons::all().into(), None)
    }

    /// The same engine, whose requests as far as `reach` meet only the rules of `earlier`.
    #[must_use]
    pub fn under(&self, earlier: &Engine, reach: Reach) -> Engine {
        let mut server = earlier.server.clone();
        server.overlay_mut().clone_from(self.overlay());
        Engine { server, later: Some(Arc::new((self.clone(), reach))), ..self.clone() }
    }

    fn prepare(
        cluster: Cluster,
        options: Arc<Options>,
        addons: Arc<[Box<dyn Addon>]>,
        earlier: Option<&ApiServer>,
    ) -> Result<Engine, UnknownPlugin> {
        let mut extensions = Extensions::default();
        addons.iter().for_each(|addon| addon.register(&cluster, &mut extensions));
        let Extensions { plugins, webhooks, mut controllers, queues, autoscalers, advisers } = extensions;
        controllers
            .extend(options.pod_templates.iter().rev().map(|rule| (rule.kind.clone(), Box::new(rule.clone()) as _)));
        let unread = cluster.settings().unread.iter().cloned().chain(never_listed(&cluster)).collect();
        let server = ApiServer::with_plugins(cluster, &options.flags, (webhooks, plugins), earlier)?;
        Ok(Engine {
            server,
            options,
            addons,
            controllers: controllers.into(),
            queues: queues.into(),
            autoscalers: autoscalers.into(),
            advisers: advisers.into(),
            unread,
            index: Arc::default(),
            survey: Arc::default(),
            changes: None,
            queued: Arc::default(),
            ended: Arc::default(),
            later: None,
        })
    }

    /// What the release has done to the cluster so far, to change that.
    pub fn overlay_mut(&mut self) -> &mut Overlay {
        self.server.overlay_mut()
    }

    /// The same engine at a moment of a release, or with `None` after all.
    #[must_use]
    pub fn at(&self, moment: Option<Moment>) -> Engine {
        let mut engine = self.clone();
        engine.overlay_mut().moment = moment;
        engine
    }

    /// The options that it was prepared with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    pub(crate) fn assume_pass(&self) -> &AssumePass {
        &self.options.flags.assume_pass
    }

    /// The scheduler's view of the cluster, if any node or pool is known.
    pub(crate) fn snapshot(&self) -> Option<Snapshot<'_>> {
        let is_known = !self.all(&NODE).is_empty() || self.autoscalers.iter().any(|it| it.shows_pools(self));
        let index = is_known.then(|| self.index.get_or_init(|| Index::new(&self.at(None))))?;
        Some(self.changes.as_ref().map_or_else(|| Snapshot::new(self, index), |it| Snapshot::after(self, index, it)))
    }

    /// The gap if the pod's own scheduler may evict others for it.
    pub(crate) fn eviction_for(&self, pod: &Value) -> Option<Finding> {
        let name = pod["spec"]["schedulerName"].str();
        self.queues.iter().any(|queue| queue.may_evict_for(self, pod)).then(|| {
            let message = format!("the scheduler {name} may evict pods to make room, which podfate does not follow");
            Finding::gap(Id::PlacementUnknown, message).by(name).at("/spec/schedulerName", "")
        })
    }

    pub(crate) fn site<'a>(&'a self, shared: &'a [Value]) -> Site<'a> {
        Site { cluster: self, facts: &self.options.node_facts, survey: &self.survey, shared }
    }

    pub(crate) fn with_context<T>(&self, work: impl FnOnce(&Context) -> T) -> T {
        let suitable = |spec: &Value| {
            let names = |snapshot: Snapshot| snapshot.nodes().names_of(&snapshot.nodes().suitable(spec)).to_vec();
            self.snapshot().map(names).unwrap_or_default()
        };
        work(&Context { cluster: self, suitable_nodes: &suitable, is_live: self.options.flags.live.is_some() })
    }

    /// What the controller of a stored object does. A custom resource that seems to create pods, but whose operator
    /// podfate does not know, yields a gap.
    pub(crate) fn reconcile(&self, object: &Value, old: Option<&Value>) -> Reconciled {
        let kind = Gvk::of(object).group_kind();
        let controller = self.controllers.get(&kind).map_or(&BuiltIn as &dyn Controller, Box::as_ref);
        let mut reconciled = self.with_context(|context| controller.reconcile(context, object, old));
        if reconciled.children.is_empty() && reconciled.findings.is_empty() && KindInfo::find(kinds(), &kind).is_none()
        {
            reconciled.findings.extend(podfate_addons::unfollowed(object));
        }
        reconciled
    }
}

impl Deref for Engine {
    type Target = ApiServer;

    fn deref(&self) -> &ApiServer {
        &self.server
    }
}

/// The kinds whose CRDs a snapshot holds, but which the older podfate that took it did not list.
fn never_listed(cluster: &Cluster) -> impl Iterator<Item = UnreadKind> {
    let definitions =
        cluster.all(&CRD).iter().filter(|_| cluster.settings().observed || cluster.settings().is_snapshot);
    definitions.filter(|definition| !cluster.is_input(&podfate_data::ObjectKey::of(definition))).filter_map(
        |definition| {
            let spec = &definition["spec"];
            let kind = GroupKind { group: spec["group"].text(), kind: spec["names"]["kind"].text() };
            KindInfo::find(kinds(), &kind).filter(|_| !cluster.knows_all(&kind) && cluster.unread(&kind).is_none())?;
            Some(UnreadKind { kind, why: "The snapshot does not list it: take a new one.".into(), except: Vec::new() })
        },
    )
}
