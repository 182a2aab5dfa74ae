//! Lays files out as an ISO 9660 volume (ECMA-119), with the CD-ROM XA fields that PlayStation
//! discs have.

use super::sector::DATA_BYTES;
use super::short_name::ShortName;
use super::tree::{Contents, Folder, Node};

/// The sectors before it are the system area, which holds the licence.
pub const VOLUME_SECTOR: u32 = 16;
/// Every date is 1 January 2000, so that the same files give the same image.
const RECORD_DATE: [u8; 7] = [100, 1, 1, 0, 0, 0, 0];
const VOLUME_DATE: &[u8; 17] = b"2000010100000000\0";
const NO_DATE: &[u8; 17] = b"0000000000000000\0";
/// Empty sectors at the end, since a drive reads on past what it was asked for.
pub const PADDING_SECTORS: u32 = 150;

/// A volume from [`VOLUME_SECTOR`] on. Each part starts a new sector.
pub struct Volume<'a> {
    /// The volume descriptor and its terminator.
    pub descriptors: [Vec<u8>; 2],
    /// The two path tables, and then the directories.
    pub tables: Vec<Vec<u8>>,
    pub files: Vec<&'a Node>,
    /// The whole disc's length, with its padding.
    pub sectors: u64,
}

struct Directory<'a> {
    name: Vec<u8>,
    parent: usize,
    /// Each entry's identifier, and what it names.
    entries: Vec<(Vec<u8>, Target<'a>)>,
}

enum Target<'a> {
    /// An index among the directories.
    Directory(usize),
    File(&'a Node),
}

#[derive(Clone, Copy, Default)]
struct Extent {
    sector: u32,
    bytes: u32,
}

/// `boot_files` are the root's files that the BIOS must find.
pub fn lay_out<'a>(root: &'a Folder, label: &str, boot_files: &[ShortName]) -> Volume<'a> {
    let directories = flatten(root, boot_files);
    // No size depends on a place, so a first pass with no places gives the sizes.
    let mut extents = vec![Extent::default(); directories.len()];
    let table_bytes = path_table(&directories, &extents, false).len();
    let table_sectors = sectors(table_bytes as u64);
    let first_table = u64::from(VOLUME_SECTOR) + 2;
    let mut next = first_table + 2 * table_sectors;
    for index in 0..directories.len() {
        let bytes = listing(&directories, index, &extents, &mut 0).len() as u32;
        let sector = next as u32;
        extents[index] = Extent { sector, bytes };
        next += sectors(bytes.into());
    }

    let mut tables = Vec::from([false, true].map(|big| path_table(&directories, &extents, big)));
    tables.extend(
        (0..directories.len()).map(|index| listing(&directories, index, &extents, &mut next)),
    );
    let entries = directories.iter().flat_map(|directory| &directory.entries);
    let files = entries.filter_map(|(_, target)| match target {
        Target::File(node) => Some(*node),
        Target::Directory(_) => None,
    });
    let sectors = next + u64::from(PADDING_SECTORS);

    let mut primary = vec![0; DATA_BYTES];
    let mut put = |at: usize, bytes: &[u8]| primary[at..][..bytes.len()].copy_from_slice(bytes);
    put(0, b"\x01CD001\x01");
    put(8, format!("{:32}{label:32}", "PLAYSTATION").as_bytes());
    put(80, &both_orders(sectors as u32));
    // One volume in the set, this is the first, and a block has 2,048 bytes.
    put(120, &[1, 0, 0, 1, 1, 0, 0, 1, 0, 8, 8, 0]);
    put(132, &both_orders(table_bytes as u32));
    put(140, &(first_table as u32).to_le_bytes());
    put(148, &((first_table + table_sectors) as u32).to_be_bytes());
    // This copy of the root's record has no XA fields.
    put(156, &record(&[0], extents[0], true)[..34]);
    put(156, &[34]);
    put(190, &[b' '; 813 - 190]);
    put(574, b"PLAYSTATION");
    put(
        813,
        [*VOLUME_DATE, *NO_DATE, *NO_DATE, *NO_DATE].as_flattened(),
    );
    put(881, &[1]);
    put(1024, b"CD-XA001");
    Volume {
        descriptors: [primary, b"\xFFCD001\x01".to_vec()],
        tables,
        files: files.collect(),
        sectors,
    }
}

