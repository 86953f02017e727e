//! A LimitRange's bounds (`minConstraint`, `maxConstraint` and `limitRequestRatioConstraint`).

use podfate_data::pod::containers_in;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{Pointer, Quantity, QuantityFormat, ServerVersion, Value, go};
use podfate_finding::{Finding, Id, Place, Remedy};
use podfate_registry::gates;

use crate::stage::{Notes, Outcome, Request, Stop};

/// A container, pod or claim, with what it asks for.
struct Consumer {
    /// How findings name it.
    title: String,
    /// Where its resources are stated, if that is one place.
    resources: Option<Pointer>,
    requests: ResourceList,
    limits: ResourceList,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Min,
    Max,
    Ratio,
}

/// One amount in a LimitRange.
struct Bound<'a> {
    kind: Kind,
    /// `Container`, `Pod` or `PersistentVolumeClaim`.
    per: &'a str,
    resource: &'a str,
    amount: Quantity,
}

/// How a bound is broken. The text is the side at fault: `request` or `limit`.
#[derive(Clone, Copy)]
enum Breach {
    Unstated(&'static str),
    Beyond(&'static str, Quantity),
    Ratio(f64),
}

pub(super) fn check(request: &Request, object: &Value, _: &mut Notes) -> Outcome {
    let (mut status, mut findings) = (None, Vec::new());
    for range in super::ranges(request) {
        let mut words = Vec::new();
        for (index, item) in range["spec"]["limits"].items().iter().enumerate() {
            for consumer in consumers(request, object, item["type"].str()) {
                for bound in bounds(item) {
                    let Some(breach) = bound.breach(&consumer) else { continue };
                    let path = Pointer::new("/spec/limits").index(index).key(bound.kind.field()).key(bound.resource);
                    words.push(bound.server_words(breach));
                    findings.push(bound.finding(breach, &consumer, range).related(Place::of(range, path, "the bound")));
                }
            }
        }
        if !words.is_empty() {
            status.get_or_insert_with(|| request.forbidden(object, go::aggregate(words)));
        }
    }
    status.map_or(Ok(()), |status| Err(Stop::refused(status, findings)))
}

fn bounds(item: &Value) -> impl Iterator<Item = Bound<'_>> {
    [Kind::Min, Kind::Max, Kind::Ratio].into_iter().flat_map(move |kind| {
        item[kind.field()].entries().iter().filter_map(move |(resource, amount)| {
            Some(Bound { kind, per: item["type"].str(), resource, amount: Quantity::of(amount)? })
        })
    })
}

fn consumers(request: &Request, object: &Value, per: &str) -> Vec<Consumer> {
    let spec = &object["spec"];
    match (request.resource.gvk.kind.as_str(), per) {
        ("Pod", "Container") => {
            let containers = containers_in(spec, "containers").chain(containers_in(spec, "initContainers"));
            let each = containers.map(|container| Consumer {
                title: format!("container {}", container.name()),
                resources: Some(container.pointer().key("resources")),
                requests: resources::list(&container.fields["resources"]["requests"]),
                limits: resources::list(&container.fields["resources"]["limits"]),
            });
            each.collect()
        }
        ("Pod", "Pod") => {
            let [requests, limits] = ["requests", "limits"].map(|side| total(spec, side, request.cluster.release()));
            let resources = spec.has("resources").then(|| "/spec/resources".into());
            vec![Consumer { title: "the pod".into(), resources, requests, limits }]
        }
        ("PersistentVolumeClaim", "PersistentVolumeClaim") => vec![Consumer {
            title: "the claim".into(),
            resources: Some("/spec/resources".into()),
            requests: resources::list(&spec["resources"]["requests"]),
            limits: ResourceList::new(),
        }],
        _ => Vec::new(),
    }
}

/// What a pod asks for, without its overhead.
fn total(spec: &Value, side: &str, release: &ServerVersion) -> ResourceList {
    if release.before(27) {
        return total_of_stated_everywhere(spec, side);
    }
    let mut total = resources::of_containers(spec, side);
    if release.enabled(gates::POD_LEVEL_RESOURCES) {
        let own = resources::list(&spec["resources"][side]);
        total.extend(own.into_iter().filter(|(name, _)| ["cpu", "memory"].contains(&name.as_str())));
    }
    total
}

/// Older servers sum a resource only if every container states it, and print the sum in decimal.
fn total_of_stated_everywhere(spec: &Value, side: &str) -> ResourceList {
    let containers = spec["containers"].items();
    let mut total = ResourceList::new();
    for (name, _) in spec["containers"][0]["resources"][side].entries() {
        let nanos = containers.iter().try_fold(0_i128, |sum, container| {
            let amount = Quantity::of(&container["resources"][side][name.as_str()])?;
            let amount = if name == "cpu" { amount } else { Quantity::whole(amount.units(), amount.format()) };
            Some(sum.saturating_add(amount.nanos()))
        });
        total.extend(nanos.map(|nanos| (name.clone(), Quantity::from_nanos(nanos, QuantityFormat::Decimal))));
    }
    for container in spec["initContainers"].items() {
        resources::raise(&mut total, &resources::list(&container["resources"][side]));
    }
    total
}

impl Kind {
    fn field(self) -> &'static str {
        match self {
            Kind::Min => "min",
            Kind::Max => "max",
            Kind::Ratio => "maxLimitRequestRatio",
        }
    }
}

