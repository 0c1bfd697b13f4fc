/* Who may use a file. */
#ifndef NOCK_OS_FILE_ACCESS_H
#define NOCK_OS_FILE_ACCESS_H

/* Gives the file `to` the owner, group, permissions, access list and extended attributes of
 * `from`, as far as the process may. Where a part cannot be copied, `to` ends with less access than
 * `from`, and at no moment does it have more. */
void nock_file_copy_access(int from, int to);

#endif
