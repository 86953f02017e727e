//! `harness scheduling`: podfate beside the real scheduler and controllers, on seeded random clusters and workloads.

mod agreement;
mod marker;
mod play;
mod scenario;
mod watch;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Instant;

use anyhow::{Context, Result};
use podfate_data::{Value, Version, map};

use self::marker::Marker;
use self::play::{Outcome, Stage};
use self::scenario::{Family, Scenario};
use self::watch::Watch;
use crate::compare::Difference;
use crate::grammar::Grammar;
use crate::judge::Judge;
use crate::plane::{Plane, Scores};
use crate::progress::{is_bound, unscheduled};
use crate::suite::{Case, documents, stream};

/// The first version in which resource claims are stable.
const VERSION: Version = Version(34);
const CONTROLLERS: &[&str] = &[
    "deployment",
    "replicaset",
    "statefulset",
    "job",
    "resourcequota",
    "persistentvolume-binder",
    "resourceclaim-controller",
];
/// Scenarios under way at once. Most of them are waiting.
const AT_ONCE: usize = 64;
/// A new node makes the scheduler try every pending pod again. So the nodes of this many scenarios are stored first,
/// and removed once all of those are over.
const BATCH: usize = 200;

/// The scenarios to play.
#[derive(clap::Args, Default)]
pub struct Args {
    /// How many scenarios
    #[arg(long, default_value_t = 1000)]
    count: usize,
    /// The same seed gives the same scenarios, though the scheduler may break ties otherwise [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
    /// Only scenarios of these families
    #[arg(long, value_enum, value_delimiter = ',')]
    family: Vec<Family>,
    /// Only the scenarios with these numbers
    #[arg(long, value_name = "N", value_delimiter = ',')]
    case: Vec<usize>,
    /// Write each scenario that differs or is unknown into this folder, as files for `podfate check`
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
}

/// How some scenarios fared.
#[derive(Default, Debug)]
pub struct Tally {
    /// Those in which every pod found a node.
    pub ran: usize,
    /// Those that podfate foretold.
    pub agree: usize,
    /// Those of which podfate could not tell.
    pub unknown: usize,
    /// Those that podfate got wrong.
    pub differ: usize,
    /// Those in which the real cluster overran its own quota.
    pub void: usize,
    /// Those that could not be played to their end.
    pub failed: usize,
}

enum Judgement {
    Agrees,
    Unknown,
    Void,
    Differs(Difference),
}

impl Tally {
    fn add(&mut self, played: &Result<(bool, Judgement)>) {
        let Ok((ran, judgement)) = played else { return self.failed += 1 };
        self.ran += usize::from(*ran);
        match judgement {
            Judgement::Agrees => self.agree += 1,
            Judgement::Unknown => self.unknown += 1,
            Judgement::Void => self.void += 1,
            Judgement::Differs(_) => self.differ += 1,
        }
    }

    fn print(&self, title: &str) {
        let Tally { ran, agree, unknown, differ, void, failed } = self;
        let all = agree + unknown + differ + void + failed;
        println!("| {title} | {all} | {ran} | {agree} | {unknown} | {differ} | {void} | {failed} |");
    }
}

impl Args {
    /// So many scenarios of every family.
    pub fn seeded(seed: u64, count: usize) -> Args {
        Args { count, seed: Some(seed), ..Args::default() }
    }

