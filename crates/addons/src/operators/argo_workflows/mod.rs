//! Argo's Workflow and CronWorkflow (github.com/argoproj/argo-workflows v4.1: workflow/controller). Argo has no
//! webhook: its controller fails a workflow that it cannot run.

mod pod;
mod steps;

use podfate_cluster::{Cluster, KindInfo, Role};
use podfate_data::{GroupKind, Pointer, Value, map};
use podfate_finding::Place;
use podfate_workload::child::owned;
use podfate_workload::{Child, Idle, Reconciled};

use super::children::{named, unless_present};
use super::flags::Flags;
use super::outcome::{depends_on, field, followed, if_defined, named_by, refusal};
use super::overlay::{merged, without};
use super::{Operator, labelled};
use crate::config_maps::{self, Configuration, Followed};

pub(super) const OPERATOR: Operator = Operator {
    kinds: &[(GROUP, "Workflow"), (GROUP, "CronWorkflow")],
    reconcile: |context, object, old| match object["kind"].str() {
        "CronWorkflow" => followed(object, |into| schedule(context.cluster, object, into)),
        _ => followed(object, |into| reconcile(context.cluster, object, old, into)),
    },
    reads: &READS,
    adds_variables: |_| true,
    flags: &[Flags {
        operator: CONTROLLER,
        takes: |_| true,
        namespaces: "managed-namespace",
        unfollowed: &[],
        switches: &[],
    }],
    ..Operator::BARE
};

static READS: [KindInfo; 2] = [
    KindInfo::cluster(GROUP, "ClusterWorkflowTemplate", Role::Setting, &[]),
    KindInfo::namespaced(GROUP, "WorkflowTemplate", Role::Setting, &[]),
];

const CONTROLLER: &str = "workflow-controller";
const GROUP: &str = "argoproj.io";
const CREATOR: &str = "system:serviceaccount:argo:argo";
const LABEL: &str = "workflows.argoproj.io/workflow";

/// A workflow with its template's and the controller's defaults.
struct Workflow<'a> {
    cluster: &'a Cluster,
    object: &'a Value,
    spec: Value,
    /// The WorkflowTemplate that it is made from, if any.
    base: Option<Value>,
    settings: Configuration,
}

impl Workflow<'_> {
    /// A setting of the controller, which has a key for each or has them all under `config`.
    fn setting(&self, key: &str) -> Followed<Value> {
        match self.settings.document("config")? {
            Value::Null => self.settings.document(key),
            all => Ok(all[key].clone()),
        }
    }
}

fn schedule(cluster: &Cluster, cron: &Value, into: &mut Reconciled) -> Followed<()> {
    let template = map! { "metadata" => &cron["spec"]["workflowMetadata"], "spec" => &cron["spec"]["workflowSpec"] };
    let mut workflow = owned("argoproj.io/v1alpha1", "Workflow", cron, &template);
    // The controller appends the scheduled time in seconds since 1970.
    workflow.entry("metadata").set("name", format!("{}-1800000000", cron.name()));
    let child = Child::of_operator(workflow, CREATOR, "/spec").taking("/spec", "/spec/workflowSpec");
    let idle = Idle::when(cron["spec"]["suspend"].is_true(), "it is suspended", "/spec/suspend");
    into.children.push(if_defined(cluster, Child { idle, ..child })?);
    Ok(())
}

/// The WorkflowTemplate or ClusterWorkflowTemplate that `reference` names.
fn referred(cluster: &Cluster, namespace: &str, reference: &Value, place: Place) -> Followed<Value> {
    let (kind, namespace) = match reference["clusterScope"].is_true() {
        true => ("ClusterWorkflowTemplate", ""),
        false => ("WorkflowTemplate", namespace),
    };
    let name = reference["name"].str();
    if name.contains("{{") {
        return Err(depends_on(place, "a template whose name is known only in the run"));
    }
    let missing = format!("{}s.argoproj.io \"{name}\" not found", kind.to_lowercase());
    named_by(cluster, (&GroupKind::new(GROUP, kind), namespace, name), place, missing)
}

fn reconcile(cluster: &Cluster, object: &Value, old: Option<&Value>, into: &mut Reconciled) -> Followed<()> {
    into.pod_labels = labelled(LABEL, object);
    if object.name().len() > 63 {
        let why = format!("workflow name \"{}\" must not be more than 63 characters long", object.name());
        return Err(refusal(field("/metadata/name"), why));
    }
    let (settings, own) = (config_maps::ARGO.read(cluster)?, &object["spec"]);
    into.findings.extend(settings.assumption());
    let reference = own.get("workflowTemplateRef");
    let base = reference.map(|it| referred(cluster, object.namespace(), it, field("/spec/workflowTemplateRef")));
    let mut workflow = Workflow { cluster, object, spec: Value::Null, base: base.transpose()?, settings };
    if workflow.base.is_none() && !workflow.setting("workflowRestrictions")?["templateReferencing"].is_empty() {
        return Err(refusal(
            field("/spec"),
            "workflows must use workflowTemplateRef to be executed when the controller is in reference mode",
        ));
    }
    let defaults = workflow.setting("workflowDefaults")?;
    let layers = [&defaults["spec"], workflow.base.as_ref().map_or(Value::null(), |base| &base["spec"]), own];
    workflow.spec = layers.into_iter().fold(map! {}, |all, layer| merged(&all, layer));
    let spec = &workflow.spec;

    let mut claims = Vec::new();
    for (index, template) in spec["volumeClaimTemplates"].items().iter().enumerate() {
        let path = Pointer::new("/spec/volumeClaimTemplates").index(index);
        let template = steps::filled(&workflow, template, &[]);
        if steps::BRACKETS.left_in(&template).is_some() {
            return Err(depends_on(field(path), "a value that is known only in the run"));
        }
        let name = format!("{}-{}", object.name(), template.name());
        let claim = named("PersistentVolumeClaim", &name, object, &without(&template, &["status"]));
        into.children.extend(unless_present(cluster, claim, CREATOR, path.as_str()));
        claims.push(map! { "name" => template.name(), "persistentVolumeClaim" => map! { "claimName" => name } });
    }
    steps::follow(&workflow, &claims, into)?;
    let has_ended = old.is_some_and(|old| matches!(old["status"]["phase"].str(), "Error" | "Failed" | "Succeeded"));
    let idle = Idle::when(spec["suspend"].is_true(), "it is suspended", "/spec/suspend")
        .or_else(|| Idle::when(has_ended, "it has ended", "/spec"));
    into.children.iter_mut().for_each(|child| child.idle.clone_from(&idle));
    Ok(())
}
