//! Rules applied to objects as written. The expected results are those of Kyverno 1.17.
#![cfg(test)]

use podfate_data::{Map, Value, map};
use podfate_kyverno::{Exception, Pattern, Policy, Response, RuleValues, StandIns, Status};

const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, labels: {app: web, a.io/tier: '2'}},
    spec: {containers: [{name: main, image: 'nginx:1', resources: {limits: {memory: 1Gi}}}, {name: log, image: a.io/log}]}}";

fn yaml(text: &str) -> Value {
    podfate_yaml::read(&format!("it: {text}")).unwrap().remove(0).value["it"].clone()
}

fn policy(rule: &str) -> Value {
    let mut rule = yaml(&format!("{{name: r, {rule}}}"));
    rule.set_default("match", yaml("{any: [{resources: {kinds: [Pod]}}]}"));
    let mut policy = yaml("{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}");
    policy.entry("spec").entry("rules").push(rule);
    policy
}

fn apply_with(rule: &str, object: &str, stand_ins: &StandIns, exceptions: &[Exception]) -> Response {
    let (policy, object) = (Policy::compile(&policy(rule)).unwrap(), yaml(object));
    let apply = if rule.contains("mutate:") { Policy::mutate } else { Policy::validate };
    apply(&policy, &stand_ins.request(&object), exceptions)
}

fn apply(rule: &str) -> Response {
    apply_with(rule, POD, &StandIns::default(), &[])
}

#[test]
fn a_scalar_pattern_compares_durations_quantities_and_then_text() {
    for (pattern, accepted, refused) in [
        ("'>=1Gi & <2Gi | 0'", "[1024Mi, 0, null]", "[2Gi, a]"),
        ("'1-10'", "[1, '10', 2.5]", "[0, 11]"),
        ("'1!-10'", "[0, 11]", "[5]"),
        ("'<90s'", "[1m]", "[2m]"),
        ("'?*'", "[a, 1, true]", "['', null]"),
        ("'!*:latest'", "['a:1']", "['a:latest', null]"),
        ("'false'", "[false, 'false']", "[true, null]"),
        ("3", "[3, '3', 3.0]", "[4, null]"),
        ("null", "[null, 0, '', false]", "[1, {}]"),
    ] {
        let parsed = Pattern::new(&yaml(pattern));
        assert!(yaml(accepted).items().iter().all(|value| parsed.matches(value)), "{pattern}");
        assert!(!yaml(refused).items().iter().any(|value| parsed.matches(value)), "{pattern}");
    }
}

#[test]
fn each_anchor_has_its_effect() {
    for (pattern, status) in [
        ("{spec: {containers: [{(name): main, image: 'nginx:*'}]}}", Status::Pass),
        ("{spec: {containers: [{(name): log, image: 'nginx:*'}]}}", Status::Fail),
        ("{spec: {containers: [{(name): other, image: x}]}}", Status::Skip),
        ("{spec: {containers: [{<(image): 'b.io/*'}], hostPID: true}}", Status::Skip),
        ("{spec: {containers: [{<(image): 'a.io/*'}], hostPID: true}}", Status::Fail),
        ("{spec: {=(volumes): [{name: x}], X(hostPID): 'null'}}", Status::Pass),
        ("{spec: {containers: [{X(resources): 'null'}]}}", Status::Fail),
        ("{spec: {^(containers): [{name: log}]}}", Status::Pass),
        ("{spec: {^(containers): [{name: x}]}}", Status::Fail),
        ("{spec: {^(volumes): [{name: x}], hostPID: true}}", Status::Error),
        ("{metadata: {labels: {'a.io/*': '>1'}}}", Status::Pass),
        ("{metadata: {labels: {app: '{{ request.object.metadata.name }}'}}}", Status::Pass),
        ("{metadata: {name: web, labels: {app: '$(./../../name)'}}}", Status::Pass),
    ] {
        assert_eq!(apply(&format!("validate: {{pattern: {pattern}}}")).status_of("r"), status, "{pattern}");
    }
}

