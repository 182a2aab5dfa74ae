//! Fuzzes the runtime's loading and drawing of HMD8 files.

use std::path::Path;
use std::{fs, iter};

use hmd8::{Model, RenderFacePayload, RenderFaces};
use hmd8_samples::damage::Random;
use hmd8_samples::{plant, tiny};

use crate::{Choices, draw, models, pack};

/// Bytes to change, at an aligned address.
#[derive(Clone)]
pub struct Blob(Vec<u32>, usize);

impl Blob {
    pub fn new(bytes: &[u8]) -> Self {
        let mut blob = Self(vec![0; bytes.len().div_ceil(4)], bytes.len());
        blob.copy_from_slice(bytes);
        blob
    }
}

impl std::ops::Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.0)[..self.1]
    }
}

impl std::ops::DerefMut for Blob {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.0)[..self.1]
    }
}

/// The runtime's test files, and small models cooked in each way.
pub fn seeds() -> Vec<Vec<u8>> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../runtime/tests");
    let entries = ["fixtures", "vectors"].map(|folder| fs::read_dir(tests.join(folder)).unwrap());
    let mut paths = Vec::from_iter(entries.into_iter().flatten().map(|e| e.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|name| name == "hmd8"));
    paths.sort();
    let mut blobs = Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));

    let folder = tempfile::tempdir().unwrap();
    let files = iter::chain(tiny::goldsrc::arm().files(), plant::files());
    hmd8_samples::write(&files.collect(), folder.path()).unwrap();
    for model in ["arm.mdl", plant::PATH] {
        for choice in [0, 2, 4, 14] {
            let cooked = models::cook(&folder.path().join(model), choice);
            blobs.extend(cooked.into_iter().flatten().map(|piece| piece.bytes));
        }
    }
    blobs
}

/// Draws a blob as it is, stripped, and compacted.
pub fn play(choices: Choices, file: &[u8]) -> bool {
    let random = &mut Random(u16::from_le_bytes(choices).into());
    let mut blob = Blob::new(file);
    if let Ok(model) = Model::EMPTY.with_texture_chunk(&blob) {
        draw::exercise(model, random, 0);
    }
    let Ok(model) = Model::from_bytes(&blob) else {
        // These accept more vertices than a plain load does.
        _ = hmd8::compact_visible_bodies(&mut blob.clone(), 1, &mut [0; 1024]);
        _ = hmd8::strip(&mut blob);
        return false;
    };
    draw::exercise(model, random, usize::from(choices[1] % 4));
    draw_compacted(&blob, random);
    draw_sharing(model, random);

    let len = hmd8::strip(&mut blob).unwrap();
    // A copy, so that a sanitizer knows where it ends.
    let stripped = Blob::new(&blob[..len]);
    draw::exercise(Model::from_bytes(&stripped).unwrap(), random, 0);
    true
}

/// Draws a model with the clips of a sound one, and a sound one with the model's.
fn draw_sharing(model: Model, random: &mut Random) {
    let sound = |blob| Model::from_bytes(blob).unwrap();
    let owner = sound(hmd8::include_model!(
        "../../../runtime/tests/fixtures/shared-fox.hmd8"
    ));
    let borrower = sound(hmd8::include_model!(
        "../../../runtime/tests/fixtures/shared-cub.hmd8"
    ));
    for joined in [model.with_clips_of(&owner), borrower.with_clips_of(&model)] {
        _ = joined.map(|joined| draw::exercise(joined, random, 0));
    }
}

fn draw_compacted(blob: &Blob, random: &mut Random) -> Option<u32> {
    let visible = random.bits() as u8;
    let (mut indices, mut payloads, mut runs) =
        ([0; 2000], [RenderFacePayload::ZERO; 2000], [0; 99]);
    let model = Model::from_bytes(blob).ok()?;
    let counts = model.fill_render_faces_split_raw(visible, &mut indices, &mut payloads, &mut runs);
    let (mut blob, mut remap) = (blob.clone(), [0; 1024]);
    let len = hmd8::compact_visible_bodies(&mut blob, visible, &mut remap).ok()?;
    let (faces, run_count) = counts.ok()?;
    RenderFaces::remap(&mut indices[..faces], &remap).ok()?;
    let faces = RenderFaces {
        indices: &indices[..faces],
        payloads: &payloads[..faces],
        runs: &runs[..run_count],
    };
    let compacted = Blob::new(&blob[..len]);
    let model = Model::from_compacted(&compacted, faces).ok()?;
    Some(draw::exercise(model, random, 0))
}

/// What `hmd8 inspect`, `hmd8 preview`, `--rust` and `--tim` make of a blob or a pack.
pub fn inspect(_: Choices, file: &[u8]) -> bool {
    let file = match file {
        [b'H', b'M', b'D', b'P', ..] => Blob::new(&pack::repaired(file)),
        _ => Blob::new(file),
    };
    let texts = hmd8_cooker::cli::describe_in_every_way(&file);
    let lines = texts.iter().flat_map(|text| text.split('\n'));
    lines.for_each(models::assert_printable);
    !texts.is_empty()
}
