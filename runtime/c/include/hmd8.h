/* hmd8: animated 3D characters on the PlayStation. Link with libhmd8.a. MIT or Apache-2.0.
 *
 * The library has no heap and no global state. You own every struct. One whose field is called
 * `opaque` is set up by the function that takes it as `out`, and needs no cleaning up.
 *
 * Space is as in the PlayStation's SDKs: +Y is down, and a matrix has 4096 for 1. An unturned model
 * faces +X. Lengths are in your own units, of which a placement's `scale` make one inch of its model.
 * Times are in microseconds.
 *
 * Every function checks its arguments and returns a status. A pointer may be null only where its
 * comment says so. Outputs are written only with HMD8_OK. A clip or bone that is given to a player is
 * checked when the player is posed.
 */
#ifndef HMD8_H
#define HMD8_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Statuses ---- */

typedef int32_t hmd8_status;

enum {
    HMD8_OK = 0,                 /* no error */
    HMD8_NULL_POINTER = 1,       /* a pointer that is needed is null */
    HMD8_NOT_SET_UP = 2,         /* a struct has not been set up by its own function */
    HMD8_BAD_ARGUMENT = 3,       /* a number is outside its range */
    HMD8_MISALIGNED = 4,         /* an address is not a multiple of 4 */
    HMD8_WRONG_FILE = 5,         /* the bytes are not that kind of file */
    HMD8_DAMAGED = 6,            /* the file is damaged or cut short; `hmd8 inspect` says where */
    HMD8_TOO_NEW = 7,            /* the file needs a newer library */
    HMD8_TOO_MANY_VERTICES = 8,  /* the model has over 1024 vertices */
    HMD8_NO_SUCH_ID = 9,         /* the model, or its level, has nothing of that name or number */
    HMD8_BAD_VRAM_PLACE = 10,    /* the textures do not fit there; use the corner of a texture page */
    HMD8_NO_PIXELS = 11,         /* the model's bytes hold no pixels; a pool uploads its own */
    HMD8_SCRATCH_TOO_SHORT = 12, /* posing needs more scratch bones */
    HMD8_NEEDS_TRACKS = 13,      /* this needs a model that was cooked with --anim tracks */
    HMD8_CANNOT_POSE = 14,       /* the model was not cooked for this kind of posing */
    HMD8_EMPTY_TABLE = 15,       /* the ordering table has no slots */
    HMD8_MIRRORED = 16,          /* the view's and the model's matrices make a mirror image */
    HMD8_NO_SIZE = 17,           /* the placement's scale is not above zero */
    HMD8_NOT_IN_LEVEL = 18,      /* the manifest does not list this body or skin for this level */
    HMD8_NOT_IN_MAIN_RAM = 19,   /* the ordering table and the packets must lie in main RAM */
    HMD8_PACKETS_FULL = 20,      /* the packet memory is full, so some faces were left out */
    HMD8_POOL_FULL = 21,         /* the pack does not fit beside the resident levels */
    HMD8_VRAM_IN_USE = 22,       /* the pack's textures would overwrite a resident level's */
    HMD8_POOL_BUSY = 23,         /* another pack is partly loaded */
    HMD8_RELEASED = 24,          /* the pool has released a level since; ask it for the model again */
    HMD8_NO_DISC = 25,           /* the lid is open, or there is no disc */
    HMD8_NO_SUCH_FILE = 26,      /* the disc has no such file */
    HMD8_READ_FAILED = 27,       /* the drive could not read the file */
    HMD8_NOT_SHARED = 28,        /* the two models were not cooked together with --share-clips */
    HMD8_POSTURE_TOO_COARSE = 29 /* the posture is of a coarser level of detail than the model */
};

/* Says what a status means, in a few words. It never returns null. */
const char *hmd8_status_text(hmd8_status status);

/* ---- Plain types ---- */

/* Define HMD8_SDK_TYPES to use the MATRIX, VECTOR, CVECTOR and RECT of PSn00bSDK or Psy-Q, whose
 * headers you have included. */
