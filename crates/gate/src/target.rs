//! The argument by which a tool is told which element is meant.

use std::borrow::Cow;

use ax::text::description::Named;
use protocol::Ref;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

/// A ref, a description in the view's own words, or a CSS selector.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetArg {
    pub named: Named,
    /// As the caller wrote it.
    pub text: String,
}

impl TargetArg {
    pub fn is_ref(&self) -> bool {
        self.as_ref_id().is_some()
    }

    pub fn as_ref_id(&self) -> Option<Ref> {
        if let Named::Ref(id) = self.named { Some(id) } else { None }
    }
}

impl<'de> Deserialize<'de> for TargetArg {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let named = text.parse().map_err(|error: protocol::Error| de::Error::custom(error.message))?;
        Ok(Self { named, text })
    }
}

impl JsonSchema for TargetArg {
    fn schema_name() -> Cow<'static, str> {
        "Target".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string"})
    }
}
