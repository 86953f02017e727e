//! Models of what clusters have installed: policy engines, queues, autoscalers and operators. Each is one module, with
//! one line in [`all`].

mod addon;
mod cluster_autoscaler;
mod config_maps;
mod conversion;
pub mod gatekeeper;
mod installation;
pub mod istio;
mod karpenter;
mod kueue;
pub mod kyverno;
pub mod openshift;
mod operators;
mod pod_default;
mod schedulers;

pub use addon::{Addon, Adviser, Extensions};
pub use cluster_autoscaler::STATUS as AUTOSCALER_STATUS;
pub use config_maps::{CONFIG_MAPS, ProductConfigMap, config_maps_beside_webhooks};
pub use kueue::{confining_label, packing_gap, trim_kueue_config};
pub use operators::{implied_template, is_only_judged, unfollowed, with_custom_children, workload_kinds};

/// Every add-on. One that is not installed in a cluster registers nothing that acts there.
pub fn all() -> Vec<Box<dyn Addon>> {
    let products: [Box<dyn Addon>; _] = [
        Box::new(openshift::OpenShift),
        Box::new(istio::Istio),
        Box::new(pod_default::PodDefaults),
        Box::new(gatekeeper::Gatekeeper::default()),
        Box::new(kyverno::Kyverno::default()),
        Box::new(kueue::Kueue),
        Box::new(schedulers::Volcano::default()),
        Box::new(schedulers::Kai::default()),
        Box::new(karpenter::Karpenter::default()),
        Box::new(cluster_autoscaler::ClusterAutoscaler::default()),
    ];
    let mut all = Vec::from_iter(products.into_iter().chain(operators::ALL.iter().map(|it| Box::new(*it) as _)));
    let read = all.iter().flat_map(|addon| addon.kinds()).map(|info| info.kind.clone());
    let modelled = read.chain(workload_kinds()).collect();
    all.push(Box::new(conversion::Conversion { modelled }));
    all
}
