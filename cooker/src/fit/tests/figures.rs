//! Small scenes, in inches, with X forward and Z up as Source has them.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};
use image::{Rgba, RgbaImage};

use crate::scene::*;

pub fn material(image: Option<RgbaImage>) -> Material {
    Material {
        name: "paint".into(),
        image: image.map(Arc::new),
        colour: Vec4::ONE,
        wrap: Default::default(),
        alpha: Alpha::Opaque,
        two_sided: false,
        unlit: false,
        motion: None,
    }
}

/// Red and green above, blue and black below.
pub fn quarters() -> RgbaImage {
    let colours = [
        [255, 0, 0, 255],
        [0, 255, 0, 255],
        [0, 0, 255, 255],
        [0, 0, 0, 255],
    ];
    RgbaImage::from_fn(64, 64, |x, y| Rgba(colours[(x / 32 + y / 32 * 2) as usize]))
}

fn scene(bones: Vec<Bone>, mesh: Mesh, material: Material) -> Scene {
    Scene {
        name: "figure".into(),
        space: Space {
            up: Vec3::Z,
            forward: Vec3::X,
            handedness: Handedness::Right,
            metres_per_unit: 0.0254,
        },
        bones,
        meshes: vec![mesh],
        materials: vec![material],
        skins: vec![vec![0]],
        body_groups: Vec::new(),
        clips: Vec::new(),
        hitboxes: Vec::new(),
        attachments: Vec::new(),
        jaw: None,
        extras: Default::default(),
    }
}

fn bone(index: usize, parent: Option<usize>, translation: Vec3) -> Bone {
    Bone {
        name: format!("bone{index}"),
        parent,
        rest: Transform {
            translation,
            ..Transform::IDENTITY
        },
    }
}

/// `vertex` is given shares of the way across and down, which are also its UVs.
fn grid(
    [columns, rows]: [u32; 2],
    bones: &[Bone],
    vertex: impl Fn(Vec2) -> (Vec3, Vec3, [Influence; 4]),
) -> Mesh {
    let shares = (0..=rows).flat_map(|y| {
        (0..=columns).map(move |x| Vec2::new(x as f32 / columns as f32, y as f32 / rows as f32))
    });
    let vertices = shares.map(|uv| {
        let (position, normal, influences) = vertex(uv);
        Vertex {
            position,
            normal,
            uv,
            colour: Vec4::ONE,
            influences,
        }
    });
    let cells = (0..rows).flat_map(|y| (0..columns).map(move |x| y * (columns + 1) + x));
    let halves = cells.flat_map(|at| {
        [
            [at, at + columns + 1, at + 1],
            [at + 1, at + columns + 1, at + columns + 2],
        ]
    });
    let rest = model_space(bones, |bone| bones[bone].rest);
    Mesh {
        name: "mesh".into(),
        vertices: vertices.collect(),
        triangles: halves
            .map(|corners| Triangle {
                corners,
                material_index: 0,
            })
            .collect(),
        joints: (rest.iter().map(Affine3A::inverse).enumerate())
            .map(|(bone, inverse_bind)| Joint { bone, inverse_bind })
            .collect(),
        morphs: Vec::new(),
        body: None,
        lod: 0,
    }
}

fn between(bone: usize, next: usize, share: f32) -> [Influence; 4] {
    let mut skin = [(bone, 1.0 - share), (next, share), (0, 0.0), (0, 0.0)];
    skin.sort_by(|a, b| b.1.total_cmp(&a.1));
    skin.map(|(joint, weight)| Influence {
        joint: joint as u16,
        weight,
    })
}

/// A 40-inch square that stands on the origin and faces forward, showing its image unmirrored.
pub fn panel(cells: u32, material: Material) -> Scene {
    let bones = vec![bone(0, None, Vec3::ZERO)];
    let vertex = |at: Vec2| {
        (
            Vec3::new(0.0, at.x * 40.0 - 20.0, 40.0 - at.y * 40.0),
            Vec3::X,
            between(0, 0, 0.0),
        )
    };
    let mesh = grid([cells; 2], &bones, vertex);
    scene(bones, mesh, material)
}

