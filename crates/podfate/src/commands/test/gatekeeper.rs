//! Runs the cases of a Gatekeeper suite, as `gator verify` does.
//! Objects are judged as they are written, with no defaults and no cluster.

use podfate_addons::gatekeeper::{CONSTRAINTS, EXPANSION, Point, Policies, Review, TEMPLATE, Trouble};
use podfate_cluster::Defect;
use podfate_data::{Gvk, ObjectKey, Value};

use super::assertion::Assertion;
use super::file::Node;
use super::filter::Filter;
use super::outcome::{Outcome, Outcomes};
use crate::input::{InputError, Manifest};
use crate::sensitive::Values;

pub(super) struct Runner {
    pub filter: Filter,
    pub prefers_cel: bool,
}

/// What one test is about: a template, a constraint and any expansions, in that order.
struct Subject(Vec<Manifest>);

impl Runner {
    pub fn suite(&self, suite: &Node) -> Outcomes {
        let outcomes =
            |test: &Node| self.test(test).unwrap_or_else(|error| vec![(test.title(), Outcome::Broken(error))]);
        match suite.field("tests").items() {
            _ if suite.is_skipped() => vec![("the whole suite".into(), Outcome::Skipped)],
            Ok(tests) => tests.iter().flat_map(outcomes).collect(),
            Err(error) => vec![("the whole suite".into(), Outcome::Broken(error.into()))],
        }
    }

    fn test(&self, test: &Node) -> anyhow::Result<Outcomes> {
        let (name, cases) = (test.title(), test.field("cases").items()?);
        let is_selected = |case: &Node| self.filter.selects(&name, Some(&case.title()));
        if test.is_skipped() || !self.filter.selects(&name, None) && !cases.iter().any(is_selected) {
            return Ok(vec![(name, Outcome::Skipped)]);
        }
        let subject = self.subject(test)?;
        let expects_refusal = test.value["invalid"].is_true();
        match subject.compile() {
            Err(defect) if expects_refusal && defect.object.kind.group == CONSTRAINTS => {
                Ok(vec![(name, Outcome::Passed)])
            }
            Err(defect) => Err(subject.error(defect)),
            Ok(_) if expects_refusal => {
                let line = format!("{}: the constraint is valid", test.field("invalid").excerpt());
                Ok(vec![(name, Outcome::Failed(vec![line]))])
            }
            Ok(_) => {
                let outcome = |case: &Node| match is_selected(case) && !case.is_skipped() {
                    true => subject.case(case).unwrap_or_else(Outcome::Broken),
                    false => Outcome::Skipped,
                };
                Ok(cases.iter().map(|case| (format!("{name}/{}", case.title()), outcome(case))).collect())
            }
        }
    }

    fn subject(&self, test: &Node) -> anyhow::Result<Subject> {
        let mut objects = objects_of(&test.field("template"), &TEMPLATE.group, &TEMPLATE.kind)?;
        objects.truncate(1);
        let kind = objects.first().map(|template| template.object["spec"]["crd"]["spec"]["names"]["kind"].text());
        objects
            .extend(objects_of(&test.field("constraint"), CONSTRAINTS, &kind.unwrap_or_default())?.into_iter().take(1));
        if !test.value["expansion"].is_empty() {
            objects.extend(objects_of(&test.field("expansion"), &EXPANSION.group, &EXPANSION.kind)?);
        }
        if let Some(template) = objects.first_mut().filter(|_| !self.prefers_cel) {
            hide_cel(&mut template.object);
        }
        Ok(Subject(objects))
    }
}

/// The objects of one kind in the file that `field` names. There must be one.
fn objects_of(field: &Node, group: &str, kind: &str) -> anyhow::Result<Vec<Manifest>> {
    let mut objects = field.objects()?;
    objects.retain(|manifest| Gvk::of(&manifest.object).is(group, kind));
    if objects.is_empty() {
        Err(field.error(&format!("names a file that holds no {kind} of {group}")).into())
    } else {
        Ok(objects)
    }
}

/// Disables a template's CEL. Its entry stays, so that paths into the template remain valid.
fn hide_cel(template: &mut Value) {
    let entries =
        template.entry("spec").items_of_mut("targets").iter_mut().flat_map(|target| target.items_of_mut("code"));
    entries.filter(|code| code["engine"] == "K8sNativeValidation").for_each(|code| _ = code.remove("engine"));
}

