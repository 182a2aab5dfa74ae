//! Plays another file's clips on a model, matching bones by name.
//!
//! The model keeps its own bone lengths. Rotations are copied in model space, so it does not matter
//! how either file's armature is turned or scaled, nor what bones lie between those that match.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::import::anatomy;
use crate::scene::{
    Bone, Channel, Clip, Handedness, MeshTrack, RootMotion, Scene, Space, Transform, model_space,
};

/// Two bones point the same way if the cosine between them is above this, which allows for build.
const ALIKE: f32 = 0.94;

pub struct Retargeter<'a> {
    from: &'a Scene,
    to: &'a Scene,
    /// For each bone of the model, its namesake in the other file.
    sources: Vec<Option<usize>>,
    /// The other file's axes to the model's.
    axes: Mat3,
    /// The model's size over the other skeleton's, in each one's own units.
    scale: f32,
    /// For each bone of the model, what follows its namesake's rotation to give its own.
    corrections: Vec<Quat>,
    rests: [Vec<Affine3A>; 2],
    /// Whether both files rest in the same pose. A file of clips may rest in its first frame.
    same_rest: bool,
    is_joint: Vec<bool>,
    /// Whether any clip so far has moved a bone of the model.
    pub has_moved: bool,
    /// The other file's bones that move in some clip, and that the model lacks.
    pub unmatched: BTreeSet<&'a str>,
}

/// A matched bone's offset from its nearest matched ancestor, in each file.
struct Link {
    bone: usize,
    parent: usize,
    /// In the model's axes.
    from: Vec3,
    to: Vec3,
}

impl<'a> Retargeter<'a> {
    /// `None` if the skeletons have no bone in common.
    pub fn new(from: &'a Scene, to: &'a Scene) -> Option<Self> {
        let sources = match_bones(&from.bones, &to.bones);
        sources.iter().flatten().next()?;
        let mut is_joint = vec![false; to.bones.len()];
        for mesh in to.meshes.iter().filter(|mesh| mesh.joints.len() > 1) {
            mesh.joints
                .iter()
                .for_each(|joint| is_joint[joint.bone] = true);
        }
        let mut retargeter = Self {
            from,
            to,
            sources,
            is_joint,
            axes: basis(to.space) * basis(from.space).transpose(),
            scale: from.space.metres_per_unit / to.space.metres_per_unit,
            corrections: vec![Quat::IDENTITY; to.bones.len()],
            rests: [from.rest_pose(), to.rest_pose()],
            same_rest: true,
            has_moved: false,
            unmatched: BTreeSet::new(),
        };
        retargeter.compare_rests();
        Some(retargeter)
    }

    pub fn clip(&mut self, clip: &Clip) -> Clip {
        let (from, to) = (self.from, self.to);
        let moves = |bone: usize| {
            clip.bones[bone]
                .0
                .iter()
                .any(|frame| differs(frame, &from.bones[bone].rest))
        };
        // A node that only holds the skeleton, such as Blender's Armature, keeps the model's transform.
        let mut is_below_driven: Vec<bool> = Vec::new();
        let mut driven: Vec<Option<usize>> = Vec::new();
        for (index, bone) in to.bones.iter().enumerate() {
            let is_below = bone
                .parent
                .is_some_and(|parent| is_below_driven[parent] || driven[parent].is_some());
            is_below_driven.push(is_below);
            driven.push(self.sources[index].filter(|&source| {
                is_below || self.is_joint[index] || from.lineage(source).any(moves)
            }));
        }
        self.has_moved |= driven.iter().any(Option::is_some);
        let matched: BTreeSet<usize> = self.sources.iter().flatten().copied().collect();
        let passed_on: BTreeSet<usize> = matched
            .iter()
            .flat_map(|&source| from.lineage(source))
            .collect();
        let lost = (0..from.bones.len())
            .filter(|bone| !passed_on.contains(bone) && clip.bones[*bone].0.len() > 1);
        self.unmatched
            .extend(lost.map(|bone| from.bones[bone].name.as_str()));

        let mut tracks = vec![Vec::with_capacity(clip.frame_count); to.bones.len()];
        for frame in 0..clip.frame_count {
            let local = |bone: usize| clip.bones[bone].frame(frame);
            let (places, turns) = (
                model_space(&from.bones, local),
                rotations(&from.bones, local),
            );
            let mut posed: Vec<(Affine3A, Quat)> = Vec::with_capacity(to.bones.len());
            for (index, bone) in to.bones.iter().enumerate() {
                let (parent, parent_turn) = bone
                    .parent
                    .map_or((Affine3A::IDENTITY, Quat::IDENTITY), |parent| posed[parent]);
                let mut own = bone.rest;
                if let Some(source) = driven[index] {
                    let (now, rest) = (local(source), from.bones[source].rest);
                    own.rotation = (parent_turn.inverse()
                        * self.in_model_axes(turns[source])
                        * self.corrections[index])
                        .normalize();
                    own.scale = Vec3::select(
                        rest.scale.cmpeq(Vec3::ZERO),
                        now.scale,
                        own.scale * now.scale / rest.scale,
                    );
                    let translation = if is_below_driven[index] {
                        let above = from.bones[source]
                            .parent
                            .map_or(Affine3A::IDENTITY, |above| places[above]);
                        let slide = self.axes
                            * above.transform_vector3(now.translation - rest.translation)
                            * self.scale;
                        own.translation + parent.inverse().transform_vector3(slide)
                    } else {
                        parent.inverse().transform_point3(self.place_of_root(
                            index,
                            source,
                            places[source],
                        ))
                    };
                    // A parent that is scaled to nothing has no inverse.
                    own.translation = if translation.is_finite() {
                        translation
                    } else {
                        own.translation
                    };
                }
                posed.push((parent * own.to_affine(), parent_turn * own.rotation));
                // Rounding must not make a still bone look animated.
                let before = tracks[index]
                    .last()
                    .filter(|&before| !differs(before, &own))
                    .copied();
                tracks[index].push(before.unwrap_or(own));
            }
        }
        let travel = |step: &RootMotion| RootMotion {
            offset: self.axes * step.offset * self.scale,
            ..*step
        };
        Clip {
            name: clip.name.clone(),
            seconds: clip.seconds,
            frame_count: clip.frame_count,
            looping: clip.looping,
            bones: tracks.into_iter().map(Channel::from_frames).collect(),
            meshes: clip
                .meshes
                .iter()
                .filter_map(|track| self.mesh_track(track))
                .collect(),
            events: clip.events.clone(),
            root_motion: (clip.root_motion.as_ref())
                .map(|steps| Channel(steps.0.iter().map(travel).collect())),
        }
    }

