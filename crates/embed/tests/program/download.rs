//! Downloads, from a hub on the loopback interface that serves the real model.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;

use crate::{Events, GRANITE, granite_folder, program, run};

struct Hub {
    endpoint: String,
    requests: Arc<AtomicUsize>,
}

impl Hub {
    /// `spoil` may change the weights after their length has been announced.
    fn serving(spoil: fn(&mut Vec<u8>)) -> Self {
        let (folder, listener) = (granite_folder(), TcpListener::bind("127.0.0.1:0").unwrap());
        let hub =
            Self { endpoint: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = hub.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                requests.fetch_add(1, Ordering::SeqCst);
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                // The path is /owner/model/resolve/revision/file.
                let name = head[0].split(' ').nth(1).unwrap().splitn(6, '/').last().unwrap();
                let mut body = fs::read(folder.join(name)).unwrap();
                write!(
                    stream,
                    "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                    body.len()
                )
                .unwrap();
                if name == "model.safetensors" {
                    spoil(&mut body);
                }
                stream.write_all(&body).unwrap();
            }
        });
        hub
    }

    fn run(&self, home: &TempDir, arguments: &[&str]) -> Events {
        let mut command = program(arguments);
        command.arg("--device=cpu").env("HF_HOME", home.path()).env("HF_ENDPOINT", &self.endpoint);
        run(command.env("NO_PROXY", "127.0.0.1").env_remove("HF_HUB_OFFLINE"), "")
    }

    fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}

#[test]
fn nothing_is_downloaded_unless_that_is_asked_for() {
    let hub = Hub::serving(|_| {});
    assert_eq!(hub.run(&TempDir::new().unwrap(), &[GRANITE]).0, ["missing"]);
    let mut offline = program(&["someone/other", "--download", "--endpoint", &hub.endpoint]);
    assert!(run(offline.env("HF_HUB_OFFLINE", "1"), "").failure().contains("HF_HUB_OFFLINE is set"));
    assert_eq!(hub.requests(), 0);
}

#[test]
fn the_model_is_downloaded_once_with_progress() {
    let (hub, home) = (Hub::serving(|_| {}), TempDir::new().unwrap());
    let events = hub.run(&home, &[GRANITE, "--download"]);
    let progress = events.all("downloading");
    assert!(progress.len() > 10);
    assert_eq!(progress.last().unwrap()["doneBytes"], 60_602_024);
    assert_eq!(progress.last().unwrap()["totalBytes"], 60_602_024);

    let requests = hub.requests();
    hub.run(&home, &[GRANITE, "--download"]).one("ready");
    hub.run(&home, &[GRANITE]).one("ready");
    assert_eq!(hub.requests(), requests);
}

#[test]
fn a_changed_or_broken_download_is_never_used_and_the_next_one_works() {
    let home = TempDir::new().unwrap();
    let changed = Hub::serving(|weights| weights[1 << 20] ^= 1);
    assert!(changed.run(&home, &[GRANITE, "--download"]).failure().contains("the hash that pifold expects"));
    assert_eq!(changed.run(&home, &[GRANITE]).0, ["missing"]);

    let broken = Hub::serving(|weights| weights.truncate(1 << 20));
    assert!(broken.run(&home, &[GRANITE, "--download"]).failure().contains("model.safetensors"));
    assert_eq!(broken.run(&home, &[GRANITE]).0, ["missing"]);

    Hub::serving(|_| {}).run(&home, &[GRANITE, "--download"]).one("ready");
}

#[test]
fn a_model_with_no_pin_is_downloaded_too() {
    Hub::serving(|_| {}).run(&TempDir::new().unwrap(), &["someone/other", "--download"]).one("ready");
}
