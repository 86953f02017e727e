//! What a claim asks for, in whichever API version it is written.

use std::sync::Arc;

use podfate_cluster::Cluster;
use podfate_data::{Pointer, Text, Value};
use podfate_registry::gates;

use super::usage::ClaimKey;
use super::{CLASS, honours};

/// `ResourceClaimReservedForMaxSize`, k8s.io/api/resource/v1/types.go.
pub(crate) const MOST_CONSUMERS: i64 = 256;
/// `AllocationResultsMaxSize`, in the same file.
pub(super) const MOST_DEVICES: usize = 32;

/// One of a pod's claims.
#[derive(Clone)]
pub(crate) struct Claim {
    /// Its name in the pod, or that of the extended resource.
    pub(crate) name: Text,
    /// `namespace/name` of the ResourceClaim, as the scheduler prints it.
    pub(crate) object: String,
    /// The ResourceClaim, if the pod names one and so shares it with its replicas.
    pub(crate) shared: Option<ClaimKey>,
    pub(crate) spec: Arc<Spec>,
    /// The pod's field.
    pub(crate) path: Pointer,
}

#[derive(Debug, Default)]
pub(crate) struct Spec {
    pub(crate) requests: Vec<Request>,
    pub(super) constraints: Vec<Constraint>,
    /// The extended resource that it stands for, on the nodes that have none of it from a device plugin.
    pub(super) resource: Option<Text>,
    /// A field that podfate cannot follow, with the reason.
    pub(crate) unmodelled: Option<&'static str>,
}

#[derive(Debug)]
pub(crate) struct Request {
    pub(super) name: Text,
    /// Its `exactly`, or its `firstAvailable`.
    pub(crate) choices: Vec<Choice>,
}

#[derive(Debug, Default)]
pub(crate) struct Choice {
    /// `request`, or `request/subrequest`.
    pub(crate) name: Text,
    pub(crate) class: Text,
    pub(crate) class_selectors: Vec<Text>,
    pub(crate) selectors: Vec<Text>,
    /// `None` is `allocationMode: All`.
    pub(super) count: Option<usize>,
    pub(crate) is_admin: bool,
    pub(super) tolerations: Value,
    pub(super) capacity: Value,
}

#[derive(Debug)]
pub(super) struct Constraint {
    pub(super) attribute: Text,
    /// `distinctAttribute`, rather than `matchAttribute`.
    pub(super) is_distinct: bool,
    requests: Vec<Text>,
}

impl Spec {
    /// From the `spec` of a claim, which lies in `object`.
    pub(crate) fn read(cluster: &Cluster, object: &Value, spec: &Value) -> Spec {
        let has = |gate| honours(cluster, gate, object);
        let mut unmodelled = None;
        let mut choice = |name: Text, fields: &Value| {
            if !fields["derivedAttributes"].is_empty() {
                unmodelled = Some("it has derivedAttributes, which podfate does not model");
            }
            let class = cluster.get(&CLASS, "", fields["deviceClassName"].str()).present().unwrap_or_default();
            let count = usize::try_from(fields["count"].int()).unwrap_or(0).max(1);
            let capacity = Some(&fields["capacity"]["requests"]).filter(|_| has(gates::DRA_CONSUMABLE_CAPACITY));
            Choice {
                name,
                class: fields["deviceClassName"].text(),
                class_selectors: expressions(&class["spec"]),
                selectors: expressions(fields),
                count: (fields["allocationMode"] != "All").then_some(count),
                is_admin: fields["adminAccess"].is_true() && has(gates::DRA_ADMIN_ACCESS),
                tolerations: fields["tolerations"].clone(),
                capacity: capacity.cloned().unwrap_or_default(),
            }
        };
        let given = spec["devices"]["requests"].items();
        let requests = given.iter().map(|request| {
            let name = request["name"].text();
            let choices = match request["firstAvailable"].items() {
                // `v1beta1` has the fields of `exactly` in the request itself.
                [] => vec![choice(name.clone(), request.get("exactly").unwrap_or(request))],
                all => all.iter().map(|it| choice(format!("{name}/{}", it["name"].str()).into(), it)).collect(),
            };
            Request { name, choices }
        });
        let requests = requests.collect();
        let constraints: Vec<_> = spec["devices"]["constraints"].items().iter().map(Constraint::read).collect();
        if given.iter().any(|request| !request["firstAvailable"].is_empty()) && !has(gates::DRA_PRIORITIZED_LIST) {
            unmodelled = Some("it has firstAvailable, and the gate DRAPrioritizedList is off");
        }
        if constraints.iter().any(|constraint| constraint.is_distinct) && !has(gates::DRA_CONSUMABLE_CAPACITY) {
            unmodelled = Some("it has distinctAttribute, and the gate DRAConsumableCapacity is off");
        }
        Spec { requests, constraints, resource: None, unmodelled }
    }

    /// The claim that the scheduler makes for `count` of an extended resource.
    pub(crate) fn of_resource(resource: &Text, class: &Value, count: i64) -> Spec {
        let choice = Choice {
            name: resource.clone(),
            class: class.name().into(),
            class_selectors: expressions(&class["spec"]),
            count: Some(usize::try_from(count).unwrap_or(0).max(1)),
            ..Choice::default()
        };
        let requests = vec![Request { name: resource.clone(), choices: vec![choice] }];
        Spec { requests, resource: Some(resource.clone()), ..Spec::default() }
    }

    pub(crate) fn choices(&self) -> impl Iterator<Item = &Choice> {
        self.requests.iter().flat_map(|request| &request.choices)
    }
}

impl Request {
    /// The most devices that it can be given.
    pub(super) fn most(&self) -> usize {
        self.choices.iter().map(|choice| choice.count.unwrap_or(MOST_DEVICES).min(MOST_DEVICES + 1)).max().unwrap_or(0)
    }
}

impl Constraint {
    fn read(fields: &Value) -> Constraint {
        let attribute = fields.get("distinctAttribute").unwrap_or(&fields["matchAttribute"]).text();
        let requests = fields["requests"].items().iter().map(Value::text).collect();
        Constraint { attribute, is_distinct: fields.has("distinctAttribute"), requests }
    }

    pub(super) fn covers(&self, request: &Request, choice: &Choice) -> bool {
        self.requests.is_empty() || self.requests.contains(&request.name) || self.requests.contains(&choice.name)
    }
}

fn expressions(holder: &Value) -> Vec<Text> {
    holder["selectors"].items().iter().map(|selector| selector["cel"]["expression"].text()).collect()
}
