/* Checks the C library on the console: its errors, and its conversions to and from an SDK's space.
 * The expected values come from how the sample fox is modelled. */
#include <stddef.h>

#include "hmd8_console.h"

#define EXPECT(holds) hmd8_console_check((holds) ? HMD8_OK : HMD8_BAD_ARGUMENT, #holds)
#define OK(call) hmd8_console_check(call, #call)
#define NEAR(value, wanted, within) EXPECT((value) >= (wanted) - (within) && (value) <= (wanted) + (within))

/* Few units to the inch, as in most games of the time. */
enum { INCH = 16, SLOTS = 256, WORDS = 12000, BONES = 32 };

HMD8_INCLUDE(fox_blob, FOX);
HMD8_INCLUDE(pack, PACK);

static uint32_t table[SLOTS], packets[WORDS], *next, pool_memory[57344 / 4], uploaded;
static hmd8_target target = {table, SLOTS, &next, packets + WORDS, 0, 1};
static hmd8_scratch_bone scratch[BONES];
static hmd8_model fox;
static hmd8_player player;
static hmd8_posture posture;
static hmd8_renderer renderer;
static hmd8_instance instance;

static void count_upload(void *user, const hmd8_rect *rect, const uint32_t *pixels) {
    EXPECT(user == &uploaded && ((uintptr_t)pixels & 3) == 0 && rect->x >= 320 && rect->w * rect->h % 2 == 0);
    uploaded += 2u * (uint32_t)(rect->w * rect->h);
}

static uint32_t find(uint32_t kind, const char *name) {
    uint32_t id = 0;
    OK(hmd8_model_find(&fox, kind, name, &id));
    return id;
}

static void clear(void) {
    for (int slot = 0; slot < SLOTS; slot++) {
        table[slot] = 0xFFFFFF;
    }
    next = packets;
}

static void check_errors(void) {
    static hmd8_model blank;
    hmd8_placement out;
    uint32_t id;
    EXPECT(hmd8_model_load(NULL, fox_blob, fox_blob_bytes) == HMD8_NULL_POINTER);
    EXPECT(hmd8_model_load(&blank, NULL, 100) == HMD8_NULL_POINTER);
    EXPECT(hmd8_model_load(&blank, pack, pack_bytes) == HMD8_WRONG_FILE);
    EXPECT(hmd8_model_load(&blank, fox_blob, 400) == HMD8_DAMAGED);
    EXPECT(hmd8_model_scratch_bones(&blank, &id) == HMD8_NOT_SET_UP);
    EXPECT(hmd8_model_upload(&fox, 321, 0, count_upload, &uploaded) == HMD8_BAD_VRAM_PLACE);
    EXPECT(hmd8_model_upload(&fox, 320, 0, NULL, NULL) == HMD8_NULL_POINTER);
    EXPECT(hmd8_model_find(&fox, HMD8_KIND_CLIP, "fly", &id) == HMD8_NO_SUCH_ID);
    EXPECT(hmd8_model_body_variant(&fox, 99, &id) == HMD8_NO_SUCH_ID);
    EXPECT(hmd8_player_play(&player, 0x10000, HMD8_PLAY_LOOP, 0) == HMD8_NO_SUCH_ID);
    EXPECT(hmd8_player_play(&player, 0, 7, 0) == HMD8_BAD_ARGUMENT);
    EXPECT(hmd8_player_pose(&player, &fox, scratch, 2, &posture) == HMD8_SCRATCH_TOO_SHORT);
    EXPECT(hmd8_bone(&fox, &posture, &instance.placement, 999, &out) == HMD8_NO_SUCH_ID);
    EXPECT(hmd8_draw(&renderer, &fox, &posture, &instance, NULL, NULL) == HMD8_NULL_POINTER);
    hmd8_player lost = player;
    OK(hmd8_player_play(&lost, 99, HMD8_PLAY_LOOP, 0));
    EXPECT(hmd8_player_pose(&lost, &fox, scratch, BONES, &posture) == HMD8_NO_SUCH_ID);
    EXPECT(hmd8_player_add(&lost, 0, HMD8_PLAY_ONCE, 5000) == HMD8_BAD_ARGUMENT);
    next = packets + WORDS - 1200;
    EXPECT(hmd8_draw(&renderer, &fox, &posture, &instance, &target, NULL) == HMD8_PACKETS_FULL);
    EXPECT(next <= packets + WORDS);
    EXPECT(hmd8_status_text(HMD8_OK)[0] == 'n' && hmd8_status_text(HMD8_READ_FAILED)[4] == 'd');
    EXPECT(hmd8_status_text(-1) != NULL);
}

