//! Runs every command that reads a blob or a pack on bytes in memory, for the fuzzer.

use clap::Parser;

use super::{inspect, tim};
use crate::explain::{explain, explain_pack};
use crate::preview::{Preview, PreviewOptions};

/// The options of `preview` refer to `--compare`.
#[derive(Parser)]
struct Line {
    #[arg(long)]
    compare: bool,
    #[command(flatten)]
    preview: PreviewOptions,
}

/// Makes all that the commands can of a file, and returns the texts: none if it does not load.
pub fn describe_in_every_way(blob: &[u8]) -> Vec<String> {
    if let Ok(pack) = explain_pack(blob) {
        return [false, true].map(|json| inspect::text(&pack, json)).into();
    }
    let (Ok(explained), Ok(model)) = (explain(blob), super::load(blob, "blob".as_ref())) else {
        return Vec::new();
    };
    model.textures().for_each(|image| drop(tim::tim(&image)));
    let options = Line::parse_from(["preview", "--size=32", "--clip=0"]).preview;
    _ = Preview::new(&model, None, None, &options).and_then(|preview| preview.contact_sheet());
    vec![
        inspect::text(&explained, false),
        inspect::text(&explained, true),
        crate::constants::rust::blob(&model, "blob"),
        crate::constants::c::blob(&model, "blob".as_ref()),
    ]
}
