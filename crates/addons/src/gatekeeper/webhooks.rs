//! Gatekeeper in a cluster: which webhooks are its, and how they answer.

use std::sync::{Arc, OnceLock};

use podfate_admission::matching::namespace_of;
use podfate_admission::stage::{Notes, Request};
use podfate_admission::webhook::{Change, Endpoint, Failure, MUTATING, Provider, Reply, VALIDATING, Webhook};
use podfate_cluster::Role::Policy;
use podfate_cluster::{Cluster, Defect, KindInfo};
use podfate_data::{GroupKind, Pointer, Status, Value, map, pod};
use podfate_finding::{Finding, Id, Phase, Place, Severity};

use super::config::Config;
use super::ignore_label::{IGNORE_LABEL, IgnoreLabel};
use super::{
    Action, CONSTRAINTS, EXPANSION, Gap, Judgement, MUTATIONS, Point, Policies, Review, TEMPLATE, Trouble, Violation,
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
}

impl Role {
    /// The usual name of its webhook, and its path.
    fn address(self) -> (&'static str, &'static str) {
        match self {
            Role::Validation => ("validation.gatekeeper.sh", "/v1/admit"),
            Role::Mutation => ("mutation.gatekeeper.sh", "/v1/mutate"),
            Role::IgnoreLabel => ("check-ignore-label.gatekeeper.sh", "/v1/admitlabel"),
        }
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
    /// The roles that have work, and no configuration so far.
    unplaced: Vec<Role>,
}

struct Shared {
    policies: Policies,
    config: Config,
    /// Whether a verdict may rest on a namespace's labels.
    reads_namespaces: bool,
}

struct Hook {
    shared: Arc<Shared>,
    role: Role,
    /// The namespace that Gatekeeper runs in.
    home: String,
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
        let config = Config::new(cluster);
        let templates = || policies.constraints.iter().filter_map(|constraint| constraint.template.as_deref());
        let reads: Vec<_> = templates().flat_map(|template| template.inventory_kinds()).collect();
        let inventory =
            config.inventory(cluster, |kind| reads.iter().any(|read| read.as_ref().is_none_or(|read| read == kind)));
        let reads_namespaces = templates().any(|template| template.reads_namespace)
            || policies.constraints.iter().any(|constraint| constraint.scope.reads_namespace())
            || policies.mutators.read_namespaces();
        let work = [
            (Role::Validation, !policies.constraints.is_empty(), VALIDATING),
            (Role::Mutation, !policies.mutators.is_empty(), MUTATING),
        ];
        let unplaced = work
            .into_iter()
            .filter(|(_, has_work, kind)| *has_work && !shows_installation(cluster, TEMPLATE_DEFINITION, kind));
        Installation {
            defects: faulty.clone(),
            unplaced: unplaced.map(|(role, ..)| role).collect(),
            is_known: !objects.is_empty() || cluster.knows_all(&TEMPLATE),
            shared: Arc::new(Shared { policies: policies.with_inventory(inventory), config, reads_namespaces }),
        }
    }

    fn hook(&self, role: Role, home: &str) -> Box<dyn Webhook> {
        Box::new(Hook { shared: self.shared.clone(), role, home: home.into() })
    }
}

impl Provider for Installation {
    fn defects(&self) -> &[Defect] {
        &self.defects
    }

    fn model_for(&mut self, endpoint: &Endpoint) -> Option<Box<dyn Webhook>> {
        let role = Role::of(endpoint)?;
        let home = endpoint.client()["service"]["namespace"].as_str().unwrap_or(HOME);
        self.unplaced.retain(|unplaced| *unplaced != role);
        match role {
            Role::IgnoreLabel => Some(Box::new(IgnoreLabel(home.into()))),
            _ => self.is_known.then(|| self.hook(role, home)),
        }
    }

    fn unconfigured(&self) -> Vec<(Endpoint, Box<dyn Webhook>)> {
        let placed = |role: &Role| {
            let expressions = vec![
                map! { "key" => IGNORE_LABEL, "operator" => "DoesNotExist" },
                map! { "key" => "kubernetes.io/metadata.name", "operator" => "NotIn", "values" => Value::from_iter([HOME]) },
            ];
            let selector = map! { "matchExpressions" => expressions };
            (endpoint_for_all(role.address().0, *role == Role::Mutation, selector), self.hook(*role, HOME))
        };
        self.unplaced.iter().map(placed).collect()
    }
}

