//! `podfate serve` over TLS: beside an OPA server with the same Rego, and under a long load.

use std::ops::Range;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use podfate_data::{Value, map};

use super::load::{CONNECTIONS, Load, Sample};
use super::rego::{MODULE, gatekeeper_objects};
use super::{Bench, Refused, ensure_same_verdicts};
use crate::install;
use crate::served::{Running, Site, review};
use crate::suite::stream;

/// The two servers take turns, so that a slow spell of the machine meets both.
const TURNS: usize = 10;
const SOAK_ROUNDS: usize = 10;
/// How much the memory after the last round may exceed that after the second.
const GROWTH_ALLOWED: f64 = 1.15;

/// One of the two servers, and what it has answered.
struct Side<'a> {
    name: &'a str,
    server: Running,
    load: Load<'a>,
    samples: Vec<Sample>,
    time: Duration,
}

impl<'a> Side<'a> {
    fn new(name: &'a str, server: Running, load: Load<'a>) -> Side<'a> {
        Side { name, server, load, samples: Vec::new(), time: Duration::ZERO }
    }

    fn take_turn(&mut self, numbers: Range<usize>) -> Result<()> {
        let start = Instant::now();
        self.samples.extend(self.load.send(numbers)?);
        self.time += start.elapsed();
        Ok(())
    }

    /// Prints a row. Returns the rate, the peak memory and the refused pods.
    fn report(self) -> Result<(f64, f64, Refused)> {
        let Side { name, server, mut samples, time, .. } = self;
        let (rate, memory) = (samples.len() as f64 / time.as_secs_f64(), server.memory("VmHWM")?);
        samples.sort_by_key(|sample| sample.time);
        let [p50, p99] = [50, 99].map(|percent| samples[samples.len() * percent / 100].time);
        println!("| {name} | {} | {rate:.0} | {p50:.2?} | {p99:.2?} | {memory:.0} MB |", samples.len());
        Ok((rate, memory, refused(&samples)))
    }
}

fn reviews<'a>(site: &'a Site, pods: &[Value]) -> Load<'a> {
    let refuses = |answer: &Value| match answer["response"]["status"]["code"].int() {
        0 | 403 => answer["response"]["allowed"].as_bool().map(|allowed| !allowed),
        _ => None,
    };
    Load::new(site, "/validate?timeout=10s", pods.iter().map(|pod| review(pod, None)), refuses)
}

fn refused(samples: &[Sample]) -> Refused {
    samples.iter().filter(|sample| sample.refused).map(|sample| format!("pod-{}", sample.index)).collect()
}

fn start_podfate(bench: &Bench, site: &Site) -> Result<Running> {
    site.write("policies/house.yaml", &stream(&gatekeeper_objects()?))?;
    site.start(site.serve(&bench.podfate).arg("--policies=policies"))
}

fn start_opa<'a>(site: &'a Site, pods: &[Value]) -> Result<Side<'a>> {
    let objects = gatekeeper_objects()?;
    let parameters = &objects.last().context("no constraint")?["spec"]["parameters"];
    let input = |pod| map! { "review" => &review(pod, None)["request"], "parameters" => parameters };
    let refuses = |answer: &Value| answer.as_list().map(|violations| !violations.is_empty());
    let load = Load::new(site, "/v0/data/house/violation", pods.iter().map(input), refuses);
    site.write("house.rego", MODULE)?;
    let mut opa = Command::new(install::peers()?.join("opa"));
    opa.args(["run", "--server", "--skip-version-check", "--log-level=error", &format!("--addr={}", site.address)]);
    opa.args(["--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "house.rego"]);
    Ok(Side::new("opa run --server", site.start(&mut opa)?, load))
}

pub fn beside_opa(bench: &Bench) -> Result<()> {
    let (pods, site) = (bench.pods(50_000)?, Site::new()?);
    let mut ours = Side::new("podfate serve", start_podfate(bench, &site)?, reviews(&site, &pods));
    let site = Site::new()?;
    let mut theirs = start_opa(&site, &pods)?;
    for turn in 0..TURNS {
        let numbers = pods.len() * turn / TURNS..pods.len() * (turn + 1) / TURNS;
        ours.take_turn(numbers.clone())?;
        theirs.take_turn(numbers)?;
    }
    println!("Five Rego rules on distinct reviews, over {CONNECTIONS} TLS connections. The client shares the cores.");
    println!("OPA gets its cheapest route, and is spared the constraint's match, the AdmissionResponse and the log.\n");
    println!("| | reviews | reviews/s | p50 | p99 | peak memory |\n|---|--:|--:|--:|--:|--:|");
    let (ours, theirs) = (ours.report()?, theirs.report()?);
    println!();
    ensure_same_verdicts(&ours.2, &theirs.2, pods.len())?;
    println!("podfate answers {:.2} times as many, in {:.2} of the memory.", ours.0 / theirs.0, ours.1 / theirs.1);
    Ok(())
}

pub fn soak(bench: &Bench) -> Result<()> {
    let (pods, site) = (bench.pods(10_000)?, Site::new()?);
    let (server, load) = (start_podfate(bench, &site)?, reviews(&site, &pods));
    let (expected, round) = (refused(&load.send(0..pods.len())?), pods.len() * 10);
    let (mut memory, mut changes) = (Vec::new(), 0);
    for _ in 0..SOAK_ROUNDS {
        let samples = std::thread::scope(|scope| {
            let sending = scope.spawn(|| load.send(0..round));
            while !sending.is_finished() {
                changes += 1;
                replace_everything(&site, changes)?;
                std::thread::sleep(Duration::from_millis(250));
            }
            sending.join().map_err(|_| anyhow!("a client panicked"))?
        })?;
        let is_right = |sample: &Sample| sample.refused == expected.contains(&format!("pod-{}", sample.index));
        ensure!(samples.iter().all(is_right), "a verdict changed under load");
        memory.push(server.memory("VmRSS")?);
    }
    let log = server.log()?;
    let [reloads, rotations] = ["policies loaded", "certificate loaded"].map(|event| log.matches(event).count() - 1);
    ensure!(reloads > 0 && rotations > 0, "nothing was reloaded");
    println!("{} reviews with {reloads} reloads and {rotations} rotations, and no failure.", round * SOAK_ROUNDS);
    println!("Resident memory in MB after each tenth: {memory:.1?}");
    ensure!(memory[SOAK_ROUNDS - 1] <= memory[1] * GROWTH_ALLOWED, "memory is not flat");
    Ok(())
}

fn replace_everything(site: &Site, revision: usize) -> Result<()> {
    site.write("policies/house.yaml", &format!("# revision {revision}\n{}", stream(&gatekeeper_objects()?)))?;
    site.issue(3000).map(drop)
}
