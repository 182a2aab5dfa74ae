/* The benchmark's third-person scene, call for call as in src/bin/bench-game/game.rs. */
#include <stddef.h>

#include "hmd8_console.h"

#define CHECK(call)                              \
    do {                                         \
        hmd8_status status = call;               \
        if (status != HMD8_OK) {                 \
            hmd8_console_check(status, #call);   \
        }                                        \
    } while (0)

enum { INCH = 4096, SLOTS = 2048, FRAMES = 32, ENEMIES = 8, BONES = 48, FADE = 150000 };
enum { HERO, ENEMY, YARD, BARREL, KNIFE, MODELS };

HMD8_INCLUDE(pack, PACK);

typedef struct {
    hmd8_player player;
    hmd8_instance instance;
} Character;

static uint32_t frame_memory[2 * (SLOTS + 40000)], pool_memory[POOL_BYTES / 4];
static uint32_t frame, drawn, walk, attack, chest;
static hmd8_renderer renderer;
static hmd8_target target;
static hmd8_model models[MODELS];
static hmd8_scratch_bone scratch[BONES];
static hmd8_posture posture;
static Character hero, enemies[ENEMIES], prop;

static void draw(int model, const Character *character) {
    hmd8_stats stats;
    CHECK(hmd8_player_pose(&character->player, &models[model], scratch, BONES, &posture));
    CHECK(hmd8_draw(&renderer, &models[model], &posture, &character->instance, &target, &stats));
    drawn += stats.drawn;
}

static void move_to(Character *character, int32_t x, int32_t z) {
    character->instance.placement.transform.t[0] = x * INCH;
    character->instance.placement.transform.t[2] = -z * INCH;
}

static void shadow(const Character *character) {
    const int32_t *t = character->instance.placement.transform.t;
    uint32_t **next = target.next, *packet = *next, slot;
    hmd8_vector centre = {t[0], t[1], t[2]}, pixel;
    for (int corner = 0; corner < 4; corner++) {
        hmd8_vector point = {t[0] + (corner & 1 ? 9 : -9) * INCH, t[1], t[2] + (corner & 2 ? -9 : 9) * INCH};
        CHECK(hmd8_to_screen(&renderer, &point, &pixel));
        if (!pixel.vz || pixel.vx < -350 || pixel.vx >= 670 || pixel.vy < -135 || pixel.vy >= 375) {
            return;
        }
        packet[2 + corner] = (uint16_t)pixel.vx | (uint32_t)pixel.vy << 16;
    }
    CHECK(hmd8_depth_slot(&renderer, &centre, SLOTS, &slot));
    packet[0] = target.table[slot + 40] | 5u << 24;
    packet[1] = 0x2A000000;
    target.table[slot + 40] = (uint32_t)packet & 0xFFFFFF;
    *next = packet + 6;
}

static void play_enemy(Character *enemy, uint32_t index) {
    hmd8_placement *placement = &enemy->instance.placement;
    hmd8_step step;
    uint32_t clip, event, events = 0, is_seen;
    if ((frame + 4 * index) % 32 == 0) {
        CHECK(hmd8_player_clip(&enemy->player, &clip));
        CHECK(hmd8_player_play(&enemy->player, clip == walk ? attack : walk, HMD8_PLAY_LOOP, FADE));
    }
    CHECK(hmd8_player_advance(&enemy->player, &models[ENEMY], 2 * HMD8_NTSC_FIELD, &step));
    CHECK(hmd8_step_move(&step, placement));
    const int32_t *t = placement->transform.t;
    hmd8_vector home = {-t[0], -t[1], -t[2]};
    CHECK(hmd8_facing(&placement->transform, &home));
    while (hmd8_step_event(&step, events, &event) == HMD8_OK) {
        events++;
    }
    CHECK(hmd8_may_see(&renderer, &models[ENEMY], placement, &is_seen));
    if (is_seen) {
        draw(ENEMY, enemy);
        shadow(enemy);
    }
}

static void play_frame(void *unused) {
    static const int16_t barrels[4][2] = {{60, -70}, {90, 85}, {220, -40}, {240, 120}};
    hmd8_vector eye = {-110 * INCH, -75 * INCH, 0}, ahead = {60 * INCH, -25 * INCH, 0};
    hmd8_placement *placement = &hero.instance.placement;
    (void)unused;
    frame++;
    CHECK(hmd8_yaw(&placement->transform, 1400 - (int32_t)frame * 90));
    CHECK(hmd8_place_point(placement, &eye, &eye));
    CHECK(hmd8_place_point(placement, &ahead, &ahead));
    CHECK(hmd8_renderer_look_at(&renderer, &eye, &ahead));

    CHECK(hmd8_instance_init(&prop.instance, INCH));
    prop.instance.depth_bias = 120;
    draw(YARD, &prop);
    prop.instance.depth_bias = 0;
    for (int barrel = 0; barrel < 4; barrel++) {
        move_to(&prop, barrels[barrel][0], barrels[barrel][1]);
        draw(BARREL, &prop);
    }
    for (uint32_t index = 0; index < ENEMIES; index++) {
        play_enemy(&enemies[index], index);
    }
    if (frame == 8) {
        CHECK(hmd8_player_play_layer(&hero.player, chest, attack, HMD8_PLAY_AS_AUTHORED, FADE));
    }
    CHECK(hmd8_player_advance(&hero.player, &models[HERO], 2 * HMD8_NTSC_FIELD, NULL));
    draw(HERO, &hero);
    shadow(&hero);
    CHECK(hmd8_attachment(&models[HERO], &posture, placement, 0, &prop.instance.placement));
    draw(KNIFE, &prop);
}

static void print_figure(const char *key, uint32_t figure) {
    char digits[11] = {0}, *first = digits + 10;
    do {
        *--first = (char)('0' + figure % 10);
    } while (figure /= 10);
    hmd8_console_print(key);
    hmd8_console_print(first);
}

int main(void) {
    static const char *const names[MODELS] = {"hero", "enemy", "yard", "barrel", "knife"};
    static const hmd8_colour sky = {70, 90, 130, 0};
    static hmd8_console console;
    static hmd8_pool pool;
    hmd8_level level;
    uint32_t id, cycles, total = 0;
    CHECK(hmd8_console_open(&console, frame_memory, sizeof frame_memory / 4, SLOTS, &sky));
    CHECK(hmd8_renderer_init(&renderer, 320, 240, INCH));
    CHECK(hmd8_pool_init(&pool, pool_memory, sizeof pool_memory));
    CHECK(hmd8_pool_load(&pool, pack, pack_bytes, hmd8_console_upload, NULL, &level));
    for (int model = 0; model < MODELS; model++) {
        CHECK(hmd8_pool_find(&pool, &level, names[model], &id));
        CHECK(hmd8_pool_model(&pool, &level, id, &models[model]));
    }
    CHECK(hmd8_model_find(&models[HERO], HMD8_KIND_CLIP, "walk", &walk));
    CHECK(hmd8_model_find(&models[HERO], HMD8_KIND_CLIP, "attack", &attack));
    CHECK(hmd8_model_find(&models[HERO], HMD8_KIND_BONE, "chest", &chest));
    CHECK(hmd8_player_init(&prop.player, 0));
    CHECK(hmd8_player_init(&hero.player, walk));
    CHECK(hmd8_instance_init(&hero.instance, INCH));
    for (int32_t index = 0; index < ENEMIES; index++) {
        Character *enemy = &enemies[index];
        *enemy = hero;
        move_to(enemy, 150 + 90 * (index / 4), (index % 4 * 2 - 3) * (22 + 14 * (index / 4)));
        CHECK(hmd8_player_advance(&enemy->player, &models[ENEMY], 137000 * (uint32_t)index, NULL));
    }

    while (frame < FRAMES) {
        CHECK(hmd8_console_begin(&console, &target));
        CHECK(hmd8_console_time(play_frame, NULL, &cycles));
        total += cycles;
        /* With no frame pending, the GPU's DMA takes none of the next one's time. */
        CHECK(hmd8_console_submit(&console, 1, NULL));
        CHECK(hmd8_console_submit(&console, 1, NULL));
    }
    print_figure("third_person cycles=", total);
    print_figure(" frames=", FRAMES);
    print_figure(" drawn=", drawn);
    hmd8_console_print("\ndone\n");
    return 0;
}
