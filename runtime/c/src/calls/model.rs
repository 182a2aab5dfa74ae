//! Loading a model, and asking about it.

use core::ffi::c_void;

use hmd8::{Aligned, Body, ClipId, Textures, VramPoint, VramRect};

use crate::c::*;
use crate::convert::{Out, Raw, Upload, array};
use crate::handle::{Model, Slot, Source, Textured};
use crate::status::{BAD_ARGUMENT, NO_SUCH_ID, Result};

/// A body as C holds it. It is inverted, so that 0 can mean the first variant: no body shows every part.
pub fn body_to_c(body: Body) -> u32 {
    // SAFETY: a body is any 32 bits.
    !unsafe { core::mem::transmute::<Body, u32>(body) }
}

#[inline(always)]
pub fn body_from_c(bits: u32) -> Option<Body> {
    // SAFETY: as above.
    (bits != 0).then(|| unsafe { core::mem::transmute::<u32, Body>(!bits) })
}

/// The game's upload function, as the runtime takes it. The SDKs transfer only whole, aligned words,
/// and read a rectangle as two of them.
pub fn uploader(upload: Upload, user: Raw<c_void>) -> impl FnMut(VramRect, &[u8]) {
    move |VramRect {
              x,
              y,
              width,
              height,
          },
          pixels| {
        let send = |rect: [u16; 4], pixels: &[u8]| {
            let [x, y, w, h] = rect.map(|number| number as i16);
            if w > 0 && h > 0 {
                // SAFETY: it is the game's function, with the game's pointer.
                unsafe {
                    upload(
                        user.0,
                        &Aligned(hmd8_rect { x, y, w, h }).0,
                        pixels.as_ptr().cast(),
                    )
                };
            }
        };
        // Up to 32 bytes, from any address.
        let send_copy = |rect, pixels: &[u8]| {
            let mut copy = Aligned([0; 32]);
            copy.0
                .iter_mut()
                .zip(pixels)
                .for_each(|(to, from)| *to = *from);
            send(rect, &copy.0);
        };
        let row_bytes = 2 * usize::from(width.max(1));
        if !pixels.as_ptr().cast::<u32>().is_aligned() {
            // Only a plain file's can be, and its rows are 2 to 16 pixels.
            let rows = (y..).zip(pixels.chunks(row_bytes));
            rows.for_each(|(y, row)| send_copy([x, y, width, 1], row));
        } else if width & height & 1 == 0 || pixels.len() < 6 {
            send([x, y, width, height], pixels);
        } else {
            // All but the last pixel, and then that with its neighbour again.
            let (right, bottom, end) = (x + width - 1, y + height - 1, pixels.len());
            send([x, y, width, height - 1], pixels);
            send([x, bottom, width - 1, 1], &pixels[end - row_bytes..]);
            let last = if width > 1 {
                [right - 1, bottom, 2, 1]
            } else {
                [x, bottom - 1, 1, 2]
            };
            send_copy(last, &pixels[end - 4..]);
        }
    }
}

pub unsafe fn model_load(out: Slot<Model>, bytes: Raw<c_void>, size: u32) -> Result {
    // SAFETY: the game keeps the bytes.
    let model = hmd8::Model::from_bytes(unsafe { array(bytes.0.cast(), size)? })?;
    let textures = Textures::NONE;
    out.set(Source::FIXED.lend(Textured { model, textures }))
}

pub fn model_vram_size(model: &Model, width: Out<u32>, height: Out<u32>) -> Result {
    let size = model.vram_size();
    width.set(size.0.into())?;
    height.set(size.1.into())
}

pub fn model_upload(
    model: &mut Model,
    x: u16,
    y: u16,
    upload: Upload,
    user: Raw<c_void>,
) -> Result {
    model.value.textures = model.upload_textures(VramPoint::new(x, y), uploader(upload, user))?;
    Ok(())
}

pub fn model_lod_count(model: &Model, out: Out<u32>) -> Result {
    out.set(model.lod_count() as u32)
}

pub fn model_lod(model: &Model, level: usize, out: Slot<Model>) -> Result {
    let mut coarse = *model;
    coarse.value.model = model.lod(level);
    out.set(coarse)
}

pub fn model_use_clips_of(model: &mut Model, owner: &Model) -> Result {
    model.value.model = model.with_clips_of(owner)?;
    Ok(())
}

pub fn model_find(model: &Model, kind: u32, name: &str, out: Out<u32>) -> Result {
    let found = match kind as i32 {
        HMD8_KIND_CLIP => model.find_clip(name).map(|id| id.0),
        HMD8_KIND_BONE => model.find_bone(name).map(|id| id.0),
        HMD8_KIND_ATTACHMENT => model.find_attachment(name).map(|id| id.0),
        HMD8_KIND_EVENT => model.find_event(name).map(|id| id.0),
        HMD8_KIND_MORPH => model.find_morph(name).map(|id| id.0),
        HMD8_KIND_IK_CHAIN => model.find_ik_chain(name).map(|id| id.0),
        HMD8_KIND_PARAMETER => model.find_parameter(name).map(|id| id.0),
        _ => return Err(BAD_ARGUMENT),
    };
    out.set(found.ok_or(NO_SUCH_ID)?.into())
}

pub fn model_clip_duration(model: &Model, clip: ClipId, out: Out<u32>) -> Result {
    out.set(model.clip(clip).ok_or(NO_SUCH_ID)?.duration().0)
}

pub fn model_scratch_bones(model: &Model, out: Out<u32>) -> Result {
    out.set(model.scratch_len() as u32)
}

pub fn model_body_variant(model: &Model, variant: usize, out: Out<u32>) -> Result {
    if variant >= model.body_variant_count() {
        return Err(NO_SUCH_ID);
    }
    out.set(body_to_c(model.body_variant(variant)))
}

pub fn model_choose_body(model: &Model, name: &str, option: usize, body: Out<u32>) -> Result {
    let before = body_from_c(body.get()).unwrap_or(model.body_variant(0));
    let mut groups = model.body_groups();
    let group = groups
        .find(|group| group.name().eq_ignore_ascii_case(name))
        .ok_or(NO_SUCH_ID)?;
    body.set(body_to_c(group.choose(before, option).ok_or(NO_SUCH_ID)?))
}
