//! RBAC.

use podfate_finding::Id;

use super::{Message, Reader, reader};
use crate::reading::Reading;

pub const READERS: &[Reader] = &[
    reader(
        &["in API group", "in the namespace", "at the cluster scope", "is forbidden", "in project", "cannot get path"],
        concat!(
            r#"[Uu]ser (?:["']+(?P<quoted>[^"'\n]+)["']+|{user}) cannot {verb} "#,
            r#"(resource |path |all )?(?:{resource}|"/")"#,
            r#"( in API group(\s*["']+(?P<group>[\w.-]*)["']+)?)?"#,
            "( in (the namespace|project) {namespace})?",
        ),
        forbidden,
    ),
    reader(
        &["attempting to grant RBAC", "grant extra privileges"],
        concat!(
            r"(user {user} \(groups=[^)]*\) is )?attempt(ing)? to grant ",
            "(RBAC permissions not currently held|extra privileges)",
        ),
        |message| {
            let headline =
                format!("{} may not grant permissions that it does not hold", message.or("user", "the user"));
            let cause = "The installer holds less than the role that it creates. Give it those rules, or the verbs \
                         escalate and bind.";
            vec![Reading::new(Id::RbacForbidden, "RBAC", headline).detail(message.block()).likely(cause)]
        },
    ),
    reader(&["unknown (get "], r"(?i:failed) to watch \S+ unknown \(get {resource}\)", |message| {
        let reading = Reading::new(Id::RbacForbidden, "RBAC", "a controller likely lacks permission");
        let cause = "Its role allows list but not watch. Add the verb.";
        vec![reading.detail(format!("watch {}", message.get("resource"))).likely(cause)]
    }),
    reader(&["cannot set blockOwnerDeletion"], "cannot set blockOwnerDeletion if an ownerReference", |_| {
        let headline = "setting blockOwnerDeletion in an ownerReference needs update on the owner's finalizers";
        let cause = "The operator's role lacks the rule, which OpenShift enforces. Allow update on OWNERS/finalizers.";
        vec![Reading::new(Id::RbacForbidden, "OwnerReferencesPermissionEnforcement", headline).likely(cause)]
    }),
    reader(&["cannot set an ownerRef"], "cannot set an ownerRef on a resource you can't delete", |_| {
        let headline = "setting an ownerReference needs the right to delete the object";
        let cause = "The operator's role lacks delete on what it creates. Add the verb.";
        vec![Reading::new(Id::RbacForbidden, "OwnerReferencesPermissionEnforcement", headline).likely(cause)]
    }),
];

fn forbidden(message: &Message) -> Vec<Reading> {
    let (user, verb) = (message.or("quoted", message.get("user")), message.get("verb"));
    let (resource, subresource) = message.or("resource", "/").split_once('/').unwrap_or((message.get("resource"), ""));
    let dotted = |mark: &str, part: &str| if part.is_empty() { String::new() } else { format!("{mark}{part}") };
    let (group, namespace) = (dotted(".", message.get("group")), message.get("namespace"));
    let scope = if namespace.is_empty() { "at the cluster scope".into() } else { format!("in namespace {namespace}") };
    let what =
        format!("{verb} {}{} {scope}", message.or("resource", "/"), dotted(" of API group ", message.get("group")));

    let is_safe = user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":@._/-".contains(&byte));
    let command = format!(
        "kubectl auth can-i {verb} {resource}{group}{}{} --as {}",
        dotted(if resource.is_empty() { "/" } else { " --subresource " }, subresource),
        if namespace.is_empty() { " -A".into() } else { format!(" -n {namespace}") },
        if is_safe { user } else { "USER" },
    );
    let reading =
        Reading::new(Id::RbacForbidden, "RBAC", format!("{user} lacks permission")).detail(what).next(command);
    let rest = message.rest();
    vec![match user {
        "system:anonymous" => reading.likely("The client sends no credentials. Check its kubeconfig or token."),
        _ if rest.starts_with("RBAC") && rest.contains("not found") => {
            reading.detail(rest).likely("A binding names a role that does not exist. Create the role.")
        }
        _ if user.starts_with("system:serviceaccount:") && user.ends_with(":default") => reading.likely(
            "The pod runs as the namespace's default service account. Give it one of its own, and bind a role to that.",
        ),
        _ => reading,
    }]
}
