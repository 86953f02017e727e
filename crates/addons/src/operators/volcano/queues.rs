//! What Volcano's webhook refuses in a Queue (pkg/webhooks/admission/queues/validate).

use podfate_cluster::Lookup;
use podfate_data::resources::{self, ResourceList};
use podfate_data::{Pointer, Value};

use crate::operators::Review;
use crate::schedulers::volcano::QUEUE;

const HIERARCHY: &str = "volcano.sh/hierarchy";
const WEIGHTS: &str = "volcano.sh/hierarchy-weights";
/// The default of `--max-queue-depth`.
const DEEPEST: usize = 5;
const AMOUNTS: [(&str, &str); 3] =
    [("capability", "/spec/capability"), ("deserved", "/spec/deserved"), ("guarantee", "/spec/guarantee/resource")];

fn amounts(queue: &Value, path: &str) -> ResourceList {
    resources::list(Pointer::new(path).find(queue).unwrap_or(Value::null()))
}

pub(super) fn validate(review: &mut Review, queue: &Value) {
    own_amounts(review, queue);
    annotations(review, queue);
    let changes = |path: &str| review.old.is_none_or(|old| amounts(old, path) != amounts(queue, path));
    let moves = review.old.is_none_or(|old| parent(old) != parent(queue));
    if review.has_faults() || queue.name() == "root" || !moves && !AMOUNTS.iter().any(|(_, path)| changes(path)) {
        return;
    }
    let Some(ancestors) = ancestors(review, queue) else { return };
    let cluster = review.cluster;
    let others = Vec::from_iter(cluster.all(&QUEUE).iter().filter(|other| other.name() != queue.name()));
    let below = |name: &str| Vec::from_iter(others.iter().copied().filter(|other| parent(other) == name));
    if let Some(above) = ancestors.first() {
        let mut family = below(above.name());
        let pods = resources::list(&above["status"]["allocated"]).get("pods").map_or(0, |pods| pods.units());
        if moves && family.is_empty() && pods != 0 {
            let (own, other) = (queue.name(), above.name());
            let message = format!(
                "queue {other} cannot be the parent queue of queue {own} because it has allocated Pods: {pods}"
            );
            review.refuse("spec.parent", message);
        }
        family.push(queue);
        sums(review, "parent queue", above, &family);
    }
    sums(review, "queue", queue, &below(queue.name()));
    for (resource, own) in amounts(queue, "/spec/capability").into_iter().filter(|(_, own)| !own.is_zero()) {
        let bound =
            |other: &Value| amounts(other, "/spec/capability").get(&resource).copied().filter(|it| !it.is_zero());
        let opening = format!("queue {} capability[{resource}]={own}", queue.name());
        if let Some(most) = ancestors.iter().find_map(bound).filter(|most| own > *most) {
            review.refuse("spec.capability", format!("{opening} exceeds its ancestor's capability={most}"));
        }
        // Below a queue with a capability of its own, that one binds.
        let mut level = below(queue.name());
        for _ in 0..DEEPEST {
            if let Some(most) = level.iter().filter_map(|other| bound(other)).max().filter(|most| own < *most) {
                review.refuse(
                    "spec.capability",
                    format!("{opening} is smaller than its descendants' max capability={most}"),
                );
                break;
            }
            level = level.iter().filter(|other| bound(other).is_none()).flat_map(|other| below(other.name())).collect();
        }
    }
}

/// The name of a queue's parent; empty for the root.
fn parent(queue: &Value) -> &str {
    Some(queue["spec"]["parent"].str()).filter(|name| *name != "root").unwrap_or_default()
}

