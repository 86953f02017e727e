//! Inputs that loosen the rules by which they are then judged.

use podfate_data::{Gvk, ObjectKey, Pointer, Quantity, Value, diff};
use podfate_finding::{Finding, Id};

use crate::kinds::Role;

const ENFORCE: &str = "pod-security.kubernetes.io/enforce";
const HELP: &str = "The verdicts hold only if the cluster's owners let this change through.";

/// Warnings for `joined`, which replaces `existing` if there was one. `kind_in_use` says that the cluster's own objects
/// of this kind were listed.
pub(crate) fn warnings(
    existing: Option<&Value>,
    joined: &Value,
    role: Option<Role>,
    kind_in_use: bool,
) -> Vec<Finding> {
    let gvk = Gvk::of(joined);
    let changes = match (gvk.group.as_str(), gvk.kind.as_str(), existing) {
        ("", "Namespace", Some(existing)) => namespace(existing, joined),
        ("", "ResourceQuota", Some(existing)) => raised_quota(existing, joined),
        ("policy", "PodSecurityPolicy", None) if kind_in_use => {
            vec![(Pointer::new("/spec"), "adds a policy that can admit what the cluster's own refuse".into())]
        }
        (_, _, Some(existing)) if matches!(role, Some(Role::Grant | Role::Policy)) => rewritten_rule(existing, joined),
        _ => Vec::new(),
    };
    let warn = |(path, what): (Pointer, String)| {
        let message = format!("{} among the inputs {what}", ObjectKey::of(joined));
        Finding::warning(Id::ClusterLoosened, message).at(path, "").help(HELP)
    };
    changes.into_iter().map(warn).collect()
}

fn namespace(existing: &Value, joined: &Value) -> Vec<(Pointer, String)> {
    let strictness = |level: &Value| ["privileged", "baseline"].iter().position(|known| level == known).unwrap_or(2);
    let mut changes = Vec::new();
    for (key, new) in joined.labels().entries() {
        let old = &existing.labels()[key.as_str()];
        let what = if key == ENFORCE && !old.is_null() && strictness(new) < strictness(old) {
            format!("lowers the enforced Pod Security level from {} to {}", old.str(), new.str())
        } else if key.strip_prefix(ENFORCE) == Some("-version") && minor(new) < minor(old) {
            format!("pins Pod Security to the older rules of {}", new.str())
        } else if key == "admission.gatekeeper.sh/ignore" && old.is_null() {
            "exempts the namespace from Gatekeeper".into()
        } else if !key.starts_with("pod-security.kubernetes.io/") && !old.is_null() && old != new {
            format!("changes the label {key} from {old} to {new}, by which policies may select it")
        } else {
            continue;
        };
        changes.push((Pointer::new("/metadata/labels").key(key), what));
    }
    changes
}

fn minor(pinned: &Value) -> u32 {
    pinned.str().strip_prefix("v1.").and_then(|minor| minor.parse().ok()).unwrap_or(u32::MAX)
}

fn raised_quota(existing: &Value, joined: &Value) -> Vec<(Pointer, String)> {
    let raised = existing["spec"]["hard"].entries().iter().filter_map(|(name, old)| {
        let (old, new) = (Quantity::of(old)?, Quantity::of(&joined["spec"]["hard"][name.as_str()])?);
        (new > old).then(|| (Pointer::new("/spec/hard").key(name), format!("raises {name} from {old} to {new}")))
    });
    let narrowed =
        ["scopes", "scopeSelector"].into_iter().filter(|field| existing["spec"][*field] != joined["spec"][*field]);
    raised
        .chain(narrowed.map(|field| (Pointer::new("/spec").key(field), "changes which pods it counts".into())))
        .collect()
}

/// Whether a rewritten rule is looser cannot be decided in general, so any change to it counts.
fn rewritten_rule(existing: &Value, joined: &Value) -> Vec<(Pointer, String)> {
    let change = diff(existing, joined).into_iter().find(|edit| !edit.path.is_within(&"/metadata".into()));
    change
        .map(|edit| (edit.path, "rewrites one of the cluster's rules, which may loosen it".into()))
        .into_iter()
        .collect()
}
