//! From a Rust value to JSON.

use std::fmt;

use js_sys::JSON;
use serde::{Serialize, Serializer, ser};
use wasm_bindgen::JsValue;

pub fn to_string(value: &impl Serialize) -> String {
    let mut writer = Writer::default();
    writer.value(value);
    writer.finish()
}

/// Puts a comma after every value, and takes back the last of each list.
#[derive(Default)]
pub struct Writer(String);

impl Writer {
    pub fn value(&mut self, value: &(impl Serialize + ?Sized)) {
        let Ok(()) = value.serialize(self);
    }

    #[inline(never)]
    pub fn raw(&mut self, json: &str) {
        self.0.push_str(json);
    }

    /// Ends a list or an object with `end`, which has its comma.
    #[inline(never)]
    pub fn close(&mut self, end: &str) {
        if self.0.ends_with(',') {
            self.0.truncate(self.0.len() - 1);
        }
        self.raw(end);
    }

    pub fn finish(mut self) -> String {
        self.close("");
        self.0
    }

    /// The name of a field or a variant, which needs no escapes.
    #[inline(never)]
    fn key(&mut self, name: &str) {
        self.0.push('"');
        self.0.push_str(name);
        self.0.push('"');
        self.0.push(':');
    }

    #[inline(never)]
    fn variant(&mut self, name: &str, start: &str) {
        self.0.push('{');
        self.key(name);
        self.raw(start);
    }

    #[inline(never)]
    fn text(&mut self, text: &str) {
        if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
            return self.by_browser(&text.into());
        }
        self.0.push('"');
        self.0.push_str(text);
        self.0.push('"');
        self.0.push(',');
    }

    #[inline(never)]
    fn by_browser(&mut self, value: &JsValue) {
        self.raw(&JSON::stringify(value).map(String::from).unwrap_or_default());
        self.0.push(',');
    }

    fn digits(&mut self, number: u32) {
        if number >= 10 {
            self.digits(number / 10);
        }
        self.0.push(char::from(b'0' + (number % 10) as u8));
    }
}

#[derive(Debug)]
pub enum Never {}

impl fmt::Display for Never {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

impl std::error::Error for Never {}

impl ser::Error for Never {
    fn custom<T: fmt::Display>(_: T) -> Self {
        panic!("page calls are plain data")
    }
}

type Done = Result<(), Never>;

macro_rules! scalars {
    ($($method:ident($value:ident: $kind:ty) => |$writer:ident| $write:expr;)*) => {
        $(fn $method(self, $value: $kind) -> Done {
            let $writer = self;
            $write;
            Ok(())
        })*
    };
}

impl Serializer for &mut Writer {
    type Ok = ();
    type Error = Never;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! {
        serialize_bool(value: bool) => |it| it.raw(if value { "true," } else { "false," });
        serialize_u8(value: u8) => |it| it.value(&u32::from(value));
        serialize_u16(value: u16) => |it| it.value(&u32::from(value));
        serialize_u32(value: u32) => |it| { it.digits(value); it.raw(",") };
        serialize_u64(value: u64) => |it| it.value(&(value as f64));
        serialize_i8(value: i8) => |it| it.value(&f64::from(value));
        serialize_i16(value: i16) => |it| it.value(&f64::from(value));
        serialize_i32(value: i32) => |it| it.value(&f64::from(value));
        serialize_i64(value: i64) => |it| it.value(&(value as f64));
        serialize_f32(value: f32) => |it| it.value(&f64::from(value));
        serialize_f64(value: f64) => |it| it.by_browser(&value.into());
        serialize_char(value: char) => |it| it.text(value.encode_utf8(&mut [0; 4]));
        serialize_str(value: &str) => |it| it.text(value);
        serialize_bytes(value: &[u8]) => |it| it.value(value);
        serialize_unit_struct(_name: &'static str) => |it| it.raw("null,");
    }

    fn serialize_unit(self) -> Done {
        self.serialize_unit_struct("")
    }

    fn serialize_none(self) -> Done {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Done {
        self.serialize_str(name)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, name: &str, value: &T) -> Done {
        self.variant(name, "");
        self.value(value);
        self.close("},");
        Ok(())
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Never> {
        self.0.push('[');
        Ok(self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Never> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, Never> {
        self.serialize_seq(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Self, Never> {
        self.variant(name, "[");
        Ok(self)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Never> {
        self.raw("{");
        Ok(self)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Never> {
        self.serialize_map(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, name: &str, _: usize) -> Result<Self, Never> {
        self.variant(name, "{");
        Ok(self)
    }
}

macro_rules! compounds {
    ($($kind:ident: $method:ident($($name:ident)?), $end:literal;)*) => {
        $(impl ser::$kind for &mut Writer {
            type Ok = ();
            type Error = Never;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Done {
                $(self.key($name);)?
                value.serialize(&mut **self)
            }

            fn end(self) -> Done {
                self.close($end);
                Ok(())
            }
        })*
    };
}

compounds! {
    SerializeSeq: serialize_element(), "],";
    SerializeTuple: serialize_element(), "],";
    SerializeTupleStruct: serialize_field(), "],";
    SerializeTupleVariant: serialize_field(), "]},";
    SerializeStruct: serialize_field(name), "},";
    SerializeStructVariant: serialize_field(name), "}},";
}

/// Its keys must be strings.
impl ser::SerializeMap for &mut Writer {
    type Ok = ();
    type Error = Never;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.value(key);
        self.close(":");
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        value.serialize(&mut **self)
    }

    fn end(self) -> Done {
        self.close("},");
        Ok(())
    }
}
