//! Where one result of `podfate check -o json` differs from what a real control plane did.
//!
//! Only what a control plane picks at random, and error text that comes from Go's libraries, is left out.

mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use podfate_data::{Map, Pointer, Value};

pub use self::words::without_values;
use self::words::{comparable, without_minute, without_pod_name, without_quoted_hash, without_random};

const GENERATED_LABELS: [&str; 2] = ["pod-template-hash", "controller-revision-hash"];
const GENERATED_METADATA: [&str; 4] = ["uid", "resourceVersion", "creationTimestamp", "managedFields"];
/// What the API server's allocators give a Service.
const ALLOCATED: [&str; 5] = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort"];

/// The part of an answer that differs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Aspect {
    /// The status code, or the verdict and exit code that follow from it.
    Verdict,
    /// The causes or the message of a refusal.
    Reason,
    /// What was stored, or who asked for it.
    Object,
    /// The `Warning` headers.
    Warnings,
    /// The nodes that fit, or the scheduler's message.
    Placement,
    /// The pods that are evicted to make room.
    Victims,
    /// How many pods are admitted and placed.
    Replicas,
    /// Whether a queue admits it, to which flavors, and whom it evicts.
    Queue,
}

/// One disagreement.
#[derive(Clone, Debug)]
pub struct Difference {
    /// What it is about.
    pub aspect: Aspect,
    /// The causes, warnings or fields that only one side has. Differences with the same gist are grouped.
    pub gist: Vec<String>,
    /// What the control plane did.
    pub real: String,
    /// What podfate says.
    pub ours: String,
}

impl Difference {
    /// A difference that has no finer gist than its two sides.
    pub fn new(aspect: Aspect, real: impl fmt::Display, ours: impl fmt::Display) -> Difference {
        let (real, ours) = (real.to_string(), ours.to_string());
        Difference { aspect, gist: vec![format!("real {real}, podfate {ours}")], real, ours }
    }

    /// podfate ended with an error where the control plane gave an answer.
    pub fn no_report(real: &Value, error: &anyhow::Error) -> Difference {
        Difference::new(Aspect::Verdict, &real["code"], format!("has no report: {error:#}"))
    }

    fn about(self, gist: Vec<String>) -> Difference {
        if gist.is_empty() { self } else { Difference { gist, ..self } }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let aspect = format!("{:?}", self.aspect).to_lowercase();
        write!(formatter, "[{aspect}]\n    real    {:.1500}\n    podfate {:.1500}", self.real, self.ours)
    }
}

/// Who sent a request. A controller generates names and hashes, which are not compared.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    User,
    Controller,
}

