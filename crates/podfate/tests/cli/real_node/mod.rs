//! podfate beside a real kernel, containerd and kubelet. All of it shares one guest, since a boot is slow.

mod chart;
mod profile;

use std::path::Path;

use clap::ValueEnum;
use podfate_data::{Value, Version, map};
use podfate_harness::node::{Guest, NODE, Recording, Setup, Stack, fates};
use podfate_harness::suite::{Case, Suite, stream};

use crate::support::{Desk, objects};

/// As on kops, containerd is started with a file of another name, and the toolkit has written to the usual one.
const KOPS: &str = r#"
cp /etc/containerd/config.toml /etc/containerd/config-kops.toml
printf '%s\n' '[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia]' \
  'runtime_type = "io.containerd.runc.v2"' > /etc/nvidia-runtime.toml
cat /etc/nvidia-runtime.toml >> /etc/containerd/config.toml
CONTAINERD_FLAGS='--config /etc/containerd/config-kops.toml'
"#;

#[test]
#[ignore = "needs qemu and a real control plane"]
fn a_real_node_does_as_podfate_says() {
    let stack = std::env::var("STACK").map_or(Stack::Old, |name| Stack::from_str(&name, false).unwrap());
    let setup = Setup { script: KOPS.into(), ..Setup::new(Path::new(env!("CARGO_BIN_EXE_podfate"))) };
    let guest = Guest::start(stack, Version(34), &setup).unwrap();
    let suite = Suite::open(Path::new("node-basics")).unwrap();
    guest.plane.load(&objects(&suite.cluster_template().unwrap())).unwrap();
    guest.plane.start_controllers().unwrap();
    guest.plane.start_scheduler().unwrap();
    the_recording_holds(&guest, &suite, stack);
    profile::it_protects_the_driver(&guest);
    the_toolkits_setting_cures_a_missing_runtime(&guest, &suite);
    chart::it_guards_the_cluster(&guest);
}

fn the_recording_holds(guest: &Guest, suite: &Suite, stack: Stack) {
    let is_sampled = |name: &str| ["plain", "absent-key", "unsafe-sysctl"].contains(&name);
    let cases = Vec::from_iter(suite.cases(Version(34)).unwrap().into_iter().filter(|case| is_sampled(&case.name)));
    let mut recorded = Recording::read(suite, Version(34), stack).unwrap().fates;
    recorded.retain(|fate| is_sampled(fate["name"].str()));
    assert_eq!((fates(guest, &cases).unwrap(), cases.len()), (recorded, 3));
}

fn fate(guest: &Guest, pod: &Value) -> Value {
    fates(guest, &[Case::new(&map! { "name" => pod.name(), "object" => pod })]).unwrap().remove(0)
}

fn the_toolkits_setting_cures_a_missing_runtime(guest: &Guest, suite: &Suite) {
    let case = suite.cases(Version(34)).unwrap().into_iter().find(|case| case.name == "absent-handler").unwrap();
    let desk =
        Desk::with(&[("pod.yaml", &stream([&case.object])), ("cluster.yaml", &suite.cluster_template().unwrap())]);
    let check = |facts: &Value| {
        desk.write("facts.json", facts.to_string());
        desk.run(&format!("check pod.yaml --cluster cluster.yaml --node-facts {NODE}=facts.json"))
    };
    let (facts, words) = (guest.facts(&[]).unwrap(), r#"no runtime for "nvidia" is configured"#);
    check(&facts).exits(1).says(words);
    let refused = fate(guest, &case.object);
    assert!(refused["message"].str().contains(words), "{refused}");

    // The toolkit adds its runtime to the file that this setting names, and restarts containerd.
    let settings = facts["runtime"]["toolkitEnv"].items();
    let config = settings.iter().find(|setting| setting["name"] == "CONTAINERD_CONFIG").unwrap()["value"].str();
    let restart = "old=$(pidof containerd); kill $old; while kill -0 $old; do sleep 0.3; done
        containerd --config /etc/containerd/config-kops.toml > /var/log/containerd.log 2>&1 &
        until ctr version; do sleep 0.3; done";
    guest.run(&format!("cat /etc/nvidia-runtime.toml >> {config}\n{restart}")).unwrap();
    check(&guest.facts(&[]).unwrap()).exits(0);
    let mut cured = case.object;
    cured.entry("metadata").set("name", "cured");
    cured.entry("spec").set("nodeName", NODE);
    // The kubelet may warn once more while it finds containerd again, so only the end is waited for.
    guest.plane.client().post("/api/v1/namespaces/ml/pods", &cured).unwrap().success().unwrap();
    assert_eq!(ending(guest, "cured"), "Succeeded");
}

/// The phase in which a pod of the namespace `ml` ends.
fn ending(guest: &Guest, name: &str) -> String {
    let ended = || {
        std::thread::sleep(std::time::Duration::from_millis(300));
        let pod = guest.plane.client().get(&format!("/api/v1/namespaces/ml/pods/{name}"))?.success()?;
        Ok(Some(pod["status"]["phase"].str().to_owned()).filter(|phase| phase == "Succeeded" || phase == "Failed"))
    };
    guest.wait(&format!("{name} to end"), ended).unwrap()
}
