//! Nobody may write or bind a role that allows more than they hold (`ConfirmNoEscalation`,
//! pkg/registry/rbac/validation).

use std::collections::{BTreeMap, BTreeSet};

use podfate_data::go::Quoted;
use podfate_data::{Pointer, Status, Value};
use podfate_finding::{Finding, Id};

use super::{access_of, cloud, decide_for, grants_before};
use crate::rbac::{
    Access, Decision, GROUP, Grant, Rules, bound_rules, knows_bindings, missing_roles, role_key, some_binding,
};
use crate::stage::{Notes, Outcome, Request, Stop};

/// A rule stands for every combination of its lists, so a small role can hold very many permissions.
const MOST_PERMISSIONS: usize = 100_000;

/// Refuses a role or binding that grants what its sender does not hold.
pub fn prevent_escalation(request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
    if request.resource.gvk.group != GROUP {
        return Ok(());
    }
    let role = role_key(object);
    let is_binding = request.resource.gvk.kind.ends_with("Binding");
    let waiver = if is_binding {
        let resource = if role.namespace.is_empty() { "clusterroles" } else { "roles" };
        Access { verb: "bind", resource, name: &role.name, ..access_of(request) }
    } else {
        Access { verb: "escalate", ..access_of(request) }
    };
    if matches!(decide_for(request, &waiver), Decision::Allowed(_)) {
        return Ok(());
    }
    let holder = Holder { request, object, waiver, grants: grants_before(request, &request.namespace).collect() };
    let outcome = if is_binding { holder.may_bind(notes) } else { holder.may_write_role(notes) };
    cloud::doubted(request, outcome, notes)
}

/// The sender of a request, with what they hold.
struct Holder<'a> {
    request: &'a Request<'a>,
    object: &'a Value,
    /// The permission that would lift the check.
    waiver: Access<'a>,
    grants: Vec<Grant>,
}

impl Holder<'_> {
    fn may_write_role(&self, notes: &mut Notes) -> Outcome {
        self.may_grant(&self.object["rules"], |index| Pointer::new("/rules").index(index), notes)?;
        let aggregates = |role: &Value| !role["aggregationRule"]["clusterRoleSelectors"].is_empty();
        let everything = [
            Access { verb: "*", group: "*", resource: "*", ..Access::default() },
            Access { verb: "*", path: Some("*"), ..Access::default() },
        ];
        let needs_everything = aggregates(self.object) || self.request.old.is_some_and(aggregates);
        if !needs_everything || everything.iter().all(|access| self.holds(access)) || self.is_trusted(notes) {
            return Ok(());
        }
        let message = format!("{} may not write an aggregated role, which can gather any rule", self.request.user.name);
        let finding = self.finding(message).at("/aggregationRule", "");
        let why = "must have cluster-admin privileges to use the aggregationRule";
        Err(Stop::refused(self.request.forbidden(self.object, why), [finding]))
    }

    fn may_bind(&self, notes: &mut Notes) -> Outcome {
        let role = role_key(self.object);
        match bound_rules(self.request.cluster, self.object) {
            Rules::Known(rules) => self.may_grant(&rules, |_| "/roleRef/name".into(), notes),
            Rules::Unknown => {
                notes.assume(role.clone(), format!("{role} exists, and {} may bind it", self.request.user.name));
                Ok(())
            }
            Rules::Missing if self.is_trusted(notes) => Ok(()),
            Rules::Missing => {
                let kind = role.kind.kind.to_lowercase();
                let ending = if self.request.cluster.release().since(32) { "bindings" } else { "s" };
                let status =
                    Status::new(404, "NotFound", format!("{kind}{ending}.{GROUP} {} not found", Quoted(&role.name)));
                let finding = Finding::error(Id::RbacForbidden, format!("{role} does not exist"))
                    .at("/roleRef/name", "")
                    .help("Create the role before its binding, so that the server can check what it grants.");
                Err(Stop::refused(status, [finding]))
            }
        }
    }

    fn may_grant(&self, rules: &Value, place_of_rule: impl Fn(usize) -> Pointer, notes: &mut Notes) -> Outcome {
        if rules.items().iter().flat_map(permissions).nth(MOST_PERMISSIONS).is_some() {
            let message = format!("the role holds over {MOST_PERMISSIONS} permissions, too many to compare");
            return Err(Stop::unknown(Finding::warning(Id::PolicyNotEvaluated, message).at(place_of_rule(0), "")));
        }
        let mut lacking = BTreeMap::<Pointer, Vec<Access>>::new();
        for (index, rule) in rules.items().iter().enumerate() {
            for access in permissions(rule).filter(|access| !self.holds(access)) {
                lacking.entry(place_of_rule(index)).or_default().push(access);
            }
        }
        if lacking.is_empty() || self.is_trusted(notes) {
            return Ok(());
        }
        let status = self.request.forbidden(self.object, self.server_words(lacking.values().flatten()));
        let findings = lacking.into_iter().map(|(path, lacking)| {
            let message =
                format!("{} may not grant what they do not hold: {}", self.request.user.name, sample(&lacking));
            self.finding(message).at(path, "")
        });
        Err(Stop::refused(status, findings))
    }

    fn holds(&self, access: &Access) -> bool {
        self.grants.iter().any(|grant| matches!(&grant.rules, Rules::Known(rules) if access.is_allowed_by(rules)))
    }

    /// Whether the sender may hold more than is known, in which case that is assumed.
    fn is_trusted(&self, notes: &mut Notes) -> bool {
        let unknown_role = self.grants.iter().any(|grant| matches!(grant.rules, Rules::Unknown));
        let trusted = unknown_role || !knows_bindings(self.request.cluster);
        if trusted {
            notes.assume(
                some_binding(&self.request.namespace),
                format!("{} holds the permissions that they grant", self.request.user.name),
            );
        }
        trusted
    }

    fn finding(&self, message: String) -> Finding {
        let help = format!("Have it applied by someone who holds those permissions, or who may {}.", self.waiver);
        Finding::error(Id::RbacForbidden, message).help(help)
    }

    fn server_words<'r>(&self, lacking: impl Iterator<Item = &'r Access<'r>>) -> String {
        let user = self.request.user;
        let mut words = format!(
            "user {} (groups={}) is attempting to grant RBAC permissions not currently held:\n{}",
            Quoted(&user.name),
            quoted_list(user.groups.iter().map(|group| group.as_str())),
            as_rules(lacking).join("\n"),
        );
        let dangling: Vec<_> =
            self.grants.iter().filter(|grant| matches!(grant.rules, Rules::Missing)).cloned().collect();
        if !dangling.is_empty() {
            words += &format!("; resolution errors: [{}]", missing_roles(dangling, "s"));
        }
        words
    }
}

