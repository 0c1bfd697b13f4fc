/* Errors that name the column and row. */
#include "type/path.h"
