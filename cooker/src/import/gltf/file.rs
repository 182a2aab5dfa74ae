//! Opens a .gltf or .glb, with its buffers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::document::{Document, Preamble, View};
use super::{compression, extensions};
use crate::import::context::Context;
use crate::import::error::{ImportError, ImportErrorKind, Result};
use crate::import::files::{base_name, folder_of};
use crate::import::input::Input;
use crate::import::limits::{self, Tally};
use crate::text;

pub struct File {
    pub path: PathBuf,
    pub document: Document,
    buffers: Vec<Vec<u8>>,
    /// The contents of the buffer views that were compressed.
    unpacked: HashMap<usize, Vec<u8>>,
    /// Any number of accessors may read the same bytes.
    pub numbers: RefCell<Tally>,
}

impl File {
    pub fn open(input: Input, context: &mut Context) -> Result<Self> {
        let (json, mut binary) = chunks(&input)?;
        let document = parse(&input, json)?;
        let mut file = Self {
            path: input.path.clone(),
            document,
            buffers: Vec::new(),
            unpacked: HashMap::new(),
            numbers: RefCell::new(Tally::new(limits::NUMBERS)),
        };
        for buffer in &file.document.buffers {
            let bytes = match &buffer.uri {
                // It stands for the compressed views, in readers that cannot decode them.
                _ if buffer
                    .extensions
                    .values()
                    .any(|extension| extension["fallback"] == true) =>
                {
                    Vec::new()
                }
                None => binary.take().unwrap_or_default().to_vec(),
                Some(uri) => match file.resolve(uri, context)? {
                    Resource::Inline(bytes) => bytes,
                    Resource::File(path) => context.load(&path)?.bytes,
                    Resource::Missing(name) => {
                        let message = format!(
                            "its buffer \"{name}\" was not found beside it or in a --game-dir; copy it there, or export a .glb"
                        );
                        return Err(input.error(ImportErrorKind::Unreadable, message));
                    }
                },
            };
            file.buffers.push(bytes);
        }
        file.unpack_views(context)?;
        Ok(file)
    }

    fn unpack_views(&mut self, context: &mut Context) -> Result<()> {
        let mut total = Tally::new(limits::UNPACKED_BYTES);
        for (index, view) in self.document.buffer_views.iter().enumerate() {
            let Some(stored) = &view.extensions.meshopt else {
                continue;
            };
            total.add(stored.count.saturating_mul(stored.byte_stride), &self.path)?;
            let buffer = self.get(&self.buffers, stored.buffer, "buffer")?;
            let packed = buffer
                .get(stored.byte_offset..)
                .and_then(|rest| rest.get(..stored.byte_length));
            let bytes = (packed.ok_or("it runs past the end of its buffer"))
                .and_then(|packed| compression::meshopt(packed, stored))
                .map_err(|fault| {
                    self.damaged(format!(
                        "buffer view {index} is compressed with meshopt, but {fault}"
                    ))
                })?;
            context.allow_geometry(bytes.len() / 4);
            self.unpacked.insert(index, bytes);
        }
        Ok(())
    }

    pub fn damaged(&self, problem: impl AsRef<str>) -> ImportError {
        ImportError::new(
            ImportErrorKind::Damaged,
            &self.path,
            format!("{}; export the model again", problem.as_ref()),
        )
    }

