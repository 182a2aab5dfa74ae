//! Reads the typed arrays of a glTF file. All come out as floats, which hold any index that the
//! limits allow exactly.

use super::file::File;
use crate::import::error::Result;
use crate::import::limits;

/// Rows of `width` numbers.
pub struct Rows {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Rows {
    /// The rows, cut short or padded with ones.
    pub fn fitted<const N: usize>(&self) -> Vec<[f32; N]> {
        let rows = self.values.chunks_exact(self.width);
        rows.map(|row| std::array::from_fn(|column| row.get(column).copied().unwrap_or(1.0)))
            .collect()
    }
}

/// A run of rows in a buffer view.
struct Run {
    view: usize,
    offset: usize,
    component: u32,
    normalized: bool,
    rows: usize,
    width: usize,
}

impl File {
    pub fn rows(&self, index: usize) -> Result<Rows> {
        let accessor = self.get(&self.document.accessors, index, "accessor")?;
        let width = match accessor.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => {
                return Err(self.damaged(format!(
                    "accessor {index} has a type that its use does not allow"
                )));
            }
        };
        let rows = accessor.count;
        let run = |view, offset, rows| Run {
            view,
            offset,
            component: accessor.component_type,
            normalized: accessor.normalized,
            rows,
            width,
        };
        let mut values = match accessor.buffer_view {
            Some(view) => self.read(index, run(view, accessor.byte_offset, rows))?,
            None => {
                self.numbers
                    .borrow_mut()
                    .add(rows.saturating_mul(width), &self.path)?;
                vec![0.0; limits::VERTICES.check(rows, &self.path)? * width]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let places = run(
                sparse.indices.buffer_view,
                sparse.indices.byte_offset,
                sparse.count,
            );
            let places = self.read(
                index,
                Run {
                    component: sparse.indices.component_type,
                    normalized: false,
                    width: 1,
                    ..places
                },
            )?;
            let changes = self.read(
                index,
                run(
                    sparse.values.buffer_view,
                    sparse.values.byte_offset,
                    sparse.count,
                ),
            )?;
            for (place, change) in places.into_iter().zip(changes.chunks_exact(width)) {
                let row = values.chunks_exact_mut(width).nth(place as usize);
                row.ok_or_else(|| {
                    self.damaged(format!(
                        "sparse accessor {index} changes a row that it lacks"
                    ))
                })?
                .copy_from_slice(change);
            }
        }
        Ok(Rows { values, width })
    }

    /// Reads an accessor that has a row for each of `count` things.
    pub fn row_each<const N: usize>(&self, index: usize, count: usize) -> Result<Vec<[f32; N]>> {
        let rows = self.rows(index)?;
        if rows.values.len() < count * rows.width {
            return Err(self.damaged(format!(
                "accessor {index} has fewer than the {count} rows that its use needs"
            )));
        }
        Ok(Rows {
            values: rows.values[..count * rows.width].into(),
            ..rows
        }
        .fitted())
    }

    fn read(&self, accessor: usize, run: Run) -> Result<Vec<f32>> {
        type Decode = fn(&[u8]) -> f32;
        let (size, most, decode): (usize, f32, Decode) = match run.component {
            5120 => (1, 127.0, |b| (b[0] as i8).into()),
            5121 => (1, 255.0, |b| b[0].into()),
            5122 => (2, 32767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => (2, 65535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => (4, 1.0, |b| {
                u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32
            }),
            5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
            other => {
                return Err(self.damaged(format!(
                    "accessor {accessor} has the unknown component type {other}"
                )));
            }
        };
        let (view, bytes) = self.view(run.view)?;
        let row_len = size * run.width;
        let rows = bytes
            .get(run.offset..)
            .unwrap_or_default()
            .chunks(view.byte_stride.max(row_len));
        if run
            .rows
            .checked_sub(1)
            .is_some_and(|last| rows.clone().nth(last).is_none_or(|row| row.len() < row_len))
        {
            return Err(self.damaged(format!(
                "accessor {accessor} runs past the end of its buffer view"
            )));
        }
        self.numbers
            .borrow_mut()
            .add(run.rows * run.width, &self.path)?;
        let values = rows
            .take(run.rows)
            .flat_map(|row| row[..row_len].chunks_exact(size))
            .map(decode);
        Ok(values
            .map(|value| {
                if run.normalized && size < 4 {
                    (value / most).max(-1.0)
                } else {
                    value
                }
            })
            .collect())
    }
}
