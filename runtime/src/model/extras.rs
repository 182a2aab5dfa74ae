//! The getters and checks of the chunks that only some games use.

use super::Model;
use crate::format::chunks::{Table, require};
use crate::format::extras::{IkChainRecord, tag};
use crate::format::{LoadError, take_all};
use crate::ids::{BoneId, IkChainId};

impl<'a> Model<'a> {
    /// The light that is baked into each vertex, as the GPU takes a colour: red in the low byte, and
    /// 128 for a texture as it is. Empty unless the model was cooked with `--vertex-colours`.
    #[doc(alias("vertex_colors", "prelit"))]
    pub fn vertex_colours(&self) -> &'a [u32] {
        // Each level of detail has fewer vertices than the one before, and so knows its own item.
        let levels = Table::read(self.extension.payload(tag::COLOURS)).unwrap_or(Table::EMPTY);
        let own = levels
            .iter()
            .find(|item| item.len() == 4 * self.vertex_count());
        own.and_then(take_all).unwrap_or(&[])
    }

    /// An IK chain's three bones, such as a thigh, a shin and a foot.
    pub fn ik_chain(&self, chain: IkChainId) -> Option<[BoneId; 3]> {
        Some(self.ik_chains().get(chain.index())?.bones.map(BoneId))
    }

    #[inline(always)]
    pub(crate) fn ik_chains(&self) -> &'a [IkChainRecord] {
        self.extension.records(tag::IK_CHAINS)
    }

    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(super) fn check_extras(&self) -> Result<(), LoadError> {
        let bytes = |tag| self.extension.payload(tag).len();
        require(
            tag::COLOURS,
            bytes(tag::COLOURS) == 0 || !self.vertex_colours().is_empty(),
        )?;
        let mouth = self.mouth_morph();
        require(
            tag::MOUTH_MORPH,
            mouth.map_or(bytes(tag::MOUTH_MORPH) == 0, |morph| {
                morph.index() < self.mesh.morphs().count()
            }),
        )?;
        let chains = self.ik_chains();
        let is_whole = size_of_val(chains) == bytes(tag::IK_CHAINS);
        let is_sound = |&IkChainRecord { bones, last, .. }: &IkChainRecord| {
            let [upper, lower, end] = bones;
            upper < lower
                && lower < end
                && end <= last
                && usize::from(last) < self.rig.parents.len()
        };
        require(tag::IK_CHAINS, is_whole && chains.iter().all(is_sound))
    }
}
