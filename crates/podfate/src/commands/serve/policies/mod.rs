//! The policy files, read and compiled as one set.

mod defects;
mod files;
mod lookups;
mod policy;
mod side;
mod targets;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::ensure;
use podfate_cluster::{Builder, Defect, NAMESPACE, Settings};
use podfate_data::{GroupKind, Gvk, ObjectKey, ServerVersion, Text, Value, Version, map};
use podfate_engine::Engine;

use super::Mode;
use super::answer::Phase;
use crate::cluster_source::{Origins, broken, now};
use crate::input::Origin;
use crate::live::{Client, Discovery};
pub(super) use files::Files;
use lookups::Watched;
use policy::{Policy, Role};
pub(super) use side::Side;
pub(super) use targets::Target;

/// The first version with MutatingAdmissionPolicy.
const OLDEST: Version = Version(32);
const SECRET: GroupKind = GroupKind::new("", "Secret");

/// Where policies come from.
pub(super) struct Source {
    paths: Vec<PathBuf>,
    mode: Mode,
    version: Version,
    also_watched: Vec<String>,
    pub(super) client: Option<Client>,
}

/// The policies, validated and compiled.
pub(super) struct PolicySet {
    /// One for each mode that a policy has.
    pub(super) sides: Vec<Side>,
    pub(super) outlines: Vec<Outline>,
    /// What the policies look up in the cluster.
    pub(super) watched: Watched,
    /// With no cluster, the namespaces whose labels are known.
    namespaces: Option<HashSet<Text>>,
    /// Whether claims are the only kind in the inventory that nothing supplies.
    pub(super) lacks_only_claims: bool,
    /// Whether a message could quote a Secret that is not in the review.
    pub(super) reads_secrets: bool,
}

/// What is known of a policy without running it.
pub(super) struct Outline {
    pub(super) name: Text,
    pub(super) phase: Phase,
    pub(super) targets: Vec<Target>,
    /// Whether it may refuse or change a request, rather than warn or audit.
    pub(super) decides: bool,
    mode: Mode,
    pub(super) reads_namespace: bool,
    pub(super) reads_whole_kinds: bool,
    object: Value,
    origin: Option<Origin>,
}

impl Outline {
    /// An error at its place in the files.
    pub(super) fn error(&self, why: String) -> anyhow::Error {
        broken(&Defect::new(&self.object, "/metadata/name", why), self.origin.as_ref())
    }
}

impl Source {
    pub(super) fn new(
        paths: Vec<PathBuf>,
        mode: Mode,
        version: Option<Version>,
        also_watched: Vec<String>,
        client: Option<Client>,
    ) -> Source {
        // A server version that podfate does not know is more likely newer than older.
        let own = client.as_ref().map(|client| client.version.parse().unwrap_or(Version::NEWEST));
        let version = version.unwrap_or(own.unwrap_or(Version::DEFAULT).max(Version::DEFAULT)).max(OLDEST);
        Source { paths, mode, version, also_watched, client }
    }

    pub(super) fn files(&self) -> anyhow::Result<Files> {
        Files::list(&self.paths)
    }

    pub(super) fn load(&self, files: &Files) -> anyhow::Result<PolicySet> {
        let settings = Settings { release: ServerVersion::stock(self.version), now: now(), ..Settings::default() };
        let (objects, origins) = stored(files, &settings)?;
        let sound = |defect: Option<Defect>| defect.map_or(Ok(()), |it| Err(broken(&it, origins.get(&it.object))));
        let policies = Policy::all_in(&objects);
        sound(defects::stray(&objects, &self.also_watched).or_else(|| defects::unpaired(&objects, &policies)))?;
        let has_work = policies.iter().any(|policy| policy.role != Role::Expansion) || !self.also_watched.is_empty();
        ensure!(has_work, "the policy files hold no policy that is in force");

        let discovery = self.client.as_ref().map(Discovery::new).transpose()?;
        let watched = discovery.as_ref().map(|it| lookups::watched(it, &objects, &policies, &self.also_watched));
        let watched = watched.transpose()?.unwrap_or_default();
        let whole = Side::new((self.mode, self.mode), &settings, &objects, &[], &watched)?;
        let engine = whole.engine([])?;
        sound(engine.defects().next().cloned())?;
        sound(policies.iter().find_map(|policy| lookups::unsupplied(policy, &objects, &watched)))?;

        let (warning, enforcing): (Vec<_>, Vec<_>) = policies.iter().partition(|it| self.mode_of(it) == Mode::Warn);
        let side = |mode, others| Side::new((mode, self.mode), &settings, &objects, others, &watched);
        // An ExpansionTemplate does nothing by itself, and serves the constraints of both modes.
        let enforcing: Vec<_> = enforcing.into_iter().filter(|policy| policy.role != Role::Expansion).collect();
        let sides = match self.mode == Mode::Warn || warning.is_empty() {
            true => vec![whole],
            false if enforcing.is_empty() && self.also_watched.is_empty() => vec![side(Mode::Warn, &enforcing)?],
            false => vec![side(Mode::Enforce, &warning)?, side(Mode::Warn, &enforcing)?],
        };
        let given = objects.iter().filter(|object| Gvk::of(object).group_kind() == NAMESPACE);
        let mut lacking = lookups::replicated_kinds(&objects).into_iter().map(|gvk| gvk.group_kind());
        Ok(PolicySet {
            sides,
            outlines: self.outlines(&policies, &origins, &engine, discovery.as_ref()),
            namespaces: self.client.is_none().then(|| given.map(|object| object.name().into()).collect()),
            lacks_only_claims: lacking.all(|kind| kind == lookups::CLAIM || engine.knows_all(&kind)),
            reads_secrets: watched.contains_key(&SECRET) || lookups::holds(&objects, &SECRET),
            watched,
        })
    }

