//! `assent serve` as a process, and a client for its port.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::world::World;

pub(crate) struct Server {
    process: Child,
    pub(crate) address: String,
    pub(crate) token: String,
}

impl Server {
    pub(crate) fn start(world: &World, options: &str) -> Self {
        let trace =
            std::fs::File::options().create(true).append(true).open(world.path("trace")).unwrap();
        let mut command = world.command(&format!("serve --port 0 --json {options}"));
        let mut process = command.stdout(Stdio::piped()).stderr(trace).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let printed: Value = serde_json::from_str(&line).unwrap();
        let text = |field: &str| printed[field].as_str().unwrap().to_owned();
        Self { process, address: text("url").replace("http://", ""), token: text("token") }
    }

    /// Sends a request in HTTP/1.0, whose reply is not chunked. Each header ends its own line.
    pub(crate) fn open(&self, line: &str, headers: &str, body: &str) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let host = if headers.contains("Host:") {
            String::new()
        } else {
            format!("Host: {}\r\n", self.address)
        };
        // A refusal may come before the body has been taken.
        let _ = stream.write_all(
            format!(
                "{line} HTTP/1.0\r\n{host}{headers}Content-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .as_bytes(),
        );
        BufReader::new(stream)
    }

    pub(crate) fn send(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        reply(self.open(line, headers, body))
    }

    pub(crate) fn rpc(&self, token: &str, method: &str, params: Value) -> (u16, Value) {
        let (status, body) = self.send("POST /rpc", &bearer(token), &request(method, params));
        (status, serde_json::from_str(&body).unwrap())
    }

    #[track_caller]
    pub(crate) fn call(&self, method: &str, params: Value) -> Value {
        let reply = self.rpc(&self.token, method, params).1;
        reply.get("result").unwrap_or_else(|| panic!("{reply}")).clone()
    }

    /// Asks it to stop, and gives its exit status.
    pub(crate) fn stop(mut self) -> Option<i32> {
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", self.process.id())])
            .status()
            .unwrap();
        self.process.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// `assent serve --stdio`, its input and its replies.
pub(crate) fn over_stdio(world: &World) -> (Child, ChildStdin, Lines<BufReader<ChildStdout>>) {
    let mut command = world.command("serve --stdio");
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    (server, input, BufReader::new(output).lines())
}

pub(crate) fn bearer(token: &str) -> String {
    format!("Authorization: Bearer {token}\r\n")
}

pub(crate) fn request(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}

pub(crate) fn reply(mut stream: BufReader<TcpStream>) -> (u16, String) {
    let mut bytes = Vec::new();
    let _ = stream.read_to_end(&mut bytes);
    let text = String::from_utf8(bytes).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), body.into())
}
