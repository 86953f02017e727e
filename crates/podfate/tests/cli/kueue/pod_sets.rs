//! The pod sets of each kind of workload.

use super::{cluster, config, expect, job_spec, pod_spec, run, workload};

#[test]
fn each_kind_has_its_pod_sets() {
    let template = format!("{{spec: {{{}}}}}", pod_spec(1));
    let job_set =
        format!("{{replicatedJobs: [{{name: workers, replicas: 2, template: {{spec: {}}}}}]}}", job_spec(3, 1, ""));
    let named = template.replace("name: app", "name: pytorch");
    let torch = format!(
        "{{pytorchReplicaSpecs: {{Master: {{replicas: 1, template: {named}}}, Worker: {{replicas: 5, template: {named}}}}}}}"
    );
    let ray = format!(
        "{{headGroupSpec: {{template: {template}}}, workerGroupSpecs: [{{groupName: gpu, replicas: 5, minReplicas: 5, maxReplicas: 5, template: {template}}}]}}"
    );
    let groups = format!(
        "{{replicas: 2, leaderWorkerTemplate: {{size: 3, leaderTemplate: {template}, workerTemplate: {template}}}}}"
    );
    let replicas = format!(
        "{{replicas: 6, selector: {{matchLabels: {{a: b}}}}, template: {{metadata: {{labels: {{a: b}}}}, spec: {{{}}}}}}}",
        pod_spec(1)
    );
    for (input, sets) in [
        (workload("jobset.x-k8s.io/v1alpha2", "JobSet", &job_set), "workers"),
        (workload("kubeflow.org/v1", "PyTorchJob", &torch), "master worker"),
        (workload("ray.io/v1", "RayCluster", &ray), "gpu head"),
        (workload("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", &groups), "leader worker"),
        (workload("apps/v1", "StatefulSet", &replicas), "main"),
        (workload("apps/v1", "Deployment", &replicas), "main"),
    ] {
        let queue = expect(&cluster(6, ""), &input, "passes", &[])["queue"].clone();
        let names = Vec::from_iter(queue["flavors"].entries().iter().map(|(name, _)| name.as_str())).join(" ");
        assert_eq!((names.as_str(), queue["count"].int()), (sets, 6));
        expect(&cluster(5, ""), &input, "queued", &["queue-never-admits"]);
    }
}

#[test]
fn a_train_jobs_pod_sets_are_its_runtimes() {
    let template = format!(
        "{{spec: {{template: {{spec: {{{}}}}}}}, metadata: {{labels: {{trainer.kubeflow.org/trainjob-ancestor-step: trainer}}}}}}",
        pod_spec(1).replace("name: app", "name: node")
    );
    let runtime = format!(
        "---\n{{apiVersion: trainer.kubeflow.org/v1alpha1, kind: ClusterTrainingRuntime, metadata: {{name: plain}}, spec: \
         {{mlPolicy: {{numNodes: 1}}, template: {{spec: {{replicatedJobs: [{{name: node, template: {template}}}]}}}}}}}}\n"
    );
    let train_job =
        workload("trainer.kubeflow.org/v1alpha1", "TrainJob", "{runtimeRef: {name: plain}, trainer: {numNodes: 6}}");
    let queue = expect(&(cluster(6, "") + &runtime), &train_job, "passes", &[])["queue"].clone();
    assert_eq!((queue["flavors"]["node"]["cpu"].str(), queue["count"].int()), ("fast", 6));
    expect(&(cluster(5, "") + &runtime), &train_job, "queued", &["queue-never-admits"]);
}

#[test]
fn a_ray_job_must_shut_down_and_its_submitter_counts() {
    let spec = format!("entrypoint: a, rayClusterSpec: {{headGroupSpec: {{template: {{spec: {{{}}}}}}}}}", pod_spec(1));
    let ray_job = |more: &str| workload("ray.io/v1", "RayJob", &format!("{{{more} {spec}}}"));
    run(&cluster(8, ""), &ray_job(""), "check").exits(1).says("should delete the cluster after finishing");
    run(&cluster(8, ""), &ray_job("shutdownAfterJobFinishes: true,"), "check").exits(1).says("does not cover memory");
    let lenient = cluster(8, "")
        + &config("integrations: {frameworks: [ray.io/rayjob]}, resources: {excludeResourcePrefixes: [memory]}");
    assert_eq!(expect(&lenient, &ray_job("shutdownAfterJobFinishes: true,"), "passes", &[])["queue"]["count"].int(), 2);
}
