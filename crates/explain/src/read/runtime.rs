//! Pods and containers that containerd, CRI-O or runc cannot create.

use podfate_finding::Id;

use super::form::{Form, Quote};
use super::node::{KUBELET, RUNTIME};
use super::{Message, Reader, fallback, generic, kata, known, reader};
use crate::reading::{Milestone, Reading};

pub const FAILS: Form = Form::new(Id::SandboxFails, RUNTIME, "the node cannot create the pod or its container").causes(&[
    (
        "without user",
        "The pod has a runAsGroup and no runAsUser. Add the user, or move the group to the containers.",
    ),
    ("setgroups|setuid|setgid", "A user or group is out of range, as above 65535 with hostUsers: false. Use a lower one."),
    ("unable to find user|no users found", "The image's USER is not in its /etc/passwd. Set a numeric runAsUser."),
    ("fqdn", "With setHostnameAsFQDN, the whole name may have 64 characters. Shorten it."),
    ("file name too long", "The names of the namespace and the pod are too long together. Shorten the pod's."),
    ("bandwidth", "A bandwidth annotation is no quantity. Write it as 10M."),
    ("'level'", "The SELinux level is malformed. Write it as s0:c1,c2."),
    (
        "cpu.max|cfs_quota",
        "The kernel refuses the CPU limit: it has the suffix M for m, or exceeds the pod's. Correct it.",
    ),
    ("cgroupspath|slice:prefix:name", "The kubelet and the runtime use different cgroup drivers. Set both to systemd."),
    ("no space left|disk quota", "The node is out of disk, inodes or cgroups. Free them, or replace the node."),
    ("too many open files|temporarily unavailable", "The node is out of file handles or processes. Raise its limits."),
    ("cannot allocate memory", "The node, or the pod's limit, leaves too little memory to start."),
    (
        "is reserved for|name is reserved|deadline exceeded",
        "The runtime is too slow, most often from a busy disk, and the kubelet's next try meets the last. Check the node's load.",
    ),
    ("nvidia-container-runtime|nvidia-ctk|nvidia-cdi-hook", "NVIDIA's runtime or its hook fails. Run nvidia-smi on the node, and read the toolkit's log."),
("resolv.conf", "The kubelet's resolvConf names a file that the node lacks. Correct it."),
    ("", "The runtime's log on the node has the whole error. Read it."),
]);

const PROGRAM: Form = Form::new(Id::ProgramFails, RUNTIME, "a container's program cannot be started").causes(&[
    ("nvidia-smi", "NVIDIA's runtime puts that program into a container, and this one runs without it. Set runtimeClassName: nvidia."),
    (
        "exec format error",
        "The program is built for another architecture than the node's, or is a script without a #! line. Build it for \
         this one, or select nodes by kubernetes.io/arch.",
    ),
    (
        "chdir|cwd must|mkdir ",
        "The workingDir is not absolute, cannot be made, or is closed to the container's user. Correct it.",
    ),
    (
        "permission denied",
        "The file is not executable for the container's user. Give it the mode 0755, with defaultMode if it is in a volume.",
    ),
    (
        "executable file|: stat ",
        "The image has no such program, or a volume hides it. Correct the command, or use an image that has it.",
    ),
    (
        "no such file",
        "The file is there, but not its interpreter: a script has Windows line ends, or a binary needs another C library.",
    ),
    ("no command", "Neither the image nor the container names a command. Set one."),
]);

const ENVIRONMENT: Form =
    Form::new(Id::EnvironmentInvalid, RUNTIME, "a container's environment or arguments cannot be passed to it")
        .quoting(Quote::Match);

