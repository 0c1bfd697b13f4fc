//! Reading CSV, JSON Lines and Parquet, and writing Parquet.
use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;
use parquet::arrow::{arrow_reader::ParquetRecordBatchReaderBuilder, ArrowWriter, ProjectionMask};
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

use crate::{Output, Settings, BUFFER_BYTES};

/// Types are inferred from this many rows; a later value that does not fit would be an error.
const SAMPLE_ROWS: usize = 1_000;

fn emit_all(batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>, out: &mut Output) {
    batches.for_each(|batch| out.emit(batch.unwrap()));
}

pub fn read(settings: &Settings, out: &mut Output) {
    let (path, rows) = (settings.text("input"), settings.number("batch_rows"));
    let open = || BufReader::with_capacity(BUFFER_BYTES, File::open(path).unwrap());
    let columns = settings.text("columns").split_whitespace().map(|i| i.parse().unwrap());
    let columns = Some(columns.collect::<Vec<usize>>()).filter(|chosen| !chosen.is_empty());
    if path.ends_with(".csv") {
        let format = arrow_csv::reader::Format::default().with_header(true);
        let (schema, _) = format.infer_schema(open(), Some(SAMPLE_ROWS)).unwrap();
        let mut builder = arrow_csv::ReaderBuilder::new(Arc::new(schema)).with_format(format);
        if let Some(columns) = columns {
            builder = builder.with_projection(columns);
        }
        emit_all(builder.with_batch_size(rows).build_buffered(open()).unwrap(), out);
    } else if path.ends_with(".jsonl") {
        let (schema, _) = arrow_json::reader::infer_json_schema(open(), Some(SAMPLE_ROWS)).unwrap();
        let builder = arrow_json::ReaderBuilder::new(Arc::new(schema));
        emit_all(builder.with_batch_size(rows).build(open()).unwrap(), out);
    } else {
        let file = File::open(path).unwrap();
        let mut builder = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        if let Some(columns) = columns {
            let mask = ProjectionMask::roots(builder.parquet_schema(), columns);
            builder = builder.with_projection(mask);
        }
        emit_all(builder.with_batch_size(rows).build().unwrap(), out);
    }
}

pub fn write_parquet(out: &Output, codec: &str, batches: &[RecordBatch]) {
    let compression = match codec {
        "zstd" => Compression::ZSTD(ZstdLevel::try_new(1).unwrap()),
        "snappy" => Compression::SNAPPY,
        _ => Compression::UNCOMPRESSED,
    };
    let properties = WriterProperties::builder().set_compression(compression).build();
    let file = File::create(out.path).unwrap();
    let mut writer = ArrowWriter::try_new(file, batches[0].schema(), Some(properties)).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.close().unwrap();
}
