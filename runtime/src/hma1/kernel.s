# Evaluates tracks in two passes, so that a jaw or a blend can come between them. `decode_portably`
# and `compose_bone` are the twins, and draw/stream_kernel.s lists the scheduling rules.
#
# Between the passes an Affine holds a quaternion in its first four elements, and a translation.

    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set H_T,     $1
    .set H_U,     $2
    .set H_V,     $3
    .set H_OUT,   $4
    .set H_DATA,  $5
    .set H_MODES, $6
    .set H_END,   $7
    .set H_PLACES, $8
    .set H_BINDS, $9
    .set H_MODE,  $10
    .set H_FRACTION, $11
    .set H_FROM,  $12       # the two keys, shifted along as their fields are used
    .set H_TO,    $13
    .set H_BITS,  $14
    .set H_MASK,  $15
    .set H_BASE,  $24
    .set H_MORE,  $25

    .macro h_gte command
    .word 0x4A000000 | \command
    .endm

    .macro h_word to, at, from
    lwr   \to, \at(\from)
    lwl   \to, \at+3(\from)
    .endm

    # With a rate in H_T and the key size in H_BITS, points H_U at the first key, sets H_FRACTION,
    # and steps H_DATA over the track.
    .macro h_find_keys
    sll   H_T, H_T, 3
    addu  H_T, H_T, H_PLACES
    lw    H_FRACTION, 0(H_T)
    lhu   H_V, 4(H_T)
    andi  H_U, H_FRACTION, 0xFFFF
    mult  H_BITS, H_U
    srl   H_FRACTION, H_FRACTION, 16
    addiu H_V, H_V, 1
    mflo  H_U
    addu  H_U, H_U, H_DATA
    nop
    mult  H_BITS, H_V
    .endm

    .macro h_step_over
    mflo  H_V
    addu  H_DATA, H_DATA, H_V
    .endm

    # Starts blending the next unsigned field, whose first value it leaves in H_U.
    .macro h_field
    and   H_U, H_FROM, H_MASK
    and   H_V, H_TO, H_MASK
    subu  H_V, H_V, H_U
    mult  H_FRACTION, H_V
    srlv  H_FROM, H_FROM, H_BITS
    srlv  H_TO, H_TO, H_BITS
    .endm

    .macro h_narrow at, byte
    h_field
    sll   H_T, H_BASE, 24 - 8 * \byte
    sra   H_T, H_T, 24
    addu  H_U, H_U, H_T
    sll   H_U, H_U, 5
    mflo  H_V
    sra   H_V, H_V, 3
    addu  H_U, H_U, H_V
    sh    H_U, \at(H_OUT)
    .endm

    # The signed twelve-bit field that starts at bit `at` of `low` and may run on into `high`.
    .macro h_twelve out, low, at, high
    .if \at > 20
    srl   \out, \low, \at - 20
    sll   H_T, \high, 52 - \at
    or    \out, \out, H_T
    .else
    sll   \out, \low, 20 - \at
    .endif
    sra   \out, \out, 20
    .endm

    .macro h_wide store, from_low, from_at, from_high, to_low, to_at, to_high
    h_twelve H_U, \from_low, \from_at, \from_high
    h_twelve H_V, \to_low, \to_at, \to_high
    subu  H_V, H_V, H_U
    mult  H_FRACTION, H_V
    sll   H_U, H_U, 1
    mflo  H_V
    sra   H_V, H_V, 7
    addu  H_U, H_U, H_V
    sh    H_U, \store(H_OUT)
    .endm

    # Finishes a translation's component, whose base is the low or the high half of `base`.
    .macro h_translation at, base, half
    sll   H_T, \base, 16 - 16 * \half
    sra   H_T, H_T, 16
    addu  H_U, H_U, H_T
    mflo  H_V
    sra   H_V, H_V, 8
    addu  H_U, H_U, H_V
    sw    H_U, \at(H_OUT)
    .endm

    .pushsection .text.hmd8_decode_keys, "ax", @progbits
    .balign 4
    .globl hmd8_decode_keys
    .type hmd8_decode_keys, @function
hmd8_decode_keys:
    lw    H_DATA, {data}($4)
    lw    H_MODES, {modes}($4)
    lw    H_END, {modes_end}($4)
    lw    H_PLACES, {places}($4)
    lw    H_BINDS, {binds}($4)
    lw    H_OUT, {out}($4)

