//! The cluster that flags and files describe, before any input joins it.

mod admission_file;
mod flags;
mod node_facts;
mod observed;
mod origins;
mod planned;
mod snapshot_file;
mod waivers;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use podfate_admission::webhook;
use podfate_cluster::{Builder, Defect, Lookup, NODE, Series, Settings, User};
use podfate_data::{GroupKind, Gvk, ObjectKey, ServerVersion, Text, Value, pod};
use podfate_engine::{Engine, Options};
use rayon::prelude::*;

use crate::config::Config;
use crate::input::{Inputs, Manifest, Origin, Reading};
use crate::live::{self, Client, Discovery, DryRunner, Need};
use crate::output::remark;
use crate::snapshot::{Header, State};
use crate::threads;
use crate::webhooks::Dialer;
pub use flags::{Flags, node_selector};
pub use observed::take_header;
pub use origins::Origins;
use snapshot_file::{SnapshotFile, Workloads};
pub use waivers::{Ignores, Waivers};

/// Objects per parallel task. Consecutive objects share the memory of their equal parts.
const BATCH: usize = 256;
/// In bytes. A larger file is taken to be generated, and is not checked for unknown fields.
const LARGEST_AUTHORED: usize = 1 << 20;

/// The form in which a snapshot's pods and workloads are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeping {
    /// As they are written, in [`ClusterSource::objects`].
    Written,
    /// Only as the release that was asked for stores them, which takes far less time and memory.
    Stored,
    /// Only as the snapshot's own release stores them.
    StoredToday,
}

/// A cluster's settings and objects, and the user who asks.
pub struct ClusterSource {
    /// The cluster's configuration, and how much of it is known.
    pub settings: Settings,
    /// What flags and `podfate.toml` add for the engine.
    pub options: Options,
    /// Who applies the inputs.
    pub user: User,
    /// The repository's defaults.
    pub config: Config,
    /// What `--assume-pass` and `[[ignore]]` waive.
    pub waivers: Waivers,
    /// The cluster's own objects, as written.
    pub objects: Inputs,
    /// The release that a live cluster or snapshot really has.
    pub own_release: Option<ServerVersion>,
    /// The connection to a live cluster.
    pub client: Option<Client>,
    /// The dry runs of a live cluster.
    pub live: Option<Arc<DryRunner>>,
    /// The objects that are in their stored form already, as a live cluster's are.
    listed: Vec<Value>,
    /// A snapshot's pods and workloads, where they are not among `objects`.
    workloads: Option<Arc<Workloads>>,
    /// The kinds that a live cluster or snapshot listed completely.
    pub(crate) whole: BTreeSet<GroupKind>,
    dialer: Option<Arc<Dialer>>,
    has_webhooks: AtomicBool,
}

impl ClusterSource {
    /// Reads `podfate.toml` and whatever the flags name.
    pub fn load(flags: Flags) -> anyhow::Result<ClusterSource> {
        ClusterSource::load_for(flags, |_| Need::everything())
    }

    /// The webhooks of files, or else of a live cluster, with the Services behind them.
    pub fn of_webhooks(cluster: Vec<std::path::PathBuf>, connection: live::Flags) -> anyhow::Result<ClusterSource> {
        let flags = Flags { live: cluster.is_empty(), cluster, connection, no_config: true, ..Flags::default() };
        ClusterSource::load_for(flags, |_| Need { backends: true, ..Need::default() })
    }

    /// As [`ClusterSource::load`]. `need` is given the default namespace, and says how much of a live cluster to read.
    pub fn load_for(flags: Flags, need: impl FnOnce(&str) -> Need) -> anyhow::Result<ClusterSource> {
        let config = flags.read_config(&[])?;
        ClusterSource::load_with(flags, config, Keeping::Written, need)
    }