    /// Follows an index.
    pub fn get<'a, T>(&self, items: &'a [T], index: usize, what: &str) -> Result<&'a T> {
        items.get(index).ok_or_else(|| {
            self.damaged(format!(
                "{what} {index} is referred to, but there are only {}",
                items.len()
            ))
        })
    }

    pub fn view(&self, index: usize) -> Result<(&View, &[u8])> {
        let view = self.get(&self.document.buffer_views, index, "buffer view")?;
        if let Some(bytes) = self.unpacked.get(&index) {
            return Ok((view, bytes));
        }
        let rest = self
            .get(&self.buffers, view.buffer, "buffer")?
            .get(view.byte_offset..);
        let bytes = rest.and_then(|rest| rest.get(..view.byte_length));
        Ok((
            view,
            bytes.ok_or_else(|| {
                self.damaged(format!(
                    "buffer view {index} runs past the end of its buffer"
                ))
            })?,
        ))
    }

    /// Only the model's own folder and those that the user gave are searched.
    pub fn resolve(&self, uri: &str, context: &mut Context) -> Result<Resource> {
        if let Some(data) = uri.strip_prefix("data:") {
            let lenient = GeneralPurposeConfig::new()
                .with_decode_padding_mode(DecodePaddingMode::Indifferent);
            let decoded = data.split_once(";base64,").and_then(|(_, text)| {
                GeneralPurpose::new(&base64::alphabet::STANDARD, lenient)
                    .decode(text)
                    .ok()
            });
            return decoded
                .map(Resource::Inline)
                .ok_or_else(|| self.damaged("a data: URI is not valid base64"));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let folders = [
            &[folder_of(&self.path).to_owned()],
            &context.options.game_dirs[..],
        ]
        .concat();
        let spellings = [&name, uri, name.trim_start_matches("../"), base_name(&name)];
        let found = spellings
            .into_iter()
            .find_map(|name| context.files.find_in_games(&folders, name));
        Ok(found.map_or_else(
            || Resource::Missing(name.chars().take(200).collect()),
            Resource::File,
        ))
    }
}

/// What a URI leads to.
pub enum Resource {
    Inline(Vec<u8>),
    File(PathBuf),
    Missing(String),
}

/// The JSON, and the binary chunk if this is a .glb that has one.
fn chunks(input: &Input) -> Result<(&[u8], Option<&[u8]>)> {
    if !input.bytes.starts_with(b"glTF") {
        return Ok((
            input
                .bytes
                .strip_prefix(b"\xEF\xBB\xBF")
                .unwrap_or(&input.bytes),
            None,
        ));
    }
    let version = *input.read::<u32>(4, "the header")?;
    if version != 2 {
        return Err(old_version(input, &version.to_string()));
    }
    let chunk =
        |at: usize, what: &str| input.slice(at + 8, *input.read::<u32>(at, what)? as usize, what);
    let json = chunk(12, "the JSON chunk")?;
    let next = 20 + json.len();
    let has_binary = input.bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    let binary = has_binary
        .then(|| chunk(next, "the binary chunk"))
        .transpose()?;
    // Some exporters pad the JSON with NULs.
    Ok((json.split(|&byte| byte == 0).next().unwrap_or(json), binary))
}

fn parse(input: &Input, json: &[u8]) -> Result<Document> {
    limits::JSON_BYTES.check(json.len(), &input.path)?;
    // Every item of an array or object takes memory, however few bytes it has.
    let count = |marks: &[u8]| json.iter().filter(|byte| marks.contains(byte)).count();
    limits::JSON_GROUPS.check(count(b"{["), &input.path)?;
    limits::JSON_ITEMS.check(count(b","), &input.path)?;
    let invalid = |error: serde_json::Error| {
        let cause: String = error.to_string().chars().take(200).collect();
        input.error(
            ImportErrorKind::Damaged,
            format!("not valid glTF 2.0 ({cause}); export the model again"),
        )
    };
    match serde_json::from_slice::<Preamble>(json)
        .map_err(invalid)?
        .asset
        .version
        .as_str()
    {
        "" => {
            return Err(input.error(
                ImportErrorKind::Unsupported,
                "this is JSON, but not glTF: it has no asset.version",
            ));
        }
        version if !version.starts_with('2') => {
            return Err(old_version(input, &text::name(version)));
        }
        _ => {}
    }
    let document: Document = serde_json::from_slice(json).map_err(invalid)?;
    if let Some(extension) = extensions::unreadable(&document) {
        let extension = text::name(extension);
        let message = format!(
            "it needs the extension {extension}, which cannot be read; open it in the tool that made it, and export it without"
        );
        return Err(input.error(ImportErrorKind::Unsupported, message));
    }
    Ok(document)
}

fn old_version(input: &Input, version: &str) -> ImportError {
    input.error(
        ImportErrorKind::Unsupported,
        format!("glTF version {version} cannot be read; export it as glTF 2.0"),
    )
}