pub const READERS: &[Reader] = &[
    reader(
        &["executable file", "init: exec:", "process: exec:", "caused: exec:", "container process caused", "no command specified"],
        concat!(
            r#"(init|process|caused):? "*exec: "+(?P<program>[^"]*)"+: "#,
            r"(executable file not found in \$PATH|permission denied|stat [^:]*: (\w+ ){1,4}?(directory|denied)|is a directory)",
            r"|executable file `?\S+ not found in \$PATH|spec: no command specified",
        ),
        program,
    ),
    generic(
        &["exec format error", "exec user process caused", "chdir to cwd", "Cwd must be", "container init: mkdir", ".sh: no such file", ".sh: permission denied", "exec /usr/", "exec /bin/", "exec /app/", "exec /opt/"],
        concat!(
            r#"exec (/\S+|user process caused):? "?(exec format error|no such file or directory|permission denied)"#,
            r"|chdir to cwd \S+ set in config.json failed: \w+ \w+|Cwd must be an absolute path",
            r"|init: mkdir \S+ (read-only file system|not a directory|permission denied)",
        ),
        PROGRAM.quoting(Quote::Match),
    ),
    // The hook's command is left out, since it may hold a password.
    known(
        &["PostStartHook failed", "FailedPostStartHook", "PostStartHookError"],
        r"PostStartHook failed|\bFailedPostStartHook\b|\bPostStartHookError\b",
        Form::new(Id::ProgramFails, KUBELET, "a container's postStart hook fails, so the container is killed")
            .quoting(Quote::Match)
            .causes(&[("", "The hook runs beside the program, which may not be up yet. Have it wait, or read the kubelet's log.")]),
    ),
    // An old runc goes on to quote the value.
    known(
        &["t contain null", "contains nul byte", "invalid environment variable", "string field contains invalid", "argument list too long", "exec /usr/", "exec /bin/", "setenv: invalid"],
        concat!(
            r#"environment variable (\w+ )?can't contain null|invalid environment variable( "\w+":)?|setenv: invalid argument"#,
            r"|grpc: error while marshaling: string field contains invalid UTF-8",
            r"|exec (/\S+|user process caused:?) (argument list too long|invalid argument)",
        ),
        ENVIRONMENT,
    ),
    known(
        &["memory limit too low", "Minimum memory limit", "unable to set memory limit"],
        concat!(
            r"container init was OOM-killed \(memory limit too low\?\)|Minimum memory limit allowed is \w+",
            r"|unable to set memory limit to \d+",
        ),
        Form::new(Id::LimitTooLow, RUNTIME, "the memory limit is too small to start a container").quoting(Quote::Match),
    ),
    known(
        &["recursive read-only mode, but", "SupplementalGroupsPolicy=", "support user namespaces"],
        concat!(
            r"volume \S+ requested recursive read-only mode, but it is not supported|SupplementalGroupsPolicy=\w+ is not supported",
            "|(runtime|RuntimeClass handler \\S+) does not support user namespaces",
        ),
        Form::new(Id::NodeFeatureMissing, KUBELET, "the node's container runtime lacks a feature that the pod uses"),
    ),
    known(
        &["binary not installed", "fork/exec"],
        concat!(
            r"runtime {key} binary not installed",
            r#"|OCI runtime error \([^)]*\): (fork/exec \S+|exec: \S+)|(shim|sandbox): fork/exec \S+"#,
        ),
        Form::new(Id::RuntimeHandlerMissing, RUNTIME, "the program of the pod's runtime handler is not on the node")
            .causes(&[(
                "",
                "The runtime's configuration names a binary that is not installed there, or is gone since its installer \
                 was removed. Install it, or correct the handler.",
            )])
            .next("podfate node"),
    ),
    known(
        &["pod bandwidth annotations"],
        "reading pod bandwidth annotations",
        FAILS,
    ),
    known(
        &["Error: container "],
        r"Error: container {key} not found",
        ENVIRONMENT.causes(&[("", "A resourceFieldRef names the container {key}, which the pod lacks. Correct its containerName.")]),
    ),
    // The layers, from the innermost out. Each is read only if nothing inside it was.
    fallback(&["OCI runtime create failed", "OCI runtime start failed"], "OCI runtime (create|start) failed:", unexplained),
    kata::SHIM,
    fallback(
        &["create containerd task", "create containerd container", "failed to generate container", "container create failed"],
        r#"failed to create containerd (task|container):|failed to generate container "\w*" spec:|container create failed:"#,
        unexplained,
    ),
    fallback(
        &["create pod sandbox", "CreatePodSandbox for pod", "create sandbox for pod"],
        r#"[Ff]ailed (to )?create pod sandbox:|CreatePodSandbox for pod (\S+ )?failed"?:?( err=)?"#,
        |message| vec![FAILS.quoting(Quote::Rest).until(Milestone::Started).read(message)],
    ),
];

fn program(message: &Message) -> Vec<Reading> {
    // The same words come from `kubectl exec`, and from a probe.
    if message.lead().contains("OCI runtime exec") {
        return Vec::new();
    }
    let split = "The command and its arguments are one word. Make each an item of the list, or run them with sh -c.";
    let form = PROGRAM.quoting(Quote::Match);
    vec![match message.get("program").contains(char::is_whitespace) {
        true => form.causes(&[]).read(message).caused_by(split),
        false => form.read(message).sorted(message.get("program")),
    }]
}

fn unexplained(message: &Message) -> Vec<Reading> {
    let form = FAILS.quoting(Quote::Rest);
    // Any container that starts later shows that the sandbox came up, but nothing about another container.
    vec![if message.lead().contains("pod sandbox") { form.until(Milestone::Started) } else { form }.read(message)]
}
