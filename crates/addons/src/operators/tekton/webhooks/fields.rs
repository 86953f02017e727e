//! The fields whose checks are modelled. Left out are `managedBy`, `debug`, CEL in `when`, and nested pipelines.

use crate::operators::checked::Checked;

const TASK: &str = "description displayName params:Param results:Result sidecars:Sidecar stepTemplate:Container \
    steps:Step volumes workspaces:Workspace";
const CONTAINER: &str = "args command computeResources env envFrom image imagePullPolicy securityContext volumeDevices \
    volumeMounts workingDir";
const OF_SIDECARS: &str = "lifecycle livenessProbe name ports readinessProbe startupProbe stdin stdinOnce \
    terminationMessagePath terminationMessagePolicy tty";

pub(super) const CHECKED: Checked = Checked {
    product: "Tekton",
    structures: &[
        ("Task", TASK),
        ("Embedded", TASK),
        ("Embedded", "apiVersion kind metadata spec"),
        ("Container", CONTAINER),
        ("Step", CONTAINER),
        ("Step", "displayName name onError params:Value ref:Ref results:Result script stderrConfig stdoutConfig"),
        ("Step", "timeout when:When workspaces"),
        ("Sidecar", CONTAINER),
        ("Sidecar", OF_SIDECARS),
        ("Sidecar", "restartPolicy script workspaces"),
        ("Param", "default description enum name properties type"),
        ("Value", "name value"),
        ("Result", "description name properties type value"),
        ("Workspace", "description mountPath name optional readOnly"),
        ("When", "input operator values"),
        ("Ref", "apiVersion kind name params:Value resolver"),
        ("Pipeline", "description displayName finally:Member params:Param results:Result tasks:Member"),
        ("Pipeline", "workspaces:Workspace"),
        ("Member", "description displayName matrix:Matrix name onError params:Value retries runAfter taskRef:Ref"),
        ("Member", "taskSpec:Embedded timeout when:When workspaces:Passed"),
        ("Matrix", "include params:Value"),
        ("Passed", "name subPath workspace"),
        ("Binding", "configMap csi emptyDir name persistentVolumeClaim projected secret subPath volumeClaimTemplate"),
        ("Override", "computeResources name"),
        (
            "TaskRun",
            "computeResources params:Value podTemplate retries serviceAccountName sidecarSpecs:Override status",
        ),
        ("TaskRun", "statusMessage stepSpecs:Override taskRef:Ref taskSpec:Task timeout workspaces:Binding"),
        ("PipelineRun", "params:Value pipelineRef:Ref pipelineSpec:Pipeline status taskRunSpecs:OfTask"),
        ("PipelineRun", "taskRunTemplate:OfTasks timeouts:Timeouts workspaces:Binding"),
        ("OfTasks", "podTemplate serviceAccountName"),
        ("OfTask", "computeResources metadata pipelineTaskName podTemplate serviceAccountName sidecarSpecs:Override"),
        ("OfTask", "stepSpecs:Override timeout"),
        ("Timeouts", "finally pipeline tasks"),
    ],
    older: &[
        ("Container", OF_SIDECARS),
        ("Container", "resources"),
        ("Step", OF_SIDECARS),
        ("Step", "resources"),
        ("Sidecar", "resources"),
        ("TaskRun", "sidecarOverrides stepOverrides"),
        ("PipelineRun", "podTemplate serviceAccountName timeout"),
        ("OfTask", "sidecarOverrides stepOverrides taskPodTemplate taskServiceAccountName"),
    ],
};
