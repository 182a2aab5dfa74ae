//! Writes FBX 7.4, as text or binary, from a tree of records.

use std::fmt::Write;

use crate::bytes::Bytes;

#[derive(Clone, Debug)]
pub enum Value {
    Int(i64),
    Real(f64),
    Text(String),
    /// An object's class and name.
    Name(&'static str, String),
    Ints(Vec<i32>),
    Longs(Vec<i64>),
    Reals(Vec<f64>),
}

#[derive(Clone, Debug)]
pub struct Record {
    pub name: &'static str,
    pub values: Vec<Value>,
    pub children: Vec<Record>,
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Real(value)
    }
}

impl From<&str> for Value {
    fn from(value: &str) -> Self {
        Self::Text(value.into())
    }
}

impl Record {
    pub fn new(name: &'static str, values: impl IntoIterator<Item = Value>) -> Self {
        Self {
            name,
            values: values.into_iter().collect(),
            children: Vec::new(),
        }
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    fn text(&self, out: &mut String) {
        fn array<T: ToString>(items: &[T]) -> String {
            format!(
                "*{} {{\na: {}\n}}",
                items.len(),
                Vec::from_iter(items.iter().map(T::to_string)).join(",")
            )
        }
        let values = self.values.iter().map(|value| match value {
            Value::Int(value) => value.to_string(),
            Value::Real(value) => value.to_string(),
            Value::Text(text) => format!("\"{text}\""),
            Value::Name(class, name) => format!("\"{class}::{name}\""),
            Value::Ints(items) => array(items),
            Value::Longs(items) => array(items),
            Value::Reals(items) => array(items),
        });
        _ = write!(out, "{}: {}", self.name, Vec::from_iter(values).join(", "));
        if !self.children.is_empty() {
            out.push_str(" {\n");
            self.children.iter().for_each(|child| child.text(out));
            out.push('}');
        }
        out.push('\n');
    }

    fn binary(&self, file: &mut Bytes) {
        fn array<T: bytemuck::NoUninit>(file: &mut Bytes, kind: u8, items: &[T]) {
            file.push(kind)
                .push([items.len() as u32, 0, size_of_val(items) as u32])
                .extend(items);
        }
        let string = |file: &mut Bytes, text: &str| {
            _ = file
                .push(b'S')
                .push(text.len() as u32)
                .extend(text.as_bytes())
        };
        let at = file.record(12);
        let start = file
            .push(self.name.len() as u8)
            .extend(self.name.as_bytes())
            .end();
        for value in &self.values {
            match value {
                Value::Int(value) => _ = file.push(b'L').push(*value),
                Value::Real(value) => _ = file.push(b'D').push(*value),
                Value::Text(text) => string(file, text),
                Value::Name(class, name) => string(file, &format!("{name}\0\x01{class}")),
                Value::Ints(items) => array(file, b'i', items),
                Value::Longs(items) => array(file, b'l', items),
                Value::Reals(items) => array(file, b'd', items),
            }
        }
        file.set(
            at + 4,
            [self.values.len() as u32, (file.end() - start) as u32],
        );
        self.children.iter().for_each(|child| child.binary(file));
        file.record(if self.children.is_empty() { 0 } else { END_LEN });
        file.int(at, file.end());
    }
}

/// The empty record that ends a list.
const END_LEN: usize = 13;

pub fn text(records: &[Record]) -> Vec<u8> {
    let mut out = String::from("; FBX 7.4.0 project file\n");
    records.iter().for_each(|record| record.text(&mut out));
    out.into_bytes()
}

pub fn binary(records: &[Record]) -> Vec<u8> {
    let mut file = Bytes::default();
    file.extend(b"Kaydara FBX Binary  \0\x1A\0").push(7400_u32);
    records.iter().for_each(|record| record.binary(&mut file));
    file.record(END_LEN);
    file.0
}
