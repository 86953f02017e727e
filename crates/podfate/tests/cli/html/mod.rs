//! `-o html`: what the page says, and in `seen` how a browser shows it.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod seen;

use indoc::{formatdoc, indoc};

use crate::support::{Desk, configuration, enforcing, pod, repository};

const QUEUES: &str = indoc! {"
    {apiVersion: v1, kind: Namespace, metadata: {name: speech}}
    ---
    {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: h100},
      spec: {nodeLabels: {pool: h100}, tolerations: [{key: gpu, operator: Exists}]}}
    ---
    {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: training, namespace: speech},
      spec: {clusterQueue: research}}
    ---
    {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: research},
      spec: {namespaceSelector: {}, resourceGroups: [{coveredResources: [nvidia.com/gpu],
        flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 48}]}]}]},
      status: {flavorsReservation: [{name: h100, resources: [{name: nvidia.com/gpu, total: '20'}]}]}}
"};

fn node(pool: &str, number: usize, gpus: u32, spec: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: Node, metadata: {{name: {pool}-{number}, labels: {{pool: {pool}}}}}, spec: {{{spec}}},
        status: {{allocatable: {{cpu: 96, pods: 9999, nvidia.com/gpu: {gpus}}}}}}}\n"
    )
}

fn gpu_pod(name: &str, spec: &str, gpus: u32) -> String {
    let amounts = format!("{{nvidia.com/gpu: {gpus}}}");
    format!("---\n{}", pod(name, spec, &format!("resources: {{requests: {amounts}, limits: {amounts}}},")))
}

/// 28 of 48 H100s are free, but only two whole nodes. The quota has room for 28 too.
fn cluster() -> String {
    let h100 = (1..=6).map(|number| node("h100", number, 8, "taints: [{key: gpu, effect: NoSchedule}]"));
    let holder = |(index, gpus)| {
        gpu_pod(
            &format!("sweep-{index}"),
            &format!("nodeName: h100-{index}, tolerations: [{{operator: Exists}}],"),
            gpus,
        )
    };
    [QUEUES.to_owned()].into_iter().chain(h100).chain((1..).zip([8, 4, 2, 6]).map(holder)).collect()
}

fn job(pods: u32) -> String {
    formatdoc! {"
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: pretrain
          namespace: speech
          labels: {{kueue.x-k8s.io/queue-name: training}}
        spec:
          completionMode: Indexed
          completions: {pods}
          parallelism: {pods}
          template:
            spec:
              restartPolicy: Never
              containers:
              - name: trainer
                image: registry.example/pretrain:3
                resources:
                  limits:
                    nvidia.com/gpu: 8
                volumeMounts: [{{name: shm, mountPath: /dev/shm}}]
              volumes: [{{name: shm, emptyDir: {{medium: Memory}}}}]
    "}
}

/// The page's text, with a blank for each run of tags and blanks.
#[derive(Debug)]
struct Words(String);

#[track_caller]
fn words(command: &str, cluster: &str, manifests: &str, code: i32) -> Words {
    let desk = Desk::with(&[("c.yaml", cluster), ("in.yaml", manifests)]);
    let page = desk.run(&format!("{command} --cluster c.yaml -o html")).exits(code).out;
    let body = page.split_once("<body>").unwrap().1.split_once("<script").unwrap().0;
    let texts = body.split('<').filter_map(|tagged| Some(tagged.split_once('>')?.1));
    Words(Vec::from_iter(texts.flat_map(str::split_whitespace)).join(" ") + " .")
}

impl Words {
    #[track_caller]
    fn has(self, words: &str) -> Words {
        assert!(self.0.contains(words), "{words:?} is not in:\n{}", self.0);
        self
    }

    #[track_caller]
    fn lacks(self, words: &str) -> Words {
        assert!(!self.0.contains(words), "{words:?} is in:\n{}", self.0);
        self
    }
}

#[test]
fn the_way_marks_the_stop_and_the_bars_show_the_room() {
    words("check in.yaml", &cluster(), &job(3), 1)
        .has("Queue passed research on h100 Pod admission passed admits 3 pods Scheduler stops here")
        .has("2 of 3 pods placed Node not reached")
        .has("h100 6 nodes nvidia.com/gpu 48 in all 20 used 28 free 24 wanted 2 nodes with 8 free 1 node with 6 free")
        .has("research Kueue nvidia.com/gpu on h100 quota 48 20 used 28 free 24 wanted");
    words("check in.yaml", &cluster(), &job(4), 1)
        .has("Queue stops here Kueue in research Pod admission not reached")
        .has("nvidia.com/gpu 48 in all 20 used 28 free 32 wanted 4 short")
        .has("on h100 quota 48 20 used 28 free 32 wanted 4 short");
    words("check in.yaml", &cluster(), &job(2), 0).has("Scheduler passed fits 2 nodes Node passed").lacks("stops");
}

#[test]
fn a_later_blocker_and_a_gap_are_marked_and_idle_phases_are_left_out() {
    let hook = configuration("Validating", "");
    words("check in.yaml", &hook, &pod("a", "", ""), 3).has("API server cannot tell Scheduler").lacks("Queue");
    let refused = job(1).replace("speech", "default").replace("restartPolicy", "hostPID: true\n      restartPolicy");
    let refused = refused.replace("kueue.x-k8s.io/queue-name", "team");
    words("check in.yaml", &enforcing("baseline"), &refused, 1).has("Pod admission stops here PodSecurity");
    let misspelt = refused.replace("completionMode", "completionMood");
    words("check in.yaml", &enforcing("baseline"), &misspelt, 1)
        .has("API server stops here")
        .has("Pod admission stops here next PodSecurity");
}

#[test]
fn gpus_are_wanted_where_pods_may_go_and_not_by_pods_that_have_them() {
    let nodes = node("a", 1, 4, "") + &node("a", 2, 4, "unschedulable: true") + &node("b", 1, 2, "");
    let cluster = nodes + &gpu_pod("running", "nodeName: a-1,", 3);
    let pods = gpu_pod("any", "", 1) + &gpu_pod("b", "nodeSelector: {pool: b},", 2);
    words("check in.yaml", &cluster, &(pods + &gpu_pod("c", "nodeSelector: {pool: c},", 5)), 1)
        .has("a 2 nodes nvidia.com/gpu 8 in all 3 used 1 free 1 wanted here or elsewhere 4 unavailable")
        .has("b 1 node nvidia.com/gpu 2 in all 0 used 2 free 2 wanted 1 wanted here or elsewhere")
        .has("tolerations nvidia.com/gpu 0 in all 5 wanted 5 short");
    words("scan", &cluster, "", 0).has("3 used 1 free 4 unavailable").lacks("wanted");
    words("scan --without-nodes pool=a", &cluster, "", 1).has("The change:").has("0 used 2 free 3 wanted 1 short");
}

#[test]
fn a_stuck_rollout_wants_one_more_pod() {
    let read = |name: &str| {
        std::fs::read_to_string(format!("{}/tests/cli/reports/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    words("check in.yaml", &read("cluster.yaml"), &read("server.yaml"), 1).has("9 used 7 free 8 wanted 1 short");
}

#[test]
fn why_shows_the_stop_since_when_and_the_cure() {
    let dump = std::fs::read_to_string(repository().join("examples/stuck-job/dump.yaml")).unwrap();
    words("why job/train -n ml", &dump, "", 1)
        .has("Pod admission stops here ResourceQuota")
        .has("since 2026-03-01T10:00:01Z")
        .has("kubectl patch resourcequota")
        .has(" wanted");
}

#[test]
fn devices_count_as_gpus() {
    let devices = indoc! {r#"
        ---
        {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: card},
          spec: {selectors: [{cel: {expression: "device.driver == 'gpu.example'"}}]}}
        ---
        {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.example, nodeName: a-1,
          pool: {name: a, generation: 1, resourceSliceCount: 1}, devices: [{name: d0}, {name: d1}, {name: d2}]}}
        ---
        {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: held},
          spec: {devices: {requests: [{name: r, exactly: {deviceClassName: card}}]}},
          status: {allocation: {devices: {results: [{request: r, driver: gpu.example, pool: a, device: d0}]}}}}
        ---
        {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: t},
          spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: card, count: 3}}]}}}}
    "#};
    let claiming = pod("a", "resourceClaims: [{name: c, resourceClaimTemplateName: t}],", "");
    words("check in.yaml", &(node("a", 1, 0, "") + devices), &claiming, 1)
        .has("a 1 node gpu.example 3 in all 1 used 2 free 3 wanted 1 short");
}

