//! Names that are too long for the pod's sandbox.

use podfate_finding::{Id, Remedy};

use super::launch::{Launch, Need, Start};
use super::node::Node;

/// Linux's `HOST_NAME_MAX`.
const MAX_FQDN: usize = 64;
const MAX_HOSTNAME: usize = 63;
/// Linux's `NAME_MAX`.
const MAX_FILE_NAME: usize = 255;
const UID_LENGTH: usize = 36;

pub(super) fn check(launch: &mut Launch) {
    fqdn(launch);
    // Logs go to a folder `NAMESPACE_NAME_UID` (`BuildPodLogsDirectory`, pkg/kubelet/kuberuntime/helpers.go).
    let most = MAX_FILE_NAME.saturating_sub(launch.pod.namespace().len() + UID_LENGTH + 2);
    if launch.pod.name().len() > most {
        let help = format!("In this namespace a pod's name may have {most} characters.");
        let words = "the name of its log folder is too long for a file name";
        launch.refuse(Id::SandboxFails, words, "/metadata/name".into(), &help);
    }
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
        let domain = node.facts.cluster_domain.as_deref().unwrap_or("cluster.local");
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
