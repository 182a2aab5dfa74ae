//! Which bones are stored, and the hierarchy through which tracks reach them.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine3A, Mat3A, Vec3A};

use super::hierarchy::Hierarchy;
use super::prepared::{Node, PreparedScene};
use super::{AnimKind, FitError, FitOptions, Warnings, bind::BoneLimits, not_found};

/// The format's limit on track bones.
const MOST_JOINTS: usize = 255;
/// What the original runtime's scratch memory holds.
const MOST_PLAIN_JOINTS: usize = 80;
const MOST_PALETTE_BONES: usize = 1024;

/// A track bone.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub node: Node,
    pub parent: Option<usize>,
    /// Its index among the stored bones, unless it only carries others.
    pub bone: Option<usize>,
}

pub struct Skeleton {
    /// Parents first.
    pub bones: Vec<Node>,
    /// Parents first. Empty if there would be too many for tracks.
    pub joints: Vec<Joint>,
    /// The source's jaw bone, if any vertex moves with it.
    pub jaw: Option<usize>,
    pub hierarchy: Hierarchy,
}

fn most_joints(options: &FitOptions) -> usize {
    if options.plain {
        MOST_PLAIN_JOINTS
    } else {
        MOST_JOINTS
    }
}

/// The bones that `--keep-bone` names.
pub fn kept_bones(
    prepared: &PreparedScene,
    options: &FitOptions,
) -> Result<BTreeSet<usize>, FitError> {
    let names = prepared.scene.bones.iter().map(|bone| bone.name.as_str());
    let find = |name: &String| {
        let exact = names.clone().position(|known| known == name);
        let found = exact.or_else(|| {
            names
                .clone()
                .position(|known| known.eq_ignore_ascii_case(name))
        });
        found.ok_or_else(|| FitError::BadOption(not_found("bone", name, names.clone())))
    };
    options.keep_bones.iter().map(find).collect()
}

/// The bones that must be stored, and how many may be.
pub fn limits(
    prepared: &PreparedScene,
    options: &FitOptions,
    warnings: &mut Warnings,
) -> Result<BoneLimits, FitError> {
    let scene = &prepared.scene;
    let format = match options.anim {
        Some(AnimKind::Palette) => MOST_PALETTE_BONES,
        Some(AnimKind::Tracks) => most_joints(options) - usize::from(scene.jaw.is_some()),
        None => MOST_JOINTS - usize::from(scene.jaw.is_some()),
    };
    let most = options
        .max_bones
        .map_or(format, |most| most.get().min(format));

    let mut kept = kept_bones(prepared, options)?;
    let limbs = |is_required: bool| {
        let chains = scene.extras.ik_chains.iter();
        let chains = chains.filter(move |chain| chain.is_required == is_required);
        chains.flat_map(|chain| chain.bones)
    };
    let flags = match limbs(true).next() {
        Some(_) => "--keep-bone and --ik name",
        None => "--keep-bone names",
    };
    kept.extend(limbs(true));
    if kept.len() > most {
        let count = kept.len();
        return Err(FitError::OverBudget(format!(
            "{flags} {count} bones, and only {most} are allowed"
        )));
    }
    let hitboxes = scene.hitboxes.iter().map(|hitbox| hitbox.bone);
    let carriers = hitboxes.chain(scene.attachments.iter().map(|attachment| attachment.bone));
    let mut pinned: BTreeSet<usize> = carriers.chain(kept.iter().copied()).collect();
    if pinned.len() > most {
        warnings.add(format!(
            "hitboxes and attachments are on {} bones and {most} are allowed, so some move to a parent",
            pinned.len()
        ));
        pinned = kept;
    }
    if options.max_bones.is_none() && pinned.len() + limbs(false).count() <= most / 2 {
        pinned.extend(limbs(false));
    }
    Ok(BoneLimits {
        most,
        pinned,
        helpers: !options.no_helper_bones,
        only: options.skinned_nodes.clone(),
    })
}

