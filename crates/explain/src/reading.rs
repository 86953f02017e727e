//! What one message says.

use podfate_data::Pointer;
use podfate_finding::{Id, Severity};

/// A later event that shows a pod's failure to be over.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Milestone {
    Created,
    Admitted,
    Provisioned,
    Scheduled,
    Pulled,
    Started,
}

/// How far a message is from the cause. A symptom is left out when something nearer accounts for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Distance {
    Cause,
    /// It tells only the kind of failure, as a pod's status does.
    Vague,
    /// A program ended with this code.
    Exit,
    /// A program was told to end, or killed.
    Signal,
    /// A container is restarted.
    Restart,
    /// A container is not ready.
    Unready,
    /// A Job has run out of tries.
    GaveUp,
    /// A tool has stopped waiting.
    Waited,
}

pub enum Sign {
    Trouble(Box<Reading>),
    /// The pod or image with this name, if the text gives it, got that far.
    Progress(Milestone, String),
}

impl Sign {
    /// Whether it names a cause, which a mangled message would not.
    pub fn is_specific(&self) -> bool {
        matches!(self, Sign::Trouble(reading) if reading.distance == Distance::Cause && reading.id != Id::AdmissionPlugin)
    }
}

/// Readings with the same id, severity, actor, headline and sort fold into one finding.
#[derive(Clone, Debug)]
pub struct Reading {
    pub id: Id,
    pub severity: Severity,
    pub actor: String,
    pub headline: String,
    /// Tells apart those that have one headline and different causes.
    pub sort: String,
    /// Set where all that is said of one pod makes one finding. The causes of the lowest rank come first.
    pub rank: Option<usize>,
    /// Pairs of key and text. Of details with the same key, only the first is kept.
    pub details: Vec<(String, String)>,
    /// The object that the message is about, such as `Job migrate`.
    pub subject: String,
    /// Which table of events it is in. That tells apart pods whose names the paste lacks.
    pub table: usize,
    pub path: Pointer,
    /// What the message itself suggests. Without any, the page's causes are given.
    pub likely: Vec<String>,
    pub next: Option<String>,
    pub distance: Distance,
    /// The event that resolves it, if that comes later in the input.
    pub until: Option<Milestone>,
    /// What that event has to name, if not the pod.
    pub awaited: Option<String>,
}

impl Reading {
    pub fn new(id: Id, actor: &str, headline: impl Into<String>) -> Reading {
        Reading {
            id,
            severity: Severity::Error,
            actor: actor.into(),
            headline: headline.into(),
            sort: String::new(),
            rank: None,
            table: 0,
            details: Vec::new(),
            subject: String::new(),
            path: Pointer::default(),
            likely: Vec::new(),
            next: None,
            distance: Distance::Cause,
            awaited: None,
            until: None,
        }
    }

    pub fn detail(self, text: impl Into<String>) -> Reading {
        let text = text.into();
        self.varying(text.clone(), text)
    }

    pub fn details(self, texts: impl IntoIterator<Item = impl Into<String>>) -> Reading {
        texts.into_iter().fold(self, Reading::detail)
    }

    /// A detail whose figures differ from one repeat to the next.
    pub fn varying(mut self, key: impl Into<String>, text: impl Into<String>) -> Reading {
        self.details.extend(Some((key.into(), text.into())).filter(|(_, text)| !text.is_empty()));
        self
    }

    pub fn at(self, path: Pointer) -> Reading {
        Reading { path, ..self }
    }

    pub fn likely(mut self, cause: impl Into<String>) -> Reading {
        self.likely.push(cause.into());
        self
    }

    /// Adds the cause of each `(phrase, cause)` row whose phrase is in `text`.
    pub fn likely_by(self, text: &str, rows: &[(&str, &str)]) -> Reading {
        rows.iter().filter(|(phrase, _)| text.contains(phrase)).fold(self, |reading, (_, cause)| reading.likely(*cause))
    }

    pub fn next(self, command: impl Into<String>) -> Reading {
        Reading { next: Some(command.into()), ..self }
    }

    pub fn warning(self) -> Reading {
        self.warning_if(true)
    }

    pub fn warning_if(self, is_harmless: bool) -> Reading {
        if is_harmless { Reading { severity: Severity::Warning, ..self } } else { self }
    }

    pub fn vague(self) -> Reading {
        self.at_distance(Distance::Vague)
    }

    pub fn at_distance(self, distance: Distance) -> Reading {
        Reading { distance, ..self }
    }

    /// Keeps it apart from readings that have another `sort`.
    pub fn sorted(mut self, sort: &str) -> Reading {
        self.sort.push_str(sort);
        self
    }

    /// Adds the cause, and keeps it apart from readings that have another.
    pub fn caused_by(self, cause: &str) -> Reading {
        self.sorted(cause).likely(cause)
    }

    pub fn per_pod(self, rank: usize) -> Reading {
        Reading { rank: Some(rank), ..self }
    }

    pub fn until(self, milestone: Milestone) -> Reading {
        Reading { until: Some(milestone), ..self }
    }
}
