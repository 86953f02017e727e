//! What the tables say of each version.

#![allow(clippy::unwrap_used)]

use podfate_data::{GroupKind, Gvk, ServerVersion, Version};
use podfate_schema::{Availability, Merging, Type, availability, stock_bindings, stock_object};

fn on(minor: u8, api_version: &str, kind: &str) -> Availability {
    availability(&Gvk::new(api_version, kind), &ServerVersion::stock(Version(minor)))
}

fn pod_spec(minor: u8) -> Type {
    Type::of(&Gvk::new("v1", "Pod"), &ServerVersion::stock(Version(minor))).unwrap().field("spec").unwrap().value_type()
}

#[test]
fn a_removed_api_names_what_serves_it_now() {
    let removed = |minor, replacement| Availability::Removed { since: Version(minor), replacement };
    assert!(matches!(on(24, "batch/v1beta1", "CronJob"), Availability::Served(_)));
    assert_eq!(on(25, "batch/v1beta1", "CronJob"), removed(25, Some(Gvk::new("batch/v1", "CronJob"))));
    assert_eq!(on(34, "extensions/v1beta1", "Deployment"), removed(16, Some(Gvk::new("apps/v1", "Deployment"))));
    assert_eq!(on(34, "policy/v1beta1", "PodSecurityPolicy"), removed(25, None));
}

#[test]
fn a_slip_in_a_built_in_group_is_no_custom_resource() {
    let meant = Availability::NoSuchKind { suggestion: Some(Gvk::new("apps/v1", "Deployment")) };
    assert_eq!([on(34, "v1", "Deployment"), on(34, "apps/v1", "deploymnet")], [meant.clone(), meant]);
    assert_eq!(on(34, "example.org/v1", "Deployment"), Availability::NotBuiltIn);
}

#[test]
fn versions_past_the_recorded_ones_have_their_own_kinds_and_fields() {
    let policy =
        |minor, version| on(minor, &format!("admissionregistration.k8s.io/{version}"), "MutatingAdmissionPolicy");
    assert!(matches!(policy(35, "v1beta1"), Availability::OffByDefault(_)));
    assert_eq!(policy(35, "v1"), Availability::NotYet { since: Version(36) });
    assert!(matches!(policy(37, "v1"), Availability::Served(_)));
    for (field, since) in [("workloadRef", 35), ("schedulingGroup", 36), ("evictionResponders", 37)] {
        assert_eq!([since - 1, since].map(|minor| pod_spec(minor).field(field).is_some()), [false, true], "{field}");
    }
}

#[test]
fn every_version_has_list_keys_and_stock_objects() {
    for minor in Version::OLDEST.0..=Version::NEWEST.0 {
        assert_eq!(pod_spec(minor).field("containers").unwrap().value_type().merging(), Merging::Keyed(&["name"]));
        let classes = GroupKind::new("scheduling.k8s.io", "PriorityClass");
        assert_eq!(
            stock_object(&classes, "", "system-node-critical", Version(minor)).unwrap()["value"].int(),
            2_000_001_000
        );
        let bindings = stock_bindings("Group", "", "system:masters", Version(minor));
        assert!(bindings.iter().any(|binding| binding.name() == "cluster-admin"));
    }
}

#[test]
fn every_stock_namespace_is_found_by_its_name() {
    let kind = podfate_data::GroupKind::new("", "Namespace");
    let all = podfate_schema::stock_objects(&kind, Version::DEFAULT);
    let found =
        all.iter().filter_map(|namespace| podfate_schema::stock_object(&kind, "", namespace.name(), Version::DEFAULT));
    assert_eq!((found.count(), all.len()), (4, 4));
}
