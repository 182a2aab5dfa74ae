/* The display, the pad and the CD drive, for a game that uses no SDK. They are in libhmd8.a too.
 *
 * These take over the hardware and its interrupts, so do not mix them with PSn00bSDK or psyqo.
 */
#ifndef HMD8_CONSOLE_H
#define HMD8_CONSOLE_H

#include "hmd8.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The screen, which is 320 by 240, and the pad. It must not be copied once it is set up. */
typedef struct hmd8_console {
    uint32_t opaque[24];
} hmd8_console;

/* Streams packs from the disc. It must not be copied once it is set up. */
typedef struct hmd8_drive {
    uint32_t opaque[128];
} hmd8_drive;

/* The buttons, as bits. */
enum {
    HMD8_BUTTON_SELECT = 1,
    HMD8_BUTTON_START = 8,
    HMD8_BUTTON_UP = 16,
    HMD8_BUTTON_RIGHT = 32,
    HMD8_BUTTON_DOWN = 64,
    HMD8_BUTTON_LEFT = 128,
    HMD8_BUTTON_L2 = 256,
    HMD8_BUTTON_R2 = 512,
    HMD8_BUTTON_L1 = 1024,
    HMD8_BUTTON_R1 = 2048,
    HMD8_BUTTON_TRIANGLE = 4096,
    HMD8_BUTTON_CIRCLE = 8192,
    HMD8_BUTTON_CROSS = 16384,
    HMD8_BUTTON_SQUARE = 32768
};

/* Clears .bss, and takes over the interrupts and the GPU. Call it first of all, from `_start`. The
 * linker script must define __bss_start and __bss_end. */
void hmd8_console_start(void);
/* Takes the screen. Each half of `memory` holds an ordering table of `slots`, and packets in the rest.
 * The frame buffers take the left 320 columns of VRAM. */
hmd8_status hmd8_console_open(hmd8_console *out, uint32_t *memory, uint32_t words, uint32_t slots, const hmd8_colour *background);
/* Starts a frame, with an empty ordering table. */
hmd8_status hmd8_console_begin(hmd8_console *console, hmd8_target *out);
/* Shows the last frame and starts drawing this one. Each stays for at least `fields`, so 2 gives 30
 * frames a second in NTSC. `out` is how long the last one lasted, and may be null. */
hmd8_status hmd8_console_submit(hmd8_console *console, uint32_t fields, uint32_t *out);
/* Reads the pad: the buttons that are down, and those that have just gone down. Either may be null. */
hmd8_status hmd8_console_read_pad(hmd8_console *console, uint32_t *held, uint32_t *pressed);
/* Draws white text in front of everything. */
hmd8_status hmd8_console_text(const hmd8_target *target, uint32_t x, uint32_t y, const char *text);
/* Fills a rectangle of VRAM. Pass it where an hmd8_upload is wanted. */
void hmd8_console_upload(void *user, const hmd8_rect *rect, const uint32_t *pixels);
/* Prints to the emulator's log. */
hmd8_status hmd8_console_print(const char *text);
/* Stops for good unless `status` is HMD8_OK, and shows it after `what` on the screen and in the log. */
void hmd8_console_check(hmd8_status status, const char *what);
/* Counts the CPU cycles that `work(user)` takes. */
hmd8_status hmd8_console_time(void (*work)(void *), void *user, uint32_t *out);

/* Takes the drive, once. It reads ahead into `buffer`; 8192 words are enough at 30 frames a second. */
hmd8_status hmd8_drive_open(hmd8_drive *out, uint32_t *buffer, uint32_t words);
/* Starts loading the pack at `path` on the disc, in place of any load that is under way. */
hmd8_status hmd8_drive_start(hmd8_drive *drive, hmd8_pool *pool, const char *path);
/* Loads what the drive has read, in at most 12% of a frame. Call it once a frame, just before
 * submitting. `out` is a level when one is whole. After an error, start again. */
hmd8_status hmd8_drive_step(hmd8_drive *drive, hmd8_pool *pool, hmd8_level *out);

#ifdef __cplusplus
}
#endif

#endif
