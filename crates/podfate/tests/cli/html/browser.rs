//! Headless Chromium, driven by its DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use podfate_data::{Value, map};

use crate::support::Desk;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --no-proxy-server --hide-scrollbars --remote-debugging-pipe";
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Browser {
    process: Child,
    commands: ChildStdin,
    messages: Receiver<Value>,
    session: Value,
    sent: i64,
    /// What the browser has reported since the page was opened.
    events: Vec<Value>,
    desk: Desk,
}

impl Browser {
    /// Starts `$CHROMIUM`, or the `chromium` on the PATH. It can resolve no host.
    pub fn start() -> Browser {
        let desk = Desk::with(&[]);
        let is_root = desk.path().metadata().unwrap().uid() == 0;
        let mut process = Command::new("sh")
            // Chromium reads commands from descriptor 3, and answers on 4.
            .args(["-c", r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .args(FLAGS.split_whitespace())
            .arg("--host-resolver-rules=MAP * ~NOTFOUND")
            .arg(format!("--user-data-dir={}", desk.path().join("profile").display()))
            .args(is_root.then_some("--no-sandbox"))
            .arg("about:blank")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (commands, answers) = (process.stdin.take().unwrap(), process.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            for message in BufReader::new(answers).split(0).map_while(Result::ok) {
                _ = sender.send(Value::from_json(message).unwrap());
            }
        });
        let mut browser =
            Browser { process, commands, messages, session: Value::Null, sent: 0, events: Vec::new(), desk };
        let target = browser.call("Target.createTarget", map! { "url" => "about:blank" })["targetId"].clone();
        browser.session =
            browser.call("Target.attachToTarget", map! { "flatten" => true, "targetId" => target })["sessionId"]
                .clone();
        for domain in ["Page", "Log", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), Value::Null);
        }
        browser
    }

    fn next(&self) -> Value {
        self.messages.recv_timeout(PATIENCE).expect("Chromium must be on the PATH or in $CHROMIUM, and answer")
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let mut command = map! { "id" => self.sent, "method" => method };
        for (field, value) in [("params", &params), ("sessionId", &self.session)] {
            if !value.is_null() {
                command.set(field, value);
            }
        }
        _ = self.commands.write_all(format!("{command}\0").as_bytes());
        loop {
            let message = self.next();
            if message["id"].int() == self.sent {
                assert!(!message.has("error") && !message["result"].has("exceptionDetails"), "{command}: {message}");
                return message["result"].clone();
            }
            self.events.push(message);
        }
    }

    /// Opens `page` from a file, and waits until it has loaded.
    pub fn open(&mut self, page: &str) {
        let name = format!("{}.html", self.sent);
        self.desk.write(&name, page);
        self.events.clear();
        let url = format!("file://{}", self.desk.path().join(name).display());
        self.call("Page.navigate", map! { "url" => url });
        while self.events.iter().all(|event| event["method"] != "Page.loadEventFired") {
            self.events.push(self.next());
        }
    }

    /// Sets the screen's size, and `light` or `dark`.
    pub fn screen(&mut self, (width, height): (i64, i64), scheme: &str) {
        let metrics = map! { "deviceScaleFactor" => 1_i64, "height" => height, "mobile" => false, "width" => width };
        self.call("Emulation.setDeviceMetricsOverride", metrics);
        let features = vec![map! { "name" => "prefers-color-scheme", "value" => scheme }];
        self.call("Emulation.setEmulatedMedia", map! { "features" => features });
    }

    /// The value of an expression in the page.
    #[track_caller]
    pub fn ask(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", map! { "expression" => expression, "returnByValue" => true })["result"]["value"]
            .clone()
    }

    /// How many elements that match `selector` are displayed.
    #[track_caller]
    pub fn shown(&mut self, selector: &str) -> i64 {
        self.ask(&format!("[...document.querySelectorAll('{selector}')].filter(it => it.checkVisibility()).length"))
            .int()
    }

    /// Presses each key in turn. `\t` is Tab, and `\r` is Enter.
    pub fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            let text = key.to_string();
            let (name, code) = match key {
                '\t' => ("Tab", 9_i64),
                '\r' => ("Enter", 13),
                _ => (text.as_str(), 0),
            };
            let mut event = map! { "key" => name, "type" => "keyDown", "windowsVirtualKeyCode" => code };
            if key != '\t' {
                event.set("text", text.as_str());
            }
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// The page's errors, what its policy has refused, and its requests for anything but itself.
    pub fn complaints(&mut self) -> Vec<String> {
        self.ask("0");
        let is_bad = |event: &&Value| match event["method"].str() {
            "Network.requestWillBeSent" => event["params"]["type"] != "Document",
            method => matches!(method, "Log.entryAdded" | "Runtime.exceptionThrown"),
        };
        self.events.iter().filter(is_bad).map(Value::to_string).collect()
    }

    /// The screen, as a PNG file.
    pub fn picture(&mut self) -> Vec<u8> {
        BASE64_STANDARD.decode(self.call("Page.captureScreenshot", Value::Null)["data"].str()).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