fn own_amounts(review: &mut Review, queue: &Value) {
    let [capability, deserved, guarantee] = AMOUNTS.map(|(_, path)| amounts(queue, path));
    for (_, path) in AMOUNTS {
        for (resource, amount) in amounts(queue, path) {
            let (field, shown) = (format!("requestBody{}.{resource}", path.replace('/', ".")), amount.to_string());
            let is_counted = resource == "pods" || podfate_registry::is_extended_resource(&resource);
            if amount.is_negative() {
                review.invalid(&field, shown, "must be greater than or equal to 0").at(path);
            } else if is_counted && amount.millis() % 1000 != 0 {
                review.invalid(&field, shown, "must be an integer").at(path);
            }
        }
    }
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
    for (resource, amount) in &deserved {
        if let Some(most) = capability.get(resource).filter(|most| *most < amount) {
            let detail = format!("deserved[{resource}]={amount} must be <= capability[{resource}]={most}");
            review
                .invalid(&format!("requestBody.spec.deserved.{resource}"), amount.to_string(), detail)
                .at("/spec/deserved");
        }
    }
}

/// The older hierarchy, of the plugin drf. The defaulting webhook puts `root` and its weight before both paths.
fn annotations(review: &mut Review, queue: &Value) {
    let [path, weights] = [HIERARCHY, WEIGHTS].map(|key| queue.annotations()[key].str());
    if path.is_empty() && weights.is_empty() {
        return;
    }
    let rooted = |path: &str| if path.starts_with("root") { path.to_owned() } else { format!("root/{path}") };
    let (cluster, prefix) = (review.cluster, rooted(path) + "/");
    let is_below = |other: &&Value| {
        other.name() != queue.name()
            && other.annotations()[HIERARCHY].as_str().is_some_and(|it| rooted(it).starts_with(&prefix))
    };
    let detail = if path.split('/').count() != weights.split('/').count() {
        format!("{HIERARCHY} must have the same length with {WEIGHTS}")
    } else if let Some(weight) = weights.split('/').find(|it| !it.parse::<f64>().is_ok_and(|weight| weight > 0.0)) {
        format!("{weight} in the {weights} must be larger than 0")
    } else if let Some(other) = cluster.all(&QUEUE).iter().find(is_below) {
        let theirs = other.annotations()[HIERARCHY].str();
        format!("{path} is not allowed to be in the sub path of {theirs} of queue {}", other.name())
    } else {
        return;
    };
    review.invalid("requestBody.metadata.annotations", path, detail).at("/metadata/annotations");
}

/// The queues above `queue`, but for the root, unless that chain is broken or not known.
fn ancestors(review: &mut Review, queue: &Value) -> Option<Vec<Value>> {
    let (own, mut found) = (queue.name(), Vec::<Value>::new());
    loop {
        let name = parent(found.last().unwrap_or(queue)).to_owned();
        let message = match review.cluster.get(&QUEUE, "", &name) {
            _ if name.is_empty() => return Some(found),
            _ if name == own && found.is_empty() => format!("queue {own} cannot use itself as parent"),
            _ if found.len() + 1 == DEEPEST => format!("queue {own} exceeds the maximum allowed depth of {DEEPEST}"),
            Lookup::Present(above) => {
                found.push(above);
                continue;
            }
            Lookup::Absent if name != "default" => {
                format!(
                    "failed to get parent queue {name} of queue {own}: queue.scheduling.volcano.sh \"{name}\" not found"
                )
            }
            _ => {
                review.depends_on("spec.parent", "Volcano", format!("the queue {name}, which was not given"));
                return None;
            }
        };
        review.refuse("spec.parent", message);
        return None;
    }
}

/// What `children` deserve and are guaranteed together must lie within the amounts of the queue `above` them.
fn sums(review: &mut Review, noun: &str, above: &Value, children: &[&Value]) {
    for (field, path) in AMOUNTS.into_iter().filter(|(field, _)| *field != "capability") {
        let (own, mut total) = (amounts(above, path), ResourceList::new());
        children.iter().for_each(|child| resources::add(&mut total, &amounts(child, path)));
        for (resource, sum) in total {
            let most = own.get(&resource).copied().unwrap_or_default();
            if sum > most {
                let why = format!(
                    "sum of children's {field} ({resource} {sum}) exceeds parent's {field} limit ({resource} {most})"
                );
                review.refuse(&format!("spec.{field}"), format!("{noun} {} validation failed: {why}", above.name()));
            }
        }
    }
}
