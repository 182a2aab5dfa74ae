//! Indices that cannot be mistaken for one another.

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u16);

        impl $name {
            /// The id as a slice index.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        /// Saturates, so that an index past the end stays past the end.
        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> Self {
                Self(u16::try_from(index).unwrap_or(u16::MAX))
            }
        }
    };
}

id! {
    /// One of a model's bones.
    BoneId
}
id! {
    /// One of a model's clips.
    ClipId
}
id! {
    /// One of a model's attachment points.
    AttachmentId
}
id! {
    /// A kind of event, shared by all of a model's events that have the same name.
    EventId
}
id! {
    /// One of a model's morph targets, which Source calls flexes.
    MorphId
}
id! {
    /// One of a model's limbs that inverse kinematics can bend.
    IkChainId
}
id! {
    /// One of the pose parameters or bone controllers that steer a model's clips.
    ParameterId
}
id! {
    /// One of a pool manifest's models, the same in every level.
    ModelId
}
