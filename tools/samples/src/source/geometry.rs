//! The .vvd and .vtx files.

use super::Model;
use crate::Mesh;
use crate::bytes::Bytes;

pub fn vvd(model: &Model) -> Vec<u8> {
    let mut vertices: Vec<_> = model
        .options()
        .flat_map(|option| &option.meshes)
        .flat_map(|mesh| &mesh.vertices)
        .collect();
    let count = vertices.len() as u32;
    let mut file = Bytes::default();
    file.push(*b"IDSV")
        .push([4, model.checksum(), model.lod_count() as u32])
        .push([count; 8])
        .record(16);
    if model.storage.fixups {
        vertices.rotate_left(1);
        for (at, fixup) in file.table(0, 48, &[[1, count - 1, 1], [0, 0, count - 1]], 12) {
            file.set(at, *fixup);
        }
    }
    file.point(0, 56);
    for vertex in &vertices {
        let at = file.record(16);
        for (material_index, &(bone, weight)) in vertex.weights.iter().enumerate() {
            file.set(at + material_index * 4, weight);
            file.set(at + 12 + material_index, bone as u8);
        }
        file.set(at + 15, vertex.weights.len() as u8);
        file.push(vertex.position.to_array())
            .push(vertex.normal.to_array())
            .push(vertex.uv.to_array());
    }
    file.point(0, 60);
    for vertex in vertices {
        file.push(
            vertex
                .normal
                .any_orthonormal_vector()
                .extend(1.0)
                .to_array(),
        );
    }
    file.0
}

pub fn vtx(model: &Model) -> Vec<u8> {
    let lods = Vec::from_iter(0..model.lod_count());
    let mut file = Bytes::default();
    file.push([7_u32, 24])
        .push([53_u16, 9])
        .push([3, model.checksum(), lods.len() as u32])
        .record(12);
    file.point(0, 24).record(8 * lods.len());
    for (at, part) in file.table(0, 28, &model.body_parts, 8) {
        for (at, option) in file.table(at, 0, &part.options, 8) {
            for (at, lod) in file.table(at, 0, &lods, 12) {
                let kept = lod
                    .checked_sub(1)
                    .and_then(|coarser| option.lods.get(coarser));
                for (at, mesh) in file.table(at, 0, &option.meshes, 9) {
                    let triangles =
                        &mesh.triangles[..kept.map_or(mesh.triangles.len(), |&kept| kept)];
                    strip_group(
                        &mut file,
                        at,
                        mesh,
                        triangles,
                        if model.storage.long_strips { 8 } else { 0 },
                    );
                }
            }
        }
    }
    file.0
}

fn strip_group(
    file: &mut Bytes,
    mesh_at: usize,
    mesh: &Mesh,
    triangles: &[[u16; 3]],
    padding: usize,
) {
    const TRIANGLE_LIST: u8 = 1;
    let (group, ()) = file.table(mesh_at, 0, &[()], 25 + padding)[0];
    // The group lists its vertices backwards, so that a reader has to look them up.
    let last = mesh.vertices.len() as u16 - 1;
    for (index, (at, _)) in (0..).zip(file.table(group, 0, &mesh.vertices, 9)) {
        file.set(at, [0_u8, 1, 2, 1]);
        file.set::<u16>(at + 4, last - index);
    }
    let clockwise: Vec<_> = triangles.iter().flat_map(|&[a, b, c]| [a, c, b]).collect();
    for (at, corner) in file.table(group, 8, &clockwise, 2) {
        file.set(at, last - corner);
    }
    let (strip, ()) = file.table(group, 16, &[()], 27 + padding)[0];
    file.set(
        strip,
        [clockwise.len() as u32, 0, mesh.vertices.len() as u32, 0],
    );
    file.set(strip + 18, TRIANGLE_LIST);
}
