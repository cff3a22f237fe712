//! The macros that make both the dispatch and the description from one list of methods.

/// Declares the results that are an object with one field.
macro_rules! results {
    ($($name:ident { $field:ident: $type:ty })+) => {$(
        #[derive(serde::Serialize, schemars::JsonSchema)]
        struct $name { $field: $type }
    )+};
}

/// Each method has a role, its named parameters, a command that takes the rest, a result and a body.
macro_rules! methods {
    ($caller:ident; $(
        #[doc = $about:literal]
        $role:ident $name:literal ($($parameter:ident: $type:ty),* $(; $rest:ident: $command:ty)?) -> $result:ty $body:block
    )+) => {
        #[cfg(feature = "http")]
        pub(crate) const NAMES: &[&str] = &[$($name),+];

        pub(super) async fn call($caller: &mut Caller, method: &str, params: Map<String, Value>) -> Result<Value, Failure> {
            match method {
                $($name => {
                    if stringify!($role) == "person" {
                        $caller.person()?;
                    }
                    let mut params = Params::new(params)?;
                    $caller.name_request(params.take("request_id")?);
                    $(let $parameter: $type = params.take(stringify!($parameter))?;)*
                    $(let $rest: $command = params.rest()?;)?
                    params.check_none_left()?;
                    let result: $result = $body;
                    Ok(json!(result))
                })+
                _ => Err(Failure::new(UNKNOWN_METHOD, format!("there is no method {method:?}"))),
            }
        }

        pub(super) fn describe(description: &mut Description) {$(
            let parameters = [
                $(description.parameter::<$type>(stringify!($parameter)),)*
                $(description.parameters_of::<$command>(),)?
            ];
            description.method::<$result>($name, stringify!($role), $about, &parameters);
        )+}
    };
}

pub(super) use {methods, results};
