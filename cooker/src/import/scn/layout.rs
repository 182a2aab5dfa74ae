//! Works out each object's parent and rest transform, which a scene states only loosely.

use std::cmp::Ordering;
use std::collections::HashMap;

use glam::{Affine3A, Mat4};

use super::object::{Content, File, Kind, Object, REST_CLIP, clip_key};
use crate::import::error::Result;
use crate::import::{keyed, limits};
use crate::scene::Transform;

/// Where skins were bound to each bone, in model space.
pub type Binds<'a> = HashMap<&'a str, Affine3A>;

pub struct Layout<'a> {
    /// For each object. Only an earlier one can be a parent, so there can be no loop.
    pub parents: Vec<Option<usize>>,
    pub rests: Vec<Transform>,
    /// At rest, in the scene's own space.
    pub places: Vec<Affine3A>,
    /// The first object of each name in a depth-first walk, and the first bone.
    pub objects: HashMap<&'a str, usize>,
    pub bones: HashMap<&'a str, usize>,
}

pub fn binds<'a>(files: impl Iterator<Item = &'a File>) -> Binds<'a> {
    let mut binds = Binds::new();
    for object in files.flat_map(|file| &file.objects) {
        let Kind::Mesh(geometry) = &object.kind else {
            continue;
        };
        for bone in &geometry.skin {
            binds
                .entry(&bone.name)
                .or_insert_with(|| affine(&bone.inverse_bind).inverse());
        }
    }
    binds
}

impl<'a> Layout<'a> {
    pub fn of(file: &'a File, binds: &Binds) -> Result<Self> {
        let mut layout = Self {
            parents: Vec::new(),
            rests: Vec::new(),
            places: Vec::new(),
            objects: HashMap::new(),
            bones: HashMap::new(),
        };
        let mut depths = Vec::new();
        for (index, object) in file.objects.iter().enumerate() {
            let parent = layout
                .objects
                .get(&*object.parent)
                .copied()
                .or((index > 0).then_some(0));
            depths.push(
                limits::BONE_DEPTH
                    .check(parent.map_or(1, |parent| depths[parent] + 1), &file.path)?,
            );
            layout.parents.push(parent);
            let is_bone = matches!(object.kind, Kind::Bone | Kind::BoneSystem);
            for names in [&mut layout.objects]
                .into_iter()
                .chain(is_bone.then_some(&mut layout.bones))
            {
                let first = names.entry(&object.name).or_insert(index);
                if *first != index && walk_order(&layout.parents, index, *first).is_lt() {
                    *first = index;
                }
            }
        }

        // Objects with tracks or skins show which space this file's matrices are in.
        let mut votes_for_model_space = 0_i32;
        for (object, parent) in file.objects.iter().zip(&layout.parents) {
            let above = parent.map_or(Affine3A::IDENTITY, |parent| layout.places[parent]);
            let (stored, tracked) = (affine(&object.matrix), tracked_rest(object));
            let is_bone = matches!(object.kind, Kind::Bone);
            let known = tracked
                .map(|rest| above * rest.to_affine())
                .or(binds.get(&*object.name).copied().filter(|_| is_bone));
            let vote = known.map_or(0, |known| {
                i32::from(is_near(stored, known)) - i32::from(is_near(above * stored, known))
            });
            votes_for_model_space += vote;
            // Markers such as lines are relative to their parents in any file.
            let follows_the_file = vote == 0 && (is_bone || matches!(object.kind, Kind::Mesh(_)));
            let relative = above.inverse() * stored;
            let rest = tracked.unwrap_or_else(|| {
                match (vote > 0 || (follows_the_file && votes_for_model_space > 0))
                    && relative.is_finite()
                {
                    true => decompose(relative),
                    false => keyed::decompose(&object.matrix),
                }
            });
            layout.places.push(above * rest.to_affine());
            layout.rests.push(rest);
        }
        Ok(layout)
    }
}

pub fn decompose(affine: Affine3A) -> Transform {
    keyed::decompose(&Mat4::from(affine).to_cols_array())
}

fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

fn is_near(a: Affine3A, b: Affine3A) -> bool {
    a.matrix3.abs_diff_eq(b.matrix3, 0.01) && a.translation.distance(b.translation) < 0.1
}

/// Which of two objects a depth-first walk meets first.
fn walk_order(parents: &[Option<usize>], a: usize, b: usize) -> Ordering {
    let [a, b] = [a, b].map(|object| {
        Vec::from_iter(std::iter::successors(Some(object), |&object| {
            parents[object]
        }))
    });
    a.iter().rev().cmp(b.iter().rev())
}

/// Tracks are always relative to the parent. The rest clip's is preferred.
fn tracked_rest(object: &Object) -> Option<Transform> {
    let defaults = object
        .clips
        .iter()
        .filter_map(|record| match &record.content {
            Content::Track(track) => Some((clip_key(&record.name) != REST_CLIP, track.defaults?)),
            Content::Alias(_) => None,
        });
    defaults
        .min_by_key(|&(is_other, _)| is_other)
        .map(|(_, defaults)| defaults)
}
