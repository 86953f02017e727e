//! `explain` on a long log, beside grep counting the same failures.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;

use anyhow::{Result, ensure};
use podfate_data::Value;

use super::Bench;

const FULL_SIZE: usize = 1_000_000_000;
/// One line in so many is a failure.
const RARITY: usize = 200;

const ROUTINE: [&str; 4] = [
    r#"I0611 04:17:52.330914       1 httplog.go:132] "HTTP" verb="GET" URI="/api/v1/namespaces/shop/pods/pod-#" latency="2.1ms" resp=200"#,
    r#"{"level":"info","ts":"2025-05-14T13:02:11Z","msg":"Reconciled","controller":"queue","namespace":"shop","name":"queue-#"}"#,
    r#"time="2025-05-14T13:02:11Z" level=warning msg="retrying after a conflict" error="the object has been modified" attempt=#"#,
    "2025-05-14T13:02:11.118Z INFO [worker-#] org.example.Orders: order # was priced in 14 ms, and is forwarded to billing",
];

const FAILURES: [&str; 3] = [
    r#"E0611 04:17:52.330914       1 replica_set.go:544] sync "shop/web" failed with pods "web-#" is forbidden: exceeded quota: compute, requested: requests.cpu=2, used: requests.cpu=15, limited: requests.cpu=16"#,
    r#"{"level":"error","ts":"2025-05-14T13:02:11Z","error":"Internal error occurred: failed calling webhook \"inject.example.org\": failed to call webhook: Post \"https://inject.mesh.svc:443/pods?timeout=10s\": context deadline exceeded","try":#}"#,
    r#"time="2025-05-14T13:02:11Z" level=error msg="pods \"job-#\" is forbidden: violates PodSecurity \"baseline:latest\": host namespaces (hostPID=true)""#,
];

pub fn run(bench: &Bench) -> Result<()> {
    let path = bench.folder.path().join("cluster.log");
    let mut log = BufWriter::new(File::create(&path)?);
    let (mut random, mut size) = (fastrand::Rng::with_seed(6), 0);
    while size < FULL_SIZE / 100 * bench.percent {
        let forms = if random.usize(..RARITY) == 0 { &FAILURES[..] } else { &ROUTINE[..] };
        let line = forms[random.usize(..forms.len())].replace('#', &random.u32(..).to_string());
        size += line.len() + 1;
        writeln!(log, "{line}")?;
    }
    log.flush()?;

    let (ours, report) = bench.repeated(Command::new(&bench.podfate).args(["explain", "-o", "json"]).arg(&path))?;
    let phrases = ["exceeded quota", "failed calling webhook", "violates PodSecurity"].map(|phrase| ["-e", phrase]);
    let (theirs, count) = bench.repeated(Command::new("grep").arg("-cF").args(phrases.as_flattened()).arg(&path))?;
    let report = Value::from_json(report)?;
    let counted: i64 = report["findings"].items().iter().map(|finding| finding["count"].int()).sum();
    ensure!(count.trim().parse() == Ok(counted), "podfate counts {counted} failures, and grep {count}");
    ensure!(report["findings"].items().len() == FAILURES.len(), "the failures were not folded: {report}");

    let megabytes = size as f64 * 1e-6;
    println!("{megabytes:.0} MB of log. Both count {counted} failures; grep is told their three phrases.\n");
    println!("| | time | MB/s | peak memory |\n|---|--:|--:|--:|");
    for (who, cost) in [("podfate explain", ours), ("grep -cF", theirs)] {
        let (rate, memory) = (megabytes / cost.time.as_secs_f64(), cost.peak_memory as f64 * 1024e-6);
        println!("| {who} | {:.2?} | {rate:.0} | {memory:.0} MB |", cost.time);
    }
    Ok(())
}
