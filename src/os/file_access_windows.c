#include "os/file_access.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

#include <aclapi.h>

typedef union token_user {
    TOKEN_USER user;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} token_user;

/* A thread may act for another user than its process does. */
static bool find_user(token_user *found) {
    HANDLE token;
    DWORD size;
    if (!OpenThreadToken(GetCurrentThread(), TOKEN_QUERY, TRUE, &token) &&
        !OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool is_found = GetTokenInformation(token, TokenUser, found, sizeof *found, &size);
    CloseHandle(token);
    return is_found;
}

HANDLE nock_windows_create_private(const nock_windows_path *path, DWORD flags) {
    token_user found;
    union {
        ACL list;
        DWORD room[(sizeof(ACL) + sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE) / 4];
    } only;
    SECURITY_DESCRIPTOR security;
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, &security, FALSE};
    HANDLE handle = INVALID_HANDLE_VALUE;
    if (find_user(&found) && InitializeAcl(&only.list, sizeof only, ACL_REVISION) &&
        AddAccessAllowedAce(&only.list, ACL_REVISION, FILE_ALL_ACCESS, found.user.User.Sid) &&
        InitializeSecurityDescriptor(&security, SECURITY_DESCRIPTOR_REVISION) &&
        SetSecurityDescriptorDacl(&security, TRUE, &only.list, FALSE) &&
        SetSecurityDescriptorControl(&security, SE_DACL_PROTECTED, SE_DACL_PROTECTED))
        handle = CreateFileW(path->text, GENERIC_READ | GENERIC_WRITE, NOCK_SHARE_ALL, &attributes,
                             CREATE_NEW, flags, NULL);
    if (handle == INVALID_HANDLE_VALUE) nock_windows_failed();
    return handle;
}

static void set_security(HANDLE file, DWORD right, SECURITY_INFORMATION which, PSID owner,
                         PACL list) {
    HANDLE handle = ReOpenFile(file, READ_CONTROL | right, NOCK_SHARE_ALL, 0);
    if (handle == INVALID_HANDLE_VALUE) return;
    SetSecurityInfo(handle, SE_FILE_OBJECT, which, owner, NULL, list, NULL);
    CloseHandle(handle);
}

/* If the list cannot be copied, the file stays private. Only an administrator can give it away. */
void nock_file_copy_access(int from, int to) {
    PSID owner;
    PACL list;
    PSECURITY_DESCRIPTOR security;
    if (GetSecurityInfo(nock_windows_handle(from), SE_FILE_OBJECT,
                        OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner, NULL, &list,
                        NULL, &security) != ERROR_SUCCESS)
        return;
    SECURITY_DESCRIPTOR_CONTROL control = SE_DACL_PROTECTED;
    DWORD revision;
    GetSecurityDescriptorControl(security, &control, &revision);
    SECURITY_INFORMATION inheriting = control & SE_DACL_PROTECTED
                                          ? PROTECTED_DACL_SECURITY_INFORMATION
                                          : UNPROTECTED_DACL_SECURITY_INFORMATION;
    HANDLE file = nock_windows_handle(to);
    set_security(file, WRITE_OWNER, OWNER_SECURITY_INFORMATION, owner, NULL);
    set_security(file, WRITE_DAC, DACL_SECURITY_INFORMATION | inheriting, NULL, list);
    LocalFree(security);
}
#endif
