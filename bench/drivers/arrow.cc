// Arrow C++, as the pyarrow wheel ships it.
#include "driver.h"

#include <arrow/api.h>
#include <arrow/c/bridge.h>
#include <arrow/compute/api.h>
#include <arrow/csv/writer.h>
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>
#include <arrow/util/compression.h>
#include <arrow/util/thread_pool.h>

#include <cstdio>
#include <sstream>

namespace {

using namespace arrow;
using Batch = std::shared_ptr<RecordBatch>;

constexpr int64_t kBufferBytes = 256 << 10;
RecordBatchVector batches, others;
source from;

void ok(const Status &status) {
    if (!status.ok()) [[unlikely]]
        die(status.ToString().c_str());
}

template <typename T> T ok(Result<T> result) {
    ok(result.status());
    return result.MoveValueUnsafe();
}

// Arrow's own file classes seek, which a pipe cannot do.
class Pipe : public io::InputStream {
  public:
    explicit Pipe(const char *path) : file_(fopen(path, "rb"), fclose) {}
    Status Close() override { return Status::OK(); }
    bool closed() const override { return false; }
    Result<int64_t> Tell() const override { return position_; }
    Result<int64_t> Read(int64_t size, void *out) override {
        auto got = static_cast<int64_t>(fread(out, 1, size, file_.get()));
        position_ += got;
        return got;
    }
    Result<std::shared_ptr<Buffer>> Read(int64_t size) override {
        std::shared_ptr<ResizableBuffer> buffer = ok(AllocateResizableBuffer(size));
        ok(buffer->Resize(ok(Read(size, buffer->mutable_data())), false));
        return buffer;
    }

