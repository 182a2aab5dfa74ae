//! Feeds damaged files to every parser, and follows what is accepted through to drawing.
//!
//! `cargo xtask fuzz` runs the [`TARGETS`] under libFuzzer, and the tests run the same ones on
//! seeded damage. Without libFuzzer each binary replays the files that it is given.

mod blob;
mod draw;
mod exe;
mod manifest;
mod models;
mod pack;
#[cfg(test)]
mod tests;

/// Every input starts with so many bytes of choices, such as the options to cook with.
pub const CHOICE_BYTES: usize = 2;
type Choices = [u8; CHOICE_BYTES];

/// One way in for a file.
pub struct Target {
    /// That of its binary too.
    pub name: &'static str,
    /// Whether it is worth running under AddressSanitizer.
    pub is_about_unsafe_code: bool,
    seeds: fn() -> Vec<Vec<u8>>,
    run: fn(Choices, &[u8]) -> bool,
}

impl Target {
    const fn new(
        name: &'static str,
        seeds: fn() -> Vec<Vec<u8>>,
        run: fn(Choices, &[u8]) -> bool,
    ) -> Self {
        Self {
            name,
            is_about_unsafe_code: false,
            seeds,
            run,
        }
    }

    /// The target with a name.
    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS.iter().find(|target| target.name == name)
    }

    /// Sound inputs. The first choice of each is its place in the list.
    pub fn seeds(&self) -> Vec<Vec<u8>> {
        let files = (self.seeds)().into_iter().zip(0..);
        files
            .map(|(file, index)| [&[index, 0], &file[..]].concat())
            .collect()
    }

    /// Returns whether the input was accepted.
    ///
    /// # Panics
    /// If it has found a fault.
    pub fn run(&self, input: &[u8]) -> bool {
        (input.split_first_chunk()).is_some_and(|(&choices, file)| (self.run)(choices, file))
    }
}

/// A target that damages one file of the models in a list of cases.
macro_rules! model {
    ($name:ident) => {{
        static CASES: std::sync::LazyLock<Vec<models::Case>> =
            std::sync::LazyLock::new(models::cases::$name);
        Target::new(
            stringify!($name),
            || CASES.iter().map(models::Case::seed).collect(),
            |[case, options], file| CASES[usize::from(case) % CASES.len()].cook(file, options),
        )
    }};
}

/// All of them.
pub static TARGETS: &[Target] = &[
    model!(mdl),
    model!(vvd),
    model!(vtx),
    model!(ani),
    model!(scn),
    model!(goldsrc),
    model!(gltf),
    model!(fbx),
    model!(obj),
    model!(vmt),
    model!(texture),
    model!(vpk),
    Target {
        is_about_unsafe_code: true,
        ..Target::new("blob", blob::seeds, blob::play)
    },
    Target {
        is_about_unsafe_code: true,
        ..Target::new("pack", pack::seeds, pack::load)
    },
    Target::new("manifest", manifest::seeds, manifest::check),
    Target::new(
        "inspect",
        || [blob::seeds(), pack::seeds()].concat(),
        blob::inspect,
    ),
    Target::new("exe", exe::seeds, exe::check),
];

/// The whole of a binary that is named after a target.
#[macro_export]
macro_rules! main {
    () => {
        fn run(input: &[u8]) -> bool {
            let target = $crate::Target::named(env!("CARGO_BIN_NAME"));
            target.expect("there is such a target").run(input)
        }

        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| {
            run(input);
        });

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            for path in std::env::args_os().skip(1) {
                let accepted = run(&std::fs::read(&path)?);
                println!("{}: accepted: {accepted}", path.display());
            }
            Ok(())
        }
    };
}
