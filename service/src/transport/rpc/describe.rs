//! The OpenRPC description, made from the methods' own types.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(super) struct Description {
    schemas: SchemaGenerator,
    methods: Vec<Value>,
}

pub(crate) fn openrpc() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut description = Description { schemas: settings.into_generator(), methods: vec![] };
    super::methods::describe(&mut description);
    description.schemas.subschema_for::<assent_core::Error>();
    json!({
        "openrpc": "1.3.2",
        "info": {
            "title": "Assent",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "A method's tag is its role. A refusal has the code -32000, and its `data` is a `Refusal`.",
        },
        "methods": description.methods,
        "components": { "schemas": description.schemas.take_definitions(true) },
    })
}

impl Description {
    pub(super) fn parameter<T: JsonSchema + DeserializeOwned>(&mut self, name: &str) -> Vec<Value> {
        let required = serde_json::from_value::<T>(Value::Null).is_err();
        vec![parameter(name, required, self.schemas.subschema_for::<T>().as_value())]
    }

    /// A parameter for each of a command's fields.
    pub(super) fn parameters_of<T: JsonSchema>(&mut self) -> Vec<Value> {
        let schema = T::json_schema(&mut self.schemas).to_value();
        let required = |name: &str| {
            schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
        };
        let fields = schema["properties"].as_object().into_iter().flatten();
        fields.map(|(name, schema)| parameter(name, required(name), schema)).collect()
    }

    pub(super) fn method<T: JsonSchema>(
        &mut self,
        name: &str,
        role: &str,
        about: &str,
        parameters: &[Vec<Value>],
    ) {
        let mut params =
            [parameters.concat(), self.parameter::<Option<String>>("request_id")].concat();
        params.sort_by_key(|parameter| parameter["required"] == false);
        self.methods.push(json!({
            "name": name,
            "summary": about.trim(),
            "tags": [{ "name": role }],
            "paramStructure": "by-name",
            "params": params,
            "result": { "name": "result", "schema": self.schemas.subschema_for::<T>() },
        }));
    }
}

fn parameter(name: &str, required: bool, schema: &Value) -> Value {
    json!({ "name": name, "required": required, "schema": schema })
}