    /// As [`ClusterSource::load_for`], with a `podfate.toml` that has been read.
    pub fn load_with(
        flags: Flags,
        config: Config,
        keeping: Keeping,
        need: impl FnOnce(&str) -> Need,
    ) -> anyhow::Result<ClusterSource> {
        let flags = flags.or(&config);
        flags.verify_runtime_config()?;
        flags.warn_of_unknown_gates();
        anyhow::ensure!(!flags.live || flags.cluster.is_empty(), "give either --cluster or a live cluster");
        threads::release_for(&flags.cluster);
        let (file, header) =
            (keeping != Keeping::Written).then(|| SnapshotFile::open(&flags.cluster)).flatten().unzip();
        let (objects, header) = if file.is_some() { (Inputs::default(), header) } else { read_whole(&flags)? };
        let dialer = Dialer::new(&flags.webhooks)?.map(Arc::new);
        if flags.live || dialer.is_some() {
            threads::release();
        }
        let (mut settings, mut options) = flags.settings(&config);
        settings.is_snapshot = header.is_some();
        settings.redacted = settings.is_snapshot || dialer.as_ref().is_some_and(|dialer| dialer.replays_markers());
        for file in &flags.node_facts {
            options.node_facts.insert(file.node.clone(), file.read()?);
        }
        let admission = flags.admission_control_config_file.as_deref();
        let unfollowed = admission.map(|path| admission_file::read(path, &mut options.flags)).transpose()?;
        options.flags.connector = dialer.clone().map(|dialer| dialer as _);
        let (user, whole) = (flags.user(), BTreeSet::new());
        let mut source = ClusterSource {
            waivers: Waivers::new(&options.flags.assume_pass.names, &config),
            settings,
            options,
            user,
            config,
            objects,
            own_release: None,
            client: None,
            live: None,
            listed: Vec::new(),
            workloads: None,
            whole,
            dialer,
            has_webhooks: false.into(),
        };
        if let Some(header) = header {
            source.observe(&flags, header)?;
        } else if flags.live {
            source.connect(&flags, need)?;
        }
        source.settings.unread.extend(unfollowed.and_then(|it| it.on(&source.settings.release)));
        if let Some(file) = file {
            let settings =
                if keeping == Keeping::StoredToday { source.settings_today() } else { source.settings.clone() };
            match file.read(&Builder::new(settings, podfate_engine::kinds()), &source.settings.namespace) {
                Some((workloads, others)) => {
                    (source.workloads, source.objects.manifests) = (Some(workloads.into()), others)
                }
                None => source.objects = read_whole(&flags)?.0,
            }
        }
        Ok(source)
    }

    /// The settings with the cluster's own release, whichever was asked for.
    fn settings_today(&self) -> Settings {
        let release = self.own_release.clone().unwrap_or_else(|| self.settings.release.clone());
        Settings { release, ..self.settings.clone() }
    }

    /// Whether the objects are the user's own files, which neither a server nor `snapshot` has rewritten.
    fn is_as_written(&self) -> bool {
        !self.settings.observed && !self.settings.is_snapshot
    }

    /// A misspelt field leaves a quota or policy unenforced. Dumps are skipped, since kube-apiserver drops such fields.
    fn warn_of_unknown_fields(&self) {
        let reader = Builder::new(self.settings.clone(), podfate_engine::kinds());
        let is_authored = |manifest: &&Manifest| {
            !manifest.object["metadata"].has("uid") && manifest.origin.document.source.text.len() <= LARGEST_AUTHORED
        };
        for manifest in self.objects.manifests.iter().filter(is_authored) {
            if let Some(Defect { object, path, message, .. }) = reader.unknown_field(&manifest.object) {
                remark(&format!(
                    "warning: {}: a field of {object} is not read: {message}",
                    manifest.origin.excerpt(&path, "")
                ));
            }
        }
    }

    fn connect(&mut self, flags: &Flags, need: impl FnOnce(&str) -> Need) -> anyhow::Result<()> {
        let client = flags.connection.connect()?;
        if flags.namespace.is_none() {
            self.settings.namespace = client.namespace().into();
        }
        let (discovery, need) = (Discovery::new(&client)?, need(&self.settings.namespace));
        let State { header, objects } = live::fetch(&client, &discovery, &need)?;
        self.observe(flags, header)?;
        self.listed = objects;
        if need.admission {
            let runner =
                Arc::new(DryRunner::new(client.clone(), discovery, flags.user.as_ref().map(|_| flags.user()))?);
            self.user = runner.user().clone();
            // A server of one version cannot answer for another.
            let is_asked = self.own_release.as_ref().is_some_and(|own| own.version == self.settings.release.version);
            if !is_asked {
                remark("warning: no dry run is made, since --kube-version is not the server's; the local chain judges");
            }
            self.options.flags.live = is_asked.then(|| Arc::clone(&runner) as _);
            self.live = Some(runner);
        }
        self.client = Some(client);
        Ok(())
    }