  private:
    std::unique_ptr<FILE, int (*)(FILE *)> file_;
    int64_t position_ = 0;
};

std::shared_ptr<io::RandomAccessFile> open_file(const char *path) {
    if (number("mapped")) return ok(io::MemoryMappedFile::Open(path, io::FileMode::READ));
    return ok(io::ReadableFile::Open(path));
}

std::shared_ptr<io::InputStream> open_stream(const char *path) {
    if (number("pipe")) return std::make_shared<Pipe>(path);
    if (number("mapped")) return open_file(path);
    return ok(
        io::BufferedInputStream::Create(kBufferBytes, default_memory_pool(), open_file(path)));
}

// Gives each batch to `use` until that returns false.
template <typename Use> void read_each(const char *path, Use use) {
    auto options = ipc::IpcReadOptions::Defaults();
    options.use_threads = number("threads") > 1;
    std::istringstream columns(setting("columns"));
    for (int column; columns >> column;) options.included_fields.push_back(column);
    bool validate = number("validate");
    auto give = [&](const Batch &batch) {
        if (validate) ok(batch->ValidateFull());
        return use(batch);
    };
    if (is_stream(path)) {
        auto reader = ok(ipc::RecordBatchStreamReader::Open(open_stream(path), options));
        for (Batch batch; (batch = ok(reader->Next())) && give(batch);) batch.reset();
        return;
    }
    auto reader = ok(ipc::RecordBatchFileReader::Open(open_file(path), options));
    for (int i = 0; i < reader->num_record_batches(); i++)
        if (!give(ok(reader->ReadRecordBatch(i)))) break;
}

std::shared_ptr<io::OutputStream> create(const std::string &path) {
    return ok(io::BufferedOutputStream::Create(kBufferBytes, default_memory_pool(),
                                               ok(io::FileOutputStream::Open(path))));
}

void write_batches(const std::string &path, const RecordBatchVector &table) {
    auto options = ipc::IpcWriteOptions::Defaults();
    options.use_threads = number("threads") > 1;
    if (setting_is("codec", "lz4")) options.codec = ok(util::Codec::Create(Compression::LZ4_FRAME));
    if (setting_is("codec", "zstd")) options.codec = ok(util::Codec::Create(Compression::ZSTD, 1));
    auto file = create(path);
    auto writer = ok(is_stream(output) ? ipc::MakeStreamWriter(file, table[0]->schema(), options)
                                       : ipc::MakeFileWriter(file, table[0]->schema(), options));
    for (const Batch &batch : table) ok(writer->WriteRecordBatch(*batch));
    ok(writer->Close());
    ok(file->Close());
}

void emit(const Batch &batch) {
    if (deliver(batch->num_rows())) write_batches(output, {batch});
}

void count_all(const RecordBatchVector &table) {
    for (const Batch &batch : table) count(batch->num_rows());
}

RecordBatchVector load_file(const char *path) {
    RecordBatchVector table;
    int64_t skip = number("skip");
    read_each(path, [&](const Batch &batch) {
        table.push_back(skip ? batch->Slice(skip) : batch);
        return true;
    });
    return table;
}

void start() {
    if (number("threads") > 1) ok(SetCpuThreadPoolCapacity(static_cast<int>(number("threads"))));
}

void load() {
    start();
    batches = load_file(setting("input"));
    if (*setting("other")) others = load_file(setting("other"));
}

Batch cast(const Batch &batch) {
    auto to = setting_is("to", "float64") ? float64()
              : setting_is("to", "utf8")  ? utf8()
                                          : large_utf8();
    ArrayVector columns = batch->columns();
    FieldVector fields = batch->schema()->fields();
    for (size_t i = 0; i < columns.size(); i++) {
        if (is_primitive(columns[i]->type_id())) continue;
        columns[i] = ok(compute::Cast(*columns[i], to));
        fields[i] = fields[i]->WithType(to);
    }
    return RecordBatch::Make(schema(fields), batch->num_rows(), columns);
}

void run_read() {
    bool casting = *setting("to");
    read_each(setting("input"), [&](const Batch &batch) {
        emit(casting ? cast(batch) : batch);
        return true;
    });
}

void run_head() {
    read_each(setting("input"), [](const Batch &batch) {
        emit(batch->Slice(0, number("rows")));
        return false;
    });
}

void run_write() {
    write_batches(output, batches);
    count_all(batches);
}

// Arrow C++ cannot append, so the file is written anew.
void run_append() {
    RecordBatchVector table = load_file(output);
    table.insert(table.end(), others.begin(), others.end());
    std::string temporary = std::string(output) + ".new";
    write_batches(temporary, table);
    if (std::rename(temporary.c_str(), output) != 0) die("cannot rename the output");
    count_all(table);
}

void run_csv() {
    auto file = create(output);
    auto writer = ok(csv::MakeCSVWriter(file, batches[0]->schema()));
    for (const Batch &batch : batches) ok(writer->WriteRecordBatch(*batch));
    ok(writer->Close());
    ok(file->Close());
    count_all(batches);
}

void run_concat() { emit(ok(ConcatenateRecordBatches(batches))); }

void run_equal() {
    for (size_t i = 0; i < batches.size(); i++)
        if (batches[i]->Equals(*others[i])) count(batches[i]->num_rows());
}

void run_take() {
    for (const Batch &batch : batches)
        emit(ok(compute::Take(batch, others[0]->column(0))).record_batch());
}

void run_filter() {
    for (const Batch &batch : batches)
        emit(ok(compute::Filter(batch, others[0]->column(1))).record_batch());
}

void run_exchange() {
    ArrowArray exported;
    ok(ExportRecordBatch(*batches[0], &exported));
    Batch imported = ok(ImportRecordBatch(&exported, batches[0]->schema()));
    static const bool validate = number("validate");
    if (validate) ok(imported->ValidateFull());
    emit(imported);
}

void load_source() {
    load();
    const ArrayDataVector &columns = batches[0]->column_data();
    from = {.rows = batches[0]->num_rows(),
            .id = columns[0]->GetValues<int64_t>(1),
            .has_fare = columns[1]->GetValues<uint8_t>(0),
            .fare = columns[1]->GetValues<double>(1),
            .name_at = columns[2]->GetValues<int32_t>(1),
            .city_at = columns[3]->GetValues<int32_t>(1),
            .stops_at = columns[4]->GetValues<int32_t>(1),
            .name = columns[2]->GetValues<char>(2),
            .city = columns[3]->GetValues<char>(2),
            .stops = columns[4]->child_data[0]->GetValues<int64_t>(1)};
}

struct Ids : Int64Builder {
    void add(const source &s, int64_t i) { ok(Append(s.id[i])); }
};
struct Fares : DoubleBuilder {
    void add(const source &s, int64_t i) {
        ok(source_has_fare(&s, i) ? Append(s.fare[i]) : AppendNull());
    }
};
struct Names : StringBuilder {
    void add(const source &s, int64_t i) {
        ok(Append(s.name + s.name_at[i], s.name_at[i + 1] - s.name_at[i]));
    }
};
struct Cities : StringDictionary32Builder {
    void add(const source &s, int64_t i) {
        ok(Append(s.city + s.city_at[i], s.city_at[i + 1] - s.city_at[i]));
    }
};
struct Stops : ListBuilder {
    Stops() : ListBuilder(default_memory_pool(), std::make_shared<Int64Builder>()) {}
    void add(const source &s, int64_t i) {
        ok(Append());
        auto *items = static_cast<Int64Builder *>(value_builder());
        for (int32_t k = s.stops_at[i]; k < s.stops_at[i + 1]; k++) ok(items->Append(s.stops[k]));
    }
};

template <typename... Columns> void run_build() {
    const source s = from;
    [&](Columns &&...builders) {
        (ok(builders.Reserve(s.rows)), ...);
        for (int64_t i = 0; i < s.rows; i++) (builders.add(s, i), ...);
        ArrayVector columns = {ok(static_cast<ArrayBuilder &>(builders).Finish())...};
        FieldVector fields;
        for (const auto &column : columns) fields.push_back(field("", column->type()));
        emit(RecordBatch::Make(schema(fields), s.rows, columns));
    }(Columns()...);
}

} // namespace

int main(int, char **argv) {
    const operation operations[] = {
        {"read", start, run_read},
        {"head", start, run_head},
        {"write", load, run_write},
        {"append", load, run_append},
        {"csv", load, run_csv},
        {"concat", load, run_concat},
        {"equal", load, run_equal},
        {"take", load, run_take},
        {"filter", load, run_filter},
        {"exchange", load, run_exchange},
        {"build_id", load_source, run_build<Ids>},
        {"build_fare", load_source, run_build<Fares>},
        {"build_name", load_source, run_build<Names>},
        {"build_city", load_source, run_build<Cities>},
        {"build_stops", load_source, run_build<Stops>},
        {"build_rows", load_source, run_build<Ids, Fares, Names, Cities, Stops>},
        {}};
    return serve(argv, operations);
}