    /// Fails if any scenario differs, or could not be played.
    pub fn run(self) -> Result<ExitCode> {
        let tally = self.tally()?;
        Ok(if tally.differ + tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Plays the scenarios, and prints those that do not agree and a table of all.
    pub fn tally(&self) -> Result<Tally> {
        let (seed, start) = (self.seed.unwrap_or_else(|| fastrand::u32(..).into()), Instant::now());
        let scenarios = self.scenarios(seed)?;
        println!("{VERSION}, seed {seed}");
        let plane = Plane::start(VERSION, &Plane::flags_for_speed())?;
        let (client, shared) = (plane.client(), documents(include_str!("shared.yaml"))?);
        shared.iter().try_for_each(|object| client.create(object).map(drop))?;
        plane.start_only(CONTROLLERS)?;
        plane.start_preempting_scheduler(Scores::Unlogged)?;
        let watch = Watch::start(client)?;
        let (mut all, mut by_family) = (Tally::default(), BTreeMap::<Family, Tally>::new());
        for (number, batch) in scenarios.chunks(BATCH).enumerate() {
            let stages = concurrently(batch, |scenario| (scenario, Stage::set(client, &watch, scenario)));
            let marker = Marker::new(client, &watch, &format!("marker-{number}"))?;
            marker.pass()?;
            let results = concurrently(stages, |(scenario, stage)| {
                let mut family = scenario.family;
                let judged = stage.and_then(|stage| stage.play(&marker)).and_then(|mut outcome| {
                    outcome.cluster.extend(shared.iter().cloned());
                    // A workload that does not run is not updated.
                    if family == Family::Rollouts && outcome.old.is_none() {
                        family = Family::Replicas;
                    }
                    self.judge(scenario, &outcome)
                });
                (family, judged.inspect_err(|error| println!("{} failed: {error:#}", scenario.name)))
            });
            for (family, played) in results {
                all.add(&played);
                by_family.entry(family).or_default().add(&played);
            }
            if (number + 1) * BATCH < scenarios.len() {
                println!("{} played, in {:.0?}", (number + 1) * BATCH, start.elapsed());
                for costly in ["api/v1/nodes", "api/v1/persistentvolumes", "apis/resource.k8s.io/v1/resourceslices"] {
                    client.delete(&format!("/{costly}"))?.success()?;
                }
            }
        }
        println!(
            "\n| | scenarios | all pods ran | agree | unknown | differ | void | failed |\n|---|--:|--:|--:|--:|--:|--:|--:|"
        );
        by_family.iter().for_each(|(family, tally)| tally.print(&format!("{family:?}").to_lowercase()));
        all.print("all");
        println!("\n{VERSION}, seed {seed}, in {:.0?}", start.elapsed());
        Ok(all)
    }

    fn scenarios(&self, seed: u64) -> Result<Vec<Scenario>> {
        let grammar = Grammar::parse(include_str!("scenarios.yaml"))?;
        let generate = |number| Scenario::generate(&grammar, seed, number);
        if !self.case.is_empty() {
            return self.case.iter().copied().map(generate).collect();
        }
        let is_wanted = |scenario: &Scenario| self.family.is_empty() || self.family.contains(&scenario.family);
        (0..).map(generate).filter(|scenario| scenario.as_ref().map_or(true, is_wanted)).take(self.count).collect()
    }

    /// Whether all pods ran, and how podfate did.
    fn judge(&self, scenario: &Scenario, real: &Outcome) -> Result<(bool, Judgement)> {
        let source = Judge::source(&stream(&real.cluster), VERSION, &[])?;
        let update = real.old.as_ref().map_or(Value::Null, |old| map! { "old" => old });
        let (result, _) = Judge::new(&source)?.check(&Case::new(&map! { "object" => &real.workload }), &update)?;
        let judgement = match result["verdict"].str() {
            _ if real.overran_quota => Judgement::Void,
            "unknown" => Judgement::Unknown,
            _ => agreement::difference(real, &result).map_or(Judgement::Agrees, Judgement::Differs),
        };
        let verdicts = agreement::verdicts(real);
        let heading = match &judgement {
            Judgement::Agrees => None,
            Judgement::Void => Some("is void, since the cluster overran its quota".to_owned()),
            Judgement::Unknown => Some(format!("is unknown, and really {}", verdicts.join(" or "))),
            Judgement::Differs(difference) => Some(format!("differs {difference}")),
        };
        if let Some(heading) = heading {
            let findings = result["findings"].items().iter().filter(|finding| finding["severity"] != "note");
            let said: String = findings.map(|finding| format!("\n    {:.300}", finding["message"].str())).collect();
            println!("{} ({:?}, {}) {heading}{said}", scenario.name, scenario.family, real.workload["kind"].str());
            self.save.iter().try_for_each(|folder| save(&folder.join(&scenario.name), real))?;
        }
        Ok((verdicts == ["passes"], judgement))
    }
}

/// Maps the items on threads of its own, in no order. The threads of rayon would start another item whenever podfate,
/// which uses it, waits.
fn concurrently<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let (items, (sender, results)) = (Mutex::new(Vec::from_iter(items).into_iter()), mpsc::channel());
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = |sender: mpsc::Sender<R>| std::iter::from_fn(next).try_for_each(|item| sender.send(work(item)).ok());
    std::thread::scope(|scope| {
        for sender in std::iter::repeat_n(sender, AT_ONCE) {
            scope.spawn(|| drain(sender));
        }
    });
    results.into_iter().collect()
}

fn save(folder: &Path, real: &Outcome) -> Result<()> {
    let fate = |pod: &Value| {
        let fate = if is_bound(pod) { pod["spec"]["nodeName"].str() } else { unscheduled(pod).unwrap_or_default() };
        format!("{}: {fate}\n", pod.name())
    };
    let evicted = real.victims.iter().map(|name| format!("{name}: evicted\n"));
    let files = [
        ("cluster.yaml", stream(&real.cluster)),
        ("workload.yaml", stream([&real.workload])),
        ("old.yaml", stream(&real.old)),
        ("outcome.txt", real.pods.iter().map(fate).chain(evicted).collect()),
    ];
    fs::create_dir_all(folder).with_context(|| format!("cannot write {}", folder.display()))?;
    Ok(files
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .try_for_each(|(name, text)| fs::write(folder.join(name), text))?)
}
