//! Volcano's webhooks (pkg/webhooks/admission).

use podfate_admission::webhook::typed::first_difference;
use podfate_cluster::Lookup;
use podfate_data::go::Quoted;
use podfate_data::{Gvk, Pointer, Quantity, Value, map};
use podfate_registry::names::Syntax;

use super::{JOBS, Minimums, queues};
use crate::operators::lists::{each, stuck};
use crate::operators::overlay::{respell_amounts, without};
use crate::operators::{Hook, Review, Wording, replicas};
use crate::schedulers::volcano::{QUEUE, SCHEDULER};
use crate::schedulers::volcano_group::namespace_queue;

const GROUPS: &[(&str, &str)] = &[("scheduling.volcano.sh", "PodGroup")];
pub(super) const QUEUES: &[(&str, &str)] = &[("scheduling.volcano.sh", "Queue")];
const PODS: &[(&str, &str)] = &[("", "Pod")];

pub(super) const ALL: &[Hook] = &[
    Hook::defaulting("mutatejob.volcano.sh", "/jobs/mutate", JOBS, default_job),
    Hook::defaulting("mutatepodgroup.volcano.sh", "/podgroups/mutate", GROUPS, default_group),
    Hook::defaulting("mutatequeue.volcano.sh", "/queues/mutate", QUEUES, default_queue),
    Hook::validating("validatejob.volcano.sh", "/jobs/validate", JOBS, Wording::Joined, validate_job),
    Hook::validating("validatepod.volcano.sh", "/pods/validate", PODS, Wording::Joined, validate_pod),
    Hook::validating("validatepodgroup.volcano.sh", "/podgroups/validate", GROUPS, Wording::Joined, validate_group),
    Hook::validating("validatequeue.volcano.sh", "/queues/validate", QUEUES, Wording::Aggregate, queues::validate),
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
    validate_network(review, "spec", spec);
    for (field, task) in each("spec", spec, "tasks") {
        validate_partitions(review, &field, task, name);
        for count in ["minAvailable", "replicas"].into_iter().filter(|count| task[*count].int() < 0) {
            review
                .refuse(&format!("{field}.{count}"), format!("'{count}' must be >= 0 in task: {}", task["name"].str()));
        }
    }
    if spec["minAvailable"].int() < 0 {
        review.refuse("spec.minAvailable", "job 'minAvailable' must be >= 0");
    }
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
        validate_template(review, index, task);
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
    let graph = tasks.iter().map(|task| (task["name"].str(), task["dependsOn"]["name"].strs().collect()));
    if !stuck(graph.collect()).is_empty() {
        let message = "job has dependencies between tasks, but doesn't form a directed acyclic graph(DAG);";
        review.refuse("spec.tasks", message);
    }
}

/// What a task's partitions must add up to.
fn validate_partitions(review: &mut Review, field: &str, task: &Value, job: &str) {
    let Some(policy) = task.get("partitionPolicy") else { return };
    let [least, size, total] = ["minPartitions", "partitionSize", "totalPartitions"].map(|it| policy[it].int());
    let faults = [
        (total <= 0, "'TotalPartitions' must be greater than 0"),
        (size <= 0, "'PartitionSize' must be greater than 0"),
        (replicas(task) != total.saturating_mul(size), "'Replicas' are not equal to TotalPartitions*PartitionSize"),
        (
            least > 0 && task["minAvailable"].as_int().is_some_and(|given| given != least.saturating_mul(size)),
            "'MinAvailable' is not equal to MinPartitions*PartitionSize",
        ),
    ];
    let field = format!("{field}.partitionPolicy");
    if let Some((_, rule)) = faults.iter().find(|(is_broken, _)| *is_broken) {
        review.refuse(&field, format!("{rule} in task: {}, job: {job}", task["name"].str()));
    }
    validate_network(review, &field, policy);
}

fn validate_network(review: &mut Review, field: &str, holder: &Value) {
    let topology = &holder["networkTopology"];
    if topology.has("highestTierAllowed") && !topology["highestTierName"].is_empty() {
        let message = "must not specify 'highestTierAllowed' and 'highestTierName' in networkTopology simultaneously";
        review.refuse(&format!("{field}.networkTopology"), message);
    }
}