#ifdef HMD8_SDK_TYPES
typedef MATRIX hmd8_matrix;
typedef VECTOR hmd8_vector;
typedef CVECTOR hmd8_colour;
typedef RECT hmd8_rect;
#else
typedef struct hmd8_matrix {
    int16_t m[3][3];
    int32_t t[3];
} hmd8_matrix;

typedef struct hmd8_vector {
    int32_t vx, vy, vz;
} hmd8_vector;

/* It multiplies a texture: 128 leaves that as it is. `cd` is ignored. */
typedef struct hmd8_colour {
    uint8_t r, g, b, cd;
} hmd8_colour;

typedef struct hmd8_rect {
    int16_t x, y, w, h;
} hmd8_rect;
#endif

enum {
    HMD8_ONE = 4096,          /* 1 in a matrix, a speed or a weight */
    HMD8_TURN = 65536,        /* a whole turn */
    HMD8_NTSC_FIELD = 16715,  /* microseconds between two vertical blanks */
    HMD8_PAL_FIELD = 20096,   /* the same in PAL */
    HMD8_MAX_POINT_LIGHTS = 8 /* the most point lights that scenery takes */
};

/* Where a model is: it is scaled, and then turned and moved by `transform`. */
typedef struct hmd8_placement {
    hmd8_matrix transform;
    int32_t scale; /* your units in one inch of the model; give at least 16 */
} hmd8_placement;

/* Sets a matrix's rotation to a turn about +Y, as RotMatrix does, and leaves its translation. */
hmd8_status hmd8_yaw(hmd8_matrix *matrix, int32_t angle);
/* Sets a matrix's rotation so that a model faces along `forward`, and leaves its translation. */
hmd8_status hmd8_facing(hmd8_matrix *matrix, const hmd8_vector *forward);
/* Finds where a point lies in the world, given in 4096ths of an inch along a model's axes. */
hmd8_status hmd8_place_point(const hmd8_placement *placement, const hmd8_vector *point, hmd8_vector *out);
/* Places a grip on a hand. The translation of `inner` is as for hmd8_place_point, and its scale has
 * 4096 for 1. */
hmd8_status hmd8_place_within(const hmd8_placement *outer, const hmd8_placement *inner, hmd8_placement *out);

/* ---- Models ---- */

