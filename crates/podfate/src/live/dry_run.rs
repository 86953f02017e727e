//! Asks the real server, by dry runs.

use std::sync::{Mutex, PoisonError};

use http::Method;
use podfate_admission::stage::Refusal;
use podfate_admission::{DryRun, LiveServer, Submission};
use podfate_cluster::User;
use podfate_data::{Map, Resource, Status, Value, map};
use podfate_finding::{Finding, Id, Severity};

use super::discovery::{collection, is_path_step, object};
use super::{Answer, Call, Client, Discovery};

const DRY_RUN: &str = "dryRun=All&fieldManager=podfate";

/// Sends the engine's requests to a live cluster as dry runs.
pub struct DryRunner {
    client: Client,
    discovery: Discovery,
    /// Who the user's own requests come from.
    user: User,
    impersonates: bool,
    /// The first failure of the connection, which ends the run.
    failure: Mutex<Option<anyhow::Error>>,
}

impl DryRunner {
    /// `user` is `--as`.
    pub fn new(client: Client, discovery: Discovery, user: Option<User>) -> anyhow::Result<DryRunner> {
        let impersonates = user.is_some();
        anyhow::ensure!(!(impersonates && client.impersonates), "--as cannot be used with a context that impersonates");
        let user = user.map_or_else(|| own_identity(&client), Ok)?;
        Ok(DryRunner { client, discovery, user, impersonates, failure: Mutex::default() })
    }

    /// Who applies the manifests.
    pub fn user(&self) -> &User {
        &self.user
    }

    /// The error that broke the connection, if one did.
    pub fn finish(&self) -> anyhow::Result<()> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }

    /// The object that applying `manifest` would update.
    pub fn stored(&self, guess: &Resource, manifest: &Value) -> Option<Value> {
        let resource = self.resource(guess, manifest).ok().filter(|_| !manifest.name().is_empty())?;
        let answer = self
            .send(&Call { path: &object(&resource, manifest.namespace(), manifest.name()), ..Call::default() })
            .ok()?;
        answer.success().ok()
    }

    fn attempt<T>(&self, action: impl FnOnce() -> anyhow::Result<T>) -> Result<T, String> {
        let failure = || self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        if failure().is_some() {
            return Err("the connection failed".into());
        }
        action().map_err(|error| {
            failure().get_or_insert(error);
            "the connection failed".into()
        })
    }

    fn send(&self, call: &Call) -> Result<Answer, String> {
        self.attempt(|| self.client.send(call))
    }

    /// The server's name for the kind, in the version that the manifest asks for.
    fn resource(&self, guess: &Resource, manifest: &Value) -> Result<Resource, String> {
        let steps = [manifest.name(), manifest.namespace(), &guess.gvk.group, &guess.gvk.version, &guess.plural];
        if !steps.into_iter().all(is_path_step) {
            return Err("no URL can hold its name".into());
        }
        let served = self
            .attempt(|| self.discovery.kind(&guess.gvk.group_kind()))?
            .map_err(|_| format!("the API {} does not work", guess.gvk.group))?;
        Ok(served.map_or_else(|| guess.clone(), |served| Resource { gvk: guess.gvk.clone(), ..served }))
    }

    fn ask(
        &self,
        resource: &Resource,
        sent: &Value,
        old: Option<&Value>,
        user: Option<&User>,
    ) -> Result<Answer, String> {
        let mut sent = sent.clone();
        // kubectl leaves these out too, so that a dump can be applied.
        for field in ["resourceVersion", "managedFields"] {
            sent.entry("metadata").remove(field);
        }
        let (method, content_type, path) = if let Some(old) = old {
            let path = object(resource, sent.namespace(), sent.name());
            sent = merge_patch(old, &sent);
            sent.entry("metadata").remove("resourceVersion");
            (Method::PATCH, Some("application/merge-patch+json"), path)
        } else {
            (Method::POST, None, collection(resource, sent.namespace()))
        };
        let path = format!("{path}?{DRY_RUN}&fieldValidation=Strict");
        self.send(&Call { method, path: &path, body: Some(&sent), content_type, user, ..Call::default() })
    }

    /// A controller's request: impersonating that controller if RBAC allows, else as the user.
    fn ask_for_controller(
        &self,
        resource: &Resource,
        sent: &Value,
        controller: &User,
    ) -> Result<(Answer, bool), String> {
        let mut sent = sent.clone();
        let mut asker = Some(controller).filter(|_| !self.client.impersonates);
        let mut answer = self.ask(resource, &sent, None, asker)?;
        if is_unauthorized(&answer) {
            asker = Some(&self.user).filter(|_| self.impersonates);
            answer = self.ask(resource, &sent, None, asker)?;
        }
        if is_unauthorized(&answer) {
            return Err(format!("{} may not create {resource}", self.user.name));
        }
        // A StatefulSet's first pod may exist. The 409 comes after admission but returns no object, so retry with
        // `generateName`.
        if answer.code == 409 {
            let name = sent.entry("metadata").remove("name").unwrap_or_default();
            let prefix = sent["metadata"]["generateName"].clone();
            sent.entry("metadata").set("generateName", format!("{}-", name.str()));
            answer = self.ask(resource, &sent, None, asker)?;
            if answer.is_success() {
                let metadata = answer.body.entry("metadata");
                metadata.set("name", name);
                metadata.set("generateName", prefix);
                metadata.make_map().retain(|_, value| !value.is_null());
            }
        }
        Ok((answer, asker == Some(controller)))
    }
}