#[test]
fn a_failure_has_kyvernos_message_and_every_field_at_fault() {
    let result = &apply(
        "validate: {message: No root, pattern: {spec: {containers: [{securityContext: {runAsNonRoot: 'true'}}]}}}",
    )
    .rules[0];
    assert_eq!(result.message, "validation error: No root. rule r failed at path /spec/containers/0/securityContext/");
    assert_eq!(result.causes[0].label, "securityContext.runAsNonRoot must match \"true\"");
    let causes: Vec<_> = result.causes.iter().map(|cause| format!("{} {:?}", cause.field, cause.remedy)).collect();
    assert_eq!(causes, [0, 1].map(|at| format!("/spec/containers/{at}/securityContext/runAsNonRoot Some(Set(true))")));
}

#[test]
fn operators_are_false_where_they_cannot_compare() {
    for (operator, true_for, false_for) in [
        ("Equals", "[[1Gi, 1024Mi], [1h, 3600], [ab, 'a*'], [1, '1']]", "[['1', a], [null, null], ['1', 1]]"),
        ("NotEquals", "[[a, b], ['1', ''], [[a], a]]", "[['1', a], [null, a]]"),
        ("GreaterThan", "[[2Gi, 1G], ['2', 1], [1.10.0, 1.9.0], [2m, 90]]", "[[a, 1], [1, 1]]"),
        ("AnyIn", "[[[a, b], [b]], [ab, ['a*']], [[3], '1-5'], [a, '[\"a\"]']]", "[[[], [a]], [ab, '[\"a*\"]']]"),
        ("AllIn", "[[[], [a]], [[a, b], [b, a]]]", "[[[a, b], [b]]]"),
        ("AnyNotIn", "[[[a, b], [b]], [[9], '1-5']]", "[[[], [a]], [a, null], [[a], '1-5']]"),
        ("AllNotIn", "[[[a], [b]]]", "[[[a, b], [b]]]"),
        ("NotIn", "[[a, [b]]]", "[[a, b]]"),
    ] {
        for (pairs, status) in [(true_for, Status::Fail), (false_for, Status::Pass)] {
            for pair in yaml(pairs).items() {
                let condition = map! { "key" => &pair[0], "operator" => operator, "value" => &pair[1] };
                let response = apply(&format!("validate: {{deny: {{conditions: {{all: [{condition}]}}}}}}"));
                assert_eq!(response.status_of("r"), status, "{condition}");
            }
        }
    }
}

#[test]
fn variables_nest_escape_and_load_only_when_named() {
    let context =
        "context: [{name: unused, variable: {jmesPath: request.nothing}}, {name: key, variable: {value: app}},
        {name: team, variable: {jmesPath: request.object.metadata.labels.team, default: none}}]";
    for (written, message) in [
        ("{{ request.object.metadata.labels.{{ key }} }}!", "web!"),
        ("{{team}}{{key}} \\\\{{ key }}", "noneapp {{ key }}"),
        (
            "{{ images.containers.main.registry }} {{ request.object.spec.containers[].name }}",
            "docker.io [\"main\",\"log\"]",
        ),
    ] {
        assert_eq!(
            apply(&format!("{context}, validate: {{message: \"{written}\", deny: {{}}}}")).rules[0].message,
            message
        );
    }
    let missing =
        apply("validate: {deny: {conditions: [{key: '{{ request.object.x }}', operator: Equals, value: 1}]}}");
    assert!(missing.rules[0].message.ends_with("JMESPath query failed: Unknown key \"x\" in path"));
}

#[test]
fn foreach_points_at_its_element_and_passes_over_an_error_in_any_but_the_last() {
    let each =
        |test: &str| apply(&format!("validate: {{foreach: [{{list: request.object.spec.containers, {test}}}]}}"));
    assert_eq!(each("pattern: {image: 'nginx*'}").rules[0].causes[0].field.as_str(), "/spec/containers/1/image");
    let denial =
        |key: &str| each(&format!("deny: {{conditions: [{{key: '{{{{ {key} }}}}', operator: Equals, value: x}}]}}"));
    assert_eq!(denial("element.resources").status_of("r"), Status::Error);
    assert_eq!(denial("elementIndex == `1` || length(`1`)").status_of("r"), Status::Pass);
}