/// Compares a row of a recording with one of a report's `results`. There is at most one difference for each aspect.
pub fn differences(real: &Value, result: &Value, exit_code: u8) -> Vec<Difference> {
    let mut found = request(real, &result["requests"][0], Author::User);
    if real.get("pod").is_some() && found.iter().all(|difference| difference.aspect != Aspect::Verdict) {
        let is_pod_creation = |later: &&Value| later["kind"] == "Pod" && later["operation"] == "CREATE";
        match (real.has("pod"), result["requests"].items().iter().skip(1).find(is_pod_creation)) {
            (true, Some(pod)) => found.extend(request(&real["pod"], pod, Author::Controller)),
            (true, None) => found.push(Difference::new(Aspect::Verdict, "asks for a pod", "asks for none")),
            (false, Some(_)) => found.push(Difference::new(Aspect::Verdict, "asks for no pod", "asks for one")),
            (false, None) => {}
        }
    }
    if real.has("intermediate") {
        found.extend(intermediate(&real["intermediate"], &result["requests"][1]));
    }
    found.extend(placement(&real["placement"], &result["placement"]));
    found.extend(victims(real, &result["placement"]["victims"]));
    found.extend(replicas(&real["replicas"], &result["replicas"]));
    found.extend(real.get("queue").and_then(|real| queue(real, &result["queue"])));
    let all = conclusion(real, result, exit_code).into_iter().chain(found);
    all.map(|difference| (difference.aspect, difference)).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// Compares the user's own request alone, for a workload whose pods the server was not asked about.
pub fn first_request(real: &Value, result: &Value) -> Vec<Difference> {
    request(real, &result["requests"][0], Author::User)
}

/// Compares a row of a recording with what a control plane answers to the same case now.
pub fn drift(recorded: &Value, live: &Value) -> Vec<Difference> {
    let mut found = request(recorded, live, Author::User);
    found.extend(intermediate(&recorded["intermediate"], &live["intermediate"]));
    found.extend(request(&recorded["pod"], &live["pod"], Author::Controller));
    found.extend(request(&recorded["laterUpdate"], &live["laterUpdate"], Author::User));
    found.extend(placement(&recorded["placement"], &live["placement"]));
    found.extend(victims(recorded, &live["victims"]));
    found.extend(replicas(&recorded["replicas"], &live["replicas"]));
    found
}

/// The name of a refused ReplicaSet or Job ends in a hash or in the minute, wherever the refusal repeats it.
fn intermediate(real: &Value, ours: &Value) -> Vec<Difference> {
    let without_suffix = |answer: &Value| {
        let name = answer["status"]["message"].str().split('"').nth(1).unwrap_or_default();
        match name.rsplit_once('-') {
            Some((owner, _)) => masked(answer, &|text| text.replace(name, &format!("{owner}-*"))),
            None => answer.clone(),
        }
    };
    request(&without_suffix(real), &without_suffix(ours), Author::Controller)
}

fn request(real: &Value, ours: &Value, author: Author) -> Vec<Difference> {
    let (real_status, our_status) = (&real["status"], &ours["status"]);
    let refusals = |aspect| {
        let told =
            |side: &Value| format!("{} {}", side["code"], side["status"]["message"].as_str().unwrap_or("admitted"));
        Difference::new(aspect, told(real), told(ours)).about(one_sided(&reasons(real_status), &reasons(our_status)))
    };
    if real["code"] != ours["code"] {
        return vec![refusals(Aspect::Verdict)];
    }
    let mut found = Vec::new();
    if !real.has("status") {
        let (real, ours) = (content(&real["object"], author), content(&ours["object"], author));
        found.extend(first_difference(&real, &ours, &mut Vec::new()));
    } else if reason(real_status, author) != reason(our_status, author) {
        found.push(refusals(Aspect::Reason));
    }
    if let Some(warnings) = real.get("warnings") {
        found.extend(warning_difference(warnings, &ours["warnings"]));
    }
    if real.get("user").is_some_and(|user| *user != ours["user"]) {
        found.push(Difference::new(Aspect::Object, format!("asked by {}", real["user"]), &ours["user"]));
    }
    found
}

fn causes(status: &Value) -> impl Iterator<Item = &Value> {
    status["details"]["causes"].items().iter().filter(|cause| !cause["field"].is_empty())
}

/// The field, reason and message of each cause; or, if there is none, the status message alone. Causes are a set, since
/// the API server ranges over Go maps to find them.
fn reason(status: &Value, author: Author) -> BTreeSet<(&str, Option<&str>, String)> {
    let generated = author == Author::Controller;
    let mut parts = BTreeSet::new();
    for cause in causes(status) {
        let message = cause["message"].str();
        let message = if generated { without_quoted_hash(message) } else { message.into() };
        parts.insert((cause["field"].str(), cause["reason"].as_str(), comparable(&message)));
    }
    if parts.is_empty() {
        let message = status["message"].str();
        parts.insert(("", None, comparable(&if generated { without_pod_name(message) } else { message.into() })));
    }
    parts
}

/// A line for each cause of a refusal, or its message.
fn reasons(status: &Value) -> Vec<String> {
    let lines: Vec<_> =
        causes(status).map(|cause| format!("{}: {}", cause["field"].str(), cause["message"].str())).collect();
    if lines.is_empty() { status["message"].as_str().map(str::to_owned).into_iter().collect() } else { lines }
}

/// The lines that only one side has, each marked with its side.
fn one_sided(real: &[String], ours: &[String]) -> Vec<String> {
    let only = |side: &str, these: &[String], those: &[String]| {
        let known: BTreeSet<_> = those.iter().map(|line| comparable(line)).collect();
        let unmatched = these.iter().filter(|line| !known.contains(&comparable(line)));
        unmatched.map(|line| format!("only {side}: {line}")).collect::<Vec<_>>()
    };
    [only("real", real, ours), only("podfate", ours, real)].concat()
}

fn warning_difference(real: &Value, ours: &Value) -> Option<Difference> {
    let sorted = |warnings: &Value| {
        let mut sorted: Vec<_> = warnings.strs().map(comparable).collect();
        sorted.sort();
        sorted
    };
    let lines = |warnings: &Value| warnings.strs().map(str::to_owned).collect::<Vec<_>>();
    (real != ours && sorted(real) != sorted(ours))
        .then(|| Difference::new(Aspect::Warnings, real, ours).about(one_sided(&lines(real), &lines(ours))))
}

/// The stored object, less its status and the metadata that the API server generates.
fn content(object: &Value, author: Author) -> Value {
    let mut content = object.clone();
    content.remove("status");
    for field in GENERATED_METADATA {
        content.entry("metadata").remove(field);
    }
    if author == Author::Controller || object["metadata"].has("generateName") {
        content.entry("metadata").remove("name");
    }
    // Kueue hashes a pod as Go serializes it.
    if let Some(hash) = Pointer::new("/metadata/annotations").key("kueue.x-k8s.io/role-hash").find_mut(&mut content) {
        *hash = "*".into();
    }
    match object["kind"].str() {
        "Pod" => content.set("qosClass", &object["status"]["qosClass"]),
        "Service" => without_allocated(content.entry("spec")),
        _ => {}
    }
    if author == Author::User {
        return masked(&content, &|text| without_random(text).into_owned());
    }
    content.entry("metadata").remove("generateName");
    content.entry("metadata").remove("ownerReferences");
    for label in GENERATED_LABELS {
        if let Some(hash) = content.entry("metadata").entry("labels").get_mut(label) {
            *hash = "*".into();
        }
    }
    masked(&content, &|text| without_minute(&without_random(text)).into_owned())
}

fn without_allocated(service_spec: &mut Value) {
    for field in ALLOCATED {
        service_spec.remove(field);
    }
    for port in service_spec.items_of_mut("ports") {
        port.remove("nodePort");
    }
}

fn masked(value: &Value, mask: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::Str(text) if text.contains('-') => mask(text).into(),
        Value::List(items) => items.iter().map(|item| masked(item, mask)).collect(),
        Value::Map(map) => {
            map.entries().iter().map(|(key, item)| (mask(key), masked(item, mask))).collect::<Map>().into()
        }
        _ => value.clone(),
    }
}

