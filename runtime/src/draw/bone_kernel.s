
# Composes each shown range's matrices from a bone that is already evaluated.
# `RangeMatrices::compose` is its twin. It uses the macro `p_gte` of palette_kernel.s.

    .pushsection .text.hmd8_compose_evaluated, "ax", @progbits
    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set B_T,     $1
    .set B_X,     $2
    .set B_Y,     $3
    .set B_Z,     $4
    .set B_W,     $5
    .set B_BONE,  $6
    .set B_OUT,   $7
    .set B_RANGE, $8
    .set B_INFO,  $9
    .set B_END,   $10
    .set B_PARTS, $11
    .set B_LIT,   $12
    .set B_BONES, $13
    .set B_MAP,   $14
    .set B_COUNT, $15
    .set B_U,     $24
    .set B_V,     $25

    .macro b_fetch
    mfc2  B_X, $25
    mfc2  B_Y, $26
    mfc2  B_Z, $27
    .endm

    .macro b_store at
    sh    B_X, \at(B_OUT)
    sh    B_Y, \at+6(B_OUT)
    sh    B_Z, \at+12(B_OUT)
    .endm

    # From quarters of a stored unit to the nearest whole one.
    .macro b_whole value
    addiu \value, \value, 2
    sra   \value, \value, 2
    .endm

    .balign 4
    .globl hmd8_compose_evaluated
    .type hmd8_compose_evaluated, @function
hmd8_compose_evaluated:
    lw    B_OUT, {out}($4)
    lw    B_RANGE, {ranges}($4)
    lw    B_INFO, {infos}($4)
    lw    B_END, {infos_end}($4)
    lw    B_PARTS, {parts}($4)
    lw    B_LIT, {lit}($4)
    lw    B_BONES, {from}($4)
    lw    B_MAP, {to}($4)
    lw    B_COUNT, {weight}($4)

.Lb_range:
    lhu   B_BONE, 4(B_RANGE)
    lbu   B_T, 2(B_INFO)
    beqz  B_MAP, 1f
    addu  B_X, B_BONE, B_MAP
    lbu   B_BONE, 0(B_X)
1:  addiu B_INFO, B_INFO, 4
    srlv  B_T, B_PARTS, B_T
    andi  B_T, B_T, 1
    beqz  B_T, .Lb_next
    addiu B_RANGE, B_RANGE, 8
    sltu  B_T, B_BONE, B_COUNT
    beqz  B_T, .Lb_missing
    sll   B_BONE, B_BONE, 5
    addu  B_BONE, B_BONE, B_BONES

# The bone's columns go to V0, V1 and V2, and each product's stores sit under the next.
.Lb_found:
    lw    B_Y, 4(B_BONE)
    lw    B_X, 0(B_BONE)
    lw    B_Z, 12(B_BONE)
    srl   B_T, B_Y, 16
    sll   B_T, B_T, 16
    andi  B_U, B_X, 0xFFFF
    or    B_T, B_T, B_U
    mtc2  B_T, $0
    mtc2  B_Z, $1
    lw    B_W, 8(B_BONE)
    srl   B_X, B_X, 16
    p_gte {rotate}
    lh    B_U, 16(B_BONE)
    srl   B_Z, B_Z, 16
    sll   B_T, B_W, 16
    or    B_X, B_X, B_T
    andi  B_Y, B_Y, 0xFFFF
    srl   B_W, B_W, 16
    sll   B_W, B_W, 16
    or    B_W, B_W, B_Y
    mtc2  B_X, $2
    mtc2  B_Z, $3
    mtc2  B_W, $4
    mtc2  B_U, $5
    b_fetch
    p_gte {rotate_v1}
    lw    B_W, 20(B_BONE)
    b_store 0
    b_fetch
    p_gte {rotate_v2}
    lw    B_U, 24(B_BONE)
    b_store 2
    b_whole B_W
    b_fetch
    beqz  B_LIT, .Lb_unlit
    addiu B_T, B_OUT, 4
    p_gte {illuminate}
    lw    B_V, 28(B_BONE)
    b_store 4
    b_fetch
    p_gte {illuminate_v1}
    b_store 32
    b_whole B_U
    b_whole B_V
    b_fetch
    p_gte {illuminate_v2}
    b_store 34
    addiu B_T, B_OUT, 36
    b_fetch

# B_T is where the last column that was fetched goes.
.Lb_translate:
    mtc2  B_W, $9
    mtc2  B_U, $10
    mtc2  B_V, $11
    sh    B_X, 0(B_T)
    sh    B_Y, 6(B_T)
    p_gte {transform_ir}
    sh    B_Z, 12(B_T)
    swc2  $25, 20(B_OUT)
    swc2  $26, 24(B_OUT)
    swc2  $27, 28(B_OUT)
.Lb_next:
    bne   B_INFO, B_END, .Lb_range
    addiu B_OUT, B_OUT, 64
    jr    $31
    nop

.Lb_unlit:
    lw    B_V, 28(B_BONE)
    b_whole B_U
    addiu B_V, B_V, 2
    b     .Lb_translate
    sra   B_V, B_V, 2

.Lb_missing:
    lui   B_BONE, %hi({identity})
    b     .Lb_found
    addiu B_BONE, B_BONE, %lo({identity})
    .size hmd8_compose_evaluated, . - hmd8_compose_evaluated

    .set pop
    .popsection
