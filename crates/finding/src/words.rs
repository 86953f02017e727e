//! Phrases that many findings share.

const MOST_NAMED: usize = 4;

/// How a help advises a dry run. The engine takes it out where the cluster is live already.
pub const ASK_LIVE: &str = "Ask the cluster with --live. ";
/// How a help asks for the cluster's objects. The engine takes it out likewise.
pub const GIVE_CLUSTER: &str = "Give the cluster with --cluster or --live. ";

/// The first few names, and how many more there are.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(MOST_NAMED).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(MOST_NAMED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `1 node`, `2 nodes`.
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
