//! The schema in Taplo's language server. It needs `taplo` on the path, so it is ignored by default.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::cli::Sandbox;

struct Server {
    process: Child,
    messages: Receiver<Json>,
    folder: String,
    documents: u32,
}

fn read_message(output: &mut impl BufRead) -> Option<Json> {
    let headers: Vec<String> = output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = headers.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())?;
    serde_json::from_reader(output.take(length)).ok()
}

impl Server {
    /// With no workspace and no catalogs, it fetches nothing.
    fn start(sandbox: &Sandbox) -> Self {
        let schema = sandbox.write("level.schema.json", sandbox.run(&["schema", "vault.toml"], 0).0);
        let folder = schema.parent().unwrap();
        let mut taplo = Command::new("taplo");
        taplo
            .args(["lsp", "--no-auto-config", "stdio"])
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = taplo.stderr(Stdio::null()).spawn().expect("Taplo is on the path");
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it)));
        let mut server = Self { process, messages, folder: format!("file://{}", folder.display()), documents: 0 };
        server.ask("initialize", json!({ "capabilities": {} }));
        server.send(json!({ "method": "initialized", "params": {} }));
        // It forgets the schema of a document that is opened before it has its settings.
        let mut tries = 0..100;
        while server.completions("|\n").is_empty() {
            assert!(tries.next().is_some(), "nothing is completed at the top of a level");
            std::thread::sleep(Duration::from_millis(100));
        }
        server
    }

    fn send(&mut self, mut message: Json) {
        message["jsonrpc"] = "2.0".into();
        let text = message.to_string();
        write!(self.process.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Json) -> bool) -> Json {
        loop {
            let message = self.messages.recv_timeout(Duration::from_secs(60)).expect("the server answers");
            if message["method"] == "workspace/configuration" {
                let settings = json!({ "schema": { "enabled": true, "catalogs": [] } });
                self.send(json!({ "id": message["id"], "result": [settings] }));
            } else if is_wanted(&message) {
                return message;
            }
        }
    }

    fn ask(&mut self, method: &str, params: Json) -> Json {
        self.send(json!({ "id": method, "method": method, "params": params }));
        self.wait_for(|message| message["id"] == method)["result"].take()
    }

    fn open(&mut self, text: &str) -> String {
        self.documents += 1;
        let uri = format!("{}/{}.toml", self.folder, self.documents);
        let text = format!("#:schema ./level.schema.json\n{text}");
        let document = json!({ "uri": uri, "languageId": "toml", "version": 1, "text": text });
        self.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
        self.wait_for(|message| {
            message["method"] == "textDocument/publishDiagnostics" && message["params"]["uri"] == uri
        });
        uri
    }

    /// What is offered where the text has a `|`.
    fn completions(&mut self, text: &str) -> Vec<String> {
        let before = text.split('|').next().unwrap();
        let position =
            json!({ "line": before.matches('\n').count() + 1, "character": before.rsplit('\n').next().unwrap().len() });
        let uri = self.open(&text.replace('|', ""));
        let offered =
            self.ask("textDocument/completion", json!({ "textDocument": { "uri": uri }, "position": position }));
        let labels = offered.as_array().into_iter().flatten().map(|item| item["label"].as_str().unwrap());
        labels.map(|label| label.trim_matches('"').into()).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
#[ignore = "needs Taplo"]
fn taplo_completes_a_doors_keys_and_a_levels_ids() {
    let sandbox = Sandbox::with_vault();
    let mut server = Server::start(&sandbox);
    for (typed, wanted) in [
        ("kind = \"|\"", "door"),
        ("kind = \"door\"\n|\n", "auto_close"),
        ("kind = \"door\"\nspe|\n", "spend_key"),
        ("kind = \"door\"\nstyle = \"|\"", "sliding"),
        ("kind = \"door\"\nkey = \"|\"", "brass_key"),
        ("kind = \"door\"\nroom = \"|\"", "hall"),
        ("kind = \"switch\"\noutputs = \"|\"", "door.vault"),
        ("kind = \"switch\"\noutputs = [\"|\"]", "door.vault"),
        ("kind = \"switch\"\noutputs = [{ to = \"|\" }]", "door.vault"),
        ("kind = \"switch\"\noutputs = [{ to = \"a\", action = \"|\" }]", "unlock"),
        ("kind = \"door\"\n[[recipe]]\ninputs = [{ item = \"|\" }]", "brass_key"),
    ] {
        let offered = server.completions(&format!("[[prop]]\n{typed}"));
        assert!(offered.iter().any(|label| label == wanted), "{typed}: {offered:?}");
    }
}

#[test]
#[ignore = "needs Taplo"]
fn taplo_passes_a_good_level_and_not_a_misspelt_key() {
    let sandbox = Sandbox::with_vault();
    let schema = sandbox.write("level.schema.json", sandbox.run(&["schema", "vault.toml"], 0).0);
    let passes = |level: &str| {
        let path = sandbox.write("l.toml", level);
        let mut lint = Command::new("taplo");
        lint.args(["lint", "--no-auto-config", "--schema", &format!("file://{}", schema.display())]).arg(path);
        lint.output().expect("Taplo is on the path").status.success()
    };
    assert!(passes(tickwire_harness::files::BUILTIN_LEVEL));
    assert!(!passes("[[prop]]\nkind = 'door'\nat = [0, 0]\nlokced = true"));
}
