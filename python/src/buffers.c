/* Arrays over Python's buffers and the reverse, for NumPy. */
#include "binding.h"

/* An `O&` converter for bytes that hold a validity bitmap, or None. */
static int as_validity(PyObject *object, void *out) {
    *(nock_bytes *)out = (nock_bytes){0};
    return object == Py_None || nock_py_bytes(object, out);
}

static nock_bitmap bitmap_of(nock_bytes bits, int64_t count) {
    if (!bits.data) return nock_all_valid();
    return nock_bitmap_of((const uint8_t *)bits.data, bits.size * 8 < count ? 0 : count);
}

/* A batch whose only column is `array`, which it takes over. */
static PyObject *batch_of(const nock_schema *schema, const nock_array *array, nock_error *err) {
    nock_batch *batch = nock_batch_create(schema, &array, nock_array_length(array), err);
    nock_array_release(array);
    return nock_py_wrap_batch(batch, err);
}

/* The same as a table, which is a pair of a schema and batches. */
static PyObject *as_column(const nock_array *array, nock_error *err) {
    nock_schema *schema =
        nock_schema_create(&(nock_field){.type = nock_array_type(array)}, 1, NULL, err);
    PyObject *batch = batch_of(schema, array, err);
    if (batch) return Py_BuildValue("N(N)", nock_py_wrap_schema(schema, err), batch);
    nock_schema_release(schema);
    return NULL;
}

/* A batch under a schema of one column, of a fixed-width type or of bits, which shares the memory
 * of a contiguous NumPy array.
 */
FUNCTION(batch_of_buffer) {
    nock_schema *schema;
    long long length;
    PyObject *owner;
    nock_bytes validity;
    Py_buffer view;
    if (!PyArg_ParseTuple(args, "O&LOO&", nock_py_schema, &schema, &length, &owner, as_validity,
                          &validity) ||
        PyObject_GetBuffer(owner, &view, PyBUF_SIMPLE) < 0)
        return NULL;
    nock_bytes values = {view.buf, view.len};
    PyBuffer_Release(&view);
    PyObject *owners = PyTuple_Pack(2, owner, PyTuple_GetItem(args, 3));
    nock_loan loan = {nock_py_hold_release, owners ? nock_py_hold_create(owners) : NULL};
    Py_XDECREF(owners);
    if (!loan.context) return NULL;
    nock_error err = {0};
    const nock_type *type = nock_schema_field(schema, 0)->type;
    nock_bitmap valid = bitmap_of(validity, length);
    nock_array *array =
        nock_type_get_id(type) == NOCK_BOOL
            ? nock_array_make_bool(valid, bitmap_of(values, length), &loan, &err)
            : nock_array_make_fixed(type, length, valid, nock_buffer_of(values.data, values.size),
                                    &loan, &err);
    return batch_of(schema, array, &err);
}

/* The type of a buffer's items if they are numbers as Arrow stores them, and otherwise NULL. */
static const nock_type *type_of_items(const Py_buffer *view) {
    static const nock_type_id by_size[][3] = {[1] = {NOCK_INT8, NOCK_UINT8},
                                              [2] = {NOCK_INT16, NOCK_UINT16, NOCK_FLOAT16},
                                              [4] = {NOCK_INT32, NOCK_UINT32, NOCK_FLOAT32},
                                              [8] = {NOCK_INT64, NOCK_UINT64, NOCK_FLOAT64}};
    static const char letters[] = "bhilqBHILQefd";
    const char *format = view->format;
    const char *found = format[0] && !format[1] ? strchr(letters, format[0]) : NULL;
    return found ? nock_type_of(by_size[view->itemsize][(found - letters) / 5]) : NULL;
}

nock_array *nock_py_shared_numbers(PyObject *owner) {
    Py_buffer view;
    nock_array *array = NULL;
    if (PyObject_GetBuffer(owner, &view, PyBUF_ND | PyBUF_FORMAT) == 0) {
        const nock_type *type = view.ndim == 1 ? type_of_items(&view) : NULL;
        nock_loan loan = {nock_py_hold_release, type ? nock_py_hold_create(owner) : NULL};
        if (loan.context)
            array =
                nock_array_make_fixed(type, view.shape[0], nock_all_valid(),
                                      nock_buffer_of(view.buf, view.len), &loan, &(nock_error){0});
        PyBuffer_Release(&view);
    }
    if (!array) PyErr_Clear();
    return array;
}

/* Returns the end of the bytes, or NULL for what is no character. */
static char *put_utf8(char *out, uint32_t code) {
    if (code < 0x80) {
        *out = (char)code;
        return out + 1;
    }
    if (code > 0x10FFFF) return NULL;
    int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(0xFF80U >> more | code >> 6 * more);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return out;
}