.Lh_bone:
    lbu   H_MODE, 0(H_MODES)
    addiu H_MODES, H_MODES, 1
    addiu H_U, $0, 7
    andi  H_T, H_MODE, 7
    beq   H_T, H_U, .Lh_constant
    andi  H_V, H_MODE, 0x40
    bnez  H_V, .Lh_wide_keys
    addiu H_BITS, $0, 6

    lbu   H_BITS, 4(H_DATA)
    h_word H_BASE, 0, H_DATA
    addiu H_DATA, H_DATA, 6
    h_find_keys
    addu  H_T, H_U, H_BITS
    h_word H_FROM, 0, H_U
    h_word H_TO, 0, H_T
    sll   H_BITS, H_BITS, 1
    h_step_over
    addiu H_MASK, $0, -1
    sllv  H_MASK, H_MASK, H_BITS
    nor   H_MASK, H_MASK, $0
    h_narrow 0, 0
    h_narrow 2, 1
    h_narrow 4, 2
    h_narrow 6, 3

.Lh_translate:
    srl   H_T, H_MODE, 3
    andi  H_T, H_T, 7
    addiu H_U, H_T, -6
    blez  H_U, .Lh_stored_translation
    addiu H_BINDS, H_BINDS, 6
    andi  H_T, H_BINDS, 1
    bnez  H_T, .Lh_odd_bind
    nop
    lh    H_T, -6(H_BINDS)
    lh    H_U, -4(H_BINDS)
    lh    H_V, -2(H_BINDS)
.Lh_store_translation:
    sw    H_T, 20(H_OUT)
    sw    H_U, 24(H_OUT)
    sw    H_V, 28(H_OUT)
.Lh_next:
    bne   H_MODES, H_END, .Lh_bone
    addiu H_OUT, H_OUT, 32
    jr    $31
    move  $2, H_DATA

.Lh_constant:
    h_word H_FROM, 0, H_DATA
    bnez  H_V, .Lh_wide_constant
    addiu H_DATA, H_DATA, 4
    .irp  byte, 0, 1, 2, 3
    sll   H_U, H_FROM, 24 - 8 * \byte
    sra   H_U, H_U, 24
    sll   H_U, H_U, 5
    sh    H_U, 2*\byte(H_OUT)
    .endr
    b     .Lh_translate
    nop
.Lh_wide_constant:
    h_word H_TO, -2, H_DATA
    addiu H_DATA, H_DATA, 2
    h_twelve H_U, H_FROM, 0, H_FROM
    h_twelve H_V, H_FROM, 12, H_FROM
    h_twelve H_FROM, H_TO, 8, H_TO
    sra   H_TO, H_TO, 20
    sll   H_U, H_U, 1
    sll   H_V, H_V, 1
    sll   H_FROM, H_FROM, 1
    sll   H_TO, H_TO, 1
    sh    H_U, 0(H_OUT)
    sh    H_V, 2(H_OUT)
    sh    H_FROM, 4(H_OUT)
    b     .Lh_translate
    sh    H_TO, 6(H_OUT)

.Lh_wide_keys:
    h_find_keys
    h_word H_FROM, 0, H_U
    h_word H_MORE, 4, H_U
    h_word H_TO, 8, H_U
    h_step_over
    h_wide 0, H_FROM, 0, H_FROM, H_MORE, 16, H_TO
    h_wide 2, H_FROM, 12, H_FROM, H_MORE, 28, H_TO
    h_wide 4, H_FROM, 24, H_MORE, H_TO, 8, H_TO
    h_wide 6, H_MORE, 4, H_MORE, H_TO, 20, H_TO
    b     .Lh_translate
    nop

.Lh_odd_bind:
    h_word H_BASE, -6, H_BINDS
    h_word H_V, -4, H_BINDS
    b     .Lh_split_translation
    nop

# H_U is 0 for a constant.
.Lh_stored_translation:
    h_word H_BASE, 0, H_DATA
    bnez  H_U, .Lh_translation_keys
    addiu H_DATA, H_DATA, 6
    h_word H_V, -4, H_DATA
.Lh_split_translation:
    sll   H_T, H_BASE, 16
    sra   H_T, H_T, 16
    sra   H_U, H_BASE, 16
    b     .Lh_store_translation
    sra   H_V, H_V, 16

