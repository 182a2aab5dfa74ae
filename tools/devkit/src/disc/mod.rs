//! Writes a bootable PlayStation disc, as a .bin of raw sectors and a .cue.

mod iso9660;
mod sector;
#[path = "../../../../runtime/console/src/cd/short_name.rs"]
mod short_name;
#[cfg(test)]
mod tests;
mod tree;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::{hazards, paths};
use sector::{DATA_BYTES, RAW_BYTES};
use short_name::ShortName;
use tree::{Contents, Folder, Node};

/// An 80-minute disc, less the two seconds before sector 0.
const CAPACITY_SECTORS: u64 = 80 * 60 * 75 - 150;
/// ISO 9660 allows this many folders below the root.
const MAX_DEPTH: usize = 7;
const LICENCE_SECTORS: usize = 12;
const CONFIG_NAME: &str = "SYSTEM.CNF";
/// The folder beside an executable in which its build script leaves files for the disc.
const DATA_FOLDER: &str = "disc";

/// A disc's contents, before they are written.
pub struct Disc {
    root: Folder,
    exe_name: ShortName,
    /// The data of the first sectors.
    licence: Vec<Vec<u8>>,
    /// The files that must not be overwritten.
    inputs: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// The folder of files that an executable reads from its disc, if it has one.
pub fn data_folder(exe: &Path) -> Option<PathBuf> {
    Some(exe.with_file_name(DATA_FOLDER)).filter(|folder| folder.is_dir())
}

impl Disc {
    /// Starts a disc that boots a PS-EXE. The copy on the disc has its hazards patched.
    pub fn new(exe: &Path) -> Result<Self> {
        let origin = exe.display().to_string();
        let (bytes, warnings) = prepare_exe(exe).with_context(|| origin.clone())?;
        // Every BIOS and emulator takes a program that is called .EXE.
        let name = format!("{}.exe", exe.file_stem().unwrap_or_default().display());
        let mut disc = Self {
            root: Folder::default(),
            exe_name: ShortName::of(name.as_bytes()),
            licence: Vec::new(),
            inputs: vec![fs::canonicalize(exe)?],
            warnings,
        };
        let config = format!(
            "BOOT = cdrom:\\{};1\r\nTCB = 4\r\nEVENT = 10\r\nSTACK = 801FFF00\r\n",
            disc.exe_name
        );
        let config = Node {
            origin: format!("the generated {CONFIG_NAME}"),
            contents: Contents::Bytes(config.into_bytes()),
        };
        disc.root.add(CONFIG_NAME, config)?;
        let contents = Contents::Bytes(bytes);
        disc.root.add(&name, Node { origin, contents })?;
        Ok(disc)
    }

    /// Adds a file or a whole folder at the top of the disc, under its own name.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        // A path such as `.` has no name to give a folder.
        let Some(name) = path.file_name() else {
            return self.add_contents(path);
        };
        let node = self.read_node(path, 0)?;
        self.root.add(&name.to_string_lossy(), node)
    }

    /// Adds what a folder holds at the top of the disc.
    pub fn add_contents(&mut self, folder: &Path) -> Result<()> {
        let children = self.children(folder)?;
        children.iter().try_for_each(|child| self.add(child))
    }

    /// Adds a file from memory. `path` has `/` between its folders.
    pub fn add_bytes(&mut self, path: &str, bytes: Vec<u8>) -> Result<()> {
        let (mut origin, mut contents) = (path, Contents::Bytes(bytes));
        while let Some((parent, name)) = origin.rsplit_once('/') {
            let (mut folder, child) = (Folder::default(), origin.to_owned());
            folder.add(
                name,
                Node {
                    origin: child,
                    contents,
                },
            )?;
            (origin, contents) = (parent, Contents::Folder(folder));
        }
        let name = origin;
        self.root.add(
            name,
            Node {
                origin: name.to_owned(),
                contents,
            },
        )
    }

    /// Takes the licence sectors from a file of Sony's SDK, or from the start of a raw disc image.
    pub fn set_licence(&mut self, path: &Path) -> Result<()> {
        /// The SDK's files leave out each sector's sync pattern and address.
        const OMITTED: usize = 16;
        let mut bytes = Vec::new();
        let limit = (LICENCE_SECTORS * RAW_BYTES) as u64;
        let read = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
        read.with_context(|| path.display().to_string())?;
        let omitted = if bytes.starts_with(&sector::SYNC) {
            0
        } else {
            OMITTED
        };
        ensure!(
            bytes.len() == LICENCE_SECTORS * (RAW_BYTES - omitted),
            "{}: this is neither a licence file of 28,032 bytes nor a disc image of raw sectors",
            path.display()
        );
        let data = |raw: &[u8]| raw[sector::DATA_START - omitted..][..DATA_BYTES].to_vec();
        self.licence = bytes.chunks(RAW_BYTES - omitted).map(data).collect();
        self.inputs.push(fs::canonicalize(path)?);
        Ok(())
    }

