# hmd8_bend_limb(bones, limb). It follows `bend` of two_bone_twin.rs step by step, and
# draw/stream_kernel.s lists the scheduling rules.

    .pushsection .text.hmd8_bend_limb, "ax", @progbits
    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set K_T,       $1
    .set K_X,       $2      # what is normalised; K_X is also the result
    .set K_Y,       $3
    .set K_Z,       $4
    .set K_U,       $6
    .set K_W,       $7
    .set K_UP,      $24     # with K_SIZE, the length of what was normalised
    .set K_SIZE,    $25
    .set K_LIMB,    $5
    .set K_AX,      $8      # along the limb, and then towards the target
    .set K_AY,      $9
    .set K_AZ,      $10
    .set K_LENGTH,  $11
    .set K_PX,      $12     # the upper bone, and then a bone in the plane
    .set K_PY,      $13
    .set K_PZ,      $14
    .set K_DISTANCE, $14
    .set K_LIMB_UP, $15
    .set K_SX,      $16     # the plane's second axis
    .set K_SY,      $17
    .set K_SZ,      $18
    .set K_RX,      $19     # the limb's root, and then each joint after it
    .set K_RY,      $20
    .set K_RZ,      $21
    .set K_BONES,   $22
    .set K_UPPER,   $23     # the squares of the bones' lengths
    .set K_LOWER,   $30
    .set K_NEW_X,   $16     # once the plane is loaded, where a bone goes in it
    .set K_NEW_Y,   $17
    .set K_OUTCOME, $18

    .macro k_gte command
    .word 0x4A000000 | \command
    .endm

    # The assembler lacks ctc2, so this takes a CPU register by number.
    .macro k_to_control cpu, control
    .word 0x48C00000 | (\cpu << 16) | (\control << 11)
    .endm

    .macro k_saved instruction
    .irp  number, 16, 17, 18, 19, 20, 21, 22, 23
    \instruction $\number, 4*\number-56($sp)
    .endr
    .endm

    .macro k_set_ir x, y, z
    mtc2  \x, $9
    mtc2  \y, $10
    mtc2  \z, $11
    .endm

    .macro k_fetch x, y, z
    mfc2  \x, $25
    mfc2  \y, $26
    mfc2  \z, $27
    .endm

    .macro k_three instruction, x, y, z, at, base
    \instruction \x, \at(\base)
    \instruction \y, \at+4(\base)
    \instruction \z, \at+8(\base)
    .endm

    .macro k_from_root x, y, z
    subu  \x, \x, K_RX
    subu  \y, \y, K_RY
    subu  \z, \z, K_RZ
    .endm

    .macro k_bone index
    sll   \index, \index, 5
    addu  \index, \index, K_BONES
    .endm

    .macro k_magnitude x, y, z
    sra   K_T, \x, 31
    xor   K_W, \x, K_T
    .irp  other, \y, \z
    sra   K_T, \other, 31
    xor   K_T, K_T, \other
    or    K_W, K_W, K_T
    .endr
    .endm

    .macro k_mantissas up, x, y, z
    .irp  part, \x, \y, \z
    sllv  \part, \part, \up
    sra   \part, \part, 17
    .endr
    .endm

    .macro k_pair out, low, high
    andi  \out, \low, 0xFFFF
    sll   K_T, \high, 16
    or    \out, \out, K_T
    .endm

    # Moves `value` to `bound` if `less` is below `greater`.
    .macro k_limit value, bound, less, greater
    slt   K_T, \less, \greater
    beqz  K_T, 8f
    nop
    move  \value, \bound
8:
    .endm

    # The length of what was last normalised, in the limb's unit.
    .macro k_limb_length out
    subu  K_U, K_UP, K_LIMB_UP
    slti  K_T, K_U, 15
    beqz  K_T, 8f
    move  \out, $0
    slti  K_T, K_U, -3
    beqz  K_T, 7f
    addiu K_U, K_U, 17
    addiu K_U, $0, 14
