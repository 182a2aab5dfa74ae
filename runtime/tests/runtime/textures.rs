//! Packets find in VRAM the texels that the file names.

use hmd8::{Model, TextureDepth, TextureError, VramPoint};

use crate::support::{Blob, FOX, FOX_PLAIN, Shot, load, vector};

/// The colour that the GPU would fetch.
fn fetch(vram: &[u16], palette: u32, page: u32, uv: u32) -> u16 {
    let (u, v, per_pixel) = (uv & 255, uv >> 8 & 255, 4 >> (page >> 7 & 3));
    let pixel = vram[(((page & 16) * 16 + v) * 1024 + (page & 15) * 64 + u / per_pixel) as usize];
    let bits = 16 / per_pixel;
    let index = u32::from(pixel) >> (u % per_pixel * bits) & ((1 << bits) - 1);
    vram[((palette >> 6) * 1024 + (palette & 63) * 16 + index) as usize]
}

#[test]
fn corners_fetch_their_own_texels_wherever_the_textures_are() {
    for (blob, skin, x, y) in [
        (FOX, 0, 640, 256),
        (FOX, 1, 336, 0),
        (FOX_PLAIN, 0, 400, 300),
        (vector("plain"), 0, 1008, 0),
    ] {
        let mut shot = Shot::of(blob);
        // The vectors are several times the size of the fox.
        shot.instance.placement.scale /= 3;
        let (model, mut vram) = (shot.model, vec![0; 1024 * 512]);
        let uploaded = model.upload_textures(VramPoint::new(x, y), |rect, bytes| {
            let (width, height) = model.vram_size();
            assert!(
                rect.x >= x
                    && rect.x + rect.width <= x + width
                    && rect.y >= y
                    && rect.y + rect.height <= y + height
            );
            assert_eq!(bytes.len(), 2 * rect.width as usize * rect.height as usize);
            for (i, pixel) in bytes.chunks(2).enumerate() {
                let (x, y) = (
                    rect.x as usize + i % rect.width as usize,
                    rect.y as usize + i / rect.width as usize,
                );
                vram[y * 1024 + x] = u16::from_le_bytes([pixel[0], pixel[1]]);
            }
        });
        (shot.instance.textures, shot.instance.skin) = (uploaded.unwrap(), skin);

        let images: Vec<_> = model.textures().collect();
        let triples = (0..model.triangle_count())
            .map(|index| model.triangle(index))
            .map(|triangle| {
                let image = images[model.skin_texture(skin.into(), triangle.tex.into())];
                let mut colours = triangle.uv.map(|[u, v]| {
                    let texel = v as usize * image.width as usize + u as usize;
                    let index = match image.depth {
                        TextureDepth::Four => image.texels[texel / 2] >> (texel % 2 * 4) & 15,
                        _ => image.texels[texel],
                    };
                    u16::from_le_bytes([0, 1].map(|byte| image.palette[2 * index as usize + byte]))
                });
                colours.sort();
                colours
            });
        let triples: Vec<_> = triples.collect();
        let polygons = shot.draw().1;
        assert!(polygons.len() > 5);
        for polygon in polygons {
            for uv in polygon.uv.windows(3) {
                let mut colours = [0, 1, 2]
                    .map(|i| fetch(&vram, polygon.uv[0] >> 16, polygon.uv[1] >> 16, uv[i]));
                colours.sort();
                assert!(triples.contains(&colours));
            }
        }
    }
}

#[test]
fn all_three_conventions_give_the_same_textures() {
    let trailing = vector("plain");
    let (body, textures) = trailing.split_at(load(trailing).resident_bytes());
    let chunk = [b"HLTX", &2u32.to_le_bytes(), textures].concat();
    let wrapped = [b"HMRG", &(body.len() as u32).to_le_bytes(), body, &chunk].concat();
    let bytes = |model: Model| {
        model
            .textures()
            .flat_map(|t| [t.palette, t.texels].concat())
            .collect::<Vec<u8>>()
    };
    assert_eq!(bytes(load(trailing)).len(), textures.len() - 2 * 4);
    assert_eq!(bytes(load(&wrapped)), bytes(load(trailing)));
    assert_eq!(
        bytes(load(body).with_texture_chunk(&chunk).unwrap()),
        bytes(load(trailing))
    );
}

#[test]
fn a_bad_place_uploads_nothing() {
    let refusal = |blob: &[u8], x, y| {
        load(blob)
            .upload_textures(VramPoint::new(x, y), |_, _| panic!())
            .unwrap_err()
    };
    assert_eq!(refusal(FOX, 328, 0), TextureError::Misaligned);
    assert!(matches!(
        refusal(FOX, 1008, 0),
        TextureError::OutsideVram(_)
    ));
    assert!(matches!(
        refusal(FOX, 320, 250),
        TextureError::CrossesPage(_)
    ));
    let mut stripped = Blob::new(FOX);
    let length = hmd8::strip(&mut stripped).unwrap();
    assert_eq!(
        refusal(&stripped[..length], 320, 0),
        TextureError::MissingPixels(0)
    );
}
