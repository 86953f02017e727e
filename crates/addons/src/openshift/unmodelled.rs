//! OpenShift's other plugins (openshift-kube-apiserver/admission in openshift/kubernetes). A request is unknown where
//! the objects show that one would act. ClusterResourceOverride, RunOnceDuration and PodNodeConstraints get no
//! configuration in OpenShift 4, and so are off (bindata/assets/config/defaultconfig.yaml in
//! openshift/cluster-kube-apiserver-operator).

use podfate_admission::plugins::AddedPlugin;
use podfate_admission::plugins::pod_security::{Level, Mode};
use podfate_admission::rbac::{Access, Decision};
use podfate_admission::stage::{Mutator, Notes, Outcome, Request, Stage, Validator};
use podfate_cluster::{Cluster, NAMESPACE, NODE};
use podfate_data::pod::{containers, controller_of, template_path};
use podfate_data::{GroupKind, Pointer, Value};
use podfate_finding::{ASK_LIVE, Finding, Id};

use super::admission::is_exempt;

const CSI_DRIVER: GroupKind = GroupKind::new("storage.k8s.io", "CSIDriver");
const IMAGE_STREAM: GroupKind = GroupKind::new("image.openshift.io", "ImageStream");
const RESTRICTION: GroupKind = GroupKind::new("authorization.openshift.io", "RoleBindingRestriction");
const CSI_PROFILE: &str = "security.openshift.io/csi-ephemeral-volume-profile";

