/* Which seals of a recording a scanner checks. */
#include "ipc/read/reader.h"

/* What the last seal from `offset` on says had been synced. */
static int64_t find_synced(nock_scanner *scanner, int64_t offset, nock_error *err) {
    nock_window window = nock_window_on(scanner->window.input);
    window.ahead = 1024;
    nock_error problem = {0};
    nock_message message;
    nock_checksum seal;
    int64_t synced = 0;
    for (;
         nock_message_read(&window, offset, &scanner->reader->decoder.limits, &message, &problem) &&
         (message.kind == NOCK_KIND_BATCH || message.kind == NOCK_KIND_DICTIONARY);
         offset = nock_message_end(&message))
        if (nock_message_checksum(&message, &seal))
            synced = nock_max(nock_min(seal.synced, offset), 0);
    nock_window_close(&window);
    if (nock_error_is_environment(&problem)) *err = problem;
    return synced;
}

/* Behind the last sync of a recording that was never finished, a message may be torn though all of
 * its bytes are there. A pipe does not tell how its recording ends. */
bool nock_scanner_verify_checksum(nock_scanner *scanner, nock_message *message,
                                  const nock_checksum *seal, nock_error *err) {
    if (scanner->reader->follow) return true;
    nock_input *input = scanner->window.input;
    const nock_decoder *decoder = &scanner->reader->decoder;
    bool is_live = input->size < 0, is_finished = scanner->in_file || scanner->marker_at;
    if (!is_live && decoder->validation != NOCK_VALIDATE_STRICT) {
        if (is_finished) return true;
        if (!scanner->unsynced) scanner->unsynced = 1 + find_synced(scanner, message->offset, err);
        if (message->offset < scanner->unsynced - 1) return !err->code;
    }
    nock_window own = nock_window_on(input);
    nock_decoder_prefer_tail(decoder, &own, message->offset);
    if ((!is_live || nock_message_show_body(&scanner->window, message, err)) &&
        !nock_checksum_holds(is_live ? &scanner->window : &own, message, seal, err))
        nock_fail(err, is_finished ? NOCK_INVALID : NOCK_TRUNCATED,
                  "the recording's message at byte %lld is %s" NOCK_RECOVER_HINT,
                  (long long)message->offset, is_finished ? "damaged" : "torn");
    nock_window_close(&own);
    return !err->code;
}
