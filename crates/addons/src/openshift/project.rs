//! The users, groups and SELinux level that OpenShift allocates to a namespace.

use podfate_cluster::{Cluster, NAMESPACE};
use podfate_data::go::Quoted;
use podfate_data::pod::containers;
use podfate_data::{Pointer, Text, Value};
use podfate_finding::Place;

pub(super) const UIDS: &str = "openshift.io/sa.scc.uid-range";
const GROUPS: &str = "openshift.io/sa.scc.supplemental-groups";
const LEVEL: &str = "openshift.io/sa.scc.mcs";

/// The first and the last id.
pub(crate) type Block = (i64, i64);

/// Where every project's block comes from (`UIDAllocatorRange`, in openshift/cluster-policy-controller).
const POOL: Block = (1_000_000_000, 1_999_999_999);
/// The pool's last block and level, which no real cluster gets to, so that no manifest names them.
const STAND_IN: (Block, &str) = ((1_999_990_000, 1_999_999_999), "s0:c1023,c1022");

#[derive(Clone)]
pub(crate) struct Project {
    pub(crate) uids: Block,
    /// The first of `supplemental_groups`.
    pub(crate) groups: Block,
    pub(super) supplemental_groups: Vec<Block>,
    /// Only the first of its groups.
    pub(super) fs_groups: Block,
    pub(super) level: Text,
    /// Whether these are the namespace's own, rather than stand-ins for those that it will get.
    pub(super) is_allocated: bool,
}

/// An annotation that cannot be used, so that the namespace takes no pod.
pub(crate) struct Unusable {
    pub(super) place: Box<Place>,
    pub(super) fact: String,
    /// The server's message.
    pub(super) words: String,
}

impl Project {
    /// The allocator passes over a namespace that has a range of uids, whatever else that lacks
    /// (`CreateProvidersFromConstraints`, sccmatching/matcher.go).
    pub(crate) fn of(cluster: &Cluster, name: &str) -> Result<Project, Unusable> {
        let namespace = cluster.get(&NAMESPACE, "", name).present().unwrap_or_default();
        let annotations = namespace.annotations();
        if !annotations.has(UIDS) {
            return Ok(Project::stand_in());
        }
        let unusable = |key: &str| {
            let (fact, words) = match annotations.get(key) {
                Some(text) => (format!("cannot be {text}"), format!("unable to parse annotation {key}")),
                None => ("is missing".into(), format!("unable to find annotation {key}")),
            };
            Unusable {
                place: Box::new(Place::of(&namespace, Pointer::new("/metadata/annotations").key(key), "")),
                fact: format!("the annotation {key} of Namespace {name} {fact}"),
                words: format!("error fetching namespace {}: {words}", Quoted(name)),
            }
        };
        let level = Some(annotations[LEVEL].text()).filter(|level| !level.is_empty()).ok_or_else(|| unusable(LEVEL))?;
        let uids = block(annotations[UIDS].str()).ok_or_else(|| unusable(UIDS))?;
        let supplemental_groups: Vec<_> = match annotations.get(GROUPS) {
            Some(blocks) => {
                blocks.str().split(',').map(block).collect::<Option<_>>().ok_or_else(|| unusable(GROUPS))?
            }
            None => vec![uids],
        };
        let groups = supplemental_groups.first().copied().unwrap_or(uids);
        Ok(Project { uids, groups, supplemental_groups, fs_groups: (groups.0, groups.0), level, is_allocated: true })
    }

    /// A project whose ranges hold none of a pod's fixed ids.
    pub(super) fn stand_in() -> Project {
        let (ids, level) = STAND_IN;
        Project { fs_groups: (ids.0, ids.0), ..Project::unallocated(ids, level) }
    }

    /// A project whose ranges hold every id of `pod` that any project could get.
    pub(super) fn kindest_to(pod: &Value) -> Project {
        let holders = [&pod["spec"]].into_iter().chain(containers(&pod["spec"]).map(|container| container.fields));
        let mut levels = holders.map(|holder| holder["securityContext"]["seLinuxOptions"]["level"].str());
        Project::unallocated(POOL, levels.find(|level| level.starts_with("s0:c")).unwrap_or(STAND_IN.1))
    }

    fn unallocated(ids: Block, level: &str) -> Project {
        let (supplemental_groups, level) = (vec![ids], level.into());
        Project { uids: ids, groups: ids, supplemental_groups, fs_groups: ids, level, is_allocated: false }
    }
}

/// `START/SIZE` or `START-END` (`ParseBlock`, pkg/security/uid in openshift/library-go).
fn block(text: &str) -> Option<Block> {
    let number = |text: &str| text.trim().parse::<u32>().ok().map(i64::from);
    let (start, rest) = text.split_once(['/', '-'])?;
    let (start, rest) = (number(start)?, number(rest.split(',').next()?)?);
    Some((start, if text.contains('/') { start + rest - 1 } else { rest }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_has_two_spellings() {
        assert_eq!([block("1000/10"), block("1000-1009")], [Some((1000, 1009)); 2]);
        assert_eq!(["", "7", "-1/5", "a/b", "4294967296/1"].map(block), [None; 5]);
    }
}