impl Subject {
    fn compile(&self) -> Result<Policies, Defect> {
        let mut defects = Vec::new();
        let policies = Policies::new(&self.0.iter().map(|manifest| &manifest.object).collect::<Vec<_>>(), &mut defects);
        defects.into_iter().next().map_or(Ok(policies), Err)
    }

    fn manifest(&self, key: &ObjectKey) -> Option<&Manifest> {
        self.0.iter().find(|manifest| ObjectKey::of(&manifest.object) == *key)
    }

    fn error(&self, Defect { object, path, line, message }: Defect) -> anyhow::Error {
        match self.manifest(&object) {
            Some(manifest) => manifest.origin.excerpt_in_text(&path, line, "").error(message).into(),
            None => anyhow::Error::msg(message),
        }
    }

    fn case(&self, case: &Node) -> anyhow::Result<Outcome> {
        let assertions =
            case.field("assertions").items()?.into_iter().map(Assertion::new).collect::<Result<Vec<_>, _>>()?;
        if assertions.is_empty() {
            return Err(case.field("assertions").error("must not be empty").into());
        }
        let mut inventory = Vec::new();
        for file in case.field("inventory").items()? {
            inventory.extend(file.objects()?.into_iter().map(|manifest| manifest.object));
        }
        let (review, mut secrets) = review(&case.field("object"))?;
        inventory.iter().for_each(|object| secrets.add_object(object, |_| true));
        let is_home = |object: &&Value| Gvk::of(object).is("", "Namespace") && object.name() == review.namespace_name();
        let home = inventory.iter().rfind(is_home).cloned().unwrap_or_default();
        let policies = self.compile().map_err(|defect| self.error(defect))?.with_inventory(inventory);
        let judgement = policies.judge(&review.matched_in(home), Point::Suite);
        if let Some(trouble) = judgement.troubles.into_iter().next() {
            return Ok(self.troubled(trouble, &secrets));
        }
        let messages: Vec<String> = judgement.violations.into_iter().map(|violation| violation.message).collect();
        let mut lines: Vec<String> = assertions.iter().filter_map(|assertion| assertion.complaint(&messages)).collect();
        if lines.is_empty() {
            return Ok(Outcome::Passed);
        }
        lines.extend(messages.iter().map(|message| format!("violation: {message}")));
        lines.iter_mut().for_each(|line| secrets.scrub(line));
        Ok(Outcome::Failed(lines))
    }

    fn troubled(&self, trouble: Trouble, secrets: &Values) -> Outcome {
        match trouble {
            Trouble::Failed(culprit, mut message) => {
                secrets.scrub(&mut message);
                Outcome::Failed(vec![format!("{}: {message}", ObjectKey::of(&culprit))])
            }
            Trouble::Unknown(gap) => {
                let manifest = gap.place.object.as_ref().and_then(|key| self.manifest(key));
                let place =
                    manifest.map(|manifest| manifest.origin.excerpt_in_text(&gap.place.path, gap.place.line, ""));
                Outcome::Unknown(vec![place.map_or(gap.why.clone(), |place| format!("{place}: {}", gap.why))])
            }
        }
    }
}

/// The review, and what a message must not quote of it.
fn review(field: &Node) -> anyhow::Result<(Review, Values)> {
    match &field.objects()?[..] {
        [manifest] if Gvk::of(&manifest.object).is("admission.k8s.io", "AdmissionReview") => {
            Ok((review_in(manifest)?, Values::of(&manifest.object)))
        }
        [manifest] => Ok((Review::of_object(&manifest.object), Values::of(&manifest.object))),
        several => Err(field.error(&format!("names a file that holds {} objects, not one", several.len())).into()),
    }
}

fn review_in(manifest: &Manifest) -> Result<Review, InputError> {
    let request = &manifest.object["request"];
    let fault = if request["operation"] == "DELETE" && !request.has("oldObject") {
        "a request to delete needs an oldObject"
    } else if !request.has("object") && !request.has("oldObject") {
        "an AdmissionReview needs a request with an object or an oldObject"
    } else {
        return Ok(Review::of_request(request.clone()));
    };
    Err(manifest.origin.excerpt(&"/request".into(), "").error(fault))
}