/* NumPy fills a text up to `width` code points with zeros. `text` has room for 4 bytes of each. */
static bool append_code_points(nock_builder *builder, const uint8_t *codes, Py_ssize_t width,
                               char *text, nock_error *err) {
    uint32_t all = 0;
    Py_ssize_t length = 0;
    for (Py_ssize_t i = 0; i < width; i++) {
        uint32_t code = nock_load_uint32(codes, i);
        all |= code;
        text[i] = (char)code;
        length = code ? i + 1 : length;
    }
    char *end = all < 0x80 ? text + length : text;
    for (Py_ssize_t i = 0; all >= 0x80 && end && i < length; i++)
        end = put_utf8(end, nock_load_uint32(codes, i));
    return end && nock_append_bytes(builder, (nock_bytes){text, end - text}, err);
}

/* A column of text from the bytes of NumPy's texts of one width. It is None if a text
 * is not Unicode or all are too long for one batch, which building from Python values deals with.
 */
FUNCTION(column_of_code_points) {
    Py_ssize_t length;
    Py_buffer view;
    nock_bytes validity;
    if (!PyArg_ParseTuple(args, "ny*O&", &length, &view, as_validity, &validity)) return NULL;
    Py_ssize_t size = length ? view.len / length : 0;
    char *text = PyMem_Malloc((size_t)size + 1);
    nock_error err = {0};
    nock_builder *builder = nock_builder_create(nock_type_of(NOCK_UTF8), &err);
    bool ok = text && nock_builder_reserve(builder, length, 0, &err);
    for (Py_ssize_t i = 0; ok && i < length; i++)
        ok = !validity.data || nock_bitmap_get((const uint8_t *)validity.data, i)
                 ? append_code_points(builder, (const uint8_t *)view.buf + i * size, size / 4, text,
                                      &err)
                 : nock_append_null(builder, &err);
    PyObject *column =
        ok ? as_column(nock_builder_finish(builder, &err), &err) : Py_NewRef(Py_None);
    nock_builder_release(builder);
    PyMem_Free(text);
    PyBuffer_Release(&view);
    return column;
}

/* A column of tensors over the elements in a batch's first column. */
FUNCTION(column_of_tensors) {
    nock_batch *batch;
    long long length;
    PyObject *shape;
    nock_bytes validity;
    if (!PyArg_ParseTuple(args, "O&LO!O&", nock_py_batch, &batch, &length, &PyTuple_Type, &shape,
                          as_validity, &validity))
        return NULL;
    int64_t dimensions[NOCK_MAX_RANK];
    int rank = 0;
    for (; rank < PyTuple_Size(shape) && rank < NOCK_MAX_RANK; rank++)
        dimensions[rank] = PyLong_AsLongLong(PyTuple_GetItem(shape, rank));
    if (PyErr_Occurred()) return NULL;
    nock_error err = {0};
    const nock_array *elements = nock_batch_column(batch, 0);
    nock_type *type =
        nock_type_tensor(nock_type_get_id(nock_array_type(elements)), dimensions, rank, &err);
    nock_array *array =
        nock_array_make_fixed_list(type, length, bitmap_of(validity, length), elements, NULL, &err);
    nock_type_release(type);
    return as_column(array, &err);
}

/* A copy of the bitmap in a buffer, and the bit at which the slots start. */
static PyObject *bits_of(const nock_array *array, int buffer) {
    int64_t offset = nock_array_offset(array), bits = offset % 8 + nock_array_length(array);
    const char *first = (const char *)nock_array_buffer(array, buffer).data + offset / 8;
    return Py_BuildValue("Ni", PyBytes_FromStringAndSize(first, (Py_ssize_t)((bits + 7) / 8)),
                         (int)(offset % 8));
}

static PyObject *validity_of(const nock_array *array) {
    return nock_array_null_count(array) ? bits_of(array, 0) : Py_NewRef(Py_None);
}

/* Bytes of an array, for reading through the buffer protocol. */
typedef struct memory {
    PyObject head;
    nock_array *array;
    nock_bytes bytes;
} memory;

static PyTypeObject *memory_class;

static PyObject *read_only_message;

static int lend_memory(PyObject *self, Py_buffer *view, int flags) {
    /* NumPy asks to write first, so the refusal is kept cheap. */
    if (flags & PyBUF_WRITABLE) {
        PyErr_SetObject(PyExc_BufferError, read_only_message);
        view->obj = NULL;
        return -1;
    }
    nock_bytes bytes = ((memory *)self)->bytes;
    return PyBuffer_FillInfo(view, self, (void *)bytes.data, (Py_ssize_t)bytes.size, true, flags);
}

