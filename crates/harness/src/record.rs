//! `harness record`: what real control planes answer to a suite's cases.

mod scheduling;

use std::fmt;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use podfate_data::{Pointer, Text, Value, Version, map};

use crate::hooks::Stage;
use crate::plane::{Answer, Client, Plane};
use crate::suite::{Case, Mode, Suite, documents};

pub(crate) const DRY_RUN: &str = "?fieldValidation=Strict&dryRun=All";
const FOR_REAL: &str = "?fieldValidation=Strict";
/// Long enough for a CronJob that runs every minute.
const PATIENCE_WITH_CONTROLLERS: Duration = Duration::from_secs(90);

/// The suites to record.
#[derive(clap::Args)]
pub struct Args {
    /// Folders, or names under tests/suites
    #[arg(value_name = "SUITE", required = true)]
    suites: Vec<PathBuf>,
    /// Only this version, instead of those that the suite lists
    #[arg(long)]
    version: Option<Version>,
}

impl Args {
    /// Replaces the suites' recordings.
    pub fn run(self) -> Result<ExitCode> {
        for suite in self.suites.iter().map(|name| Suite::open(name)).collect::<Result<Vec<_>>>()? {
            for version in self.version.map_or_else(|| suite.versions.clone(), |only| vec![only]) {
                let cases = suite.cases(version)?;
                let rows = answers(&suite, version, &cases).with_context(|| format!("{} {version}", suite.name))?;
                suite.write_recording(version, &rows)?;
                let is_refused =
                    |row: &&Value| row.has("status") || row["pod"].has("status") || row.has("intermediate");
                let refused = rows.iter().filter(is_refused).count();
                println!("{} {version}: {} recorded, {refused} refused", suite.name, rows.len());
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// What a fresh control plane with the suite's cluster answers to `cases`, as the rows of a recording.
pub fn answers(suite: &Suite, version: Version, cases: &[Case]) -> Result<Vec<Value>> {
    let stage = Stage::set(suite, 0)?;
    let cluster = documents(&stage.cluster).context("cannot read cluster.yaml")?;
    let plane = Plane::start(version, &suite.server_flags())?;
    plane.load(&cluster)?;
    match suite.mode {
        Mode::Request => {
            let mut rows = requests(plane.client(), cases)?;
            if suite.updates_pods() {
                add_later_updates(plane.client(), cases, &mut rows)?;
            }
            Ok(rows)
        }
        Mode::Node => bail!("`cargo harness node` records this mode"),
        Mode::Queue => bail!("this mode needs {} beside the control plane", suite.setting("recorded-with").str()),
        Mode::Workload => workloads(&plane, cases),
        Mode::Schedule => scheduling::placements(&plane, cases),
        Mode::Devices => scheduling::devices(&plane, cases),
        Mode::Preempt => scheduling::preemptions(&plane, cases),
        Mode::Rollout => scheduling::rollouts(&plane, cases),
    }
}

/// The answer to a case as a dry run. The case of an update has none if its object cannot be stored first.
pub fn request(client: &Client, case: &Case) -> Result<Option<Value>> {
    if case.update.is_null() {
        return create(client, case, DRY_RUN).map(Some);
    }
    let Some(old) = create(client, case, FOR_REAL)?.remove("object") else { return Ok(None) };
    let answer = edited(&old, &case.update).and_then(|new| {
        let answer = client.impersonating(&case.identity).put(&(client.path(&old)? + DRY_RUN), &new)?;
        Ok((row(case, answer), new))
    });
    delete(client, &old)?;
    let (mut row, new) = answer?;
    row.set("old", old);
    row.set("new", new);
    Ok(Some(row))
}

fn requests(client: &Client, cases: &[Case]) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    for case in cases {
        match request(client, case).with_context(|| case.name.clone())? {
            Some(row) => rows.push(row),
            None => {
                let refusal = create(client, case, DRY_RUN)?;
                println!("  {}: left out, nothing to update: {}", case.name, refusal["status"]["message"].str());
            }
        }
    }
    Ok(rows)
}

/// Gives the row of each admitted new pod, as `laterUpdate`, the answer to an update that only adds an annotation. If
/// that is refused, the pod is `frozen`.
fn add_later_updates(client: &Client, cases: &[Case], rows: &mut [Value]) -> Result<()> {
    for row in rows.iter_mut().filter(|row| row["object"]["kind"] == "Pod" && !row.has("old")) {
        let case = cases.iter().find(|case| row["name"] == case.name.as_str()).context("a row without a case")?;
        let update = map! { "/metadata/annotations/example.org~1touched" => "true" };
        if let Some(answer) = request(client, &Case { update, ..case.clone() })? {
            row.set("laterUpdate", map! { "code" => &answer["code"], "status" => &answer["status"] });
        }
    }
    Ok(())
}

fn workloads(plane: &Plane, cases: &[Case]) -> Result<Vec<Value>> {
    plane.start_controllers()?;
    let mut rows = cases.iter().map(|case| create(plane.client(), case, FOR_REAL)).collect::<Result<Vec<_>>>()?;
    let is_waiting = |row: &Value| row.has("object") && !row.has("pod") && !row.has("intermediate");
    let (start, mut events_seen) = (Instant::now(), 0);
    while rows.iter().any(is_waiting) && start.elapsed() < PATIENCE_WITH_CONTROLLERS {
        sleep(Duration::from_millis(500));
        for line in plane.log("audit")?.lines().skip(events_seen) {
            note_first_pod(&mut rows, &Value::from_json(line)?);
            events_seen += 1;
        }
    }
    ensure!(events_seen > 0 || !rows.iter().any(is_waiting), "the controllers asked for no pod at all");
    for row in &mut rows {
        if is_waiting(row) {
            println!("  {}: no pod was asked for", row["name"].str());
        }
        row.set_default("pod", Value::Null);
    }
    Ok(rows)
}

/// A pod belongs to the workload with the longest name that its own starts with. So does the ReplicaSet or Job in
/// between, which is noted only if it is refused.
fn note_first_pod(rows: &mut [Value], event: &Value) {
    let metadata = &event["requestObject"]["metadata"];
    let name = metadata.get("generateName").unwrap_or(&metadata["name"]).str();
    let owns = |workload: &Value| name.strip_prefix(workload.name()).is_some_and(|rest| rest.starts_with('-'));
    let candidates = rows.iter_mut().filter(|row| row.get("object").is_some_and(owns));
    if let Some(row) = candidates.max_by_key(|row| row["object"].name().len()) {
        let mut answer = outcome(event["responseStatus"]["code"].int(), event["responseObject"].clone());
        answer.set("user", &event["user"]["username"]);
        if !matches!(event["objectRef"]["resource"].str(), "replicasets" | "jobs") {
            row.set_default("pod", answer);
        } else if answer.has("status") && answer["status"]["reason"] != "AlreadyExists" {
            row.set_default("intermediate", answer);
        }
    }
}

fn create(client: &Client, case: &Case, query: &str) -> Result<Value> {
    let path = client.collection(&case.object)? + query;
    Ok(row(case, client.impersonating(&case.identity).post(&path, &case.object)?))
}

fn delete(client: &Client, object: &Value) -> Result<()> {
    client.delete(&(client.path(object)? + "?gracePeriodSeconds=0")).map(drop)
}

fn row(case: &Case, answer: Answer) -> Value {
    let mut row = outcome(answer.code.into(), answer.body);
    row.set("name", case.name.as_str());
    row.set("warnings", Value::from_iter(answer.warnings));
    row
}

fn outcome(code: i64, mut body: Value) -> Value {
    if code >= 300 {
        return map! { "code" => code, "status" => body };
    }
    body.entry("metadata").remove("managedFields");
    map! { "code" => code, "object" => body }
}

/// The context of the error when an edit names a place that the object lacks.
#[derive(Debug)]
pub struct UnfitEdit(Text);

impl fmt::Display for UnfitEdit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "cannot edit {}", self.0)
    }
}

