//! Gives a plain HMD8 file, such as the original tools write, a face stream and a texture sheet.
//!
//! Nothing is fitted. Positions, texels and animation keys stay exactly as they are.

mod mesh;
mod report;
mod sheet;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use hmd8::Model;
use hmd8::format::{MAGIC, WRAPPER_MAGIC};

use crate::fit::{FitError, Warnings};
use crate::report::Report;
use crate::{CookError, CookErrorKind, CookOptions, CookOutput, encode};

/// Whether `path` is a file that starts as a blob does.
pub fn takes(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    read.is_ok() && [MAGIC, WRAPPER_MAGIC].contains(&magic)
}

pub fn cook(path: &Path, options: &CookOptions) -> Result<CookOutput, CookError> {
    let blob = fs::read(path).map_err(|error| {
        CookError::new(
            CookErrorKind::Unreadable,
            format_args!("{}: {error}", path.display()),
        )
    })?;
    let (bytes, report) = upgrade(&blob, options).map_err(CookError::fit(path))?;
    Ok(CookOutput {
        bytes,
        report,
        files_read: vec![path.to_owned()],
    })
}

fn upgrade(blob: &[u8], options: &CookOptions) -> Result<(Vec<u8>, Report), FitError> {
    let (max_vertices, max_bytes) = (options.fit.max_vertices, options.fit.max_bytes);
    let mut limits_alone = CookOptions::default();
    (limits_alone.fit.max_vertices, limits_alone.fit.max_bytes) = (max_vertices, max_bytes);
    if *options != limits_alone {
        return Err(FitError::Usage(
            "an HMD8 file is kept as it is, so only --max-vertices and --max-bytes apply to it"
                .into(),
        ));
    }
    let unfit = |error: hmd8::LoadError| FitError::Unfit(error.to_string());
    let model = Model::from_bytes_with_vertex_cap(blob, usize::MAX).map_err(unfit)?;
    let sections = encode::sections(blob).map_err(unfit)?;
    if sections.iter().any(|section| section.name == "extension") {
        return Err(FitError::Unfit(
            "this is already cooked, with a face stream; cook its source".into(),
        ));
    }

    let mut warnings = Warnings::default();
    let cooked = mesh::read(&model, &mut warnings)?;
    let encoded = encode::with_new_mesh(blob, &cooked)?;
    let budgets = [
        (cooked.vertices.len(), max_vertices, "vertices"),
        (encoded.sizes.resident, max_bytes, "bytes"),
    ];
    if let Some((count, _, what)) = budgets.iter().find(|(count, limit, _)| count > limit) {
        return Err(FitError::OverBudget(format!(
            "it needs {count} {what}, and an HMD8 file is not simplified; pass --max-{what} {count}"
        )));
    }
    let report = report::new(&model, &cooked, &encoded, warnings)?;
    Ok((encoded.bytes, report))
}
