//! How time and memory grow with ten times the pods.

use anyhow::Result;

use super::measure::print_table;
use super::{Bench, ensure_same_verdicts, inputs};

pub fn run(bench: &Bench) -> Result<()> {
    let many = bench.pods(100_000)?;
    let few = &many[..many.len() / 10];
    let cluster = bench.write("cluster.yaml", &inputs::restricted_with_policies()?)?;
    let (small, refused_of_few) = bench.check(&bench.write("few.yaml", few)?, &cluster)?;
    let (large, refused_of_many) = bench.check(&bench.write("many.yaml", &many)?, &cluster)?;

    println!("Two runs with the text report, under restricted Pod Security and five CEL policies.");
    let refused_again = few.iter().filter_map(|pod| refused_of_many.get(pod.name())).cloned().collect();
    ensure_same_verdicts(&refused_of_few, &refused_again, few.len())?;
    print_table(&[("podfate check", few.len(), small), ("podfate check", many.len(), large)]);
    let memory = large.megabytes() / small.megabytes();
    println!("Ten times the pods take {:.1} times as long, in {memory:.1} times the memory.", large.times(&small));
    Ok(())
}
