/* The room: a staging area behind a target's end marker, where messages wait to be committed.
 *
 * ipc/wire/unfinished.h shows the layout. Every step here leaves the committed rows readable,
 * because whatever readers depend on changes by a truncation or by one write within a page. Errors
 * do not name the target. */
#ifndef NOCK_IPC_REPAIR_ROOM_H
#define NOCK_IPC_REPAIR_ROOM_H

#include "base/target.h"
#include "base/vector.h"

/* A file's tail: its dictionary copies and footer, which stay behind the room. Zero if none. */
typedef struct nock_tail {
    int64_t start; /* of the dictionary copies, or of the footer if there are none */
    int64_t footer, footer_size;
    /* An earlier recording left it, so it may list other dictionary entries than the messages hold.
     */
    bool is_of_recording;
} nock_tail;

/* What a target is like when it is opened. */
typedef struct nock_target_state {
    bool is_file, has_marker, has_record;
    int64_t marker; /* where the committed messages end, and the end marker belongs */
    int64_t size;
    nock_tail tail;
} nock_target_state;

typedef struct nock_room {
    nock_target *target;
    nock_target_state now, original;
    bool is_recording;
    bool is_touched;   /* the file may have been written to */
    int64_t left_size; /* that this writer has left the file with, even by a write that failed */
    int64_t position;  /* of the next byte of a message */
    int64_t end;       /* of the room, or 0 until it has been made */
    int64_t synced;    /* the committed bytes before this are on the storage */
    uint8_t prefix[8]; /* of the first waiting message, which takes the end marker's place */
} nock_room;

nock_room nock_room_on(nock_target *target, nock_target_state state, bool is_recording);

/* Fails if another program has changed the target, which must then be left as it is. */
bool nock_room_check(const nock_room *room, nock_error *err);

/* Chooses where a tail of `size` bytes goes. The room then usually ends well past offset `need`,
 * but may fall short of it, and the caller must then move the tail again. A stream's tail has no
 * bytes. Returns 0 on an error. */
int64_t nock_room_plan(const nock_room *room, int64_t need, int64_t size, nock_error *err);

/* Puts a tail where it was planned and makes it the one that readers use. The room then ends there.
 * `bytes` holds the tail, and is added to. */
bool nock_room_move(nock_room *room, nock_tail tail, nock_vector *bytes, nock_error *err);

/* Adds bytes of messages, which must fit. */
bool nock_room_add(nock_room *room, const void *bytes, int64_t size, nock_error *err);

/* Joins the waiting messages to those before them, by turning the end marker into their first
 * prefix. They must be followed by an end marker of their own. */
bool nock_room_join(nock_room *room, nock_error *err);

/* Puts `ending` where the end marker belongs and cuts off all behind it. It must not follow a call
 * of nock_room_join(). */
bool nock_room_remove(nock_room *room, const nock_vector *ending, nock_error *err);

/* System calls on the target. */
bool nock_room_write_at(nock_room *room, const void *bytes, int64_t size, int64_t offset,
                        nock_error *err);
bool nock_room_sync(nock_room *room, nock_error *err);
bool nock_room_resize(nock_room *room, int64_t size, nock_error *err);

#endif
