/* Each misuse is an error. It is made again and again round a long match, for valgrind to watch. */
#include <math.h>

#include "expect.h"

static void misuse(tw_level barrow) {
    tw_session session;
    tw_frame frame;
    tw_level level;
    uint32_t urn;
    tw_options usual = {0};
    OK(tw_session_alone(barrow, &usual, &session));
    OK(tw_session_find(session, "urn", &urn));

    FAILS(tw_session_choose(session, 0, 3), TW_ERROR_BAD_ARGUMENT, "no choice 3");
    FAILS(tw_session_equip(session, 0, 70000), TW_ERROR_BAD_ARGUMENT, "slot 70000");
    FAILS(tw_session_perform(session, 0, (tw_command)99), TW_ERROR_BAD_ARGUMENT, "99");
    FAILS(tw_session_interact(session, 0, "\xff\xfe", urn), TW_ERROR_BAD_ARGUMENT, "`verb`: it is not UTF-8");
    FAILS(tw_session_interact(session, 0, NULL, urn), TW_ERROR_BAD_ARGUMENT, "`verb`: it is null");
    FAILS(tw_session_set_controls(session, 0, NULL), TW_ERROR_BAD_ARGUMENT, "`controls`: it is null");
    FAILS(tw_session_set_controls(session, 0, &(tw_controls){.move_x = NAN}), TW_ERROR_BAD_ARGUMENT, "NaN");
    FAILS(tw_session_advance(session, 0.1, NULL), TW_ERROR_BAD_ARGUMENT, "`out`: it is null");
    FAILS(tw_session_send_message(session, NULL, 3), TW_ERROR_BAD_ARGUMENT, "null");
    FAILS(tw_session_advance(0, 0.1, &frame), TW_ERROR_BAD_ARGUMENT, "0 is no session");
    FAILS(tw_session_advance(barrow, 0.1, &frame), TW_ERROR_BAD_ARGUMENT, "is no session");
    FAILS(tw_level_load(&(tw_level_file){"a.toml", {(const uint8_t *)"= =", 3}}, 1, &level), TW_ERROR_BAD_LEVEL, "a.toml:1");
    EXPECT(level == 0);

    OK(tw_level_load(&(tw_level_file){"b.toml", {(const uint8_t *)"name='b'", 8}}, 1, &level));
    OK(tw_session_change_level(session, level, 0));
    OK(tw_level_dispose(level));
    for (int number = 0; number < 5; number++) {
        OK(tw_session_advance(session, 0.1, &frame));
    }
    FAILS(tw_session_interact(session, 0, "use", urn), TW_ERROR_STALE_ID, "has gone");
    FAILS(tw_session_change_level(session, level, 0), TW_ERROR_DISPOSED, "the level has been disposed of");
    OK(tw_session_dispose(session));
    FAILS(tw_session_advance(session, 0.1, &frame), TW_ERROR_DISPOSED, "the session has been disposed of");
    FAILS(tw_session_dispose(session), TW_ERROR_DISPOSED, "disposed");
}

int main(void) {
    const uint64_t players[] = {0, 1};
    const char *names[] = {"host", "guest"};
    tw_level barrow;
    tw_session peers[2];
    tw_frame frame;
    tw_bytes replay;
    OK(tw_level_embedded("barrow", &barrow));
    OK(tw_session_host(barrow, &(tw_options){.players = {&players[0], 1}}, &peers[0]));
    OK(tw_session_join("host", &(tw_options){.players = {&players[1], 1}}, &peers[1]));
    OK(tw_session_start_recording(peers[1]));
    for (int number = 0; number < 20000; number++) {
        int peer = number % 2;
        OK(tw_session_set_controls(peers[peer], players[peer], &(tw_controls){.move_x = number % 900 < 700 ? 1 : -1}));
        OK(tw_session_advance(peers[peer], 1.0 / 60, &frame));
        for (size_t at = 0; at < frame.datagrams.count && number % 11 != 0; at++) {
            tw_bytes bytes = frame.datagrams.items[at].bytes;
            OK(tw_session_receive(peers[1 - peer], names[peer], bytes.items, bytes.count));
        }
        if (number % 500 == 0) {
            misuse(barrow);
        }
    }
    tw_verification found;
    OK(tw_session_finish_recording(peers[1], &replay));
    OK(tw_session_verify(replay.items, replay.count, &found));
    EXPECT(found.is_ok && found.tick > 9000);
    OK(tw_session_dispose(peers[0]));
    OK(tw_session_dispose(peers[1]));
    OK(tw_level_dispose(barrow));
    return 0;
}
