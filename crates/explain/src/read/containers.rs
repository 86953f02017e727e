//! Containers that have started: crashes, OOM kills, probes, and the bare statuses that `kubectl get pods` shows.

use podfate_finding::Id;

use super::form::{Causes, Form, Quote};
use super::node::{self, KUBELET};
use super::{Message, Reader, known, reader};
use crate::pattern::Pattern;
use crate::reading::{Distance, Reading};

/// How the last run ended, as `describe` shows it after a container's state.
static LAST_RUN: Pattern =
    Pattern::new(r"^ (Message:[^\n]* )?Last State: Terminated Reason: \w+ (?s:.*?)Exit Code: (?P<code>\d+)");
/// The same in a pod's status, where it comes before the state.
static LAST_STATE: Pattern =
    Pattern::new(r#"lastState\W+terminated\W+(containerID\S* \S+ \W?)?exitCode\W+(?P<code>\d+)"#);
static MEMORY_LIMIT: Pattern = Pattern::new(r"^(?s:.*?)Restart Count: \d+ Limits: (\S+: \S+ )*?memory: (?P<limit>\w+)");
static REPEATS: Pattern = Pattern::new(r"\(x\d\d+ over");
/// A probe's command may hold a password.
static COMMAND: Pattern = Pattern::new(r#"(command|cmd) (".*"|\[.*\])"#);

/// How far a container's description goes on after its state.
const DESCRIPTION: usize = 900;
const LOGS: &str = "kubectl logs POD --previous";

const PROBES: Causes = &[
    (
        ":15021|:15020/healthz",
        "This is the probe of Istio's proxy, which is not ready until istiod has sent its configuration. Read the log of istio-proxy.",
    ),
    (
        "connection refused",
        "Nothing listens on that port yet, or only on localhost. Check the port and the address; give a slow starter a \
         startupProbe with enough tries.",
    ),
    (
        "deadline exceeded|timeout|timed out",
        "The answer takes longer than timeoutSeconds, which is 1 by default. Raise it, and check the CPU limit.",
    ),
    ("statuscode: 404", "The program does not serve that path. Correct the probe."),
    ("statuscode: 401|statuscode: 403", "The path wants credentials. Probe one that does not."),
    ("statuscode: 5", "The program says that it is not well, or is still loading. Read its log."),
    ("http response to https|malformed http|statuscode: 400", "The probe's scheme is not the port's. Correct it."),
    (
        "executable file not found|no such file",
        "The image lacks the probe's program or file. Use an httpGet, or add it.",
    ),
];

pub const READERS: &[Reader] = &[
    reader(
        &[
            "ImagePullBackOff",
            "ErrImagePull",
            "ErrImageNeverPull",
            "InvalidImageName",
            "CreateContainerConfigError",
            "CreateContainerError",
            "RunContainerError",
            "ContainerCannotRun",
            "UnexpectedAdmissionError",
            "TopologyAffinityError",
            "SysctlForbidden",
            "OutOfnvidia",
            "OutOfmemory",
            "OutOfcpu",
            "OutOfpods",
"Init:Error",
"ContainerStatusUnknown",
// The search in a log leaves out a cue's first three bytes.
            "0/1 Evicted",
            "0/2 Evicted",
            "0/3 Evicted",
            "n: Evicted",
            "0/1 StartError",
            "n: StartError",
        ],
        concat!(
            r"\b(ImagePullBackOff|ErrImage(Never)?Pull|InvalidImageName|CreateContainer(Config)?Error|RunContainerError",
            r"|ContainerCannotRun|StartError|UnexpectedAdmissionError|TopologyAffinityError|SysctlForbidden|Evicted",
            r"|Init:Error|ContainerStatusUnknown|OutOf(cpu|memory|pods|nvidia\S+))\b",
        ),
        status,
    ),
    reader(
        &["CrashLoopBackOff", "restarting failed container"],
        r"\bCrashLoopBackOff\b|restarting failed container(={named}| {container} in pod {pod})?",
        restarted,
    ),
    reader(
        &["Exit Code:"],
        r"(?m)^\s*State: Terminated Reason: Error (Message:(?s:.{0,600}?))?Exit Code: (?P<code>\d+)",
        |message| vec![ended(message, message.get("code"))],
    ),
    reader(&["OOMKilled"], r#"\bOOMKilled\b(?P<flag>"?[:=]\s*false)?"#, killed),
    known(
        &["out of memory: Kill", "System OOM encountered"],
        r"(Memory cgroup o|O)ut of memory: Kill(ed)? process \d+ \([^)]*\)|System OOM encountered(, victim process: \w+)?",
        Form::new(Id::OomKilled, "kernel", "a process is killed for want of memory").quoting(Quote::Match).causes(&[
            ("cgroup", "Its container used more than its memory limit. Raise the limit, or use less."),
            ("", "The node itself ran out of memory. Give its pods requests that match their use, and limits."),
        ]),
    ),
    reader(
        &["ness probe failed", "Startup probe failed", "ness probe errored", "Startup probe errored", "probe, will be restarted"],
        r"(?P<kind>Liveness|Readiness|Startup) probe (failed|errored)[^:\n]*:?|Container \S+ failed (?P<fatal>liveness|startup) probe, will be restarted",
        probe,
    ),
    known(
        &["specified backoff limit", "longer than specified deadline", "BackoffLimitExceeded", "matching FailJob rule", "longer than the specified deadline"],
        concat!(
            r"Job has reached the specified backoff limit|job (\S+ )?failed: BackoffLimitExceeded",
            r"|(Job was active|Pod was active on the node) longer than (the )?specified deadline",
            r"|failed with exit code \d+ matching FailJob rule",
        ),
        Form::new(Id::JobFailed, "job-controller", "a Job has given up")
            .quoting(Quote::Match)
            .at_distance(Distance::GaveUp)
            .causes(&[
                ("deadline", "It ran, or waited for a node, for longer than activeDeadlineSeconds. Raise that, or see why it is slow."),
                ("failjob", "A pod ended in a way that its podFailurePolicy takes as final. Read that pod's log."),
            ]),
    ),
    known(
        &["appears to be a URI", "int() with base 10", "Atoi: parsing", "ParseInt: parsing", "For input string"],
        concat!(
            r"(?P<key>\w+_PORT) \S*tcp://\S+ appears to be a URI",
            r#"|(base 10: |Atoi: parsing |ParseInt: parsing |input string: )\W*tcp://[\d.:]+\W?"#,
        ),
        Form::new(Id::ServiceLinkClash, KUBELET, "a program reads a Service's variable as its own setting")
            .quoting(Quote::Match)
            .causes(&[(
                "",
                "A Service in the namespace is named after the program, so each pod gets NAME_PORT=tcp://…. Set \
                 enableServiceLinks: false, or rename the Service.",
            )]),
    ),
    known(
        &["insufficient shared memory", "out of shared memory", "shared memory segment /dev/shm", "failed to extend /dev/shm"],
        concat!(
            r"caused by insufficient shared memory|workers are out of shared memory",
            r"|Error while creating shared memory segment /dev/shm|failed to extend /dev/shm",
        ),
        Form::new(Id::SharedMemorySmall, "", "a program has too little room in /dev/shm").quoting(Quote::Match),
    ),
];

fn status(message: &Message) -> Vec<Reading> {
    let status = message.hit.whole();
    let said = format!("its status is {status}");
    let of = |id, headline: &str| Reading::new(id, KUBELET, headline).detail(&said);
    let reading = match status {
        "CreateContainerConfigError" => {
            node::config().detail(format!("likely a Secret, a ConfigMap or a key, since {said}"))
        }
        "ImagePullBackOff" | "ErrImagePull" | "ErrImageNeverPull" => {
            of(Id::ImagePullFails, "the node cannot pull an image")
        }
        "InvalidImageName" => of(Id::ImageNameInvalid, "the kubelet cannot parse an image's name"),
        "SysctlForbidden" => of(Id::SysctlForbidden, "the node's kubelet does not allow a sysctl of the pod"),
        "Evicted" => of(Id::Evicted, "the pod was evicted"),
        "ContainerStatusUnknown" => of(Id::Evicted, "the pod was evicted, or its node was restarted"),
        "Init:Error" => {
            return vec![
                of(Id::CrashLoop, "an init container fails")
                    .at_distance(Distance::Restart)
                    .next("kubectl logs POD -c INIT_CONTAINER"),
            ];
        }
        "OutOfcpu" | "OutOfmemory" | "OutOfpods" => {
            of(Id::NodeRejectsPod, "the node that the pod was given has no room")
        }
        "CreateContainerError" | "RunContainerError" | "ContainerCannotRun" | "StartError" => {
            of(Id::SandboxFails, "the node cannot create a container")
                .likely("The pod's events have the runtime's error.")
        }
        _ => of(Id::DeviceUnavailable, "the node cannot give the pod its devices"),
    };
    vec![reading.next("kubectl describe pod POD").vague()]
}

/// `container NAME`, if the message or the description around it gives the name.
fn container(message: &Message) -> Option<String> {
    let described = message.context.container(message.hit.span().start);
    let name = message.or("container", message.or("named", described));
    (!name.is_empty()).then(|| format!("container {name}"))
}

fn restarted(message: &Message) -> Vec<Reading> {
    let in_the_status =
        || LAST_STATE.all(message.behind(DESCRIPTION)).last().filter(|_| !message.get("named").is_empty());
    if let Some(run) = LAST_RUN.first(message.ahead(message.hit.span().end, DESCRIPTION)).or_else(in_the_status) {
        return vec![ended(message, run.get("code")).detail("it is in CrashLoopBackOff")];
    }
    let reading = Reading::new(Id::CrashLoop, KUBELET, "a container ends again and again, in CrashLoopBackOff");
    vec![reading.details(container(message)).at_distance(Distance::Restart).next(LOGS)]
}

fn ended(message: &Message, code: &str) -> Reading {
    let (distance, cause) = match code {
        "0" => (
            Distance::Signal,
            "The program ends without an error, and its pod restarts it. Keep it in the foreground, or use a Job.",
        ),
        "137" => (
            Distance::Signal,
            "It was killed: by a failed liveness probe, or for want of memory. Read the pod's events.",
        ),
        "143" => (Distance::Signal, "It was told to stop, as after a failed liveness probe. Read the pod's events."),
        "126" | "127" => {
            (Distance::Exit, "Its shell cannot find or run a command. Check the command against the image.")
        }
        "132" => (
            Distance::Exit,
            "The program uses an instruction that this node's processor lacks. Use another build, or other nodes.",
        ),
        "135" => (
            Distance::Exit,
            "A bus error, most often from a full /dev/shm. Mount an emptyDir with medium: Memory there.",
        ),
        "134" | "139" => (Distance::Exit, "The program crashed in native code. Read its log."),
        _ => (Distance::Exit, "The program itself fails. The log of its last run says why."),
    };
    let who = container(message).unwrap_or_else(|| "a container".into());
    Reading::new(Id::CrashLoop, KUBELET, format!("{who} ends with code {code}"))
        .at_distance(distance)
        .likely(cause)
        .next(LOGS)
}

fn killed(message: &Message) -> Vec<Reading> {
    let limit = MEMORY_LIMIT.first(message.ahead(message.hit.span().end, DESCRIPTION));
    let limit = limit.filter(|limit| !limit.whole().contains("Image:"));
    let limit = limit.map(|limit| format!(", whose memory limit is {}", limit.get("limit")));
    let reading = Reading::new(Id::OomKilled, "kernel", "a container is killed for want of memory (OOMKilled)");
    let reading = match (container(message), limit) {
        (None, None) => reading.vague(),
        (who, limit) => {
            let detail = who.unwrap_or_else(|| "the one".into()) + &limit.unwrap_or_default();
            reading.sorted(&detail).detail(detail)
        }
    };
    Vec::from_iter(message.get("flag").is_empty().then_some(reading))
}

fn probe(message: &Message) -> Vec<Reading> {
    let (kind, is_fatal) = (message.or("kind", message.get("fatal")), !message.get("fatal").is_empty());
    let kind = kind.to_ascii_lowercase();
    let (headline, distance) = match kind.as_str() {
        "readiness" => ("a container fails its readiness probe, so its pod gets no traffic", Distance::Unready),
        "startup" => ("a container fails its startup probe", Distance::Cause),
        _ => ("a container fails its liveness probe", Distance::Cause),
    };
    let form = Form::new(Id::ProbeFails, KUBELET, headline).at_distance(distance).causes(PROBES);
    let reading = match is_fatal {
        true => form.quoting(Quote::Match).read(message),
        false => form.read_as(message, &COMMAND.replace(&message.rest(), "the command")),
    };
    // Most pods fail a few probes while they start.
    let is_passing = kind != "liveness" && message.lead().contains("Unhealthy") && !REPEATS.is_in(message.lead());
    let is_harmless = !is_fatal && message.context.is_ready().unwrap_or(is_passing);
    vec![reading.warning_if(is_harmless).per_pod(usize::from(is_fatal))]
}
