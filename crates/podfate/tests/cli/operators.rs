//! What operators add to their templates: labels, exclusive domains, stages, minimums and updates.

use crate::room::{Answer, check, cpu, desk, node};

const HOST: &str = "kubernetes.io/hostname";

/// Racks with so many nodes each. A node has 4 CPUs.
fn racks(sizes: &[usize]) -> Vec<String> {
    let nodes = sizes.iter().enumerate().flat_map(|(rack, size)| (0..*size).map(move |index| (rack, index)));
    nodes.map(|(rack, index)| node(&format!("n{rack}-{index}"), &format!("rack: r{rack},"), "memory: 16Gi,")).collect()
}

fn with_quota(mut cluster: Vec<String>, pods: u32, used: u32) -> Vec<String> {
    cluster.push(format!(
        "{{apiVersion: v1, kind: ResourceQuota, metadata: {{name: q, namespace: default}}, spec: {{hard: {{pods: {pods}}}}},
        status: {{hard: {{pods: {pods}}}, used: {{pods: {used}}}}}}}"
    ));
    cluster
}

fn template(spec: &str, cpus: u32) -> String {
    format!("{{spec: {{{spec} containers: [{{{} name: c, image: new}}]}}}}", cpu(cpus))
}

fn term(kind: &str, labels: &str, more: &str, key: &str) -> String {
    format!(
        "affinity: {{{kind}: {{requiredDuringSchedulingIgnoredDuringExecution: [
        {{labelSelector: {{matchLabels: {{{labels}}}}}, {more} topologyKey: {key}}}]}}}},"
    )
}

fn custom(version: &str, kind: &str, annotations: &str, spec: &str) -> String {
    format!(
        "{{apiVersion: {version}, kind: {kind}, metadata: {{name: w, annotations: {{{annotations}}}}}, spec: {{{spec}}}}}"
    )
}

fn job(name: &str, own: &str, (jobs, pods): (u32, u32), template: &str) -> String {
    format!(
        "{{name: {name}, {own} replicas: {jobs},
        template: {{spec: {{parallelism: {pods}, completions: {pods}, template: {template}}}}}}},"
    )
}

fn job_set(annotations: &str, jobs: &str) -> String {
    custom("jobset.x-k8s.io/v1alpha2", "JobSet", annotations, &format!("replicatedJobs: [{jobs}]"))
}

fn leader_worker_set(annotations: &str, own: &str, (groups, size): (u32, u32), template: &str) -> String {
    let spec = format!("{own} replicas: {groups}, leaderWorkerTemplate: {{size: {size}, workerTemplate: {template}}}");
    custom("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", annotations, &spec)
}

fn pytorch(own: &str, workers: u32, template: &str) -> String {
    let template = template.replace("name: c,", "name: pytorch,");
    let roles =
        format!("Master: {{replicas: 1, template: {template}}}, Worker: {{replicas: {workers}, template: {template}}}");
    custom("kubeflow.org/v1", "PyTorchJob", "", &format!("{own} pytorchReplicaSpecs: {{{roles}}}"))
}

fn ray(group: &str, workers: &str) -> String {
    let spec = format!(
        "headGroupSpec: {{template: {}}}, workerGroupSpecs: [{{groupName: g, replicas: 3, {group} template: {workers}}}]",
        template("", 1)
    );
    custom("ray.io/v1", "RayCluster", "", &spec)
}

fn volcano(own: &str, template: &str) -> String {
    let spec =
        format!("{own} schedulerName: default-scheduler, tasks: [{{name: t, replicas: 4, template: {template}}}]");
    custom("batch.volcano.sh/v1alpha1", "Job", "", &spec)
}

#[track_caller]
fn on(sizes: &[usize], manifest: &str, verdict: &str) -> Answer {
    check(&racks(sizes), manifest, "").is(verdict, "")
}

#[test]
fn pods_have_the_labels_of_their_operator() {
    let apart = |labels: &str| template(&term("podAntiAffinity", labels, "", HOST), 1);
    let four_pods = [
        pytorch("", 3, &apart("training.kubeflow.org/job-name: w")),
        leader_worker_set("", "", (2, 2), &apart("leaderworkerset.sigs.k8s.io/name: w")),
        ray("", &apart("ray.io/cluster: w")),
        volcano("", &apart("volcano.sh/task-spec: t")),
    ];
    for manifest in four_pods {
        on(&[3], &manifest, "unschedulable");
        on(&[4], &manifest, "passes").places(4);
    }
    let near = |labels: &str| template(&term("podAffinity", labels, "", "rack"), 1);
    on(&[2], &pytorch("", 3, &near("training.kubeflow.org/job-name: w")), "passes");
    on(&[2], &ray("", &near("ray.io/node-type: head")), "passes");
    on(&[2], &ray("", &near("ray.io/cluster: other")), "unschedulable");
}

