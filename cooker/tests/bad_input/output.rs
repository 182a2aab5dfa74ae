//! Output is written whole or not at all, and never over an input.

use std::fs;

use hmd8_samples::tiny::source::{MDL, VMT, VTF};
use hmd8_samples::{exe, tiny};

use crate::Folder;

/// Between them these write every kind of output. Each is over 512 bytes.
const WRITERS: [&str; 5] = [
    "cook models/test/arm.mdl -o old.hmd8 --report old.json --rust old.rs --tim new/tim",
    "cook models/test/arm.mdl -o old.hmd8 --split --max-vertices 3",
    "preview models/test/arm.mdl -o old.png --size 32",
    "preview models/test/arm.mdl -o old.gif --size 32",
    "check-exe old.exe --mend",
];

fn project() -> Folder {
    let mut files = tiny::source::files(&tiny::source::arm());
    for extension in ["hmd8", "0.hmd8", "json", "rs", "png", "gif"] {
        files.insert(format!("old.{extension}"), "earlier".into());
    }
    files.insert("old.exe".into(), exe::mendable());
    Folder::new(&files)
}

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, words: &str) {
    let before = folder.snapshot();
    let said = String::from_utf8(folder.run(line, 1).stderr).unwrap();
    assert!(said.contains(words), "{line}: {said}");
    assert!(folder.snapshot() == before, "{line}");
}

#[test]
fn no_file_that_was_read_is_overwritten() {
    let folder = project();
    for input in [MDL, VMT, VTF, "materials/../models/test/arm.vvd"] {
        for flag in ["-o", "--report", "--rust"] {
            let line = format!("cook {MDL} --tim new/tim {flag} {input}");
            assert_refused(&folder, &line, "is an input");
        }
    }
    let plant = Folder::new(&hmd8_samples::plant::files());
    assert_refused(&plant, "preview plant.scn --size 32", "this exists");
    assert_refused(
        &plant,
        "preview plant.scn --size 32 -o plant.png",
        "is an input",
    );
    plant.run("cook plant.scn --no-clips", 0);
    let line = "preview plant.hmd8 --compare plant.scn --no-clips --size 32 -o plant.png";
    assert_refused(&plant, line, "is an input");

    fs::hard_link(folder.path(VTF), folder.path("twin")).unwrap();
    let texture = folder.read(VTF);
    folder.run(&format!("cook {MDL} -o twin"), 0);
    assert!(folder.read(VTF) == texture);
}

#[test]
fn a_closed_pipe_changes_nothing() {
    for line in WRITERS.map(|line| line.replace("cook", "cook --cargo")) {
        let folder = project();
        let before = folder.snapshot();
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = folder.command("", &line);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert!(command.status().unwrap().success(), "{line}");
        assert!(folder.snapshot() != before, "{line}");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    use rustix::process::{Pid, Signal, kill_process};

    use super::*;

    #[test]
    fn nor_is_it_through_a_link() {
        let folder = project();
        symlink(VTF, folder.path("link")).unwrap();
        symlink("models/test", folder.path("linked")).unwrap();
        for output in ["link", "linked/arm.vvd"] {
            assert_refused(&folder, &format!("cook {MDL} -o {output}"), "is an input");
        }
    }

    #[test]
    fn a_write_that_runs_out_of_room_leaves_all_as_it_was() {
        let folder = project();
        let before = folder.snapshot();
        for line in WRITERS {
            // No file may grow past 512 bytes.
            let output = folder.command("-f 1", line).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(
                output.status.code() == Some(1) && said.contains("too large"),
                "{said}"
            );
            assert!(folder.snapshot() == before, "{line}");
        }
        let line = WRITERS[0].replace("old.json", "/dev/full");
        assert_refused(&folder, &line, "No space left");
    }

    #[test]
    fn ctrl_c_while_writing_leaves_no_litter() {
        // Many pieces make the writing long enough to aim at.
        let folder = Folder::new(&hmd8_samples::plant::files());
        let line = "cook plant.scn --no-clips --split --max-vertices 8 --tim new/tim";
        let before = folder.snapshot();
        let was_stopped = (0..20).any(|_| {
            let mut child = folder
                .command("", line)
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            while child.try_wait().unwrap().is_none() {
                if folder.path("new").exists() {
                    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
                    break;
                }
            }
            let status = child.wait().unwrap();
            let after = folder.snapshot();
            let mut made = after.keys().filter(|path| !before.contains_key(*path));
            assert!(!made.any(|path| path.to_string_lossy().contains(".hmd8-")));
            if after == before {
                return status.signal() == Some(Signal::INT.as_raw());
            }
            // It came too late.
            fs::remove_dir_all(folder.path("new")).unwrap();
            let made = after.keys().filter(|path| !before.contains_key(*path));
            made.for_each(|path| _ = fs::remove_file(path));
            false
        });
        assert!(was_stopped);
    }

    #[test]
    fn a_new_file_has_the_usual_permissions_and_a_replaced_one_keeps_its_own() {
        let folder = project();
        let mode = |name| {
            fs::metadata(folder.path(name))
                .unwrap()
                .permissions()
                .mode()
        };
        fs::set_permissions(folder.path("old.exe"), PermissionsExt::from_mode(0o750)).unwrap();
        folder.run("check-exe old.exe --patch", 0);
        folder.run(&format!("cook {MDL}"), 0);
        assert!(folder.read("old.exe") != exe::mendable());
        assert_eq!(
            [mode("old.exe") & 0o777, mode("arm.hmd8")],
            [0o750, mode(MDL)]
        );
    }
}
