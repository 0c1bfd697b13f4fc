/* A column's type laid out for a terminal. */
#ifndef NOCK_CLI_TYPE_TREE_H
#define NOCK_CLI_TYPE_TREE_H

#include <nock/nock.h>

/* Prints text as nock_format_column_text() gives it, with the name padded to `name_width`. Where a
 * line would be too wide, the fields of a struct or union go below it as a tree, and the metadata
 * of an extension is shortened. */
void print_type_tree(nock_bytes column, int name_width);

#endif
