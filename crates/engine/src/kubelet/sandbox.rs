//! Names and settings with which the runtime makes no sandbox.

use std::sync::LazyLock;

use podfate_cluster::redaction;
use podfate_data::go::Quoted;
use podfate_data::{Pointer, Quantity, Value, pod};
use podfate_finding::{Id, Remedy};
use regex::Regex;

use super::launch::{Launch, MAX_FILE_NAME, Need, Start};
use super::node::Node;

/// Linux's `HOST_NAME_MAX`.
const MAX_FQDN: usize = 64;
const MAX_HOSTNAME: usize = 63;
const UID_LENGTH: usize = 36;
/// Bits a second, from 1k to 1P.
const BANDWIDTHS: std::ops::RangeInclusive<i64> = 1_000..=1_000_000_000_000_000;

static SELINUX_LEVEL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let categories = r"c[0-9]{1,4}(?:\.c[0-9]{1,4})?";
    Regex::new(&format!("^s[0-9](?:-s[0-9])?(?::{categories}(?:,{categories})*)?$")).ok()
});

pub(super) fn check(launch: &mut Launch) {
    fqdn(launch);
    bandwidth(launch);
    selinux_level(launch, launch.spec(), &|| "/spec".into());
    pod::containers(launch.spec())
        .for_each(|container| selinux_level(launch, container.fields, &|| container.pointer()));
    // Logs go to a folder `NAMESPACE_NAME_UID` (`BuildPodLogsDirectory`, pkg/kubelet/kuberuntime/helpers.go).
    let most = MAX_FILE_NAME.saturating_sub(launch.pod.namespace().len() + UID_LENGTH + 2);
    if launch.pod.name().len() > most {
        let help = format!("In this namespace a pod's name may have {most} characters.");
        let words = "the name of its log folder is too long for a file name";
        launch.refuse(Id::SandboxFails, words, "/metadata/name".into(), &help);
    }
}

/// The runtime reads these whether or not the network shapes traffic (`ExtractPodBandwidthResources`, containerd's
/// internal/cri/bandwidth/utils.go).
fn bandwidth(launch: &mut Launch) {
    for key in ["kubernetes.io/ingress-bandwidth", "kubernetes.io/egress-bandwidth"] {
        let Some(written) = launch.pod.annotations().get(key).filter(|_| !launch.spec()["hostNetwork"].is_true())
        else {
            continue;
        };
        if !redaction::is_marker(written)
            && !Quantity::of(written).is_some_and(|amount| BANDWIDTHS.contains(&amount.units()))
        {
            let words = format!("reading pod bandwidth annotations: {key} is no quantity from 1k to 1P");
            let path = Pointer::new("/metadata/annotations").key(key);
            launch.refuse_unless_crio(
                Id::SandboxFails,
                &words,
                path,
                "Write bits a second as a quantity, such as 10M.",
            );
        }
    }
}

/// containerd parses the level even on a node without SELinux (`checkSelinuxLevel`, internal/cri/server/helpers.go).
fn selinux_level(launch: &mut Launch, holder: &Value, place: &dyn Fn() -> Pointer) {
    let level = holder["securityContext"]["seLinuxOptions"]["level"].str();
    if level.is_empty() || SELINUX_LEVEL.as_ref().is_none_or(|rule| rule.is_match(level)) {
        return;
    }
    let words = format!("the format of 'level' {} is not correct", Quoted(level));
    let path = place().key("securityContext").key("seLinuxOptions").key("level");
    launch.refuse_unless_crio(Id::SandboxFails, &words, path, "Write it as s0, or s0:c1,c2.");
}

/// `GeneratePodHostNameAndDomain`, pkg/kubelet/kubelet_pods.go, and `GetNodenameForKernel`, pkg/kubelet/util/util.go.
fn fqdn(launch: &mut Launch) {
    let (pod, spec) = (launch.pod, launch.spec());
    if !spec["setHostnameAsFQDN"].is_true() || spec["subdomain"].is_empty() || spec["hostNetwork"].is_true() {
        return;
    }
    let host = spec["hostname"].as_str().filter(|name| !name.is_empty()).unwrap_or(pod.name());
    let host = host.get(..MAX_HOSTNAME).unwrap_or(host).trim_end_matches(['-', '.']);
    let ask = |node: &Node| {
        let domain = node.facts.kubelet.cluster_domain.as_deref().unwrap_or("cluster.local");
        match format!("{host}.{}.{}.svc.{domain}", spec["subdomain"].str(), pod.namespace()) {
            name if name.len() > MAX_FQDN => Start::Fails(
                Id::SandboxFails,
                format!(
                    "FQDN {name} is too long ({MAX_FQDN} characters is the max, {} characters requested)",
                    name.len()
                ),
            ),
            _ => Start::Works,
        }
    };
    let need = Need::new("the FQDN fits a host name", "/spec/setHostnameAsFQDN").cured_by(Remedy::Remove);
    launch.require(need, ask, |_, _| "Shorten the hostname or the subdomain, or drop setHostnameAsFQDN.".into());
}