7:  srlv  \out, K_SIZE, K_U
8:
    .endm

    # Leaves the inverse root of K_U in K_W, and starts the product that gives the root.
    .macro k_inverse_root
    srl   K_T, K_U, 21
    andi  K_T, K_T, 0x1FC
    addu  K_T, K_T, K_SIZE
    lw    K_W, %lo({chords})(K_T)
    srl   K_U, K_U, 13
    andi  K_T, K_U, 1023
    andi  K_SIZE, K_W, 0xFFFF
    mult  K_T, K_SIZE
    srl   K_W, K_W, 16
    sll   K_W, K_W, 10
    addiu K_W, K_W, 512
    mflo  K_T
    subu  K_W, K_W, K_T
    sra   K_W, K_W, 11
    mult  K_W, K_U
    .endm

    .balign 4
    .globl hmd8_bend_limb
    .type hmd8_bend_limb, @function
hmd8_bend_limb:
    addiu $sp, $sp, -40
    k_three lw, K_U, K_W, K_UP, {joints}, K_LIMB
    sw    $31, 0($sp)
    sw    $30, 4($sp)
    k_saved sw
    move  K_BONES, $4
    k_bone K_U
    k_bone K_W
    k_bone K_UP
    k_three lw, K_RX, K_RY, K_RZ, 20, K_U
    k_three lw, K_PX, K_PY, K_PZ, 20, K_W
    k_three lw, K_X, K_Y, K_Z, 20, K_UP
    k_three sw, K_PX, K_PY, K_PZ, {origins}, K_LIMB
    k_three sw, K_X, K_Y, K_Z, {origins}+12, K_LIMB
    k_from_root K_X, K_Y, K_Z
    subu  K_PX, K_PX, K_RX
    subu  K_PY, K_PY, K_RY
    jal   .Lk_normalise
    subu  K_PZ, K_PZ, K_RZ

# The limb's unit, and its plane.
    k_magnitude K_PX, K_PY, K_PZ
    ori   K_W, K_W, 1
    mtc2  K_W, $30
    move  K_AX, K_X
    move  K_AY, K_Y
    mfc2  K_LIMB_UP, $31
    move  K_AZ, K_Z
    addiu K_LIMB_UP, K_LIMB_UP, -1
    k_limit K_LIMB_UP, K_UP, K_UP, K_LIMB_UP
    # The zero vector's K_UP is 0, so it ends here too.
    slti  K_T, K_LIMB_UP, 3
    bnez  K_T, .Lk_return
    addiu K_OUTCOME, $0, {unbendable}
    k_to_control 8, 0
    k_to_control 9, 2
    k_to_control 10, 4
    k_mantissas K_LIMB_UP, K_PX, K_PY, K_PZ
    k_set_ir K_PX, K_PY, K_PZ
    k_limb_length K_LENGTH
    srl   K_SX, K_LENGTH, {straight}
    k_gte {cross}
    k_fetch K_X, K_Y, K_Z
    jal   .Lk_normalise
    nop
    srlv  K_T, K_SIZE, K_UP
    slt   K_T, K_SX, K_T
    beqz  K_T, .Lk_straight
.Lk_has_normal:
    k_pair K_U, K_AX, K_AY
    k_gte {cross}
    k_fetch K_SX, K_SY, K_SZ
    k_pair K_W, K_AZ, K_SX
    k_gte {cross}
    k_pair K_UP, K_SY, K_SZ
    k_fetch K_X, K_Y, K_Z
    k_pair K_X, K_X, K_Y
    k_to_control 6, 8
    k_to_control 7, 9
    k_to_control 24, 10
    k_to_control 2, 11
    k_to_control 4, 12
    k_set_ir K_PX, K_PY, K_PZ
    lw    K_X, {target}(K_LIMB)
    lw    K_Y, {target}+4(K_LIMB)
    k_gte {illuminate_ir}
    lw    K_Z, {target}+8(K_LIMB)
    mfc2  K_PX, $25
    mfc2  K_PY, $26
    k_from_root K_X, K_Y, K_Z
    addiu K_PX, K_PX, 2
    addiu K_PY, K_PY, 2
    sra   K_PX, K_PX, 2
    jal   .Lk_normalise
    sra   K_PY, K_PY, 2

