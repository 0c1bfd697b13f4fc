/* A thread draws the bar, so that it appears during one long call into the library too. */
#include "progress.h"

#include "terminal.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { CELLS = 24, TICKS_A_SECOND = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_wanted, is_shown;
static atomic_int thousandths;
static _Atomic int64_t rows_done;

/* While the share is not known, a block goes to and fro. */
static void draw(int tick) {
    char line[256] = "\r", *end = line + 1;
    int done = thousandths, block = tick % (2 * CELLS);
    if (block >= CELLS) block = 2 * CELLS - 1 - block;
    for (int i = 0; i < CELLS; i++)
        end = stpcpy(end, (done < 0 ? i == block : i < done * CELLS / 1000) ? "█" : "░");
    if (done >= 0) end += sprintf(end, " %3d%%", done / 10);
    sprintf(end, "  %d s  %s\x1b[K", tick / TICKS_A_SECOND,
            rows_done ? count_of(rows_done, "row").text : "");
    is_shown = true;
    write_error(line);
}

static void *keep_drawing(void *unused) {
    for (int tick = 1; poll(NULL, 0, 1000 / TICKS_A_SECOND) <= 0; tick++) {
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        pthread_mutex_lock(&lock);
        if (is_wanted && tick >= TICKS_A_SECOND && (foreground < 0 || foreground == getpgrp()))
            draw(tick);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void progress_show(double done, int64_t rows) {
    static bool is_started;
    if (!screen.may_draw_progress) return;
    thousandths = done < 0 ? -1 : done < 1 ? (int)(1000 * done) : 1000;
    rows_done = rows;
    is_wanted = true;
    pthread_t thread;
    if (!is_started && pthread_create(&thread, NULL, keep_drawing, NULL) == 0)
        pthread_detach(thread);
    is_started = true;
}

void progress_abandon(void) {
    is_wanted = false;
    if (atomic_exchange(&is_shown, false)) write_error("\r\x1b[K");
}

void progress_clear(void) {
    pthread_mutex_lock(&lock);
    progress_abandon();
    pthread_mutex_unlock(&lock);
}