#[test]
fn patches_change_what_kyverno_changes() {
    let names = "[{name: log}, {name: main}]";
    for (mutate, path, wanted) in [
        ("patchStrategicMerge: {spec: {containers: [{name: log, tty: true}]}}", "/spec/containers/0/name", "log"),
        (
            "patchStrategicMerge: {spec: {containers: [{(image): 'nginx*', tty: true}]}}",
            "/spec/containers/0/tty",
            "true",
        ),
        ("patchStrategicMerge: {spec: {containers: [{name: main, $patch: delete}]}}", "/spec/containers/1", "null"),
        (
            "patchStrategicMerge: {metadata: {labels: {+(app): x, +(b): c, a.io/tier: null}}}",
            "/metadata/labels",
            "{app: web, b: c}",
        ),
        ("patchStrategicMerge: {spec: {containers: [{<(image): 'b.io/*'}], hostPID: true}}", "/spec/hostPID", "null"),
        ("patchesJson6902: '[{op: add, path: /spec/a/-1/b/-1, value: 1}]'", "/spec/a", "[{b: [1]}]"),
        ("patchesJson6902: '[{op: add, path: /spec/a/-, value: 1}, {op: remove, path: /spec/b/c}]'", "/spec/a", "[1]"),
        (
            "foreach: [{list: request.object.spec.containers, order: Descending,
                patchesJson6902: '[{op: add, path: /spec/a/-, value: {name: {{ element.name }} }}]'}]",
            "/spec/a",
            names,
        ),
    ] {
        let patched = apply(&format!("mutate: {{{mutate}}}")).patched;
        assert_eq!(
            podfate_data::Pointer::new(path).find(&patched).cloned().unwrap_or_default(),
            yaml(wanted),
            "{mutate}"
        );
    }
}

#[test]
fn autogen_follows_the_template_unless_a_rule_selects_by_name() {
    let job = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: j}, spec: {jobTemplate: {spec: {template: {spec: {hostPID: true}}}}}}";
    let test = "validate: {message: '{{ request.object.spec.hostPID }} it is', pattern: {spec: {hostPID: false}}}";
    let response = apply_with(test, job, &StandIns::default(), &[]);
    let ending = "rule autogen-cronjob-r failed at path /spec/jobTemplate/spec/template/spec/hostPID/";
    assert_eq!(response.rules[0].message, format!("validation error: true it is. {ending}"));
    let named = policy(&format!("match: {{resources: {{kinds: [Pod], names: [a]}}}}, {test}"));
    assert_eq!(Policy::compile(&named).unwrap().rules().count(), 1);
}

#[test]
fn a_tests_values_for_a_rule_stand_in_for_its_autogen_rules_too() {
    let values =
        RuleValues { policy: "p".into(), rule: "r".into(), values: yaml("{m.data.a: b}"), ..RuleValues::default() };
    let rule = "context: [{name: m, configMap: {name: m}}], validate: {message: '{{ m.data.a }}', deny: {}}";
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: j}}";
    let response = apply_with(rule, job, &StandIns { rules: vec![values], ..StandIns::default() }, &[]);
    assert_eq!(response.result_of("autogen-r").unwrap().message, "b");
}

#[test]
fn an_exception_lifts_a_rule_or_one_control() {
    let exception = |more: &str| {
        let spec = format!(
            "exceptions: [{{policyName: p, ruleNames: ['r*']}}], match: {{any: [{{resources: {{names: [web]}}}}]}}, {more}"
        );
        Exception::compile(&yaml(&format!("{{metadata: {{name: e, namespace: n1}}, spec: {{{spec}}}}}"))).unwrap()
    };
    let pod = POD.replace("a.io/log}", "a.io/log, securityContext: {privileged: true}}");
    for (more, status) in [
        ("", Status::Skip),
        ("conditions: {all: [{key: '{{ request.namespace }}', operator: Equals, value: other}]}", Status::Fail),
        ("podSecurity: [{controlName: Privileged Containers, images: ['a.io/*']}]", Status::Skip),
        ("podSecurity: [{controlName: Privileged Containers, images: ['nginx*']}]", Status::Fail),
    ] {
        let response =
            apply_with("validate: {podSecurity: {level: baseline}}", &pod, &StandIns::default(), &[exception(more)]);
        assert_eq!(response.status_of("r"), status, "{more}");
    }
}

