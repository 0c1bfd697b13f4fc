//! The builders, fed one value at a time from the "values" table.
use std::sync::Arc;

use arrow_array::builder::{
    Float64Builder, Int64Builder, ListBuilder, StringBuilder, StringDictionaryBuilder,
};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, RecordBatch};

/// Builds the columns whose bits are set in `COLUMNS`, row by row.
fn build<const COLUMNS: u32>(from: &RecordBatch) -> RecordBatch {
    let has = |column: usize| COLUMNS & (1 << column) != 0;
    let room = |column| if has(column) { from.num_rows() } else { 0 };
    let id = from.column(0).as_primitive::<Int64Type>().values().as_ref();
    let fare = from.column(1).as_primitive::<Float64Type>();
    let (name, city) = (from.column(2).as_string::<i32>(), from.column(3).as_string::<i32>());
    let stops_at = from.column(4).as_list::<i32>().value_offsets();
    let stop = from.column(4).as_list::<i32>().values().as_primitive::<Int64Type>().values();
    let has_fare = fare.nulls().unwrap().inner();

    let mut ids = Int64Builder::with_capacity(room(0));
    let mut fares = Float64Builder::with_capacity(room(1));
    let mut names = StringBuilder::with_capacity(room(2), 1024);
    let mut cities = StringDictionaryBuilder::<Int32Type>::with_capacity(room(3), 0, 1024);
    let mut stops = ListBuilder::with_capacity(Int64Builder::new(), room(4));
    for i in 0..from.num_rows() {
        // SAFETY: `i` is a row of the table. Reading the input is as unchecked as it is in C.
        unsafe {
            if has(0) {
                ids.append_value(*id.get_unchecked(i));
            }
            if has(1) {
                fares.append_option(has_fare.value_unchecked(i).then(|| fare.value_unchecked(i)));
            }
            if has(2) {
                names.append_value(name.value_unchecked(i));
            }
            if has(3) {
                cities.append_value(city.value_unchecked(i));
            }
            if has(4) {
                for k in *stops_at.get_unchecked(i)..*stops_at.get_unchecked(i + 1) {
                    stops.values().append_value(*stop.get_unchecked(k as usize));
                }
                stops.append(true);
            }
        }
    }
    let columns: [ArrayRef; 5] = [
        Arc::new(ids.finish()),
        Arc::new(fares.finish()),
        Arc::new(names.finish()),
        Arc::new(cities.finish()),
        Arc::new(stops.finish()),
    ];
    let built = columns.into_iter().filter(|column| !column.is_empty());
    RecordBatch::try_from_iter(built.map(|column| ("", column))).unwrap()
}

pub fn run(op: &str, from: &RecordBatch) -> RecordBatch {
    match op {
        "build_id" => build::<1>(from),
        "build_fare" => build::<2>(from),
        "build_name" => build::<4>(from),
        "build_city" => build::<8>(from),
        "build_stops" => build::<16>(from),
        "build_rows" => build::<31>(from),
        _ => panic!("cannot do {op}"),
    }
}
