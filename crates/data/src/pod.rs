//! Small views of a pod and of the built-in kinds that hold a pod template.

use crate::{Gvk, Pointer, Value, map};

/// The lists of a pod spec that hold containers, in upstream's order (`VisitContainers`, pkg/api/pod/util.go).
pub const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

/// The prefix, before a container's name, of the annotation that set its AppArmor profile before that was a field.
pub const APPARMOR_PREFIX: &str = "container.apparmor.security.beta.kubernetes.io/";
/// The same for seccomp.
pub const SECCOMP_PREFIX: &str = "container.seccomp.security.alpha.kubernetes.io/";
/// The annotation that chose a whole pod's seccomp profile.
pub const SECCOMP_POD: &str = "seccomp.security.alpha.kubernetes.io/pod";

/// A container and its place in the pod.
#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    /// One of [`CONTAINER_LISTS`].
    pub list: &'static str,
    /// Its position in that list.
    pub index: usize,
    /// Its fields.
    pub fields: &'a Value,
}

impl<'a> Container<'a> {
    /// Its name.
    pub fn name(&self) -> &'a str {
        self.fields["name"].str()
    }

    /// Its place in a pod or pod template.
    pub fn pointer(&self) -> Pointer {
        Pointer::new("/spec").key(self.list).index(self.index)
    }

    /// Whether it is an init container that keeps running.
    pub fn is_sidecar(&self) -> bool {
        self.list == "initContainers" && self.fields["restartPolicy"] == "Always"
    }
}

/// Every container of a pod spec.
pub fn containers(spec: &Value) -> impl Iterator<Item = Container<'_>> + Clone {
    // Nested iterators cost several times as much, and a pod's containers are visited dozens of times.
    let lists = [spec[CONTAINER_LISTS[0]].items(), spec[CONTAINER_LISTS[1]].items(), spec[CONTAINER_LISTS[2]].items()];
    let (mut list, mut next) = (0, 0);
    std::iter::from_fn(move || {
        while next >= lists.get(list)?.len() {
            (list, next) = (list + 1, 0);
        }
        let index = next;
        next += 1;
        Some(Container { list: CONTAINER_LISTS[list], index, fields: &lists[list][index] })
    })
}

/// The containers in one of [`CONTAINER_LISTS`].
pub fn containers_in<'a>(spec: &'a Value, list: &'static str) -> impl Iterator<Item = Container<'a>> + Clone {
    spec[list].items().iter().enumerate().map(move |(index, fields)| Container { list, index, fields })
}

/// Calls `change` on every container of a pod spec.
pub fn each_container_mut(spec: &mut Value, mut change: impl FnMut(&mut Value)) {
    for list in CONTAINER_LISTS {
        spec.items_of_mut(list).iter_mut().for_each(&mut change);
    }
}

/// Where a built-in kind keeps its pod template. A Pod is its own.
pub fn template_path(gvk: &Gvk) -> Option<&'static str> {
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("", "Pod") => Some(""),
        ("", "PodTemplate") => Some("/template"),
        ("", "ReplicationController")
        | ("apps", "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet")
        | ("batch", "Job") => Some("/spec/template"),
        ("batch", "CronJob") => Some("/spec/jobTemplate/spec/template"),
        _ => None,
    }
}

thread_local! {
    // Each thread has its own, so that they do not contend for its reference count.
    static TOKEN: Value = {
        let authority = map! { "key" => "ca.crt", "path" => "ca.crt" };
        let field = map! { "apiVersion" => "v1", "fieldPath" => "metadata.namespace" };
        let sources = vec![
            map! { "serviceAccountToken" => map! { "expirationSeconds" => 3607, "path" => "token" } },
            map! { "configMap" => map! { "name" => "kube-root-ca.crt", "items" => vec![authority] } },
            map! { "downwardAPI" => map! { "items" => vec![map! { "path" => "namespace", "fieldRef" => field }] } },
        ];
        map! { "defaultMode" => 0o644, "sources" => sources }
    };
}

/// The `projected` source of the volume that nearly every pod gets for its service account (`TokenVolumeSource`,
/// plugin/pkg/admission/serviceaccount/admission.go).
pub fn token_source() -> Value {
    TOKEN.with(Value::clone)
}

/// Whether `source` is known to be an untouched [`token_source`], in which no check finds anything.
pub fn is_token_source(source: &Value) -> bool {
    !source.is_null() && TOKEN.with(|token| token.shares_storage(source))
}

/// The reference to the owner that controls `object`.
pub fn controller_of(object: &Value) -> Option<&Value> {
    object["metadata"]["ownerReferences"].items().iter().find(|reference| reference["controller"].is_true())
}

/// Whether the pod has ended for good, and so holds no room and no quota.
pub fn is_finished(pod: &Value) -> bool {
    matches!(pod["status"]["phase"].str(), "Succeeded" | "Failed")
}

/// Whether `toleration` tolerates `taint` (`Toleration.ToleratesTaint`, k8s.io/api/core/v1/toleration.go).
pub fn tolerates(toleration: &Value, taint: &Value) -> bool {
    let covers = |field: &str| toleration[field].is_empty() || toleration[field] == taint[field];
    // Only the canonical form is a number here: `+5` and `05` are not.
    let number = |text: &str| text.parse::<i64>().ok().filter(|number| number.to_string() == text);
    let numbers = || number(taint["value"].str()).zip(number(toleration["value"].str()));
    covers("effect")
        && covers("key")
        && match toleration["operator"].str() {
            "" | "Equal" => toleration["value"].str() == taint["value"].str(),
            "Gt" => numbers().is_some_and(|(tainted, bound)| tainted > bound),
            "Lt" => numbers().is_some_and(|(tainted, bound)| tainted < bound),
            operator => operator == "Exists",
        }
}
