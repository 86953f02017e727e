//! How time and memory grow with a repository whose objects are applied in order, and share quotas and nodes.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use podfate_data::{Value, map};

use super::Bench;
use super::measure::print_table_of;

const APPLICATION: &str = include_str!("data/application.yaml");
/// The objects in [`APPLICATION`].
const OBJECTS: usize = 10;
const NODES: usize = 500;
/// One application in so many has an account that is refused, and another a quota too small for both its workloads.
const FAULTY: usize = 20;

pub fn run(bench: &Bench) -> Result<()> {
    let few = (500 * bench.percent / 100).next_multiple_of(FAULTY);
    let cluster = bench.write("cluster.yaml", &Vec::from_iter((0..NODES).map(node)))?;
    println!("Applications of {OBJECTS} objects, a file each, on {NODES} nodes, with the text report.\n");
    let mut rows = Vec::new();
    for applications in [few, 10 * few] {
        let folder = write(bench, applications)?;
        // The account and its Deployment are refused either way, and the StatefulSet only beside the Deployment.
        for (name, flags, refused) in [("podfate check", None, 3), ("podfate check --each", Some("--each"), 2)] {
            let (cost, report) = bench.repeated(bench.check_command(&folder, &cluster).args(flags))?;
            let refused = refused * applications / FAULTY;
            let summary = format!("{refused} denied, {} pass", applications * OBJECTS - refused);
            ensure!(report.contains(&summary), "{name} does not say {summary}: {:?}", report.lines().last());
            rows.push((name, applications * OBJECTS, cost));
        }
    }
    print_table_of("objects", &rows);
    if let [(.., small), _, (.., large), _] = &rows[..] {
        let memory = large.megabytes() / small.megabytes();
        println!(
            "Ten times the objects take {:.1} times as long, in {memory:.1} times the memory.",
            large.times(small)
        );
    }
    Ok(())
}

fn write(bench: &Bench, applications: usize) -> Result<PathBuf> {
    let folder = bench.folder.path().join(format!("repository-{applications}"));
    fs::create_dir(&folder)?;
    for index in 0..applications {
        let text = APPLICATION
            .replace("NAME", &format!("app-{index}"))
            .replace("SIZE", &(64 + index % 256).to_string())
            .replace("LABEL", if index % FAULTY == 0 { "v1+build" } else { "v1" })
            .replace("QUOTA", if index % FAULTY == 1 { "300m" } else { "2" });
        fs::write(folder.join(format!("app-{index}.yaml")), text)?;
    }
    Ok(folder)
}

fn node(index: usize) -> Value {
    let name = format!("node-{index}");
    let metadata = map! { "name" => name.clone(), "labels" => map! { "kubernetes.io/hostname" => name } };
    let status = map! { "allocatable" => map! { "cpu" => "16", "memory" => "64Gi", "pods" => "110" } };
    map! { "apiVersion" => "v1", "kind" => "Node", "metadata" => metadata, "status" => status }
}
