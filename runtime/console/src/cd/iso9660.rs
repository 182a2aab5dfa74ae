//! The parts of the ISO 9660 file system that finding a file takes.

use super::short_name::ShortName;

/// The sector that describes the volume.
pub const VOLUME: Extent = Extent {
    sector: 16,
    bytes: 2048,
};

/// Where a file or directory lies.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub sector: u32,
    pub bytes: u32,
}

/// A directory record.
pub struct Entry {
    pub extent: Extent,
    pub is_directory: bool,
}

/// Reads the root directory's place from the [`VOLUME`] sector.
pub fn root(volume: &[u8]) -> Option<Extent> {
    let record = volume.get(156..)?;
    let entry = entry(record).filter(|_| volume.starts_with(b"\x01CD001"))?;
    Some(entry.extent)
}

/// Looks for a name in one sector of a directory. No record crosses from one sector to the next.
pub fn find(mut sector: &[u8], name: ShortName) -> Option<Entry> {
    loop {
        let record;
        (record, sector) = sector.split_at_checked(usize::from(*sector.first()?))?;
        let listed = record.get(33..)?.get(..usize::from(record[32]))?;
        // The directory itself and its parent are called 0 and 1. Comparing the first letter
        // saves converting most names.
        let may_match = match *listed.first()? {
            0 | 1 => false,
            first => first == name.stem[0] || !first.is_ascii_uppercase(),
        };
        if may_match && ShortName::of(listed) == name {
            return entry(record);
        }
    }
}

fn entry(record: &[u8]) -> Option<Entry> {
    let word = |at: usize| Some(u32::from_le_bytes(*record.get(at..)?.first_chunk()?));
    Some(Entry {
        extent: Extent {
            sector: word(2)?,
            bytes: word(10)?,
        },
        is_directory: record.get(25)? & 2 != 0,
    })
}
