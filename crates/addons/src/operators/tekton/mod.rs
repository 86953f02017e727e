//! Tekton's TaskRun and PipelineRun (github.com/tektoncd/pipeline v1.15: pkg/reconciler).

mod assistant;
mod pipeline;
mod pod;
mod webhooks;

use podfate_cluster::{Cluster, KindInfo, Role};
use podfate_data::{GroupKind, Value, map};
use podfate_finding::Place;
use podfate_workload::{Idle, Origin, Reconciled};

use super::children::{named, unless_present};
use super::flags::Flags;
use super::outcome::{depends_on, field, followed, named_by, refusal};
use super::overlay::{Brackets, item, only, printed};
use super::stand_ins::Image;
use super::{Operator, labelled};
use crate::config_maps::Followed;

pub(super) const OPERATOR: Operator = Operator {
    kinds: &[(GROUP, "TaskRun"), (GROUP, "PipelineRun")],
    reconcile: |context, run, _| followed(run, |into| reconcile(context.cluster, run, into)),
    reads: &READS,
    webhooks: webhooks::ALL,
    marks: &["tekton"],
    judges: &[(GROUP, "Pipeline"), (GROUP, "Task")],
    flags: &[Flags { operator: CONTROLLER, takes: |_| true, namespaces: "namespace", unfollowed: &[], switches: &[] }],
    ..Operator::BARE
};

static READS: [KindInfo; 2] = [
    KindInfo::namespaced(GROUP, "Pipeline", Role::Setting, &[]),
    KindInfo::namespaced(GROUP, "Task", Role::Setting, &[]),
];

const GROUP: &str = "tekton.dev";
const CREATOR: &str = "system:serviceaccount:tekton-pipelines:tekton-pipelines-controller";
const CONTROLLER: &str = "tekton-pipelines-controller";
const ENTRYPOINT: Image = image("entrypoint-image", "ghcr.io/tektoncd/pipeline/entrypoint");
const LOG_RESULTS: Image = image("sidecarlogresults-image", "ghcr.io/tektoncd/pipeline/sidecarlogresults");
const NOP: Image = image("nop-image", "ghcr.io/tektoncd/pipeline/nop");
const SHELL: Image = image("shell-image", "cgr.dev/chainguard/busybox");
const WORKING_DIR: Image = image("workingdirinit-image", "ghcr.io/tektoncd/pipeline/workingdirinit");
const BRACKETS: Brackets = Brackets("$(", ")");

const fn image(flag: &'static str, repository: &'static str) -> Image {
    Image { operator: CONTROLLER, flag, repository }
}

/// The task or pipeline of a run, with its parameters filled in.
struct Definition {
    spec: Value,
    /// The object that holds it, unless the run does.
    holder: Option<Value>,
    path: String,
}

impl Definition {
    fn place(&self, field: &str) -> Place {
        let path = format!("{}{field}", self.path);
        self.holder
            .as_ref()
            .map_or_else(|| Place::field(path.as_str(), ""), |holder| Place::of(holder, path.as_str(), ""))
    }

    fn origin(&self, part: &str, field: &str) -> Origin {
        Origin { part: part.into(), holder: self.holder.clone(), path: format!("{}{field}", self.path).as_str().into() }
    }

