//! The kinds whose every rule is modelled.

use podfate_data::{Gvk, Value};

use crate::walk;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Pod,
    PodTemplate,
    ReplicationController,
    ReplicaSet,
    Deployment,
    StatefulSet,
    DaemonSet,
    Job,
    CronJob,
    Claim,
}

impl Kind {
    pub fn of(gvk: &Gvk) -> Option<Kind> {
        Some(match (gvk.group.as_str(), gvk.kind.as_str()) {
            ("", "Pod") => Kind::Pod,
            ("", "PodTemplate") => Kind::PodTemplate,
            ("", "ReplicationController") => Kind::ReplicationController,
            ("", "PersistentVolumeClaim") => Kind::Claim,
            ("apps", "ReplicaSet") => Kind::ReplicaSet,
            ("apps", "Deployment") => Kind::Deployment,
            ("apps", "StatefulSet") => Kind::StatefulSet,
            ("apps", "DaemonSet") => Kind::DaemonSet,
            ("batch", "Job") => Kind::Job,
            ("batch", "CronJob") => Kind::CronJob,
            _ => return None,
        })
    }

    /// The route to the kind's pod template, unless it is a pod itself or holds none.
    pub fn template_route(self) -> Option<&'static str> {
        match self {
            Kind::Pod | Kind::Claim => None,
            Kind::PodTemplate => Some("template"),
            Kind::CronJob => Some("spec.jobTemplate.spec.template"),
            _ => Some("spec.template"),
        }
    }

    /// The pod or pod template in `object`.
    pub fn pod(self, object: &Value) -> &Value {
        self.template_route().map_or(object, |route| walk::get(object, route))
    }
}
