//! Fills a control plane with objects, and with what a running cluster would add by itself.

use std::time::Duration;

use anyhow::{Context, Result};
use podfate_data::{Value, map};

use super::Plane;

/// How long admission takes to see a stored object: it reads informer caches, and reloads its policies once a second.
const SETTLING_TIME: Duration = Duration::from_secs(3);

impl Plane {
    /// Stores objects in order, with their `status`, and returns once admission sees them.
    pub fn load(&self, objects: &[Value]) -> Result<()> {
        self.add_default_account("default")?;
        self.add_default_account("kube-system")?;
        for object in objects {
            self.store(object).with_context(|| format!("cannot store {} {}", object["kind"].str(), object.name()))?;
        }
        if objects.iter().any(|object| matches!(object["roleRef"]["name"].str(), "view" | "edit" | "admin")) {
            self.aggregate_roles()?;
        }
        std::thread::sleep(SETTLING_TIME);
        Ok(())
    }

    fn store(&self, object: &Value) -> Result<()> {
        let client = self.client();
        let path = client.path(object)?;
        let created = client.post(&client.collection(object)?, object)?;
        if created.code == 409 { client.merge(&path, object)? } else { created }.success()?;
        match object["kind"].str() {
            "Namespace" => {
                self.add_default_account(object.name())?;
                if object["metadata"].has("deletionTimestamp") {
                    // With no namespace controller, it stays terminating.
                    return client.delete(&path)?.success().map(drop);
                }
            }
            // Admission taints a new node as not ready, and no kubelet is there to lift that.
            "Node" => drop(
                client.merge(&path, &map! { "spec" => map! { "taints" => &object["spec"]["taints"] } })?.success()?,
            ),
            _ => {}
        }
        if let Some(status) = object.get("status") {
            client.merge(&format!("{path}/status"), &map! { "status" => status })?.success()?;
        }
        Ok(())
    }

    /// It may be there already, or its namespace may be terminating, so a refusal is no error.
    fn add_default_account(&self, namespace: &str) -> Result<()> {
        let account = map! { "metadata" => map! { "name" => "default" } };
        self.client().post(&format!("/api/v1/namespaces/{namespace}/serviceaccounts"), &account).map(drop)
    }

    /// The roles view, edit and admin are empty until a controller fills them.
    pub fn aggregate_roles(&self) -> Result<()> {
        self.start_manager("role-aggregator", &["--controllers=clusterrole-aggregation"])?;
        self.wait("the aggregated roles", || {
            let admin = self.client().get("/apis/rbac.authorization.k8s.io/v1/clusterroles/admin")?.body;
            // This rule is aggregated into `admin` last, by way of `view` and `edit`, so it shows that aggregation is
            // done.
            let from_view = |rule: &Value| rule["resources"].strs().any(|resource| resource == "pods/log");
            Ok(admin["rules"].items().iter().any(from_view).then_some(()))
        })
    }
}
