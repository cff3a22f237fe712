//! `assent serve --port` with many clients on loopback, each on a connection of its own.

use std::io::{BufRead, BufReader as Lines};
use std::process::{Child, Stdio};

use assent_service::SessionId;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::ours::{Ours, action};
use crate::{block_on, built};

pub(crate) struct Served {
    process: Child,
    address: String,
    token: String,
    session: SessionId,
}

impl Served {
    pub(crate) fn start(ours: &Ours) -> Self {
        let person = ours.open();
        let session = block_on(ours.start(&person)).session();
        let token = block_on(person.create_token(Some(session))).unwrap().token;
        let mut command = ours.command(&built("assent"));
        command.args(["serve", "--port", "0", "--json"]).stdout(Stdio::piped());
        let trace = std::fs::File::create(ours.root.join("trace")).unwrap();
        let mut process = command.stderr(trace).spawn().unwrap();
        let line = Lines::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        Self {
            process,
            address: printed["url"].as_str().unwrap().replace("http://", ""),
            token,
            session,
        }
    }

    pub(crate) async fn verdicts(&self, total: u64, callers: u64) {
        let caller = |first: u64| {
            let (address, token, session) =
                (self.address.clone(), self.token.clone(), self.session);
            async move {
                let mut stream = BufReader::new(TcpStream::connect(&address).await.unwrap());
                for number in (first..total).step_by(callers as usize) {
                    let params = json!({ "session": session, "action": action(number) });
                    let body = json!({ "jsonrpc": "2.0", "id": number, "method": "action.check", "params": params }).to_string();
                    let request = format!(
                        "POST /rpc HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n{body}",
                        body.len()
                    );
                    stream.write_all(request.as_bytes()).await.unwrap();
                    let mut head = String::new();
                    while stream.read_line(&mut head).await.unwrap() > 2 {}
                    let length =
                        head.lines().find_map(|line| line.strip_prefix("content-length: "));
                    let mut reply = vec![0; length.unwrap().parse().unwrap()];
                    stream.read_exact(&mut reply).await.unwrap();
                    assert!(str::from_utf8(&reply).unwrap().contains(r#""verdict":"#));
                }
            }
        };
        (0..callers).map(caller).collect::<JoinSet<_>>().join_all().await;
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
