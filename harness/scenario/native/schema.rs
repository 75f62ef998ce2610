//! The JSON Schema of `scenario.toml`, for editors.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::keys::{CASE, DATA_FILE, DEFINITIONS, FILE, Key, Shape};
use crate::job::{EXTENSIONS, Measure};

/// In draft 7, the newest that the usual TOML editors read.
pub fn schema() -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    let mut schema =
        json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "A scenario of gpu-gauntlet" });
    let (file, case) = (table(FILE, &mut generator), table(CASE, &mut generator));
    let mut definitions = generator.take_definitions(true);
    definitions.values_mut().for_each(allow_substitution);
    definitions.insert("case".into(), case.into());
    if let Value::Object(schema) = &mut schema {
        schema.extend(file);
        schema.insert("definitions".into(), definitions.into());
    }
    schema
}

fn table(keys: &[Key], generator: &mut SchemaGenerator) -> Map<String, Value> {
    let mut properties = Map::new();
    for key in keys {
        let mut schema = of(key.shape, generator);
        schema["description"] = key.help.into();
        properties.insert(key.name.into(), schema);
    }
    let required: Vec<_> = keys.iter().filter(|key| key.required).map(|key| key.name).collect();
    let parts = [
        ("type", "object".into()),
        ("properties", properties.into()),
        ("required", required.into()),
        ("additionalProperties", false.into()),
    ];
    parts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn of(shape: Shape, generator: &mut SchemaGenerator) -> Value {
    let mut of = |shape| of(shape, generator);
    let map = |values: Value| json!({ "type": "object", "additionalProperties": values });
    match shape {
        Shape::Text => json!({ "type": "string" }),
        Shape::Word(words) => json!({ "type": "string", "examples": words }),
        Shape::Plain | Shape::Formula => json!({ "type": ["number", "boolean", "string"] }),
        Shape::Formulas => json!({ "type": ["number", "boolean", "string", "array"] }),
        Shape::Elements => json!({ "anyOf": [of(Shape::Formulas), of(DATA_FILE)] }),
        Shape::Many(item) => json!({ "anyOf": [of(*item), { "type": "array", "items": of(*item) }] }),
        Shape::ByExtension(value) => {
            let mut by_extension = map(of(*value));
            by_extension["propertyNames"] =
                json!({ "enum": EXTENSIONS.iter().map(|(extension, ..)| extension).collect::<Vec<_>>() });
            json!({ "anyOf": [of(*value), by_extension] })
        }
        Shape::Case => json!({ "$ref": "#/definitions/case" }),
        Shape::Table(keys) => table(keys, generator).into(),
        Shape::Names(value) => map(of(*value)),
        Shape::Ids => {
            let mut by_id = map(of(Shape::Formula));
            by_id["propertyNames"] = json!({ "pattern": "^[0-9]+$" });
            by_id
        }
        Shape::Lets => map(of(Shape::Formulas)),
        Shape::Axis => json!({ "anyOf": [of(Shape::Many(&Shape::Plain)), map(of(DEFINITIONS))] }),
        Shape::Measure => generator.subschema_for::<Measure>().into(),
    }
}

/// Lets a `"${formula}"` stand for each number.
fn allow_substitution(schema: &mut Value) {
    match schema {
        Value::Object(entries) => {
            if let Some(kind) = entries.get_mut("type").filter(|kind| *kind == "integer" || *kind == "number") {
                *kind = json!([kind, "string"]);
            }
            entries.values_mut().for_each(allow_substitution);
        }
        Value::Array(items) => items.iter_mut().for_each(allow_substitution),
        _ => {}
    }
}
