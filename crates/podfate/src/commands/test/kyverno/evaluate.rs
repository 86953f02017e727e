//! Applies a suite's policies to one resource, in the order of Kyverno's CLI (`ApplyPoliciesOnResource`,
//! cmd/cli/kubectl-kyverno/processor/policy_processor.go in kyverno/kyverno).

use podfate_addons::kyverno::cel_policies::{self, CelPolicy, Context, Verdict};
use podfate_admission::stage::{Notes, Request};
use podfate_admission::{ApiServer, Flags};
use podfate_cluster::{Builder, Defect, Settings, User};
use podfate_data::{Gvk, Pointer, ServerVersion, Text, Value, Version};
use podfate_finding::Place;
use podfate_kyverno::{Exception, Policy, Response, RuleKind, Status};

use super::kubernetes::AdmissionPolicy;
use super::suite::{Subject, Suite};

/// The result of one rule, or of a policy that has no rules.
pub(super) struct Answer {
    pub policy: Value,
    pub rule: Option<Text>,
    pub status: Status,
    pub message: String,
    /// The resource after the policy.
    pub patched: Value,
}

/// A suite's policies, compiled, and the cluster that its files describe.
pub(super) struct Evaluator<'a> {
    suite: &'a Suite,
    policies: Vec<Policy>,
    exceptions: Vec<Exception>,
    cel_policies: Vec<CelPolicy>,
    admission_policies: Vec<AdmissionPolicy>,
    server: ApiServer,
    user: User,
}

