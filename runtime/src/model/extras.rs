//! The getters and checks of the chunks that only some games use.

use super::Model;
use crate::format::chunks::{Table, require};
use crate::format::extras::{
    Grid, IkChainRecord, LightRecord, MAX_PARAMETERS, MotionHead, ParameterRecord, tag,
};
use crate::format::{LoadError, take_all, take_one};
use crate::ids::{BoneId, IkChainId, ParameterId};
use crate::math::Fixed;

impl<'a> Model<'a> {
    /// The light that is baked into each vertex, as the GPU takes a colour: red in the low byte, and
    /// 128 for a texture as it is. Empty unless the model was cooked with `--vertex-colours`.
    #[doc(alias("vertex_colors", "prelit"))]
    pub fn vertex_colours(&self) -> &'a [u32] {
        // Each level of detail has fewer vertices than the one before, and so knows its own item.
        let levels = self.extension.table(tag::COLOURS);
        let own = levels
            .iter()
            .find(|item| item.len() == 4 * self.vertex_count());
        own.and_then(take_all).unwrap_or(&[])
    }

    /// An IK chain's three bones, such as a thigh, a shin and a foot.
    pub fn ik_chain(&self, chain: IkChainId) -> Option<[BoneId; 3]> {
        Some(self.ik_chains().get(chain.index())?.bones.map(BoneId))
    }

    /// A parameter's least and greatest values, in its source's units, which are often degrees.
    pub fn parameter_range(&self, parameter: ParameterId) -> Option<[Fixed; 2]> {
        Some(
            self.parameters()
                .get(parameter.index())?
                .range
                .map(Fixed::from_bits),
        )
    }

    #[inline(always)]
    pub(crate) fn parameters(&self) -> &'a [ParameterRecord] {
        self.extension.records(tag::PARAMETERS)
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
        let lights: &[LightRecord] = self.extension.records(tag::LIGHTS);
        require(tag::LIGHTS, size_of_val(lights) == bytes(tag::LIGHTS))?;
        self.check_grids()?;
        // A pool's model has no textures of its own: each level lists them.
        let last_texture = self.texture_count().wrapping_sub(1);
        let is_sound = |mut item: &[u8]| {
            let head = take_one::<MotionHead>(&mut item);
            head.is_some_and(|head| usize::from(head.texture) <= last_texture)
                && item.len() % 4 == 0
        };
        let motions = Table::parse(self.extension.payload(tag::TEXTURE_MOTIONS));
        require(
            tag::TEXTURE_MOTIONS,
            motions.is_some_and(|all| all.iter().all(is_sound)),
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

    #[cfg_attr(target_arch = "mips", optimize(size))]
    fn check_grids(&self) -> Result<(), LoadError> {
        let (parameters, bytes) = (
            self.parameters().len(),
            self.extension.payload(tag::PARAMETERS).len(),
        );
        require(
            tag::PARAMETERS,
            parameters <= MAX_PARAMETERS && bytes == parameters * size_of::<ParameterRecord>(),
        )?;
        let table = |tag| Table::parse(self.extension.payload(tag)).ok_or(LoadError::Chunk(tag));
        let (grids, bones) = (table(tag::GRIDS)?, self.scratch_len());
        for item in grids.iter() {
            let is_sound = |grid: Grid| {
                let [columns, rows] = grid.head.parameters.map(usize::from);
                self.has_tracks()
                    && columns.max(rows) < parameters
                    && grid.clips.len() + grid.offsets.len() > 0
                    && grid
                        .clips
                        .iter()
                        .all(|&clip| usize::from(clip) < self.clip_count())
                    && grid
                        .offsets
                        .iter()
                        .all(|offset| usize::from(offset.bone) < bones)
            };
            require(tag::GRIDS, Grid::parse(item).is_some_and(is_sound))?;
        }
        let exists = |&grid: &u16| usize::from(grid) < grids.count();
        let is_sound = |item| take_all(item).is_some_and(|own| own.iter().all(exists));
        require(
            tag::CLIP_GRIDS,
            table(tag::CLIP_GRIDS)?.iter().all(is_sound),
        )
    }
}