fn validate_template(review: &mut Review, index: usize, task: &Value) {
    let (field, spec) = (format!("spec.tasks[{index}].template"), &task["template"]["spec"]);
    // Any other task's template is judged as its pods.
    if replicas(task) == 0 {
        let (release, metadata) = (review.cluster.release(), map! { "name" => "task", "namespace" => "default" });
        let object = map! { "apiVersion" => "v1", "kind" => "PodTemplate", "metadata" => metadata, "template" => &task["template"] };
        let gvk = Gvk::of(&object);
        if let Ok(mut decoded) = podfate_schema::decode(object, &gvk, release) {
            podfate_registry::set_defaults(&gvk, &mut decoded.object, release);
            for cause in podfate_registry::validate(&gvk, &decoded.object, None, release).iter().map(|it| it.cause()) {
                review.refuse(&field, format!("spec.task[{index}].{}: {}.", cause.field, cause.message));
            }
        }
    }
    let has_whole_cpus = |container: &Value| {
        let side = if container["resources"]["requests"].is_empty() { "limits" } else { "requests" };
        Quantity::of(&container["resources"][side]["cpu"]).is_some_and(|it| !it.is_zero() && it.millis() % 1000 == 0)
    };
    let mut containers = spec["containers"].items().iter().chain(spec["initContainers"].items());
    if !matches!(task["topologyPolicy"].str(), "" | "none")
        && let Some(position) = containers.position(|container| !has_whole_cpus(container))
    {
        review
            .refuse(&field, format!("the cpu request isn't  an integer in spec.task[{index}] container[{position}]."));
    }
}

fn validate_policies(review: &mut Review, field: &str, policies: &Value) {
    let (mut seen, mut codes) = (Vec::new(), std::collections::BTreeSet::new());
    let fault = policies.items().iter().find_map(|policy| {
        let mut events =
            Vec::from_iter(policy["events"].strs().chain(policy["event"].as_str()).filter(|it| !it.is_empty()));
        events.sort_unstable();
        events.dedup();
        let (action, repeated) = (policy["action"].str(), events.iter().find(|event| seen.contains(*event)).copied());
        seen.extend(events.iter().copied());
        Some(match (events.iter().find(|event| !EVENTS.contains(event)), policy["exitCode"].as_int()) {
            (_, Some(_)) if !events.is_empty() => "must not specify event and exitCode simultaneously".into(),
            (_, Some(0)) => "0 is not a valid error code".into(),
            (_, Some(code)) => (!codes.insert(code)).then(|| format!("duplicate exitCode {code}"))?,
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
        let (path, claim) = (volume["mountPath"].str(), volume["volumeClaimName"].str());
        let message = match (volume.has("volumeClaim"), !claim.is_empty()) {
            _ if path.is_empty() => "mountPath is required;".into(),
            _ if volumes[..index].iter().any(|it| it["mountPath"] == path) => format!("duplicated mountPath: {path};"),
            (false, false) => "either VolumeClaim or VolumeClaimName must be specified;".into(),
            (true, true) => {
                "conflict: If you want to use an existing PVC, just specify VolumeClaimName.If you want to \
                             create a new PVC, you do not need to specify VolumeClaimName"
                    .into()
            }
            (false, true) if !Syntax::DnsSubdomain.accepts(claim) => {
                let faults = Syntax::DnsSubdomain.faults(claim, review.cluster.release()).join(" ");
                format!("invalid VolumeClaimName {claim} : [{faults}]")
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
        let mut job = map! { "spec" => spec };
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
    let given = Vec::from_iter(budgets.iter().filter_map(|key| Some((key, pod.annotations()[*key].as_str()?))));
    let fault = given.iter().find_map(|(key, text)| {
        let (is_valid, rule) = match text.parse::<i32>() {
            Ok(count) => (count > 0, "a positive integer"),
            Err(_) => (
                text.replace('%', "").parse::<i64>().is_ok_and(|share| (1..100).contains(&share)),
                "a valid percentage which between 1% ~ 99%",
            ),
        };
        (!is_valid).then(|| format!("invalid value <{}> for {key}, it must be {rule}", Quoted(text)))
    });
    let both = || {
        (given.len() > 1)
            .then(|| format!("not allow configure multiple annotations <[{}]> at same time", budgets.join(" ")))
    };
    if let Some(message) = fault.or_else(both).filter(|_| pod["spec"]["schedulerName"] == SCHEDULER) {
        review.refuse("metadata.annotations", message);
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
