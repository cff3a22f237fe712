//! JSON-RPC's framing of requests, results and errors.

use assent_core::secrets::Masker;
use assent_core::{Code, Error, limits, toml};
use serde_json::{Map, Value, json};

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
    pub(super) async fn masked_by(self, person: &crate::Person) -> Self {
        let Self(number, error) = self;
        let quoted = error.clone();
        let masked = person.link.run(false, assent_core::Who::Host, |_| Err::<(), _>(quoted)).await;
        Self(number, masked.err().filter(|masked| masked.code() == error.code()).unwrap_or(error))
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
        let nameless = |failure| reply(Value::Null, Err(failure));
        let size = line
            .strip_suffix(b"\n")
            .map_or(line, |line| line.strip_suffix(b"\r").unwrap_or(line))
            .len();
        limits::within("the request", size, limits::REQUEST_BYTES, "bytes")
            .map_err(|error| nameless(Failure(INVALID_REQUEST, error)))?;
        let too_deep = |depth| {
            limits::within("the request's nesting", depth, limits::NESTING, "levels")
                .map_err(|error| Failure(INVALID_REQUEST, error))
        };
        let mut request: Value =
            serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))
                .map_err(|error| {
                    let past_parser = too_deep(usize::MAX)
                        .err()
                        .filter(|_| error.to_string().starts_with("recursion limit"));
                    nameless(past_parser.unwrap_or_else(|| {
                        Failure::new(PARSE_ERROR, format!("the request is not JSON: {error}"))
                    }))
                })?;

        let id = request.get("id").cloned();
        let usable_id =
            id.as_ref().is_none_or(|id| id.is_string() || id.is_number() || id.is_null());
        let refuse =
            |failure| reply(id.clone().filter(|_| usable_id).unwrap_or_default(), Err(failure));
        too_deep(toml::depth(&request)).map_err(refuse)?;
        let method = request["method"]
            .as_str()
            .filter(|_| request["jsonrpc"] == "2.0" && usable_id)
            .map(str::to_owned);
        let method = method.ok_or_else(|| {
            refuse(Failure::new(INVALID_REQUEST, "this is not a JSON-RPC 2.0 request"))
        })?;
        let params = match request.get_mut("params").map(Value::take) {
            None | Some(Value::Null) => Map::new(),
            Some(Value::Object(params)) => params,
            Some(_) => {
                return Err(refuse(Failure::new(INVALID_PARAMS, "`params` must be an object")));
            }
        };
        Ok(Self { id, method, params })
    }
}
