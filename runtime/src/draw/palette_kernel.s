# Blends two palette frames and composes each shown range's matrices. `RangeMatrices::compose` of
# `InterpolatedModelFrame::bone` is its twin, and stream_kernel.s lists the scheduling rules.
#
# The GTE holds the view in ROTATION and TRANSLATION, and the lights in LIGHT.

    .pushsection .text.hmd8_compose_palette, "ax", @progbits
    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set P_T,      $1
    .set P_X,      $2       # a column of the first frame, then results
    .set P_Y,      $3
    .set P_Z,      $4
    .set P_DX,     $5       # the same of the second, then the differences
    .set P_DY,     $6
    .set P_DZ,     $7
    .set P_A0,     $8       # the first frame's record
    .set P_A1,     $9
    .set P_A2,     $10
    .set P_A3,     $11
    .set P_A4,     $12
    .set P_B0,     $13      # the second's
    .set P_B1,     $14
    .set P_B2,     $15
    .set P_B3,     $24
    .set P_B4,     $25
    .set P_OUT,    $16
    .set P_RANGE,  $17
    .set P_INFO,   $18
    .set P_END,    $19
    .set P_FROM,   $20
    .set P_TO,     $21
    .set P_PARTS,  $22
    .set P_WEIGHT, $23
    .set P_BELOW_ONE, $30   # the code before the one that is reserved for 1.0
    .set P_LIT,    $31

    .macro p_saved instruction
    \instruction $31, 32($sp)
    \instruction $30, 36($sp)
    \instruction $16, 0($sp)
    \instruction $17, 4($sp)
    \instruction $18, 8($sp)
    \instruction $19, 12($sp)
    \instruction $20, 16($sp)
    \instruction $21, 20($sp)
    \instruction $22, 24($sp)
    \instruction $23, 28($sp)
    .endm

    .macro p_gte command
    .word 0x4A000000 | \command
    .endm

    # Half the Q12 value of the code that starts at bit `at` of `low` and may run on into `high`.
    .macro p_code out, low, at, high
    .if \at > 20
    srl   \out, \low, \at - 20
    sll   P_T, \high, 52 - \at
    or    \out, \out, P_T
    sra   \out, \out, 20
    .elseif \at == 20
    sra   \out, \low, 20
    .else
    sll   \out, \low, 20 - \at
    sra   \out, \out, 20
    .endif
    slt   P_T, P_BELOW_ONE, \out
    addu  \out, \out, P_T
    .endm

    # Leaves twice the first frame's element in `base`, and the second's excess over it in `step`.
    .macro p_element base, step, at, a_low, a_high, b_low, b_high
    p_code \base, \a_low, \at, \a_high
    p_code \step, \b_low, \at, \b_high
    subu  \step, \step, \base
    sll   \base, \base, 1
    .endm

    # Starts blending the column in P_X to P_DZ.
    .macro p_blend
    mtc2  P_X, $25
    mtc2  P_Y, $26
    mtc2  P_Z, $27
    mtc2  P_DX, $9
    mtc2  P_DY, $10
    mtc2  P_DZ, $11
    .endm

    # Moves the blended column to V0, where both products can use it. It needs P_Z and P_DZ free.
    .macro p_to_v0
    mfc2  P_Z, $9
    mfc2  P_DZ, $10
    mfc2  P_T, $11
    andi  P_Z, P_Z, 0xFFFF
    sll   P_DZ, P_DZ, 16
    or    P_Z, P_Z, P_DZ
    mtc2  P_Z, $0
    mtc2  P_T, $1
    .endm

    .macro p_store_column at
    mfc2  P_Z, $25
    mfc2  P_DZ, $26
    mfc2  P_T, $27
    sh    P_Z, \at(P_OUT)
    sh    P_DZ, \at+6(P_OUT)
    sh    P_T, \at+12(P_OUT)
    .endm

    .macro p_light_column at
    beqz  P_LIT, 1f
    nop
    p_gte {illuminate}
    p_store_column 32+\at
1:
    .endm

    # The words of a record that lies two bytes past a word.
    .macro p_load_astride from, w0, w1, w2, w3, w4
    lhu   \w0, 0(\from)
    lw    \w1, 2(\from)
    lw    \w2, 6(\from)
    lw    \w3, 10(\from)
    lw    \w4, 14(\from)
    lhu   P_Z, 18(\from)
    sll   P_T, \w1, 16
    or    \w0, \w0, P_T
    p_join \w1, \w2
    p_join \w2, \w3
    p_join \w3, \w4
    p_join \w4, P_Z
    .endm

    .macro p_join low, high
    srl   \low, \low, 16
    sll   P_T, \high, 16
    or    \low, \low, P_T
    .endm

    .balign 4
    .globl hmd8_compose_palette
    .type hmd8_compose_palette, @function