/// Upright 60-inch tubes side by side, each smoothly skinned to a chain of bones. Every chain
/// after the first hangs from the first one's root.
pub fn limbs(count: usize, chain: usize, cells: [u32; 2]) -> Scene {
    let step = 60.0 / chain as f32;
    let link = |index: usize| match (index / chain, index % chain) {
        (limb, 0) => bone(index, (limb > 0).then_some(0), Vec3::Y * 9.0 * limb as f32),
        _ => bone(index, Some(index - 1), Vec3::Z * step),
    };
    let bones: Vec<Bone> = (0..count * chain).map(link).collect();
    let tube = |limb: usize| {
        grid(cells, &bones, |at| {
            let (height, (sin, cos)) = (60.0 - at.y * 60.0, (at.x.fract() * TAU).sin_cos());
            let radius = 3.0 + (height / 4.0).sin();
            let along = (height / step - 0.5).clamp(0.0, (chain - 1) as f32);
            let own = limb * chain + along as usize;
            let blend = (along.fract() * 2.0 - 0.5).clamp(0.0, 1.0);
            let position = Vec3::new(cos * radius, sin * radius + 9.0 * limb as f32, height);
            (
                position,
                Vec3::new(cos, sin, 0.0),
                between(own, (own + 1).min(bones.len() - 1), blend),
            )
        })
    };
    let meshes: Vec<Mesh> = (0..count).map(tube).collect();
    Scene {
        meshes: meshes.clone(),
        ..scene(bones, meshes[0].clone(), material(Some(quarters())))
    }
}

/// White ten-inch cubes, each on a root bone of its own at its centre.
pub fn cubes(centres: &[Vec3]) -> Scene {
    let bones = Vec::from_iter(
        centres
            .iter()
            .enumerate()
            .map(|(index, &at)| bone(index, None, at)),
    );
    let cube = |index: usize| {
        let side = |normal: Vec3| {
            let (across, down) = (normal.zxy().abs(), normal.zxy().abs().cross(normal));
            grid([1, 1], &bones, |at| {
                let corner = normal + across * (at.x * 2.0 - 1.0) + down * (at.y * 2.0 - 1.0);
                (
                    centres[index] + corner * 5.0,
                    normal,
                    between(index, index, 0.0),
                )
            })
        };
        let sides = Vec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .map(side);
        let join = |mut cube: Mesh, side: Mesh| {
            let first = cube.vertices.len() as u32;
            cube.vertices.extend(side.vertices);
            cube.triangles
                .extend(side.triangles.iter().map(|triangle| Triangle {
                    corners: triangle.corners.map(|corner| corner + first),
                    material_index: 0,
                }));
            cube
        };
        sides.reduce(join).unwrap()
    };
    let meshes: Vec<Mesh> = (0..centres.len()).map(cube).collect();
    Scene {
        meshes: meshes.clone(),
        ..scene(bones, meshes[0].clone(), material(None))
    }
}

/// Thirty frames a second. `pose` changes a bone's rest transform at a phase from 0 to 1.
pub fn clip(
    scene: &Scene,
    frames: usize,
    looping: bool,
    pose: impl Fn(usize, f32, &mut Transform),
) -> Clip {
    let channel = |(index, bone): (usize, &Bone)| {
        Channel::from_frames((0..frames).map(|frame| {
            let mut local = bone.rest;
            pose(index, frame as f32 / (frames - 1).max(1) as f32, &mut local);
            local
        }))
    };
    Clip {
        name: format!("clip{}", scene.clips.len()),
        seconds: (frames - 1) as f32 / 30.0,
        frame_count: frames,
        looping,
        bones: scene.bones.iter().enumerate().map(channel).collect(),
        meshes: Vec::new(),
        events: Vec::new(),
        root_motion: None,
    }
}

/// Adds a loop in which every bone sways about once a second, each in its own way.
pub fn sway(scene: &mut Scene, frames: usize) {
    let (seed, beats) = (scene.clips.len(), frames.div_ceil(40));
    let clip = clip(scene, frames, true, |bone, phase, local| {
        let wave = |axis: usize| {
            let offset = ((seed * 31 + bone * 7 + axis) as f32 * 2.4).sin();
            (phase * TAU * (beats + (bone + axis) % 2) as f32 + offset * 9.0).sin() * 0.25 * offset
        };
        local.rotation = Quat::from_scaled_axis([0, 1, 2].map(wave).into());
        if bone == 0 {
            local.translation += Vec3::from([3, 4, 5].map(wave)) * 12.0;
        }
    });
    scene.clips.push(clip);
}
