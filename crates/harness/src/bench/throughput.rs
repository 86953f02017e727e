//! Many pods from YAML, beside a loopback API server's dry runs at its best concurrency.

use std::time::{Duration, Instant};

use anyhow::Result;
use podfate_data::{Value, Version};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::measure::{Cost, print_table};
use super::{Bench, Refused, ensure_same_verdicts, inputs};
use crate::plane::{Client, Plane};
use crate::record::DRY_RUN;

const CONCURRENCIES: [usize; 6] = [1, 2, 4, 8, 16, 32];

pub fn pod_security(bench: &Bench) -> Result<()> {
    println!("Pods from YAML, under restricted Pod Security.");
    run(bench, &inputs::restricted()?)
}

pub fn policies(bench: &Bench) -> Result<()> {
    println!("Pods from YAML, under restricted Pod Security and five CEL policies.");
    run(bench, &inputs::restricted_with_policies()?)
}

fn run(bench: &Bench, cluster: &[Value]) -> Result<()> {
    let pods = bench.pods(10_000)?;
    // Before the server starts, so that neither side works while the other is measured.
    let (ours, we_refused) = bench.check(&bench.write("pods.yaml", &pods)?, &bench.write("cluster.yaml", cluster)?)?;

    let plane = Plane::start(Version::DEFAULT, &[])?;
    plane.load(cluster)?;
    let concurrency = best_concurrency(plane.client(), &pods[..pods.len() / 10])?;
    let (time, it_refused) = dry_runs(plane.client(), &pods, concurrency)?;
    let theirs = Cost { time, processor_time: None, peak_memory: plane.peak_memory()? };

    ensure_same_verdicts(&we_refused, &it_refused, pods.len())?;
    let server = format!("kube-apiserver {}, {concurrency} requests at once", Version::DEFAULT);
    print_table(&[("podfate check", pods.len(), ours), (&server, pods.len(), theirs)]);
    println!("podfate is {:.1} times as fast.", theirs.times(&ours));
    Ok(())
}

/// This also warms the server up.
fn best_concurrency(client: &Client, sample: &[Value]) -> Result<usize> {
    let mut best = (Duration::MAX, 1);
    for concurrency in CONCURRENCIES {
        best = best.min((dry_runs(client, sample, concurrency)?.0, concurrency));
    }
    Ok(best.1)
}

/// The API server is sent JSON over open connections, so its time includes no YAML parsing.
fn dry_runs(client: &Client, pods: &[Value], concurrency: usize) -> Result<(Duration, Refused)> {
    let path = format!("/api/v1/namespaces/shop/pods{DRY_RUN}");
    let bodies: Vec<_> = pods.iter().map(|pod| (pod.name(), pod.to_string())).collect();
    let name_if_refused = |(name, body): &(&str, String)| {
        let answer = client.send("POST", &path, "application/json", body);
        answer.map(|answer| (answer.code != 201).then(|| (*name).to_owned())).transpose()
    };
    let pool = ThreadPoolBuilder::new().num_threads(concurrency).build()?;
    let start = Instant::now();
    let refused =
        pool.install(|| bodies.par_iter().with_max_len(1).filter_map(name_if_refused).collect::<Result<_>>())?;
    Ok((start.elapsed(), refused))
}
