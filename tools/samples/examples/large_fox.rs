//! Writes the fox with more triangles and clips, to measure how cooking scales.
//!
//! `large_fox FOLDER CUTS COPIES` cuts each edge into an odd number of pieces, and repeats each clip.

use hmd8_samples::source::Sequence;
use hmd8_samples::{Mesh, Vertex, fox};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [folder, cuts, copies] = &arguments[..] else {
        return Err("usage: large_fox FOLDER CUTS COPIES".into());
    };
    let (cuts, copies): (u16, usize) = (cuts.parse()?, copies.parse()?);

    let mut model = fox::model();
    for option in (model.body_parts.iter_mut()).flat_map(|part| &mut part.options) {
        let whole = option.meshes.remove(0);
        // A mesh's vertices are numbered in 16 bits.
        let per_mesh = 30_000 / usize::from(cuts + 2).pow(2);
        for triangles in whole.triangles.chunks(per_mesh) {
            let mut mesh = Mesh::default();
            for corners in triangles {
                mesh.append(cut(
                    corners.map(|at| &whole.vertices[usize::from(at)]),
                    cuts,
                ));
            }
            option.meshes.push(mesh);
        }
    }
    let (animations, sequences) = (model.animations.clone(), model.sequences.clone());
    for copy in 1..copies {
        let first = model.animations.len() as i16;
        model.animations.extend(animations.iter().cloned());
        model.sequences.extend(sequences.iter().map(|sequence| {
            let name = format!("{}_{copy}", sequence.name);
            Sequence::new(&name, first + sequence.grid[0][0], sequence.flags)
        }));
    }
    let mut files = fox::files();
    files.extend(model.files());
    Ok(hmd8_samples::write(&files, folder.as_ref())?)
}

/// A triangle as `cuts` squared smaller ones. Each vertex has the weights of its nearest corner.
fn cut([a, b, c]: [&Vertex; 3], cuts: u16) -> Mesh {
    let mut mesh = Mesh::default();
    for row in 0..=cuts {
        for column in 0..=row {
            let steps = [cuts - row, row - column, column];
            let [u, v, w] = steps.map(|step| f32::from(step) / f32::from(cuts));
            let nearest = (0..3).max_by_key(|&corner| steps[corner]).unwrap_or(0);
            let here = mesh.vertices.len() as u16;
            mesh.vertices.push(Vertex {
                position: a.position * u + b.position * v + c.position * w,
                normal: (a.normal * u + b.normal * v + c.normal * w).normalize(),
                uv: a.uv * u + b.uv * v + c.uv * w,
                weights: [a, b, c][nearest].weights.clone(),
            });
            if column > 0 {
                let above = here - row - 1;
                mesh.triangles.push([above, here - 1, here]);
                mesh.triangles
                    .extend((column < row).then_some([above, here, above + 1]));
            }
        }
    }
    mesh
}
