//! Volcano's Job (volcano.sh/volcano v1.15: pkg/controllers/job). Its queue is in `schedulers/volcano.rs`.

mod queues;
mod webhooks;

use podfate_cluster::{Cluster, generated};
use podfate_data::{Text, Value, map};
use podfate_workload::child::set_annotation;
use podfate_workload::{Child, Reconciled, template};

use super::children::{headless_service, named, unless_present};
use super::{Operator, copies, labelled, part, replicas, set_labels, stand_ins};
use crate::schedulers::volcano_job::Minimums;

pub(super) const OPERATOR: Operator = Operator {
    kinds: JOBS,
    judges: webhooks::QUEUES,
    reconcile: |context, job, _| reconcile(context.cluster, job),
    webhooks: webhooks::ALL,
    marks: &["volcano", "admission-service"],
    ..Operator::BARE
};

const JOBS: &[(&str, &str)] = &[("batch.volcano.sh", "Job")];
const CREATOR: &str = "system:serviceaccount:volcano-system:volcano-controllers";

fn reconcile(cluster: &Cluster, job: &Value) -> Reconciled {
    let (spec, minimums) = (&job["spec"], Minimums::of(job));
    let task =
        |child: &Child| minimums.tasks.get(part(child).parse::<usize>().unwrap_or(0)).cloned().unwrap_or_default();
    let (companions, claims) = companions(cluster, job);
    let is_elastic = minimums.tasks.iter().any(|(_, least, replicas)| least < replicas) || !minimums.bind_tasks();
    let complete = |child: &mut Child, index: i64| {
        let (name, ..) = task(child);
        let (pod, queue) = (&mut child.object, spec["queue"].as_str().unwrap_or("default"));
        let pod_name = format!("{}-{name}-{index}", job.name());
        pod.entry("metadata").remove("generateName");
        pod.entry("metadata").set("name", pod_name.as_str());
        let labels = [
            ("job-name", job.name()),
            ("job-namespace", job.namespace()),
            ("queue-name", queue),
            ("task-index", &index.to_string()),
            ("task-spec", &name),
        ];
        set_labels(pod, "volcano.sh", &labels);
        set_annotation(pod, "scheduling.k8s.io/group-name", format!("{}-{}", job.name(), job["metadata"]["uid"].str()));
        let target = pod.entry("spec");
        target.set_default("schedulerName", spec["schedulerName"].as_str().unwrap_or("volcano"));
        spec.get("priorityClassName").into_iter().for_each(|class| target.set_default("priorityClassName", class));
        if spec["plugins"].has("svc") {
            target.set_default("hostname", pod_name);
            target.set_default("subdomain", job.name());
        }
        for (index, (claim, path)) in claims.iter().enumerate() {
            let name = format!("job-volume-{index}");
            let mount = map! { "mountPath" => path, "name" => name.as_str() };
            target.items_of_mut("containers").iter_mut().for_each(|it| it.entry("volumeMounts").push(&mount));
            target
                .entry("volumes")
                .push(map! { "name" => name, "persistentVolumeClaim" => map! { "claimName" => claim.as_str() } });
        }
        if !spec["plugins"].is_empty() {
            podfate_data::pod::each_container_mut(target, stand_ins::variables);
        }
        child.min_available = is_elastic.then_some(minimums.job.max(1));
    };
    let pods = template::pods(job, "/spec/tasks/*/template", CREATOR, replicas);
    let mut reconciled = Reconciled { pod_labels: labelled("volcano.sh/job-name", job), ..pods.into() };
    copies::number(&mut reconciled, &["volcano.sh/task-index"], |child| child.count, complete);

    // The pods of one task cannot stand in for another's minimum, so the minimums are first placed alone.
    if is_elastic && minimums.bind_tasks() && minimums.tasks.len() > 1 {
        let needed = |child: &Child| {
            let index = child.object.labels()["volcano.sh/task-index"].str().parse::<i64>().unwrap_or(0);
            let count = child.count.min(task(child).1 - index);
            (count > 0).then(|| Child { count, min_available: None, stages: vec![0], ..child.clone() })
        };
        let gang = Vec::from_iter(reconciled.children.iter().filter_map(needed));
        reconciled.children.iter_mut().for_each(|child| child.stages = vec![1]);
        reconciled.children.splice(..0, gang);
    }
    reconciled.children.splice(..0, companions);
    reconciled
}

/// The claims and the plugins' objects that the controller creates, and each claim that the pods mount with its path.
fn companions(cluster: &Cluster, job: &Value) -> (Vec<Child>, Vec<(String, Text)>) {
    let (spec, name, mut objects, mut claims) = (&job["spec"], job.name(), Vec::new(), Vec::<(String, Text)>::new());
    for (index, volume) in spec["volumes"].items().iter().enumerate() {
        let mut claim = volume["volumeClaimName"].str().to_owned();
        if claim.is_empty() {
            claim = format!("{name}-pvc-{}", generated::suffix(&[name, &index.to_string()], 12));
            let object = named("PersistentVolumeClaim", &claim, job, &map! { "spec" => &volume["volumeClaim"] });
            let child = unless_present(cluster, object, CREATOR, "/spec/volumes");
            objects.extend(child.map(|child| child.taking("/spec", &format!("/spec/volumes/{index}/volumeClaim"))));
        }
        if claims.iter().all(|(known, _)| *known != claim) {
            claims.push((claim, volume["mountPath"].text()));
        }
    }
    let selector = map! { "volcano.sh/job-name" => name, "volcano.sh/job-namespace" => job.namespace() };
    let of_plugins = [
        ("ssh", named("Secret", &format!("{name}-ssh"), job, Value::null())),
        ("svc", named("ConfigMap", &format!("{name}-svc"), job, Value::null())),
        ("svc", headless_service(name, job, selector)),
    ];
    let used = of_plugins.into_iter().filter(|(plugin, _)| spec["plugins"].has(plugin));
    objects.extend(used.filter_map(|(_, object)| unless_present(cluster, object, CREATOR, "/spec/plugins")));
    (objects, claims)
}
