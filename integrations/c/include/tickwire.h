/**
 * Tickwire for C.
 *
 * - Each function returns TW_OK or an error, whose message tw_last_error gives. Its result goes in `out`, which is zeroed on
 *   an error.
 * - Text is UTF-8 and ends in a zero. In a struct that goes in, a field that is zero or null takes its default.
 * - Nothing that you pass is kept after the call.
 * - Text and lists that come out are the library's. They are good until you call the same function again on that level or
 *   session, or dispose of it. Those of a function that takes neither are good until its thread calls it again.
 * - Any thread can make any call. Calls on one session take turns.
 */
#ifndef TICKWIRE_H
#define TICKWIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The message of this thread's last error. It is good until the next. */
const char *tw_last_error(void);

/* GENERATED */

#ifdef __cplusplus
}
#endif

#endif