pub fn sectors(bytes: u64) -> u64 {
    bytes.div_ceil(DATA_BYTES as u64)
}

/// Lists the directories breadth first, which is the order of the path table.
fn flatten<'a>(root: &'a Folder, boot_files: &[ShortName]) -> Vec<Directory<'a>> {
    let (mut queue, mut directories) = (vec![(vec![0], 0, root)], Vec::new());
    while let Some((name, parent, folder)) = queue.get(directories.len()).cloned() {
        let index = directories.len();
        let mut nodes = Vec::from_iter(&folder.entries);
        // The retail BIOS reads only a directory's first sector, which holds 30 entries at least.
        // In a larger root the boot files go first, although the standard asks for sorted names.
        if index == 0 && nodes.len() > 30 {
            nodes.sort_by_key(|(name, _)| !boot_files.contains(name));
        }
        let entries = nodes.into_iter().map(|(name, node)| {
            let mut identifier = name.to_string();
            if let Contents::Folder(folder) = &node.contents {
                queue.push((identifier.clone().into_bytes(), index, folder));
                return (identifier.into_bytes(), Target::Directory(queue.len() - 1));
            }
            // A file's identifier always has a dot and a version.
            identifier += if identifier.contains('.') {
                ";1"
            } else {
                ".;1"
            };
            (identifier.into_bytes(), Target::File(node))
        });
        let entries = entries.collect();
        directories.push(Directory {
            name,
            parent,
            entries,
        });
    }
    directories
}

/// One directory's records. Its files are placed from `next_sector` on.
fn listing(all: &[Directory], index: usize, extents: &[Extent], next_sector: &mut u64) -> Vec<u8> {
    let mut listing = record(&[0], extents[index], true);
    listing.extend(record(&[1], extents[all[index].parent], true));
    for (identifier, target) in &all[index].entries {
        let record = match target {
            Target::Directory(child) => record(identifier, extents[*child], true),
            Target::File(node) => {
                let (sector, bytes) = (*next_sector as u32, node.contents.bytes() as u32);
                *next_sector += sectors(node.contents.bytes());
                record(identifier, Extent { sector, bytes }, false)
            }
        };
        // No record may cross into the next sector.
        if listing.len() % DATA_BYTES + record.len() > DATA_BYTES {
            listing.resize(listing.len().next_multiple_of(DATA_BYTES), 0);
        }
        listing.extend(record);
    }
    listing.resize(listing.len().next_multiple_of(DATA_BYTES), 0);
    listing
}

fn record(identifier: &[u8], extent: Extent, is_directory: bool) -> Vec<u8> {
    // The XA attributes say that all may read it, and that its sectors are Form 1.
    let (flags, attributes) = if is_directory { (2, 0x8D) } else { (0, 0x0D) };
    let mut record = vec![0, 0];
    record.extend(both_orders(extent.sector));
    record.extend(both_orders(extent.bytes));
    record.extend(RECORD_DATE);
    record.extend([flags, 0, 0, 1, 0, 0, 1, identifier.len() as u8]);
    record.extend(identifier);
    record.resize(record.len().next_multiple_of(2), 0);
    record.extend([0, 0, 0, 0, attributes, 0x55, b'X', b'A', 0, 0, 0, 0, 0, 0]);
    record[0] = record.len() as u8;
    record
}

fn path_table(directories: &[Directory], extents: &[Extent], is_big_endian: bool) -> Vec<u8> {
    let mut table = Vec::new();
    for (directory, extent) in directories.iter().zip(extents) {
        let (mut sector, mut parent) = (extent.sector, directory.parent as u16 + 1);
        if is_big_endian {
            (sector, parent) = (sector.swap_bytes(), parent.swap_bytes());
        }
        table.extend([directory.name.len() as u8, 0]);
        table.extend(sector.to_le_bytes());
        table.extend(parent.to_le_bytes());
        table.extend(&directory.name);
        table.resize(table.len().next_multiple_of(2), 0);
    }
    table
}

fn both_orders(value: u32) -> Vec<u8> {
    [value.to_le_bytes(), value.to_be_bytes()].concat()
}
