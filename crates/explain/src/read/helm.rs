//! What Helm and other installers say in their own words: of owners, of a release's state, of charts, and of waiting.

use podfate_finding::Id;

use super::form::{Form, Quote};
use super::{Message, Reader, SERVER, generic, known, reader};
use crate::pattern::Pattern;
use crate::reading::{Distance, Reading};

const HELM: &str = "Helm";

static OWNER: Pattern = Pattern::new(r"release-(?P<part>name|namespace)\W+ must equal \S+ current value is {value}");

const CHART: Form = Form::new(Id::HelmFails, HELM, "Helm cannot render the chart")
    .causes(&[
        (
            "nil pointer",
            "The template reads below a value that is not set. Set its parent, and check the values' indentation.",
        ),
        ("execution error", "The chart itself refuses these values. Follow its message."),
        (
            "yaml parse error",
            "The template's output is no YAML, most often from a wrong indent. See it with helm template --debug.",
        ),
        (
            "schema",
            "A value breaks the chart's values.schema.json. Correct it; its name may have changed between versions.",
        ),
        (
            "kubeversion",
            "The chart does not take this version of Kubernetes. A provider's suffix needs -0 in the constraint.",
        ),
        ("charts/ directory", "The chart's dependencies are not fetched. Run helm dependency build."),
        ("not defined|no template", "The chart needs a newer Helm, or a library chart that is missing."),
        ("", "A value has another type than the template expects. Compare it with helm show values."),
    ])
    .next("helm template CHART --debug");

pub const READERS: &[Reader] = &[
    reader(
        &["cannot be imported into"],
        r#"(?P<kind>\w+) "+\s*(?P<name>[^"]*)"+ in namespace "+(?P<namespace>[^"]*)"+ exists and cannot be imported into the current release"#,
        foreign,
    ),
    known(
        &["sh.helm.release"],
        r"sh\.helm\.release\S+ is invalid: data: Too long",
        Form::new(Id::HelmReleaseTooLarge, HELM, "the release does not fit in Helm's Secret")
            .quoting(Quote::Match)
            .causes(&[("", "Helm keeps the whole chart in at most 1 MiB. Leave large files out with .helmignore, or split it.")]),
    ),
    known(
        &["existing resource conflict"],
        "existing resource conflict",
        Form::new(Id::HelmNotOwner, HELM, "an object of the chart exists already"),
    ),
    known(
        &["Apply failed with"],
        r"Apply failed with \d+ conflicts?:",
        Form::new(Id::FieldConflict, SERVER, "another manager owns a field that the apply changes").causes(&[(
            "",
            "If that manager is a controller, such as an autoscaler, leave the field out. Otherwise take it over with \
             --force-conflicts.",
        )]).next("kubectl get KIND NAME -o yaml --show-managed-fields"),
    ),
    known(
        &["rollback) is in progress", "has no deployed releases", "name that is still in use", "retries exhausted"],
        concat!(
            r"another operation \(install/upgrade/rollback\) is in progress|\S+ has no deployed releases",
            r"|cannot re-?use a name that is still in use|(install|upgrade) retries exhausted",
        ),
        Form::new(Id::HelmFails, HELM, "Helm cannot go on with the release").quoting(Quote::Match).causes(&[
            (
                "in progress",
                "An earlier run was interrupted, and left the release pending. If none runs now, helm rollback to the \
                 last deployed revision, or uninstall a first one.",
            ),
            ("no deployed", "The first installation failed, or this is another namespace. Uninstall it, and install again."),
            ("still in use", "A release of that name exists, perhaps a failed one. Use helm upgrade --install, or uninstall it."),
            ("exhausted", "Flux has stopped trying. The HelmRelease's events have the first error; mend it, and reconcile with --reset."),
        ]).next("helm history RELEASE -n NAMESPACE"),
    ),
    known(
        &["execution error at (", "parse error at (", "YAML parse error on", "requires kubeVersion", "missing in charts/"],
        concat!(
            r"(execution|parse) error at \([^)\s]*\):|YAML parse error on \S+|chart requires kubeVersion:",
            r"|found in Chart\.yaml, but missing in charts/ directory",
        ),
        CHART,
    ),
    known(&["specifications of the schema"], r"values don't meet the specifications of the schema", CHART.quoting(Quote::Block)),
    generic(
        &["nil pointer evaluating", "t evaluate field", "wrong type for value", "error calling include", "error calling tpl"],
        r"\S*templates/\S+:\d+:\d+:? executing \S+ at <",
        CHART,
    ),
    generic(
&[
"FAILED: timed out",
            "FAILED: context deadline",
            "hooks failed",
            "failed pre-install",
            "failed post-install",
            "for the condition on",
            "its progress deadline",
            "timed out progressing",
            "being set: ",
            "not ready. status",
            "resource not ready, name",
            "timeout waiting for: ",
        ],
        concat!(
            r"((FAILED|being set|(pre|post)-\w+ hooks failed|failed (pre|post)-install): (1 error occurred: \* )?)",
            r"(timed out waiting for the condition|context deadline exceeded)",
            r"|timed out waiting for the condition on \S+|deployment \S+ exceeded its progress deadline",
            r"|ReplicaSet \S+ has timed out progressing|resource \S+ not ready\. status: \w+",
            r"|resource not ready, name: \S+ kind: \w+|timeout waiting for: \[[^\]]*\]",
        ),
        Form::new(Id::WaitTimedOut, "", "the pods did not become ready in time")
            .quoting(Quote::Match)
            .at_distance(Distance::Waited)
            .causes(&[("pre-|post-", "A hook's Job did not finish. Its pod's events and log say why.")]),
    ),
    generic(
        &["INSTALLATION FAILED", "UPGRADE FAILED", "Kubernetes cluster unreachable"],
        "((INSTALLATION|UPGRADE) FAILED: )?Kubernetes cluster unreachable|(INSTALLATION|UPGRADE) FAILED:",
        Form::new(Id::HelmFails, HELM, "Helm fails").at_distance(Distance::Waited).causes(&[
            ("unreachable|dial tcp", "Helm does not reach the API server. Check the kubeconfig that it reads, and that the server runs."),
            ("download|repo |chart.yaml|index", "Helm does not find the chart or its version. Check the name, and run helm repo update."),
            ("already exists", "An object of the chart, often a hook's, is left from an earlier run. Delete it."),
            ("hook|pre-|post-", "A hook failed. Its pod's events and log say why."),
            ("", "Run it again with --debug, and read the namespace's events."),
        ]),
    ),
];

fn foreign(message: &Message) -> Vec<Reading> {
    let object = [message.get("namespace"), message.get("name")].join("/");
    let headline =
        format!("{} {} exists, and is not this release's", message.get("kind"), object.trim_start_matches('/'));
    let rest = message.block();
    let owner: Vec<_> =
        OWNER.all(&rest).map(|it| format!("its release-{} is {}", it.get("part"), it.get("value"))).collect();
    let cause = if owner.is_empty() {
        "It was made without Helm. Delete it, have the chart leave it out, or adopt it: with --take-ownership, or by the \
         label app.kubernetes.io/managed-by=Helm and the annotations meta.helm.sh/release-name and release-namespace."
    } else {
        "Another release owns it. Upgrade that one, or have this chart leave the object out or name it otherwise."
    };
    vec![Reading::new(Id::HelmNotOwner, HELM, headline).details(owner).likely(cause)]
}
