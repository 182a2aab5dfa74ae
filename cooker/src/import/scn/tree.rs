//! Joins the objects of one or more scenes into one skeleton.

use std::collections::HashMap;

use glam::{Affine3A, Mat3A, Mat4, Vec3};

use super::object::{Content, File, Kind, Object, Track};
use crate::import::error::{ImportError, ImportErrorKind, Result};
use crate::import::{keyed, limits};
use crate::message;
use crate::scene::{Attachment, Bone, Hitbox, Transform};

/// The name under which both spellings of the rest clip go.
const REST_CLIP: &str = "base";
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

pub fn clip_key(name: &str) -> &str {
    if name.eq_ignore_ascii_case(REST_CLIP) {
        REST_CLIP
    } else {
        name
    }
}

impl<'a> Tree<'a> {
    /// Adds a scene. Its bones become those of the same name that are already there, unless it
    /// is hung from one.
    pub fn add(&mut self, file: &'a File, hung_from: Option<&str>) -> Result<Placed<'a>> {
        let hook = hung_from.map(|name| self.hook(file, name)).transpose()?;
        let mut placed = Placed {
            file,
            bones: Vec::new(),
            by_name: HashMap::new(),
        };
        let mut new_bones = Vec::new();
        for object in &file.objects {
            let is_bone = matches!(object.kind, Kind::Bone | Kind::BoneSystem);
            let bone = match self
                .shared
                .get(&*object.name)
                .filter(|_| is_bone && hook.is_none())
            {
                Some(&shared) => shared,
                None => {
                    // Only an earlier object can be a parent, so there can be no loop.
                    let parent = placed
                        .by_name
                        .get(&*object.parent)
                        .or(placed.bones.first())
                        .copied();
                    let bone = self.push(Bone {
                        name: object.name.clone(),
                        parent: parent.or(hook),
                        rest: rest(object),
                    });
                    self.mark(object, bone);
                    new_bones.extend(is_bone.then_some((&*object.name, bone)));
                    bone
                }
            };
            self.add_tracks(object, bone);
            placed.by_name.entry(&object.name).or_insert(bone);
            placed.bones.push(bone);
        }
        // A bone is preferred to a mesh of the same name where a skin asks for one.
        for &(name, bone) in new_bones.iter().rev() {
            placed.by_name.insert(name, bone);
        }
        for (name, bone) in new_bones.into_iter().filter(|_| hook.is_none()) {
            self.shared.entry(name).or_insert(bone);
        }
        limits::BONES.check(self.bones.len(), &file.path)?;
        Ok(placed)
    }

    /// Gives the objects of a scene the clips that their namesakes have in another.
    pub fn borrow_clips(&mut self, placed: &Placed, from: &'a File) {
        for object in &from.objects {
            placed
                .by_name
                .get(&*object.name)
                .into_iter()
                .for_each(|&bone| self.add_tracks(object, bone));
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
        self.bones.len() - 1
    }

    fn hook(&self, file: &File, wanted: &str) -> Result<usize> {
        let names = || self.bones.iter().map(|bone| bone.name.as_str());
        let found = names().position(|name| name.eq_ignore_ascii_case(wanted));
        found.ok_or_else(|| {
            ImportError::new(
                ImportErrorKind::BadOption,
                &file.path,
                message::not_found("bone", wanted, names()),
            )
        })
    }

    /// Gives a bone the object's tracks for the clips that it has none for.
    fn add_tracks(&mut self, object: &'a Object, bone: usize) {
        let own: HashMap<_, _> = object
            .clips
            .iter()
            .rev()
            .map(|record| (clip_key(&record.name), &record.content))
            .collect();
        for record in &object.clips {
            let chain = std::iter::successors(Some(&record.content), |content| match content {
                Content::Alias(target) => own.get(clip_key(target)).copied(),
                Content::Track(_) => None,
            });
            self.clip_names.push(&record.name);
            if let Some(Content::Track(track)) = chain.take(LONGEST_ALIAS_CHAIN).last() {
                self.tracks[bone]
                    .entry(clip_key(&record.name))
                    .or_insert(track);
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
            Kind::Light => attach(object.name.clone(), Vec3::ZERO),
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

fn decompose(affine: Affine3A) -> Transform {
    keyed::decompose(&Mat4::from(affine).to_cols_array())
}

/// An object's own matrix may be in model space, so any track is more to be trusted.
fn rest(object: &Object) -> Transform {
    let defaults = object
        .clips
        .iter()
        .filter_map(|record| match &record.content {
            Content::Track(track) => Some((clip_key(&record.name) != REST_CLIP, track.defaults?)),
            Content::Alias(_) => None,
        });
    defaults.min_by_key(|&(is_other, _)| is_other).map_or_else(
        || keyed::decompose(&object.matrix),
        |(_, defaults)| defaults,
    )
}