#[test]
fn the_queues_of_volcano_and_kai_are_drawn() {
    let queues = indoc! {"
        ---
        {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: default},
          spec: {weight: 1, capability: {nvidia.com/gpu: 4}}}
        ---
        {apiVersion: scheduling.run.ai/v2, kind: Queue, metadata: {name: vision}, status: {allocated: {nvidia.com/gpu: 2500m}},
          spec: {resources: {gpu: {quota: 2, limit: -1}, cpu: {quota: -1, limit: -1}, memory: {quota: -1, limit: -1}}}}
    "};
    let cluster = node("a", 1, 8, "") + queues + &gpu_pod("old", "schedulerName: volcano, nodeName: a-1,", 3);
    words("check in.yaml", &cluster, &gpu_pod("new", "schedulerName: volcano,", 2), 1)
        .has("default Volcano nvidia.com/gpu quota 4 3 used 1 free 2 wanted 1 short")
        .has("vision KAI nvidia.com/gpu quota 2 2.5 used 0 free 0.5 over its quota");
}

#[test]
fn a_scan_lists_owners_under_causes_and_many_webhooks_are_one_cause() {
    let hook = |it| {
        configuration("Validating", "")
            .replace("{name: hooks}", &format!("{{name: h{it}}}"))
            .replace("hook.", &format!("h{it}."))
    };
    let hooks = Vec::from_iter((0..40).map(hook));
    let pods = gpu_pod("one", "nodeName: a-1, hostPID: true,", 0) + &gpu_pod("two", "nodeName: a-1,", 0);
    let cluster = enforcing("baseline") + &node("a", 1, 0, "") + &pods;
    words("scan", &cluster, "", 1)
        .has("error pod-security PodSecurity 1 workload")
        .has("denied Pod default/one")
        .has("No findings 1 workload passes Pod default/two");
    words("scan --with in.yaml", &cluster, &enforcing("restricted"), 1)
        .has("already so today")
        .has("The change:")
        .has("2 workloads denied Pod default/one");
    let page = words("scan", &format!("{cluster}---\n{}", hooks.join("---\n")), "", 1).has("And 39 more like it");
    assert!(page.0.matches("webhook-not-evaluated").count() <= 3, "{page:?}");
}
