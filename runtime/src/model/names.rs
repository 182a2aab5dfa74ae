//! Looking up clips, bones and the rest by name.

use super::Model;
use crate::clips::Event;
use crate::format::chunks::NameList;
use crate::ids::{AttachmentId, BoneId, ClipId, EventId, IkChainId, MorphId, ParameterId};

macro_rules! named {
    ($noun:literal, $list:ident, $id:ident, $find:ident, $name:ident) => {
        #[doc = concat!("The ", $noun, " with this name, in any letter case.")]
        pub fn $find(&self, name: &str) -> Option<$id> {
            self.names.find(NameList::$list, name).map($id::from)
        }

        #[doc = concat!("The name of this ", $noun, ", if the file holds names.")]
        pub fn $name(&self, id: $id) -> Option<&'a str> {
            self.names.get(NameList::$list, id.index())
        }
    };
}

impl<'a> Model<'a> {
    named!("clip", Clips, ClipId, find_clip, clip_name);
    named!("bone", Bones, BoneId, find_bone, bone_name);
    named!(
        "attachment",
        Attachments,
        AttachmentId,
        find_attachment,
        attachment_name
    );
    named!("kind of event", Events, EventId, find_event, event_name);
    named!("morph", Morphs, MorphId, find_morph, morph_name);
    named!(
        "parameter",
        Parameters,
        ParameterId,
        find_parameter,
        parameter_name
    );
    named!(
        "IK chain",
        IkChains,
        IkChainId,
        find_ik_chain,
        ik_chain_name
    );

    /// The text that the source gave with an event, such as the name of a sound.
    pub fn event_options(&self, event: Event) -> &'a str {
        let options = self.names.get(NameList::EventOptions, event.options.into());
        options.unwrap_or("")
    }

    /// The name of a texture, if the file holds names.
    pub fn texture_name(&self, texture: usize) -> Option<&'a str> {
        self.names.get(NameList::Textures, texture)
    }
}