    /// Where the highest moving bone goes, which is usually the hips.
    fn place_of_root(&self, bone: usize, source: usize, place: Affine3A) -> Vec3 {
        let convert = |place: Affine3A| self.axes * Vec3::from(place.translation) * self.scale;
        match self.same_rest {
            true => {
                Vec3::from(self.rests[1][bone].translation) + convert(place)
                    - convert(self.rests[0][source])
            }
            false => convert(place),
        }
    }

    /// Finds the scale between the skeletons, and the turn between each pair of bones' axes.
    fn compare_rests(&mut self) {
        let (from, to, links) = (self.from, self.to, self.links());
        // The legs set the scale, so that the feet stay on the ground and do not slide.
        let is_leg = |link: &&Link| anatomy::is_leg(&to.bones[link.parent].name);
        let has_legs = links.iter().any(|link| is_leg(&link));
        let measured = || links.iter().filter(|link| is_leg(link) || !has_legs);
        if !links.is_empty() {
            self.scale = measured().map(|link| link.to.length()).sum::<f32>()
                / measured().map(|link| link.from.length()).sum::<f32>();
        }

        let turns = [from, to].map(|scene| rotations(&scene.bones, |bone| scene.bones[bone].rest));
        let turns_of = |bone: usize| {
            Some((
                self.in_model_axes(turns[0][self.sources[bone]?]),
                turns[1][bone],
            ))
        };
        let share = |holds: &dyn Fn(&Link, Quat, Quat) -> bool| {
            let failing = links.iter().filter(|link| {
                turns_of(link.parent).is_some_and(|(from, to)| !holds(link, from, to))
            });
            1.0 - failing.count() as f32 / links.len().max(1) as f32
        };
        let is_alike = |a: Vec3, b: Vec3| a.normalize().dot(b.normalize()) > ALIKE;
        let same_rest = share(&|link, _, _| is_alike(link.from, link.to)) > 0.9;
        let points_alike =
            share(&|link, from, to| is_alike(from.inverse() * link.from, to.inverse() * link.to))
                > 0.75;
        // Bones that point alike may still be rolled differently, which equal rest poses reveal.
        let is_rolled = same_rest && share(&|_, from, to| from.angle_between(to) < 0.5) < 0.75;
        if !points_alike || is_rolled || self.axes.determinant() < 0.0 {
            let mut children = vec![Vec::new(); to.bones.len()];
            links
                .iter()
                .for_each(|link| children[link.parent].push(link));
            let mut swings: Vec<Quat> = Vec::new();
            let mut corrections = Vec::new();
            for (index, bone) in to.bones.iter().enumerate() {
                // Swings an arm from a T-pose to an A-pose. A hand or a head goes with its parent.
                swings.push(match children[index][..] {
                    [link] if !is_alike(link.to, link.from) => {
                        Quat::from_rotation_arc(link.to.normalize(), link.from.normalize())
                    }
                    [_] => Quat::IDENTITY,
                    _ => bone.parent.map_or(Quat::IDENTITY, |parent| swings[parent]),
                });
                corrections.push(turns_of(index).map_or(Quat::IDENTITY, |(from, to)| {
                    from.inverse() * swings[index] * to
                }));
            }
            self.corrections = corrections;
        }
        self.same_rest = same_rest;
    }

