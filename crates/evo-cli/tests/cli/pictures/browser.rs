//! Headless Chromium, driven through a pipe, with no way to the network.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// What lies outside the screen, and lettering that lies outside its picture.
const OVERFLOWS: &str = r#"(() => {
    const page = document.documentElement;
    const found = page.scrollWidth > page.clientWidth ? [`a page of ${page.scrollWidth} px`] : [];
    for (const text of document.querySelectorAll("svg text")) {
        const [inner, outer] = [text, text.closest("svg[role]")].map(e => e.getBoundingClientRect());
        const sides = [outer.left - inner.left, inner.right - outer.right, outer.top - inner.top,
            inner.bottom - outer.bottom];
        if (Math.max(...sides) > 1) found.push(text.textContent);
    }
    return found;
})()"#;

#[derive(Debug, Default, PartialEq)]
pub struct Faults {
    pub errors: Vec<String>,
    pub requests: Vec<String>,
    pub overflows: Vec<String>,
}

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    events: Vec<Value>,
    profile: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let profile = TempDir::new().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        // Chromium listens on descriptor 3 and answers on 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null"#, "sh"])
            .args(["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic"])
            .args(["--no-first-run", "--disable-background-networking", "--disable-sync"])
            .args(["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"])
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .args(is_root.then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(std::fs::File::create(profile.path().join("errors")).unwrap())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, session: None, events: Vec::new(), profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].clone());
        for domain in ["Page", "Network", "Log", "Runtime"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    /// Opens a file on a screen of this width.
    pub fn inspect(&mut self, file: &Path, width: u32) -> Faults {
        let screen =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.events.clear();
        let address = format!("file://{}", file.display());
        self.call("Page.navigate", json!({"url": address}));
        while self.events.iter().all(|event| event["method"] != "Page.loadEventFired") {
            let event = self.receive();
            self.events.push(event);
        }
        let found =
            self.call("Runtime.evaluate", json!({"expression": OVERFLOWS, "returnByValue": true}));
        let overflows = serde_json::from_value(found["result"]["value"].clone()).unwrap();
        let mut faults = Faults { overflows, ..Faults::default() };
        for event in &self.events {
            let (method, details) = (event["method"].as_str().unwrap(), &event["params"]);
            match (method, details["request"]["url"].as_str()) {
                ("Log.entryAdded" | "Runtime.exceptionThrown" | "Runtime.consoleAPICalled", _) => {
                    faults.errors.push(details.to_string());
                }
                (_, Some(url)) if url != address && !url.starts_with("data:") => {
                    faults.requests.push(url.into());
                }
                _ => {}
            }
        }
        faults
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut message = json!({"id": 1, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        // A browser that has ended is reported by `receive`.
        let _ = self.process.stdin.as_ref().unwrap().write_all(format!("{message}\0").as_bytes());
        loop {
            let reply = self.receive();
            if reply["id"] == 1 {
                assert!(reply["error"].is_null(), "{method}: {reply}");
                return reply["result"].clone();
            }
            self.events.push(reply);
        }
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        let errors = || std::fs::read_to_string(self.profile.path().join("errors")).unwrap();
        assert_eq!(bytes.pop(), Some(0), "chromium has ended: {}", errors());
        serde_json::from_slice(&bytes).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium ends when its pipe closes, which waiting does first.
        let _ = self.process.wait();
    }
}
