//! The kinds of volume that a pod may have, and the paths and drivers behind them.

use podfate_data::go::Quoted;
use podfate_data::pod::containers;
use podfate_data::{Pointer, Value};

use crate::plugins::security_context::checks::{forbid_volume, is_token, lists_driver, volume_kind};
use crate::plugins::security_context::{Review, allows, invalid};

pub(super) fn check(review: &mut Review) {
    let allowed = &review.rules["volumes"];
    for (index, volume) in review.pod["spec"]["volumes"].items().iter().enumerate() {
        let Some((kind, source)) = volume_kind(volume) else { continue };
        let (name, place) = (volume["name"].str(), Pointer::new("/spec/volumes").index(index));
        match kind {
            "projected" if allows(allowed, "secret") && is_token(source, |map| map["name"] == "kube-root-ca.crt") => {}
            _ if !allows(allowed, kind) => forbid_volume(review, index, kind, "volumes"),
            "hostPath" => host_path(review, name, source["path"].str(), place.key("hostPath")),
            "flexVolume" if !lists_driver(&review.rules["allowedFlexVolumes"], "driver", source) => {
                let driver = source["driver"].str();
                let words = invalid(
                    &place.clone().key("driver"),
                    Quoted(driver),
                    "Flexvolume driver is not allowed to be used",
                );
                let path = place.key("flexVolume").key("driver");
                review.fault(path, "allowedFlexVolumes", format_args!("uses the volume driver {driver}"), words);
            }
            "csi" if !lists_driver(&review.rules["allowedCSIDrivers"], "name", source) => {
                let (driver, path) = (source["driver"].str(), place.key("csi").key("driver"));
                let words = invalid(&path, Quoted(driver), "Inline CSI driver is not allowed to be used");
                review.fault(path, "allowedCSIDrivers", format_args!("uses the volume driver {driver}"), words);
            }
            _ => {}
        }
    }
}

fn host_path(review: &mut Review, volume: &str, path: &str, place: Pointer) {
    const RULE: &str = "allowedHostPaths";
    let holds = |allowed: &&Value| {
        let rest = path.strip_prefix(allowed["pathPrefix"].str().trim_end_matches('/'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let matching: Vec<_> = review.rules[RULE].items().iter().filter(holds).collect();
    if review.rules[RULE].is_empty() || matching.iter().any(|allowed| !allowed["readOnly"].is_true()) {
        return;
    }
    if matching.is_empty() {
        let words = invalid(&place.clone().key("pathPrefix"), Quoted(path), "is not allowed to be used");
        return review.fault(place.key("path"), RULE, format_args!("mounts the node's {path}"), words);
    }
    for container in containers(&review.pod["spec"]) {
        for (index, mount) in container.fields["volumeMounts"].items().iter().enumerate() {
            if mount["name"] == volume && !mount["readOnly"].is_true() {
                let switch = container.pointer().key("volumeMounts").index(index).key("readOnly");
                let words = invalid(&switch, false, "must be read-only");
                review.fault(switch, RULE, format_args!("may write to the node's {path}"), words);
            }
        }
    }
}
