//! What the kernel asks of a profile for an operation that is not simply one access.

use crate::{Access, Answer, Caller, Profile};

/// Something that a task does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// One that needs just this access. For a lock, that is a shared one.
    Plain(Access),
    /// It needs `w` as well as `k` (`apparmor_file_lock`, security/apparmor/lsm.c).
    ExclusiveLock,
    /// Setting its times, for which AppArmor has no hook.
    Utime,
    /// Setting an extended attribute, for which it has none either.
    Setxattr,
}

impl Operation {
    /// The operation with this name, or the access with this letter.
    pub fn named(text: &str) -> Option<Operation> {
        let letter = Access::ALL.into_iter().find(|access| text.chars().eq([access.letter()]));
        let others = [Operation::ExclusiveLock, Operation::Utime, Operation::Setxattr];
        let mut all = Access::ALL.map(Operation::Plain).into_iter().chain(others);
        letter.map(Operation::Plain).or_else(|| all.find(|operation| operation.name() == text))
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Operation::Plain(access) => access.name(),
            Operation::ExclusiveLock => "exclusive-lock",
            Operation::Utime => "utime",
            Operation::Setxattr => "setxattr",
        }
    }

    /// Whether the kernel lets `caller` do it to `path` under `profile`.
    pub fn decide(self, profile: &Profile, path: &str, caller: Caller) -> Answer {
        let ask = |access| profile.decide(path, access, caller);
        match self {
            Operation::Plain(access) => ask(access),
            Operation::ExclusiveLock => {
                Some(ask(Access::Write)).filter(|write| !write.allowed).unwrap_or(ask(Access::Lock))
            }
            Operation::Utime | Operation::Setxattr => Answer { allowed: true, rule: None },
        }
    }
}
