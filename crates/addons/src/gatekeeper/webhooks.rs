//! Finds Gatekeeper's webhooks in a cluster, and answers for them (`Handle` in policy.go and mutation.go, pkg/webhook).

use std::sync::{Arc, OnceLock};

use podfate_admission::matching::namespace_of;
use podfate_admission::policy;
use podfate_admission::stage::{Notes, Reading, Request};
use podfate_admission::webhook::{
    Change, Endpoint, Failure, MUTATING, Provider, Reply, VALIDATING, Webhook, endpoints,
};
use podfate_cluster::Role::Policy;
use podfate_cluster::{Cluster, Defect, KindInfo};
use podfate_data::{GroupKind, ObjectKey, Pointer, Status, Value, map, pod};
use podfate_finding::{Finding, Id, Phase, Place, Severity};

use super::config::Config;
use super::ignore_label::{IGNORE_LABEL, IgnoreLabel};
use super::inventory::Inventory;
use super::{
    Action, CONSTRAINTS, EXPANSION, Judgement, MUTATIONS, Point, Policies, Review, TEMPLATE, Trouble, Unevaluated,
    Violation, generated, template,
};
use crate::addon::{Addon, Extensions};
use crate::installation::{endpoint_for_all, is_served_at, shows_installation};

const HOME: &str = "gatekeeper-system";
const TEMPLATE_DEFINITION: &str = "constrainttemplates.templates.gatekeeper.sh";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Validation,
    Mutation,
    IgnoreLabel,
    /// No webhook, but the generated ValidatingAdmissionPolicies.
    Generated,
}

impl Role {
    /// The usual name of its webhook, and its path.
    fn address(self) -> (&'static str, &'static str) {
        match self {
            Role::Validation => ("validation.gatekeeper.sh", "/v1/admit"),
            Role::Mutation => ("mutation.gatekeeper.sh", "/v1/mutate"),
            Role::IgnoreLabel => ("check-ignore-label.gatekeeper.sh", "/v1/admitlabel"),
            Role::Generated => ("vap.k8s.io", ""),
        }
    }

    /// Its webhook in a stock installation. Generated policies match what the `validation` webhook does.
    fn default_endpoint(self, validation: Option<&Endpoint>) -> Endpoint {
        if let Some(mut copy) = validation.filter(|_| self == Role::Generated).cloned() {
            copy.configuration.items_of_mut("webhooks")[copy.index].set("name", self.address().0);
            return copy;
        }
        let expressions = vec![
            map! { "key" => IGNORE_LABEL, "operator" => "DoesNotExist" },
            map! { "key" => "kubernetes.io/metadata.name", "operator" => "NotIn", "values" => Value::from_iter([HOME]) },
        ];
        endpoint_for_all(self.address().0, self == Role::Mutation, map! { "matchExpressions" => expressions })
    }

    fn of(endpoint: &Endpoint) -> Option<Role> {
        let is_gatekeeper = endpoint.client()["service"]["name"].str().contains("gatekeeper");
        [Role::Validation, Role::Mutation, Role::IgnoreLabel].into_iter().find(|role| {
            let (name, path) = role.address();
            endpoint.name() == name || is_gatekeeper && is_served_at(endpoint, path)
        })
    }
}

const ANY: &[Phase] = KindInfo::REQUESTS;

static KINDS: [KindInfo; 6] = [
    KindInfo::namespaced("config.gatekeeper.sh", "Config", Policy, ANY),
    KindInfo::cluster(CONSTRAINTS, "*", Policy, ANY),
    KindInfo::cluster("expansion.gatekeeper.sh", "ExpansionTemplate", Policy, ANY),
    KindInfo::cluster(MUTATIONS, "*", Policy, ANY),
    KindInfo::cluster("syncset.gatekeeper.sh", "SyncSet", Policy, ANY),
    KindInfo::cluster("templates.gatekeeper.sh", "ConstraintTemplate", Policy, ANY),
];

/// The add-on, with its policies once they are compiled.
#[derive(Default)]
pub(crate) struct Gatekeeper(OnceLock<(Policies, Vec<Defect>)>);

impl Addon for Gatekeeper {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn register(&self, cluster: &Cluster, into: &mut Extensions) {
        into.webhooks.push(Box::new(Installation::new(cluster, self)));
    }
}

