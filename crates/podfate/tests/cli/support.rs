//! A folder to run podfate in, and objects to give it.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use podfate_data::Value;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub fn objects(text: &str) -> Vec<Value> {
    podfate_yaml::read(text).unwrap().into_iter().map(|document| document.value).collect()
}

/// A pod named `name` in flow style. `spec` and `container` are further fields, each ending in a comma.
pub fn pod(name: &str, spec: &str, container: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, spec: {{{spec} containers: [{{{container} name: app, image: i}}]}}}}\n"
    )
}

pub fn deployment(name: &str, replicas: u32, spec: &str) -> String {
    indoc::formatdoc! {"
        apiVersion: apps/v1
        kind: Deployment
        metadata: {{name: {name}}}
        spec:
          replicas: {replicas}
          selector: {{matchLabels: {{app: {name}}}}}
          template:
            metadata: {{labels: {{app: {name}}}}}
            spec: {spec}
    "}
}

pub fn enforcing(level: &str) -> String {
    format!(
        "{{apiVersion: v1, kind: Namespace, metadata: {{name: default, labels: {{pod-security.kubernetes.io/enforce: {level}}}}}}}\n"
    )
}

/// What a run printed.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(output: std::process::Output) -> Ran {
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    /// The exit code, and both outputs together.
    pub fn whole(self) -> (i32, String) {
        (self.code, self.out + &self.err)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(self.out.contains(text) || self.err.contains(text), "{text:?} is not in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Ran {
        assert!(!self.out.contains(text) && !self.err.contains(text), "{text:?} is in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        Value::from_json(&self.out).unwrap_or_else(|error| panic!("{error}:\n{}{}", self.out, self.err))
    }

    #[track_caller]
    pub fn result(&self) -> Value {
        self.json()["results"][0].clone()
    }
}

/// `severity id actor` of each finding in `holder` that is no note.
pub fn findings(holder: &Value) -> Vec<String> {
    let alerts = holder["findings"].items().iter().filter(|finding| finding["severity"] != "note");
    alerts.map(|finding| ["severity", "id", "actor"].map(|field| finding[field].str()).join(" ")).collect()
}

fn without_surroundings(command: &mut Command) -> &mut Command {
    let variables =
        ["KUBERNETES_SERVICE_HOST", "CLICOLOR_FORCE", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
    variables.into_iter().fold(command, Command::env_remove)
}

pub fn run_in(folder: &Path, arguments: &str, input: &[u8]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_podfate"));
    command.current_dir(folder).args(arguments.split_whitespace()).env("KUBECONFIG", folder.join("kubeconfig"));
    without_surroundings(&mut command);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input);
    Ran::of(child.wait_with_output().unwrap())
}

/// Runs a shell's command line, which may name `podfate`.
pub fn shell_in(folder: &Path, line: &str) -> Ran {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!(r#"podfate() {{ "$PODFATE" "$@"; }}; {line}"#)).current_dir(folder);
    shell.env("PODFATE", env!("CARGO_BIN_EXE_podfate")).env("KUBECONFIG", folder.join("kubeconfig"));
    Ran::of(without_surroundings(&mut shell).output().unwrap())
}

/// A temporary working folder.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Desk {
        let desk = Desk(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe("", arguments)
    }

    /// Runs a shell's command line, which must exit with `code` and say `words`. Returns all that it printed.
    #[track_caller]
    pub fn expect(&self, line: &str, code: i32, words: &str) -> String {
        shell_in(self.path(), line).exits(code).says(words).whole().1
    }

    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Ran {
        run_in(self.path(), arguments, input.as_ref())
    }
}

/// A configuration of the webhook `hook.example`, for everything. `kind` is `Mutating` or `Validating`.
pub fn configuration(kind: &str, fields: &str) -> String {
    indoc::formatdoc! {"
        apiVersion: admissionregistration.k8s.io/v1
        kind: {kind}WebhookConfiguration
        metadata: {{name: hooks}}
        webhooks:
        - name: hook.example
          admissionReviewVersions: [v1]
          sideEffects: None
          clientConfig: {{service: {{namespace: hooks, name: hook}}}}
          rules: [{{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [pods, secrets]}}]
          {fields}
    "}
}