/// A plugin, and the field on which it would act with what it may do there.
#[derive(Clone, Copy)]
struct Plugin(&'static str, fn(&Request, &Value) -> Option<(Pointer, String)>);

pub(super) fn plugins(cluster: &Cluster, before: &'static str) -> impl Iterator<Item = AddedPlugin> {
    let images = judges_images(cluster).then_some(Plugin("ImagePolicy", local_image));
    let mutators = [Plugin("ManagementCPUsOverride", partitioned)].into_iter().chain(images);
    let validators = [
        Plugin("MixedCPUs", shared_cpus),
        Plugin("CSIInlineVolumeSecurity", inline_volume),
        Plugin("ExternalIPRanger", external_ips),
        Plugin("RestrictedEndpointsAdmission", endpoints),
        Plugin("RestrictSubjectBindings", restricted_subjects),
        Plugin("RouteHostAssignment", custom_host),
    ];
    let blank = move || AddedPlugin { before, ..AddedPlugin::default() };
    let mutators = mutators.map(move |plugin| AddedPlugin { mutator: Some(Box::new(plugin)), ..blank() });
    mutators.chain(validators.map(|plugin| AddedPlugin { validator: Some(Box::new(plugin)), ..blank() }))
}

impl Stage for Plugin {
    fn actor(&self) -> &str {
        self.0
    }
}

impl Validator for Plugin {
    fn validate(&self, request: &Request, object: &Value, notes: &mut Notes) -> Outcome {
        let Plugin(name, find) = self;
        if let Some((path, power)) = find(request, object) {
            let gap = Finding::gap(Id::PolicyNotEvaluated, format!("OpenShift's {name} {power}, and is not evaluated"));
            notes.add(gap.at(path, "").help(format!("{ASK_LIVE}If it lets this through, pass --assume-pass {name}.")));
        }
        Ok(())
    }
}

impl Mutator for Plugin {
    fn mutate(&self, request: &Request, object: &mut Value, notes: &mut Notes) -> Outcome {
        self.validate(request, object, notes)
    }
}

/// A container's request for a resource whose name ends so.
fn requested(request: &Request, pod: &Value, ending: &str) -> Option<Pointer> {
    containers(&pod["spec"]).filter(|_| request.creates_pod()).find_map(|container| {
        let (name, _) = container.fields["resources"]["requests"].entries().iter().find(|it| it.0.ends_with(ending))?;
        Some(container.pointer().key("resources").key("requests").key(name))
    })
}

/// Where the nodes have no cores for management, a pod's one target is only taken off it.
fn partitioned(request: &Request, pod: &Value) -> Option<(Pointer, String)> {
    const CORES: &str = ".workload.openshift.io/cores";
    let keys = pod.annotations().entries().iter().map(|(key, _)| key).filter(|_| request.creates_pod());
    let mut targets = keys.filter(|key| key.starts_with("target.workload.openshift.io/"));
    let has_cores = |node: &Value| node["status"]["allocatable"].entries().iter().any(|it| it.0.ends_with(CORES));
    let nodes = || request.cluster.all(&NODE);
    let target =
        targets.next().filter(|_| targets.next().is_some() || nodes().is_empty() || nodes().iter().any(has_cores));
    let path = target.map(|key| Pointer::new("/metadata/annotations").key(key));
    let path = path.or_else(|| requested(request, pod, CORES))?;
    Some((path, "may refuse the pod, or move its CPU requests to the management cores".into()))
}

fn shared_cpus(request: &Request, pod: &Value) -> Option<(Pointer, String)> {
    let path = requested(request, pod, "workload.openshift.io/enable-shared-cpus")?;
    Some((path, "gives shared CPUs only to Guaranteed pods in namespaces that allow them".into()))
}

/// From 4.13. A driver with no profile counts as privileged, and a namespace with no level as restricted. A new
/// workload's template is judged too, and so is refused even if it asks for no pod.
fn inline_volume(request: &Request, object: &Value) -> Option<(Pointer, String)> {
    let cluster = request.cluster;
    let is_judged = request.creates_pod() || request.old.is_none() && controller_of(object).is_none();
    let root = Pointer::new(template_path(&request.resource.gvk).filter(|_| is_judged && cluster.release().since(26))?);
    let level = |kind: &GroupKind, name: &str, label: &str| {
        Level::named(cluster.get(kind, "", name).present().unwrap_or_default().labels()[label].str())
    };
    let is_beyond = |driver: &str| {
        level(&CSI_DRIVER, driver, CSI_PROFILE).unwrap_or(Level::Privileged)
            < level(&NAMESPACE, &request.namespace, Mode::Enforce.label()).unwrap_or(Level::Restricted)
    };
    let volumes = root.find(object)?["spec"]["volumes"].items().iter();
    let (index, driver) =
        volumes.map(|volume| volume["csi"]["driver"].as_str()).enumerate().find(|(_, it)| it.is_some_and(is_beyond))?;
    let power = format!("refuses the driver {} unless its label {CSI_PROFILE} meets the namespace's level", driver?);
    Some((root.key("spec").key("volumes").index(index).key("csi"), power))
}

/// Only a policy can make anything of an image's name.
fn judges_images(cluster: &Cluster) -> bool {
    let is_policy = |kind: &&GroupKind| {
        kind.kind.ends_with("AdmissionPolicy")
            || ["gatekeeper.sh", "kyverno.io"].iter().any(|it| kind.group.ends_with(it))
    };
    cluster
        .kinds()
        .into_iter()
        .filter(is_policy)
        .flat_map(|kind| cluster.all(kind))
        .any(|it| it["spec"].mentions("image"))
}

/// As configured, the image policy refuses nothing. It gives a short name that is an ImageStream's the stream's image
/// (pkg/admission/imagepolicy in openshift/apiserver-library-go).
fn local_image(request: &Request, object: &Value) -> Option<(Pointer, String)> {
    let root = Pointer::new(template_path(&request.resource.gvk).filter(|_| controller_of(object).is_none())?);
    let (template, cluster) = (root.find(object).filter(|_| !is_exempt(request))?, request.cluster);
    let is_asked =
        [object, template].iter().any(|it| it.annotations()["alpha.image.policy.openshift.io/resolve-names"] == "*");
    let resolves = |image: &str| {
        let name = image.rsplit('/').next().and_then(|last| last.split(':').next()).unwrap_or_default();
        match cluster.get(&IMAGE_STREAM, &request.namespace, name).present() {
            _ if image.contains('@') => false,
            Some(stream) => is_asked || !image.contains('/') && stream["spec"]["lookupPolicy"]["local"].is_true(),
            None if cluster.knows_all_in(&IMAGE_STREAM, &request.namespace) => false,
            None if cluster.unread(&IMAGE_STREAM).is_some() => is_asked || !image.contains('/'),
            None => is_asked && !image.contains('/'),
        }
    };
    let container = containers(&template["spec"]).find(|container| resolves(container.fields["image"].str()))?;
    let path = root.clone().join(&container.pointer()).key("image");
    Some((path, "may put an ImageStream's image in its place before the policies see it".into()))
}

/// Whether the sender is not known to have `verb` on `resource/subresource`.
fn lacks(request: &Request, verb: &str, group: &str, (resource, subresource): (&str, &str), namespace: &str) -> bool {
    let access = Access { verb, group, resource, subresource, namespace, ..Access::default() };
    !matches!(request.server.rbac.decide(request.cluster, request.user, &access), Decision::Allowed(_))
}

fn external_ips(request: &Request, service: &Value) -> Option<(Pointer, String)> {
    let acts = request.is("", "Service")
        && !service["spec"]["externalIPs"].is_empty()
        && lacks(request, "create", "network.openshift.io", ("service", "externalips"), "");
    acts.then(|| ("/spec/externalIPs".into(), "allows this sender only the addresses that the cluster lists".into()))
}

fn endpoints(request: &Request, object: &Value) -> Option<(Pointer, String)> {
    let is_slice = request.is("discovery.k8s.io", "EndpointSlice");
    let fields: &[&str] = if is_slice { &["endpoints", "ports"] } else { &["subsets"] };
    let field = *fields.iter().find(|field| !object[**field].is_empty())?;
    let right = (request.resource.plural.as_str(), "restricted");
    let acts = (is_slice || request.is("", "Endpoints"))
        && request.old.is_none_or(|old| fields.iter().any(|field| old[*field] != object[*field]))
        && lacks(request, "create", &request.resource.gvk.group, right, &request.namespace);
    let power = "refuses this sender the cluster's own and link-local addresses, and the ports 22623 and 22624";
    acts.then(|| (Pointer::default().key(field), power.into()))
}

fn restricted_subjects(request: &Request, binding: &Value) -> Option<(Pointer, String)> {
    let is_new = |subject: &Value| request.old.is_none_or(|old| !old["subjects"].items().contains(subject));
    let acts = request.is("rbac.authorization.k8s.io", "RoleBinding")
        && !request.cluster.list(&RESTRICTION, &request.namespace).is_empty()
        && binding["subjects"].items().iter().any(is_new);
    acts.then(|| ("/subjects".into(), "allows only the subjects of the namespace's RoleBindingRestrictions".into()))
}

/// A host or certificate of one's own needs a right, and a change of host another (pkg/route/hostassignment in
/// openshift/library-go). Whoever may create Routes has the first, unless it was taken away, which only the roles show.
fn custom_host(request: &Request, route: &Value) -> Option<(Pointer, String)> {
    const GROUP: &str = "route.openshift.io";
    const CERTIFICATES: [&str; 5] =
        ["certificate", "key", "caCertificate", "destinationCACertificate", "externalCertificate"];
    if !request.is(GROUP, "Route") {
        return None;
    }
    let (spec, old) = (&route["spec"], &request.old.unwrap_or(Value::null())["spec"]);
    let may = |verb: &str, part: &str| !lacks(request, verb, GROUP, ("routes", part), &request.namespace);
    // An update that leaves the host out keeps it.
    let sets_host = !spec["host"].is_empty() && spec["host"] != old["host"];
    let moves = request.old.is_some() && (sets_host || spec["subdomain"].str() != old["subdomain"].str());
    let sets_certificate = CERTIFICATES.iter().any(|key| !spec["tls"][*key].is_empty())
        && (spec["tls"].has("externalCertificate")
            || CERTIFICATES.iter().any(|key| spec["tls"][*key] != old["tls"][*key]));
    let (field, verb) = match (moves, sets_host) {
        (true, true) => ("host", "update"),
        (true, false) => ("subdomain", "update"),
        (false, true) => ("host", "create"),
        (false, false) if sets_certificate => ("tls", "create"),
        (false, false) => return None,
    };
    let is_allowed = may(verb, "custom-host") || request.old.is_some() && may("update", "custom-host");
    let acts = !is_allowed && (moves || may("create", ""));
    acts.then(|| (Pointer::new("/spec").key(field), format!("needs the sender to have {verb} on routes/custom-host")))
}