struct Installation {
    defects: Vec<Defect>,
    shared: Arc<Shared>,
    /// Whether anything shows which policies it has.
    is_known: bool,
    /// The webhooks that have policies to run, and no configuration in the cluster.
    unconfigured: Vec<(Endpoint, Role)>,
}

struct Shared {
    policies: Policies,
    /// The constraints that its generated ValidatingAdmissionPolicies enforce.
    generated: Policies,
    config: Config,
    /// The namespace that Gatekeeper runs in.
    home: String,
    /// Whether a verdict may rest on a namespace's labels.
    reads_namespaces: bool,
    /// The gap for a configured webhook whose constraints were not all given.
    missing: Option<Finding>,
}

struct Hook {
    shared: Arc<Shared>,
    role: Role,
}

impl Installation {
    fn new(cluster: &Cluster, compiled: &Gatekeeper) -> Installation {
        let is_policy = |kind: &&GroupKind| {
            [CONSTRAINTS, MUTATIONS].contains(&&*kind.group) || [TEMPLATE, EXPANSION].contains(kind)
        };
        let objects: Vec<&Value> =
            cluster.kinds().into_iter().filter(is_policy).flat_map(|kind| cluster.all(kind)).collect();
        let (policies, faulty) = compiled.0.get_or_init(|| {
            let mut faulty = Vec::new();
            (Policies::new(&objects, &mut faulty), faulty)
        });
        let configured: Vec<_> =
            endpoints(cluster).filter_map(|endpoint| Some((Role::of(&endpoint)?, endpoint))).collect();
        let endpoint = |wanted: Role| configured.iter().find(|(role, _)| *role == wanted).map(|(_, endpoint)| endpoint);
        let home = configured.iter().find_map(|(_, endpoint)| endpoint.client()["service"]["namespace"].as_str());
        let home = home.unwrap_or(HOME).to_owned();
        let config = Config::new(cluster, &home);

        let templates = || policies.constraints.iter().filter_map(|constraint| constraint.template.as_deref());
        let mut reads: Vec<_> = templates().flat_map(|template| template.inventory_kinds()).cloned().collect();
        let replicas =
            config.inventory(cluster, |kind| reads.iter().any(|read| read.as_ref().is_none_or(|read| read == kind)));
        reads.retain(|kind| !config.knows_all(kind.as_deref(), cluster));
        let policies =
            Policies { inventory: Inventory::of_cluster(cluster, replicas, reads).into(), ..policies.clone() };
        let reads_namespaces = templates().any(|template| template.reads_namespace)
            || policies.constraints.iter().any(|constraint| constraint.scope.reads_namespace())
            || policies.mutators.read_namespaces();

        let is_off = |kind: &GroupKind| shows_installation(cluster, TEMPLATE_DEFINITION, kind);
        let validation = endpoint(Role::Validation);
        let generated = generated::constraints(&policies, cluster, validation.is_some() || !is_off(&VALIDATING));
        let needed = [
            (Role::Generated, !generated.constraints.is_empty()),
            (Role::Validation, !policies.constraints.is_empty() && !is_off(&VALIDATING)),
            (Role::Mutation, !policies.mutators.is_empty() && !is_off(&MUTATING)),
        ];
        let needed = needed.into_iter().filter(|(role, is_needed)| *is_needed && endpoint(*role).is_none());
        let missing = validation.and_then(|endpoint| missing_constraints(cluster, endpoint));
        Installation {
            defects: faulty.clone(),
            unconfigured: needed.map(|(role, _)| (role.default_endpoint(validation), role)).collect(),
            is_known: !objects.is_empty() || cluster.knows_all(&TEMPLATE),
            shared: Arc::new(Shared { policies, generated, config, home, reads_namespaces, missing }),
        }
    }

    fn hook(&self, role: Role) -> Box<dyn Webhook> {
        Box::new(Hook { shared: self.shared.clone(), role })
    }
}