/// A null field and an absent one are the same.
fn first_difference(real: &Value, ours: &Value, path: &mut Vec<String>) -> Option<Difference> {
    if real == ours {
        return None;
    }
    let mut descend = |token: String, real, ours| {
        path.push(token);
        let found = first_difference(real, ours, path);
        path.pop();
        found
    };
    match (real, ours) {
        (Value::Map(a), Value::Map(b)) => {
            let keys: BTreeSet<&str> = a.entries().iter().chain(b.entries()).map(|(key, _)| key.as_str()).collect();
            // Storage is protobuf, from which an empty list that Go always writes comes back as null.
            let is_lost = |key| real.get(key).is_some_and(Value::is_null) && ours[key].as_list() == Some(&[]);
            keys.into_iter()
                .filter(|key| !is_lost(*key))
                .find_map(|key| descend(key.to_owned(), &real[key], &ours[key]))
        }
        (Value::List(a), Value::List(b)) if a.len() == b.len() => {
            (0..a.len()).find_map(|index| descend(index.to_string(), &real[index], &ours[index]))
        }
        _ => {
            let at = path.iter().fold(Pointer::default(), |at, token| at.key(token)).to_field_path();
            let gist = format!("{at}: real {}, podfate {}", real.type_name(), ours.type_name());
            Some(Difference::new(Aspect::Object, format!("{at}: {real}"), format!("{at}: {ours}")).about(vec![gist]))
        }
    }
}

fn placement(real: &Value, ours: &Value) -> Option<Difference> {
    if real.is_empty() {
        return None;
    }
    let mut nodes: Vec<&str> = ours["nodes"].strs().collect();
    nodes.sort_unstable();
    let same_nodes = ours.has("nodes") && real["nodes"].strs().eq(nodes);
    let same_message = is_untried(real) || comparable(real["message"].str()) == comparable(ours["message"].str());
    (!same_nodes || !same_message).then(|| Difference::new(Aspect::Placement, real, ours))
}

