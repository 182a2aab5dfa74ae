//! Joins the objects of one or more scenes into one skeleton.

use std::collections::HashMap;

use glam::{Affine3A, Mat3A, Vec3};

use super::layout::{Binds, Layout, decompose};
use super::object::{Content, File, Kind, Object, Track, clip_key};
use crate::import::error::Result;
use crate::import::{limits, select};
use crate::scene::{Attachment, Bone, Hitbox, Light};
const LONGEST_ALIAS_CHAIN: usize = 64;

/// An object's tracks by [`clip_key`], with aliases followed.
pub type Tracks<'a> = HashMap<&'a str, &'a Track>;

/// Each object is a bone, so that anything can hang from anything.
#[derive(Default)]
pub struct Tree<'a> {
    pub bones: Vec<Bone>,
    /// For each bone.
    pub tracks: Vec<Tracks<'a>>,
    /// The names of all clips, in the order met and with repeats.
    pub clip_names: Vec<&'a str>,
    pub hitboxes: Vec<Hitbox>,
    pub attachments: Vec<Attachment>,
    pub lights: Vec<Light>,
    /// For each bone, the clips that stand for another, which may be in another file.
    aliases: Vec<HashMap<&'a str, &'a str>>,
    /// The bones that later scenes share.
    shared: HashMap<&'a str, usize>,
}

/// Where the objects of one scene went.
pub struct Placed<'a> {
    pub file: &'a File,
    /// For each object, its bone.
    pub bones: Vec<usize>,
    by_name: HashMap<&'a str, usize>,
}

/// The object of a weapon that the game lays on the hand's socket.
pub fn weapon_dummy(file: &File) -> Option<usize> {
    file.objects
        .iter()
        .position(|object| object.name.to_lowercase().ends_with("wea_dummy"))
}

impl<'a> Tree<'a> {
    /// Adds a scene. Its bones become those of the same name that are already there, unless it
    /// is hung from one.
    pub fn add(
        &mut self,
        file: &'a File,
        hung_from: Option<&str>,
        binds: &Binds,
    ) -> Result<Placed<'a>> {
        let hook = hung_from
            .map(|name| select::bone(&self.bones, name, &file.path))
            .transpose()?;
        let mut layout = Layout::of(file, binds)?;
        let grip = weapon_dummy(file).filter(|_| hook.is_some());
        if let Some(grip) = grip.filter(|&grip| layout.places[grip].inverse().is_finite()) {
            layout.rests[0] = decompose(layout.places[grip].inverse() * layout.places[0]);
        }