/// The gap for the cluster's own templates whose constraints were not given. A kind that could not be read has its own.
fn missing_constraints(cluster: &Cluster, webhook: &Endpoint) -> Option<Finding> {
    let own = cluster.all(&TEMPLATE).iter().filter(|template| !cluster.is_input(&ObjectKey::of(template)));
    let is_missing = |kind: &&str| {
        let kind = GroupKind { group: CONSTRAINTS.into(), kind: (*kind).into() };
        !cluster.knows_all(&kind) && cluster.unread(&kind).is_none()
    };
    let kinds: Vec<_> = own.map(template::kind).filter(is_missing).collect();
    let name = webhook.name();
    let message = format!("{name} may refuse the request, and its constraints were not given: {}", kinds.join(", "));
    let help = format!(
        "Add `kubectl get constraints -o yaml` to --cluster. If there are none, pass --complete or --assume-pass {name}."
    );
    (!kinds.is_empty())
        .then(|| Finding::gap(Id::PolicyNotEvaluated, message).placed(webhook.place("/name", "")).help(help))
}

impl Provider for Installation {
    fn defects(&self) -> &[Defect] {
        &self.defects
    }

    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        match Role::of(endpoint)? {
            Role::IgnoreLabel => Some(Box::new(IgnoreLabel(self.shared.home.clone()))),
            role => self.is_known.then(|| self.hook(role)),
        }
    }

    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        self.unconfigured.iter().map(|(endpoint, role)| (endpoint.clone(), self.hook(*role))).collect()
    }
}

impl Webhook for Hook {
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        let Shared { policies, config, home, reads_namespaces, .. } = &*self.shared;
        let process = if self.role == Role::Mutation { "mutation-webhook" } else { "webhook" };
        let is_itself =
            self.role != Role::Generated && request.user.as_service_account() == Some((home, "gatekeeper-admin"));
        if is_itself || config.exempts(process, request.admission_namespace()) {
            return Ok(Reply::default());
        }
        let mut unheard = Notes::default();
        let namespace = namespace_of(request, if *reads_namespaces { notes } else { &mut unheard });
        if self.role != Role::Mutation {
            return self.validate(request, &Review::of_admission(request, object, namespace), notes);
        }
        if policies.mutators.is_empty() && !request.cluster.knows_all(&GroupKind::new(MUTATIONS, "Assign")) {
            notes.add(Finding::note(Id::NotChecked, "no Gatekeeper mutator was given, so none is applied"));
        }
        match policies.mutators.apply(object, &namespace, Some(request.operation()), request.may_hold_markers()) {
            Ok(mutated) if mutated == *object => Ok(Reply::default()),
            Ok(mutated) => Ok(Reply { change: Change::Object(mutated), ..Reply::default() }),
            Err(Trouble::Failed(culprit, message)) => Ok(failure(&culprit, message)),
            Err(Trouble::Unknown(gap)) => Err(Failure::unknown(not_evaluated(*gap))),
        }
    }
}

impl Hook {
    fn validate(&self, request: &Request, review: &Review, notes: &mut Notes) -> Result<Reply, Failure> {
        let is_from_policy = self.role == Role::Generated;
        let policies = if is_from_policy { &self.shared.generated } else { &self.shared.policies };
        let judgement = policies.judge_after(&notes.passed.take().unwrap_or_default(), review, Point::Webhook);
        if !is_from_policy {
            self.note_grounds(&judgement, request.cluster, notes);
        }
        notes.passed = Some(judgement.passed);
        for trouble in judgement.troubles {
            match trouble {
                Trouble::Failed(culprit, message) => return Ok(failure(&culprit, message)),
                Trouble::Unknown(gap) if gap.decides => notes.add(not_evaluated(*gap)),
                Trouble::Unknown(gap) => notes.add(Finding {
                    id: Id::NotChecked,
                    severity: Severity::Note,
                    help: None,
                    is_gap: false,
                    ..not_evaluated(*gap)
                }),
            }
        }
        let (mut denials, mut findings, object) = (Vec::new(), Vec::new(), &review.request["object"]);
        let line = |violation: &Violation| format!("[{}] {}", violation.constraint.name(), violation.message);
        for violation in &judgement.violations {
            let mut templates = request.cluster.all(&TEMPLATE).iter();
            let template = templates.find(|own| violation.constraint["kind"] == template::kind(own));
            let rules = [&violation.constraint, template.unwrap_or(Value::null())];
            notes.read(Reading::made(&rules, request, object, violation.message.as_str().into()));
            for action in &violation.actions {
                let finding = violated(violation, *action, request, object);
                match action {
                    Action::Deny => denials.push(violation),
                    Action::Warn if is_from_policy => {
                        let (policy, binding) = generated::names(&violation.constraint);
                        notes.warn(policy::warning(&policy, &binding, &violation.message));
                    }
                    Action::Warn => notes.warn(line(violation)),
                    Action::DryRun => {}
                }
                if *action == Action::Deny { findings.push(finding) } else { notes.add(finding) }
            }
        }
        let denial = denials.first().map(|first| {
            if !is_from_policy {
                return Status::new(403, "Forbidden", denials.iter().copied().map(line).collect::<Vec<_>>().join("\n"));
            }
            let (policy, binding) = generated::names(&first.constraint);
            policy::denial(request, object, (&policy, Some(&binding)), &first.message, "Invalid")
        });
        Ok(Reply { denial, is_from_policy, findings, ..Reply::default() })
    }

