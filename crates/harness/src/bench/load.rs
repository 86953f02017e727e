//! A load of requests over TLS. The client shares the servers' cores, so it does as little as it can.

use std::io::{BufRead, BufReader, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use podfate_data::Value;

use crate::served::Site;

pub(super) const CONNECTIONS: usize = 8;
/// Each connection is made anew after this many requests, and so meets a new certificate.
const REQUESTS_PER_CONNECTION: usize = 2000;

/// Whether an answer denies the request; `None` if it neither allows nor denies it.
pub(super) type Refuses = fn(&Value) -> Option<bool>;

/// The requests for one server, and how to read its answers.
pub(super) struct Load<'a> {
    site: &'a Site,
    requests: Vec<String>,
    refuses: Refuses,
}

/// One request's position among the bodies, its verdict, and its time.
pub(super) struct Sample {
    pub(super) index: usize,
    pub(super) refused: bool,
    pub(super) time: Duration,
}

impl<'a> Load<'a> {
    pub(super) fn new(site: &'a Site, path: &str, bodies: impl Iterator<Item = Value>, refuses: Refuses) -> Load<'a> {
        let head = format!("POST {path} HTTP/1.1\r\nhost: {}\r\ncontent-type: application/json", site.address);
        let request = |body: String| format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        Load { site, requests: bodies.map(|body| request(body.to_string())).collect(), refuses }
    }

    /// Sends the requests with these numbers, going round the bodies. Any that fails ends the benchmark.
    pub(super) fn send(&self, numbers: std::ops::Range<usize>) -> Result<Vec<Sample>> {
        let next = AtomicUsize::new(numbers.start);
        let converse = || -> Result<Vec<Sample>> {
            let (mut stream, mut samples) = (BufReader::new(self.site.connect()?), Vec::new());
            let own = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for number in own.take_while(|number| numbers.contains(number)) {
                let (index, start) = (number % self.requests.len(), Instant::now());
                stream.get_mut().write_all(self.requests[index].as_bytes())?;
                let answer = read_answer(&mut stream)?;
                let refused = (self.refuses)(&answer).with_context(|| format!("this is no verdict: {answer}"))?;
                samples.push(Sample { index, refused, time: start.elapsed() });
                if samples.len() % REQUESTS_PER_CONNECTION == 0 {
                    stream = BufReader::new(self.site.connect()?);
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
}

/// The JSON of an answer that must be a 200, and state its length.
fn read_answer(stream: &mut BufReader<impl Read>) -> Result<Value> {
    let mut head = String::with_capacity(256);
    while !head.ends_with("\r\n\r\n") {
        ensure!(stream.read_line(&mut head)? > 0, "the server hung up");
    }
    ensure!(head.starts_with("HTTP/1.1 200 "), "the server answers {head}");
    let mut headers = head.lines().filter_map(|line| line.split_once(": "));
    let (_, length) = headers.find(|(name, _)| name.eq_ignore_ascii_case("content-length")).context("no length")?;
    let mut body = vec![0; length.parse()?];
    stream.read_exact(&mut body)?;
    Ok(Value::from_json(body)?)
}
