//! The thread that keeps the view current, from the policy files and the watches.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use podfate_cluster::Defect;
use podfate_data::{Gvk, ObjectKey, Value, map};

use super::policies::{Files, PolicySet, Source};
use super::view::View;
use super::watch::{Event, Health, Watch};
use super::{Server, log};

/// Watch events within this interval are batched into one new view.
const TICK: Duration = Duration::from_millis(100);

struct Reloader {
    server: Arc<Server>,
    source: Source,
    /// The files of the newest good set.
    files: Option<Files>,
    /// A failure may be transient, so after one the files are loaded again even if unchanged.
    has_failed: bool,
    last_error: String,
    in_force: Option<Arc<PolicySet>>,
    /// A set that waits for its kinds to be listed.
    next: Option<Arc<PolicySet>>,
    caches: HashMap<Gvk, Cache>,
    defects: Vec<Defect>,
}

struct Cache {
    watch: Watch,
    /// `None` until the first list.
    objects: Option<BTreeMap<ObjectKey, Value>>,
    health: Health,
}

/// Loads the policies, which must work, and keeps them and what they look up current from then on.
pub(super) fn start(server: &Arc<Server>, source: Source, interval: Duration) -> anyhow::Result<()> {
    let mut reloader = Reloader {
        server: Arc::clone(server),
        source,
        files: None,
        has_failed: false,
        last_error: String::new(),
        in_force: None,
        next: None,
        caches: HashMap::new(),
        defects: Vec::new(),
    };
    reloader.load()?;
    reloader.publish()?;
    Ok(super::spawn("policies", move || {
        let mut looked = Instant::now();
        loop {
            std::thread::sleep(TICK.min(interval));
            if looked.elapsed() >= interval {
                reloader.load().unwrap_or_else(|error| reloader.fail(&error));
                looked = Instant::now();
            }
            reloader.publish().unwrap_or_else(|error| reloader.fail(&error));
        }
    })?)
}

impl Reloader {
    fn load(&mut self) -> anyhow::Result<()> {
        let files = self.source.files()?;
        if !self.has_failed && self.files.as_ref() == Some(&files) {
            return Ok(());
        }
        self.files.iter().try_for_each(|earlier| files.ensure_not_truncated(earlier))?;
        let policies = self.source.load(&files)?;
        // A set that was read while its files changed may lack some of them.
        if self.in_force.is_some() && self.source.files()? != files {
            return Ok(());
        }
        for resource in policies.watched.values() {
            if let Some(client) = self.source.client.clone().filter(|_| !self.caches.contains_key(&resource.gvk)) {
                let watch = Watch::start(Arc::clone(&self.server), client, resource.clone())?;
                self.caches.insert(resource.gvk.clone(), Cache { watch, objects: None, health: Health::Current });
            }
        }
        (self.files, self.has_failed, self.next) = (Some(files), false, Some(Arc::new(policies)));
        Ok(())
    }

    fn fail(&mut self, error: &anyhow::Error) {
        self.server.metrics.reload("policies", false);
        self.has_failed = true;
        if std::mem::replace(&mut self.last_error, error.to_string()) != self.last_error {
            log::error("policies not reloaded", error);
        }
    }

    /// Makes a new view if anything has changed.
    fn publish(&mut self) -> anyhow::Result<()> {
        let has_changed = self.caches.values_mut().map(Cache::catch_up).filter(|changed| *changed).count() > 0;
        let is_listed = |gvk| self.caches.get(gvk).is_some_and(|cache: &Cache| cache.objects.is_some());
        let is_ready = self.next.iter().flat_map(|next| next.watched.values()).all(|resource| is_listed(&resource.gvk));
        if !is_ready {
            self.server.metrics.reload("policies", false);
        }
        let next = self.next.take_if(|_| is_ready);
        let Some(policies) = next.clone().or_else(|| self.in_force.clone().filter(|_| has_changed)) else {
            return Ok(());
        };

        let kinds: HashSet<_> = policies.watched.values().map(|resource| &resource.gvk).collect();
        let caches = kinds.iter().filter_map(|gvk| self.caches.get(*gvk)?.objects.as_ref());
        let objects = caches.flat_map(BTreeMap::values).cloned().collect();
        let health = kinds.iter().filter_map(|gvk| Some((gvk.group_kind(), self.caches.get(*gvk)?.health)));
        let stale = health.filter(|(_, health)| *health != Health::Current).collect();
        let view = View::new(Arc::clone(&policies), objects, stale, self.source.client.clone())?;
        self.report_defects(&view);
        self.server.view.set(view);
        if next.is_some() {
            self.caches.retain(|gvk, _| kinds.contains(gvk));
            self.in_force = next;
            // The files may have broken while this set waited for its lists.
            if !self.has_failed {
                self.last_error.clear();
                self.server.metrics.reload("policies", true);
            }
            log::info(
                "policies loaded",
                map! { "watched" => policies.watched.keys().map(ToString::to_string).collect::<Value>() },
            );
        }
        Ok(())
    }

    /// A watched object, such as a user's PodDefault, may be broken. That must not stop the others from being followed.
    fn report_defects(&mut self, view: &View) {
        let defects: Vec<_> = view.defects().cloned().collect();
        for defect in defects.iter().filter(|defect| !self.defects.contains(defect)) {
            let fields = map! { "object" => defect.object.to_string(), "field" => defect.path.to_field_path() };
            log::warn("object cannot work and is left out", fields);
        }
        self.defects = defects;
    }
}

impl Cache {
    /// Applies the pending watch events, and returns whether anything changed.
    fn catch_up(&mut self) -> bool {
        let mut changed = false;
        for event in self.watch.events.try_iter() {
            match event {
                Event::Health(health) if health == self.health => continue,
                Event::Health(health) => self.health = health,
                Event::All(all) => self.objects = Some(all.into_iter().map(|it| (ObjectKey::of(&it), it)).collect()),
                Event::Stored(object) => {
                    _ = self.objects.get_or_insert_default().insert(ObjectKey::of(&object), object)
                }
                Event::Deleted(object) => _ = self.objects.get_or_insert_default().remove(&ObjectKey::of(&object)),
            }
            changed = true;
        }
        changed
    }
}