    /// Reports what the judgement lacks: constraints that were not given, and kinds that are not replicated. Notes
    /// the Secrets that a violation may quote.
    fn note_grounds(&self, judgement: &Judgement, cluster: &Cluster, notes: &mut Notes) {
        let Shared { policies, config, missing, .. } = &*self.shared;
        if let Some(gap) = missing {
            notes.add(gap.clone());
        } else if policies.constraints.is_empty() && !cluster.settings().complete {
            notes.add(Finding::note(Id::Assumed, "Gatekeeper has no constraints"));
        }
        if !judgement.violations.is_empty() {
            policies.inventory.secrets().for_each(|secret| notes.read(Reading::Object(secret.clone())));
        }
        for constraint in judgement.matched.iter().filter_map(|index| policies.constraints.get(*index)) {
            let kinds = constraint.template.iter().flat_map(|template| template.inventory_kinds());
            kinds
                .filter_map(|kind| config.not_replicated(&constraint.object, kind.as_deref()))
                .for_each(|warning| notes.add(warning));
        }
    }
}

fn violated(violation: &Violation, action: Action, request: &Request, object: &Value) -> Finding {
    let Violation { constraint, message, field, .. } = violation;
    let (severity, verb) = match action {
        Action::Deny => (Severity::Error, "refuses"),
        Action::Warn => (Severity::Warning, "warns"),
        Action::DryRun => (Severity::Note, "would refuse, if it were enforced"),
    };
    let name = constraint.name();
    let finding = Finding::new(severity, Id::Gatekeeper, format!("the constraint {name} {verb}: {message}"))
        .by(name)
        .at(field.clone().or_else(|| container_named_in(message, request, object)).unwrap_or_default(), "")
        .related(Place::of(constraint, "/metadata/name", "the constraint"));
    match action {
        Action::Deny => {
            finding.help(format!("Comply with it, or ask whoever owns {name} for an exemption in its match."))
        }
        _ => finding,
    }
}

/// Rego's messages have no path, but most name their container.
fn container_named_in(message: &str, request: &Request, object: &Value) -> Option<Pointer> {
    let template = Pointer::new(pod::template_path(&request.resource.gvk)?);
    let containers = pod::containers(&template.find(object)?["spec"]);
    let words = message.split(|c: char| !c.is_alphanumeric() && c != '-');
    let named = words.into_iter().find_map(|word| containers.clone().find(|container| container.name() == word))?;
    Some(template.join(&named.pointer()))
}

fn not_evaluated(Unevaluated { policy, why, place, .. }: Unevaluated) -> Finding {
    let (kind, name) = (policy["kind"].str(), policy.name());
    Finding::gap(Id::PolicyNotEvaluated, format!("{kind} {name} applies, and is not evaluated: {why}"))
        .by(name)
        .placed(place)
        .help(format!("If you know that it lets this through unchanged, pass --assume-pass {name}."))
}

/// Gatekeeper denies a request on an error of its own, so the webhook's failure policy does not apply.
fn failure(culprit: &Value, message: String) -> Reply {
    let (kind, name) = (culprit["kind"].str(), culprit.name());
    let finding = Finding::error(Id::PolicyBroken, format!("{kind} {name} fails on this object: {message}"));
    let findings = vec![finding.by(name).placed(Place::of(culprit, "/spec", ""))];
    Reply { denial: Some(Status::new(500, "", message)), findings, ..Reply::default() }
}