    /// An engine for the cluster with `inputs` applied. A broken cluster object is an error; a broken input is not.
    pub fn cluster(&self, inputs: &[Manifest]) -> anyhow::Result<(Engine, Origins)> {
        let (mut engine, origins) = self.assemble(self.settings.clone(), inputs)?;
        let mut own_defects = engine.defects().filter(|defect| !engine.is_input(&defect.object)).peekable();
        if let Some(defect) = own_defects.peek().filter(|_| self.is_as_written()) {
            return Err(broken(defect, origins.get(&defect.object)));
        }
        // kube-apiserver accepted these, so the fault may be podfate's: treat their kinds as unread.
        let unusable: Vec<_> = own_defects.map(observed::unusable).collect();
        if !unusable.is_empty() {
            let unread = [self.settings.unread.clone(), unusable].concat();
            engine = self.assemble(Settings { unread, ..self.settings.clone() }, inputs)?.0;
        }
        let is_stranger = |name: &&Text| engine.get(&NODE, "", name) == Lookup::Absent && !engine.all(&NODE).is_empty();
        if let Some(name) = self.options.node_facts.keys().find(is_stranger) {
            anyhow::bail!("there are node facts for {name}, but the cluster has no such node");
        }
        if let Some(dialer) = &self.dialer {
            dialer.verify_names(&engine)?;
            self.has_webhooks.fetch_or(webhook::endpoints(&engine).next().is_some(), Ordering::Relaxed);
        }
        self.waivers.look_in(&engine);
        Ok((engine, origins))
    }

    fn assemble(&self, settings: Settings, inputs: &[Manifest]) -> anyhow::Result<(Engine, Origins)> {
        let mut builder = Builder::new(settings, podfate_engine::kinds());
        self.whole.iter().for_each(|kind| builder.listed_whole(kind.clone()));
        self.listed.iter().for_each(|object| builder.define(object));
        let joining: Vec<_> = inputs.iter().filter(|manifest| joins(&manifest.object)).collect();
        let own = &self.objects.manifests;
        own.iter().chain(joining.iter().copied()).for_each(|manifest| builder.define(&manifest.object));

        let mut origins = Origins::new();
        origins.workloads = self.workloads.clone();
        let store = |run: &[Manifest]| {
            let mut series = Series::new(&builder);
            run.iter().map(|manifest| series.stored_form(manifest.object.clone())).collect::<Vec<_>>()
        };
        let stored: Vec<_> =
            if own.len() <= BATCH { store(own) } else { own.par_chunks(BATCH).flat_map_iter(store).collect() };
        for (manifest, stored) in own.iter().zip(stored) {
            let stored = stored.map_err(|defect| broken(&defect, Some(&manifest.origin)))?;
            origins.insert(ObjectKey::of(&stored), manifest.origin.clone());
            builder.add(stored);
        }
        // The server has put its own objects in their stored form.
        self.listed.iter().for_each(|object| builder.add(object.clone()));
        self.workloads.iter().flat_map(|workloads| workloads.objects()).for_each(|object| builder.add(object.clone()));
        for manifest in joining {
            if let Ok(stored) = builder.stored_form(manifest.object.clone()) {
                origins.insert(ObjectKey::of(&stored), manifest.origin.clone());
                builder.join(stored);
            }
        }
        Ok((Engine::new(builder.build(), self.options.clone())?, origins))
    }

    /// Reports a connection that broke and what had no effect, and writes what `--record` asked for.
    pub fn finish(&self) -> anyhow::Result<()> {
        self.live.as_ref().map_or(Ok(()), |live| live.finish())?;
        self.objects.note_skipped();
        if self.is_as_written() {
            self.warn_of_unknown_fields();
        }
        self.waivers.warn_of_unmatched_names();
        if self.dialer.is_some() && !self.has_webhooks.load(Ordering::Relaxed) {
            remark("warning: no webhook is called or replayed, since the cluster has no webhook configuration");
        }
        self.dialer.as_ref().map_or(Ok(()), |dialer| dialer.save())
    }
}

/// The objects of the `--cluster` files, and a snapshot's header.
fn read_whole(flags: &Flags) -> anyhow::Result<(Inputs, Option<Header>)> {
    let mut objects = Inputs::read(&flags.cluster, Reading { is_cluster: true, ..Reading::default() })?;
    objects.warn_of_empty();
    let header = take_header(&mut objects.manifests)?;
    Ok((objects, header))
}

/// The time, as servers write it.
pub fn now() -> Text {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into()
}

/// Whether an input is added to the cluster. Workloads are only judged.
pub fn joins(object: &Value) -> bool {
    pod::template_path(&Gvk::of(object)).is_none() && !object.name().is_empty()
}

/// The error for an object that cannot work.
pub fn broken(defect: &Defect, origin: Option<&Origin>) -> anyhow::Error {
    let message = format!("{} cannot work: {}", defect.object, defect.message);
    match origin {
        Some(origin) => origin.excerpt_in_text(&defect.path, defect.line, "").error(message).into(),
        None => anyhow::anyhow!(message),
    }
}
