//! One .mdl file: its header and skeleton.

use std::ops::RangeInclusive;

use glam::{Quat, Vec3};

use super::records::{self, Header, SecondHeader};
use crate::import::error::{ImportErrorKind, Result};
use crate::import::input::{At, Input, offset};
use crate::import::limits;
use crate::scene::{Bone, Transform};
use crate::text;

const VERSIONS: RangeInclusive<i32> = 44..=49;

pub struct Mdl {
    pub input: Input,
    pub header: At<Header>,
    pub bone_records: Vec<At<records::Bone>>,
    /// In the bind pose.
    pub bones: Vec<Bone>,
}

impl Mdl {
    pub fn parse(input: Input) -> Result<Self> {
        if !input.bytes.starts_with(b"IDST") {
            return Err(input.error(ImportErrorKind::Unsupported, "not a Source .mdl file"));
        }
        let version = *input.read::<i32>(4, "the header")?;
        if !VERSIONS.contains(&version) {
            let message = format!(
                "MDL version {version} cannot be read, only 44 to 49 (Source) and 10 (GoldSrc); decompile it, and compile it again or export it as glTF"
            );
            return Err(input.error(ImportErrorKind::Unsupported, message));
        }
        let header = input.read::<Header>(0, "the header")?;
        let bone_records = input.table::<records::Bone>(0, header.bones, "bones")?;
        limits::BONES.check(bone_records.len(), &input.path)?;
        let bones = bone_records.iter().enumerate().map(|(index, bone)| {
            let parent = (bone.parent != -1)
                .then(|| input.index(bone.at, bone.parent, index, "parent bone"));
            Ok(Bone {
                name: input.string(bone.at, bone.name)?,
                parent: parent.transpose()?,
                rest: rigid(
                    bone.position.into(),
                    Quat::from_array(bone.rotation).normalize(),
                ),
            })
        });
        let bones = bones.collect::<Result<_>>()?;
        Ok(Self {
            input,
            header,
            bone_records,
            bones,
        })
    }

    /// The path that the model was compiled for.
    pub fn name(&self) -> Result<String> {
        if self.header.second_header != 0 {
            let second = self
                .input
                .read::<SecondHeader>(offset(0, self.header.second_header), "the second header")?;
            if second.long_name != 0 {
                return self.input.string(second.at, second.long_name);
            }
        }
        Ok(text::stored_name(&self.header.name))
    }

    /// Checks a bone index that the record at `at` holds.
    pub fn bone(&self, at: usize, index: impl Into<i64>) -> Result<usize> {
        self.input.index(at, index, self.bones.len(), "bone")
    }

    /// Refuses a .vvd or .vtx that was compiled with another .mdl.
    pub fn check_companion(&self, companion: &Input, checksum: i32) -> Result<()> {
        if checksum == self.header.checksum {
            return Ok(());
        }
        let message = format!(
            "its checksum is {checksum:08x} but the .mdl's is {:08x}; copy the .mdl, .vvd and .vtx of one compile together",
            self.header.checksum
        );
        Err(companion.error(ImportErrorKind::Damaged, message))
    }
}

pub fn rigid(translation: Vec3, rotation: Quat) -> Transform {
    Transform {
        translation,
        rotation,
        scale: Vec3::ONE,
    }
}
