//! A model's levels of detail.

use super::Model;
use crate::format::chunks::{LodHead, Table, require, tag};
use crate::format::stream::Record;
use crate::format::{Items, LoadError, MAX_LODS, Untrusted, Validated};
use crate::math::Fixed;
use crate::mesh::{Body, Lod};

impl<'a> Model<'a> {
    /// The number of levels of detail: 1, or up to [`MAX_LODS`] if cooked with `--lod-count`.
    #[inline]
    pub fn lod_count(&self) -> usize {
        1 + self.lod_table().count()
    }

    /// This model at a level of detail. Level 0 is the model itself, and a level past the end means
    /// the coarsest. [`Renderer::choose_lod`](crate::Renderer::choose_lod) picks one.
    ///
    /// A coarse level has its own mesh, no triangle records and no further levels. All else is the
    /// same, so one [`Player`](crate::Player) and one [`Instance`](crate::Instance) serve every
    /// level. Posing it skips the bones that it does not need. It can be drawn in the posture of any
    /// finer level, but not the other way round.
    ///
    /// It copies the model, so keep the levels rather than ask in each frame:
    ///
    /// ```
    /// # use hmd8::{MAX_LODS, Model};
    /// # let bytes = hmd8::include_model!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/fox-lods.hmd8"));
    /// let fox = Model::from_bytes(bytes)?;
    /// let levels: [Model; MAX_LODS] = core::array::from_fn(|level| fox.lod(level));
    /// assert!(levels[2].vertex_count() < fox.vertex_count() / 4);
    /// # Ok::<(), hmd8::LoadError>(())
    /// ```
    #[doc(alias("level_of_detail", "lod_level"))]
    #[inline(never)]
    pub fn lod(&self, level: usize) -> Self {
        let mut model = *self;
        let Some(index) = level.min(self.lod_table().count()).checked_sub(1) else {
            return model;
        };
        let sheet = &mut model.textures.sheet;
        // SAFETY: `check_lods` has read each level in the same way.
        let validated = unsafe { Validated::new() };
        let Ok(lod) = Lod::read(validated, &self.mesh, index, sheet.skins());
        sheet.set_materials(lod.head.materials.into(), lod.skin_table);
        model.mesh = lod.mesh;
        model.clips.posed_bones = lod.head.track_bones.into();
        model
    }

    /// How far a coarse level's surface is from the source's, in inches: 99% of it is nearer. It is
    /// 0 for level 0, and a level past the end means the coarsest.
    pub fn lod_error(&self, level: usize) -> Fixed {
        let head = self.lod_heads().take(level).last();
        Fixed::from_bits(head.map_or(0, |head| head.error as i32))
    }

    /// How many track bones sampling one clip evaluates. The cooker predicts cycles from this.
    #[doc(hidden)]
    pub fn posed_track_bones(&self) -> usize {
        self.clips.posed_bones
    }

    /// Whether lighting must make up for bones that scale. The cooker predicts cycles from this.
    #[doc(hidden)]
    pub fn relights_scaled_bones(&self) -> bool {
        self.has_scaled_bones()
    }

    /// The face stream that drawing `body` runs. The cooker predicts cycles from this.
    #[doc(hidden)]
    pub fn stream_records(&self, body: Body) -> impl Iterator<Item = Record> + use<'a, '_> {
        self.mesh
            .sections(body)
            .flat_map(|section| section.records())
    }

    /// Of each coarse level.
    #[inline(always)]
    pub(crate) fn lod_heads(&self) -> impl Iterator<Item = &'a LodHead> + use<'a> {
        let table = self.lod_table();
        (0..table.count()).map(move |index| {
            // SAFETY: `check_lods` has read each head.
            let Ok(head) = Lod::head(unsafe { Validated::new() }, &table, index);
            head
        })
    }

    #[inline(always)]
    fn lod_table(&self) -> Table<'a> {
        // SAFETY: `check_lods` has read it.
        let Ok(table) = self.mesh.lods.table(unsafe { Validated::new() });
        table
    }

    /// Checks each coarse level as the finest is checked. Without `with_faces`, the caller must
    /// check their sections.
    #[cfg_attr(target_arch = "mips", optimize(size))]
    pub(super) fn check_lods(&self, with_faces: bool) -> Result<(), LoadError> {
        let count = self.mesh.lods.table(Untrusted)?.count();
        require(
            tag::LODS,
            count == 0 || (count < MAX_LODS && self.mesh.has_stream()),
        )?;
        let mut finer_error = 0;
        for index in 0..count {
            let lod = Lod::read(Untrusted, &self.mesh, index, self.textures.sheet.skins());
            let is_sound = lod.is_ok_and(|Lod { head, mut mesh, .. }| {
                let has_faces = mesh.stream.sections.count() > 0;
                if !with_faces {
                    mesh.stream.sections = Items::NONE;
                }
                let errors = core::mem::replace(&mut finer_error, head.error)..=i32::MAX as u32;
                let posed = usize::from(head.track_bones);
                let is_posed = |bone: u16| match &self.clips.tracks {
                    Some(tracks) => usize::from(tracks.map[usize::from(bone)]) < posed,
                    None => true,
                };
                has_faces
                    && mesh.has_stream()
                    && errors.contains(&head.error)
                    && posed <= self.clips.posed_bones
                    && (head.materials == 0 || self.textures.sheet.skins() > 0)
                    && mesh.check(self.rig.bones, head.materials.into()).is_ok()
                    && mesh.ranges.iter().all(|range| is_posed(range.bone.get()))
            });
            require(tag::LODS, is_sound)?;
        }
        Ok(())
    }
}
