//! Packs files into a VPK archive.

use std::collections::BTreeMap;

use crate::Files;
use crate::bytes::Bytes;

/// Writes `NAME_dir.vpk` and `NAME_000.vpk`. So that all three places are used, each file's first
/// bytes go in the tree, and the rest by turns after the tree and in the numbered part.
pub fn pack(files: &Files, name: &str, version: u32) -> Files {
    let mut sorted = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for (path, bytes) in files {
        let (folder, file) = path.rsplit_once('/').unwrap_or((" ", path));
        let (stem, extension) = file.rsplit_once('.').unwrap_or((file, " "));
        sorted
            .entry(extension)
            .or_default()
            .entry(folder)
            .or_default()
            .push((stem, bytes));
    }

    let mut tree = Bytes::default();
    let mut stores = [Vec::new(), Vec::new()];
    let mut turns = [(0, 0x7FFF_u16), (1, 0)].into_iter().cycle();
    for (extension, folders) in sorted {
        tree.text(extension);
        for (folder, files) in folders {
            tree.text(folder);
            for ((stem, bytes), (store, part)) in files.into_iter().zip(&mut turns) {
                let (head, rest) = bytes.split_at(bytes.len().min(10));
                tree.text(stem)
                    .push(crc32fast::hash(bytes))
                    .push([head.len() as u16, part]);
                tree.push([stores[store].len() as u32, rest.len() as u32])
                    .push(0xFFFF_u16)
                    .extend(head);
                stores[store].extend(rest);
            }
            tree.text("");
        }
        tree.text("");
    }
    tree.text("");

    let [inline, part] = stores;
    let mut index = Bytes::default();
    index.push([0x55AA_1234, version, tree.end() as u32]);
    if version == 2 {
        index.push([inline.len() as u32, 0, 0, 0]);
    }
    index.extend::<u8>(&tree.0).extend::<u8>(&inline);
    Files::from([
        (format!("{name}_dir.vpk"), index.0),
        (format!("{name}_000.vpk"), part),
    ])
}
