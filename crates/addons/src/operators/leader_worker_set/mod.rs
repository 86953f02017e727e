//! LeaderWorkerSet v0.10.0 (sigs.k8s.io/lws: pkg/controllers/leaderworkerset_controller.go and pod_controller.go).

mod members;
mod webhooks;

use podfate_cluster::generated;
use podfate_data::{Pointer, Value, map};
use podfate_workload::child::{owned, set_annotation, set_label};
use podfate_workload::{Child, Context, Idle, Reconciled, Surge, share};

use super::{Operator, children, copies, labelled, replicas};

pub(super) const OPERATOR: Operator =
    Operator { kinds: KINDS, reconcile, webhooks: webhooks::ALL, marks: &["lws", "leaderworkerset"], ..Operator::BARE };

const KINDS: &[(&str, &str)] = &[("leaderworkerset.x-k8s.io", "LeaderWorkerSet")];
const CREATOR: &str = "system:serviceaccount:lws-system:lws-controller-manager";
const GROUP: &str = "/spec/leaderWorkerTemplate";
const NAME: &str = "leaderworkerset.sigs.k8s.io/name";
const GROUP_INDEX: &str = "leaderworkerset.sigs.k8s.io/group-index";
const GROUP_KEY: &str = "leaderworkerset.sigs.k8s.io/group-key";
const WORKER_INDEX: &str = "leaderworkerset.sigs.k8s.io/worker-index";
const REVISION: &str = "leaderworkerset.sigs.k8s.io/template-revision-hash";
const SIZE: &str = "leaderworkerset.sigs.k8s.io/size";
const LEADER_NAME: &str = "leaderworkerset.sigs.k8s.io/leader-name";
const SUBDOMAIN_POLICY: &str = "leaderworkerset.sigs.k8s.io/subdomainPolicy";
const SUBGROUP_INDEX: &str = "leaderworkerset.sigs.k8s.io/subgroup-index";
const SUBGROUP_KEY: &str = "leaderworkerset.sigs.k8s.io/subgroup-key";
const SUBGROUP_SIZE: &str = "leaderworkerset.sigs.k8s.io/subgroup-size";
const SUBGROUP_POLICY: &str = "leaderworkerset.sigs.k8s.io/subgroup-policy-type";
const EXCLUSIVE: &str = "leaderworkerset.sigs.k8s.io/exclusive-topology";
const SUBGROUP_EXCLUSIVE: &str = "leaderworkerset.sigs.k8s.io/subgroup-exclusive-topology";

fn reconcile(context: &Context, set: &Value, old: Option<&Value>) -> Reconciled {
    let count = replicas(&set["spec"]);
    let mut reconciled = members::of_groups(context, set, 0..count);
    if set.annotations().has(SUBGROUP_EXCLUSIVE) && group(set).has("subGroupPolicy") {
        let path = Pointer::new("/metadata/annotations").key(SUBGROUP_EXCLUSIVE);
        reconciled.findings.push(copies::gap("each subgroup needs a domain of its own", path));
    }
    reconciled.children.splice(..0, beside_pods(context, set, old.is_none()));
    Reconciled { pod_labels: labelled(NAME, set), surge: surge(context, set), ..reconciled }
}

fn group(set: &Value) -> &Value {
    &set["spec"]["leaderWorkerTemplate"]
}

fn size(set: &Value) -> i64 {
    group(set)["size"].as_int().unwrap_or(1)
}

fn has_own_subdomains(set: &Value) -> bool {
    set["spec"]["networkConfig"]["subdomainPolicy"] == "UniquePerReplica"
}

/// `maxSurge` and `maxUnavailable` in groups. They default to 0 and 1.
fn allowances(set: &Value) -> (i64, i64) {
    let (strategy, count) = (&set["spec"]["rolloutStrategy"]["rollingUpdateConfiguration"], replicas(&set["spec"]));
    let unavailable = strategy.get("maxUnavailable").map_or(1, |amount| share(amount, count, false));
    (share(&strategy["maxSurge"], count, true), unavailable)
}

/// How an update goes on while old groups run (`rollingUpdateParameters`).
fn surge(context: &Context, set: &Value) -> Option<Surge> {
    let (count, (more, unavailable)) = (replicas(&set["spec"]), allowances(set));
    let partition = set["spec"]["rolloutStrategy"]["rollingUpdateConfiguration"]["partition"].int();
    let extra = |groups: i64| members::of_groups(context, set, count..count.saturating_add(groups)).children;
    let path = "/spec/rolloutStrategy";
    if partition >= count || unavailable >= count && partition <= 0 {
        None
    } else if unavailable == 0 && more > 0 {
        let help = "With maxSurge: 0 and maxUnavailable: 1 each old group makes room first.";
        Some(Surge { needed: extra(1), created: extra(more.min(count)), path, help })
    } else {
        let help = "With maxUnavailable: 100% all old groups make room first.";
        Some(Surge { needed: Vec::new(), created: Vec::new(), path, help })
    }
}