/// Sets each JSON pointer to its value, in the pointers' sort order. Null removes, and a last token `-` appends.
pub fn edited(object: &Value, edits: &Value) -> Result<Value> {
    let mut object = object.clone();
    for (pointer, value) in edits.entries() {
        edit(&mut object, &Pointer::new(pointer.as_str()), value).with_context(|| UnfitEdit(pointer.clone()))?;
    }
    Ok(object)
}

fn edit(mut node: &mut Value, pointer: &Pointer, value: &Value) -> Result<()> {
    let mut tokens = pointer.tokens();
    let last = tokens.next_back().context("it names no field")?;
    for token in tokens {
        node = match node {
            Value::List(_) => node.items_mut().get_mut(token.parse::<usize>()?).context("no such item")?,
            _ => node.entry(&token),
        };
    }
    if last == "-" {
        node.push(value);
    } else if let Some(items) = node.as_list() {
        match last.parse::<usize>()? {
            index if index >= items.len() => bail!("no such item"),
            index if value.is_null() => drop(node.make_list().remove(index)),
            index => node.make_list()[index] = value.clone(),
        }
    } else if value.is_null() {
        node.remove(&last).context("no such field")?;
    } else {
        node.set(&last, value);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Value {
        Value::from_json(text).unwrap()
    }

    #[test]
    fn edits_set_remove_and_append() {
        let object = json(r#"{"a":[1,2],"b":{"c":1},"l":[{"x":1}]}"#);
        let edits = json(r#"{"/a/0":null,"/b/c":null,"/l/-":2,"/l/0/x":3,"/new/k~1y":4}"#);
        assert_eq!(edited(&object, &edits).unwrap(), json(r#"{"a":[2],"b":{},"l":[{"x":3},2],"new":{"k/y":4}}"#));
        assert!(edited(&object, &json(r#"{"/a/2":1}"#)).is_err());
        assert!(edited(&object, &json(r#"{"/gone":null}"#)).is_err());
    }

    #[test]
    fn only_the_first_pod_counts_and_goes_to_the_longest_name() {
        let mut rows =
            ["web", "web-db", "we"].map(|name| map! { "object" => map! { "metadata" => map! { "name" => name } } });
        for code in [403, 201] {
            let pod = map! { "metadata" => map! { "generateName" => "web-db-5d4f-" } };
            note_first_pod(&mut rows, &map! { "requestObject" => pod, "responseStatus" => map! { "code" => code } });
        }
        assert_eq!(rows.map(|row| row["pod"]["code"].int()), [0, 403, 0]);
    }
}
