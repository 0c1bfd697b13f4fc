/* The options of nock.open() as those of the library, and the notices that come back. */
#include "binding.h"

/* The call that is opening a source on this thread, or NULL. */
static _Thread_local nock_py_reading *opening;

static void note(void *Py_UNUSED(context), const char *message) {
    if (!opening) return;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *text = nock_py_message(message, "");
    if (text && !opening->notices) opening->notices = PyList_New(0);
    if (!text || !opening->notices || PyList_Append(opening->notices, text) < 0)
        PyErr_WriteUnraisable(NULL);
    Py_XDECREF(text);
    PyGILState_Release(gil);
}

void nock_py_note_left_out(void *Py_UNUSED(context), const char *key) {
    if (opening && strcmp(key, "pandas") == 0) opening->loses_index = true;
}

static nock_type_choice *type_choices(PyObject *pairs) {
    Py_ssize_t count = PyTuple_Size(pairs);
    nock_type_choice *choices = PyMem_Calloc((size_t)count + 1, sizeof *choices);
    if (!choices) return (void *)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (PyArg_Parse(PyTuple_GetItem(pairs, i), "(ss)", &choices[i].column, &choices[i].type))
            continue;
        PyMem_Free(choices);
        return NULL;
    }
    return choices;
}

static bool parse_text(PyObject *tuple, nock_py_reading *self) {
    nock_text_input_options *text = &self->text;
    PyObject *schema, *nulls;
    int header, fill_rows, keep_empty_rows;
    long long skip, sample_rows, skip_footer;
    if (!PyArg_ParseTuple(tuple, "OzzpLzzOzLzppLz", &schema, &text->delimiter, &text->quote,
                          &header, &skip, &text->decimal, &text->date_format, &nulls,
                          &text->encoding, &sample_rows, &text->comment, &fill_rows,
                          &keep_empty_rows, &skip_footer, &text->escapes) ||
        (nulls != Py_None && !(text->nulls = nock_py_strings(nulls))))
        return false;
    text->no_header = !header;
    text->fill_rows = fill_rows;
    text->keep_empty_rows = keep_empty_rows;
    text->skip = skip;
    text->skip_footer = skip_footer;
    text->sample_rows = sample_rows;
    self->options.text = text;
    if (schema == Py_None) return true;
    PyObject *handle = PyObject_GetAttrString(schema, "_handle");
    bool ok = handle && nock_py_schema(handle, (void *)&self->options.schema);
    Py_XDECREF(handle);
    return ok;
}

bool nock_py_reading_start(nock_py_reading *self, PyObject *tuple, bool at_marker) {
    *self = (nock_py_reading){
        .options = {.ending = at_marker ? NOCK_END_AT_MARKER : NOCK_END_OF_INPUT, .notice = note},
        .outer = opening};
    opening = self;
    nock_read_options *options = &self->options;
    PyObject *columns, *types, *dropped, *text;
    int simple, round;
    if (!PyArg_ParseTuple(tuple, "OpO!iO!zpzO", &columns, &simple, &PyTuple_Type, &types,
                          &options->threads, &PyTuple_Type, &dropped, &options->where, &round,
                          &options->file_type, &text))
        return false;
    options->simple = simple;
    options->round = round;
    return (columns == Py_None || (options->columns = nock_py_strings(columns))) &&
           (!PyTuple_Size(dropped) || (options->drop_metadata = nock_py_strings(dropped))) &&
           (!PyTuple_Size(types) || (options->types = type_choices(types))) &&
           (text == Py_None || parse_text(text, self));
}

static bool give_warnings(const nock_py_reading *self) {
    Py_ssize_t count = self->notices ? PyList_Size(self->notices) : 0;
    for (Py_ssize_t i = 0; !PyErr_Occurred() && i < count; i++)
        Py_XDECREF(nock_py_call("nock._warnings", "warn", "(O)", PyList_GetItem(self->notices, i)));
    if (!PyErr_Occurred() && self->loses_index)
        Py_XDECREF(nock_py_call("nock._warnings", "warn_of_lost_index", "()"));
    return !PyErr_Occurred();
}

PyObject *nock_py_reading_end(nock_py_reading *self, PyObject *result) {
    opening = self->outer;
    PyMem_Free((void *)self->options.columns);
    PyMem_Free((void *)self->options.types);
    PyMem_Free((void *)self->options.drop_metadata);
    PyMem_Free((void *)self->text.nulls);
    if (result && (self->notices || self->loses_index) && !give_warnings(self)) Py_CLEAR(result);
    Py_XDECREF(self->notices);
    return result;
}