    /// Each file's path on the disc, its length, and where it came from.
    pub fn files(&self) -> Vec<(String, u64, &str)> {
        let mut files = Vec::new();
        self.root.each_file("", &mut |path, node| {
            files.push((path, node.contents.bytes(), node.origin.as_str()));
        });
        files
    }

    /// Writes the .cue, and the .bin beside it. Returns the length of the .bin.
    pub fn write(&self, cue: &Path) -> Result<u64> {
        let bin = cue.with_extension("bin");
        let bin_name = self.check_outputs(cue, &bin)?;
        let label = self.exe_name.to_string().replace(".EXE", "");
        let boot_files = [ShortName::of(CONFIG_NAME.as_bytes()), self.exe_name];
        let volume = iso9660::lay_out(&self.root, &label, &boot_files);
        if volume.sectors > CAPACITY_SECTORS {
            let files = self.files().into_iter();
            let (_, bytes, origin) = files.max_by_key(|file| file.1).unwrap_or_default();
            bail!(
                "the files need {} sectors, and an 80-minute disc has {CAPACITY_SECTORS}; \
                 the largest is {origin}, of {bytes} bytes",
                volume.sectors
            );
        }

        // Written beside its place first, so that a failure leaves any earlier image whole.
        let unwritable = |path: &Path| format!("cannot write {}", path.display());
        let folder = std::path::absolute(&bin)?.with_file_name("");
        let staged = (tempfile::Builder::new().prefix(".hmd8-"))
            .make_in(folder, |path| File::create_new(path))
            .with_context(|| unwritable(&bin))?;
        self.write_sectors(&volume, staged.as_file())
            .with_context(|| unwritable(&bin))?;
        staged.persist(&bin).with_context(|| unwritable(&bin))?;
        let sheet = format!(
            "FILE \"{bin_name}\" BINARY\r\n  TRACK 01 MODE2/2352\r\n    INDEX 01 00:00:00\r\n"
        );
        fs::write(cue, sheet).with_context(|| unwritable(cue))?;
        Ok(volume.sectors * RAW_BYTES as u64)
    }

