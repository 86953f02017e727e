//! Assign, AssignMetadata, AssignImage and ModifySet.

use super::*;

fn mutator(kind: &str, name: &str, location: &str, parameters: &str) -> String {
    format!(
        "{{apiVersion: mutations.gatekeeper.sh/v1, kind: {kind}, metadata: {{name: {name}}}, spec: {{location: '{location}',
        applyTo: [{{groups: [''], versions: [v1], kinds: [Pod]}}], parameters: {{{parameters}}}}}}}"
    )
}

fn assign(location: &str, value: &str) -> String {
    mutator("Assign", "a", location, &format!("assign: {{value: {value}}}"))
}

/// This field of each container, as JSON.
fn each(field: &str, mutators: &[&str]) -> String {
    let trace = admit_pod(mutators);
    assert!(passes(&trace), "{}", refusal(&trace));
    trace.object["spec"]["containers"].items().iter().map(|container| &container[field]).collect::<Value>().to_string()
}

#[test]
fn assign_creates_what_is_missing_on_its_way() {
    let all = assign("spec.containers[name: *].securityContext.runAsUser", "7");
    assert_eq!(each("securityContext", &[&all]), r#"[{"runAsUser":7},{"runAsUser":7}]"#);
    assert_eq!(each("image", &[&assign("spec.containers[name: new].image", "x")]), r#"["nginx:1","a.io/log","x"]"#);
    assert_eq!(each("image", &[&assign("spec.containers[name: log]", "{name: log, image: z}")]), r#"["nginx:1","z"]"#);
    assert!(!admit_pod(&[&assign("spec.initContainers[name: *].image", "x")]).object["spec"].has("initContainers"));
    assert!(admit_pod(&[&all]).steps.iter().any(|step| step.actor == "mutation.gatekeeper.sh"));
}

#[test]
fn path_tests_guard_each_step() {
    let guarded = |name: &str, tail: &str, condition: &str| {
        let test = format!("pathTests: [{{subPath: 'spec.containers[name: {name}]{tail}', condition: {condition}}}]");
        each(
            "image",
            &[&mutator(
                "Assign",
                "a",
                &format!("spec.containers[name: {name}].image"),
                &format!("assign: {{value: x}}, {test}"),
            )],
        )
    };
    assert_eq!(guarded("new", "", "MustExist"), r#"["nginx:1","a.io/log"]"#);
    assert_eq!(guarded("log", "", "MustExist"), r#"["nginx:1","x"]"#);
    assert_eq!(guarded("*", ".image", "MustNotExist"), r#"["nginx:1","a.io/log"]"#);
}

#[test]
fn assign_metadata_only_adds_and_later_rounds_see_it() {
    let label = |key: &str| {
        mutator("AssignMetadata", key, &format!("metadata.labels.{key}"), "assign: {fromMetadata: {field: namespace}}")
    };
    let follower = assign("spec.hostname", "seen")
        .replace("spec: {", "spec: {match: {labelSelector: {matchLabels: {team: shop}}}, ");
    let pod = admit_pod(&[&label("app"), &label("team"), &follower]).object;
    assert_eq!((pod.labels(), pod["spec"]["hostname"].str()), (&object("{app: web, team: shop}"), "seen"));
}

#[test]
fn assign_image_replaces_parts() {
    let images =
        |parameters| each("image", &[&mutator("AssignImage", "a", "spec.containers[name: *].image", parameters)]);
    assert_eq!(images("assignDomain: 'b.io:5000'"), r#"["b.io:5000/nginx:1","b.io:5000/log"]"#);
    assert_eq!(images("assignPath: x/z, assignTag: ':2'"), r#"["x/z:2","a.io/x/z:2"]"#);
}

#[test]
fn modify_set_merges_and_prunes() {
    let set = |name, parameters| mutator("ModifySet", name, "spec.containers[name: main].args", parameters);
    let (merge, prune) =
        (set("a", "values: {fromList: [p, q, p]}"), set("b", "operation: prune, values: {fromList: [p]}"));
    assert_eq!([each("args", &[&merge]), each("args", &[&prune])], [r#"[["p","q"],null]"#, "[null,null]"]);
    assert_eq!(each("args", &[&merge, &prune]), r#"[["q"],null]"#);
}

#[test]
fn apply_to_limits_kinds_and_operations() {
    for other in ["kinds: [Job]", "kinds: [Pod], operations: [UPDATE]"] {
        assert!(
            !admit_pod(&[&assign("spec.hostname", "x").replace("kinds: [Pod]", other)]).object["spec"].has("hostname")
        );
    }
}

#[test]
fn a_location_that_does_not_fit_the_object_refuses_it() {
    let trace = admit_pod(&[
        &assign("spec.containers.image", "x"),
        &configuration("Mutating", "mutation.gatekeeper.sh", "pods"),
    ]);
    assert_eq!((trace.code(), findings(&trace, Id::PolicyBroken)[0].actor.as_str()), (500, "a"));
}

#[test]
fn external_data_is_unknown_where_it_would_be_used() {
    let external = |location| admit_pod(&[&mutator("Assign", "a", location, "assign: {externalData: {provider: p}}")]);
    assert!(external("spec.containers[name: *].image").uncertain);
    assert!(passes(&external("spec.initContainers[name: *].image")));
}

#[test]
fn a_broken_mutator_is_a_defect() {
    let cases = [
        (assign("spec.containers[0].image", "x"), "/spec/location"),
        (assign("metadata.name", "x"), "/spec/location"),
        (assign("spec.containers[name: a].name", "x"), "/spec/location"),
        (assign("spec.containers[name: a]", "{name: b}"), "/spec/location"),
        (assign("spec.a", "x").replace("versions: [v1], ", ""), "/spec/applyTo"),
        (mutator("Assign", "a", "spec.a", ""), "/spec/parameters/assign"),
        (mutator("AssignMetadata", "a", "metadata.labels.a", "assign: {value: 1}"), "/spec/location"),
        (mutator("AssignImage", "a", "spec.a", "assignTag: latest"), "/spec/parameters/assignTag"),
        (
            mutator("ModifySet", "a", "spec.a", "pathTests: [{subPath: b, condition: MustExist}]"),
            "/spec/parameters/pathTests/0",
        ),
    ];
    for (mutator, path) in cases {
        assert_eq!(defect(&[&mutator]).0, path, "{mutator}");
    }
    let rival = mutator("Assign", "b", "spec.containers[image: *].tty", "assign: {value: true}");
    assert!(defect(&[&assign("spec.containers[name: *].tty", "true"), &rival]).2.starts_with("Assign b takes"));
}