/// Each single thing that `rule` allows.
fn permissions(rule: &Value) -> impl Iterator<Item = Access<'_>> {
    let names = rule["resourceNames"].strs().chain(rule["resourceNames"].is_empty().then_some(""));
    let resources = rule["apiGroups"].strs().flat_map(move |group| {
        let names = names.clone();
        rule["resources"].strs().flat_map(move |resource| {
            let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
            names.clone().map(move |name| Access { group, resource, subresource, name, ..Access::default() })
        })
    });
    let paths = rule["nonResourceURLs"].strs().map(|path| Access { path: Some(path), ..Access::default() });
    let targets = resources.chain(paths).take_while(|_| !rule["verbs"].is_empty());
    targets.flat_map(|target| rule["verbs"].strs().map(move |verb| Access { verb, ..target }))
}

/// Permissions as the server lists them: the verbs of one resource on one line.
fn as_rules<'r>(permissions: impl Iterator<Item = &'r Access<'r>>) -> Vec<String> {
    let mut verbs = BTreeMap::<String, Vec<&str>>::new();
    let mut lines = BTreeSet::new();
    for access in permissions {
        if let Some(path) = access.path {
            lines.insert(format!("{{NonResourceURLs:[{}], Verbs:[{}]}}", Quoted(path), Quoted(access.verb)));
            continue;
        }
        let resource = [access.resource, access.subresource].join(if access.subresource.is_empty() { "" } else { "/" });
        let mut target = format!("APIGroups:[{}], Resources:[{}]", Quoted(access.group), Quoted(&resource));
        if !access.name.is_empty() {
            target += &format!(", ResourceNames:[{}]", Quoted(access.name));
        }
        verbs.entry(target).or_default().push(access.verb);
    }
    lines.extend(verbs.into_iter().map(|(target, verbs)| format!("{{{target}, Verbs:{}}}", quoted_list(verbs))));
    lines.into_iter().collect()
}

fn quoted_list<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    format!("[{}]", words.into_iter().map(|word| Quoted(word).to_string()).collect::<Vec<_>>().join(" "))
}

/// The first few permissions, and how many follow.
fn sample(permissions: &[Access]) -> String {
    const SHOWN: usize = 3;
    let shown = permissions.iter().take(SHOWN).map(Access::to_string).collect::<Vec<_>>().join(", ");
    match permissions.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