/* Defines `const uint32_t name[]` and `const uint32_t name##_bytes` from a file, at file scope. */
#define HMD8_INCLUDE(name, path)                                                                     \
    __asm__(".pushsection .rodata." #name ", \"a\"\n.balign 4\n.globl " #name ", " #name "_bytes\n" \
            #name "_bytes: .word 1f - " #name "\n" #name ": .incbin \"" path "\"\n1: .popsection"); \
    extern const uint32_t name[], name##_bytes

/* A model. It points into its bytes, which must stay where they are. It may be copied. */
typedef struct hmd8_model {
    uint32_t opaque[112];
} hmd8_model;

/* Fills a rectangle of VRAM. `pixels` is only valid during the call, so wait for the transfer. */
typedef void (*hmd8_upload)(void *user, const hmd8_rect *rect, const uint32_t *pixels);

/* Checks a blob from `hmd8 cook`, whose address is a multiple of 4. It has no textures yet. */
hmd8_status hmd8_model_load(hmd8_model *out, const void *bytes, uint32_t size);
/* Gives the size of the VRAM that its textures take, in 16-bit pixels. */
hmd8_status hmd8_model_vram_size(const hmd8_model *model, uint32_t *width, uint32_t *height);
/* Uploads its textures with their top left at (x, y), and draws with them from now on. `user` is
 * passed on to `upload`, and may be null. */
hmd8_status hmd8_model_upload(hmd8_model *model, int32_t x, int32_t y, hmd8_upload upload, void *user);
/* Counts its levels of detail, of which it has at least one. */
hmd8_status hmd8_model_lod_count(const hmd8_model *model, uint32_t *out);
/* Makes the same model at a level of detail. 0 is the finest, and any past the end is the coarsest. */
hmd8_status hmd8_model_lod(const hmd8_model *model, uint32_t level, hmd8_model *out);
/* Has a model that was cooked with --share-clips play the clips of `owner`. A pool does this itself. */
hmd8_status hmd8_model_use_clips_of(hmd8_model *model, const hmd8_model *owner);

/* The kinds of thing that a model numbers. `--header` writes a constant for each. */
enum {
    HMD8_KIND_CLIP = 0,
    HMD8_KIND_BONE = 1,
    HMD8_KIND_ATTACHMENT = 2,
    HMD8_KIND_EVENT = 3,
    HMD8_KIND_MORPH = 4,
    HMD8_KIND_IK_CHAIN = 5,
    HMD8_KIND_PARAMETER = 6
};

/* Finds the number of a clip, bone and so on by its name. */
hmd8_status hmd8_model_find(const hmd8_model *model, uint32_t kind, const char *name, uint32_t *out);
/* Gives the time that a clip takes. */
hmd8_status hmd8_model_clip_duration(const hmd8_model *model, uint32_t clip, uint32_t *out);
/* Counts the scratch bones that posing it needs. */
hmd8_status hmd8_model_scratch_bones(const hmd8_model *model, uint32_t *out);
/* Gives a value for an instance's `body`: one of the variants that were cooked. */
hmd8_status hmd8_model_body_variant(const hmd8_model *model, uint32_t variant, uint32_t *out);
/* Changes `body` to show one option of a body group. `hmd8 inspect` lists both, and options count from 0. */
hmd8_status hmd8_model_choose_body(const hmd8_model *model, const char *group, uint32_t option, uint32_t *body);

/* ---- Animation ---- */

/* One character's clips and their times. It may be copied. Give each call the same model. */
typedef struct hmd8_player {
    uint32_t opaque[56];
} hmd8_player;

/* What happened during one advance. */
typedef struct hmd8_step {
    uint32_t opaque[40];
} hmd8_step;

/* A model's bones at one moment. It points into the scratch bones that it was made with. */
typedef struct hmd8_posture {
    uint32_t opaque[24];
} hmd8_posture;

/* Working memory for posing. Characters that are drawn one after another can share an array. */
typedef struct hmd8_scratch_bone {
    uint32_t words[8];
} hmd8_scratch_bone;

/* What a clip does at its end. */
enum {
    HMD8_PLAY_AS_AUTHORED = 0,
    HMD8_PLAY_LOOP = 1,
    HMD8_PLAY_ONCE = 2
};

/* Starts a clip, which loops if its source does. */
hmd8_status hmd8_player_init(hmd8_player *out, uint32_t clip);
/* Cross-fades to a clip over `fade`. */
hmd8_status hmd8_player_play(hmd8_player *player, uint32_t clip, uint32_t repeat, uint32_t fade);
/* Plays a second clip on a bone and all that hangs from it. One that plays once then fades out. */
hmd8_status hmd8_player_play_layer(hmd8_player *player, uint32_t bone, uint32_t clip, uint32_t repeat, uint32_t fade);
/* Fades that layer out. */
hmd8_status hmd8_player_stop_layer(hmd8_player *player);
/* Sets how fast clips play. HMD8_ONE is their own speed. */
hmd8_status hmd8_player_set_speed(hmd8_player *player, int32_t speed);
/* Opens the mouth, from 0 to 64. */
hmd8_status hmd8_player_set_mouth(hmd8_player *player, uint32_t opening);
/* Turns a bone about the model's axes after animating it. A null `turn` stops that. */
hmd8_status hmd8_player_turn_bone(hmd8_player *player, uint32_t bone, const hmd8_matrix *turn);
/* Steers clips by one of the model's --parameters, in 4096ths of its own units, such as degrees. */
hmd8_status hmd8_player_set_parameter(hmd8_player *player, uint32_t parameter, int32_t value);
/* Whenever clip `from` plays, blends it towards `to` by a weight up to HMD8_ONE. They keep in step. */
hmd8_status hmd8_player_blend(hmd8_player *player, uint32_t from, uint32_t to, int32_t weight);
/* Adds a clip's change from its first frame to whatever else plays, such as a flinch. A weight of 0
 * stops that. */
hmd8_status hmd8_player_add(hmd8_player *player, uint32_t clip, uint32_t repeat, int32_t weight);
/* Changes the weight of that clip, without starting it again. */
hmd8_status hmd8_player_set_added_weight(hmd8_player *player, int32_t weight);
/* Jumps to a time in the clip, with no events on the way. */
hmd8_status hmd8_player_seek(hmd8_player *player, const hmd8_model *model, uint32_t time);
/* Gives the clip that is playing or fading in. */
hmd8_status hmd8_player_clip(const hmd8_player *player, uint32_t *out);
/* Gives the time that it has reached in that clip. */
hmd8_status hmd8_player_time(const hmd8_player *player, uint32_t *out);
/* Gives 1 if a clip that plays once has reached its end, and otherwise 0. */
hmd8_status hmd8_player_is_finished(const hmd8_player *player, const hmd8_model *model, uint32_t *out);
/* Moves time on. `out` may be null. */
hmd8_status hmd8_player_advance(hmd8_player *player, const hmd8_model *model, uint32_t elapsed, hmd8_step *out);
/* Gives the step's events by `index`, from 0 until the status is HMD8_NO_SUCH_ID. */
hmd8_status hmd8_step_event(const hmd8_step *step, uint32_t index, uint32_t *out);
/* Copies the text that comes with that event, such as the name of a sound, with a zero after it. It
 * must fit in `size` bytes. */
hmd8_status hmd8_step_event_options(const hmd8_step *step, const hmd8_model *model, uint32_t index, char *out, uint32_t size);
/* Moves and turns a placement by the step's root motion, so that its feet do not slide. */
hmd8_status hmd8_step_move(const hmd8_step *step, hmd8_placement *placement);
/* Poses the model. It changes the GTE's rotation matrix and data registers. */
hmd8_status hmd8_player_pose(const hmd8_player *player, const hmd8_model *model, hmd8_scratch_bone *scratch, uint32_t bones, hmd8_posture *out);

/* One of the morphs that were cooked with --flexes, and how far it applies. */
typedef struct hmd8_morph_weight {
    uint16_t morph;
    int16_t weight;
} hmd8_morph_weight;

/* Sets morphs over whatever the clip does. `weights` must stay valid until the posture has been drawn. */
hmd8_status hmd8_posture_set_morphs(hmd8_posture *posture, const hmd8_morph_weight *weights, uint32_t count);

/* A pose whose limbs are being bent. Bending changes the GTE's three matrices and its data registers. */
typedef struct hmd8_ik {
    uint32_t opaque[48];
} hmd8_ik;

/* Poses the model at a placement, ready for inverse kinematics. */
hmd8_status hmd8_ik_begin(hmd8_ik *out, const hmd8_player *player, const hmd8_model *model, const hmd8_placement *placement, hmd8_scratch_bone *scratch, uint32_t bones);
/* Finds where a chain's hand or foot is in the world. */
hmd8_status hmd8_ik_end(const hmd8_ik *ik, uint32_t chain, hmd8_vector *out);
/* Bends a chain so that its end is at `target`, or as near as it reaches. `out` gets 1 if it is there,
 * and otherwise 0, and may be null. */
hmd8_status hmd8_ik_reach(hmd8_ik *ik, uint32_t chain, const hmd8_vector *target, uint32_t *out);
/* Turns a chain's end about the world's axes, such as a foot to lie on a slope. */
hmd8_status hmd8_ik_turn_end(hmd8_ik *ik, uint32_t chain, const hmd8_matrix *turn);
/* Gives the result. `ik` is then no longer set up. */
hmd8_status hmd8_ik_finish(hmd8_ik *ik, hmd8_posture *out);

/* ---- Drawing ---- */

/* The camera, the lights and the fog. It may be copied. */
typedef struct hmd8_renderer {
    uint32_t opaque[48];
} hmd8_renderer;

/* Your ordering table and packet memory for one frame. */
typedef struct hmd8_target {
    uint32_t *table;
    uint32_t slots;
    void *next;               /* the address of your own next-primitive pointer, which each call moves on */
    void *end;                /* the end of the packet memory; each call also works just below it */
    uint8_t is_forward;       /* 0 for a table from ClearOTagR, or 1 for one from ClearOTag */
    uint8_t lends_scratchpad; /* 1 lets a call overwrite the scratchpad, and take a quarter less time */
} hmd8_target;

/* An instance's `shading`. */
enum {
    HMD8_SHADE_UNLIT = 0,
    HMD8_SHADE_FLAT = 1,
    HMD8_SHADE_GOURAUD = 2
};

/* An instance's `blend`. */
enum {
    HMD8_BLEND_OPAQUE = 0,
    HMD8_BLEND_AVERAGE = 1,
    HMD8_BLEND_ADD = 2,
    HMD8_BLEND_SUBTRACT = 3,
    HMD8_BLEND_ADD_QUARTER = 4
};

/* An instance's `sorting`. All but the first sort its faces in a table of their own. */
enum {
    HMD8_SORT_FACES = 0,   /* each face by its depth */
    HMD8_SORT_WHOLE = 1,   /* the model by the depth of its centre, for a coarse table */
    HMD8_SORT_BEHIND = 2,  /* behind everything, for the ground */
    HMD8_SORT_IN_FRONT = 3 /* in front of everything */
};

/* How one copy of a model is drawn. */
typedef struct hmd8_instance {
    hmd8_placement placement;
    uint32_t body; /* from hmd8_model_body_variant, or 0 for the first variant */
    hmd8_colour tint;
    uint8_t skin, shading, blend, sorting;
    int16_t depth_bias; /* slots to add to each face's */
} hmd8_instance;

/* What became of a model's triangles. */
typedef struct hmd8_stats {
    uint32_t drawn, culled;
} hmd8_stats;

/* A light that fades to nothing at `range`. */
typedef struct hmd8_point_light {
    int32_t position[3];
    int32_t range;
    hmd8_colour colour;
} hmd8_point_light;

/* The plane that a shadow falls on. */
typedef struct hmd8_ground {
    int32_t point[3];  /* under the model */
    int32_t normal[3]; /* of length 4096; all zeros means level */
    uint8_t sorting;   /* that of the ground's own instance */
} hmd8_ground;

/* Starts an instance at the origin, opaque and flat-shaded. `scale` is as in a placement. */
hmd8_status hmd8_instance_init(hmd8_instance *out, int32_t scale);

/* Starts a renderer for a picture with its corner at (0, 0), in daylight. It sees from 2 to 1024
 * inches, by `scale`, and spreads that over the whole ordering table. */
hmd8_status hmd8_renderer_init(hmd8_renderer *out, uint32_t width, uint32_t height, int32_t scale);
/* Takes your view matrix: what you would give to SetRotMatrix and SetTransMatrix for the world. */
hmd8_status hmd8_renderer_set_view(hmd8_renderer *renderer, const hmd8_matrix *view);
/* Puts the camera at `eye`, upright and looking at `target`. */
hmd8_status hmd8_renderer_look_at(hmd8_renderer *renderer, const hmd8_vector *eye, const hmd8_vector *target);
/* Takes what you would give to SetGeomOffset and SetGeomScreen. */
hmd8_status hmd8_renderer_set_projection(hmd8_renderer *renderer, int32_t centre_x, int32_t centre_y, uint32_t focal_length);
/* Sets the nearest and furthest depths that are drawn. */
hmd8_status hmd8_renderer_set_range(hmd8_renderer *renderer, int32_t nearest, int32_t furthest);
/* Sets the error that hmd8_choose_lod allows, in 4096ths of a pixel. The default is 2 pixels. */
hmd8_status hmd8_renderer_set_lod_tolerance(hmd8_renderer *renderer, int32_t tolerance);
/* Sorts as your own code does: a face goes to slot `depth / units_per_slot + offset`. */
hmd8_status hmd8_renderer_set_depth(hmd8_renderer *renderer, uint32_t units_per_slot, int32_t offset);
/* Takes its lighting from the lights of a scene, as a model at `centre` gets them. */
hmd8_status hmd8_renderer_light_from(hmd8_renderer *renderer, const hmd8_model *scene, const hmd8_placement *placement, const hmd8_vector *centre);
/* Sets the light that comes from no direction. */
hmd8_status hmd8_renderer_set_ambient(hmd8_renderer *renderer, const hmd8_colour *colour);
/* Sets light 0, 1 or 2, which lies in the direction `towards`. Light 0 casts shadows. */
hmd8_status hmd8_renderer_set_light(hmd8_renderer *renderer, uint32_t index, const hmd8_vector *towards, const hmd8_colour *colour);
/* Adds a point light as a model at `centre` gets it. Call it on a copy of the renderer. */
hmd8_status hmd8_renderer_add_point_light(hmd8_renderer *renderer, const hmd8_point_light *light, const hmd8_vector *centre);
/* Fades models to `colour` between two depths. Only black hides them. A null `colour` turns fog off. */
hmd8_status hmd8_renderer_set_fog(hmd8_renderer *renderer, int32_t start, int32_t end, const hmd8_colour *colour);
/* Gives 0 if no frame of the model could be seen, so that posing it can be skipped, and otherwise 1. */
hmd8_status hmd8_may_see(const hmd8_renderer *renderer, const hmd8_model *model, const hmd8_placement *placement, uint32_t *out);
/* Changes `level` from the last frame's level of detail, or 0 at first, to this frame's. */
hmd8_status hmd8_choose_lod(const hmd8_renderer *renderer, const hmd8_model *model, const hmd8_placement *placement, uint32_t *level);
/* Gives a point's pixel in vx and vy, with 1 in vz. All three are 0 if it is too near or behind. */
hmd8_status hmd8_to_screen(const hmd8_renderer *renderer, const hmd8_vector *point, hmd8_vector *out);
/* Gives the slot at which a point sorts, in a table of `slots`. Slot 0 is the nearest. */
hmd8_status hmd8_depth_slot(const hmd8_renderer *renderer, const hmd8_vector *point, uint32_t slots, uint32_t *out);

/* The drawing calls change most GTE registers: see hmd8_gte_save. Their packets leave the GPU's
 * texture page changed, so set yours again before sprites or text. `stats` may be null. */

/* Projects, culls and lights a model, and links its faces into the ordering table. */
hmd8_status hmd8_draw(const hmd8_renderer *renderer, const hmd8_model *model, const hmd8_posture *posture, const hmd8_instance *instance, const hmd8_target *target, hmd8_stats *stats);
/* Draws a first-person weapon in front of everything. Its placement is relative to the eye. */
hmd8_status hmd8_draw_view_model(const hmd8_renderer *renderer, const hmd8_model *model, const hmd8_posture *posture, const hmd8_instance *instance, const hmd8_target *target, hmd8_stats *stats);
/* Draws floors and walls. Faces are halved until their textures are within `max_warp` pixels of true,
 * unless that is 0, and fog and lights apply to each corner. `lights` may be null if `count` is 0. */
hmd8_status hmd8_draw_scenery(const hmd8_renderer *renderer, const hmd8_model *model, const hmd8_posture *posture, const hmd8_instance *instance, uint32_t max_warp, const hmd8_point_light *lights, uint32_t count, const hmd8_target *target, hmd8_stats *stats);
/* Draws the model's own shadow. Pass a coarse level of detail. It leaves the GPU's mask mode off. */
hmd8_status hmd8_draw_shadow(const hmd8_renderer *renderer, const hmd8_model *model, const hmd8_posture *posture, const hmd8_instance *instance, const hmd8_ground *ground, const hmd8_target *target);
/* Draws a dark disc on the ground. */
hmd8_status hmd8_draw_blob_shadow(const hmd8_renderer *renderer, const hmd8_ground *ground, int32_t radius, const hmd8_target *target);

/* The GTE's control registers: its matrices, projection, fog and depth scales. */
typedef struct hmd8_gte {
    uint32_t registers[31];
} hmd8_gte;

/* Keeps your GTE settings, to put them back after posing and drawing. */
hmd8_status hmd8_gte_save(hmd8_gte *out);
/* Puts them back. */
hmd8_status hmd8_gte_restore(const hmd8_gte *saved);

/* ---- Gameplay. These leave the GTE as it was. ---- */

/* What a ray or a sphere met. */
typedef struct hmd8_hit {
    int32_t hitbox; /* its number, or -1 for a miss */
    uint32_t group; /* its hit group */
    int32_t distance;
    int32_t point[3];
} hmd8_hit;

/* Finds a bone's frame in the world. */
hmd8_status hmd8_bone(const hmd8_model *model, const hmd8_posture *posture, const hmd8_placement *placement, uint32_t bone, hmd8_placement *out);
/* Finds an attachment point's frame. Another instance that takes it as its placement is held there. */
hmd8_status hmd8_attachment(const hmd8_model *model, const hmd8_posture *posture, const hmd8_placement *placement, uint32_t attachment, hmd8_placement *out);
/* Finds the first hitbox that a ray enters within `length`. `direction` may have any length. */
hmd8_status hmd8_raycast(const hmd8_model *model, const hmd8_posture *posture, const hmd8_placement *placement, const hmd8_vector *origin, const hmd8_vector *direction, int32_t length, hmd8_hit *out);
/* Finds the nearest hitbox within `radius` of a point, for a blow or a blast. */
hmd8_status hmd8_overlap_sphere(const hmd8_model *model, const hmd8_posture *posture, const hmd8_placement *placement, const hmd8_vector *centre, int32_t radius, hmd8_hit *out);

/* ---- The pool: every level's models in one buffer ---- */

/* It must not be copied or moved once it is set up. */
typedef struct hmd8_pool {
    uint64_t opaque[130];
} hmd8_pool;

/* One loading of a pack. All zeros means none. */
typedef struct hmd8_level {
    uint32_t number;
} hmd8_level;

enum {
    HMD8_ALL_READ = -1 /* from hmd8_pool_wanted: only checks are left */
};

/* Starts an empty pool over a buffer that is as long as the manifest's budget. */
hmd8_status hmd8_pool_init(hmd8_pool *out, void *buffer, uint32_t size);
/* Loads a whole pack from `hmd8 pool` beside the resident levels. `user` may be null. */
hmd8_status hmd8_pool_load(hmd8_pool *pool, const void *pack, uint32_t size, hmd8_upload upload, void *user, hmd8_level *out);
/* Gives the offset in the pack that streaming needs next: 0 at first, and HMD8_ALL_READ at last. */
hmd8_status hmd8_pool_wanted(hmd8_pool *pool, int32_t *out);
/* Does a small part of a load, from the pack's bytes at that offset. Call it while the frame has
 * time, until `out` is a level. Resident models stay valid. `bytes` may be null if `size` is 0. */
hmd8_status hmd8_pool_step(hmd8_pool *pool, const void *bytes, uint32_t size, hmd8_upload upload, void *user, hmd8_level *out);
/* Drops a pack that is partly loaded. */
hmd8_status hmd8_pool_cancel(hmd8_pool *pool);
/* Drops any such pack, frees what only `level` needs, and moves the rest together. Every model,
 * posture and step that came from the pool is then invalid. */
hmd8_status hmd8_pool_release(hmd8_pool *pool, const hmd8_level *level);
/* Gives one of a level's models, with its textures. */
hmd8_status hmd8_pool_model(const hmd8_pool *pool, const hmd8_level *level, uint32_t id, hmd8_model *out);
/* Finds the id of a level's model by its name in the manifest. */
hmd8_status hmd8_pool_find(const hmd8_pool *pool, const hmd8_level *level, const char *name, uint32_t *out);
/* Counts the bytes that are in use. */
hmd8_status hmd8_pool_used(const hmd8_pool *pool, uint32_t *out);

#ifdef __cplusplus
}
#endif

#endif
