//! What no recording can show: the true locations of errors, stored objects older than a rule, and versions that cannot
//! be run.
//! The rules themselves are compared with real API servers in the suites `validation-rules` and
//! `validation-rules-gated`.

#![allow(clippy::unwrap_used)]

use podfate_data::{Gvk, Pointer, ServerVersion, Value, Version, map};
use podfate_registry::{FieldError, Problem, forbidden_pod_changes, prepare, set_defaults, validate, warnings};

const POD: &str = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "namespace": "ml", "labels": {"a": "b"}},
  "spec": {
    "containers": [{"name": "a", "image": "i", "ports": [{"containerPort": 80}],
      "resources": {"limits": {"memory": "1Gi", "hugepages-2Mi": "4Mi"}},
      "env": [{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}],
      "volumeMounts": [{"name": "v", "mountPath": "/a"}, {"name": "v", "mountPath": "/b", "subPath": "b"}]}],
    "volumes": [{"name": "v", "iscsi": {"targetPortal": "p", "iqn": "iqn.2024-01.example:a", "lun": 0}}],
    "hostAliases": [{"ip": "127.0.0.1"}],
    "tolerations": [{"key": "a", "value": "1"}]}}"#;

fn release(minor: u8) -> ServerVersion {
    ServerVersion::stock(Version(minor))
}

fn edited(mut object: Value, path: &str, value: impl Into<Value>) -> Value {
    let (parent, key) = path.rsplit_once('/').unwrap();
    Pointer::new(parent).find_mut(&mut object).unwrap().set(key, value);
    object
}

fn pod() -> Value {
    let mut pod = Value::from_json(POD).unwrap();
    set_defaults(&Gvk::of(&pod), &mut pod, &release(34));
    pod
}

fn errors(object: &Value, old: Option<&Value>, minor: u8) -> Vec<FieldError> {
    validate(&Gvk::of(object), object, old, &release(minor))
}

#[test]
fn an_error_knows_the_real_place_behind_the_servers_path() {
    let pod = edited(pod(), "/spec/containers/0/volumeMounts/1/subPath", "../b");
    let [error] = &errors(&pod, None, 34)[..] else { panic!("one error was expected") };
    assert_eq!(error.field, "spec.containers[0].volumeMounts.subPath");
    assert_eq!(error.pointer(&pod).as_str(), "/spec/containers/0/volumeMounts/1/subPath");
    assert_eq!(error.plain(), r#"spec.containers[0].volumeMounts[1].subPath is "../b": must not contain '..'"#);
}

#[test]
fn an_update_escapes_a_later_rule_only_if_the_stored_object_breaks_it() {
    let with_pages = |amount| {
        let pages = map! { "memory" => "1Gi", "hugepages-2Mi" => amount };
        let spec = edited(pod(), "/spec/containers/0/resources", map! { "limits" => pages })["spec"].clone();
        map! { "apiVersion" => "v1", "kind" => "PodTemplate", "metadata" => &pod()["metadata"], "template" => map! { "spec" => spec } }
    };
    let odd = with_pages("3Mi");
    assert_eq!(errors(&odd, None, 34).len(), 1);
    assert_eq!(errors(&odd, Some(&with_pages("4Mi")), 34).len(), 1);
    assert_eq!(errors(&odd, Some(&with_pages("5Mi")), 34), []);
}

#[test]
fn forbidden_changes_leave_out_what_may_change() {
    let old = pod();
    let new = edited(old.clone(), "/spec/containers/0/image", "j");
    let new = edited(new, "/spec/containers/0/resources/limits/memory", "1073741824");
    assert_eq!(errors(&new, Some(&old), 34), []);
    let new = edited(new, "/spec/hostname", "h");
    let changes = forbidden_pod_changes(&new, &old, &release(34));
    assert_eq!(changes.iter().map(|edit| edit.path.as_str()).collect::<Vec<_>>(), ["/spec/hostname"]);
    let problems: Vec<_> = errors(&new, Some(&old), 34).iter().map(FieldError::problem).collect();
    assert_eq!(problems, [Problem::PodUpdateForbidden]);
}

#[test]
fn a_padded_address_is_first_warned_of_and_later_refused() {
    let pod = edited(pod(), "/spec/hostAliases/0/ip", "127.0.0.01");
    let fate = |minor| (errors(&pod, None, minor).len(), warnings(&Gvk::of(&pod), &pod, None, &release(minor)).len());
    assert_eq!([fate(32), fate(35)], [(0, 0), (0, 1)]);
    assert_eq!(fate(36).0, 1);
}

#[test]
fn a_static_pod_may_not_claim_resources() {
    let claims = vec![map! { "name" => "gpu", "resourceClaimName" => "gpu" }];
    let pod = edited(edited(pod(), "/spec/resourceClaims", claims), "/spec/nodeName", "node");
    assert_eq!(errors(&pod, None, 34), []);
    let mirror = edited(pod, "/metadata/annotations", map! { "kubernetes.io/config.mirror" => "hash" });
    let [error] = &errors(&mirror, None, 34)[..] else { panic!("one error was expected") };
    assert_eq!([&*error.field, &*error.detail], ["[]", "static pods do not support resource claims"]);
}

/// Replaces or removes one value anywhere below `node`.
fn damage(node: &mut Value, random: &mut fastrand::Rng) {
    let (fields, items) = (node.entries().len(), node.items().len());
    if fields > 0 && random.u8(..8) > 0 {
        let key = node.entries()[random.usize(..fields)].0.clone();
        return damage(node.entry(&key), random);
    }
    if items > 0 && random.u8(..8) > 0 {
        return damage(&mut node.items_mut()[random.usize(..items)], random);
    }
    let texts = ["", "é", "iqé", "iqn.éééé:é", "-", "é-", "9E", "-8Ei", "1n", "['']", "/..", "::"];
    *node = match random.u8(..5) {
        0 => Value::Null,
        1 => [i64::MIN, -1, 0, i64::MAX][random.usize(..4)].into(),
        _ => texts[random.usize(..texts.len())].into(),
    };
}

#[test]
fn damaged_objects_get_errors_that_lead_into_them() {
    let mut random = fastrand::Rng::with_seed(5);
    let (whole, mut refused) = (pod(), 0);
    let job = map! {
        "apiVersion" => "batch/v1", "kind" => "Job", "metadata" => &whole["metadata"],
        "spec" => map! { "completionMode" => "Indexed", "completions" => 2, "template" => &whole },
    };
    for _ in 0..500 {
        let stored = if random.bool() { &whole } else { &job };
        let (gvk, release, old) = (Gvk::of(stored), release(random.u8(24..=37)), random.bool().then_some(stored));
        let mut object = stored.clone();
        (0..3).for_each(|_| damage(object.entry("spec"), &mut random));
        set_defaults(&gvk, &mut object, &release);
        prepare(&gvk, &mut object, old, &release);
        warnings(&gvk, &object, old, &release);
        for error in validate(&gvk, &object, old, &release) {
            let pointer = error.pointer(&object);
            let parent = pointer.as_str().rsplit_once('/').unwrap().0;
            assert!(Pointer::new(parent).find(&object).is_some(), "{error:?}");
            refused += 1;
        }
    }
    assert!(refused > 250);
}
