use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Disc, sector};

/// A folder with `game.exe`, which loops for ever, and some files that hold their own names.
fn folder_with(files: &[&str]) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let mut exe = vec![0; 4096];
    exe[..8].copy_from_slice(b"PS-X EXE");
    let words = [
        (0x10, 0x8001_0000),
        (0x18, 0x8001_0000),
        (0x1C, 2048),
        (2048, 0x0800_4000_u32),
    ];
    for (at, word) in words {
        exe[at..at + 4].copy_from_slice(&word.to_le_bytes());
    }
    let path = folder.path().join("game.exe");
    fs::write(&path, exe).unwrap();
    for name in files {
        crate::paths::write(&folder.path().join(name), name).unwrap();
    }
    (folder, path)
}

fn image(exe: &Path, paths: &[&str]) -> anyhow::Result<Vec<u8>> {
    let mut disc = Disc::new(exe)?;
    (paths.iter()).try_for_each(|path| disc.add(&exe.with_file_name(path)))?;
    disc.write(&exe.with_file_name("out.cue"))?;
    Ok(fs::read(exe.with_file_name("out.bin"))?)
}

fn error(exe: &Path, paths: &[&str]) -> String {
    let error = format!("{:#}", image(exe, paths).unwrap_err());
    assert!(!exe.with_file_name("out.bin").exists());
    error
}

/// Checks a sector as a drive does, from the definitions in ECMA-130: the EDC leaves no remainder,
/// and each P and Q vector has both syndromes zero.
#[test]
fn a_sector_passes_a_drives_checks() {
    let data = Vec::from_iter((0..2048_u32).map(|index| ((index * index) >> 3) as u8));
    let mut raw = sector::encode(4567, sector::DATA, &data);
    assert_eq!(raw[12..24], [0x01, 0x02, 0x67, 2, 0, 0, 8, 0, 0, 0, 8, 0]);
    assert_eq!(raw[24..2072], data);
    let bits = raw[16..2076]
        .iter()
        .flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1));
    let remainder = bits.fold(0_u32, |rest, bit| {
        (rest >> 1) ^ (((rest ^ u32::from(bit)) & 1) * 0xD801_8001)
    });
    assert_eq!(remainder, 0);

    raw[12..16].fill(0);
    let p = (0..43).map(|n| Vec::from_iter((0..26).map(|m| 43 * m + n)));
    let q = (0..26).map(|n| {
        let diagonal = (0..43).map(|m| (44 * m + 43 * n) % 1118);
        Vec::from_iter(diagonal.chain([1118 + n, 1144 + n]))
    });
    for words in p.chain(q) {
        for half in 0..2 {
            let symbols = words
                .iter()
                .map(|word| u16::from(raw[12 + 2 * word + half]));
            let syndromes = symbols.fold((0, 0), |(plain, weighted), symbol| {
                let doubled = (weighted * 2) ^ if weighted > 127 { 0x11D } else { 0 };
                (plain ^ symbol, doubled ^ symbol)
            });
            assert_eq!(syndromes, (0, 0));
        }
    }
}

#[test]
fn the_same_files_give_the_same_bytes_in_any_order() {
    let files = ["b.pack", "a/y.txt", "a/x.txt"];
    let (first, second) = (folder_with(&files), folder_with(&files));
    let bytes = image(&first.1, &["a", "b.pack"]).unwrap();
    assert_eq!(bytes, image(&second.1, &["b.pack", "a", "b.pack"]).unwrap());
}

#[test]
fn the_boot_files_stay_in_the_first_sector_of_a_large_root() {
    let names = Vec::from_iter((0..103).map(|index| format!("a{index}.pack")));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let (_folder, exe) = folder_with(&names);
    let bytes = image(&exe, &names).unwrap();
    let root = usize::from(bytes[16 * 2352 + 24 + 158]);
    let first_sector = String::from_utf8_lossy(&bytes[root * 2352..][..2352]);
    assert!(first_sector.contains("SYSTEM.CNF;1") && first_sector.contains("GAME.EXE;1"));
}

#[test]
fn names_that_clash_are_both_named() {
    let (_folder, exe) = folder_with(&["p/castle_in.pack", "p/castle_inn.pack", "system.cnf"]);
    let clash = error(&exe, &["p"]);
    for part in ["castle_in.pack", "castle_inn.pack", "CASTLE_I.PAC"] {
        assert!(clash.contains(part), "{clash}");
    }
    assert!(error(&exe, &["system.cnf"]).contains("the generated SYSTEM.CNF"));
}

#[test]
fn what_cannot_go_on_a_disc_is_refused() {
    let (folder, exe) = folder_with(&["text.exe", "v1.2/a", "1/2/3/4/5/6/7/8/a"]);
    let film = File::create(folder.path().join("film.str")).unwrap();
    film.set_len(740 << 20).unwrap();
    assert!(error(&exe, &["film.str"]).contains("film.str, of 775946240 bytes"));
    assert!(error(&exe, &["missing"]).contains("missing"));
    assert!(error(&exe, &["v1.2"]).contains("cannot have a dot"));
    assert!(error(&exe, &["1"]).contains("only 7 deep"));
    assert!(error(&folder.path().join("text.exe"), &[]).contains("text.exe: not a PS-EXE"));

    let mut large = fs::read(&exe).unwrap();
    large[0x1C..0x20].copy_from_slice(&(2_u32 << 20).to_le_bytes());
    large.resize(2048 + (2 << 20), 0);
    fs::write(&exe, large).unwrap();
    assert!(error(&exe, &[]).contains("65536 bytes beyond"));
}

#[test]
fn an_input_is_never_overwritten() {
    let (folder, exe) = folder_with(&["out.bin"]);
    let refusal = image(&exe, &["out.bin"]).unwrap_err().to_string();
    assert!(refusal.contains("own files"), "{refusal}");
    assert_eq!(fs::read(folder.path().join("out.bin")).unwrap(), b"out.bin");
}

#[test]
fn licence_sectors_come_only_from_the_users_file() {
    let (folder, exe) = folder_with(&["short.dat"]);
    let data = |image: &[u8], sector: usize| image[sector * 2352 + 24..][..2048].to_vec();
    let plain = image(&exe, &[]).unwrap();
    assert!((0..16).all(|sector| data(&plain, sector) == [0; 2048]));

    let licence = (1..=12).flat_map(|fill| [vec![0; 8], vec![fill; 2048], vec![0; 280]].concat());
    fs::write(folder.path().join("licence.dat"), Vec::from_iter(licence)).unwrap();
    let mut disc = Disc::new(&exe).unwrap();
    assert!(disc.set_licence(&folder.path().join("short.dat")).is_err());
    // The second disc takes its licence from the image of the first.
    for (source, name) in [("licence.dat", "first"), ("first.bin", "second")] {
        disc.set_licence(&folder.path().join(source)).unwrap();
        disc.write(&folder.path().join(format!("{name}.cue")))
            .unwrap();
        let image = fs::read(folder.path().join(format!("{name}.bin"))).unwrap();
        assert!((0..12).all(|sector| data(&image, sector) == [sector as u8 + 1; 2048]));
    }
}
