//! Who makes a request.

use podfate_data::{Text, Value, map};

/// An authenticated or impersonated user.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct User {
    /// The user name.
    pub name: Text,
    /// Every group, with those that the server adds.
    pub groups: Vec<Text>,
}

impl User {
    /// The default user, a cluster admin.
    pub fn admin() -> User {
        User::new("admin", &["system:masters"])
    }

    /// The user that kube-apiserver makes of `--as NAME --as-group GROUP...` (`WithImpersonation`,
    /// k8s.io/apiserver/pkg/endpoints/filters/impersonation.go).
    pub fn new(name: &str, groups: &[impl AsRef<str>]) -> User {
        let mut user = User { name: name.into(), groups: groups.iter().map(|group| group.as_ref().into()).collect() };
        if let Some((namespace, _)) = user.as_service_account().filter(|_| groups.is_empty()) {
            user.groups = vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}").into()];
        }
        let anonymous = name == "system:anonymous";
        if !user.is_in("system:unauthenticated") && (anonymous || !user.is_in("system:authenticated")) {
            user.groups.push(if anonymous { "system:unauthenticated" } else { "system:authenticated" }.into());
        }
        user
    }

    /// The user of a service account.
    pub fn service_account(namespace: &str, name: &str) -> User {
        User::new(&format!("system:serviceaccount:{namespace}:{name}"), &[] as &[&str])
    }

    /// The namespace and name of the service account that this is, if it is one.
    pub fn as_service_account(&self) -> Option<(&str, &str)> {
        let account = self.name.strip_prefix("system:serviceaccount:")?.split_once(':');
        account.filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty() && !name.contains(':'))
    }

    /// Whether the user is in `group`.
    pub fn is_in(&self, group: &str) -> bool {
        self.groups.iter().any(|own| own == group)
    }

    /// As `userInfo` in an admission request.
    pub fn to_value(&self) -> Value {
        map! { "username" => &self.name, "groups" => self.groups.iter().collect::<Value>() }
    }
}