.Lh_translation_keys:
    h_word H_MORE, -2, H_DATA
    addiu H_DATA, H_DATA, 2
    srl   H_BITS, H_MORE, 16
    andi  H_BITS, H_BITS, 0xFF
    h_find_keys
    addu  H_T, H_U, H_BITS
    h_word H_FROM, 0, H_U
    h_word H_TO, 0, H_T
    h_step_over
    # Keys of 2, 3 and 6 bytes have fields of 5, 8 and 16 bits, and all others of 10.
    move  H_MODE, H_BITS
    xori  H_V, H_MODE, 2
    beqz  H_V, 1f
    addiu H_BITS, $0, 5
    xori  H_V, H_MODE, 3
    beqz  H_V, 1f
    addiu H_BITS, $0, 8
    xori  H_V, H_MODE, 6
    bnez  H_V, 1f
    addiu H_BITS, $0, 10
    addiu H_BITS, $0, 16
1:  move  H_MODE, H_U
    addiu H_MASK, $0, -1
    sllv  H_MASK, H_MASK, H_BITS
    nor   H_MASK, H_MASK, $0
    h_field
    h_translation 20, H_BASE, 0
    h_field
    h_translation 24, H_BASE, 1
    andi  H_T, H_BITS, 16
    beqz  H_T, 1f
    nop
    h_word H_FROM, 2, H_MODE
    h_word H_TO, 8, H_MODE
    srl   H_FROM, H_FROM, 16
    srl   H_TO, H_TO, 16
1:  h_field
    h_translation 28, H_MORE, 0
    b     .Lh_next
    nop
    .size hmd8_decode_keys, . - hmd8_decode_keys
    .popsection

# hmd8_compose_bones(bones, parents, parents_end)
    .set C_BONES,   $4
    .set C_PARENTS, $5
    .set C_END,     $6
    .set C_OUT,     $7
    .set C_X,  $8           # the quaternion, then products, then the local matrix
    .set C_Y,  $9
    .set C_Z,  $10
    .set C_W,  $11
    .set C_XX, $12
    .set C_XY, $13
    .set C_XZ, $14
    .set C_YY, $15
    .set C_YZ, $24
    .set C_PARENT, $25

    .macro c_to_control cpu, control
    .word 0x48C00000 | (\cpu << 16) | (\control << 11)
    .endm

    .macro c_vector
    mtc2  C_X, $9
    mtc2  C_Y, $10
    mtc2  C_Z, $11
    .endm

    .macro c_round value, shift
    addiu \value, \value, 1 << (\shift - 1)
    sra   \value, \value, \shift
    .endm

    # Fetches the last product, starts the next on the vector x, y, z, and rounds the last meanwhile.
    .macro c_next_product x, y, z
    mfc2  H_T, $25
    mfc2  H_U, $26
    mfc2  H_V, $27
    mtc2  \x, $9
    mtc2  \y, $10
    mtc2  \z, $11
    c_round H_T, 12
    h_gte {rotate_ir}
    c_round H_U, 12
    c_round H_V, 12
    .endm

    .macro c_store_column at, x, y, z
    sh    \x, \at(C_OUT)
    sh    \y, \at+6(C_OUT)
    sh    \z, \at+12(C_OUT)
    .endm

    .pushsection .text.hmd8_compose_bones, "ax", @progbits
    .balign 4
    .globl hmd8_compose_bones
    .type hmd8_compose_bones, @function
hmd8_compose_bones:
    move  C_OUT, C_BONES
