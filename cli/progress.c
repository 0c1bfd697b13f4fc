/* A thread draws the bar, so that it appears during one long call into the library too. */
#include "progress.h"

#include "system.h"
#include "terminal.h"

#include <stdatomic.h>

enum { CELLS = 24, TICKS_A_SECOND = 10 };

static atomic_bool is_wanted, is_shown;
static atomic_int thousandths;
static _Atomic int64_t rows_done;

/* While the share is not known, a block goes to and fro. */
static void draw(int tick) {
    char line[256] = "\r", *end = line + 1;
    int done = thousandths, block = tick % (2 * CELLS);
    if (block >= CELLS) block = 2 * CELLS - 1 - block;
    for (int i = 0; i < CELLS; i++)
        end += sprintf(end, "%s", (done < 0 ? i == block : i < done * CELLS / 1000) ? "█" : "░");
    if (done >= 0) end += sprintf(end, " %3d%%", done / 10);
    sprintf(end, "  %d s  %s\x1b[K", tick / TICKS_A_SECOND,
            rows_done ? count_of(rows_done, "row").text : "");
    is_shown = true;
    write_error(line);
}

static void draw_if_wanted(void) {
    static int tick;
    if (++tick >= TICKS_A_SECOND && is_wanted && is_in_foreground()) draw(tick);
}

void progress_show(double done, int64_t rows) {
    static bool is_started;
    if (!screen.may_draw_progress) return;
    thousandths = done < 0 ? -1 : done < 1 ? (int)(1000 * done) : 1000;
    rows_done = rows;
    is_wanted = true;
    if (!is_started) start_ticking(draw_if_wanted, 1000 / TICKS_A_SECOND);
    is_started = true;
}

void progress_abandon(void) {
    is_wanted = false;
    if (atomic_exchange(&is_shown, false)) write_error("\r\x1b[K");
}

void progress_clear(void) {
    pause_ticking();
    progress_abandon();
    resume_ticking();
}
