//! Files as people really save them, and bad input.

use crate::support::{Desk, pod};

const POD: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: app\n    imagee: i\n";

#[test]
fn every_way_of_saving_a_file_gives_the_same_report() {
    let desk = Desk::with(&[]);
    let clean = desk.pipe(POD, "check - -o json").exits(1).says("\"line\":8").out;
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", POD.replace('\n', "\r\n")).encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    let texts = [
        format!("\u{feff}{POD}"),
        POD.replace('\n', "\r\n"),
        format!("{POD}---\n# nothing\n---\n"),
        POD.trim_end().into(),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(desk.pipe(saved, "check - -o json").out, clean);
    }
}

#[test]
fn lists_and_dumps_are_taken_apart() {
    let dump = r#"{"metadata": {"name": "b", "uid": "1", "resourceVersion": "7", "creationTimestamp": "2024-01-01T00:00:00Z"},
        "spec": {"containers": [{"name": "a", "image": "i"}]}, "status": {"phase": "Running"}}"#;
    let lists = format!(
        "{{kind: List, apiVersion: v1, items: [{}]}}\n---\n{{\"kind\": \"PodList\", \"apiVersion\": \"v1\", \"items\": [{dump}]}}",
        pod("a", "", "").trim()
    );
    Desk::with(&[]).pipe(lists, "check").exits(0).says("2 objects");
}

#[test]
fn bad_input_is_exit_2_with_file_line_and_cause() {
    let cases = [
        ("apiVersion: v1\nkind: Pod\nmetadata: [\n", "in.yaml:"),
        (
            "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n",
            "in.yaml:4:9: this is a template that is not rendered",
        ),
        ("apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    b: {{ .Labels.x }}\n  c: ]\n", "in.yaml:6:"),
        ("apiVersion: v1\nkind: List\nitems:\n  kind: Pod\n", "in.yaml:3:1: items is no list"),
        ("# nothing\n---\n", "in.yaml:1: there is no Kubernetes object"),
        ("\n\nreplicas: 3\n", "in.yaml:3:1: this is no Kubernetes object"),
    ];
    for (text, error) in cases {
        assert_eq!(Desk::with(&[("in.yaml", text)]).run("check in.yaml -o json").exits(2).says(error).out, "");
    }
    Desk::with(&[]).run("check gone.yaml").exits(2).says("cannot read gone.yaml");
}

#[test]
fn a_folder_skips_what_is_no_manifest_but_not_what_is_a_broken_one() {
    let kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";
    let desk = Desk::with(&[
        ("app/values.yaml", "replicas: 1"),
        ("app/kustomization.yaml", kustomization),
        ("app/deep/pod.YML", &pod("a", "", "")),
    ]);
    desk.run("check app").exits(0).says("1 object ").says("app/kustomization.yaml, app/values.yaml");
    desk.write("app/typo.yaml", "apiVersion: v1\nkidn: Pod\nmetadata: {name: a}");
    desk.run("check app").exits(2).says("typo.yaml:1:");
    desk.write("app/typo.yaml", pod("b", "", "").replace(']', ""));
    desk.run("check app").exits(2).says("typo.yaml:1:");
}

#[test]
fn a_folder_may_be_a_whole_repository() {
    let desk = Desk::with(&[
        ("app/pod.yaml", &pod("a", "", "")),
        ("app/list.yaml", "{apiVersion: example.com/v1, kind: AllowList, metadata: {name: a}, items: [b]}"),
        ("chart/values.yaml", "name: {{ .Release.Name }}-a\n"),
        ("overlay/patch.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: a}}"),
        ("podfate.toml", "exclude = ['overlay']"),
        ("skaffold.yaml", "{apiVersion: skaffold/v4beta6, kind: Config}"),
        ("tsconfig.json", "{\n  // of a kind\n  \"a\": [}\n"),
    ]);
    desk.write("latin.yaml", b"name: caf\xe9");
    desk.run("snapshot --cluster app cluster.yaml.gz").exits(0);
    desk.run("check . app/pod.yaml").exits(0).says("2 objects");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, POD.as_bytes()).unwrap();
    desk.write("app/more.yaml.gz", packed.finish().unwrap());
    desk.run("check .").exits(1).says("more.yaml.gz:8");
}

#[test]
fn an_empty_input_is_not_hidden_by_another() {
    let desk = Desk::with(&[("pod.yaml", &pod("a", "", "")), ("empty.yaml", "")]);
    desk.run("check pod.yaml -").exits(2).says("<stdin>:1: there is no Kubernetes object");
    desk.run("check pod.yaml --cluster empty.yaml").exits(2).says("empty.yaml:1: there is no Kubernetes object");
    desk.pipe("{apiVersion: v1, kind: List, items: []}", "check pod.yaml --cluster -").exits(0);
}

#[test]
fn limits_hold_for_a_whole_file_and_in_a_folder() {
    let wide: String = (0..1000).map(|key| format!("k{key}: 0, ")).collect();
    let merging = format!("---\n{{apiVersion: a/v1, kind: A, a: &a {{{wide}}}, b: [{}]}}\n", "{<<: *a}, ".repeat(95));
    for text in [merging.repeat(53), "---\n".repeat(1_000_001), format!("a: [{}]", "b,".repeat(5 << 20))] {
        Desk::with(&[("in.yaml", &text)]).run("check .").exits(2).says("in.yaml:").says("past the limit");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let bomb: String = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    for text in [format!("a0: &a0 x\n{bomb}"), format!("a: {}", "[".repeat(100_000)), "{\"a\":".repeat(100_000)] {
        Desk::with(&[("in.yaml", &text)]).run("check in.yaml").exits(2).says("in.yaml:");
    }
    let desk = Desk::with(&[("wide.yaml", &format!("[{}]", "0,".repeat(20_000_001)))]);
    desk.run("check wide.yaml").exits(2).says("wide.yaml:1:1: this is past the limit");
    let holding = |text: String| {
        format!(
            r#"{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {{"name": "a"}}, "data": {{"a": "{text}"}}}}"#
        )
    };
    // Each of the five signs is sent as six bytes.
    let signs = r"<>&\u2028\u2029";
    for text in ["x".repeat(3 << 20), signs.repeat(105_000)] {
        desk.pipe(holding(text), "check -o json").exits(1).says("Request entity too large: limit is 3145728");
    }
    desk.pipe(holding(signs.repeat(104_000)), "check -o json").never_says("Request entity too large");
    std::fs::File::create(desk.path().join("big.yaml")).unwrap().set_len(600 << 20).unwrap();
    desk.run("check big.yaml").exits(2).says("big.yaml: it is larger than the limit");
}

#[test]
fn a_secret_is_never_printed() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {copy: '{b: hunter2222}'}}, stringData: {password: hunter2222}, data: {key: aHVudGVyMjIyMg==}";
    let desk = Desk::with(&[]);
    let misspelt = format!("{secret}, stringDatta: {{a: hunter2222}}}}");
    for (text, code) in [(format!("{secret}}}"), 0), (misspelt, 1), (format!("{secret} ["), 2)] {
        for format in ["text -v", "json", "yaml", "sarif", "junit", "github", "html"] {
            let ran = desk.pipe(&text, &format!("check - -o {format}")).exits(code);
            // A SARIF or GitHub report has nothing to say of what passes.
            let ran = if code == 0 && matches!(format, "sarif" | "github") {
                ran
            } else {
                ran.says(["Secret", "stringDatta", "<stdin>:1:"][code as usize])
            };
            ran.never_says("hunter2222").never_says("aHVudGVyMjIyMg");
        }
    }
}
