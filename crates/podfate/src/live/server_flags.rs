//! A server's plugins and feature gates. No API lists them, but its metrics name them.

use std::collections::BTreeSet;

use podfate_admission::plugins::is_optional;
use podfate_cluster::{ADMISSION_CONFIGURATION, ADMISSION_PLUGINS, UnreadKind};

use super::{Answer, Call, Client};
use crate::snapshot::Header;

pub(super) fn ask(client: &Client) -> anyhow::Result<Answer> {
    client.send(&Call { path: "/metrics", accept: Some("text/plain"), ..Call::default() })
}

/// Fills in what the metrics show, if they may be read. A plugin shows once it has seen a request.
pub(super) fn read(answer: &Answer, header: &mut Header) {
    if answer.is_success() {
        parse(answer.body.str(), header);
    } else {
        let rule = r#"the missing rule may be {nonResourceURLs: ["/metrics"], verbs: ["get"]}"#;
        let why = format!("Only the server's metrics name them, and reading those fails with {}; {rule}.", answer.code);
        header.unread.push(UnreadKind { kind: ADMISSION_PLUGINS, why, except: Vec::new() });
    }
}

fn parse(metrics: &str, header: &mut Header) {
    let label = |line: &str, name: &str| Some(line.split_once(&format!("{name}=\""))?.1.split_once('"')?.0.to_owned());
    let (mut plugins, mut on_disk) = (BTreeSet::new(), BTreeSet::new());
    for line in metrics.lines() {
        if line.starts_with("apiserver_admission_controller_admission_duration_seconds_count") {
            plugins.extend(label(line, "name").filter(|name| is_optional(name)));
        } else if line.starts_with("apiserver_manifest_admission_config_controller_last_config_info") {
            on_disk.extend(label(line, "plugin"));
        } else if line.starts_with("kubernetes_feature_enabled") {
            let (on, stage) = (line.ends_with(" 1"), label(line, "stage").unwrap_or_default());
            if stage == "BETA" || stage == "ALPHA" && on {
                header.feature_gates.extend(label(line, "name").map(|name| (name.into(), on)));
            }
        }
    }
    header.admission_plugins = plugins.into_iter().collect();
    if !on_disk.is_empty() {
        let why =
            format!("The server loads manifests from its own disk for {}.", Vec::from_iter(on_disk).join(" and "));
        header.unread.push(UnreadKind { kind: ADMISSION_CONFIGURATION, why, except: Vec::new() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn optional_plugins_and_switchable_gates_are_read() {
        let metrics = indoc::indoc! {r#"
            apiserver_admission_controller_admission_duration_seconds_count{name="AlwaysPullImages",type="admit"} 3
            apiserver_admission_controller_admission_duration_seconds_count{name="vendor.example/Own",type="admit"} 3
            apiserver_admission_controller_admission_duration_seconds_count{name="ImagePolicyWebhook",type="validate"} 3
            kubernetes_feature_enabled{name="A",stage="ALPHA"} 0
            kubernetes_feature_enabled{name="B",stage="ALPHA"} 1
            kubernetes_feature_enabled{name="C",stage="BETA"} 0
            kubernetes_feature_enabled{name="D",stage=""} 1
        "#};
        let mut header = Header::default();
        parse(metrics, &mut header);
        assert_eq!(header.admission_plugins, ["AlwaysPullImages", "ImagePolicyWebhook"]);
        assert_eq!(header.feature_gates, [("B".into(), true), ("C".into(), false)]);
        assert!(header.unread.is_empty());
    }

    #[test]
    fn manifests_on_the_servers_disk_are_unread() {
        let name = "apiserver_manifest_admission_config_controller_last_config_info";
        let mut header = Header::default();
        parse(
            &format!(r#"{name}{{apiserver_id_hash="a",hash="b",plugin="ValidatingAdmissionPolicy"}} 1"#),
            &mut header,
        );
        assert!(header.unread[0].covers(&ADMISSION_CONFIGURATION));
        assert!(header.unread[0].why.ends_with("for ValidatingAdmissionPolicy."));
    }
}
