//! What becomes of one workload when its object is sent again and its pods are made again.

use podfate_cluster::{NODE, User};
use podfate_data::pod::controller_of;
use podfate_data::{Text, Value};
use podfate_engine::fate::{Fate, Question};
use podfate_engine::{Engine, judge};
use podfate_finding::{Finding, Id, Phase, Severity, Verdict, some_of};

use super::itself;
use super::owners::Workload;
use crate::cluster_source::ClusterSource;
use crate::report::hide_read_values;

/// Judges workloads against one cluster.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub(super) source: &'a ClusterSource,
    pub(super) engine: &'a Engine,
    /// Whether a workload that asks for no pod must have room for one. It may be parked for want of room.
    pub(super) idle_needs_room: bool,
}

impl Judge<'_> {
    /// The fate, and the object that each of its findings is about. `add` may report more of the pods.
    pub(super) fn fate<'w>(&self, workload: &'w Workload, add: impl FnOnce(&mut Fate)) -> (Fate, Vec<&'w Value>) {
        let (source, engine) = (self.source, self.engine);
        let mut fate = self.of_pods(&workload.maker);
        (fate.gvk, fate.subject) = workload.owner.clone();
        outside_their_rules(engine, &workload.pods).for_each(|finding| fate.report(Phase::Scheduler, finding));
        add(&mut fate);
        let mut holders = Vec::new();
        for (level, object) in [&workload.maker].into_iter().chain(&workload.above).enumerate() {
            if object["kind"] != "Pod" {
                let controller = match controller_of(object).map(|owner| owner["kind"].str()) {
                    Some("Deployment") => Some(User::service_account("kube-system", "deployment-controller")),
                    Some("CronJob") => Some(User::service_account("kube-system", "cronjob-controller")),
                    _ => None,
                };
                let user = controller.as_ref().unwrap_or(&source.user);
                let requests = itself::follow(engine, object, user, controller.is_none(), &mut fate);
                // The maker's first request has only stood for the stored object.
                fate.requests.splice(..usize::from(level == 0).min(fate.requests.len()), requests);
            }
            holders.resize(fate.findings.len(), object);
        }
        source.waivers.look_at(&fate);
        hide_read_values(&mut fate);
        fate.findings.iter_mut().for_each(|finding| source.waivers.ignore(&fate.subject, finding));
        // The names of all fitting nodes would be most of the report, and `scan` does not ask for them.
        if fate.verdict() == Verdict::Passes {
            fate.placement = None;
        }
        (fate, holders)
    }

    fn of_pods(&self, maker: &Value) -> Fate {
        let follow = |object: &Value| judge(self.engine, Question { object, old: None, user: &self.source.user });
        // A controller refers to its owner by the uid, which an authored object lacks.
        let maker = &mut maker.clone();
        if maker["kind"] != "Pod" && maker["metadata"]["uid"].is_empty() {
            maker.entry("metadata").set("uid", "00000000-0000-4000-8000-000000000000");
        }
        let stored = follow(maker);
        let Some(woken) = woken(maker, &stored).filter(|_| stored.queue.is_none()) else { return stored };
        let mut fate = follow(&woken);
        let is_about_room =
            |id| matches!(id, Id::Unschedulable | Id::ReplicasDoNotFit | Id::QuotaExceeded | Id::QueueFull);
        let only_lacks_room = fate.verdict().is_failure()
            && fate.findings.iter().all(|finding| finding.severity != Severity::Error || is_about_room(finding.id));
        if only_lacks_room && !self.idle_needs_room {
            return stored;
        }
        let message = "it asks for no pod now, and is judged as if it were scaled up or resumed";
        fate.findings.push(Finding::note(Id::NoPod, message).by("podfate"));
        fate.wish = stored.wish;
        fate
    }
}

/// `maker` once it asks for pods, if its `fate` shows it to be at zero replicas, suspended or paused.
fn woken(maker: &Value, fate: &Fate) -> Option<Value> {
    let mut woken = maker.clone();
    let idle = fate.findings.iter().filter(|finding| finding.id == Id::NoPod && finding.place.object.is_none());
    for path in idle.map(|finding| &finding.place.path) {
        // The note on a group of pods points at the group.
        let Some(field) = path.find_mut(&mut woken) else { continue };
        match field {
            Value::Bool(true) => *field = false.into(),
            Value::Int(0) => *field = 1_i64.into(),
            _ if field["replicas"].as_int() == Some(0) => field.set("replicas", 1_i64),
            _ => {}
        }
    }
    (woken != *maker).then_some(woken)
}

fn outside_their_rules(engine: &Engine, pods: &[&Value]) -> impl Iterator<Item = Finding> {
    engine.options().expectations.iter().filter_map(move |rule| {
        let is_outside = |pod: &&&Value| {
            let node = || engine.get(&NODE, "", pod["spec"]["nodeName"].str()).present();
            rule.selects(pod) && node().is_some_and(|node| !rule.nodes.matches(node.labels()))
        };
        let named = |pod: &&Value| format!("{} on {}", pod.name(), pod["spec"]["nodeName"].str()).into();
        let outside: Vec<Text> = pods.iter().filter(is_outside).map(named).collect();
        let message = format!("pods run outside {} now: {}", rule.nodes, some_of(&outside));
        (!outside.is_empty()).then(|| {
            Finding::error(Id::Misplaced, message).by("running pods").help("Mend the cause, and then delete them.")
        })
    })
}