# The swing.
    beqz  K_SIZE, .Lk_at_root
    nop
.Lk_has_aim:
    k_gte {illuminate_ir}
    k_limb_length K_DISTANCE
    sltiu K_T, K_DISTANCE, 1
    addu  K_DISTANCE, K_DISTANCE, K_T
    mfc2  K_U, $25
    mfc2  K_W, $26
    addiu K_U, K_U, 4096
    slti  K_T, K_U, {half_turn}
    beqz  K_T, 1f
    subu  K_U, $0, K_U
    addiu K_U, $0, -4096
    move  K_W, $0
1:  mtc2  K_U, $8
    k_set_ir K_SX, K_SY, K_SZ
    addu  K_AX, K_AX, K_X
    addu  K_AY, K_AY, K_Y
    k_gte {scale}
    addu  K_AZ, K_AZ, K_Z
    # This only waits for the command, which would otherwise overwrite what is written next.
    mfc2  K_T, $25
    mtc2  K_W, $8
    k_set_ir K_AX, K_AY, K_AZ
    k_to_control 2, 0
    k_to_control 3, 2
    k_to_control 4, 4
    move  K_AX, K_X
    move  K_AY, K_Y
    k_gte {gpl}
    move  K_AZ, K_Z
    k_gte {cross}
    k_fetch K_X, K_Y, K_Z
    jal   .Lk_normalise
    subu  K_LOWER, K_LENGTH, K_PX
    k_gte {cross}
    k_fetch K_SX, K_SY, K_SZ
    k_gte {cross}
    k_fetch K_X, K_Y, K_Z

# The law of cosines. ROTATION is loaded under its division.
    k_set_ir K_PX, K_PY, K_LOWER
    k_pair K_AX, K_AX, K_SX
    k_gte {square}
    k_pair K_X, K_X, K_AY
    k_fetch K_UPPER, K_U, K_LOWER
    addu  K_UPPER, K_UPPER, K_U
    addu  K_LOWER, K_LOWER, K_U
    subu  K_U, K_UPPER, K_LOWER
    div   $0, K_U, K_DISTANCE
    k_pair K_SY, K_SY, K_Y
    k_pair K_AZ, K_AZ, K_SZ
    k_to_control 8, 0
    k_to_control 2, 1
    k_to_control 17, 2
    k_to_control 10, 3
    k_to_control 4, 4
    mflo  K_NEW_X
    addu  K_NEW_X, K_NEW_X, K_DISTANCE
    sra   K_NEW_X, K_NEW_X, 1
    mult  K_NEW_X, K_NEW_X
    addiu K_T, K_NEW_X, 8192
    sltiu K_T, K_T, 2 * 8192 + 1
    mflo  K_U
    beqz  K_T, .Lk_out_of_reach
    subu  K_U, K_UPPER, K_U
    bltz  K_U, .Lk_out_of_reach
    addiu K_OUTCOME, $0, {reached}
.Lk_solved:
    jal   .Lk_root
    addiu K_LIMB_UP, K_LIMB_UP, -3
    subu  K_NEW_Y, $0, K_SIZE
    addiu K_UPPER, K_LIMB, 8