        let mut bones: Vec<usize> = Vec::new();
        for (index, object) in file.objects.iter().enumerate() {
            let is_bone = matches!(object.kind, Kind::Bone | Kind::BoneSystem);
            let shared = self
                .shared
                .get(&*object.name)
                .copied()
                .filter(|_| is_bone && hook.is_none());
            let bone = shared.unwrap_or_else(|| {
                let parent = layout.parents[index].map(|parent| bones[parent]).or(hook);
                let bone = self.push(Bone {
                    name: object.name.clone(),
                    parent,
                    rest: layout.rests[index],
                });
                self.mark(object, bone);
                bone
            });
            // The grip stays on its socket in every clip.
            if grip != Some(index) {
                self.add_tracks(object, bone);
            }
            bones.push(bone);
        }
        for (&name, &object) in layout.bones.iter().filter(|_| hook.is_none()) {
            self.shared.entry(name).or_insert(bones[object]);
        }
        // A bone is preferred to a mesh of the same name where a skin asks for one.
        let by_name = layout
            .objects
            .into_iter()
            .chain(layout.bones)
            .map(|(name, object)| (name, bones[object]))
            .collect();
        limits::BONES.check(self.bones.len(), &file.path)?;
        Ok(Placed {
            file,
            bones,
            by_name,
        })
    }

    /// Gives the objects of a scene, and the shared bones, the clips that their namesakes have in
    /// another. Returns whether there was any namesake.
    pub fn borrow_clips(&mut self, placed: &Placed, from: &'a File) -> bool {
        let mut found = false;
        for object in from
            .objects
            .iter()
            .filter(|object| !object.clips.is_empty())
        {
            if let Some(bone) = self.find(placed, &object.name) {
                self.add_tracks(object, bone);
                found = true;
            }
        }
        found
    }

    /// Gives each alias the track that it stands for, once every file has been added.
    pub fn follow_aliases(&mut self) {
        for (tracks, aliases) in self.tracks.iter_mut().zip(&self.aliases) {
            let followed = aliases.iter().filter_map(|(&name, &target)| {
                let chain = std::iter::successors(Some(target), |name| aliases.get(name).copied());
                Some((
                    name,
                    *chain
                        .take(LONGEST_ALIAS_CHAIN)
                        .find_map(|name| tracks.get(name))?,
                ))
            });
            let followed = Vec::from_iter(followed);
            tracks.extend(followed);
        }
    }

    /// The bone that a mesh of the scene means by a name.
    pub fn find(&self, placed: &Placed, name: &str) -> Option<usize> {
        placed
            .by_name
            .get(name)
            .or_else(|| self.shared.get(name))
            .copied()
    }

    pub fn is_shared(&self, name: &str) -> bool {
        self.shared.contains_key(name)
    }

    /// Adds a bone that a skin names and no scene has, where that skin was bound to it.
    pub fn stand_in(&mut self, name: &'a str, bind: Affine3A) -> usize {
        let bone = self.push(Bone {
            name: name.into(),
            parent: None,
            rest: decompose(bind),
        });
        self.shared.insert(name, bone);
        bone
    }

    fn push(&mut self, bone: Bone) -> usize {
        self.bones.push(bone);
        self.tracks.push(Tracks::new());
        self.aliases.push(HashMap::new());
        self.bones.len() - 1
    }

    /// Gives a bone the object's tracks for the clips that it has none for.
    fn add_tracks(&mut self, object: &'a Object, bone: usize) {
        for record in &object.clips {
            self.clip_names.push(&record.name);
            let key = clip_key(&record.name);
            if self.tracks[bone].contains_key(key) || self.aliases[bone].contains_key(key) {
                continue;
            }
            match &record.content {
                Content::Track(track) => _ = self.tracks[bone].insert(key, track),
                Content::Alias(target) => _ = self.aliases[bone].insert(key, clip_key(target)),
            }
        }
    }

    /// Makes a hitbox of a box, and attachments of a light, a line or a sphere.
    fn mark(&mut self, object: &Object, bone: usize) {
        let Bone {
            parent: Some(parent),
            rest,
            ..
        } = self.bones[bone]
        else {
            return;
        };
        let mut attach = |name: String, point| {
            self.attachments.push(Attachment {
                name,
                bone: parent,
                to_bone: rest.to_affine() * Affine3A::from_translation(point),
            });
        };
        match &object.kind {
            Kind::Light(lights) => {
                attach(object.name.clone(), Vec3::ZERO);
                self.lights.extend(lights.iter().map(|light| Light {
                    bone: parent,
                    to_bone: rest.to_affine() * light.to_bone,
                    ..light.clone()
                }));
            }
            Kind::Sphere { centre } => attach(object.name.clone(), *centre),
            Kind::Line(segments) => {
                let [start, _] = segments.first().copied().unwrap_or_default();
                attach(object.name.clone(), start.into());
                if let Some([start, offset]) =
                    segments.last().map(|segment| segment.map(Vec3::from))
                {
                    attach(format!("{}_end", object.name), start + offset);
                }
            }
            &Kind::Box {
                centre,
                axes: [x, y, z],
                half_size,
            } => {
                let to_parent = rest.to_affine()
                    * Affine3A::from_cols(x.into(), y.into(), z.into(), centre.into());
                // A hitbox lies along its bone's axes, so one that is askew needs a bone of its own.
                let (bone, to_bone) = if is_square_on(to_parent.matrix3) {
                    (parent, to_parent)
                } else {
                    let rest = decompose(to_parent);
                    (
                        self.push(Bone {
                            name: format!("{}_axes", object.name),
                            parent: Some(parent),
                            rest,
                        }),
                        Affine3A::IDENTITY,
                    )
                };
                let [a, b] = [-half_size, half_size].map(|corner| to_bone.transform_point3(corner));
                self.hitboxes.push(Hitbox {
                    bone,
                    group: 0,
                    min: a.min(b),
                    max: a.max(b),
                });
            }
            _ => {}
        }
    }
}

fn is_square_on(axes: Mat3A) -> bool {
    [axes.x_axis, axes.y_axis, axes.z_axis]
        .iter()
        .all(|axis| axis.abs().max_element() >= 0.9999 * axis.length())
}