impl<'a> Evaluator<'a> {
    pub fn new(suite: &'a Suite) -> anyhow::Result<Evaluator<'a>> {
        let settings =
            Settings { complete: true, release: ServerVersion::stock(Version::NEWEST), ..Settings::default() };
        let mut builder = Builder::new(settings, podfate_engine::kinds());
        suite.objects.iter().for_each(|object| builder.add(object.clone()));
        let server = ApiServer::new(builder.build(), &Flags::default(), Vec::new(), None)?;
        Evaluator::compile(suite, server).map_err(|defect| suite.error(defect))
    }

    fn compile(suite: &'a Suite, server: ApiServer) -> Result<Evaluator<'a>, Defect> {
        let objects = || suite.rules.iter().map(|manifest| &manifest.object);
        let has_rules =
            |object: &&Value| ["ClusterPolicy", "Policy"].iter().any(|kind| Gvk::of(object).is("kyverno.io", kind));
        let cel_exceptions = suite.all(cel_policies::GROUP, "PolicyException");
        let cel_policy = |object| CelPolicy::compile(object, cel_exceptions.iter().copied());
        let admission_policy = |object| AdmissionPolicy::compile(object, suite, &server).transpose();
        let user = suite.requester.as_ref().map_or(Value::null(), |requester| &requester.user);
        Ok(Evaluator {
            policies: objects().filter(has_rules).map(Policy::compile).collect::<Result<_, _>>()?,
            exceptions: (suite.all("kyverno.io", "PolicyException").into_iter().map(Exception::compile))
                .collect::<Result<_, _>>()?,
            cel_policies: objects()
                .filter(|object| CelPolicy::is_one(object))
                .map(cel_policy)
                .collect::<Result<_, _>>()?,
            admission_policies: objects().filter_map(admission_policy).collect::<Result<_, _>>()?,
            user: User { name: user["username"].text(), groups: user["groups"].strs().map(Text::from).collect() },
            server,
            suite,
        })
    }

    /// The rules of the ClusterPolicy or Policy with this name, if there is one.
    pub fn rules_of(&self, name: &str) -> Option<Vec<(&str, RuleKind)>> {
        let mut named = self.policies.iter().filter(|policy| policy.object().name() == name).peekable();
        named.peek().is_some().then(|| named.flat_map(Policy::rules).collect())
    }

    /// Whether a policy in CEL with this name is evaluated.
    pub fn has_cel_policy(&self, name: &str) -> bool {
        let own = self.admission_policies.iter().map(AdmissionPolicy::object);
        self.cel_policies.iter().map(CelPolicy::object).chain(own).any(|policy| policy.name() == name)
    }

    pub fn answers(&self, subject: &Subject) -> Vec<Answer> {
        let (Subject::Resource(object) | Subject::Payload(object, _)) = subject;
        let resource = self.server.resource_of(object);
        let request = Request {
            cluster: &self.server,
            server: self.server.state(),
            resource: &resource,
            namespace: object.namespace().into(),
            name: object.name().into(),
            user: &self.user,
            old: None,
            sent: object,
            after: &[],
            owners: &[],
            shared: &[],
            review: None,
        };
        let mut log = Log { suite: self.suite, object: object.clone(), answers: Vec::new(), doubt: None };
        let surroundings = self.suite.stand_ins("", object);
        let context = Context { surroundings: &surroundings, images: &self.suite.images };
        if matches!(subject, Subject::Payload(..)) {
            for policy in self.cel_policies.iter().filter(|policy| policy.is_for_payloads()) {
                log.verdict(policy.object(), policy.evaluate_payload(&request, object, &context), false);
            }
            return log.answers;
        }
        for (apply, mutates) in [(Policy::mutate as Apply, true), (Policy::validate, false)] {
            for policy in &self.policies {
                let stand_ins = self.suite.stand_ins(policy.object().name(), &log.object);
                log.response(policy, apply(policy, &stand_ins.request(&log.object), &self.exceptions), mutates);
            }
        }
        for mutates in [true, false] {
            for policy in self.admission_policies.iter().filter(|policy| policy.is_mutating() == mutates) {
                log.verdict(policy.object(), policy.evaluate(&request, &log.object), mutates);
            }
            let first = log.answers.len();
            for policy in self.cel_policies.iter().filter(|policy| policy.is_mutating() == mutates) {
                let verdict = policy.evaluate(&request, &log.object, &context, &mut Notes::default());
                log.verdict(policy.object(), verdict, mutates);
            }
            // The CLI shows each MutatingPolicy with the changes of all.
            log.answers.iter_mut().skip(first).for_each(|answer| answer.patched = log.object.clone());
        }
        log.answers
    }
}

type Apply = fn(&Policy, &podfate_kyverno::Request, &[Exception]) -> Response;

/// The answers so far, and the resource as the policies have left it.
struct Log<'a> {
    suite: &'a Suite,
    object: Value,
    answers: Vec<Answer>,
    /// Why a mutation is unknown, which leaves every later result open.
    doubt: Option<String>,
}

impl Log<'_> {
    fn add(&mut self, policy: &Value, rule: Option<Text>, status: Status, message: String, mutates: bool) {
        let (status, message) = self.doubt.clone().map_or((status, message), |why| (Status::Unknown, why));
        if mutates && status == Status::Unknown {
            self.doubt = Some(message.clone());
        }
        self.answers.push(Answer { policy: policy.clone(), rule, status, message, patched: self.object.clone() });
    }

    fn response(&mut self, policy: &Policy, response: Response, mutates: bool) {
        if mutates && !response.patched.is_null() {
            self.object = response.patched;
        }
        for result in response.rules {
            let changes = policy.rules().any(|(name, kind)| name == result.rule && kind == RuleKind::Mutate);
            let place = || Place::of(policy.object(), Pointer::new("/spec/rules").index(result.index), "");
            let message = match result.status {
                Status::Unknown | Status::Error => self.suite.at(&place(), &result.message),
                _ => result.message,
            };
            self.add(policy.object(), Some(result.rule), result.status, message, changes);
        }
    }

    fn verdict(&mut self, policy: &Value, verdict: Verdict, mutates: bool) {
        let (status, message) = match verdict {
            Verdict::NotMatched => return,
            Verdict::Skipped => (Status::Skip, String::new()),
            Verdict::Passed(object) => {
                self.object = object;
                (Status::Pass, String::new())
            }
            Verdict::Failed { message, .. } => (Status::Fail, message),
            Verdict::Broken(fault, _) => (Status::Error, self.suite.at(&fault.place, &fault.error.to_string())),
            Verdict::Unknown(why, place) => (Status::Unknown, self.suite.at(&place, &why)),
        };
        self.add(policy, None, status, message, mutates);
    }
}