impl Bound<'_> {
    fn breach(&self, consumer: &Consumer) -> Option<Breach> {
        let request = ("request", consumer.requests.get(self.resource).copied());
        let limit = ("limit", consumer.limits.get(self.resource).copied());
        let is_claim = self.per == "PersistentVolumeClaim";
        // The first side must be stated; the second is bounded only if it is.
        let sides = match self.kind {
            Kind::Ratio if is_claim => return None,
            Kind::Ratio => return self.ratio_breach(request.1, limit.1),
            Kind::Max if !is_claim => [limit, request],
            Kind::Min | Kind::Max => [request, limit],
        };
        if let [(side, None), _] = sides {
            return Some(Breach::Unstated(side));
        }
        let beyond =
            |amount: &Quantity| if self.kind == Kind::Min { *amount < self.amount } else { *amount > self.amount };
        sides.into_iter().find_map(|(side, amount)| Some(Breach::Beyond(side, amount.filter(beyond)?)))
    }

    /// In floating point, as the server does it: a ratio exactly at the bound can round above it.
    fn ratio_breach(&self, request: Option<Quantity>, limit: Option<Quantity>) -> Option<Breach> {
        let millis =
            |amount: Option<Quantity>| Some((amount?.nanos() / 1_000_000) as f64).filter(|millis| *millis != 0.0);
        let Some(request) = millis(request) else { return Some(Breach::Unstated("request")) };
        let Some(limit) = millis(limit) else { return Some(Breach::Unstated("limit")) };
        let ratio = limit / request;
        (ratio * 1000.0 > self.amount.millis() as f64).then_some(Breach::Ratio(ratio))
    }

    fn server_words(&self, breach: Breach) -> String {
        let Bound { per, resource, amount, .. } = self;
        let rule = match self.kind {
            Kind::Min => format!("minimum {resource} usage per {per} is {amount}"),
            Kind::Max => format!("maximum {resource} usage per {per} is {amount}"),
            Kind::Ratio => format!("{resource} max limit to request ratio per {per} is {amount}"),
        };
        match breach {
            Breach::Unstated(side) if self.kind == Kind::Ratio => {
                format!("{rule}, but no {side} is specified or {side} is 0")
            }
            Breach::Unstated(side) => format!("{rule}.  No {side} is specified"),
            Breach::Beyond(side, stated) => format!("{rule}, but {side} is {stated}"),
            Breach::Ratio(ratio) => format!("{rule}, but provided ratio is {ratio:.6}"),
        }
    }

    fn finding(&self, breach: Breach, consumer: &Consumer, range: &Value) -> Finding {
        let (Bound { resource, amount, .. }, title) = (self, &consumer.title);
        let wanted = match self.kind {
            Kind::Min => format!("at least {amount}"),
            Kind::Max => format!("at most {amount}"),
            Kind::Ratio => format!("a limit of at most {} times the request", amount.millis() as f64 / 1000.0),
        };
        let (side, fact, help) = match breach {
            Breach::Unstated(side) => {
                (side, format!("has no {resource} {side}"), format!("State a {resource} {side}."))
            }
            Breach::Beyond(side, stated) => {
                let (verb, other) = if self.kind == Kind::Min { ("Raise", "lower") } else { ("Lower", "raise") };
                let help = format!("{verb} the {side} to {amount}, or have the namespace's owner {other} the bound.");
                (side, format!("has a {resource} {side} of {stated}"), help)
            }
            Breach::Ratio(ratio) => {
                let fact = format!("has a {resource} limit of {ratio:.2} times its request");
                ("limit", fact, "Raise the request, or lower the limit.".into())
            }
        };
        let path = consumer.resources.clone().map(|stated| stated.key(&format!("{side}s")).key(resource));
        let remedy = match breach {
            Breach::Unstated(_) if self.per == "Container" && self.kind != Kind::Ratio => {
                Some(Remedy::Set((*amount).into()))
            }
            Breach::Unstated(side) => Some(Remedy::State {
                side: if side == "limit" { "limits" } else { "requests" },
                resource: (*resource).into(),
            }),
            Breach::Beyond(..) => Some(Remedy::Set((*amount).into())),
            Breach::Ratio(_) => consumer.requests.get(*resource).map(|request| {
                let nanos = request.nanos().saturating_mul(amount.millis().into()) / 1000;
                Remedy::Set(Quantity::from_nanos(nanos - nanos % 1_000_000, request.format()).into())
            }),
        };
        Finding::error(Id::LimitRange, format!("{title} {fact}; LimitRange {} wants {wanted}", range.name()))
            .at(path.unwrap_or_else(|| "/spec/containers".into()), "")
            .help(help)
            .cured_by(remedy)
    }
}
