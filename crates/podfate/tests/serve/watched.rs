//! Parameters and PodDefaults that come from a real API server.

use anyhow::Result;
use podfate_data::{Value, Version};
use podfate_harness::plane::Plane;
use podfate_harness::served::{Site, review};
use podfate_harness::suite::documents;

use super::cluster::kubeconfig_of;
use super::{Served, assert_says, pod, policy, template, yaml};

const DEFINITION: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: poddefaults.kubeflow.org}
spec:
  group: kubeflow.org
  names: {kind: PodDefault, plural: poddefaults}
  scope: Namespaced
  versions:
  - {name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
";

#[test]
#[ignore = "needs a real control plane"]
fn what_is_watched_is_followed() -> Result<()> {
    let plane = Plane::start(Version::DEFAULT, &[])?;
    let switch =
        yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: switch, namespace: dev}, data: {open: 'no'}}");
    plane.load(&[
        yaml("{apiVersion: v1, kind: Namespace, metadata: {name: dev}}"),
        yaml(DEFINITION),
        switch.clone(),
    ])?;
    let (client, review) = (plane.client(), review(&pod(""), None));
    let kubeconfig = format!("--kubeconfig={}", plane.kubeconfig().display());

    let rules = policy(
        "Validating",
        "paramKind: {apiVersion: v1, kind: ConfigMap}\n  validations: [{expression: \"params.data.open == 'yes'\"}]",
        "validationActions: [Deny], paramRef: {name: switch, parameterNotFoundAction: Allow}",
    );
    let served = Served::start(
        &format!("{rules}---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: another}}}}"),
        &[&kubeconfig],
    );
    plane.wait("the refusal", || Ok(served.refusal(&review).filter(|why| why.contains("failed expression"))))?;
    client.merge(&client.path(&switch)?, &yaml("data: {open: 'yes'}"))?.success()?;
    plane.wait("the new parameters", || Ok(served.refusal(&review).is_none().then_some(())))?;

    let site = Site::new()?;
    std::fs::create_dir(site.path("policies"))?;
    let served = Served::at(site, &[&kubeconfig, "--watch=PodDefault.kubeflow.org"]);
    plane.wait("readiness", || Ok((served.caller.get("/readyz")?.0 == 200).then_some(())))?;
    plane.load(&[yaml("{apiVersion: kubeflow.org/v1alpha1, kind: PodDefault, metadata: {name: all, namespace: dev}, spec: {selector: {}, labels: {a: b}}}")])?;
    plane.wait("the PodDefault", || Ok((served.patched(&review).labels()["a"] == "b").then_some(())))
}

const LISTER: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: dev}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: lister, namespace: dev}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: lister},
  rules: [{apiGroups: [''], resources: [namespaces], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: lister},
  roleRef: {kind: ClusterRole, name: lister}, subjects: [{kind: ServiceAccount, name: lister, namespace: dev}]}
";

#[test]
#[ignore = "needs a real control plane"]
fn neither_a_failing_watch_nor_gatekeepers_label_frees_a_namespace() -> Result<()> {
    let (plane, site) = (Plane::start(Version::DEFAULT, &[])?, Site::new()?);
    plane.load(&documents(LISTER)?)?;
    site.write("kubeconfig", &kubeconfig_of(&plane, "dev", "lister")?)?;
    let selecting = "kind: House, spec: {match: {namespaceSelector: {matchLabels: {env: prod}}}},";
    site.write("policies/rules.yaml", &template("true").replace("kind: House,", selecting))?;
    let (served, review) = (Served::at(site, &["--kubeconfig=kubeconfig"]), review(&pod(""), None));
    plane.wait("admission", || Ok(served.refusal(&review).is_none().then_some(())))?;
    let labels: Value = yaml("metadata: {labels: {env: prod, admission.gatekeeper.sh/ignore: 'yes'}}");
    plane.client().merge("/api/v1/namespaces/dev", &labels)?.success()?;
    assert_says(Some(plane.wait("the refusal", || Ok(served.refusal(&review)))?), "not so");

    let kubeconfig = format!("--kubeconfig={}", served.site.path("kubeconfig").display());
    let served = Served::start(&template("data.inventory.cluster.v1.Namespace.frozen"), &[&kubeconfig]);
    plane.wait("admission", || Ok(served.refusal(&review).is_none().then_some(())))?;
    assert_says(Some(plane.wait("the refusal", || Ok(served.refusal(&review)))?), "watch of Namespace keeps failing");
    Ok(())
}
