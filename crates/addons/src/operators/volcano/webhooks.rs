//! Volcano's webhooks (pkg/webhooks/admission).

use podfate_admission::webhook::typed::first_difference;
use podfate_cluster::Lookup;
use podfate_data::{Pointer, Value, resources};
use podfate_registry::names::Syntax;

use super::{JOBS, Minimums};
use crate::operators::overlay::{respell_amounts, without};
use crate::operators::{Hook, Review, Wording, replicas};
use crate::schedulers::volcano::{QUEUE, SCHEDULER, namespace_queue};

const GROUPS: &[(&str, &str)] = &[("scheduling.volcano.sh", "PodGroup")];
const QUEUES: &[(&str, &str)] = &[("scheduling.volcano.sh", "Queue")];
const PODS: &[(&str, &str)] = &[("", "Pod")];

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("mutatejob.volcano.sh", "/jobs/mutate", JOBS, default_job),
    Hook::defaulting("mutatepodgroup.volcano.sh", "/podgroups/mutate", GROUPS, default_group),
    Hook::defaulting("mutatequeue.volcano.sh", "/queues/mutate", QUEUES, default_queue),
    Hook::validating("validatejob.volcano.sh", "/jobs/validate", JOBS, Wording::Joined, validate_job).in_part(),
    Hook::validating("validatepod.volcano.sh", "/pods/validate", PODS, Wording::Joined, validate_pod),
    Hook::validating("validatepodgroup.volcano.sh", "/podgroups/validate", GROUPS, Wording::Joined, validate_group),
    Hook::validating("validatequeue.volcano.sh", "/queues/validate", QUEUES, Wording::Aggregate, validate_queue)
        .in_part(),
];

const PLUGINS: [&str; 8] = ["env", "hcclrank", "mpi", "pytorch", "ray", "ssh", "svc", "tensorflow"];
const EVENTS: [&str; 8] =
    ["*", "JobUpdated", "PodEvicted", "PodFailed", "PodPending", "TaskCompleted", "TaskFailed", "Unknown"];
const ACTIONS: [&str; 8] = [
    "AbortJob",
    "CompleteJob",
    "RestartJob",
    "RestartPartition",
    "RestartPod",
    "RestartTask",
    "ResumeJob",
    "TerminateJob",
];

fn default_job(_: &mut Review, job: &mut Value) {
    respell_amounts(job);
    let minimums = Minimums::of(job);
    let spec = job.entry("spec");
    spec.set_default("queue", "default");
    spec.set_default("schedulerName", SCHEDULER);
    spec.set_default("maxRetry", 3);
    if spec["minAvailable"].int() == 0 {
        spec.set("minAvailable", minimums.job);
    }
    for (task, (name, least, _)) in spec.items_of_mut("tasks").iter_mut().zip(minimums.tasks) {
        let partitions = &task["partitionPolicy"];
        let by_partitions = partitions["minPartitions"].int().saturating_mul(partitions["partitionSize"].int());
        task.set_default("minAvailable", if by_partitions > 0 { by_partitions } else { least });
        task.set_default("name", name);
        task.set_default("maxRetry", 3);
        if task["template"]["spec"]["hostNetwork"].is_true() {
            task.entry("template").entry("spec").set_default("dnsPolicy", "ClusterFirstWithHostNet");
        }
    }
    for (plugin, needed) in [("mpi", "ssh"), ("mpi", "svc"), ("pytorch", "svc"), ("ray", "svc"), ("tensorflow", "svc")]
    {
        if spec["plugins"].has(plugin) {
            spec.entry("plugins").set_default(needed, Vec::<Value>::new());
        }
    }
}

fn default_group(review: &mut Review, group: &mut Value) {
    if let Some(queue) =
        namespace_queue(review.cluster, group.namespace()).filter(|_| group["spec"]["queue"] == "default")
    {
        group.entry("spec").set("queue", queue);
    }
}

fn default_queue(_: &mut Review, queue: &mut Value) {
    queue.entry("spec").set_default("reclaimable", true);
    queue.entry("spec").set_default("weight", 1);
}

/// The state of the queue `name`; `Err` with the lister's message if there is none. One that is not known is left to
/// the scheduler's model.
fn state(review: &Review, name: &str) -> Result<String, String> {
    match review.cluster.get(&QUEUE, "", name) {
        Lookup::Present(queue) => Ok(queue["status"]["state"].as_str().unwrap_or("Open").into()),
        Lookup::Absent if name != "default" => Err(format!("queue.scheduling.volcano.sh \"{name}\" not found")),
        _ => Ok("Open".into()),
    }
}

