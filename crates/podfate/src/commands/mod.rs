//! A module for each command. Only `cli` imports them, and none imports another.

pub(crate) mod apparmor;
pub(crate) mod check;
pub(crate) mod doctor;
pub(crate) mod explain;
pub(crate) mod fix;
pub(crate) mod node;
pub(crate) mod probe;
pub(crate) mod scan;
pub(crate) mod serve;
pub(crate) mod snapshot;
pub(crate) mod test;
pub(crate) mod why;