/* The fox stands 200 inches ahead of a camera that is 30 inches up, and faces it. */
static void check_space(void) {
    hmd8_vector eye = {0, -44 * INCH, 0}, forward = {0, 0, 1}, point, pixel;
    hmd8_placement hand;
    hmd8_hit hit;
    uint32_t slot;
    /* A quarter turn about +Y takes +X to -Z, as in RotMatrix. */
    EXPECT(instance.placement.transform.m[2][0] == -4096 && instance.placement.transform.m[0][2] == 4096);
    /* Its right hand is on the camera's left, about 21 inches up. */
    OK(hmd8_bone(&fox, &posture, &instance.placement, find(HMD8_KIND_BONE, "hand_r"), &hand));
    NEAR(hand.transform.t[0], -10 * INCH, 4 * INCH);
    NEAR(hand.transform.t[1], -22 * INCH, 4 * INCH);
    /* The head's box is group 1, and reaches 12 inches forwards. */
    OK(hmd8_raycast(&fox, &posture, &instance.placement, &eye, &forward, 500 * INCH, &hit));
    EXPECT(hit.hitbox == 0 && hit.group == 1);
    NEAR(hit.distance, 188 * INCH, 3 * INCH);
    NEAR(hit.point[1], -44 * INCH, 2);
    OK(hmd8_overlap_sphere(&fox, &posture, &instance.placement, &eye, 20 * INCH, &hit));
    EXPECT(hit.hitbox == -1);
    point = (hmd8_vector){50 * INCH, -55 * INCH, 200 * INCH};
    OK(hmd8_to_screen(&renderer, &point, &pixel));
    EXPECT(pixel.vx == 160 + 256 * 50 / 200 && pixel.vy == 120 - 256 * 25 / 200 && pixel.vz == 1);
    OK(hmd8_depth_slot(&renderer, &point, SLOTS, &slot));
    EXPECT(slot == 100);
}

static void check_drawing(void) {
    hmd8_gte before, after;
    hmd8_stats stats;
    OK(hmd8_gte_save(&before));
    /* The translation's z. */
    before.registers[7] = 12345;
    OK(hmd8_gte_restore(&before));
    for (target.is_forward = 0; target.is_forward < 2; target.is_forward++) {
        int middle = target.is_forward ? SLOTS - 1 - 100 : 100;
        clear();
        OK(hmd8_draw(&renderer, &fox, &posture, &instance, &target, &stats));
        EXPECT(stats.drawn > 100 && next > packets + 4 * stats.drawn);
        for (int slot = 0; slot < SLOTS; slot++) {
            EXPECT(table[slot] == 0xFFFFFF || (slot > middle - 16 && slot < middle + 16));
        }
    }
    target.is_forward = 0;
    /* Every other word of a packet is a corner. The fox is 61 inches tall, and stands upright. */
    int top = 240, bottom = 0;
    for (const uint32_t *packet = packets; packet < next; packet += 1 + (*packet >> 24)) {
        for (uint32_t word = 2; word < *packet >> 24; word += 2) {
            int y = (int)packet[word] >> 16;
            top = y < top ? y : top;
            bottom = y > bottom ? y : bottom;
        }
    }
    NEAR(top, 120 - 256 * 31 / 200, 5);
    NEAR(bottom, 120 + 256 * 30 / 200, 3);
    OK(hmd8_gte_save(&after));
    EXPECT(after.registers[7] != before.registers[7]);
    OK(hmd8_gte_restore(&before));
    OK(hmd8_gte_save(&after));
    for (int index = 0; index < 31; index++) {
        EXPECT(after.registers[index] == before.registers[index]);
    }
}