    fn mode_of(&self, policy: &Policy) -> Mode {
        if self.mode == Mode::Warn { Mode::Warn } else { policy.mode() }
    }

    fn outlines(
        &self,
        policies: &[Policy],
        origins: &Origins,
        engine: &Engine,
        api: Option<&Discovery>,
    ) -> Vec<Outline> {
        let plural = |kind: &GroupKind| {
            let sample = map! { "apiVersion" => format!("{}/v1", kind.group), "kind" => &kind.kind };
            let served = api.and_then(|api| api.kind(kind).ok()?.ok()?);
            served.unwrap_or_else(|| engine.resource_of(&sample)).plural
        };
        let expansions = policies.iter().filter(|policy| policy.role == Role::Expansion);
        let expanded: Vec<_> = expansions.flat_map(|expansion| targets::of(expansion, &plural)).collect();
        let outline = |policy: &Policy| {
            let mut targets = targets::of(policy, &plural);
            if policy.role == Role::Constraint {
                targets.extend_from_slice(&expanded);
            }
            Outline {
                name: policy.name().into(),
                phase: policy.phase(),
                targets,
                decides: policy.decides(),
                mode: self.mode_of(policy),
                reads_namespace: lookups::namespace_reader(policy).is_some(),
                reads_whole_kinds: lookups::reads_whole_kinds(policy),
                object: policy.object.clone(),
                origin: origins.get(&ObjectKey::of(&policy.object)).cloned(),
            }
        };
        policies.iter().filter(|policy| policy.role != Role::Expansion).map(outline).collect()
    }
}

/// The files' objects as a server would store them, and where each is written.
fn stored(files: &Files, settings: &Settings) -> anyhow::Result<(Vec<Value>, Origins)> {
    let (manifests, mut builder) = (files.manifests()?, Builder::new(settings.clone(), podfate_engine::kinds()));
    manifests.iter().for_each(|manifest| builder.define(&manifest.object));
    let (mut objects, mut origins) = (Vec::new(), Origins::new());
    for manifest in &manifests {
        let refuse = |defect| broken(&defect, Some(&manifest.origin));
        let stored = builder.stored_form(manifest.object.clone()).map_err(refuse)?;
        let defect = builder.unknown_field(&manifest.object).or_else(|| defects::malformed(&stored, &settings.release));
        defect.map_or(Ok(()), |defect| Err(refuse(defect)))?;
        if origins.insert(ObjectKey::of(&stored), manifest.origin.clone()).is_some() {
            return Err(refuse(Defect::new(&stored, "/metadata/name", "it is defined twice")));
        }
        objects.push(stored);
    }
    Ok((objects, origins))
}

impl PolicySet {
    /// Whether the files or a cluster tell the labels of an `AdmissionRequest`'s namespace.
    pub(super) fn knows_namespace(&self, request: &Value) -> bool {
        let namespace = request["namespace"].str();
        namespace.is_empty()
            || self.namespaces.as_ref().is_none_or(|known| known.contains(namespace))
            || request["kind"]["kind"] == "Namespace" && request["kind"]["group"].is_empty()
    }

    /// The policies that may match an `AdmissionRequest`, going by its resource alone.
    pub(super) fn concerned(&self, request: &Value, mode: Mode, phase: Phase) -> impl Iterator<Item = &Outline> {
        self.outlines.iter().filter(move |policy| {
            (policy.mode, policy.phase) == (mode, phase) && policy.targets.iter().any(|target| target.concerns(request))
        })
    }
}
