//! Tests the CD driver, and measures what streaming costs. `cargo xtask cd` makes its disc, and
//! checks what it prints.
#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

use console::cd::{Cd, CdError, Sector};
use console::clock::{HERTZ, Stopwatch};
use console::levels::{LevelError, LevelLoader};
use console::{entry, interrupts, println, take_static};
use hmd8::{Aligned, Level, Pool};
use psx::hw::Register;
use psx::hw::mmio::MemRegister;
use psx_demo::models::POOL_BYTES;

const PATTERN: &str = "Data/deep/a long name.data";
const FRAME_CYCLES: u32 = HERTZ / 30;

hmd8::mend_space!(24576);
entry!(run);

fn run() -> ! {
    let mut cd = Cd::new(take_static!([Sector; 16] = [Sector::EMPTY; 16]));
    test_files(&mut cd);
    let memory = take_static!(Aligned<[u8; POOL_BYTES]> = Aligned([0; POOL_BYTES]));
    let (mut pool, mut loader) = (Pool::new(&mut memory.0).unwrap(), LevelLoader::new(cd));
    test_failed_loads(&mut pool, &mut loader);
    measure_route(&mut pool, &mut loader);
    println!("done");
    loop {
        console::display::wait_vblank();
    }
}

fn test_files(cd: &mut Cd) {
    let buffer = take_static!([u8; 160_000] = [0; 160_000]);
    let is_whole = |bytes: &mut [u8]| bytes.len() == 150_001 && matches_pattern(bytes, 0);
    println!(
        "whole file: {:?}",
        cd.read_file(PATTERN, buffer).map(is_whole)
    );
    let mut length = |path, room| {
        cd.read_file(path, &mut buffer[..room])
            .map(|bytes| bytes.len())
    };
    println!("too large: {:?}", length(PATTERN, 150_000));
    println!("empty: {:?}", length("empty", 0));
    let [file, folder, below_file] = ["many/zz", "many", "empty/a"].map(|path| length(path, 9));
    println!("missing: {file:?} {folder:?} {below_file:?}");
    println!("last of many: {:?}", length("\\MANY\\99.;1", 9));

    cd.open(PATTERN);
    let mut offsets = [5, 140_000, 3000, 9000, 150_000, 2047, 70_001].into_iter();
    let seeks = offsets.try_fold(true, |all, offset| {
        cd.seek(offset);
        Ok::<_, CdError>(all & read_pattern(cd, 1, || {})?)
    });
    println!("seeks: {seeks:?}");
    let first = cd.sectors_read();
    cd.seek(145_000);
    let is_right = read_pattern(cd, 1, || {});
    let has_sought = is_right.map(|is_right| is_right && cd.sectors_read() - first < 10);
    println!("a long gap is not read through: {has_sought:?}");
    // The buffer fills, so the drive must pause and come back.
    cd.seek(0);
    println!(
        "slow reader: {:?}",
        read_pattern(cd, 45, || spin(FRAME_CYCLES))
    );
    cd.seek(0);
    let hold_interrupts = || interrupts::without(|| spin(FRAME_CYCLES));
    println!(
        "lost interrupts: {:?}",
        read_pattern(cd, 12, hold_interrupts)
    );
}

/// Reads some sectors of the open file, with a call to `between` after each.
fn read_pattern(cd: &mut Cd, mut sectors: usize, between: impl Fn()) -> Result<bool, CdError> {
    let mut is_right = true;
    while sectors > 0 {
        let offset = cd.position();
        if let Some(bytes) = cd.fill_buf()? {
            let count = bytes.len();
            is_right &= count > 0 && matches_pattern(bytes, offset);
            cd.consume(count);
            sectors -= 1;
            between();
        }
    }
    Ok(is_right)
}

fn matches_pattern(bytes: &[u8], offset: usize) -> bool {
    let expected = (offset..).map(|index| (index ^ index >> 8 ^ index >> 16) as u8);
    bytes
        .iter()
        .zip(expected)
        .all(|(&byte, expected)| byte == expected)
}

