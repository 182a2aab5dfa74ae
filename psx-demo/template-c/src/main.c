/* A character that walks in a circle. Cross attacks, and Circle loads the next level from the disc, as
 * does each lap. */
#include <stddef.h>

#include "hero.h"
#include "hmd8_console.h"
#include "levels.h"

/* Stops with a message on the screen if a call fails. */
#define CHECK(call) hmd8_console_check(call, #call)

enum { INCH = 4096, SLOTS = 2048, PACKET_WORDS = 24000, LEVELS = 2 };

HMD8_INCLUDE(hero_blob, "build/hero.hmd8");
HMD8_INCLUDE(first_pack, "build/disc/meadow.pack");

/* Each of these levels has one model, which stands at the back. */
static const struct {
    const char *pack;
    uint32_t model;
} levels[LEVELS] = {{"meadow.pack", LEVELS_PLANT_ID}, {"den.pack", LEVELS_CUB_ID}};

typedef struct {
    hmd8_model model;
    hmd8_player player;
    hmd8_instance instance;
} Character;

static uint32_t frame_memory[2 * (SLOTS + PACKET_WORDS)], pool_memory[LEVELS_POOL_BYTES / 4], sectors[8192];
static hmd8_console console;
static hmd8_renderer renderer;
static hmd8_pool pool;
static hmd8_drive drive;
static Character hero, extra;

static void draw(const Character *character, const hmd8_target *target) {
    enum { BONES = HERO_SCRATCH_BONES + LEVELS_SCRATCH_BONES };
    static hmd8_scratch_bone scratch[BONES];
    hmd8_posture posture;
    CHECK(hmd8_player_pose(&character->player, &character->model, scratch, BONES, &posture));
    CHECK(hmd8_draw(&renderer, &character->model, &posture, &character->instance, target, NULL));
}

/* Returns whether the hero has finished a lap. */
static int move_hero(uint32_t pressed, uint32_t elapsed) {
    static int32_t heading;
    hmd8_step step;
    uint32_t event;
    if (pressed & HMD8_BUTTON_CROSS) {
        CHECK(hmd8_player_play_layer(&hero.player, HERO_BONE_CHEST, HERO_CLIP_ATTACK, HMD8_PLAY_ONCE, 150000));
    }
    CHECK(hmd8_player_advance(&hero.player, &hero.model, elapsed, &step));
    for (uint32_t index = 0; hmd8_step_event(&step, index, &event) == HMD8_OK; index++) {
        if (event == HERO_EVENT_FOOTSTEP) {
            hmd8_console_print("footstep\n");
        }
    }
    int32_t turned = heading + (int32_t)(elapsed / 84);
    heading = turned % HMD8_TURN;
    CHECK(hmd8_step_move(&step, &hero.instance.placement));
    CHECK(hmd8_yaw(&hero.instance.placement.transform, -heading));
    return turned >= HMD8_TURN;
}

/* Plays a level until the next has loaded, and returns that. */
static hmd8_level play(int number, hmd8_level level) {
    static uint32_t elapsed;
    const char *caption = levels[number].pack;
    hmd8_level next = {0};
    int is_loading = 0;
    hmd8_console_print(caption);
    hmd8_console_print("\n");
    CHECK(hmd8_pool_model(&pool, &level, levels[number].model, &extra.model));
    CHECK(hmd8_player_init(&extra.player, 0));

    while (!next.number) {
        hmd8_target target;
        uint32_t pressed;
        CHECK(hmd8_console_read_pad(&console, NULL, &pressed));
        int has_lapped = move_hero(pressed, elapsed);
        CHECK(hmd8_player_advance(&extra.player, &extra.model, elapsed, NULL));

        CHECK(hmd8_console_begin(&console, &target));
        draw(&hero, &target);
        draw(&extra, &target);
        CHECK(hmd8_console_text(&target, 8, 12, caption));

        if ((has_lapped || (pressed & HMD8_BUTTON_CIRCLE)) && !is_loading) {
            CHECK(hmd8_drive_start(&drive, &pool, levels[(number + 1) % LEVELS].pack));
            is_loading = 1;
            caption = "loading";
        }
        hmd8_status status = hmd8_drive_step(&drive, &pool, &next);
        if (status != HMD8_OK) {
            is_loading = 0;
            caption = hmd8_status_text(status);
        }
        CHECK(hmd8_console_submit(&console, 2, &elapsed));
    }
    CHECK(hmd8_pool_release(&pool, &level));
    return next;
}

int main(void) {
    static const hmd8_colour background = {32, 40, 64, 0};
    static const hmd8_vector eye = {130 * INCH, -60 * INCH, 30 * INCH}, centre = {0, -26 * INCH, 30 * INCH};
    CHECK(hmd8_console_open(&console, frame_memory, sizeof frame_memory / 4, SLOTS, &background));
    CHECK(hmd8_renderer_init(&renderer, 320, 240, INCH));
    CHECK(hmd8_renderer_look_at(&renderer, &eye, &centre));

    CHECK(hmd8_model_load(&hero.model, hero_blob, hero_blob_bytes));
    CHECK(hmd8_model_upload(&hero.model, 320, 0, hmd8_console_upload, NULL));
    CHECK(hmd8_player_init(&hero.player, HERO_CLIP_WALK));
    CHECK(hmd8_instance_init(&hero.instance, INCH));
    CHECK(hmd8_instance_init(&extra.instance, INCH));
    extra.instance.placement.transform.t[0] = -50 * INCH;
    extra.instance.placement.transform.t[2] = 90 * INCH;

    /* The first level is in the program, so that the game starts at once. The rest are on the disc. */
    hmd8_level level;
    CHECK(hmd8_pool_init(&pool, pool_memory, sizeof pool_memory));
    CHECK(hmd8_pool_load(&pool, first_pack, first_pack_bytes, hmd8_console_upload, NULL, &level));
    CHECK(hmd8_drive_open(&drive, sectors, sizeof sectors / 4));
    for (int number = 0;; number = (number + 1) % LEVELS) {
        level = play(number, level);
    }
}
