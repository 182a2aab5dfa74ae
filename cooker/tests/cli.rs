//! The `hmd8` command, run as a user would on the sample models.

mod acting;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use image::AnimationDecoder;
use serde_json::Value;

/// A folder that holds the fox, and is the current one for commands.
struct Project {
    folder: tempfile::TempDir,
    fox: PathBuf,
}

impl Project {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let fox = hmd8_samples::fox::write(folder.path()).unwrap();
        Self { folder, fox }
    }

    /// `FOX` stands for the model's path.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hmd8"));
        command.args(line.split(' ').map(|word| {
            if word == "FOX" {
                self.fox.clone()
            } else {
                word.into()
            }
        }));
        command.current_dir(self.folder.path());
        command
    }

    fn run(&self, line: &str, status: i32) -> Output {
        let output = self.command(line).output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(status),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output
    }

    fn fails(&self, line: &str, status: i32, message: &str) {
        let stderr = String::from_utf8(self.run(line, status).stderr).unwrap();
        assert!(stderr.contains(message), "{line}: {stderr}");
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    fn picture(&self, line: &str) -> image::RgbImage {
        self.run(&format!("preview {line} -o out.png"), 0);
        image::open(self.path("out.png")).unwrap().into_rgb8()
    }
}

#[test]
fn cook_and_inspect_agree_with_the_file_and_the_library() {
    let project = Project::new();
    assert!(
        project
            .run("cook FOX --report fox.json --clips walk,attack", 0)
            .stdout
            .is_empty()
    );
    let report = project.json("fox.json");
    let inspected: Value =
        serde_json::from_slice(&project.run("inspect fox.hmd8 --json", 0).stdout).unwrap();
    for key in ["vertices", "triangles", "bones", "bytes"] {
        assert!(
            !report[key].is_null() && report[key] == inspected[key],
            "{key}"
        );
    }
    for json in [&report, &inspected] {
        let clips = json["clips"]
            .as_array()
            .unwrap()
            .iter()
            .map(|clip| format!("{} {}", clip["name"], clip["loop"]));
        assert!(clips.eq(["\"walk\" true", "\"attack\" false"]));
    }
    let blob = project.read("fox.hmd8");
    assert_eq!(report["bytes"]["file"], blob.len());
    assert_eq!(report["source_to_model"].as_array().unwrap().len(), 12);
    let [mean, p99, max] = ["mean", "p99", "max"].map(|key| report["error"][key].as_f64().unwrap());
    assert!(0.0 < mean && mean < p99 && p99 <= max && report["warnings"].is_array());

    let options =
        serde_json::from_str(r#"{"clips": ["walk", "attack"], "max-vertices": 1024}"#).unwrap();
    assert!(hmd8_cooker::cook(&project.fox, &options).unwrap().bytes == blob);

    let source = String::from_utf8(project.run("inspect FOX", 0).stdout).unwrap();
    assert!(
        source.contains("Source MDL") && source.contains("mallet") && source.contains("attack")
    );
}

#[test]
fn a_failure_names_its_cause_and_leaves_the_earlier_output() {
    let project = Project::new();
    fs::write(project.path("out.hmd8"), "earlier").unwrap();
    fs::write(project.path("cut.hmd8"), "HMD8 and no more").unwrap();
    let (source, vertices) = (
        fs::read(&project.fox).unwrap(),
        project.fox.with_extension("vvd"),
    );
    let vertices = vertices
        .strip_prefix(project.folder.path())
        .unwrap()
        .display();
    let cases = [
        ("cook missing.mdl -o out.hmd8", 1, "missing.mdl"),
        (
            "cook FOX -o out.hmd8 --max-bytes 100",
            1,
            "cannot fit 100 bytes",
        ),
        (
            "cook FOX -o out.hmd8 --clips wlak",
            1,
            "did you mean \"walk\"",
        ),
        (
            "cook FOX -o out.hmd8 --report nowhere/report.json",
            1,
            "nowhere",
        ),
        ("cook FOX -o out.hmd8 --report out.hmd8", 2, "two outputs"),
        ("cook FOX -o out.hmd8 --anim-error NaN", 2, "--anim-error"),
        (
            "cook FOX -o out.hmd8 --up z --forward -z",
            2,
            "right angles",
        ),
        ("cook FOX -o out.hmd8 --unheard-of", 2, "--unheard-of"),
        ("cook FOX -o FOX", 1, "is an input"),
        (&format!("cook FOX -o {vertices}"), 1, "is an input"),
        ("cook cut.hmd8 -o out.hmd8", 1, "cut.hmd8"),
        ("cook cut.hmd8 --split -o out.hmd8", 1, "already cooked"),
        ("inspect cut.hmd8", 1, "cut.hmd8"),
        ("preview cut.hmd8 -o out.png", 1, "cut.hmd8"),
        ("preview FOX -o out.hmd8", 2, ".png or .gif"),
        ("check-exe out.hmd8", 1, "not a PS-EXE"),
    ];
    let before = fs::read_dir(project.folder.path()).unwrap().count();
    cases
        .iter()
        .for_each(|&(line, status, message)| project.fails(line, status, message));
    assert_eq!(project.read("out.hmd8"), b"earlier");
    assert!(fs::read(&project.fox).unwrap() == source);
    assert_eq!(fs::read_dir(project.folder.path()).unwrap().count(), before);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let project = Project::new();
    for line in [
        "inspect FOX",
        "completions bash",
        "cook FOX --no-clips",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = project
            .command(line)
            .stdout(writer.try_clone().unwrap())
            .stderr(Stdio::from(writer))
            .status();
        assert_eq!(status.unwrap().code(), Some(0), "{line}");
    }
}

#[test]
fn a_preview_looks_like_its_source_however_it_was_cooked() {
    const SIZE: u32 = 128;
    let project = Project::new();
    for flags in [
        "--anim tracks",
        "--max-vertices 400",
        "--plain --wrap --normals i8",
    ] {
        project.run(&format!("cook FOX {flags}"), 0);
        let sheet = project.picture("fox.hmd8 --compare FOX --size 128 --shading unlit");
        let background = sheet[(0, SIZE - 1)];
        let (mut covered, mut difference) = (0, 0);
        // Below the captions, the source is on the left and the result beside it.
        for (x, y) in (0..SIZE).flat_map(|x| (12..SIZE).map(move |y| (x, y))) {
            let (source, result) = (sheet[(x, y)], sheet[(x + SIZE, y)]);
            covered += u32::from(source != background || result != background);
            difference += (0..3)
                .map(|channel| u32::from(source[channel].abs_diff(result[channel])))
                .sum::<u32>();
        }
        assert!(
            covered > SIZE * SIZE / 8 && difference / (3 * covered) < 22,
            "{flags}: {}",
            difference / (3 * covered)
        );
    }
}

#[test]
fn a_preview_shows_what_is_chosen_and_a_gif_moves() {
    let project = Project::new();
    project.run("cook FOX", 0);
    let usual = project.picture("fox.hmd8 --size 64");
    for choice in [
        "--skin 1",
        "--body 1",
        "--mouth 64",
        "--angle -90",
        "--clip attack",
    ] {
        assert!(
            project.picture(&format!("fox.hmd8 --size 64 {choice}")) != usual,
            "{choice}"
        );
    }
    project.fails("preview fox.hmd8 --skin 2", 1, "no skin 2");
    project.fails(
        "preview fox.hmd8 --size 64 --max-vertices 50",
        0,
        "are not used",
    );

    project.run("preview fox.hmd8 -o walk.gif --clip walk --size 64", 0);
    let gif = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(project.read("walk.gif")))
        .unwrap();
    let frames = gif.into_frames().collect_frames().unwrap();
    assert!(frames.len() > 10 && frames[0].buffer() != frames[5].buffer());
}