fn validate_job(review: &mut Review, job: &Value) {
    let (spec, name) = (&job["spec"], job.name());
    let tasks = spec["tasks"].items();
    let total = tasks.iter().map(replicas).fold(0, i64::saturating_add);
    if let Some(old) = review.old {
        return validate_update(review, spec, &old["spec"], total);
    }
    if tasks.is_empty() {
        review.refuse("spec.tasks", "No task specified in job spec");
        return;
    }
    let mut arguments = spec["plugins"]["mpi"].strs();
    let master = arguments.find_map(|argument| argument.strip_prefix("--master=")).unwrap_or("master");
    if spec["plugins"].has("mpi") && tasks.iter().all(|task| task["name"] != master) {
        review.refuse("spec.plugins.mpi", "The specified mpi master task was not found");
        return;
    }
    for (index, task) in tasks.iter().enumerate() {
        let (own, field) = (task["name"].str(), format!("spec.tasks[{index}]"));
        if task["minAvailable"].int() > replicas(task) {
            let message = format!("'minAvailable' is greater than 'replicas' in task: {own}, job: {name};");
            review.refuse(&format!("{field}.minAvailable"), message);
        }
        if tasks[..index].iter().any(|other| other["name"] == own) {
            review.refuse(&format!("{field}.name"), format!("duplicated task name {own};"));
        }
        validate_policies(review, &format!("{field}.policies"), &task["policies"]);
        let pod = format!("{name}-{own}-{index}");
        let faults = Syntax::QualifiedName.faults(&pod, review.cluster.release()).join(" ");
        if !faults.is_empty() {
            review.refuse(&format!("{field}.name"), format!("create pod with name {pod} validate failed [{faults}];"));
        }
        if task.has("partitionPolicy") || !matches!(task["topologyPolicy"].str(), "" | "none") {
            review.depends_on(&field, "Volcano", "its checks of partitions and NUMA topology");
        }
    }
    if spec["minAvailable"].int() > total {
        review.refuse("spec.minAvailable", "job 'minAvailable' should not be greater than total replicas in tasks;");
    }
    validate_policies(review, "spec.policies", &spec["policies"]);
    for (plugin, _) in spec["plugins"].entries().iter().filter(|(plugin, _)| !PLUGINS.contains(&plugin.as_str())) {
        review
            .refuse("spec.plugins", format!("unable to find job plugin: {plugin};"))
            .at(Pointer::new("/spec/plugins").key(plugin));
    }
    validate_volumes(review, spec["volumes"].items());
    let queue = spec["queue"].as_str().unwrap_or("default");
    let children = review.cluster.all(&QUEUE).iter().filter(|other| other["spec"]["parent"] == queue).count();
    let fault = match state(review, queue) {
        Err(why) => Some(format!("unable to find job queue: {why};")),
        Ok(state) if state != "Open" => {
            Some(format!("can only submit job to queue with state `Open`, queue `{queue}` status is `{state}`;"))
        }
        _ if queue == "root" => Some("can not submit job to root queue;".into()),
        _ => (children > 0)
            .then(|| format!("can only submit job to leaf queue, queue `{queue}` has {children} child queues;")),
    };
    fault.into_iter().for_each(|message| _ = review.refuse("spec.queue", message));
    if !is_acyclic(tasks) {
        let message = "job has dependencies between tasks, but doesn't form a directed acyclic graph(DAG);";
        review.refuse("spec.tasks", message);
    }
}

fn is_acyclic(tasks: &[Value]) -> bool {
    let (mut open, mut done) = (Vec::from_iter(tasks), std::collections::BTreeSet::new());
    loop {
        let before = open.len();
        open.retain(|task| {
            let is_ready = task["dependsOn"]["name"].strs().all(|name| done.contains(name));
            done.extend(is_ready.then_some(task["name"].str()));
            !is_ready
        });
        if open.is_empty() || open.len() == before {
            return open.is_empty();
        }
    }
}

fn validate_policies(review: &mut Review, field: &str, policies: &Value) {
    let mut seen = Vec::new();
    let fault = policies.items().iter().find_map(|policy| {
        let mut events =
            Vec::from_iter(policy["events"].strs().chain(policy["event"].as_str()).filter(|it| !it.is_empty()));
        events.sort_unstable();
        events.dedup();
        let (action, repeated) = (policy["action"].str(), events.iter().find(|event| seen.contains(*event)).copied());
        seen.extend(events.iter().copied());
        Some(match (events.iter().find(|event| !EVENTS.contains(event)), policy["exitCode"].as_int()) {
            (_, Some(_)) if !events.is_empty() => "must not specify event and exitCode simultaneously".into(),
            (_, Some(code)) => (code == 0).then_some("0 is not a valid error code")?.into(),
            _ if events.is_empty() => "either event and exitCode should be specified".into(),
            (Some(event), _) => format!("{field}: Invalid value: \"{event}\": invalid policy event"),
            _ if !ACTIONS.contains(&action) => format!("{field}: Invalid value: \"{action}\": invalid policy action"),
            _ => format!("duplicate event {}  across different policy", repeated?),
        })
    });
    let has_more =
        || (seen.contains(&"*") && seen.len() > 1).then(|| "if there's * here, no other policy should be here".into());
    fault.or_else(has_more).into_iter().for_each(|message: String| _ = review.refuse(field, message));
}

