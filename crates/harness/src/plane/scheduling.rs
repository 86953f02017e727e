//! The scheduler and the controllers, set up for whole workloads and for speed.

use std::fs;

use anyhow::Result;

use super::Plane;

/// The default profile, which preempts. A pod that may fit now is tried again within a second.
const CONFIG: &str = r#"
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: kubeconfig, qps: 5000, burst: 5000}
leaderElection: {leaderElect: false}
podMaxBackoffSeconds: 1
"#;

/// Whether the scheduler logs the score of every node that passes its filters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scores {
    /// It does, which is slow.
    Logged,
    /// It does not.
    Unlogged,
}

impl Plane {
    /// For kube-apiserver: a new node takes pods at once, and a new namespace needs no service account.
    pub fn flags_for_speed() -> Vec<String> {
        let plugins = "--disable-admission-plugins=TaintNodesByCondition,ServiceAccount,StorageObjectInUseProtection";
        vec![plugins.to_owned(), "--enable-priority-and-fairness=false".to_owned()]
    }

    /// Starts these controllers of kube-controller-manager, as the admin and with no limit on their requests.
    pub fn start_only(&self, controllers: &[&str]) -> Result<()> {
        let controllers = format!("--controllers={}", controllers.join(","));
        self.start_manager("kube-controller-manager", &[&controllers, "--kube-api-qps=5000", "--kube-api-burst=5000"])
    }

    /// Starts a scheduler that preempts. It has evicted its victims by the time that it marks the pod as unschedulable.
    pub fn start_preempting_scheduler(&self, scores: Scores) -> Result<()> {
        let mut scheduler = self.command("kube-scheduler");
        scheduler.args([
            "--config=preempting.yaml",
            "--secure-port=0",
            // A pod that missed the event that would wake it otherwise waits for five minutes.
            "--pod-max-in-unschedulable-pods-duration=10s",
            "--feature-gates=SchedulerAsyncPreemption=false",
        ]);
        let mut config = CONFIG.to_owned();
        if scores == Scores::Logged {
            scheduler.args(["-v=1", "--vmodule=schedule_one=10"]);
            config.push_str("percentageOfNodesToScore: 100\n");
        }
        fs::write(self.folder().join("preempting.yaml"), config)?;
        self.group.spawn("kube-scheduler", &mut scheduler)
    }
}