/// The Services and StatefulSets. The last group stands for all, since it has the longest names.
fn beside_pods(context: &Context, set: &Value, is_new: bool) -> Vec<Child> {
    let count = replicas(&set["spec"]);
    let last = count.saturating_sub(1).max(0);
    let idle = Idle::when(count <= 0, "it has no replicas", "/spec/replicas");
    let service = match has_own_subdomains(set) {
        true => (format!("{}-{last}", set.name()), map! { NAME => set.name(), GROUP_INDEX => last.to_string() }),
        false => (set.name().to_owned(), map! { NAME => set.name() }),
    };
    let mut service = children::headless_service(&service.0, set, service.1);
    service.entry("spec").set("publishNotReadyAddresses", true);
    set_label(&mut service, NAME, set.name());
    let service = children::unless_present(context.cluster, service, CREATOR, "/spec/networkConfig").filter(|_| is_new);
    let per_group = |child: Child| Child { count, idle: idle.clone(), ..child };
    let service = service.map(|service| if has_own_subdomains(set) { per_group(service) } else { service });
    let child = |role: Role| {
        let child = Child::of_operator(stateful_set(set, role), CREATOR, GROUP)
            .taking("/spec/template", &role.source(set))
            .taking("/spec/volumeClaimTemplates", &format!("{GROUP}/volumeClaimTemplates"))
            .taking("/metadata", "/metadata");
        Child { is_leaf: true, ..child }
    };
    let workers = (size(set) > 1).then(|| per_group(child(Role::WorkersOf(last))));
    service.into_iter().chain([child(Role::Leaders)]).chain(workers).collect()
}

/// One StatefulSet has all leaders, and each group has one for its workers.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Leaders,
    WorkersOf(i64),
}

impl Role {
    fn template(self, set: &Value) -> &'static str {
        if self == Role::Leaders && group(set).has("leaderTemplate") { "leaderTemplate" } else { "workerTemplate" }
    }

    fn source(self, set: &Value) -> String {
        format!("{GROUP}/{}", self.template(set))
    }
}

/// A stand-in for the hash of a pod's name by which its group or subgroup is known.
fn key(scope: &str, name: &str) -> String {
    generated::suffix(&[scope, name], 13)
}

fn stateful_set(set: &Value, role: Role) -> Value {
    let (group, mut template) = (group(set), group(set)[role.template(set)].clone());
    let (name, selector, mut spec) = match role {
        Role::Leaders => {
            if has_own_subdomains(set) {
                set_annotation(&mut template, SUBDOMAIN_POLICY, "UniquePerReplica");
            }
            let spec = map! { "replicas" => replicas(&set["spec"]), "serviceName" => set.name() };
            (set.name().to_owned(), map! { NAME => set.name(), WORKER_INDEX => "0" }, spec)
        }
        Role::WorkersOf(index) => {
            let leader = format!("{}-{index}", set.name());
            set_annotation(&mut template, LEADER_NAME, leader.as_str());
            let selector = map! { NAME => set.name(), GROUP_INDEX => index.to_string(), GROUP_KEY => key(set.namespace(), &leader) };
            let spec = map! {
                "ordinals" => map! { "start" => 1 },
                "replicas" => size(set).saturating_sub(1),
                "serviceName" => if has_own_subdomains(set) { leader.as_str() } else { set.name() },
            };
            (leader, selector, spec)
        }
    };
    let revision = generated::suffix(&[&group.to_string()], 10);
    selector.entries().iter().for_each(|(key, value)| set_label(&mut template, key, value));
    set_label(&mut template, REVISION, revision.as_str());
    set_annotation(&mut template, SIZE, size(set).to_string());
    for key in [EXCLUSIVE, SUBGROUP_EXCLUSIVE].into_iter().filter(|key| !set.annotations()[*key].is_empty()) {
        set_annotation(&mut template, key, &set.annotations()[key]);
    }
    if let Some(policy) = group.get("subGroupPolicy") {
        set_annotation(&mut template, SUBGROUP_POLICY, policy["subGroupPolicyType"].as_str().unwrap_or("LeaderWorker"));
        set_annotation(&mut template, SUBGROUP_SIZE, policy["subGroupSize"].int().to_string());
    }
    spec.set("podManagementPolicy", "Parallel");
    spec.set("selector", map! { "matchLabels" => selector });
    spec.set("template", template);
    for claim in group["volumeClaimTemplates"].items() {
        // Only these fields are passed on (`GetPVCApplyConfiguration`).
        let mut kept = claim["spec"].clone();
        kept.make_map().retain(|field, _| {
            matches!(field.as_str(), "accessModes" | "resources" | "storageClassName" | "volumeMode")
        });
        spec.entry("volumeClaimTemplates").push(map! { "metadata" => map! { "name" => claim.name() }, "spec" => kept });
    }
    let mut made = owned("apps/v1", "StatefulSet", set, &map! { "metadata" => &set["metadata"], "spec" => spec });
    made.entry("metadata").remove("finalizers");
    made.entry("metadata").set("name", name);
    set_label(&mut made, NAME, set.name());
    set_label(&mut made, REVISION, revision);
    made
}
