//! Writes glTF: the caller gives the JSON, and this keeps the accessors and their buffer.

use bytemuck::NoUninit;
use serde_json::{Value, json};

use crate::bytes::Bytes;

pub const UNSIGNED_BYTE: u32 = 5121;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

#[derive(Default)]
pub struct Buffer {
    bytes: Bytes,
    pub views: Vec<Value>,
    pub accessors: Vec<Value>,
}

impl Buffer {
    /// Adds a buffer view, and returns its index.
    pub fn view<T: NoUninit>(&mut self, items: &[T]) -> usize {
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.end(), "byteLength": size_of_val(items) }));
        self.bytes.extend(items);
        self.bytes.record(self.bytes.end().wrapping_neg() % 4);
        self.views.len() - 1
    }

    /// Adds an accessor, and returns its index.
    pub fn rows<T: bytemuck::Pod, const N: usize>(
        &mut self,
        component: u32,
        rows: &[[T; N]],
    ) -> usize {
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(rows.as_flattened());
        self.accessors.push(json!({ "bufferView": view, "componentType": component, "count": rows.len(), "type": shape }));
        self.accessors.len() - 1
    }

    pub fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        self.rows(FLOAT, rows)
    }

    pub fn data(&self) -> &[u8] {
        &self.bytes.0
    }

    /// Completes a document as JSON whose buffer is at `uri`.
    pub fn gltf(&self, mut document: Value, uri: Option<&str>) -> Vec<u8> {
        document["asset"] = json!({ "version": "2.0" });
        document["accessors"] = self.accessors.clone().into();
        document["bufferViews"] = self.views.clone().into();
        document["buffers"] = json!([{ "byteLength": self.bytes.end() }]);
        if let Some(uri) = uri {
            document["buffers"][0]["uri"] = uri.into();
        }
        document.to_string().into()
    }

    /// Completes a document as a .glb.
    pub fn glb(&self, document: Value) -> Vec<u8> {
        let mut json = self.gltf(document, None);
        json.resize(json.len().next_multiple_of(4), b' ');
        let mut file = Bytes::default();
        file.push(*b"glTF").push([2_u32, 0]);
        for (kind, chunk) in [(*b"JSON", &json[..]), (*b"BIN\0", self.data())] {
            file.push(chunk.len() as u32).push(kind).extend(chunk);
        }
        file.int(8, file.end());
        file.0
    }
}
