/* What a game with no C library needs: the entry point, and the two functions that GCC calls itself. */
#include <stddef.h>

#include "hmd8_console.h"

int main(void);

void _start(void) {
    hmd8_console_start();
    main();
    for (;;) {
    }
}

void *memcpy(void *to, const void *from, size_t count) {
    for (size_t at = 0; at < count; at++) {
        ((volatile char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

void *memset(void *to, int byte, size_t count) {
    for (size_t at = 0; at < count; at++) {
        ((volatile char *)to)[at] = (char)byte;
    }
    return to;
}