fn spin(cycles: u32) {
    let watch = Stopwatch::start();
    while watch.cycles() < cycles {}
}

fn test_failed_loads(pool: &mut Pool, loader: &mut LevelLoader) {
    let meadow = loader.load("meadow.pack", &mut pool.split().1).unwrap();
    let used = pool.used();
    let mut fail = |path| {
        let result = loader.load(path, &mut pool.split().1);
        (
            result,
            pool.used() == used && pool.level_name(meadow) == Some("meadow"),
        )
    };
    let (result, is_unchanged) = fail("scratched.pack");
    let is_bad_sector = matches!(result, Err(LevelError::Cd(CdError::BadSector(_))));
    println!("scratched: bad sector {is_bad_sector}, pool unchanged {is_unchanged}");
    for (name, path) in [("damaged", "damaged.pack"), ("cut short", "short.pack")] {
        let (result, is_unchanged) = fail(path);
        println!("{name}: {result:?}, pool unchanged {is_unchanged}");
    }
    let den = loader.load("den.pack", &mut pool.split().1).unwrap();
    println!("again, version 1: {}", pool.level_name(den).unwrap());
    pool.clear();
}

/// Loads each level of the route beside the one before, and then the last one again.
fn measure_route(pool: &mut Pool, loader: &mut LevelLoader) {
    const PATHS: [&str; 12] = [
        "route/0.pack",
        "route/1.pack",
        "route/2.pack",
        "route/3.pack",
        "route/4.pack",
        "route/5.pack",
        "route/6.pack",
        "route/7.pack",
        "route/8.pack",
        "route/9.pack",
        "route/10.pack",
        "route/11.pack",
    ];
    let mut last = None;
    for path in PATHS {
        let Ok(level) = measure_load(pool, loader, path) else {
            break;
        };
        if let Some((earlier, _)) = last.replace((level, path)) {
            pool.release(earlier);
        }
    }
    let _ = measure_load(pool, loader, last.unwrap().1).unwrap();
}

/// Loads a level at 30 frames a second, and prints the cycles that the game would have lost: those
/// in `step`, and those in interrupts during the rest of each frame.
fn measure_load(
    pool: &mut Pool,
    loader: &mut LevelLoader,
    path: &str,
) -> Result<Level, LevelError> {
    let (before, first_sector) = (pool.used(), loader.cd.sectors_read());
    let (_, mut incoming) = pool.split();
    let (mut frames, mut worst, mut total, mut file) = (0, 0, 0, 0);
    loader.start(path, &mut incoming);
    let level = loop {
        let watch = Stopwatch::start();
        let loaded = loader.step(&mut incoming)?;
        let stepping = watch.cycles();
        let lost = stepping + cycles_interrupted(FRAME_CYCLES.saturating_sub(stepping));
        (frames, worst, total) = (frames + 1, worst.max(lost), total + lost);
        file = loader.cd.file_len().unwrap_or(file);
        if let Some(level) = loaded {
            break level;
        }
    };
    println!(
        "load {path} file={file} added={} sectors={} frames={frames} worst_frame={worst} total={total}",
        pool.used() - before,
        loader.cd.sectors_read() - first_sector,
    );
    Ok(level)
}

/// Watches the cycle counter for a while, and adds up the jumps in it.
fn cycles_interrupted(cycles: u32) -> u32 {
    const LONGEST_TURN: u32 = 100;
    let counter = || MemRegister::<u16, 0x1F80_1120>::new().to_bits();
    let (mut last, mut passed, mut lost) = (counter(), 0, 0);
    while passed < cycles {
        let now = counter();
        let turn = u32::from(now.wrapping_sub(last));
        (last, passed) = (now, passed + turn);
        lost += if turn > LONGEST_TURN { turn } else { 0 };
    }
    lost
}
