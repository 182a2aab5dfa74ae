//! Finds the pixels of a picture that are visibly unlike those of its source.
//!
//! The console rounds every vertex to a pixel, so a difference counts only if a shift of one pixel
//! does not explain it.

use glam::Vec3A;

/// A colour is wrong if a channel is out by this much, of 255: three of the console's 32 levels.
pub const VISIBLE_COLOUR: f32 = 24.0;
/// Fewer wrong pixels together than this are the speckle of a texture that is drawn too small,
/// which differs between any two drawings of it.
const SMALLEST_STAIN: usize = 3;

/// Row by row; `None` is the background.
pub type Pixels = Vec<Option<Vec3A>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Lost,
    Added,
    Hole,
    Colour,
}

/// Each wrong pixel's index, and what is wrong with it. The pictures are `side` pixels square.
pub fn flaws<'a>(source: &'a Pixels, result: &'a Pixels, side: usize) -> Vec<(usize, Flaw)> {
    let around = |picture: &'a Pixels, at: usize| {
        let rows = [at - side, at, at + side].into_iter();
        rows.flat_map(|middle| &picture[middle - 1..=middle + 1])
    };
    let is_empty = |picture, at| around(picture, at).all(Option::is_none);
    let is_foreign = |colour: Vec3A, picture, at| {
        let (min, max) = crate::fit::bounds(around(picture, at).flatten().copied());
        (min - colour).max(colour - max).max_element() > VISIBLE_COLOUR
    };
    let flaw = |at: usize| match (source[at], result[at]) {
        (None, None) => None,
        (None, Some(_)) => is_empty(source, at).then_some(Flaw::Added),
        (Some(_), None) if is_empty(result, at) => Some(Flaw::Lost),
        (Some(_), None) => {
            let is_between = |step: usize| result[at - step].and(result[at + step]).is_some();
            let is_inside = around(source, at).all(Option::is_some);
            (is_inside && (is_between(1) || is_between(side))).then_some(Flaw::Hole)
        }
        (Some(wanted), Some(got)) => ((wanted - got).abs().max_element() > VISIBLE_COLOUR
            && (is_foreign(got, source, at) || is_foreign(wanted, result, at)))
        .then_some(Flaw::Colour),
    };
    let (mut flaws, mut is_wrong) = (Vec::new(), vec![false; source.len()]);
    for y in 1..side - 1 {
        for at in y * side + 1..(y + 1) * side - 1 {
            if (source[at].is_some() || result[at].is_some())
                && let Some(flaw) = flaw(at)
            {
                flaws.push((at, flaw));
                is_wrong[at] = true;
            }
        }
    }
    flaws.retain(|&(at, flaw)| {
        let near = [at - side, at, at + side].into_iter();
        let near = near.flat_map(|middle| &is_wrong[middle - 1..=middle + 1]);
        flaw != Flaw::Colour || near.filter(|&&is_wrong| is_wrong).count() >= SMALLEST_STAIN
    });
    flaws
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A dot is the background, and a digit a grey.
    fn picture(rows: [&str; 7]) -> Pixels {
        let pixel = |symbol: char| Some(Vec3A::splat(symbol.to_digit(10)? as f32 * 28.0));
        rows.concat().chars().map(pixel).collect()
    }

    fn row(middle: &str) -> Pixels {
        picture([
            ".......", ".......", middle, middle, middle, ".......", ".......",
        ])
    }

    fn kinds(source: &str, result: &str) -> Vec<Flaw> {
        let found = flaws(&row(source), &row(result), 7);
        let middle = found.into_iter().filter(|(at, _)| at / 7 == 3);
        middle.map(|(_, flaw)| flaw).collect()
    }

    #[test]
    fn a_shift_of_one_pixel_is_no_flaw() {
        assert_eq!(kinds(".1191..", "..1191."), []);
    }

    #[test]
    fn one_pixel_of_another_colour_is_no_flaw() {
        let (plain, mut speckled) = (row(".11111."), row(".11111."));
        speckled[3 * 7 + 3] = Some(Vec3A::splat(255.0));
        assert_eq!(flaws(&plain, &speckled, 7), []);
    }

    #[test]
    fn each_kind_of_flaw_is_told_from_the_others() {
        assert_eq!(kinds(".11..1.", ".11...."), [Flaw::Lost]);
        assert_eq!(kinds(".11....", ".11111."), [Flaw::Added; 2]);
        assert_eq!(kinds(".11111.", ".11.11."), [Flaw::Hole]);
        assert_eq!(kinds(".11911.", ".11111."), [Flaw::Colour]);
        assert_eq!(kinds(".11111.", ".11911."), [Flaw::Colour]);
    }
}
