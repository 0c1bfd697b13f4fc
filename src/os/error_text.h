/* The words for an errno value. */
#ifndef NOCK_OS_ERROR_TEXT_H
#define NOCK_OS_ERROR_TEXT_H

const char *nock_os_error_text(int os_error);

#endif
