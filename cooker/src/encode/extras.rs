//! The chunks that only some games use.

use hmd8::format::extras::{IkChainRecord, MotionHead, tag};

use super::Put;
use super::chunks::{Chunk, array, table};
use crate::cooked::{Cooked, Grid, IkChain};

/// They go before the other chunks, where the runtime finds them soonest. `stored` has the
/// vertices in their stored order.
pub fn chunks(cooked: &Cooked, stored: &[u16]) -> Vec<Chunk> {
    let extras = &cooked.extras;
    let chains = extras.ik_chains.iter().map(|chain| ik_chain(cooked, chain));
    vec![
        (tag::MOUTH_MORPH, array(extras.mouth_morph)),
        (
            tag::PARAMETERS,
            array(extras.parameters.iter().map(|(_, record)| *record)),
        ),
        (tag::GRIDS, table(extras.grids.iter().map(grid))),
        (
            tag::CLIP_GRIDS,
            table(extras.clip_grids.iter().cloned().map(array)),
        ),
        (tag::IK_CHAINS, array(chains)),
        (tag::LIGHTS, array(extras.lights.clone())),
        (tag::TEXTURE_MOTIONS, table(motions(cooked))),
        (tag::COLOURS, table(colours(cooked, stored))),
    ]
}

fn grid(grid: &Grid) -> Vec<u8> {
    let mut bytes = Vec::new();
    bytes.put(&grid.head);
    bytes.put(&grid.keys[..]);
    bytes.put(&grid.clips[..]);
    bytes.put(&grid.offsets[..]);
    bytes.pad(4);
    bytes
}

fn motions(cooked: &Cooked) -> Vec<Vec<u8>> {
    let all = (0..).zip(&cooked.sheet.textures);
    let all = all.flat_map(|(index, texture)| texture.motions.iter().map(move |own| (index, own)));
    let item = |(texture, own): (u16, &crate::cooked::Motion)| {
        let head = MotionHead {
            texture,
            driver: own.driver,
            period: own.period,
            rate: own.rate,
        };
        [array([head]), array(own.keys.iter().copied())].concat()
    };
    all.map(item).collect()
}

/// Those of each level of detail, or nothing.
fn colours(cooked: &Cooked, stored: &[u16]) -> Vec<Vec<u8>> {
    if cooked.vertices.iter().any(|vertex| vertex.colour.is_none()) {
        return Vec::new();
    }
    let of = |mesh: &Cooked, stored: &[u16]| {
        let colours = stored
            .iter()
            .map(|&at| mesh.vertices[usize::from(at)].colour);
        array(colours.flatten().map(|[r, g, b]| [r, g, b, 0]))
    };
    let coarse = cooked.lods.iter().map(|lod| {
        let ranges = crate::stream::build(&lod.mesh).ranges.into_iter();
        of(
            &lod.mesh,
            &Vec::from_iter(ranges.flat_map(|range| range.vertices)),
        )
    });
    [of(cooked, stored)].into_iter().chain(coarse).collect()
}

fn ik_chain(cooked: &Cooked, chain: &IkChain) -> IkChainRecord {
    let [upper, _, end] = chain.bones;
    let follows = |&bone: &u16| {
        std::iter::successors(Some(bone), |&bone| cooked.bones[usize::from(bone)].parent)
            .any(|above| above == upper)
    };
    IkChainRecord {
        bones: chain.bones,
        last: (end..cooked.bones.len() as u16)
            .rfind(follows)
            .unwrap_or(end),
        knee: chain.knee,
    }
}
