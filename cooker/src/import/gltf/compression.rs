//! Decodes meshopt's buffer views and Draco's meshes.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use zerocopy::IntoBytes;

use super::document::{Draco, Meshopt};
use crate::import::limits;

/// The bytes of a view, or what is wrong with it. The caller has checked its size against the limits.
pub fn meshopt(packed: &[u8], view: &Meshopt) -> Result<Vec<u8>, &'static str> {
    let (count, stride) = (view.count, view.byte_stride);
    let bytes = match (view.mode.as_str(), stride) {
        _ if count == 0 => Some(Vec::new()),
        ("ATTRIBUTES", _) => return attributes(packed, count, stride, &view.filter),
        ("TRIANGLES", 2) if count % 3 == 0 => {
            bytes_of(meshopt::decode_index_buffer::<u16>(packed, count))
        }
        ("TRIANGLES", 4) if count % 3 == 0 => {
            bytes_of(meshopt::decode_index_buffer::<u32>(packed, count))
        }
        ("INDICES", 2) => bytes_of(meshopt::decode_index_sequence::<u16>(packed, count)),
        ("INDICES", 4) => bytes_of(meshopt::decode_index_sequence::<u32>(packed, count)),
        _ => return Err("its mode, stride and count do not go together"),
    };
    bytes.ok_or(UNDECODABLE)
}

const UNDECODABLE: &str = "it cannot be decompressed";

fn bytes_of<T: IntoBytes + zerocopy::Immutable>(
    decoded: meshopt::Result<Vec<T>>,
) -> Option<Vec<u8>> {
    Some(decoded.ok()?.as_bytes().to_vec())
}

fn attributes(
    packed: &[u8],
    count: usize,
    stride: usize,
    filter: &str,
) -> Result<Vec<u8>, &'static str> {
    /// The library takes the stride from the size of a type.
    #[derive(Clone)]
    struct Words<const N: usize>([u32; N]);
    impl<const N: usize> Default for Words<N> {
        fn default() -> Self {
            Self([0; N])
        }
    }
    fn decode<const N: usize>(packed: &[u8], count: usize) -> Option<Vec<u32>> {
        let rows = meshopt::decode_vertex_buffer::<Words<N>>(packed, count).ok()?;
        Some(rows.iter().flat_map(|row| row.0).collect())
    }
    macro_rules! by_stride {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => decode::<$words>(packed, count),)*
                _ => return Err("its stride is not a multiple of 4 up to 128"),
            }
        };
    }
    let words = by_stride!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
    let mut words = words.ok_or(UNDECODABLE)?;

    fn rows<T: zerocopy::FromBytes + IntoBytes>(words: &mut [u32]) -> &mut [T] {
        <[T] as zerocopy::FromBytes>::mut_from_bytes(words.as_mut_bytes()).unwrap_or_default()
    }
    match (filter, stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(rows(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(rows(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<i8>(rows(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<i16>(rows(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(rows(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(rows(&mut words)),
        _ => return Err("its filter and stride do not go together"),
    }
    Ok(words.as_bytes().to_vec())
}

/// A primitive's data, by the names of its attributes.
pub struct DracoMesh {
    pub vertices: usize,
    pub corners: Vec<u32>,
    /// The values, and how many each vertex has.
    pub attributes: BTreeMap<String, (Vec<f32>, usize)>,
}

pub fn draco(packed: &[u8], stored: &Draco) -> Result<DracoMesh, String> {
    let mut most = DecodeLimits::default();
    (most.max_points, most.max_faces) =
        (limits::VERTICES.most as u64, limits::TRIANGLES.most as u64);
    most.max_decoded_bytes = limits::UNPACKED_BYTES.most as u64;
    let mut mesh = draco_core::Mesh::new();
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(packed).with_limits(most), &mut mesh)
        .map_err(|error| error.to_string())?;

    let is_read = |name: &str| {
        [
            "POSITION", "NORMAL", "TEXCOORD", "COLOR_0", "JOINTS", "WEIGHTS",
        ]
        .iter()
        .any(|start| name.starts_with(start))
    };
    let mut attributes = BTreeMap::new();
    // No primitive has use for more, and each name may repeat one large attribute.
    for (name, &id) in stored
        .attributes
        .iter()
        .filter(|(name, _)| is_read(name))
        .take(16)
    {
        let attribute = mesh
            .attribute_by_unique_id(id)
            .ok_or_else(|| format!("it lacks attribute {id}"))?;
        let width = usize::from(attribute.num_components()).clamp(1, 4);
        attributes.insert(
            name.clone(),
            (attribute.read_f32s(mesh.num_points(), width), width),
        );
    }
    Ok(DracoMesh {
        vertices: mesh.num_points(),
        corners: mesh
            .faces()
            .iter()
            .flat_map(|face| face.map(|corner| corner.0))
            .collect(),
        attributes,
    })
}