#[test]
fn tim_files_hold_the_blobs_textures() {
    let project = Project::new();
    for bits in [4, 8] {
        project.run(
            &format!("cook FOX --no-clips --tim tim --texture-bits {bits}"),
            0,
        );
        let (blob, tim) = (project.read("fox.hmd8"), project.read("tim/fox.0.tim"));
        let model = hmd8::Model::from_bytes(&blob).unwrap();
        let texture = model.textures().next().unwrap();
        let half = |at: usize| u16::from_le_bytes([tim[at], tim[at + 1]]);
        assert_eq!(
            [half(0), half(4), half(16), half(18)],
            [0x10, 8 + bits / 8, 1 << bits, 1]
        );
        assert!(tim[20..].starts_with(texture.palette));
        let texels = 8 + usize::from(half(8));
        assert_eq!(
            [half(texels + 8) * 16 / bits, half(texels + 10)],
            [texture.width, texture.height]
        );
        assert!(tim[texels + 12..] == *texture.texels);
    }
}

#[test]
fn split_writes_numbered_blobs() {
    let project = Project::new();
    project.run("cook FOX --no-clips --report whole.json", 0);
    project.run(
        "cook FOX --no-clips --split --max-vertices 300 -o part.hmd8 --report parts.json",
        0,
    );
    let count = project.json("parts.json").as_array().unwrap().len();
    let last = project.path(&format!("part.{}.hmd8", count - 1));
    let triangles = (0..count).map(|index| {
        hmd8::Model::from_bytes_with_vertex_cap(&project.read(&format!("part.{index}.hmd8")), 300)
            .unwrap()
            .triangle_count()
    });
    assert_eq!(
        project.json("whole.json")["triangles"],
        triangles.sum::<usize>()
    );
    project.run("cook FOX --no-clips --split -o part.hmd8", 0);
    assert!(project.path("part.0.hmd8").exists() && !last.exists());
}