    fn links(&self) -> Vec<Link> {
        let [from, to] = &self.rests;
        let link = |bone: usize| {
            let parent = self
                .to
                .lineage(bone)
                .skip(1)
                .find(|&above| self.sources[above].is_some())?;
            let (source, above) = (self.sources[bone]?, self.sources[parent]?);
            let link = Link {
                bone,
                parent,
                from: self.axes * Vec3::from(from[source].translation - from[above].translation),
                to: (to[bone].translation - to[parent].translation).into(),
            };
            (link.from.length() > 1e-6 && link.to.length() > 1e-6).then_some(link)
        };
        let mut links = Vec::from_iter((0..to.len()).filter_map(link));
        // The hips' height over a root is a pose, not the length of a bone.
        let hips = anatomy::hips(self.to);
        links.retain(|link| !self.to.lineage(hips).any(|above| above == link.bone));
        links
    }

    /// A rotation in the other file's model space, as one in the model's.
    fn in_model_axes(&self, rotation: Quat) -> Quat {
        // Between hands no rotation relates the axes, so the bone's own are mirrored too.
        let mirror = self.axes.determinant().signum();
        Quat::from_mat3(&(self.axes * mirror)) * rotation
    }

    /// Morph weights and visibility go by the names of the mesh and its morphs.
    fn mesh_track(&self, track: &MeshTrack) -> Option<MeshTrack> {
        let source = &self.from.meshes[track.mesh];
        let mesh = self
            .to
            .meshes
            .iter()
            .position(|mesh| mesh.name == source.name)?;
        let weights = self.to.meshes[mesh].morphs.iter().map(|morph| {
            let index = source
                .morphs
                .iter()
                .position(|other| other.name == morph.name);
            index
                .and_then(|index| track.morph_weights.get(index))
                .cloned()
                .unwrap_or(Channel(vec![0.0]))
        });
        Some(MeshTrack {
            mesh,
            visible: track.visible.clone(),
            uv_offset: track.uv_offset.clone(),
            morph_weights: weights.collect(),
        })
    }
}

fn differs(a: &Transform, b: &Transform) -> bool {
    let is_near = |a: Vec3, b: Vec3| a.abs_diff_eq(b, 1e-5 * b.length().max(1e-2));
    let turns_alike =
        a.rotation.abs_diff_eq(b.rotation, 1e-5) || a.rotation.abs_diff_eq(-b.rotation, 1e-5);
    !(turns_alike && is_near(a.translation, b.translation) && is_near(a.scale, b.scale))
}

/// Columns forward, up and left.
pub(super) fn basis(space: Space) -> Mat3 {
    let left = match space.handedness {
        Handedness::Right => space.up.cross(space.forward),
        Handedness::Left => space.forward.cross(space.up),
    };
    Mat3::from_cols(space.forward, space.up, left)
}

/// Each bone's rotation in model space.
fn rotations(bones: &[Bone], local: impl Fn(usize) -> Transform) -> Vec<Quat> {
    let mut turns: Vec<Quat> = Vec::with_capacity(bones.len());
    for (index, bone) in bones.iter().enumerate() {
        turns.push(
            bone.parent.map_or(Quat::IDENTITY, |parent| turns[parent]) * local(index).rotation,
        );
    }
    turns
}

/// For each bone of `to`, its namesake in `from`.
pub(super) fn match_bones(from: &[Bone], to: &[Bone]) -> Vec<Option<usize>> {
    let (mut exact, mut loose) = (HashMap::new(), HashMap::new());
    for (index, bone) in from.iter().enumerate() {
        exact.entry(&bone.name).or_insert(index);
        loose.entry(bare_name(&bone.name)).or_insert(index);
    }
    // An FBX file's root has no name, and matches nothing.
    let source = |bone: &Bone| {
        exact
            .get(&bone.name)
            .or_else(|| loose.get(&bare_name(&bone.name)))
            .copied()
            .filter(|_| !bone.name.is_empty())
    };
    to.iter().map(source).collect()
}

/// Makes `mixamorig:Hips`, `mixamorig9_Hips`, `mixamorigHips` and `Armature|hips` all `hips`.
fn bare_name(name: &str) -> String {
    let name = name
        .rsplit([':', '|'])
        .next()
        .unwrap_or(name)
        .to_lowercase();
    let name = match name.split_once("mixamorig") {
        Some((_, rest)) => rest.trim_start_matches(|c: char| c.is_ascii_digit()),
        None => name.strip_prefix("valvebiped.").unwrap_or(&name),
    };
    name.chars().filter(|c| c.is_alphanumeric()).collect()
}
