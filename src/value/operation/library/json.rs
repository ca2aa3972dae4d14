//! The methods of JSON, which are called with their document first.

use super::json_path::{Entity, select};
use crate::value::operation::call::{Call, Evaluated, check_size};
use crate::value::operation::function::Parameter::{Integer, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::{DataType, Fault, Value};

/// What Teradata gives in place of a value where the path finds several.
const SEVERAL_RESULTS: &str = "*** ERROR MULTI RESULT ***";

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new(
        "JSONEXTRACTVALUE JSONEXTRACTLARGEVALUE",
        &[Unpadded; 2],
        returns::text,
        |call| match found(call)?[..] {
            [] => Ok(Value::Null),
            [only] => Ok(only.value().into()),
            _ => Ok(SEVERAL_RESULTS.to_owned().into()),
        },
    ),
    Function::new(
        "JSONEXTRACT",
        &[Unpadded; 2],
        |_| DataType::Json.into(),
        |call| array(&found(call)?),
    ),
    Function::new("EXISTVALUE", &[Unpadded; 2], returns::integer, |call| {
        Ok(Value::Integer((!found(call)?.is_empty()).into()))
    }),
    Function::new(
        "ASJSONTEXT",
        &[Unpadded],
        |_| DataType::Json.into(),
        |call| Entity::parse(call.text(0)).map(|_| call.text(0).to_owned().into()),
    ),
    Function::new("KEYCOUNT", &[Unpadded, Integer], returns::integer, |call| {
        let (mut level, mut keys) = (vec![Entity::parse(call.text(0))?], 0);
        for _ in 0..call.ordinal(1)? {
            let members: Vec<_> = level.iter().flat_map(|entity| entity.members()).collect();
            keys += members.iter().filter(|(key, _)| key.is_some()).count() as i64;
            level = members.into_iter().map(|(_, value)| value).collect();
            if level.is_empty() {
                break;
            }
        }
        Ok(Value::Integer(keys))
    }),
    Function::new("JSON_CHECK", &[Unpadded], returns::text, |call| {
        Ok(match serde_json::from_str::<serde::de::IgnoredAny>(call.text(0)) {
            Ok(_) => "OK".to_owned(),
            Err(error) => format!("INVALID: {error}"),
        }
        .into())
    }),
];

/// Dot notation.
pub(in crate::value::operation) static MEMBER: Function =
    Function::new(".", &[Unpadded; 2], returns::text, |call| match &found(call)?[..] {
        [only] => Ok(only.value().into()),
        others => array(others),
    });

fn found<'a>(call: &'a Call<'_>) -> Result<Vec<Entity<'a>>, Fault> {
    select(Entity::parse(call.text(0))?, call.text(1))
}

/// NULL for none.
fn array(entities: &[Entity<'_>]) -> Evaluated {
    check_size(entities.iter().map(|entity| entity.size()).sum())?;
    let texts: Vec<_> = entities.iter().map(|entity| entity.compact()).collect();
    Ok((!texts.is_empty()).then(|| format!("[{}]", texts.join(","))).into())
}
