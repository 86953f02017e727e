//! The kinds of volume that a pod may have, and the paths and drivers behind them.

use podfate_data::go::Quoted;
use podfate_data::pod::containers;
use podfate_data::{Pointer, Value};

use super::review::{Review, allows, invalid};

pub(super) fn check(review: &mut Review) {
    let allowed = &review.rules["volumes"];
    for (index, volume) in review.pod["spec"]["volumes"].items().iter().enumerate() {
        let Some((field, source)) = volume.entries().iter().find(|(field, _)| field != "name") else { continue };
        let (name, place) = (volume["name"].str(), Pointer::new("/spec/volumes").index(index));
        match if field == "cephfs" { "cephFS" } else { field.as_str() } {
            // The service account token used to be a `secret` volume, so a policy that allows those allows the token
            // too.
            "projected" if allows(allowed, "secret") && source["sources"].items().iter().all(is_part_of_token) => {}
            kind if !allows(allowed, kind) => {
                let words = invalid(&place, Quoted(kind), format_args!("{kind} volumes are not allowed to be used"));
                review.fault(place, "volumes", format_args!("has the {kind} volume {name}"), words);
            }
            "hostPath" => host_path(review, name, source["path"].str(), place.key("hostPath")),
            "flexVolume" if !lists(&review.rules["allowedFlexVolumes"], "driver", source) => {
                let driver = source["driver"].str();
                let words = invalid(
                    &place.clone().key("driver"),
                    Quoted(driver),
                    "Flexvolume driver is not allowed to be used",
                );
                let path = place.key("flexVolume").key("driver");
                review.fault(path, "allowedFlexVolumes", format_args!("uses the volume driver {driver}"), words);
            }
            "csi" if !lists(&review.rules["allowedCSIDrivers"], "name", source) => {
                let (driver, path) = (source["driver"].str(), place.key("csi").key("driver"));
                let words = invalid(&path, Quoted(driver), "Inline CSI driver is not allowed to be used");
                review.fault(path, "allowedCSIDrivers", format_args!("uses the volume driver {driver}"), words);
            }
            _ => {}
        }
    }
}

/// Whether `drivers` has the source's driver under `field`. An empty list allows any.
fn lists(drivers: &Value, field: &str, source: &Value) -> bool {
    drivers.is_empty() || drivers.items().iter().any(|driver| driver[field] == source["driver"])
}

fn is_part_of_token(source: &Value) -> bool {
    let is_namespace =
        |item: &Value| item["path"] == "namespace" && item["fieldRef"]["fieldPath"] == "metadata.namespace";
    !source.is_empty()
        && source.entries().iter().all(|(kind, part)| match kind.as_str() {
            "serviceAccountToken" => part["path"] == "token" && part["audience"].is_empty(),
            "configMap" => part["name"] == "kube-root-ca.crt",
            "downwardAPI" => part["items"].items().iter().all(is_namespace),
            _ => false,
        })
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
