//! `podfate serve` over TLS: beside an OPA server with the same Rego, and under a long load.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use podfate_data::{Value, map};

use super::rego::{MODULE, gatekeeper_objects};
use super::{Bench, Refused, ensure_same_verdicts};
use crate::install;
use crate::served::{Running, Site, review};
use crate::suite::stream;

const CONNECTIONS: usize = 8;
/// Each connection is made anew after this many requests, and so meets a new certificate.
const REQUESTS_PER_CONNECTION: usize = 2000;
const SOAK_ROUNDS: usize = 10;
/// How much the memory after the last round may exceed that after the second.
const GROWTH_ALLOWED: f64 = 1.15;

/// The requests for one server, and how it says no.
struct Load<'a> {
    site: &'a Site,
    path: &'a str,
    bodies: Vec<String>,
    refuses: fn(&Value) -> Option<bool>,
}

/// One request's position among the bodies, its verdict, and its time.
struct Sample {
    index: usize,
    refused: bool,
    time: Duration,
}

impl<'a> Load<'a> {
    fn for_podfate(site: &'a Site, pods: &[Value]) -> Load<'a> {
        let bodies = pods.iter().map(|pod| review(pod, None).to_string()).collect();
        let refuses = |answer: &Value| match answer["response"]["status"]["code"].int() {
            0 | 403 => answer["response"]["allowed"].as_bool().map(|allowed| !allowed),
            _ => None,
        };
        Load { site, path: "/validate?timeout=10s", bodies, refuses }
    }

    /// Sends `count` requests, going round the bodies. Any that fails ends the benchmark.
    fn send(&self, count: usize) -> Result<Vec<Sample>> {
        let next = AtomicUsize::new(0);
        let converse = || -> Result<Vec<Sample>> {
            let (mut caller, mut samples) = (self.site.caller(None)?, Vec::new());
            for number in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|n| *n < count) {
                let (index, start) = (number % self.bodies.len(), Instant::now());
                let answer = caller.ask(self.path, &self.bodies[index])?;
                let refused = (self.refuses)(&answer).with_context(|| format!("this is no verdict: {answer}"))?;
                samples.push(Sample { index, refused, time: start.elapsed() });
                if samples.len() % REQUESTS_PER_CONNECTION == 0 {
                    caller = self.site.caller(None)?;
                }
            }
            Ok(samples)
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..CONNECTIONS).map(|_| scope.spawn(converse)).collect();
            let joined = threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a client panicked"))?);
            Ok(joined.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }

    /// Sends each body once, and prints a row. Returns the rate, the peak memory and the refused pods.
    fn measure(&self, who: &str, server: &Running) -> Result<(f64, f64, Refused)> {
        let start = Instant::now();
        let mut samples = self.send(self.bodies.len())?;
        let (rate, memory) = (samples.len() as f64 / start.elapsed().as_secs_f64(), server.memory("VmHWM")?);
        samples.sort_by_key(|sample| sample.time);
        let [p50, p99] = [50, 99].map(|percent| samples[samples.len() * percent / 100].time);
        println!("| {who} | {} | {rate:.0} | {p50:.2?} | {p99:.2?} | {memory:.0} MB |", samples.len());
        Ok((rate, memory, refused(&samples)))
    }
}

fn refused(samples: &[Sample]) -> Refused {
    samples.iter().filter(|sample| sample.refused).map(|sample| format!("pod-{}", sample.index)).collect()
}

fn start_podfate(bench: &Bench, site: &Site) -> Result<Running> {
    site.write("policies/house.yaml", &stream(&gatekeeper_objects()?))?;
    site.start(site.serve(&bench.podfate).arg("--policies=policies"))
}

pub fn beside_opa(bench: &Bench) -> Result<()> {
    let (pods, site) = (bench.pods(50_000)?, Site::new()?);
    println!("Five Rego rules on distinct reviews, over {CONNECTIONS} TLS connections. The client shares the cores.");
    println!("OPA gets its cheapest route, and is spared the constraint's match, the AdmissionResponse and the log.\n");
    println!("| | reviews | reviews/s | p50 | p99 | peak memory |\n|---|--:|--:|--:|--:|--:|");
    let ours = Load::for_podfate(&site, &pods).measure("podfate serve", &start_podfate(bench, &site)?)?;

    let (site, objects) = (Site::new()?, gatekeeper_objects()?);
    let parameters = &objects.last().context("no constraint")?["spec"]["parameters"];
    let input = |pod| map! { "review" => &review(pod, None)["request"], "parameters" => parameters }.to_string();
    let refuses = |answer: &Value| answer.as_list().map(|violations| !violations.is_empty());
    let load =
        Load { site: &site, path: "/v0/data/house/violation", bodies: pods.iter().map(input).collect(), refuses };
    site.write("house.rego", MODULE)?;
    let mut opa = Command::new(install::peers()?.join("opa"));
    opa.args(["run", "--server", "--skip-version-check", "--log-level=error", &format!("--addr={}", site.address)]);
    opa.args(["--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "house.rego"]);
    let theirs = load.measure("opa run --server", &site.start(&mut opa)?)?;

    println!();
    ensure_same_verdicts(&ours.2, &theirs.2, pods.len())?;
    println!("podfate answers {:.1} times as many, in {:.2} of the memory.", ours.0 / theirs.0, ours.1 / theirs.1);
    Ok(())
}

pub fn soak(bench: &Bench) -> Result<()> {
    let (pods, site) = (bench.pods(10_000)?, Site::new()?);
    let (server, load) = (start_podfate(bench, &site)?, Load::for_podfate(&site, &pods));
    let (expected, round) = (refused(&load.send(pods.len())?), pods.len() * 10);
    let (mut memory, mut changes) = (Vec::new(), 0);
    for _ in 0..SOAK_ROUNDS {
        let samples = std::thread::scope(|scope| {
            let sending = scope.spawn(|| load.send(round));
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