/// Whether the scheduler never tried the pod, as when its resource claim is missing.
fn is_untried(placement: &Value) -> bool {
    placement.has("nodes") && placement["nodes"].is_empty() && !placement.has("message")
}

/// Only a recording with preemption on has `victims`, and it names them without their namespace.
fn victims(real: &Value, ours: &Value) -> Option<Difference> {
    let real = real.get("victims").filter(|_| real.has("placement"))?;
    let mut names: Vec<&str> = ours.strs().filter_map(|victim| victim.rsplit('/').next()).collect();
    names.sort_unstable();
    (!real.strs().eq(names)).then(|| Difference::new(Aspect::Victims, real, ours))
}

fn replicas(real: &Value, ours: &Value) -> Option<Difference> {
    let differs = real.entries().iter().any(|(count, value)| ours[count.as_str()] != *value);
    differs.then(|| Difference::new(Aspect::Replicas, real, ours))
}

/// Kueue's message is not compared, since it names just one cause, picked from a Go map. The recording names victims
/// without their namespace.
fn queue(real: &Value, ours: &Value) -> Option<Difference> {
    let mut fields = ["clusterQueue", "admitted", "flavors", "count"].into_iter();
    let victims = ours["preempts"].strs().filter_map(|victim| victim.rsplit('/').next());
    let is_same = fields.all(|field| real[field] == ours[field]) && real["preempts"].strs().eq(victims);
    (!is_same).then(|| Difference::new(Aspect::Queue, real, ours))
}

/// Whether a controller's request was refused. A recording that merely has no pod proves nothing.
fn controller_is_refused(real: &Value) -> bool {
    real["pod"].has("status") || real["intermediate"].has("status")
}

/// The verdict and the exit code follow from the requests. Recordings say nothing of what happens on a node.
fn conclusion(real: &Value, result: &Value, exit_code: u8) -> Option<Difference> {
    let (verdict, placement) = (result["verdict"].str(), &real["placement"]);
    let last = if real.has("pod") { &real["pod"] } else { real };
    let (expected, is_right) = if last.has("status")
        || controller_is_refused(real)
        || controller_is_refused(&real["companion"])
    {
        ("denied", verdict == "denied")
    } else if let Some(queue) = real.get("queue") {
        let expected = if queue["admitted"].is_false() { "queued" } else { "passes" };
        (expected, verdict == expected)
    } else if let Some(counts) = real.get("replicas") {
        let [wanted, admitted, placed] = ["wanted", "admitted", "placed"].map(|count| counts[count].int());
        match (admitted < wanted, placed < admitted) {
            (true, true) => ("denied or unschedulable", matches!(verdict, "denied" | "unschedulable")),
            (true, false) => ("denied", verdict == "denied"),
            (false, true) => ("unschedulable", verdict == "unschedulable"),
            (false, false) => ("passes", verdict == "passes"),
        }
    } else if ["0/", "running "].iter().any(|start| placement["message"].str().starts_with(start))
        || is_untried(placement)
    {
        // Where preemption was off, the recording cannot show whether it would have made room.
        let evicts = !real.get("victims").unwrap_or(&result["placement"]["victims"]).is_empty();
        if evicts { ("passes", verdict == "passes") } else { ("unschedulable", verdict == "unschedulable") }
    } else if real["laterUpdate"].has("status") {
        ("frozen", verdict == "frozen")
    } else {
        let spec = &last["object"]["spec"];
        let is_foreign = spec.has("resourceClaims") && !real.has("placement")
            || spec.get("schedulerName").is_some_and(|name| *name != "default-scheduler");
        let has_no_pod = real.get("pod").is_some_and(Value::is_null);
        ("admitted", verdict != "frozen" && (has_no_pod || verdict != "denied" && (verdict != "unknown" || is_foreign)))
    };
    let expected_exit_code = match verdict {
        "passes" => 0,
        "unknown" => 3,
        _ => 1,
    };
    (!is_right || verdict.is_empty() || exit_code != expected_exit_code)
        .then(|| Difference::new(Aspect::Verdict, expected, format!("concludes {verdict}, with exit code {exit_code}")))
}

#[cfg(test)]
mod tests;