    /// `kind` is `Task` or `Pipeline`.
    fn of(cluster: &Cluster, run: &Value, kind: &'static str) -> Followed<Definition> {
        let (spec, noun) = (&run["spec"], kind.to_lowercase());
        let (reference, at) = (&spec[format!("{noun}Ref").as_str()], field(format!("/spec/{noun}Ref").as_str()));
        let mut definition = match spec.get(&format!("{noun}Spec")) {
            Some(own) => Definition { spec: own.clone(), holder: None, path: format!("/spec/{noun}Spec") },
            None => {
                let name = reference["name"].str();
                let is_local = !["bundle", "resolver"].iter().any(|it| reference.has(it))
                    && reference["kind"].as_str().is_none_or(|it| it == kind);
                if !is_local || name.is_empty() || name.contains(BRACKETS.0) {
                    return Err(depends_on(at, format!("a {noun} that is fetched or chosen in the run")));
                }
                let missing = format!("{noun}s.tekton.dev \"{name}\" not found");
                let holder = named_by(cluster, (&GroupKind::new(GROUP, kind), run.namespace(), name), at, missing)?;
                Definition { spec: holder["spec"].clone(), holder: Some(holder), path: "/spec".into() }
            }
        };
        let declared = definition.spec["params"].clone();
        let value = |name: &str| {
            item(&spec["params"], name)
                .map(|(_, it)| &it["value"])
                .or(item(&declared, name).and_then(|(_, it)| it.get("default")))
        };
        let missing =
            Vec::from_iter(declared.items().iter().map(|it| it["name"].str()).filter(|name| value(name).is_none()));
        if !missing.is_empty() {
            let why = format!("missing values for these params which have no default values: [{}]", missing.join(" "));
            return Err(refusal(field("/spec/params"), why));
        }
        let is_mistyped = |param: &&Value| {
            let given = value(param["name"].str()).filter(|given| !given.str().starts_with(BRACKETS.0));
            given.is_some_and(|given| webhooks::type_of(given) != webhooks::declared_type(param))
        };
        if let Some(param) = declared.items().iter().find(is_mistyped) {
            let why = format!("param types don't match the user-specified type: [{}]", param["name"].str());
            return Err(refusal(field("/spec/params"), why));
        }
        for name in definition.spec["workspaces"]
            .items()
            .iter()
            .filter(|it| !it["optional"].is_true())
            .map(|it| it["name"].str())
        {
            let has_default = || {
                Ok::<_, Box<_>>(
                    !crate::config_maps::TEKTON_DEFAULTS
                        .read(cluster)?
                        .text("default-task-run-workspace-binding")?
                        .is_empty(),
                )
            };
            if item(&spec["workspaces"], name).is_none() {
                return Err(match kind == "Task" && has_default()? {
                    true => depends_on(field("/spec/workspaces"), "the default binding of workspaces"),
                    false => refusal(
                        field("/spec/workspaces"),
                        format!("declared workspace \"{name}\" is required but has not been bound"),
                    ),
                });
            }
        }
        let context = format!("context.{noun}Run.");
        let lookup = |name: &str| {
            let found = match name.strip_prefix("params.").or(name.strip_prefix("inputs.params.")) {
                Some(name) => {
                    value(name).or_else(|| name.split_once('.').and_then(|(name, key)| value(name)?.get(key)))?
                }
                None => run["metadata"].get(name.strip_prefix(context.as_str())?)?,
            };
            (found.as_list().is_none() && found.as_map().is_none()).then(|| printed(found))
        };
        definition.spec = BRACKETS.fill(&definition.spec, &lookup);
        Ok(definition)
    }
}

fn reconcile(cluster: &Cluster, run: &Value, into: &mut Reconciled) -> Followed<()> {
    let is_task = run["kind"] == "TaskRun";
    into.pod_labels = labelled(if is_task { "tekton.dev/taskRun" } else { "tekton.dev/pipelineRun" }, run);
    let definition = Definition::of(cluster, run, if is_task { "Task" } else { "Pipeline" })?;
    let mut workspaces = run["spec"]["workspaces"].clone();
    for (index, workspace) in workspaces.items_mut().iter_mut().enumerate() {
        let Some(template) = workspace.remove("volumeClaimTemplate") else { continue };
        let name = format!("pvc-{}", podfate_cluster::generated::suffix(&[run.name(), workspace["name"].str()], 10));
        let claim = named("PersistentVolumeClaim", &name, run, &only(&template, &["metadata", "spec"]));
        into.children.extend(unless_present(
            cluster,
            claim,
            CREATOR,
            &format!("/spec/workspaces/{index}/volumeClaimTemplate"),
        ));
        workspace.set("persistentVolumeClaim", map! { "claimName" => name });
    }
    let features = crate::config_maps::TEKTON_FEATURES.read(cluster)?;
    let policy = "trusted-resources-verification-no-match-policy";
    if definition.holder.is_some() && features.text(policy)? == "fail" {
        into.findings.extend(features.departure(&[(policy, "ignore")])?);
    }
    match is_task {
        true => pod::add(cluster, run, &definition, &workspaces, into)?,
        false => pipeline::add_task_runs(cluster, run, &definition, &workspaces, into)?,
    }
    let idle = Idle::when(!run["spec"]["status"].is_empty(), "it is pending or cancelled", "/spec/status");
    into.children.iter_mut().for_each(|child| child.idle.clone_from(&idle));
    Ok(())
}
