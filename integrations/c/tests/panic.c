/* Against a game's own library, whose rule panics on tick 10. */
#include "expect.h"

int main(void) {
    tw_level level;
    tw_session session;
    tw_frame frame;
    OK(tw_level_embedded("barrow", &level));
    OK(tw_session_alone(level, &(tw_options){0}, &session));
    OK(tw_session_advance(session, 0.1, &frame));
    FAILS(tw_session_advance(session, 0.1, &frame), TW_ERROR_PANIC, "the game's own fault");
    FAILS(tw_session_advance(session, 0.1, &frame), TW_ERROR_PANIC, "an earlier call");
    OK(tw_session_dispose(session));
    OK(tw_session_alone(level, &(tw_options){0}, &session));
    OK(tw_session_advance(session, 0.1, &frame));
    return 0;
}
