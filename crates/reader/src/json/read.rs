//! From what the browser has parsed to a Rust value.

use std::{fmt, vec};

use js_sys::{Array, JSON, Object, Reflect};
use serde::{
    Deserializer,
    de::{self, DeserializeOwned, DeserializeSeed, Visitor},
    forward_to_deserialize_any,
};
use wasm_bindgen::{JsCast, JsValue};

use crate::js::Dynamic;

/// `undefined` if it is no JSON.
pub fn parse(text: &str) -> JsValue {
    JSON::parse(text).unwrap_or_default()
}

pub fn read<T: DeserializeOwned>(value: &JsValue) -> Option<T> {
    T::deserialize(Json(value)).ok()
}

#[derive(Debug)]
struct Unfit;

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value has another shape")
    }
}

impl std::error::Error for Unfit {}

impl de::Error for Unfit {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

type Result<T> = std::result::Result<T, Unfit>;

/// In two halves, because wasm2js cannot translate a cast from a float to 64 bits.
fn to_whole(number: f64) -> i64 {
    const HALF: f64 = 4_294_967_296.0;
    let high = (number / HALF).floor();
    (i64::from(high as i32) << 32) | i64::from((number - high * HALF) as u32)
}

#[derive(Clone, Copy)]
struct Json<'a>(&'a JsValue);

impl Json<'_> {
    fn number(self) -> Result<f64> {
        self.0.as_f64().ok_or(Unfit)
    }

    fn whole(self) -> Result<i64> {
        self.number().and_then(|number| if number.fract() == 0.0 { Ok(to_whole(number)) } else { Err(Unfit) })
    }

    fn text(self) -> Result<String> {
        self.0.as_string().ok_or(Unfit)
    }

    fn items(self) -> Result<Items> {
        if !Array::is_array(self.0) {
            return Err(Unfit);
        }
        Ok(Items(self.0.unchecked_ref::<Array>().to_vec().into_iter()))
    }

    fn fields(self, names: &[&str]) -> Result<Items> {
        if !self.0.is_object() {
            return Err(Unfit);
        }
        Ok(Items(names.iter().map(|name| self.0.prop(name)).collect::<Vec<_>>().into_iter()))
    }

    /// Each key, and after it its value.
    fn entries(self) -> Result<Items> {
        if !self.0.is_object() {
            return Err(Unfit);
        }
        Json(&Object::entries(self.0.unchecked_ref::<Object>()).flat(1)).items()
    }

    fn variant(self) -> Variant {
        let name =
            if self.0.is_object() { Object::keys(self.0.unchecked_ref::<Object>()).get(0) } else { self.0.clone() };
        Variant { content: Reflect::get(self.0, &name).unwrap_or_default(), name }
    }
}

macro_rules! whole_numbers {
    ($($method:ident)*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.visit_i64(self.whole()?)
        })*
    };
}

impl<'de> Deserializer<'de> for Json<'_> {
    type Error = Unfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.0.as_f64() {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => visitor.visit_u64(to_whole(number) as u64),
            Some(number) => visitor.visit_f64(number),
            None if self.0.is_string() => self.deserialize_string(visitor),
            None if Array::is_array(self.0) => self.deserialize_seq(visitor),
            None if self.0.is_object() => self.deserialize_map(visitor),
            None if self.0.is_null() => visitor.visit_unit(),
            None => self.deserialize_bool(visitor),
        }
    }

    whole_numbers!(deserialize_i32 deserialize_i64 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);
    forward_to_deserialize_any!(i8 i16 f32 char str bytes byte_buf unit unit_struct tuple_struct ignored_any);

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_bool(self.0.as_bool().ok_or(Unfit)?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_string(self.text()?)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&self.text()?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null_or_undefined() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(&mut self.items()?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(&mut self.entries()?)
    }

    /// Fields that come in their order take the least code. An alias would count as a field, and is refused.
    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: &[&str], visitor: V) -> Result<V::Value> {
        let mut fields = self.fields(names)?;
        let value = visitor.visit_seq(&mut fields)?;
        if fields.0.len() == 0 { Ok(value) } else { Err(Unfit) }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(&self.variant())
    }
}

struct Items(vec::IntoIter<JsValue>);

impl<'de> de::SeqAccess<'de> for Items {
    type Error = Unfit;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(item) = self.0.next() else { return Ok(None) };
        match seed.deserialize(Json(&item)) {
            // A field that is left out may have a default.
            Err(_) if item.is_undefined() => Ok(None),
            value => value.map(Some),
        }
    }
}

impl<'de> de::MapAccess<'de> for Items {
    type Error = Unfit;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        de::SeqAccess::next_element_seed(self, seed)?.ok_or(Unfit)
    }
}

struct Variant {
    name: JsValue,
    content: JsValue,
}

impl<'de> de::EnumAccess<'de> for &Variant {
    type Error = Unfit;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self)> {
        Ok((seed.deserialize(Json(&self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &Variant {
    type Error = Unfit;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(Json(&self.content))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        Json(&self.content).deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &'static [&'static str], visitor: V) -> Result<V::Value> {
        Json(&self.content).deserialize_struct("", names, visitor)
    }
}
