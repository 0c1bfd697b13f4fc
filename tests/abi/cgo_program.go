// Builds a table, writes it to the path given and reads it back, through exported symbols alone.
package main

/*
#cgo CFLAGS: -DNOCK_NO_INLINE
#cgo LDFLAGS: -lnock
#include <nock/nock.h>
#include <stdlib.h>
*/
import "C"

import (
	"fmt"
	"log"
	"os"
	"unsafe"
)

var err C.nock_error

func withText(text string, use func(*C.char)) {
	copied := C.CString(text)
	defer C.free(unsafe.Pointer(copied))
	use(copied)
}

func write(path *C.char) {
	var schema *C.nock_schema
	withText("id: int64, city: utf8", func(text *C.char) { schema = C.nock_schema_parse(text, &err) })
	defer C.nock_schema_release(schema)

	ids := C.nock_builder_create(C.nock_type_of(C.NOCK_INT64), &err)
	cities := C.nock_builder_create(C.nock_type_of(C.NOCK_UTF8), &err)
	for i, city := range []string{"Oslo", "null", "東京", ""} {
		C.nock_append_int(ids, C.int64_t(i+1), &err)
		if city == "null" {
			C.nock_append_cell(cities, C.nock_cell_null(), &err)
		} else {
			withText(city, func(text *C.char) { C.nock_append_string(cities, text, &err) })
		}
	}
	var columns [2]*C.nock_array
	for i, builder := range []*C.nock_builder{ids, cities} {
		columns[i] = C.nock_builder_finish(builder, &err)
		defer C.nock_array_release(columns[i])
		C.nock_builder_release(builder)
	}
	batch := C.nock_batch_create(schema, &columns[0], 4, &err)
	defer C.nock_batch_release(batch)

	options := C.nock_write_options{compression: C.NOCK_UNCOMPRESSED, batch_rows: C.NOCK_BATCHES_AS_GIVEN}
	writer := C.nock_create(path, schema, &options, &err)
	C.nock_writer_write(writer, batch, &err)
	C.nock_writer_finish(writer, &err)
}

func read(path *C.char) {
	stream := C.nock_open(path, nil, &err)
	defer C.nock_stream_release(stream)
	batch := C.nock_stream_next(stream, &err)
	defer C.nock_batch_release(batch)
	ids := C.nock_array_int64(C.nock_batch_column(batch, 0), &err)
	cities := C.nock_array_utf8(C.nock_batch_column(batch, 1), &err)
	if err.code != C.NOCK_OK {
		log.Fatal(C.GoString(&err.message[0]))
	}
	for i, id := range unsafe.Slice(ids.values, ids.length) {
		if city := C.nock_span_bytes(&cities, C.int64_t(i)); city.data == nil {
			fmt.Println(id, "null")
		} else {
			fmt.Println(id, C.GoStringN(city.data, C.int(city.size)))
		}
	}
	withText("town", func(name *C.char) { C.nock_batch_find(batch, name, &err) })
	fmt.Println(C.GoString(C.nock_detail_name(err.detail)))
	C.nock_error_clear(&err)
}

func main() {
	withText(os.Args[1], write)
	withText(os.Args[1], read)
}