.Lc_bone:
    lw    C_Y, 0(C_OUT)
    lw    C_W, 4(C_OUT)
    sll   C_X, C_Y, 16
    sra   C_X, C_X, 16
    sra   C_Y, C_Y, 16
    mtc2  C_X, $9
    mtc2  C_Y, $10
    move  C_Z, C_W
    mtc2  C_Z, $11
    sra   C_W, C_W, 16
    mult  C_W, C_W
    h_gte {square}

    # One step towards unit length.
    lbu   C_PARENT, 0(C_PARENTS)
    mfc2  H_T, $25
    mfc2  H_U, $26
    mfc2  H_V, $27
    addu  H_T, H_T, H_U
    mflo  H_U
    addu  H_T, H_T, H_V
    addu  H_T, H_T, H_U
    c_round H_T, 12
    addiu H_U, $0, 4096
    subu  H_T, H_U, H_T
    mult  H_T, H_T
    sra   H_T, H_T, 1
    addiu H_T, H_T, 4096
    c_vector
    mflo  H_U
    sll   H_V, H_U, 1
    addu  H_U, H_U, H_V
    sra   H_U, H_U, 15
    addu  H_T, H_T, H_U
    mtc2  H_T, $8
    sll   H_T, H_T, 16
    sra   H_T, H_T, 16
    h_gte {gpf}
    mult  C_W, H_T
    addiu C_PARENTS, C_PARENTS, 1
    xori  H_V, C_PARENT, 0xFF
    sll   C_PARENT, C_PARENT, 5
    addu  C_PARENT, C_PARENT, C_BONES
    mfc2  C_X, $25
    mfc2  C_Y, $26
    mfc2  C_Z, $27
    c_round C_X, 12
    c_round C_Y, 12
    c_round C_Z, 12

    # The nine products, three at a time.
    mtc2  C_X, $8
    c_vector
    mflo  C_W
    sll   H_U, C_Z, 16
    h_gte {gpf}
    sra   H_U, H_U, 16
    mult  H_U, H_U
    c_round C_W, 12
    mfc2  C_XX, $25
    mfc2  C_XY, $26
    mfc2  C_XZ, $27
    mtc2  C_Y, $8
    c_vector
    c_round C_XX, 11
    h_gte {gpf}
    c_round C_XY, 11
    c_round C_XZ, 11
    mfc2  C_YY, $26
    mfc2  C_YZ, $27
    mtc2  C_W, $8
    c_vector
    c_round C_YY, 11
    h_gte {gpf}
    c_round C_YZ, 11
    mflo  C_W
    c_round C_W, 11
    mfc2  C_X, $25
    mfc2  C_Y, $26
    mfc2  C_Z, $27
    c_round C_X, 11
    c_round C_Y, 11
    c_round C_Z, 11

    # C_X, C_Y and C_Z are wx, wy and wz, and C_W is zz. Afterwards the matrix's rows are
    # (C_YY, C_XY, C_Y), (C_Z, C_W, C_YZ) and (C_XZ, C_X, C_XX).
    addiu H_T, $0, 4096
    subu  H_U, H_T, C_XX
    subu  C_XX, H_U, C_YY
    subu  C_YY, H_T, C_YY
    subu  C_YY, C_YY, C_W
    subu  C_W, H_U, C_W
    addu  H_T, C_XY, C_Z
    subu  C_XY, C_XY, C_Z
    move  C_Z, H_T
    addu  H_T, C_XZ, C_Y
    subu  C_XZ, C_XZ, C_Y
    move  C_Y, H_T
    addu  H_T, C_YZ, C_X
    subu  C_YZ, C_YZ, C_X
    beqz  H_V, .Lc_root
    move  C_X, H_T

    lw    H_T, 0(C_PARENT)
    lw    H_U, 4(C_PARENT)
    lw    H_V, 8(C_PARENT)
    c_to_control 1, 0
    c_to_control 2, 1
    mtc2  C_YY, $9
    mtc2  C_Z, $10
    mtc2  C_XZ, $11
    lw    H_T, 12(C_PARENT)
    lh    H_U, 16(C_PARENT)
    c_to_control 3, 2
    c_to_control 1, 3
    c_to_control 2, 4
    nop
    nop
    h_gte {rotate_ir}
    lw    C_YY, 20(C_OUT)
    c_next_product C_XY, C_W, C_X
    lw    C_Z, 24(C_OUT)
    c_store_column 0, H_T, H_U, H_V
    c_next_product C_Y, C_YZ, C_XX
    lw    C_XZ, 28(C_OUT)
    c_store_column 2, H_T, H_U, H_V
    c_next_product C_YY, C_Z, C_XZ
    lw    C_X, 20(C_PARENT)
    lw    C_Y, 24(C_PARENT)
    lw    C_Z, 28(C_PARENT)
    c_store_column 4, H_T, H_U, H_V
    mfc2  H_T, $25
    mfc2  H_U, $26
    mfc2  H_V, $27
    c_round H_T, 12
    c_round H_U, 12
    c_round H_V, 12
    addu  H_T, H_T, C_X
    addu  H_U, H_U, C_Y
    addu  H_V, H_V, C_Z
    sw    H_T, 20(C_OUT)
    sw    H_U, 24(C_OUT)
    sw    H_V, 28(C_OUT)