#[test]
fn pool_writes_packs_and_leaves_them_when_it_fails() {
    let project = Project::new();
    let manifest = |budget: usize| {
        let text = format!(
            "budget = {budget}
            models.type = {{ source = 'models/hmd8/fox.mdl', max-vram = 2048, max-vertices = 200 }}
            levels.lab = {{ models.type.clips = ['walk'], next = ['yard 2'] }}
            levels.'yard 2'.models.type.clips = ['idle', 'walk']"
        );
        fs::write(project.path("game.toml"), text).unwrap();
    };
    manifest(20_000);
    let line = "pool game.toml -o out --report out/pool.json --rust game.rs --vram-pictures";
    let told = String::from_utf8(project.run(line, 0).stderr).unwrap();
    let report = project.json("out/pool.json");
    let (step, lab) = (&report["transitions"][0], &report["levels"][0]);
    assert!(report["budget"] == 20_000 && step["from"] == "lab" && step["to"] == "yard 2");
    let peak = step["bytes"].as_u64().unwrap();
    assert!(
        told.contains(&format!("{peak:>9}{:>9}", 20_000 - peak)),
        "{told}"
    );
    let inspected = project.run("inspect out/lab.pack --json", 0).stdout;
    let inspected: Value = serde_json::from_slice(&inspected).unwrap();
    assert!(lab["name"] == "lab" && inspected["bytes"]["resident"] == lab["bytes"]);
    let place = &inspected["models"][0]["textures"][0]["texels"];
    let [x, y] = [0, 1].map(|axis| place[axis].as_u64().unwrap() as u32);
    let picture = image::open(project.path("out/lab.png"))
        .unwrap()
        .into_rgb8();
    assert_ne!(picture[(2 * x + 3, y + 17)], picture[(2003, 403)]);

    // The constants compile, even for a model that is named like a keyword.
    let game = "extern crate self as hmd8;
        pub struct ModelId(pub u16); pub struct ClipId(pub u16); pub struct BoneId(pub u16);
        pub struct AttachmentId(pub u16); pub struct EventId(pub u16); pub struct IkChainId(pub u16);
        include!(\"game.rs\");
        const _: () = assert!(POOL_BYTES == 20_000 && model::r#type::clip::WALK.0 == 1);
        pub static PACKS: [&&[u8]; 2] = [&pack::LAB, &pack::YARD_2];";
    fs::write(project.path("lib.rs"), game).unwrap();
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args("lib.rs --edition 2024 --crate-type lib --emit metadata -D warnings".split(' '));
    assert!(
        rustc
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );

    let earlier = ["out/lab.pack", "out/pool.json", "game.rs"].map(|name| project.read(name));
    manifest(1000);
    project.fails(line, 1, "the transition from lab to yard 2 needs");
    assert!(earlier == ["out/lab.pack", "out/pool.json", "game.rs"].map(|name| project.read(name)));
    project.fails("pool game.toml -o elsewhere", 1, "over the budget of 1000");
    assert!(!project.path("elsewhere").exists());
}

#[test]
fn models_that_share_clips_each_drop_the_meshes_that_they_have() {
    let project = Project::new();
    let mut unarmed = hmd8_samples::fox::model();
    unarmed.name = "hmd8/unarmed".into();
    unarmed.body_parts.pop();
    hmd8_samples::write(&unarmed.files(), project.folder.path()).unwrap();
    let line = "cook models/hmd8/unarmed.mdl --share-clips FOX --clips walk --bodies default --skins 0 --max-vram 2048 --drop-meshes";
    project.run(&format!("{line} sword*"), 0);
    let blobs = ["unarmed.hmd8", "fox.hmd8"].map(|name| project.read(name));
    let [unarmed, fox] = [0, 1].map(|at| hmd8::Model::from_bytes(&blobs[at]).unwrap());
    assert_eq!(fox.vertex_count(), unarmed.vertex_count());
    assert!(
        fox.with_clips_of(&unarmed)
            .unwrap()
            .find_clip("walk")
            .is_some()
    );
    project.fails(&format!("{line} spear"), 1, "spear");
}

#[test]
fn pool_warns_of_packs_that_would_clash_on_a_disc() {
    let project = Project::new();
    let manifest =
        "models.fox = { source = 'models/hmd8/fox.mdl', max-vertices = 40, clips = 'walk' }
        levels.catacomb_1.models.fox = {}
        levels.catacomb_2.models.fox = {}";
    fs::write(project.path("game.toml"), manifest).unwrap();
    project.fails("pool game.toml -o out", 0, "would both be CATACOMB.PAC");
}

/// The path of a model in `tests/models`, copied to where commands can name it without spaces.
fn copy_in(project: &Project, name: &str) {
    let from = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/models")
        .join(name);
    fs::copy(&from, project.folder.path().join(from.file_name().unwrap())).unwrap();
}

#[test]
fn a_blob_with_no_clips_is_compared_with_its_source() {
    let project = Project::new();
    copy_in(&project, "preview-compare-no-clips/m.glb");
    project.run("cook m.glb --no-clips", 0);
    assert!(project.picture("m.hmd8 --compare m.glb --size 48").width() >= 3 * 48);
}

#[test]
fn textures_mirror_and_clamp_as_their_samplers_say() {
    let project = Project::new();
    copy_in(&project, "gltf-mirrored-repeat/mirror.glb");
    let mirrored = project.read("mirror.glb");
    let at = mirrored
        .windows(5)
        .position(|word| word == b"33648")
        .unwrap();
    for (mode, expected) in [(b"33648", "rbbr"), (b"33071", "rbbb"), (b"10497", "rbrb")] {
        fs::write(
            project.path("a.glb"),
            [&mirrored[..at], mode, &mirrored[at + 5..]].concat(),
        )
        .unwrap();
        let picture = project.picture("a.glb --size 120");
        let row = (0..120)
            .map(|x| picture[(x, 60)].0)
            .filter(|&[_, green, _]| green < 20);
        let row = Vec::from_iter(row.map(|[red, _, blue]| if red > blue { 'r' } else { 'b' }));
        assert_eq!(
            String::from_iter([1, 3, 5, 7].map(|eighth| row[row.len() * eighth / 8])),
            expected
        );
    }
}

#[test]
fn a_manifest_edits_a_model_as_the_flags_do() {
    let project = Project::new();
    for name in [
        "gltf-clips-in-another-file/hero.glb",
        "gltf-clips-in-another-file/hop.glb",
        "gltf-all-props-shown/knight.glb",
    ] {
        copy_in(&project, name);
    }
    let manifest = "[models.hero]\nsource = 'hero.glb'\nanims = 'hop.glb'\nrename = 'hop=jump'\ncuts = ['up=0..0.5', 'down=0.5..']\n\
        event = 'down@100%=land'\nattachment = 'belt=hips'\nfit-hitboxes = true\nroot-motion = 'up'\n\
        [models.knight]\nsource = 'knight.glb'\nbody-group = 'weapon=Sword,Axe'\n\
        [levels.one]\nmodels = { hero = { clips = 'down' }, knight = { bodies = 'weapon=Axe' } }";
    fs::write(project.path("game.toml"), manifest).unwrap();
    project.run("pool game.toml -o packs --report pool.json", 0);
    let models = &project.json("pool.json")["models"];
    assert_eq!(
        (&models[0]["clips"][0]["name"], &models[1]["triangles"]),
        (&"down".into(), &24.into())
    );
    project.fails("cook hero.glb --cut up", 2, "NAME=[CLIP@]FROM..TO");
}