impl Webhook for Hook {
    fn review(&self, request: &Request, object: &Value, notes: &mut Notes) -> Result<Reply, Failure> {
        let Shared { policies, config, reads_namespaces } = &*self.shared;
        let process = if self.role == Role::Mutation { "mutation-webhook" } else { "webhook" };
        let is_itself = request.user.as_service_account() == Some((&self.home, "gatekeeper-admin"));
        if is_itself || config.exempts(process, request.admission_namespace()) {
            return Ok(Reply::default());
        }
        let mut unheard = Notes::default();
        let namespace = namespace_of(request, if *reads_namespaces { notes } else { &mut unheard });
        if self.role == Role::Validation {
            return self.validate(request, &Review::of_admission(request, object, namespace), notes);
        }
        if policies.mutators.is_empty() && !request.cluster.knows_all(&GroupKind::new(MUTATIONS, "Assign")) {
            notes.add(Finding::note(Id::NotChecked, "no Gatekeeper mutator was given, so none is applied"));
        }
        match policies.mutators.apply(object, &namespace, Some(request.operation())) {
            Ok(mutated) if mutated == *object => Ok(Reply::default()),
            Ok(mutated) => Ok(Reply { change: Change::Object(mutated), ..Reply::default() }),
            Err(Trouble::Failed(culprit, message)) => Ok(failure(&culprit, message)),
            Err(Trouble::Unknown(gap)) => Err(Failure::unknown(not_evaluated(*gap))),
        }
    }
}

impl Hook {
    fn validate(&self, request: &Request, review: &Review, notes: &mut Notes) -> Result<Reply, Failure> {
        let judgement = self.shared.policies.judge(review, Point::Webhook);
        self.note_grounds(&judgement, request.cluster, notes);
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
        let (mut denials, mut findings) = (Vec::new(), Vec::new());
        for violation in &judgement.violations {
            let line = || format!("[{}] {}", violation.constraint.name(), violation.message);
            for action in &violation.actions {
                let finding = violated(violation, *action, request, &review.request["object"]);
                if *action == Action::Deny {
                    denials.push(line());
                    findings.push(finding);
                } else {
                    notes.add(finding);
                }
                if *action == Action::Warn {
                    notes.warn(line());
                }
            }
        }
        if denials.is_empty() {
            return Ok(Reply::default());
        }
        Ok(Reply { denial: Some(Status::new(403, "Forbidden", denials.join("\n"))), findings, ..Reply::default() })
    }

    fn note_grounds(&self, judgement: &Judgement, cluster: &Cluster, notes: &mut Notes) {
        let Shared { policies, config, .. } = &*self.shared;
        if policies.constraints.is_empty() && !cluster.settings().complete {
            notes.add(Finding::note(Id::Assumed, "Gatekeeper has no constraints"));
        }
        for constraint in judgement.matched.iter().filter_map(|index| policies.constraints.get(*index)) {
            for kind in constraint.template.iter().flat_map(|template| template.inventory_kinds()) {
                config.explain_read(&constraint.object, kind.as_deref(), cluster, notes);
            }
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

fn not_evaluated(Gap { policy, why, place, .. }: Gap) -> Finding {
    let (kind, name) = (policy["kind"].str(), policy.name());
    Finding::gap(Id::PolicyNotEvaluated, format!("{kind} {name} applies, and is not evaluated: {why}"))
        .by(name)
        .placed(place)
        .help(format!("If you know that it lets this through unchanged, pass --assume-pass {name}."))
}

/// Gatekeeper answers its own errors with a refusal, which no failure policy excuses.
fn failure(culprit: &Value, message: String) -> Reply {
    let (kind, name) = (culprit["kind"].str(), culprit.name());
    let finding = Finding::error(Id::PolicyBroken, format!("{kind} {name} fails on this object: {message}"));
    let findings = vec![finding.by(name).placed(Place::of(culprit, "/spec", ""))];
    Reply { denial: Some(Status::new(500, "", message)), findings, ..Reply::default() }
}