.Lc_next:
    bne   C_PARENTS, C_END, .Lc_bone
    addiu C_OUT, C_OUT, 32
    jr    $31
    nop

.Lc_root:
    c_store_column 0, C_YY, C_Z, C_XZ
    c_store_column 2, C_XY, C_W, C_X
    c_store_column 4, C_Y, C_YZ, C_XX
    b     .Lc_next
    nop
    .size hmd8_compose_bones, . - hmd8_compose_bones
    .popsection

    .set pop

# hmd8_blend_bones(bones, overlays, bones_end, weight) blends local transforms, and returns the
# address of the first bone that it leaves to its twin, `Affine::blend_local`: one whose rotations
# are far apart or whose translations differ.
    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set L_BONE,   $4
    .set L_OVER,   $5
    .set L_END,    $6
    .set L_WEIGHT, $7
    .set L_X,  $8           # the bone's quaternion
    .set L_Y,  $9
    .set L_Z,  $10
    .set L_W,  $11
    .set L_OX, $12          # the overlay's
    .set L_OY, $13
    .set L_OZ, $14
    .set L_OW, $15
    .set L_DOT, $24
    .set L_APART, $25

    .macro l_halves low, high
    sll   \low, \high, 16
    sra   \low, \low, 16
    sra   \high, \high, 16
    .endm

    # Adds a product to L_DOT, and under it compares one component of the translations.
    .macro l_term a, b, at
    mult  \a, \b
    lw    H_T, \at(L_BONE)
    lw    H_U, \at(L_OVER)
    mflo  H_V
    xor   H_T, H_T, H_U
    or    L_APART, L_APART, H_T
    addu  L_DOT, L_DOT, H_V
    .endm

    # H_V is the sign of the dot product.
    .macro l_step own, other
    xor   \other, \other, H_V
    subu  \other, \other, H_V
    subu  \other, \other, \own
    .endm

    .macro l_store own, other, at
    sra   \other, \other, 12
    addu  \own, \own, \other
    sh    \own, \at(L_BONE)
    .endm

    .pushsection .text.hmd8_blend_bones, "ax", @progbits
    .balign 4
    .globl hmd8_blend_bones
    .type hmd8_blend_bones, @function
hmd8_blend_bones:
    lw    L_Y, 0(L_BONE)
    lw    L_OY, 0(L_OVER)
    l_halves L_X, L_Y
    l_halves L_OX, L_OY
    mult  L_X, L_OX
    lw    L_W, 4(L_BONE)
    lw    L_OW, 4(L_OVER)
    mflo  L_DOT
    l_halves L_Z, L_W
    l_halves L_OZ, L_OW
    move  L_APART, $0
    l_term L_Y, L_OY, 20
    l_term L_Z, L_OZ, 24
    l_term L_W, L_OW, 28
    sra   H_V, L_DOT, 31
    l_step L_X, L_OX
    mult  L_OX, L_WEIGHT
    xor   L_DOT, L_DOT, H_V
    sra   L_DOT, L_DOT, 16
    slti  L_DOT, L_DOT, {close}
    or    L_DOT, L_DOT, L_APART
    bnez  L_DOT, 1f
    l_step L_Y, L_OY
    mflo  L_OX
    sra   L_OX, L_OX, 12
    addu  L_X, L_X, L_OX
    mult  L_OY, L_WEIGHT
    sh    L_X, 0(L_BONE)
    l_step L_Z, L_OZ
    l_step L_W, L_OW
    mflo  L_OY
    addiu L_OVER, L_OVER, 32
    addiu L_BONE, L_BONE, 32
    mult  L_OZ, L_WEIGHT
    l_store L_Y, L_OY, 2-32
    mflo  L_OZ
    sra   L_OZ, L_OZ, 12
    addu  L_Z, L_Z, L_OZ
    mult  L_OW, L_WEIGHT
    sh    L_Z, 4-32(L_BONE)
    mflo  L_OW
    sra   L_OW, L_OW, 12
    addu  L_W, L_W, L_OW
    bne   L_BONE, L_END, hmd8_blend_bones
    sh    L_W, 6-32(L_BONE)
1:  jr    $31
    move  $2, L_BONE
    .size hmd8_blend_bones, . - hmd8_blend_bones
    .popsection

    .set pop
