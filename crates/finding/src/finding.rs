//! Findings, in podfate's own words. They carry field paths; the reports resolve those to lines.

use podfate_data::{ObjectKey, Pointer, Text, Value};

use crate::id::Id;

/// How much a finding matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Severity {
    /// It stops the workload.
    Error,
    /// It may stop the workload, or hides something.
    Warning,
    /// It says what the verdict rests on.
    Note,
}

impl Severity {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}

/// A field of some object.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Place {
    /// The cluster's object that holds the field; `None` is the object being judged.
    pub object: Option<ObjectKey>,
    /// The field. It need not exist: a missing field is shown at its nearest ancestor.
    pub path: Pointer,
    /// The line inside that field's text, from 1, if it holds a program.
    pub line: Option<usize>,
    /// A few words to print under the field; may be empty.
    pub label: String,
}

impl Place {
    /// A field of the object being judged.
    pub fn field(path: impl Into<Pointer>, label: impl Into<String>) -> Place {
        Place { object: None, path: path.into(), line: None, label: label.into() }
    }

    /// A field of one of the cluster's objects.
    #[cold]
    pub fn of(object: &Value, path: impl Into<Pointer>, label: impl Into<String>) -> Place {
        Place { object: Some(ObjectKey::of(object)), ..Place::field(path, label) }
    }
}

/// An edit of one field.
#[derive(Clone, PartialEq, Debug)]
pub enum Remedy {
    /// Take the field or list item out.
    Remove,
    /// Give the field this name.
    Rename(Text),
    /// Give the field this value.
    Set(Value),
    /// Add this item to the list, which may be missing.
    Append(Value),
    /// Set a request or limit, of any amount, in the container at this place or else in every container.
    State {
        /// `requests` or `limits`.
        side: &'static str,
        /// The resource's name.
        resource: Text,
    },
}

/// How `--assume-pass` sets a finding aside.
#[derive(Clone, PartialEq, Debug)]
pub struct Waiver {
    /// The name that the flag takes.
    pub name: Text,
    /// What is then taken for true: `something lifts the scheduling gate quota`.
    pub statement: String,
}

/// One cause, at one place.
#[derive(Clone, PartialEq, Debug)]
pub struct Finding {
    /// What kind of thing it reports.
    pub id: Id,
    /// How much it matters.
    pub severity: Severity,
    /// Who acts. An admission stage may leave it empty, and the request driver fills in the stage's name.
    pub actor: Text,
    /// What happens: one sentence, lower case, with no full stop.
    pub message: String,
    /// What to do about it, in whole sentences.
    pub help: Option<String>,
    /// The field to look at first.
    pub place: Place,
    /// Other fields that take part, such as the label that selected a policy.
    pub related: Vec<Place>,
    /// The edit at `place` that fixes it, if one is known.
    pub remedy: Option<Remedy>,
    /// Whether it names something that could act on the workload and was not evaluated.
    pub is_gap: bool,
    /// The object that it assumes to exist, though the user did not give it. Unknown parts of the key are empty.
    pub assumes: Option<Box<ObjectKey>>,
    /// How `--assume-pass` sets it aside. A gap without a waiver is set aside by its actor's name.
    pub waiver: Option<Box<Waiver>>,
    /// Set by the driver: the webhook or policy that put the field there, when the user did not.
    pub introduced_by: Option<Text>,
    /// Set by the driver: it would be an error, but something earlier was not evaluated and could change that.
    pub likely: bool,
    /// Set by the driver: a real cluster stops at an earlier refusal, and reports this only once that is fixed.
    pub behind_refusal: bool,
}

impl Finding {
    /// A finding about the whole object being judged.
    pub fn new(severity: Severity, id: Id, message: impl Into<String>) -> Finding {
        Finding {
            id,
            severity,
            actor: Text::default(),
            message: message.into(),
            help: None,
            place: Place::default(),
            related: Vec::new(),
            remedy: None,
            is_gap: false,
            assumes: None,
            waiver: None,
            introduced_by: None,
            likely: false,
            behind_refusal: false,
        }
    }