    /// Returns the name by which the .cue refers to the .bin.
    fn check_outputs<'a>(&self, cue: &Path, bin: &'a Path) -> Result<&'a str> {
        let name = cue.display();
        ensure!(
            paths::has_extension(cue, "cue"),
            "{name}: the output must end in .cue"
        );
        for output in [cue, bin] {
            let is_input = fs::canonicalize(output).is_ok_and(|path| self.inputs.contains(&path));
            let name = output.display();
            ensure!(
                !is_input,
                "{name} is one of the disc's own files; write the disc elsewhere"
            );
            ensure!(!output.is_dir(), "{name} is a folder; name a file");
        }
        let bin_name = bin.file_name().and_then(|name| name.to_str());
        let bin_name = bin_name.filter(|name| !name.contains(['"', '\n', '\r']));
        bin_name.with_context(|| format!("{name}: a .cue cannot refer to a file of this name"))
    }

    fn write_sectors(&self, volume: &iso9660::Volume, file: &File) -> Result<()> {
        let mut image = Image {
            file: BufWriter::new(file),
            sectors: 0,
        };
        for index in 0..iso9660::VOLUME_SECTOR as usize {
            image.put(
                sector::DATA,
                self.licence.get(index).map_or(&[], Vec::as_slice),
            )?;
        }
        image.put(sector::END_OF_RECORD, &volume.descriptors[0])?;
        image.put(sector::END_OF_FILE, &volume.descriptors[1])?;
        for table in &volume.tables {
            image.put_file(table.as_slice(), table.len() as u64)?;
        }
        for node in &volume.files {
            let copied = match &node.contents {
                Contents::File { path, bytes } => {
                    File::open(path).and_then(|file| image.put_file(file, *bytes))
                }
                Contents::Bytes(bytes) => image.put_file(bytes.as_slice(), bytes.len() as u64),
                Contents::Folder(_) => Ok(()),
            };
            copied.with_context(|| format!("copying {}", node.origin))?;
        }
        (0..iso9660::PADDING_SECTORS).try_for_each(|_| image.put(sector::DATA, &[]))?;
        Ok(image.file.flush()?)
    }

    fn read_node(&mut self, path: &Path, depth: usize) -> Result<Node> {
        let origin = path.display().to_string();
        let metadata = fs::metadata(path).with_context(|| origin.clone())?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let short = ShortName::of(name.as_bytes());
        ensure!(
            short.stem[0] != b' ',
            "{origin}: a name on a disc cannot start with a dot"
        );
        if metadata.is_file() {
            let (path, bytes) = (fs::canonicalize(path)?, metadata.len());
            self.inputs.push(path.clone());
            let contents = Contents::File { path, bytes };
            return Ok(Node { origin, contents });
        }
        ensure!(metadata.is_dir(), "{origin} is neither a file nor a folder");
        ensure!(
            short.extension[0] == b' ',
            "{origin}: a folder's name on a disc cannot have a dot; rename it"
        );
        ensure!(
            depth < MAX_DEPTH,
            "{origin}: a disc's folders go only {MAX_DEPTH} deep"
        );
        let mut folder = Folder::default();
        for child in self.children(path)? {
            let name = child.file_name().unwrap_or_default().to_string_lossy();
            folder.add(&name, self.read_node(&child, depth + 1)?)?;
        }
        let contents = Contents::Folder(folder);
        Ok(Node { origin, contents })
    }

    /// A folder's entries in order, without hidden ones such as `.git`.
    fn children(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let list = || {
            fs::read_dir(folder)?
                .map(|entry| Ok(entry?.path()))
                .collect()
        };
        let listed: io::Result<Vec<PathBuf>> = list();
        let mut children = listed.with_context(|| folder.display().to_string())?;
        children.sort();
        let is_hidden = |path: &mut PathBuf| {
            (path.file_name()).is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let hidden = children.extract_if(.., is_hidden);
        (self.warnings)
            .extend(hidden.map(|path| format!("{} is hidden, and left out", path.display())));
        Ok(children)
    }
}

/// Reads a PS-EXE and makes it fit to boot. Returns it with any warnings.
fn prepare_exe(path: &Path) -> Result<(Vec<u8>, Vec<String>)> {
    const RAM_BYTES: usize = 2 << 20;
    let mut exe = Vec::new();
    let file = File::open(path)?;
    file.take(8 * RAM_BYTES as u64).read_to_end(&mut exe)?;
    // What cannot be patched is reported below.
    let _ = hazards::mend(&mut exe);
    let hazards = hazards::scan(&exe)?.hazards.len();
    let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| exe[at + byte])) as usize;
    // The BIOS loads whole sectors.
    let (start, length) = (
        word(0x18) & 0x1FFF_FFFF,
        word(0x1C).next_multiple_of(DATA_BYTES),
    );
    ensure!(
        start + length <= RAM_BYTES,
        "it ends {} bytes beyond the console's 2 MB of RAM",
        start + length - RAM_BYTES
    );
    exe.resize(exe.len().max(DATA_BYTES + length), 0);
    exe[0x1C..0x20].copy_from_slice(&(length as u32).to_le_bytes());
    let warning = format!(
        "{} has hazards that can go wrong on a console; `hmd8 check-exe` lists all {hazards}",
        path.display()
    );
    Ok((exe, Vec::from_iter((hazards > 0).then_some(warning))))
}

/// The .bin, as it is written.
struct Image<'a> {
    file: BufWriter<&'a File>,
    sectors: u32,
}

impl Image<'_> {
    fn put(&mut self, submode: u8, data: &[u8]) -> io::Result<()> {
        self.sectors += 1;
        (self.file).write_all(&sector::encode(self.sectors - 1, submode, data))
    }

    fn put_file(&mut self, mut source: impl Read, mut bytes: u64) -> io::Result<()> {
        let mut buffer = [0; DATA_BYTES];
        while bytes > 0 {
            let data = &mut buffer[..bytes.min(DATA_BYTES as u64) as usize];
            source.read_exact(data)?;
            bytes -= data.len() as u64;
            let submode = if bytes == 0 {
                sector::END_OF_FILE
            } else {
                sector::DATA
            };
            self.put(submode, data)?;
        }
        Ok(())
    }
}

/// The 8.3 name that a file gets.
pub fn name_on_disc(name: &str) -> String {
    ShortName::of(name.as_bytes()).to_string()
}
