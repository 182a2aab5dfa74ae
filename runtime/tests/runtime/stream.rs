//! Face streams that would make the kernel draw from stale state are refused at load.

use hmd8::format::Layout;
use hmd8::format::chunks::{Chunks, Table, tag};
use hmd8::format::stream::{Record, Section};
use hmd8::{LoadError, Model};

use crate::support::{Blob, FOX};

/// Loads the fox after `edit` has changed the records of its first section.
fn load_with(edit: impl FnOnce(&mut Vec<Record>)) -> Result<(), LoadError> {
    let end = Layout::of(FOX)?.triangles(FOX.len())?.end;
    let mut chunks = Chunks::find(FOX, end)?.unwrap();
    let (_, faces) = chunks.find(|(tag, _)| *tag == tag::FACES).unwrap();
    let section = Section::parse(Table::parse(faces).unwrap().get(0).unwrap()).unwrap();
    let mut records: Vec<_> = section.records().collect();
    edit(&mut records);
    let mut words = Vec::new();
    records.iter().for_each(|record| record.write(&mut words));

    let mut blob = Blob::new(FOX);
    let start = section.words.as_ptr().addr() - FOX.as_ptr().addr();
    blob[start..][..4 * words.len()].copy_from_slice(bytemuck::cast_slice(&words));
    Model::from_bytes(&blob).map(|_| ())
}

#[test]
fn a_record_needs_the_state_that_it_uses() {
    assert_eq!(load_with(|_| {}), Ok(()));
    let kinds: [fn(&Record) -> bool; 4] = [
        |record| matches!(record, Record::Material(_)),
        |record| matches!(record, Record::Light(_)),
        |record| matches!(record, Record::Matrix(_)),
        |record| matches!(record, Record::Project { .. }),
    ];
    for is_kind in kinds {
        let without_first = |records: &mut Vec<Record>| {
            records.remove(records.iter().position(is_kind).unwrap());
        };
        assert_eq!(load_with(without_first), Err(LoadError::Chunk(tag::FACES)));
    }
}

#[test]
fn a_slot_that_projection_only_rounded_up_to_holds_no_vertex() {
    let shorten = |records: &mut Vec<Record>| {
        let count = records.iter_mut().find_map(|record| match record {
            Record::Project { count, .. } if *count % 3 != 1 => Some(count),
            _ => None,
        });
        *count.unwrap() -= 1;
    };
    assert_eq!(load_with(shorten), Err(LoadError::Chunk(tag::FACES)));
}