    /// Something that stops the workload.
    #[cold]
    pub fn error(id: Id, message: impl Into<String>) -> Finding {
        Finding::new(Severity::Error, id, message)
    }

    /// Something that may stop the workload, or hides something.
    #[cold]
    pub fn warning(id: Id, message: impl Into<String>) -> Finding {
        Finding::new(Severity::Warning, id, message)
    }

    /// Something that the verdict rests on.
    pub fn note(id: Id, message: impl Into<String>) -> Finding {
        Finding::new(Severity::Note, id, message)
    }

    /// The warning for something that could act on the workload and was not evaluated. It makes the verdict `unknown`.
    #[cold]
    pub fn gap(id: Id, message: impl Into<String>) -> Finding {
        Finding { is_gap: true, ..Finding::warning(id, message) }
    }

    /// The note that an object which was not given is taken to exist.
    pub fn assumption(object: ObjectKey, statement: impl Into<String>) -> Finding {
        Finding { assumes: Some(Box::new(object)), ..Finding::note(Id::Assumed, statement) }
    }

    /// Lets `--assume-pass NAME` replace it with the note `statement`.
    #[must_use]
    pub fn waived_by(self, name: impl Into<Text>, statement: impl Into<String>) -> Finding {
        Finding { waiver: Some(Box::new(Waiver { name: name.into(), statement: statement.into() })), ..self }
    }

    /// Names who acts.
    #[must_use]
    pub fn by(self, actor: impl Into<Text>) -> Finding {
        Finding { actor: actor.into(), ..self }
    }

    /// Points at a field of the object being judged.
    #[must_use]
    pub fn at(self, path: impl Into<Pointer>, label: impl Into<String>) -> Finding {
        self.placed(Place::field(path, label))
    }

    /// Points at any place.
    #[must_use]
    pub fn placed(self, place: Place) -> Finding {
        Finding { place, ..self }
    }

    /// Adds a field that takes part.
    #[must_use]
    pub fn related(mut self, place: Place) -> Finding {
        self.related.push(place);
        self
    }

    /// Says what to do about it.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Finding {
        Finding { help: Some(help.into()), ..self }
    }

    /// Names the edit at its place that fixes it.
    #[must_use]
    pub fn cured_by(self, remedy: impl Into<Option<Remedy>>) -> Finding {
        Finding { remedy: remedy.into(), ..self }
    }

    /// Whether it stops the workload, or likely does.
    pub fn is_blocker(&self) -> bool {
        self.severity == Severity::Error || self.likely
    }

    /// Makes an error a warning.
    pub fn soften(&mut self) {
        self.severity = self.severity.max(Severity::Warning);
    }

    /// Removes its effect on the verdict, as for the pod of a suspended Job.
    pub fn disarm(&mut self) {
        (self.likely, self.is_gap) = (false, false);
        self.soften();
    }

    /// Turns an error into a `likely` warning, which makes the verdict unknown.
    pub fn doubt(&mut self) {
        self.likely |= self.severity == Severity::Error;
        self.soften();
    }

    /// The paths that lie in the object being judged.
    pub fn own_paths(&mut self) -> impl Iterator<Item = &mut Pointer> {
        let places = std::iter::once(&mut self.place).chain(&mut self.related);
        places.filter(|place| place.object.is_none()).map(|place| &mut place.path)
    }
}

/// Drops duplicates, which reinvocation and a workload's other pods produce.
pub fn drop_repeats(findings: &mut Vec<Finding>) {
    // A few findings are compared faster than they are copied and hashed.
    let has_twin = |(at, finding): (usize, &Finding)| findings[..at].iter().any(|it| it.message == finding.message);
    if findings.len() > 16 || findings.iter().enumerate().any(has_twin) {
        let mut seen = std::collections::HashSet::new();
        findings.retain(|finding| {
            seen.insert((finding.id, finding.actor.clone(), finding.message.clone(), finding.place.clone()))
        });
    }
}