# Each bone in turn. K_LIMB steps through the joints and the turns, and K_UPPER is where it ends.
.Lk_each_bone:
    k_set_ir K_NEW_X, K_NEW_Y, $0
    mult  K_PX, K_NEW_X
    lw    K_AX, {joints}(K_LIMB)
    k_gte {rotate_ir}
    lw    K_AY, {joints}+4(K_LIMB)
    mflo  K_X
    k_bone K_AX
    mult  K_PY, K_NEW_Y
    k_bone K_AY
    k_fetch K_U, K_W, K_Z
    .irp  part, K_U, K_W, K_Z
    sll   \part, \part, 16
    srav  \part, \part, K_LIMB_UP
    .endr
    mflo  K_T
    addu  K_X, K_X, K_T
    addu  K_RX, K_RX, K_U
    mult  K_PX, K_NEW_Y
    addu  K_RY, K_RY, K_W
    addu  K_RZ, K_RZ, K_Z
    k_three sw, K_RX, K_RY, K_RZ, 20, K_AY
    mflo  K_Y
    subu  K_PX, K_LENGTH, K_PX
    subu  K_NEW_Y, $0, K_NEW_Y
    mult  K_PY, K_NEW_X
    subu  K_PY, $0, K_PY
    subu  K_NEW_X, K_DISTANCE, K_NEW_X
    move  K_Z, $0
    mflo  K_T
    jal   .Lk_normalise
    subu  K_Y, K_Y, K_T
    sh    K_X, {turns}(K_LIMB)
    sh    K_Y, {turns}+2(K_LIMB)
    andi  K_X, K_X, 0xFFFF
    sll   K_Y, K_Y, 16
    subu  K_U, K_X, K_Y
    addiu K_W, $0, 4096
    k_to_control 6, 16
    k_to_control 3, 17
    k_to_control 2, 18
    k_to_control 0, 19
    k_to_control 7, 20
    jal   hmd8_turn_axes
    move  $4, K_AX
    addiu K_LIMB, K_LIMB, 4
    bne   K_LIMB, K_UPPER, .Lk_each_bone
.Lk_return:
    move  K_X, K_OUTCOME
    lw    $31, 0($sp)
    lw    $30, 4($sp)
    k_saved lw
    jr    $31
    addiu $sp, $sp, 40

# Leaves the direction of K_X, K_Y and K_Z in those and in IR.
.Lk_normalise:
    k_magnitude K_X, K_Y, K_Z
    mtc2  K_W, $30
    beqz  K_W, .Lk_zero
    lui   K_SIZE, %hi({chords})
    mfc2  K_UP, $31
    nop
    addiu K_UP, K_UP, -1
    k_mantissas K_UP, K_X, K_Y, K_Z
    k_set_ir K_X, K_Y, K_Z
    nop
    nop
    k_gte {square}
    k_fetch K_T, K_U, K_W
    addu  K_U, K_U, K_T
    addu  K_U, K_U, K_W
    srl   K_T, K_U, 28
    bnez  K_T, 1f
    nop
    sll   K_U, K_U, 2
    .irp  part, K_X, K_Y, K_Z
    sll   \part, \part, 1
    .endr
    addiu K_UP, K_UP, 1
1:  k_inverse_root
    mtc2  K_W, $8
    k_set_ir K_X, K_Y, K_Z
    ori   K_U, $0, 0x8000
    mflo  K_SIZE
    k_gte {gpf}
    k_fetch K_X, K_Y, K_Z
    .irp  part, K_X, K_Y, K_Z
    addu  \part, \part, K_U
    sra   \part, \part, 16
    .endr
.Lk_normalised:
    k_set_ir K_X, K_Y, K_Z
    jr    $31
    nop

# Leaves the square root of K_U in K_SIZE.
.Lk_root:
    mtc2  K_U, $30
    blez  K_U, 1f
    lui   K_SIZE, %hi({chords})
    mfc2  K_UP, $31
    nop
    addiu K_UP, K_UP, -2
    srl   K_UP, K_UP, 1
    sllv  K_U, K_U, K_UP
    sllv  K_U, K_U, K_UP
    k_inverse_root
    addiu K_UP, K_UP, 14
    mflo  K_SIZE
    srlv  K_SIZE, K_SIZE, K_UP
    addiu K_SIZE, K_SIZE, 1
    jr    $31
    srl   K_SIZE, K_SIZE, 1
