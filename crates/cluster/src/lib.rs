//! A cluster's objects, and how much of them is known. Nothing here judges anything.

mod builder;
mod cluster;
mod defect;
pub mod generated;
mod kinds;
mod loosening;
mod origin;
mod overlay;
mod pod_set;
pub mod redaction;
mod series;
mod serving;
mod settings;
mod sources;
mod store;
mod user;

pub use builder::{Builder, applied};
pub use cluster::{Cluster, Lookup};
pub use defect::Defect;
pub use kinds::{CRD, KindInfo, NAMESPACE, NODE, POD, Role, SERVICE_ACCOUNT, Scope, has_claims, key};
pub use origin::{follow_back, trace_back};
pub use overlay::{Arrival, Moment, Overlay, PoolUse, Timeline};
pub use pod_set::PodSet;
pub use series::Series;
pub use serving::Serving;
pub use settings::{
    ADMISSION_CONFIGURATION, ADMISSION_PLUGINS, POD_SECURITY_DEFAULT, PodSecurityDefault, REDACTED, Settings,
    UnreadKind, VALUES_LEFT_OUT,
};
pub use sources::Sources;
pub use user::User;
