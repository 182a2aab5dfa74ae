//! Copies of a model whose face stream stops short, so that a stage's time is the difference that
//! it makes to a real draw call.

use hmd8::Model;
use hmd8::format::Layout;
use hmd8::format::chunks::{Chunks, Table, tag};
use hmd8::format::stream::{END, Record, Section, SectionHead};

const WORDS: usize = 80 * 1024;

#[derive(Clone, Copy)]
pub enum Keep {
    Nothing,
    Vertices,
    VerticesAndMatrices,
}

pub struct Copy([u32; WORDS]);

/// Overwrites words one after another.
struct Writer<'a>(core::slice::IterMut<'a, u32>);

impl Extend<u32> for Writer<'_> {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, words: I) {
        words
            .into_iter()
            .zip(&mut self.0)
            .for_each(|(word, out)| *out = word);
    }
}

impl Copy {
    pub const NEW: Self = Self([0; WORDS]);

    pub fn of(&mut self, blob: &[u8], keep: Keep) -> Model<'_> {
        bytemuck::cast_slice_mut(&mut self.0)[..blob.len()].copy_from_slice(blob);
        for section in sections(blob).expect("the model has no face stream") {
            let start = (section.words.as_ptr().addr() - blob.as_ptr().addr()) / 4;
            let triangle_count = start - size_of::<SectionHead>() / 4;
            self.0[triangle_count] = 0;
            let words = &mut self.0[start..start + section.words.len()];
            words.fill(END);
            let mut writer = Writer(words.iter_mut());
            // Loading refuses a projection that no matrix comes before, so the first one stays.
            let mut is_first = true;
            let kept = section.records().filter(|record| match (keep, record) {
                (Keep::Nothing, _) => false,
                (_, Record::Project { .. }) | (Keep::VerticesAndMatrices, Record::Matrix(_)) => {
                    true
                }
                (_, Record::Matrix(_)) => core::mem::take(&mut is_first),
                _ => false,
            });
            kept.for_each(|record| record.write(&mut writer));
        }
        Model::from_bytes(&bytemuck::cast_slice(&self.0)[..blob.len()])
            .expect("the copy does not load")
    }
}

/// How many vertices the default body has.
pub fn shown_vertices(blob: &[u8]) -> usize {
    let model = Model::from_bytes(blob).expect("the model does not load");
    let ranges = (0..model.bone_range_count()).map(|index| model.bone_range(index));
    ranges
        .filter(|range| range.body_mask & 1 != 0)
        .map(|range| range.count)
        .sum()
}

fn sections(blob: &[u8]) -> Option<impl Iterator<Item = Section<'_>>> {
    let end = Layout::of(blob).ok()?.triangles(blob.len()).ok()?.end;
    let (_, faces) = Chunks::find(blob, end)
        .ok()??
        .find(|(tag, _)| *tag == tag::FACES)?;
    Some(Table::parse(faces)?.iter().filter_map(Section::parse))
}