fn validate_volumes(review: &mut Review, volumes: &[Value]) {
    for (index, volume) in volumes.iter().enumerate() {
        let path = volume["mountPath"].str();
        let message = match (volume.has("volumeClaim"), !volume["volumeClaimName"].is_empty()) {
            _ if path.is_empty() => "mountPath is required;".into(),
            _ if volumes[..index].iter().any(|it| it["mountPath"] == path) => format!("duplicated mountPath: {path};"),
            (false, false) => "either VolumeClaim or VolumeClaimName must be specified;".into(),
            (true, true) => {
                "conflict: If you want to use an existing PVC, just specify VolumeClaimName.If you want to \
                             create a new PVC, you do not need to specify VolumeClaimName"
                    .into()
            }
            _ => continue,
        };
        review.refuse(&format!("spec.volumes[{index}]"), message);
        return;
    }
}

fn validate_update(review: &mut Review, spec: &Value, old: &Value, total: i64) {
    let fixed = |spec: &Value| {
        let mut spec = without(spec, &["minAvailable", "priorityClassName"]);
        spec.items_of_mut("tasks").iter_mut().for_each(|task| *task = without(task, &["minAvailable", "replicas"]));
        let own = spec.items_of_mut("volumes").iter_mut().filter(|volume| volume.has("volumeClaim"));
        own.for_each(|volume| _ = volume.remove("volumeClaimName"));
        spec
    };
    // The earlier manifest may lack the defaults.
    let [new, former] = [spec, old].map(|spec| {
        let mut job = podfate_data::map! { "spec" => spec };
        default_job(review, &mut job);
        fixed(&job["spec"])
    });
    if let Some(task) = spec["tasks"].items().iter().find(|task| task["minAvailable"].int() > replicas(task)) {
        review.refuse("spec.tasks", format!("'minAvailable' must be <= 'replicas' in task: {}", task["name"].str()));
    } else if spec["minAvailable"].int() > total {
        review.refuse("spec.minAvailable", "job 'minAvailable' must not be greater than total replicas");
    } else if spec["tasks"].items().len() != old["tasks"].items().len() {
        review.refuse("spec.tasks", "job updates may not add or remove tasks");
    } else if let Some(path) = first_difference(&new, &podfate_cluster::redaction::filled(&former, &new)) {
        let message = "job updates may not change fields other than `minAvailable`, `tasks[*].replicas under spec` and \
                       `PriorityClassName`";
        review.refuse("spec", message).at(Pointer::new("/spec").join(&path));
    }
}

fn validate_pod(review: &mut Review, pod: &Value) {
    let budgets = ["volcano.sh/jdb-min-available", "volcano.sh/jdb-max-unavailable"];
    if pod["spec"]["schedulerName"] == SCHEDULER && budgets.iter().any(|key| pod.annotations().has(key)) {
        review.depends_on("metadata.annotations", "Volcano", "its checks of a disruption budget");
    }
}

fn validate_group(review: &mut Review, group: &Value) {
    let queue = group["spec"]["queue"].str();
    let message = match state(review, queue) {
        _ if queue.is_empty() || review.old.is_some() => return,
        Err(why) => format!("unable to find queue: {why}"),
        Ok(state) if state == "Open" => return,
        Ok(state) => {
            format!("can only submit PodGroup to queue with state `Open`, queue `{queue}` status is `{state}`.")
        }
    };
    review.refuse("spec.queue", message);
}

fn validate_queue(review: &mut Review, queue: &Value) {
    let spec = &queue["spec"];
    let [capability, deserved, guarantee] =
        [&spec["capability"], &spec["deserved"], &spec["guarantee"]["resource"]].map(resources::list);
    for (resource, least) in &guarantee {
        let field = format!("requestBody.spec.deserved.{resource}");
        let (shown, detail) = match deserved.get(resource) {
            Some(amount) if amount >= least => continue,
            Some(amount) => {
                (amount.to_string(), format!("deserved[{resource}]={amount} must be >= guarantee[{resource}]={least}"))
            }
            None => ("<nil>".into(), format!("deserved[{resource}] must be >= guarantee[{resource}]={least}")),
        };
        review.invalid(&field, shown, detail).at("/spec/guarantee");
    }
    let is_odd = [&capability, &deserved, &guarantee].iter().any(|amounts| amounts.values().any(|it| it.is_negative()))
        || deserved.iter().any(|(resource, amount)| capability.get(resource).is_some_and(|most| most < amount));
    if is_odd || !matches!(spec["parent"].str(), "" | "root") || queue.annotations().has("volcano.sh/hierarchy") {
        review.depends_on("spec", "Volcano", "its checks of a queue's amounts against each other and its parent's");
    }
}