impl Skeleton {
    /// `used` are the nodes that have vertices.
    pub fn new(
        prepared: &PreparedScene,
        used: BTreeSet<Node>,
        pinned: &BTreeSet<usize>,
        (options, hierarchy): (&FitOptions, Hierarchy),
    ) -> Self {
        let rig = &prepared.rig;
        let has_mouth = used.iter().any(|node| rig.moves_with_jaw(node.bone));
        let jaw = rig.jaw.filter(|_| has_mouth).map(|(jaw, _)| jaw);
        let mut stored = used;
        stored.extend(pinned.iter().map(|&bone| Node::bone(bone)));
        let bones: Vec<Node> = stored.iter().copied().collect();

        let mut needed = stored;
        needed.extend(jaw.map(Node::bone));
        let mut nodes = with_useful_ancestors(prepared, &needed);
        if nodes.len() > most_joints(options) {
            nodes.clone_from(&needed);
        }
        if let Some(shared) = &options.shared_rig {
            needed.extend(&shared.nodes);
            nodes.clone_from(&needed);
        }
        let parents = hierarchy.parents(prepared, &nodes);
        nodes.retain(|node| needed.contains(node) || parents.values().any(|parent| parent == node));
        let nodes: Vec<Node> = nodes.into_iter().collect();

        let joint = |&node: &Node| Joint {
            node,
            parent: parents
                .get(&node)
                .and_then(|parent| nodes.binary_search(parent).ok()),
            bone: bones.binary_search(&node).ok(),
        };
        let fits = nodes.len() <= most_joints(options);
        Self {
            joints: nodes.iter().filter(|_| fits).map(joint).collect(),
            bones,
            jaw,
            hierarchy,
        }
    }

    /// The nearest stored ancestor of a stored bone.
    pub fn parent(&self, node: Node, prepared: &PreparedScene) -> Option<usize> {
        prepared
            .rig
            .ancestors(node)
            .find_map(|above| self.bones.binary_search(&above).ok())
    }

    /// The stored bone that stands for a source bone, and the latter's frame within it.
    pub fn carrier(&self, bone: usize, prepared: &PreparedScene) -> (usize, Affine3A) {
        if let Ok(own) = self.bones.binary_search(&Node::bone(bone)) {
            return (own, Affine3A::IDENTITY);
        }
        let (rig, carrier) = (
            &prepared.rig,
            self.parent(Node::bone(bone), prepared).unwrap_or(0),
        );
        (
            carrier,
            rig.place(self.bones[carrier], &rig.bind).inverse() * rig.bind[bone],
        )
    }
}

/// A bone with no vertices is worth a track if, without it, its children would need translation
/// keys or would each repeat its turning.
fn with_useful_ancestors(prepared: &PreparedScene, needed: &BTreeSet<Node>) -> BTreeSet<Node> {
    let rig = &prepared.rig;
    let mut children: BTreeMap<usize, Vec<Node>> = BTreeMap::new();
    let mut nodes = needed.clone();
    let adopt =
        |children: &mut BTreeMap<usize, Vec<Node>>, parent: Option<usize>, nodes: &[Node]| {
            if let Some(parent) = parent {
                children.entry(parent).or_default().extend(nodes);
            }
        };
    for &helper in needed.iter().filter(|node| node.halfway_to.is_some()) {
        adopt(&mut children, Some(helper.bone), &[helper]);
    }
    for bone in (0..rig.parents.len()).rev() {
        let (node, parent) = (Node::bone(bone), rig.parents[bone]);
        let below = children.remove(&bone).unwrap_or_default();
        let in_parent = |node: Node, pose: &[Affine3A]| {
            parent.map_or(Affine3A::IDENTITY, |parent| pose[parent].inverse())
                * rig.place(node, pose)
        };
        let is_steady = |node: Node, same: &dyn Fn(Affine3A, Affine3A) -> bool| {
            let first = in_parent(node, &prepared.poses[0].bones);
            prepared
                .poses
                .iter()
                .all(|pose| same(first, in_parent(node, &pose.bones)))
        };
        let same_place = |a: Affine3A, b: Affine3A| {
            Vec3A::distance(a.translation, b.translation) < prepared.size * 1e-3
        };
        let same_turn = |a: Affine3A, b: Affine3A| Mat3A::abs_diff_eq(&a.matrix3, b.matrix3, 2e-3);
        let is_useful = || match below[..] {
            [] => false,
            [child] => !is_steady(child, &same_place) && is_steady(node, &same_place),
            _ => !(is_steady(node, &same_place) && is_steady(node, &same_turn)),
        };
        if needed.contains(&node) || (rig.rigid[bone] && is_useful()) {
            nodes.insert(node);
            adopt(&mut children, parent, &[node]);
        } else {
            adopt(&mut children, parent, &below);
        }
    }
    nodes
}
