//! Reading and writing IPC.
use std::fs::File;
use std::io::BufReader;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchWriter};
use arrow_buffer::Buffer;
use arrow_ipc::reader::{
    read_footer_length, BufferStreamReader, FileDecoder, FileReader, StreamDecoder, StreamReader,
};
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use arrow_ipc::{convert::try_fb_to_schema, root_as_footer, Block, CompressionType};

use crate::{Output, Settings, BUFFER_BYTES};

type Batches = Box<dyn Iterator<Item = RecordBatch>>;

fn decode_file(bytes: Buffer, columns: Option<Vec<usize>>, trusted: bool) -> Batches {
    let trailer = bytes.len() - 10;
    let size = read_footer_length(bytes[trailer..].try_into().unwrap()).unwrap();
    let footer = root_as_footer(&bytes[trailer - size..trailer]).unwrap();
    let schema = Arc::new(try_fb_to_schema(footer.schema().unwrap()).unwrap());
    // SAFETY: the benchmark wrote the file.
    let mut decoder =
        unsafe { FileDecoder::new(schema, footer.version()).with_skip_validation(trusted) };
    if let Some(columns) = columns {
        decoder = decoder.with_projection(columns);
    }
    let whole = bytes.clone();
    let message = move |block: &Block| {
        let size = block.metaDataLength() as usize + block.bodyLength() as usize;
        whole.slice_with_length(block.offset() as usize, size)
    };
    for block in footer.dictionaries().iter().flatten() {
        decoder.read_dictionary(block, &message(block)).unwrap();
    }
    let blocks: Vec<Block> = footer.recordBatches().unwrap().iter().copied().collect();
    let decode = move |block| decoder.read_record_batch(&block, &message(&block)).unwrap();
    Box::new(blocks.into_iter().filter_map(decode))
}

pub fn read(settings: &Settings, path: &str) -> Batches {
    let file = File::open(path).unwrap();
    let trusted = settings.number("validate") == 0;
    let columns = settings.text("columns").split_whitespace().map(|i| i.parse().unwrap());
    let columns = Some(columns.collect::<Vec<usize>>()).filter(|chosen| !chosen.is_empty());
    // SAFETY: the benchmark wrote the file, and nothing changes it.
    unsafe {
        if settings.number("mapped") != 0 {
            let map = memmap2::Mmap::map(&file).unwrap();
            let bytes = Buffer::from(bytes::Bytes::from_owner(map));
            if !path.ends_with('s') {
                return decode_file(bytes, columns, trusted);
            }
            let decoder = StreamDecoder::new().with_skip_validation(trusted);
            let reader = BufferStreamReader::try_new_with_decoder(bytes, decoder).unwrap();
            Box::new(reader.map(Result::unwrap))
        } else if path.ends_with('s') {
            let file = BufReader::with_capacity(BUFFER_BYTES, file);
            let reader = StreamReader::try_new(file, columns).unwrap();
            Box::new(reader.with_skip_validation(trusted).map(Result::unwrap))
        } else {
            let reader = FileReader::try_new(file, columns).unwrap();
            Box::new(reader.with_skip_validation(trusted).map(Result::unwrap))
        }
    }
}

fn drain(mut writer: impl RecordBatchWriter, batches: &[RecordBatch]) {
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.close().unwrap();
}

pub fn write(out: &Output, codec: &str, batches: &[RecordBatch]) {
    let (codec, level) = match codec {
        "lz4" => (Some(CompressionType::LZ4_FRAME), None),
        "zstd" => (Some(CompressionType::ZSTD), Some(1)),
        _ => (None, None),
    };
    // Eight bytes, as the other libraries align buffers; the default of 64 bloats small batches.
    let options = IpcWriteOptions::try_new(8, false, arrow_ipc::MetadataVersion::V5).unwrap();
    let options = options.try_with_compression(codec).unwrap();
    let options = options.try_with_compression_level(level).unwrap();
    let (file, schema) = (out.create(), batches[0].schema_ref());
    if out.path.ends_with('s') {
        drain(StreamWriter::try_new_with_options(file, schema, options).unwrap(), batches);
    } else {
        drain(FileWriter::try_new_with_options(file, schema, options).unwrap(), batches);
    }
}
