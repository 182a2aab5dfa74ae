//! Lays a cooked model out as an HMD8 file.

mod arrange;
mod base;
mod bounds;
mod chunks;
mod clips;
mod extras;
mod lods;
mod new_mesh;
pub mod pack;
pub mod pieces;
mod sections;
mod sharing;
#[cfg(test)]
mod tests;
mod textures;
pub mod tracks;

pub use clips::clip_bytes;
pub use lods::track_bones as lod_track_bones;
pub use new_mesh::with_new_mesh;
pub use sections::{Section, Sizes, sections};
pub use sharing::without_shared_keys;
pub use textures::record as texture_record;

use hmd8::format::{Tagged, WRAPPER_MAGIC};
use zerocopy::{Immutable, IntoBytes};

use crate::cooked::Cooked;
use crate::stream;

#[derive(Clone, Copy, Debug, Default)]
pub struct EncodeOptions {
    /// No extension chunks, and the original's textures.
    pub plain: bool,
    /// With `plain`, wraps the model and its textures as `HMRG` and `HLTX`.
    pub wrap: bool,
    /// `None` takes packed normals, or bytes where body masks rule those out.
    pub normals: Option<Normals>,
}

/// The normal that each HMD8 triangle carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Normals {
    /// Five bits a component. The format forbids these with body masks.
    Packed,
    /// Eight bits a component, which makes a triangle 20 bytes rather than 16.
    I8,
    /// No normals: a plain file is then unlit.
    None,
}

#[derive(Clone, Debug)]
pub struct Encoded {
    pub bytes: Vec<u8>,
    pub sizes: Sizes,
}

#[derive(Debug, thiserror::Error)]
pub enum EncodeError {
    #[error("the model has {count} {what}, and the format holds at most {limit}")]
    TooMany {
        what: &'static str,
        count: usize,
        limit: usize,
    },
    /// Unlike other counts, this one falls when clips are fitted to a larger error.
    #[error("the model has {count} palette frames {place}, and the format holds at most {limit}")]
    TooManyFrames {
        place: &'static str,
        count: usize,
        limit: usize,
    },
    #[error("packed normals cannot be combined with body variants; use --normals i8")]
    PackedNormalsWithBodies,
    #[error("a plain file cannot hold {0}")]
    NotPlain(String),
    #[error("the runtime refuses the encoded model: {0}")]
    Refused(#[from] hmd8::LoadError),
}

pub fn encode(cooked: &Cooked, options: &EncodeOptions) -> Result<Encoded, EncodeError> {
    narrow(cooked.vertices.len(), "vertices")?;
    let bytes = if options.plain {
        plain(cooked, options)?
    } else {
        extended(cooked, options)?
    };
    let sizes = Sizes::of(&bytes)?;
    Ok(Encoded { bytes, sizes })
}

fn plain(cooked: &Cooked, options: &EncodeOptions) -> Result<Vec<u8>, EncodeError> {
    let body = arrange::base(cooked, &stream::ranges(cooked), options)?.write()?;
    let textures = textures::plain(&cooked.sheet.textures)?;
    if !options.wrap {
        return Ok([body, textures].concat());
    }
    let tagged = |magic, value: usize| Tagged {
        magic,
        value: (value as u32).into(),
    };
    let wrapper = tagged(WRAPPER_MAGIC, body.len());
    let chunk = tagged(hmd8::format::TEXTURES_MAGIC, cooked.sheet.textures.len());
    Ok([wrapper.as_bytes(), &body, chunk.as_bytes(), &textures].concat())
}

fn extended(cooked: &Cooked, options: &EncodeOptions) -> Result<Vec<u8>, EncodeError> {
    let stream = stream::build(cooked);
    let mut file = arrange::base(cooked, &stream.ranges, options)?.write()?;
    let model = hmd8::Model::from_bytes_with_vertex_cap(&file, usize::MAX)?;
    let bounds = bounds::measure(cooked, &stream.ranges, &model);
    file.pad(4);
    file.extend(chunks::extension(chunks::all(cooked, &stream, &bounds)?));
    Ok(file)
}

fn at_most(limit: usize, count: usize, what: &'static str) -> Result<usize, EncodeError> {
    match count <= limit {
        true => Ok(count),
        false => Err(EncodeError::TooMany { what, count, limit }),
    }
}

/// A count for a 16-bit field.
fn narrow(count: usize, what: &'static str) -> Result<u16, EncodeError> {
    Ok(at_most(u16::MAX.into(), count, what)? as u16)
}

/// Appending records to a file.
trait Put {
    fn put<T: IntoBytes + Immutable + ?Sized>(&mut self, record: &T);
    fn pad(&mut self, multiple: usize);
}

impl Put for Vec<u8> {
    fn put<T: IntoBytes + Immutable + ?Sized>(&mut self, record: &T) {
        self.extend_from_slice(record.as_bytes());
    }

    fn pad(&mut self, multiple: usize) {
        self.resize(self.len().next_multiple_of(multiple), 0);
    }
}
