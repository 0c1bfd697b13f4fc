/* Loads a plug-in, calls its work(), unloads it, and checks that nothing of it is left to run. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int thread_count(void) {
    char line[200];
    int count = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "Threads:", 8)) count = (int)strtol(line + 8, NULL, 10);
    fclose(status);
    return count;
}

int main(int count, char **arguments) {
    if (count != 2) return 1;
    for (int round = 0; round < 3; round++) {
        void *plugin = dlopen(arguments[1], RTLD_NOW);
        if (!plugin || ((int (*)(void))dlsym(plugin, "work"))() != 0) return 1;
        if (thread_count() == 1) return 2;
        dlclose(plugin);
        /* The kernel may list a thread for a moment after it has been joined. One that was left
         * behind would wake in unmapped code. */
        while (thread_count() > 1) usleep(1000);
        if (dlopen(arguments[1], RTLD_NOW | RTLD_NOLOAD)) return 3;
        int status;
        if (fork() == 0) _exit(0);
        if (wait(&status) < 0 || status != 0) return 4;
    }
    return 0;
}