/* Each of the other ways to draw adds packets, in the slots where it belongs. */
static void check_world(void) {
    hmd8_ground ground = {{0, 0, 200 * INCH}, {0, 0, 0}, HMD8_SORT_BEHIND};
    hmd8_point_light torch = {{0, 0, 180 * INCH}, 90 * INCH, {200, 0, 0, 0}};
    hmd8_instance held;
    hmd8_model coarse;
    uint32_t level = 0;
    clear();
    OK(hmd8_draw_blob_shadow(&renderer, &ground, 12 * INCH, &target));
    EXPECT(next == packets + 24 && table[SLOTS - 2] != 0xFFFFFF);
    OK(hmd8_choose_lod(&renderer, &fox, &instance.placement, &level));
    OK(hmd8_model_lod(&fox, level, &coarse));
    clear();
    OK(hmd8_draw_shadow(&renderer, &coarse, &posture, &instance, &ground, &target));
    EXPECT(table[SLOTS - 2] != 0xFFFFFF && table[100] == 0xFFFFFF);
    OK(hmd8_instance_init(&held, INCH));
    held.placement.transform.t[0] = 120 * INCH;
    clear();
    OK(hmd8_draw_view_model(&renderer, &fox, &posture, &held, &target, NULL));
    EXPECT(table[0] != 0xFFFFFF && next > packets + 600);
    clear();
    OK(hmd8_draw_scenery(&renderer, &fox, &posture, &instance, 4, &torch, 1, &target, NULL));
    EXPECT((packets[1] & 0xFF) > (packets[1] >> 8 & 0xFF) + 60 && table[108] != 0xFFFFFF);
}

static void check_acting(void) {
    hmd8_morph_weight smile = {(uint16_t)find(HMD8_KIND_MORPH, "smile"), HMD8_ONE};
    uint32_t sums[2] = {0, 0};
    for (uint32_t count = 0; count < 2; count++) {
        OK(hmd8_posture_set_morphs(&posture, &smile, count));
        clear();
        OK(hmd8_draw(&renderer, &fox, &posture, &instance, &target, NULL));
        for (const uint32_t *word = packets; word < next; word++) {
            sums[count] += *word;
        }
    }
    EXPECT(sums[0] != sums[1]);

    /* At full weight a blend is its second clip. */
    hmd8_player blended = player, attacking;
    hmd8_placement hands[2];
    uint32_t attack = find(HMD8_KIND_CLIP, "attack");
    OK(hmd8_player_init(&attacking, attack));
    OK(hmd8_player_blend(&blended, find(HMD8_KIND_CLIP, "idle"), attack, HMD8_ONE));
    for (int which = 0; which < 2; which++) {
        OK(hmd8_player_advance(which ? &blended : &attacking, &fox, 400000, NULL));
        OK(hmd8_player_pose(which ? &blended : &attacking, &fox, scratch, BONES, &posture));
        OK(hmd8_bone(&fox, &posture, &instance.placement, find(HMD8_KIND_BONE, "hand_r"), &hands[which]));
    }
    NEAR(hands[1].transform.t[1], hands[0].transform.t[1], INCH / 2);
    EXPECT(hands[0].transform.t[1] < -30 * INCH);

    hmd8_ik ik;
    hmd8_vector foot, lifted;
    uint32_t is_there[2];
    OK(hmd8_ik_begin(&ik, &player, &fox, &instance.placement, scratch, BONES));
    OK(hmd8_ik_end(&ik, 0, &foot));
    foot.vy -= 4 * INCH;
    OK(hmd8_ik_reach(&ik, 0, &foot, &is_there[0]));
    OK(hmd8_ik_end(&ik, 0, &lifted));
    NEAR(lifted.vy, foot.vy, 4);
    foot.vy += 99 * INCH;
    OK(hmd8_ik_reach(&ik, 0, &foot, &is_there[1]));
    EXPECT(is_there[0] == 1 && is_there[1] == 0);
    OK(hmd8_ik_finish(&ik, &posture));
    EXPECT(hmd8_ik_end(&ik, 0, &foot) == HMD8_NOT_SET_UP);
}

