#include "os/error_text.h"

#include "os/platform.h"

#include <errno.h>
#include <string.h>

const char *nock_os_error_text(int os_error) {
#if NOCK_WINDOWS
    /* The runtime has no words for these, or none that tell what has happened. */
    if (os_error == EBUSY || os_error == ETXTBSY) return "Another program has it open or mapped";
    if (os_error == ECANCELED) return "Operation canceled";
    if (os_error == EILSEQ) return "The path is not UTF-8";
    if (os_error == ELOOP) return "Too many levels of symbolic links";
#endif
    return strerror(os_error);
}
