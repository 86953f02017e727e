//! What a paste says far from a message: whose description it is in, and whether that pod is ready.

use std::cell::OnceCell;

use crate::pattern::Pattern;

/// The start of an object's description, or any command, which ends the one before.
static HEADING: Pattern = Pattern::new(concat!(
    r"(?m)^Name: {name} (Namespace: \S+ (?P<pod>Priority|Node:|Service Account|Status:))?",
    r"|describe (-n \S+ )?(pods?|po)(/| )(-n \S+ )?(?P<asked>[a-z0-9][a-z0-9.-]*)|^\S*[$#%] (kubectl|k|oc|helm)\b",
));
static OF_A_DESCRIPTION: Pattern = Pattern::new(r"^\s*((Warning|Normal) \w+ |(Reason|Message|Status):)");
static CONTAINER: Pattern = Pattern::new(r"(?m)^\s*(?P<name>[a-z0-9-]+): (Container ID|Image):|^(Events|Conditions):");
static TABLE: Pattern = Pattern::new(r"(?m)^\s*Events:");
static READINESS: Pattern = Pattern::new(r"\bReady:? (?P<ready>True|False)|\s(?P<up>\d+)/(?P<of>\d+) Running\b");

/// Each part is searched for when it is first wanted.
pub struct Context<'a> {
    text: &'a str,
    pods: OnceCell<Vec<(usize, &'a str)>>,
    containers: OnceCell<Vec<(usize, &'a str)>>,
    tables: OnceCell<Vec<usize>>,
    is_ready: OnceCell<Option<bool>>,
}

impl<'a> Context<'a> {
    pub fn new(text: &'a str) -> Context<'a> {
        let (pods, containers, tables, is_ready) = Default::default();
        Context { text, pods, containers, tables, is_ready }
    }

    /// The pod whose description holds the `record` that reaches up to `offset`, or nothing.
    pub fn pod(&self, offset: usize, record: &str) -> &'a str {
        if !OF_A_DESCRIPTION.is_in(record) {
            return "";
        }
        let pods = self.pods.get_or_init(|| {
            let headings = HEADING.all(self.text);
            headings
                .map(|it| (it.span().start, it.get(if it.get("pod").is_empty() { "asked" } else { "name" })))
                .collect()
        });
        last_before(pods, offset)
    }

    /// The container whose description holds this place, or nothing.
    pub fn container(&self, offset: usize) -> &'a str {
        let all = || CONTAINER.all(self.text).map(|heading| (heading.span().start, heading.get("name"))).collect();
        last_before(self.containers.get_or_init(all), offset)
    }

    /// How many tables of events start before this place.
    pub fn table(&self, offset: usize) -> usize {
        let tables = self.tables.get_or_init(|| TABLE.all(self.text).map(|heading| heading.span().start).collect());
        tables.partition_point(|start| *start < offset)
    }

    /// Whether all that the paste shows is ready; `None` if it does not say.
    pub fn is_ready(&self) -> Option<bool> {
        *self.is_ready.get_or_init(|| {
            READINESS.all(self.text).map(|it| it.get("ready") != "False" && it.get("up") == it.get("of")).min()
        })
    }
}

fn last_before<'a>(headings: &[(usize, &'a str)], offset: usize) -> &'a str {
    let before = headings.partition_point(|(start, _)| *start <= offset);
    before.checked_sub(1).and_then(|last| headings.get(last)).map_or("", |(_, name)| *name)
}
