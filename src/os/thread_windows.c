#include "os/thread.h"

#if NOCK_WITH_THREADS && NOCK_WINDOWS
#include "os/windows_calls.h"

enum { STACK_BYTES = 8 << 20 };

void nock_mutex_init(nock_mutex *mutex) { InitializeSRWLock((SRWLOCK *)mutex); }
void nock_mutex_destroy(nock_mutex *mutex) { (void)mutex; }
void nock_mutex_lock(nock_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
void nock_mutex_unlock(nock_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

void nock_run_once(nock_once *once, void (*run)(void)) {
    BOOL is_first;
    if (!InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) || !is_first) return;
    run();
    InitOnceComplete((INIT_ONCE *)once, 0, NULL);
}

/* The program or DLL that holds this code. */
static HMODULE find_module(DWORD flags) {
    static const wchar_t inside = 0;
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, &inside, &module);
    return module;
}

/* A DLL cannot wait for its threads while it is being unloaded. So each thread keeps it loaded. */
static DWORD WINAPI enter(void *run) {
    ((void (*)(void))(uintptr_t)run)();
    FreeLibraryAndExitThread(find_module(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT), 0);
}

bool nock_thread_start(void (*run)(void)) {
    HMODULE module = find_module(0);
    if (!module) return false;
    HANDLE thread = CreateThread(NULL, STACK_BYTES, enter, (void *)(uintptr_t)run,
                                 STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread)
        CloseHandle(thread);
    else
        FreeLibrary(module);
    return thread != NULL;
}

nock_thread nock_thread_self(void) { return 0; }
void nock_thread_join(nock_thread thread) { (void)thread; }
void nock_end_threads_at_unload(void (*end)(void)) { (void)end; }

void nock_condition_init(nock_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void nock_condition_signal(nock_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void nock_condition_broadcast(nock_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void nock_condition_wait(nock_condition *condition, nock_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

bool nock_condition_wait_for(nock_condition *condition, nock_mutex *mutex, int seconds) {
    return SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex,
                                     (DWORD)seconds * 1000, 0);
}

bool nock_mutex_lock_within(nock_mutex *mutex, int seconds) {
    ULONGLONG deadline = GetTickCount64() + (ULONGLONG)seconds * 1000;
    for (; !TryAcquireSRWLockExclusive((SRWLOCK *)mutex); Sleep(1))
        if (GetTickCount64() >= deadline) return false;
    return true;
}

void nock_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before, (void)in_parent, (void)in_child;
}
#endif
