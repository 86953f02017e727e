//! Decoding, beyond what the recordings show: podfate's own advice, and properties that hold of any object.

#![allow(clippy::unwrap_used)]

use podfate_data::{Gvk, Map, ServerVersion, Value, Version, map};
use podfate_schema::{DecodeError, Decoded, Shape, Type, decode};

fn pod(spec: &str, minor: u8) -> Result<Decoded, DecodeError> {
    let object = map! { "spec" => Value::from_json(spec).unwrap() };
    decode(object, &Gvk::new("v1", "Pod"), &ServerVersion::stock(Version(minor)))
}

#[test]
fn an_unknown_field_comes_with_what_was_meant() {
    let cases = [
        (r#"{"node_selector": {}}"#, 34, "did you mean `nodeSelector`?"),
        (
            r#"{"securityContext": {"privileged": true}}"#,
            34,
            "`privileged` belongs under `spec.containers[].securityContext`",
        ),
        (r#"{"hostnameOverride": "a"}"#, 30, "Kubernetes 1.34 adds this field; 1.30 does not have it"),
    ];
    for (spec, minor, advice) in cases {
        assert_eq!(pod(spec, minor).unwrap().unknown_fields[0].suggestion.as_deref(), Some(advice));
    }
}

#[test]
fn a_wrong_type_is_explained_without_its_value() {
    let error = pod(r#"{"containers": [{"env": [{"value": 8080}]}]}"#, 34).unwrap_err();
    assert_eq!(
        error.explanation,
        "spec.containers[0].env[0].value must be a string, but is a number: quote the number"
    );
    assert_eq!(error.pointer.as_str(), "/spec/containers/0/env/0/value");
}

/// A random value of the type, with a value of a wrong type in it now and then.
fn random(of: Type, depth: usize, rng: &mut fastrand::Rng) -> Value {
    let strays = [Value::Null, "x".into(), 1.5.into(), i64::MIN.into(), map! { "zzz" => 1 }, vec![Value::Null].into()];
    let mut inner = |of: Option<Type>| random(of.unwrap(), depth + 1, &mut rng.fork());
    match of.shape() {
        _ if depth > 6 => Value::Null,
        Shape::List => vec![inner(of.item())].into(),
        Shape::Map => map! { "key" => inner(of.item()) },
        Shape::Struct => {
            let fields: Vec<_> = of.fields().filter(|_| depth == 0 || rng.u8(..4) == 0).collect();
            fields
                .iter()
                .map(|field| (field.name(), random(field.value_type(), depth + 1, rng)))
                .collect::<Map>()
                .into()
        }
        _ if rng.u8(..40) == 0 => rng.choice(strays).unwrap(),
        Shape::Bool => rng.bool().into(),
        Shape::Int32 | Shape::Int64 | Shape::Float | Shape::IntOrString => rng.i32(0..2).into(),
        Shape::Quantity => rng.choice(["0", "1000m", "1.5Gi"]).unwrap().into(),
        Shape::Time | Shape::MicroTime => "2025-01-31T12:00:00.000001+01:00".into(),
        Shape::String | Shape::Bytes | Shape::Any => rng.choice(["", "YQ=="]).unwrap().into(),
    }
}

#[test]
fn decoding_twice_changes_nothing_and_an_error_points_at_a_value() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut decoded, mut refused) = (0, 0);
    for _ in 0..600 {
        let release = ServerVersion::stock(Version(rng.u8(Version::OLDEST.0..=Version::NEWEST.0)));
        let (api_version, kind) = rng.choice([("v1", "Pod"), ("v1", "Secret"), ("batch/v1", "CronJob")]).unwrap();
        let gvk = Gvk::new(api_version, kind);
        let object = random(Type::of(&gvk, &release).unwrap(), 0, &mut rng);
        match decode(object.clone(), &gvk, &release) {
            Ok(once) => {
                let twice = decode(once.object.clone(), &gvk, &release).unwrap();
                assert_eq!((twice.object, twice.unknown_fields), (once.object, Vec::new()));
                decoded += 1;
            }
            Err(error) => {
                assert!(error.pointer.find(&object).is_some(), "{error}");
                refused += 1;
            }
        }
    }
    assert!(decoded > 100 && refused > 10, "{decoded} decoded, {refused} refused");
}