static void free_memory(PyObject *self) {
    nock_array_release(((memory *)self)->array);
    PyObject_Free(self);
    Py_DECREF(memory_class);
}

bool nock_py_make_memory_class(void) {
    PyType_Slot slots[] = {{Py_bf_getbuffer, lend_memory}, {Py_tp_dealloc, free_memory}, {0}};
    PyType_Spec spec = {"nock._nock.Memory", sizeof(memory), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    memory_class = (PyTypeObject *)PyType_FromSpec(&spec);
    return memory_class && (read_only_message = PyUnicode_FromString("the memory is read-only"));
}

PyObject *nock_py_memory(const nock_array *array) {
    bool nested = nock_type_is_nested(nock_array_type(array));
    nock_error err = {0};
    nock_fixed_span span = nock_array_fixed(nested ? nock_array_child(array, 0) : array, &err);
    if (err.code) return nock_py_raise(&err);
    memory *lent = PyObject_New(memory, memory_class);
    if (!lent) return NULL;
    int64_t each = nested ? nock_type_list_size(nock_array_type(array)) : 1;
    int64_t size = nock_array_length(array) * each * span.width;
    lent->array = nock_array_retain(array);
    lent->bytes = (nock_bytes){size ? (const char *)span.values : "", size};
    return (PyObject *)lent;
}

/* For a batch's first column: its memory, the validity of its rows, and that of its elements. */
FUNCTION(column_memory) {
    nock_batch *batch;
    if (!PyArg_ParseTuple(args, "O&", nock_py_batch, &batch)) return NULL;
    const nock_array *array = nock_batch_column(batch, 0);
    PyObject *lent = nock_py_memory(array);
    if (!lent) return NULL;
    bool nested = nock_type_is_nested(nock_array_type(array));
    return Py_BuildValue("NNN", lent, validity_of(array),
                         nested ? validity_of(nock_array_child(array, 0)) : Py_NewRef(Py_None));
}

/* Defines fill_BITS(), whose loop has no branch, so that compilers make it work on vectors. */
#define DEFINE_FILL(bits)                                                                          \
    static void fill_##bits(uint8_t *restrict values, const uint8_t *restrict mask,                \
                            Py_ssize_t count, const void *filler) {                                \
        uint##bits##_t fill, value;                                                                \
        memcpy(&fill, filler, sizeof fill);                                                        \
        for (Py_ssize_t i = 0; i < count; i++, values += sizeof value) {                           \
            memcpy(&value, values, sizeof value);                                                  \
            value = (uint##bits##_t)(value ^ ((value ^ fill) & (0 - (uint##bits##_t)mask[i])));    \
            memcpy(values, &value, sizeof value);                                                  \
        }                                                                                          \
    }

DEFINE_FILL(8)
DEFINE_FILL(16)
DEFINE_FILL(32)
DEFINE_FILL(64)

/* Stores the bytes of `filler` in each value whose byte in the mask is 1. NumPy's own ways to do
 * that branch on each value, and take three times as long. */
FUNCTION(fill_masked) {
    Py_buffer values, mask;
    nock_bytes filler;
    if (!PyArg_ParseTuple(args, "w*y*O&", &values, &mask, nock_py_bytes, &filler)) return NULL;
    int64_t width = filler.size;
    bool fits =
        (width == 1 || width == 2 || width == 4 || width == 8) && values.len == mask.len * width;
    if (fits)
        (width == 1   ? fill_8
         : width == 2 ? fill_16
         : width == 4 ? fill_32
                      : fill_64)(values.buf, mask.buf, mask.len, filler.data);
    PyBuffer_Release(&values);
    PyBuffer_Release(&mask);
    return fits ? Py_NewRef(Py_None) : PyErr_Format(PyExc_ValueError, "the sizes do not agree");
}

/* The values and the validity of a batch's first column, which has bools and is not empty. */
FUNCTION(bool_bits) {
    nock_batch *batch;
    if (!PyArg_ParseTuple(args, "O&", nock_py_batch, &batch)) return NULL;
    const nock_array *array = nock_batch_column(batch, 0);
    return Py_BuildValue("NN", bits_of(array, 1), validity_of(array));
}

PyMethodDef nock_py_buffer_functions[] = {ENTRY(batch_of_buffer),
                                          ENTRY(column_of_code_points),
                                          ENTRY(column_of_tensors),
                                          ENTRY(column_memory),
                                          ENTRY(fill_masked),
                                          ENTRY(bool_bits),
                                          {0}};