#[test]
fn each_exclusive_group_needs_a_whole_domain() {
    let whole = template("", 4);
    for size in [(2, 2), (12, 8)] {
        let (groups, pods) = (size.0 as usize, size.1 as usize);
        let manifests = [
            job_set("alpha.jobset.sigs.k8s.io/exclusive-topology: rack", &job("a", "", size, &whole)),
            leader_worker_set("leaderworkerset.sigs.k8s.io/exclusive-topology: rack", "", size, &whole),
        ];
        for manifest in manifests {
            on(&vec![pods; groups], &manifest, "passes");
            on(&vec![pods * 3; groups - 1], &manifest, "unschedulable");
            on(&vec![pods - 1; groups * 2], &manifest, "unschedulable");
            // A group's first pod may land in the rack that is too small.
            on(&[vec![pods; groups], vec![1]].concat(), &manifest, "unknown");
        }
    }
}

#[test]
fn rules_on_a_label_of_each_job_bind_that_job_alone() {
    let set = |kind: &str, key: &str, size, cpus| {
        let rule = term(kind, "jobset.sigs.k8s.io/jobset-name: w", "matchLabelKeys: [job-name],", key);
        job_set("", &job("a", "", size, &template(&rule, cpus)))
    };
    on(&[2], &set("podAntiAffinity", HOST, (4, 2), 1), "passes").places(8);
    on(&[2], &set("podAntiAffinity", HOST, (2, 3), 1), "unschedulable");
    on(&[20, 20], &set("podAffinity", "rack", (8, 2), 4), "passes");
    on(&[1, 1, 1, 1], &set("podAffinity", "rack", (2, 2), 4), "unschedulable");
    let many = set("podAntiAffinity", HOST, (100, 2), 0);
    on(&[4], &many, "unknown").says("differs among them");
    check(&racks(&[4]), &many, "--assume-pass group-placement").is("passes", "");
}

#[test]
fn a_job_that_waits_for_another_to_complete_takes_its_room() {
    let staged = |status: &str, pods| {
        let after = format!("dependsOn: [{{name: a, status: {status}}}],");
        job_set("", &(job("a", "", (1, 2), &template("", 4)) + &job("b", &after, (1, pods), &template("", 4))))
    };
    on(&[2], &staged("Complete", 2), "passes").places(2);
    on(&[2], &staged("Complete", 3), "unschedulable").says("2 of the 3");
    on(&[2], &staged("Ready", 2), "unschedulable");
    check(&with_quota(racks(&[4]), 2, 0), &staged("Complete", 2), "").is("passes", "");
    check(&with_quota(racks(&[4]), 2, 0), &staged("Ready", 2), "").is("denied", "");
}

#[test]
fn a_suspended_ray_group_takes_no_room() {
    on(&[1], &ray("suspend: true,", &template("", 4)), "passes").places(1);
    on(&[1], &ray("suspend: false,", &template("", 4)), "unschedulable");
}

#[test]
fn fewer_pods_than_the_minimum_are_an_error() {
    let whole = template("", 4);
    let elastic = |policy: &str| pytorch(&format!("elasticPolicy: {{{policy}}},"), 3, &whole);
    for manifest in [elastic("minReplicas: 3, maxReplicas: 4"), elastic(""), volcano("minAvailable: 3,", &whole)] {
        on(&[3], &manifest, "passes").says("wait for their turn");
        on(&[2], &manifest, "unschedulable").says("needs at least 3");
        check(&with_quota(racks(&[4]), 3, 0), &manifest, "").is("passes", "");
        check(&with_quota(racks(&[4]), 2, 0), &manifest, "").is("denied", "");
    }
}

#[test]
fn an_update_that_keeps_all_old_pods_needs_room_beside_them() {
    let update = |cluster: &[String], manifest: &str, was: &str| {
        let desk = desk(cluster, manifest);
        desk.write("old.yaml", manifest.replace("image: new", was));
        Answer(desk.run("check in.yaml --old old.yaml --cluster cluster.yaml -o json").result())
    };
    let whole = template("", 4);
    let groups = |surge: u32, unavailable: u32| {
        let amounts = format!("maxSurge: {surge}, maxUnavailable: {unavailable}");
        leader_worker_set(
            "",
            &format!("rolloutStrategy: {{rollingUpdateConfiguration: {{{amounts}}}}},"),
            (1, 2),
            &whole,
        )
    };
    let argo = |strategy: &str| {
        custom(
            "argoproj.io/v1alpha1",
            "Rollout",
            "",
            &format!("replicas: 2, strategy: {{{strategy}}}, template: {whole}"),
        )
    };
    for (manifest, needed) in [(groups(1, 0), 4), (argo("blueGreen: {}"), 4), (argo("canary: {}"), 3)] {
        update(&racks(&[needed]), &manifest, "image: old").is("passes", "");
        update(&racks(&[needed - 1]), &manifest, "image: old").is("unschedulable", "").says("rollout-stuck");
        update(&racks(&[2]), &manifest, "image: new").is("passes", "");
    }
    for manifest in [groups(0, 1), groups(1, 1), argo("canary: {maxUnavailable: 1}")] {
        update(&racks(&[2]), &manifest, "image: old").is("passes", "");
    }
    update(&with_quota(racks(&[4]), 3, 2), &argo("blueGreen: {}"), "image: old").is("denied", "");
}
