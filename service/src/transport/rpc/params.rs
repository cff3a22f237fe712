//! Taking a request's parameters one by one, and refusing any that are left.

use std::str::FromStr;

use assent_core::{Error, PlanId, ProposalId, SessionId, Target};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::envelope::{Failure, INVALID_PARAMS};

pub(super) struct Params(Map<String, Value>);

impl Params {
    /// An id that names nothing is a refusal with its own code, not a malformed request.
    pub(super) fn new(params: Map<String, Value>) -> Result<Self, Error> {
        fn check<T: FromStr<Err = Error>>(given: Option<&Value>) -> Result<(), Error> {
            match given.and_then(Value::as_str) {
                Some(text) => text.parse::<T>().map(drop),
                None => Ok(()),
            }
        }
        check::<SessionId>(params.get("session"))?;
        check::<SessionId>(params.get("child"))?;
        check::<PlanId>(params.get("plan"))?;
        check::<ProposalId>(params.get("proposal"))?;
        check::<Target>(params.get("target"))?;
        Ok(Self(params))
    }

    /// An `Option` is for a parameter that may be left out.
    pub(super) fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Failure> {
        let given = self.0.shift_remove(name).unwrap_or_default();
        let missing = given.is_null();
        serde_json::from_value(given).map_err(|error| {
            Failure::new(
                INVALID_PARAMS,
                if missing {
                    format!("missing field `{name}`")
                } else {
                    format!("`{name}`: {error}")
                },
            )
        })
    }

    pub(super) fn check_none_left(self) -> Result<(), Failure> {
        match self.0.keys().next() {
            Some(name) => Err(Failure::new(INVALID_PARAMS, format!("unknown field `{name}`"))),
            None => Ok(()),
        }
    }

    /// All that are left, as one command.
    pub(super) fn rest<T: DeserializeOwned>(&mut self) -> Result<T, Failure> {
        serde_json::from_value(std::mem::take(&mut self.0).into())
            .map_err(|error| Failure::new(INVALID_PARAMS, error.to_string()))
    }
}