1:  jr    $31
    move  K_SIZE, $0

# All below is for what is less usual.
.Lk_out_of_reach:
    jal   .Lk_root
    move  K_U, K_UPPER
    move  K_AX, K_SIZE
    jal   .Lk_root
    move  K_U, K_LOWER
    subu  K_U, K_AX, K_SIZE
    bgez  K_U, 1f
    addu  K_W, K_AX, K_SIZE
    subu  K_U, $0, K_U
1:  move  K_AY, K_DISTANCE
    k_limit K_DISTANCE, K_U, K_DISTANCE, K_U
    k_limit K_DISTANCE, K_W, K_W, K_DISTANCE
    sltiu K_T, K_DISTANCE, 1
    addu  K_DISTANCE, K_DISTANCE, K_T
    subu  K_U, K_UPPER, K_LOWER
    div   $0, K_U, K_DISTANCE
    subu  K_T, K_AY, K_DISTANCE
    addiu K_T, K_T, 2
    sltiu K_T, K_T, 5
    addiu K_OUTCOME, K_T, {reached} - 1
    subu  K_AY, $0, K_AX
    mflo  K_NEW_X
    addu  K_NEW_X, K_NEW_X, K_DISTANCE
    sra   K_NEW_X, K_NEW_X, 1
    k_limit K_NEW_X, K_AY, K_NEW_X, K_AY
    k_limit K_NEW_X, K_AX, K_AX, K_NEW_X
    mult  K_NEW_X, K_NEW_X
    mflo  K_U
    b     .Lk_solved
    subu  K_U, K_UPPER, K_U

.Lk_straight:
    lw    K_SX, {joints}(K_LIMB)
    lw    K_SY, {knee}(K_LIMB)
    k_bone K_SX
    k_three lw, K_X, K_Y, K_Z, 0, K_SX
    lw    K_U, 12(K_SX)
    lh    K_W, 16(K_SX)
    k_to_control 2, 8
    k_to_control 3, 9
    k_to_control 4, 10
    k_to_control 6, 11
    k_to_control 7, 12
    lh    K_X, 0(K_SY)
    lh    K_Y, 2(K_SY)
    lh    K_Z, 4(K_SY)
    k_set_ir K_X, K_Y, K_Z
    nop
    nop
    k_gte {illuminate_ir}
    k_gte {cross}
    k_fetch K_X, K_Y, K_Z
    jal   .Lk_normalise
    nop
    bnez  K_SIZE, .Lk_has_normal
    nop
    b     .Lk_return
    nop

.Lk_at_root:
    move  K_X, K_AX
    move  K_Y, K_AY
    move  K_Z, K_AZ
    k_set_ir K_X, K_Y, K_Z
    b     .Lk_has_aim
    nop

.Lk_zero:
    addiu K_X, $0, 4096
    move  K_Y, $0
    move  K_Z, $0
    move  K_UP, $0
    b     .Lk_normalised
    move  K_SIZE, $0
    .size hmd8_bend_limb, . - hmd8_bend_limb

# hmd8_turn_axes(bone) changes no register above $7, so that the limb's loop can call it too.
    .globl hmd8_turn_axes
    .type hmd8_turn_axes, @function
hmd8_turn_axes:
    addiu K_W, $4, 6
1:  lh    K_X, 0($4)
    lh    K_Y, 6($4)
    lh    K_U, 12($4)
    k_set_ir K_X, K_Y, K_U
    addiu $4, $4, 2
    nop
    k_gte {illuminate_ir}
    k_gte {colour_ir}
    k_gte {rotate_ir}
    k_fetch K_X, K_Y, K_U
    sh    K_X, -2($4)
    sh    K_Y, 4($4)
    bne   $4, K_W, 1b
    sh    K_U, 10($4)
    jr    $31
    nop
    .size hmd8_turn_axes, . - hmd8_turn_axes

    .set pop
    .popsection