hmd8_compose_palette:
    addiu $sp, $sp, -40
    p_saved sw
    lw    P_WEIGHT, {weight}($4)
    lw    P_OUT, {out}($4)
    lw    P_RANGE, {ranges}($4)
    lw    P_INFO, {infos}($4)
    lw    P_END, {infos_end}($4)
    lw    P_FROM, {from}($4)
    lw    P_TO, {to}($4)
    lw    P_PARTS, {parts}($4)
    lw    P_LIT, {lit}($4)
    # Twice the weight, since a code is half its value.
    sll   P_T, P_WEIGHT, 1
    mtc2  P_T, $8
    addiu P_BELOW_ONE, $0, 0x7FE

.Lp_range:
    lbu   P_T, 2(P_INFO)
    lhu   P_X, 4(P_RANGE)
    addiu P_INFO, P_INFO, 4
    srlv  P_T, P_PARTS, P_T
    andi  P_T, P_T, 1
    beqz  P_T, .Lp_next
    addiu P_RANGE, P_RANGE, 8
    sll   P_T, P_X, 2
    addu  P_X, P_X, P_T
    sll   P_X, P_X, 2
    addu  P_Y, P_X, P_TO
    andi  P_T, P_TO, 2
    bnez  P_T, .Lp_astride
    addu  P_X, P_X, P_FROM
    lw    P_A0, 0(P_X)
    lw    P_A1, 4(P_X)
    lw    P_A2, 8(P_X)
    lw    P_A3, 12(P_X)
    lw    P_A4, 16(P_X)
    lw    P_B0, 0(P_Y)
    lw    P_B1, 4(P_Y)
    lw    P_B2, 8(P_Y)
    lw    P_B3, 12(P_Y)
    lw    P_B4, 16(P_Y)

# Each column's first two elements are unpacked while the GTE works on the column before.
.Lp_loaded:
    p_element P_X, P_DX, 0, P_A0, P_A1, P_B0, P_B1
    p_element P_Y, P_DY, 4, P_A1, P_A2, P_B1, P_B2
    p_element P_Z, P_DZ, 8, P_A2, P_A3, P_B2, P_B3
    p_blend
    p_code P_X, P_A0, 12, P_A1
    p_gte {gpl}
    p_code P_DX, P_B0, 12, P_B1
    p_to_v0
    subu  P_DX, P_DX, P_X
    sll   P_X, P_X, 1
    p_gte {rotate}
    p_element P_Y, P_DY, 16, P_A1, P_A2, P_B1, P_B2
    p_store_column 0
    p_light_column 0

    p_element P_Z, P_DZ, 20, P_A2, P_A3, P_B2, P_B3
    p_blend
    p_code P_X, P_A0, 24, P_A1
    p_gte {gpl}
    p_code P_DX, P_B0, 24, P_B1
    p_to_v0
    subu  P_DX, P_DX, P_X
    sll   P_X, P_X, 1
    p_gte {rotate}
    p_element P_Y, P_DY, 28, P_A1, P_A2, P_B1, P_B2
    p_store_column 2
    p_light_column 2

# A translation's step can be too wide for the GTE, so the CPU blends those meanwhile.
    p_element P_Z, P_DZ, 0, P_A3, P_A4, P_B3, P_B4
    p_blend
    sra   P_A0, P_A3, 16
    sra   P_B0, P_B3, 16
    p_gte {gpl}
    subu  P_B0, P_B0, P_A0
    mult  P_WEIGHT, P_B0
    sll   P_A1, P_A4, 16
    sll   P_B1, P_B4, 16
    sra   P_A1, P_A1, 16
    p_to_v0
    mflo  P_B0
    sra   P_B1, P_B1, 16
    subu  P_B1, P_B1, P_A1
    p_gte {rotate}
    mult  P_WEIGHT, P_B1
    sra   P_B0, P_B0, 12
    addu  P_A0, P_A0, P_B0
    andi  P_A0, P_A0, 0xFFFF
    sra   P_A2, P_A4, 16
    sra   P_B2, P_B4, 16
    subu  P_B2, P_B2, P_A2
    p_store_column 4
    mflo  P_B1
    sra   P_B1, P_B1, 12
    addu  P_A1, P_A1, P_B1
    mult  P_WEIGHT, P_B2
    p_light_column 4
    sll   P_A1, P_A1, 16
    or    P_A0, P_A0, P_A1
    mtc2  P_A0, $0
    mflo  P_B2
    sra   P_B2, P_B2, 12
    addu  P_A2, P_A2, P_B2
    mtc2  P_A2, $1
    nop
    nop
    p_gte {transform}
    swc2  $25, 20(P_OUT)
    swc2  $26, 24(P_OUT)
    swc2  $27, 28(P_OUT)
.Lp_next:
    bne   P_INFO, P_END, .Lp_range
    addiu P_OUT, P_OUT, 64

    p_saved lw
    jr    $31
    addiu $sp, $sp, 40

.Lp_astride:
    p_load_astride P_X, P_A0, P_A1, P_A2, P_A3, P_A4
    p_load_astride P_Y, P_B0, P_B1, P_B2, P_B3, P_B4
    b     .Lp_loaded
    nop
    .size hmd8_compose_palette, . - hmd8_compose_palette

    .set pop
    .popsection
