//! A client's request, and the interface for dry runs on a real API server.

use podfate_cluster::{PodSet, User};
use podfate_data::{Resource, Text, Value};

use crate::stage::{Passed, Refusal};

/// What a client sends.
#[derive(Clone, Copy)]
pub struct Submission<'a> {
    /// The object, as written.
    pub object: &'a Value,
    /// The stored object, which makes this an update.
    pub old: Option<&'a Value>,
    /// Who sends it.
    pub user: &'a User,
    /// Whether RBAC is asked.
    pub authorize: bool,
    /// Whether something that was not evaluated may have changed the object before it was sent.
    pub uncertain: bool,
    /// Whether it is about an object that no real server holds, so that none can be asked.
    pub is_rehearsal: bool,
    /// The pods that its controller ends before it sends this one.
    pub after: &'a [PodSet],
    /// The objects that lead to it, from its owner upwards. The cluster need not hold them yet.
    pub owners: &'a [Value],
    /// What the workload's operator has created by then, as in [`PodSet::shared`]. The cluster need not hold it yet.
    pub shared: &'a [Value],
    /// What the earlier request about the same object passed, by validator.
    pub passed: &'a [(Text, Passed)],
}

impl<'a> Submission<'a> {
    /// `user` creates `object`.
    pub fn create(object: &'a Value, user: &'a User) -> Submission<'a> {
        Submission {
            object,
            old: None,
            user,
            authorize: true,
            uncertain: false,
            is_rehearsal: false,
            after: &[],
            owners: &[],
            shared: &[],
            passed: &[],
        }
    }
}

/// The way from the engine to a real API server.
pub trait LiveServer: Send + Sync {
    /// What it answers to a dry run of `object`; or why it cannot be asked.
    fn dry_run(&self, resource: &Resource, object: &Value, submission: &Submission) -> Result<DryRun, String>;
}

/// A server's answer.
pub struct DryRun {
    /// The object that it would store, or its refusal as read from its words.
    pub outcome: Result<Value, Refusal>,
    /// Its warnings.
    pub warnings: Vec<String>,
    /// Who sent it, if the submission's own user could not be impersonated.
    pub stand_in: Option<User>,
}
