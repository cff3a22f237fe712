//! JSON-RPC's framing of requests, results and errors.

use assent_core::base::{Masker, bytes_without_bom, limits};
use assent_core::formats::nesting_of;
use assent_core::{ActorKind, Code, Error};
use serde_json::{Map, Value, json};

use crate::api::Person;

pub(super) const PARSE_ERROR: i32 = -32700;
pub(super) const INVALID_REQUEST: i32 = -32600;
pub(super) const UNKNOWN_METHOD: i32 = -32601;
pub(super) const INVALID_PARAMS: i32 = -32602;
const REFUSED: i32 = -32000;

pub(crate) struct Request {
    /// `None` for a notification, which gets no reply.
    pub(super) id: Option<Value>,
    pub(crate) method: String,
    pub(super) params: Map<String, Value>,
}

pub(super) struct Failure(i32, Error);

impl Failure {
    pub(super) fn new(number: i32, message: impl Into<String>) -> Self {
        let hint = match number {
            PARSE_ERROR | INVALID_REQUEST => {
                r#"send one object, on one line: {"jsonrpc":"2.0","id":1,"method":"session.list"}"#
            }
            _ => "the manual's API page lists the methods and their parameters",
        };
        Self(number, Error::new(Code::InvalidRequest, message).with_hint(hint))
    }

    /// A malformed request's error quotes it, and only the engine knows the governed files' secrets.
    pub(super) async fn masked_by(self, person: &Person) -> Self {
        let Self(number, error) = self;
        let unmasked = error.clone();
        match person.worker.run(ActorKind::Host, |_| Err::<(), _>(unmasked)).await {
            Err(masked) if masked.code() == error.code() => Self(number, masked),
            _ => Self(number, error),
        }
    }

    pub(super) fn to_json(&self) -> Value {
        let error = self.1.clone().masked(&Masker::default());
        json!({ "code": self.0, "message": error.to_string(), "data": error })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(REFUSED, error)
    }
}

pub(super) fn reply(id: Value, result: Result<Value, Failure>) -> Value {
    match result {
        Ok(result) => json!({ "jsonrpc": "2.0", "id": id, "result": result }),
        Err(failure) => json!({ "jsonrpc": "2.0", "id": id, "error": failure.to_json() }),
    }
}

/// The reply to a request that was refused before it was read.
#[cfg(feature = "http")]
pub(crate) fn refusal(error: Error) -> Value {
    reply(Value::Null, Err(error.into()))
}

impl Request {
    /// The error is the reply to send.
    pub(crate) fn parse(line: &[u8]) -> Result<Self, Value> {
        let mut request = read_json(line).map_err(|failure| reply(Value::Null, Err(failure)))?;
        let id = request.get("id").cloned();
        match method_and_params(&mut request) {
            Ok((method, params)) => Ok(Self { id, method, params }),
            Err(failure) => Err(reply(id.filter(is_usable_id).unwrap_or_default(), Err(failure))),
        }
    }
}

fn read_json(line: &[u8]) -> Result<Value, Failure> {
    let without_ending = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
    limits::within("the request", without_ending.len(), limits::REQUEST_BYTES, "bytes")
        .map_err(|error| Failure(INVALID_REQUEST, error))?;
    serde_json::from_slice(bytes_without_bom(line)).or_else(|error| {
        // The parser gives up at a depth far past the limit.
        if error.to_string().starts_with("recursion limit") {
            check_nesting(usize::MAX)?;
        }
        Err(Failure::new(PARSE_ERROR, format!("the request is not JSON: {error}")))
    })
}

fn check_nesting(depth: usize) -> Result<(), Failure> {
    limits::within("the request's nesting", depth, limits::NESTING, "levels")
        .map_err(|error| Failure(INVALID_REQUEST, error))
}

fn is_usable_id(id: &Value) -> bool {
    id.is_string() || id.is_number() || id.is_null()
}

fn method_and_params(request: &mut Value) -> Result<(String, Map<String, Value>), Failure> {
    check_nesting(nesting_of(request))?;
    let method = match request["method"].as_str() {
        Some(method) if request["jsonrpc"] == "2.0" && is_usable_id(&request["id"]) => {
            method.to_owned()
        }
        _ => return Err(Failure::new(INVALID_REQUEST, "this is not a JSON-RPC 2.0 request")),
    };
    match request["params"].take() {
        Value::Null => Ok((method, Map::new())),
        Value::Object(params) => Ok((method, params)),
        _ => Err(Failure::new(INVALID_PARAMS, "`params` must be an object")),
    }
}
