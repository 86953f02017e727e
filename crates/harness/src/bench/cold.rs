//! One pod from a cold start, beside `kubectl create --dry-run=server` and a server that is already running.

use std::slice;

use anyhow::Result;
use podfate_data::Version;

use super::measure::{Cost, print_table};
use super::{Bench, Refused, ensure_same_verdicts, inputs, refused_in};
use crate::plane::Plane;

pub fn run(bench: &Bench) -> Result<()> {
    let (pods, cluster) = (bench.pods(100)?, inputs::restricted_with_policies()?);
    let plane = Plane::start(Version::DEFAULT, &[])?;
    plane.load(&cluster)?;
    let cluster = bench.write("cluster.yaml", &cluster)?;

    let (mut our_costs, mut ours) = (Vec::new(), Refused::new());
    let (mut their_costs, mut theirs) = (Vec::new(), Refused::new());
    for pod in &pods {
        let file = bench.write("pod.yaml", slice::from_ref(pod))?;
        let (cost, report) = bench.once(&bench.check_command(&file, &cluster))?;
        our_costs.push(cost);
        ours.extend(refused_in(&report));

        // The first run fills kubectl's cache of the server's API, and the median leaves it out.
        let mut kubectl = plane.command("kubectl");
        kubectl.args(["create", "--dry-run=server", "--cache-dir=kubectl-cache", "--filename"]).arg(&file);
        let (cost, printed) = bench.once(&kubectl)?;
        their_costs.push(cost);
        if !printed.contains("created (server dry run)") {
            theirs.insert(pod.name().to_owned());
        }
    }

    println!("One pod a run, under restricted Pod Security and five CEL policies; the median of {}.", pods.len());
    ensure_same_verdicts(&ours, &theirs, pods.len())?;
    let (ours, theirs) = (Cost::median(our_costs), Cost::median(their_costs));
    print_table(&[("podfate check", 1, ours), ("kubectl create --dry-run=server", 1, theirs)]);
    println!("podfate is {:.1} times as fast.", theirs.times(&ours));
    Ok(())
}