#[test]
fn an_update_keeps_a_violation_that_it_had() {
    let update = StandIns { values: map! { "request.operation" => "UPDATE" }, ..StandIns::default() };
    for (more, status) in [("", Status::Skip), ("allowExistingViolations: false", Status::Fail)] {
        let rule = format!("validate: {{failureAction: Enforce, pattern: {{spec: {{hostPID: true}}}}, {more}}}");
        assert_eq!(apply_with(&rule, POD, &update, &[]).status_of("r"), status);
    }
}

#[test]
fn what_kyverno_would_refuse_is_a_defect_at_its_field() {
    for (rule, path) in [
        ("validate: {message: '{{ request.[ }}', deny: {}}", "/validate/message"),
        ("validate: {message: '{{ reqest.name }}', deny: {}}", "/validate/message"),
        ("validate: {deny: {conditions: {any: [{operator: Is}]}}}", "/validate/deny/conditions/any/0/operator"),
        ("validate: {cel: {expressions: [{expression: '1 +'}]}}", "/validate/cel/expressions/0/expression"),
        ("validate: {podSecurity: {level: strict}}", "/validate/podSecurity/level"),
        ("validate: {deny: {}, pattern: {a: b}}", "/validate"),
        ("mutate: {patchesJson6902: 'a: b'}", "/mutate/patchesJson6902"),
        ("context: []", ""),
    ] {
        assert_eq!(
            Policy::compile(&policy(rule)).err().unwrap().path.as_str(),
            format!("/spec/rules/0{path}"),
            "{rule}"
        );
    }
}

#[test]
fn a_rule_past_a_limit_is_unknown() {
    let doubling = "{name: v, variable: {value: ['{{ v }}', '{{ v }}']}}, ".repeat(40);
    let growing = format!(
        "context: [{{name: v, variable: {{value: a}}}}, {doubling}], validate: {{pattern: {{a: '{{{{ v }}}}'}}}}"
    );
    assert_eq!(apply(&growing).status_of("r"), Status::Unknown);
    let echo = POD.replace("app: web", "app: '{{ request.object.metadata.labels.app }}'");
    let rule = "validate: {pattern: {a: 'x{{ request.object.metadata.labels.app }}'}}";
    assert_eq!(apply_with(rule, &echo, &StandIns::default(), &[]).status_of("r"), Status::Unknown);
}

fn random_value(random: &mut fastrand::Rng, pieces: &[&str], depth: usize) -> Value {
    let text = |random: &mut fastrand::Rng| {
        (0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>()
    };
    match random.usize(..if depth == 0 { 3 } else { 6 }) {
        0 => random.i64(-2..3).into(),
        1 => random.bool().into(),
        2 => text(random).into(),
        3 => vec![map! { "a" => random_value(random, pieces, depth - 1) }].into(),
        _ => (0..random.usize(..4))
            .map(|_| (text(random), random_value(random, pieces, depth - 1)))
            .collect::<Map>()
            .into(),
    }
}

#[test]
fn a_value_without_anchors_is_a_pattern_for_itself_and_no_pattern_or_patch_panics() {
    let mut random = fastrand::Rng::with_seed(18);
    let plain = ["a", "1", "Gi", "-", "!", "|", "&", ">", "*", "?", " ", "é", "."];
    let marked = [
        "a", "(a)", "=(a)", "X(a)", "<(a)", "^(a)", "+(a)", "(", ")", "{{", "}}", "@", "$(", "\\", "../", "é", "1-",
        "$patch",
    ];
    for _ in 0..3000 {
        let value = random_value(&mut random, &plain, 3);
        assert!(Pattern::new(&value).matches(&value), "{value}");
        let (pattern, mut pod) = (random_value(&mut random, &marked, 3), yaml(POD));
        pod.set("spec", random_value(&mut random, &["a"], 3));
        for rule in [
            format!("validate: {{pattern: {{spec: {pattern}}}}}"),
            format!("mutate: {{patchStrategicMerge: {{spec: {pattern}}}}}"),
        ] {
            let (Ok(policy), stand_ins) = (Policy::compile(&policy(&rule)), StandIns::default()) else { continue };
            let request = stand_ins.request(&pod);
            assert_eq!(
                policy.validate(&request, &[]).rules.len() + policy.mutate(&request, &[]).rules.len(),
                1,
                "{rule}"
            );
        }
    }
}
