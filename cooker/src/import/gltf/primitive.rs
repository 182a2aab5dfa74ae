//! Reads a primitive's attributes and indices, whether they lie in accessors or in a Draco stream.

use super::accessor::Rows;
use super::compression::{self, DracoMesh};
use super::document::Primitive;
use super::file::File;
use crate::import::context::Context;
use crate::import::error::Result;

pub struct PrimitiveData<'a> {
    file: &'a File,
    primitive: &'a Primitive,
    draco: Option<DracoMesh>,
    pub vertices: usize,
}

impl<'a> PrimitiveData<'a> {
    /// `positions` is the accessor of the primitive's `POSITION`.
    pub fn open(
        file: &'a File,
        primitive: &'a Primitive,
        positions: usize,
        context: &mut Context,
    ) -> Result<Self> {
        let mut vertices = file
            .get(&file.document.accessors, positions, "accessor")?
            .count;
        let mut draco = None;
        if let Some(stored) = &primitive.extensions.draco {
            let packed = file.view(stored.buffer_view)?.1;
            let mesh = compression::draco(packed, stored).map_err(|fault| {
                file.damaged(format!(
                    "buffer view {} is not a sound Draco mesh ({fault})",
                    stored.buffer_view
                ))
            })?;
            let numbers: usize = mesh
                .attributes
                .values()
                .map(|(values, _)| values.len())
                .sum();
            file.numbers
                .borrow_mut()
                .add(numbers + mesh.corners.len() + packed.len(), &file.path)?;
            context.allow_geometry(packed.len());
            vertices = mesh.vertices;
            draco = Some(mesh);
        }
        Ok(Self {
            file,
            primitive,
            draco,
            vertices,
        })
    }

    /// A row for each vertex, or `None` if the primitive has no such attribute.
    pub fn attribute<const N: usize>(&self, name: &str) -> Result<Option<Vec<[f32; N]>>> {
        let Some(&index) = self.primitive.attributes.get(name) else {
            return Ok(None);
        };
        let Some((values, width)) = self
            .draco
            .as_ref()
            .and_then(|mesh| mesh.attributes.get(name))
        else {
            return self.file.row_each(index, self.vertices).map(Some);
        };
        let accessor = self
            .file
            .get(&self.file.document.accessors, index, "accessor")?;
        let full = match (accessor.normalized, accessor.component_type) {
            (true, 5120) => 127.0,
            (true, 5121) => 255.0,
            (true, 5122) => 32767.0,
            (true, 5123) => 65535.0,
            _ => 1.0,
        };
        let mut values = Vec::from_iter(values.iter().map(|value| value / full));
        values.resize(self.vertices * width, 0.0);
        Ok(Some(
            Rows {
                values,
                width: *width,
            }
            .fitted(),
        ))
    }

    /// The vertex at each corner, and the mode in which corners make triangles.
    pub fn corners(&self, mode: u32) -> Result<(Vec<u32>, u32)> {
        const TRIANGLES: u32 = 4;
        Ok(match (&self.draco, self.primitive.indices) {
            (Some(mesh), _) => (mesh.corners.clone(), TRIANGLES),
            (None, Some(accessor)) => (
                self.file
                    .rows(accessor)?
                    .values
                    .into_iter()
                    .map(|index| index as u32)
                    .collect(),
                mode,
            ),
            (None, None) => ((0..self.vertices as u32).collect(), mode),
        })
    }
}
