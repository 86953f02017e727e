//! What one message says.

use podfate_data::Pointer;
use podfate_finding::{Id, Severity};

/// A later event that shows a pod's failure to be over.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Milestone {
    Created,
    Scheduled,
    Started,
}

pub enum Sign {
    Trouble(Box<Reading>),
    /// The pod with this name, if the text gives it, got that far.
    Progress(Milestone, String),
}

impl Sign {
    /// Whether it names a cause, which a mangled message would not.
    pub fn is_specific(&self) -> bool {
        matches!(self, Sign::Trouble(reading) if !reading.is_vague && reading.id != Id::AdmissionPlugin)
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
    pub sort: &'static str,
    /// Pairs of key and text. Of details with the same key, only the first is kept.
    pub details: Vec<(String, String)>,
    /// The object that the message is about, such as `Job migrate`.
    pub subject: String,
    pub path: Pointer,
    /// What the message itself suggests. Without any, the page's causes are given.
    pub likely: Vec<String>,
    pub next: Option<String>,
    /// A mere symptom, which is left out when something else shows its cause.
    pub is_vague: bool,
    /// The event that resolves it, if that comes later in the input.
    pub until: Option<Milestone>,
}

impl Reading {
    pub fn new(id: Id, actor: &str, headline: impl Into<String>) -> Reading {
        Reading {
            id,
            severity: Severity::Error,
            actor: actor.into(),
            headline: headline.into(),
            sort: "",
            details: Vec::new(),
            subject: String::new(),
            path: Pointer::default(),
            likely: Vec::new(),
            next: None,
            is_vague: false,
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
        Reading { is_vague: true, ..self }
    }

    pub fn until(self, milestone: Milestone) -> Reading {
        Reading { until: Some(milestone), ..self }
    }
}