static void check_questions(void) {
    hmd8_player walking;
    hmd8_step step;
    hmd8_renderer lax = renderer;
    uint32_t width, height, count, duration, time, bodies[2] = {0, 0}, levels[2] = {0, 0};
    char side[8];
    OK(hmd8_model_vram_size(&fox, &width, &height));
    EXPECT(2 * width * height >= uploaded && width <= 256 && height <= 256);
    OK(hmd8_model_lod_count(&fox, &count));
    EXPECT(count == 2);
    for (uint32_t option = 0; option < 2; option++) {
        OK(hmd8_model_choose_body(&fox, "weapon", option, &bodies[option]));
        OK(hmd8_renderer_set_lod_tolerance(&lax, (int32_t)option * 99 * HMD8_ONE));
        OK(hmd8_choose_lod(&lax, &fox, &instance.placement, &levels[option]));
    }
    EXPECT(bodies[0] != bodies[1] && levels[0] == 0 && levels[1] == 1);
    EXPECT(hmd8_model_choose_body(&fox, "hat", 0, bodies) == HMD8_NO_SUCH_ID);

    OK(hmd8_player_init(&walking, find(HMD8_KIND_CLIP, "walk")));
    OK(hmd8_model_clip_duration(&fox, find(HMD8_KIND_CLIP, "walk"), &duration));
    OK(hmd8_player_advance(&walking, &fox, duration + 1000, &step));
    OK(hmd8_player_time(&walking, &time));
    EXPECT(duration > 500000 && time == 1000);
    OK(hmd8_step_event_options(&step, &fox, 0, side, sizeof side));
    EXPECT(side[0] == 'l' && side[3] == 't' && side[4] == 0);
    EXPECT(hmd8_step_event_options(&step, &fox, 0, side, 4) == HMD8_BAD_ARGUMENT);
    EXPECT(hmd8_player_set_added_weight(&walking, -1) == HMD8_BAD_ARGUMENT);
}

static void check_pool(void) {
    static hmd8_pool pool;
    hmd8_level level = {0};
    hmd8_model pooled;
    uint32_t id, used;
    int32_t offset;
    OK(hmd8_pool_init(&pool, pool_memory, sizeof pool_memory));
    EXPECT(hmd8_pool_model(&pool, &level, 0, &pooled) == HMD8_RELEASED);
    while (!level.number) {
        OK(hmd8_pool_wanted(&pool, &offset));
        uint32_t size = offset == HMD8_ALL_READ ? 0 : pack_bytes - (uint32_t)offset;
        OK(hmd8_pool_step(&pool, size ? (const char *)pack + offset : NULL, size, count_upload, &uploaded, &level));
    }
    OK(hmd8_pool_find(&pool, &level, "fox", &id));
    OK(hmd8_pool_model(&pool, &level, id, &pooled));
    OK(hmd8_player_pose(&player, &pooled, scratch, BONES, &posture));
    OK(hmd8_pool_release(&pool, &level));
    EXPECT(hmd8_player_advance(&player, &pooled, 1, NULL) == HMD8_RELEASED);
    EXPECT(hmd8_draw(&renderer, &fox, &posture, &instance, &target, NULL) == HMD8_RELEASED);
    OK(hmd8_pool_used(&pool, &used));
    EXPECT(used == 0);
}

#ifdef EVERY_FUNCTION
void (*volatile every_function[])(void) = {EVERY_FUNCTION};
#endif

int main(void) {
#ifdef EVERY_FUNCTION
    EXPECT(every_function[0] != NULL);
#endif
    static const hmd8_matrix view = {{{4096, 0, 0}, {0, 4096, 0}, {0, 0, 4096}}, {0, 30 * INCH, 0}};
    OK(hmd8_model_load(&fox, fox_blob, fox_blob_bytes));
    OK(hmd8_model_upload(&fox, 320, 0, count_upload, &uploaded));
    EXPECT(uploaded > 1000);
    OK(hmd8_player_init(&player, find(HMD8_KIND_CLIP, "idle")));
    OK(hmd8_player_pose(&player, &fox, scratch, BONES, &posture));
    OK(hmd8_renderer_init(&renderer, 320, 240, INCH));
    OK(hmd8_renderer_set_view(&renderer, &view));
    OK(hmd8_renderer_set_depth(&renderer, 2 * INCH, 0));
    OK(hmd8_instance_init(&instance, INCH));
    OK(hmd8_yaw(&instance.placement.transform, HMD8_TURN / 4));
    instance.placement.transform.t[2] = 200 * INCH;

    check_errors();
    check_space();
    check_drawing();
    check_world();
    check_acting();
    check_questions();
    check_pool();
    hmd8_console_print("done\n");
    return 0;
}
