//! arrow-rs. The protocol is described in ../../driver.h.
mod build;
mod formats;
mod ipc;

use std::collections::HashMap;
use std::fs::File;
use std::io::BufWriter;
use std::sync::Arc;
use std::time::Instant;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{from_ffi_and_data_type, FFI_ArrowArray};
use arrow_array::{Array, RecordBatch, StructArray};
use arrow_schema::{DataType, Schema};
use arrow_select::{concat::concat_batches, filter::filter_record_batch, take::take_record_batch};

const BUFFER_BYTES: usize = 256 << 10;

struct Settings(HashMap<String, String>);

impl Settings {
    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    fn number(&self, name: &str) -> usize {
        self.text(name).parse().unwrap_or(0)
    }
}

/// Where one run's rows go.
struct Output<'a> {
    path: &'a str,
    rows: usize,
    rows_at_save: Option<usize>,
}

impl Output<'_> {
    fn emit(&mut self, batch: RecordBatch) {
        self.rows += batch.num_rows();
        if Some(self.rows) == self.rows_at_save {
            ipc::write(self, "", &[batch]);
        }
    }

    fn count(&mut self, batches: &[RecordBatch]) {
        self.rows += batches.iter().map(RecordBatch::num_rows).sum::<usize>();
    }

    fn create(&self) -> BufWriter<File> {
        BufWriter::with_capacity(BUFFER_BYTES, File::create(self.path).unwrap())
    }
}

fn load(settings: &Settings, name: &str) -> Vec<RecordBatch> {
    let skip = settings.number("skip");
    if settings.text(name).is_empty() || matches!(settings.text("op"), "read" | "head" | "load") {
        return Vec::new();
    }
    let batches = ipc::read(settings, settings.text(name));
    batches.map(|batch| batch.slice(skip, batch.num_rows() - skip)).collect()
}

fn cast(batch: RecordBatch, to: &str) -> RecordBatch {
    let to = match to {
        "" => return batch,
        "float64" => DataType::Float64,
        "utf8" => DataType::Utf8,
        _ => DataType::LargeUtf8,
    };
    let (schema, mut columns, _) = batch.into_parts();
    let mut fields = schema.fields().to_vec();
    for (field, column) in fields.iter_mut().zip(&mut columns) {
        if !field.data_type().is_primitive() && *field.data_type() != DataType::Boolean
            || matches!(field.data_type(), DataType::Decimal128(..))
        {
            *column = arrow_cast::cast(column, &to).unwrap();
            *field = Arc::new(field.as_ref().clone().with_data_type(to.clone()));
        }
    }
    RecordBatch::try_new(Arc::new(Schema::new(fields)), columns).unwrap()
}

fn exchange(batch: &RecordBatch, validate: bool) -> RecordBatch {
    let data = StructArray::from(batch.clone()).into_data();
    let exported = FFI_ArrowArray::new(&data);
    // SAFETY: the array was just exported from data of this type.
    let imported = unsafe { from_ffi_and_data_type(exported, data.data_type().clone()) }.unwrap();
    if validate {
        imported.validate_full().unwrap();
    }
    StructArray::from(imported).into()
}

fn run(settings: &Settings, batches: &[RecordBatch], others: &[RecordBatch], out: &mut Output) {
    match settings.text("op") {
        "read" => {
            let to = settings.text("to");
            ipc::read(settings, settings.text("input")).for_each(|batch| out.emit(cast(batch, to)));
        }
        "load" => formats::read(settings, out),
        "parquet" => {
            formats::write_parquet(out, settings.text("codec"), batches);
            out.count(batches);
        }
        "head" => {
            let first = ipc::read(settings, settings.text("input")).next().unwrap();
            out.emit(first.slice(0, settings.number("rows")));
        }
        "write" => {
            ipc::write(out, settings.text("codec"), batches);
            out.count(batches);
        }
        "csv" => {
            let mut writer = arrow_csv::Writer::new(out.create());
            batches.iter().for_each(|batch| writer.write(batch).unwrap());
            out.count(batches);
        }
        "jsonl" => {
            let mut writer = arrow_json::WriterBuilder::new()
                .with_explicit_nulls(true)
                .build::<_, arrow_json::writer::LineDelimited>(out.create());
            batches.iter().for_each(|batch| writer.write(batch).unwrap());
            writer.finish().unwrap();
            out.count(batches);
        }
        "concat" => out.emit(concat_batches(batches[0].schema_ref(), batches).unwrap()),
        "equal" if batches == others => out.count(batches),
        "take" => {
            for batch in batches {
                out.emit(take_record_batch(batch, others[0].column(0)).unwrap());
            }
        }
        "filter" => {
            for batch in batches {
                out.emit(filter_record_batch(batch, others[0].column(1).as_boolean()).unwrap());
            }
        }
        "exchange" => out.emit(exchange(&batches[0], settings.number("validate") != 0)),
        op => out.emit(build::run(op, &batches[0])),
    }
}

fn main() {
    let split = |entry: String| entry.split_once('=').map(|(k, v)| (k.into(), v.into()));
    let settings = Settings(std::env::args().skip(1).filter_map(split).collect());
    let (batches, others) = (load(&settings, "input"), load(&settings, "other"));
    println!("ready");
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (verb, path) = line.split_once(' ').unwrap();
        let checking = verb == "check";
        let rows_at_save = checking.then(|| settings.number("rows"));
        let loops = if checking { 1 } else { settings.number("loops") };
        let mut out = Output { path, rows: 0, rows_at_save };
        let start = Instant::now();
        for _ in 0..loops {
            out.rows = 0;
            run(&settings, &batches, &others, &mut out);
        }
        println!("{} {}", start.elapsed().as_nanos(), out.rows);
    }
    std::process::exit(0);
}