impl LiveServer for DryRunner {
    fn dry_run(&self, guess: &Resource, sent: &Value, submission: &Submission) -> Result<DryRun, String> {
        let resource = self.resource(guess, sent)?;
        // Flux sends a release as the account that it names.
        let is_installers = submission.user.as_service_account().is_some() && *submission.user != self.user;
        let (answer, is_own_user) = match submission.authorize {
            true if is_installers => {
                let refused = || format!("{} may not impersonate {}", self.user.name, submission.user.name);
                let account = Some(submission.user).filter(|_| !self.client.impersonates).ok_or_else(refused)?;
                let answer = self.ask(&resource, sent, submission.old, Some(account))?;
                (Some(answer).filter(|own| !own.message().contains("cannot impersonate")).ok_or_else(refused)?, true)
            }
            true => (self.ask(&resource, sent, submission.old, Some(&self.user).filter(|_| self.impersonates))?, true),
            false => self.ask_for_controller(&resource, sent, submission.user)?,
        };
        match answer.message() {
            message if message.contains("cannot impersonate") => {
                self.attempt(|| Err(anyhow::anyhow!("--as is not allowed: {message}")))
            }
            message if message.contains("does not support dry run") => Err(message.to_owned()),
            _ if answer.code == 409 => Err("the object exists, and may not be read".into()),
            _ => Ok(DryRun {
                stand_in: (!is_own_user).then(|| self.user.clone()),
                outcome: if answer.is_success() { Ok(answer.body.clone()) } else { Err(refusal(&answer)?) },
                warnings: answer.warnings,
            }),
        }
    }
}

/// The JSON merge patch from `old` to `new`. A server-side apply would keep what another field manager set.
fn merge_patch(old: &Value, new: &Value) -> Value {
    if old.as_map().is_none() || new.as_map().is_none() {
        return new.clone();
    }
    let keys = old.entries().iter().chain(new.entries()).map(|(key, _)| key);
    let changed = keys.filter(|key| old[key.as_str()] != new[key.as_str()]);
    changed.map(|key| (key.clone(), merge_patch(&old[key.as_str()], &new[key.as_str()]))).collect::<Map>().into()
}

fn is_unauthorized(answer: &Answer) -> bool {
    answer.code == 403
        && ["cannot impersonate", "cannot create resource"].iter().any(|words| answer.message().contains(words))
}

/// The context's user, by SelfSubjectReview. Older servers lack that API, and get a placeholder.
fn own_identity(client: &Client) -> anyhow::Result<User> {
    let review = map! { "apiVersion" => "authentication.k8s.io/v1", "kind" => "SelfSubjectReview" };
    let path = "/apis/authentication.k8s.io/v1/selfsubjectreviews?dryRun=All";
    let answer = client.send(&Call { method: Method::POST, path, body: Some(&review), ..Call::default() })?;
    let info = &answer.body["status"]["userInfo"];
    Ok(User::new(info["username"].as_str().unwrap_or("the context's user"), &info["groups"].strs().collect::<Vec<_>>()))
}

/// The refusal, with the findings that `explain` reads from its message; `Err` for any other 429 or 5xx.
fn refusal(answer: &Answer) -> Result<Refusal, String> {
    let status = Status { code: answer.code, message: answer.message().into(), ..Status::from_value(&answer.body) };
    let explained =
        podfate_explain::explain(&status.message).explanations.into_iter().map(|explanation| explanation.finding);
    let mut findings: Vec<_> = explained.filter(|finding| finding.severity == Severity::Error).collect();
    // `explain` sends its reader on to `podfate check`, which is what runs now.
    for help in findings.iter_mut().filter_map(|finding| finding.help.as_mut()) {
        *help = help.lines().filter(|line| !line.contains("podfate check")).collect::<Vec<_>>().join("\n");
    }
    if findings.is_empty() {
        if answer.code == 429 || answer.code >= 500 {
            return Err(format!("the server fails with {}: {}", answer.code, status.message));
        }
        let id = if answer.code == 404 { Id::CrdMissing } else { Id::AdmissionPlugin };
        findings.push(Finding::error(id, format!("the server refuses: {}", status.message)).by("kube-apiserver"));
    }
    Ok(Refusal { status, findings })
}
