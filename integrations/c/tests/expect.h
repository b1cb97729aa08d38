#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickwire.h>

static inline void expect(bool holds, int line) {
    if (!holds) {
        (void)fprintf(stderr, "not so at line %d; the last error was: %s\n", line, tw_last_error());
        exit(1);
    }
}

#define EXPECT(holds) expect(holds, __LINE__)
#define OK(call) EXPECT((call) == TW_OK)
#define FAILS(call, status, words) EXPECT((call) == (status) && strstr(tw_last_error(), words) != NULL)
