# hmd8_locate(view, camera, placement, bounds). It follows `View::locate_portably` step by step,
# and stream_kernel.s lists the scheduling rules.

    .pushsection .text.hmd8_locate, "ax", @progbits
    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set V_T,      $1
    .set V_U,      $2       # also the result
    .set V_W,      $3
    .set V_VIEW,   $4
    .set V_CAMERA, $5
    .set V_A,      $6       # the placement and the bounds, and then temporaries
    .set V_B,      $7
    .set V_X,      $8       # the position, and then the origin in view space
    .set V_Y,      $9
    .set V_Z,      $10
    .set V_CX,     $11      # the centre of the bounds
    .set V_CY,     $12
    .set V_CZ,     $13
    .set V_RADIUS, $14
    .set V_FINEST, $15
    .set V_SCALE,  $24      # its mantissa
    .set V_UNIT,   $25

    .macro v_gte command
    .word 0x4A000000 | \command
    .endm

    # The assembler lacks ctc2 and cfc2, so these take a CPU register by number.
    .macro v_to_control cpu, control
    .word 0x48C00000 | (\cpu << 16) | (\control << 11)
    .endm

    .macro v_from_control cpu, control
    .word 0x48400000 | (\cpu << 16) | (\control << 11)
    .endm

    .macro v_load_matrix control, at, from
    lw    $8, \at(\from)
    lw    $9, \at+4(\from)
    lw    $10, \at+8(\from)
    lw    $11, \at+12(\from)
    lw    $12, \at+16(\from)
    v_to_control 8, \control
    v_to_control 9, (\control + 1)
    v_to_control 10, (\control + 2)
    v_to_control 11, (\control + 3)
    v_to_control 12, (\control + 4)
    .endm

    .macro v_set_ir x, y, z
    mtc2  \x, $9
    mtc2  \y, $10
    mtc2  \z, $11
    .endm

    .macro v_fetch x, y, z
    mfc2  \x, $25
    mfc2  \y, $26
    mfc2  \z, $27
    .endm

    # Ors `value` plus `bias` into V_U. Where all are in range, its high bits stay clear.
    .macro v_gather value, bias
    addu  V_T, \value, \bias
    or    V_U, V_U, V_T
    .endm

    .macro v_absolute value
    sra   V_T, \value, 31
    xor   \value, \value, V_T
    subu  \value, \value, V_T
    .endm

    # `value` times a Q12 `factor`.
    .macro v_times factor, value
    mult  \factor, \value
    mflo  \value
    mfhi  V_T
    srl   \value, \value, 12
    sll   V_T, V_T, 20
    or    \value, \value, V_T
    .endm

    # Starts multiplying the radius by the slant of the plane through `edge` pixels. V_X is the focal length.
    .macro v_slanted_radius edge
    sltu  V_T, \edge, V_X
    beqz  V_T, 8f
    srl   V_T, V_X, 1
    srl   V_T, \edge, 1
    move  \edge, V_X
8:  addu  V_T, V_T, \edge
    mult  V_T, V_RADIUS
    .endm

    # Leaves in V_W how far `offset` is past the plane through `edge` pixels.
    .macro v_past offset, edge
    mult  \edge, V_CZ
    mflo  V_W
    subu  V_W, \offset, V_W
    .endm

    .macro v_pair low, high
    andi  \low, \low, 0xFFFF
    sll   \high, \high, 16
    or    \low, \low, \high
    .endm

    .balign 4
    .globl hmd8_locate
    .type hmd8_locate, @function
hmd8_locate:
    v_load_matrix 8, {rotation}, V_A
    v_load_matrix 0, {camera_rotation}, V_CAMERA
    lw    V_SCALE, {scale}(V_A)
    lw    V_FINEST, {unit_shift}(V_VIEW)
    lw    V_CX, 0(V_B)
    lw    V_CY, 4(V_B)
    lw    V_CZ, 8(V_B)
    lw    V_RADIUS, 12(V_B)
    xori  V_T, V_SCALE, 4096
    bnez  V_T, .Lv_split_scale
.Lv_scaled:
    addiu V_W, $0, 0x4000
    srl   V_U, V_RADIUS, 2
    v_gather V_CX, V_W
    v_gather V_CY, V_W
    v_gather V_CZ, V_W
    subu  V_CZ, $0, V_CZ
    v_set_ir V_CX, V_CY, V_CZ
    mtc2  V_SCALE, $8
    addiu V_RADIUS, V_RADIUS, 4
    mult  V_SCALE, V_RADIUS
    v_gte {illuminate_ir}
    lw    V_X, {position}(V_A)
    lw    V_Y, {position}+4(V_A)
    v_gte {rotate_ir}
    lw    V_Z, {position}+8(V_A)
    lw    V_A, {camera_translation}(V_CAMERA)
    v_gte {gpf}
    lw    V_B, {camera_translation}+4(V_CAMERA)
    lw    V_UNIT, {camera_translation}+8(V_CAMERA)
    srl   V_U, V_U, 15
    sltiu V_T, V_FINEST, 28
    sltu  V_T, V_U, V_T
    beqz  V_T, .Lv_declined
    lui   V_W, 0x1000
    v_fetch V_CX, V_CY, V_CZ
    mflo  V_RADIUS

# The origin. The GTE multiplies 16 bits at a time.
    sra   V_T, V_X, 15
    mtc2  V_T, $9
    sra   V_T, V_Y, 15
    mtc2  V_T, $10
    sra   V_T, V_Z, 15
    mtc2  V_T, $11
    v_gather V_X, V_W
    v_gte {rotate_ir_wide}
    v_gather V_Y, V_W
    v_gather V_Z, V_W
    v_gather V_A, V_W
    v_gather V_B, V_W
    v_gather V_UNIT, V_W
    srl   V_U, V_U, 29
    bnez  V_U, .Lv_declined
    andi  V_X, V_X, 0x7FFF
    andi  V_Y, V_Y, 0x7FFF
    andi  V_Z, V_Z, 0x7FFF
    v_fetch V_T, V_U, V_W
    v_set_ir V_X, V_Y, V_Z
    sll   V_T, V_T, 3
    addu  V_A, V_A, V_T
    v_gte {rotate_ir}
    sll   V_U, V_U, 3
    addu  V_B, V_B, V_U
    sll   V_W, V_W, 3
    addu  V_UNIT, V_UNIT, V_W
    lh    V_W, {stretch}(V_CAMERA)
    srav  V_CX, V_CX, V_FINEST
    srav  V_CY, V_CY, V_FINEST
    srav  V_CZ, V_CZ, V_FINEST
    srav  V_RADIUS, V_RADIUS, V_FINEST
    v_fetch V_X, V_Y, V_Z
    addu  V_X, V_X, V_A
    addu  V_Y, V_Y, V_B
    addu  V_Z, V_Z, V_UNIT
    xori  V_T, V_W, 4096
    bnez  V_T, .Lv_stretch
    move  V_B, V_SCALE

# The unit. V_B is the gain, and the centre is halved.
.Lv_stretched:
    sra   V_T, V_X, 1
    sra   V_CX, V_CX, 1
    addu  V_CX, V_CX, V_T
    sra   V_T, V_Y, 1
    sra   V_CY, V_CY, 1
    addu  V_CY, V_CY, V_T
    sra   V_T, V_Z, 1
    sra   V_CZ, V_CZ, 1
    addu  V_CZ, V_CZ, V_T
    sll   V_A, V_CZ, 1
    sw    V_A, {distance}(V_VIEW)
    v_absolute V_CX
    v_absolute V_CY
    bgez  V_CZ, 1f
    move  V_A, V_CZ
    subu  V_A, $0, V_CZ
1:  sltu  V_T, V_A, V_CX
    beqz  V_T, 1f
    slti  V_U, V_B, 9217
    move  V_A, V_CX
1:  sltu  V_T, V_A, V_CY
    beqz  V_T, 1f
    slti  V_B, V_B, 4609
    move  V_A, V_CY
1:  srl   V_T, V_RADIUS, 1
    addu  V_A, V_A, V_T
    addu  V_B, V_B, V_U
    addu  V_B, V_B, V_FINEST
    addiu V_U, $0, 11
    subu  V_U, V_U, V_B
    bgez  V_U, 1f
    srlv  V_T, V_A, V_U
    move  V_U, $0
    move  V_T, V_A
1:  sltiu V_B, V_T, {view_limit} + 1
    bnez  V_B, 1f
    srl   V_T, V_T, 1
    b     1b
    addiu V_U, V_U, 1
1:  addiu V_UNIT, V_U, 1
    srlv  V_CX, V_CX, V_U
    srlv  V_CY, V_CY, V_U
    srav  V_CZ, V_CZ, V_U
    srav  V_X, V_X, V_UNIT
    srav  V_Y, V_Y, V_UNIT
    srav  V_Z, V_Z, V_UNIT
    v_to_control 8, 5
    v_to_control 9, 6
    v_to_control 10, 7

# The picture. V_X is the focal length, V_Y and V_Z its size, and V_A and V_B its centre.
    lhu   V_X, {focal}(V_CAMERA)
    lhu   V_Y, {width}(V_CAMERA)
    lhu   V_Z, {height}(V_CAMERA)
    lh    V_A, {centre_x}(V_CAMERA)
    lh    V_B, {centre_y}(V_CAMERA)
    mult  V_X, V_CX
    addiu V_W, $0, 512
    srl   V_U, V_X, 1
    or    V_U, V_U, V_Y
    or    V_U, V_U, V_Z
    v_gather V_A, V_W
    v_gather V_B, V_W
    sltiu V_U, V_U, 1024
    beqz  V_U, .Lv_declined
    mflo  V_CX
    beqz  V_X, .Lv_declined
    sll   V_A, V_A, 16
    mult  V_X, V_CY
    sll   V_B, V_B, 16
    ori   V_A, V_A, 0x8000
    ori   V_B, V_B, 0x8000
    v_to_control 6, 24
    v_to_control 7, 25
    v_to_control 8, 26
    lw    V_A, {camera_near}(V_CAMERA)
    lw    V_B, {camera_far}(V_CAMERA)
    srav  V_RADIUS, V_RADIUS, V_UNIT
    addiu V_RADIUS, V_RADIUS, 2
    srav  V_A, V_A, V_UNIT
    addiu V_T, V_A, -1
    sltiu V_T, V_T, 0x7FFF
    beqz  V_T, .Lv_clamp_near
    mflo  V_CY
.Lv_near_clamped:
    sw    V_CZ, {depth}(V_VIEW)
    sw    V_RADIUS, {radius}(V_VIEW)
    sw    V_UNIT, {unit}(V_VIEW)
    sw    V_A, {near}(V_VIEW)
    addu  V_FINEST, V_FINEST, V_UNIT

# The sight, in V_U.
    srav  V_B, V_B, V_UNIT
    addu  V_T, V_CZ, V_RADIUS
    slt   V_T, V_T, V_A
    subu  V_UNIT, V_CZ, V_RADIUS
    slt   V_B, V_B, V_UNIT
    or    V_T, V_T, V_B
    bnez  V_T, .Lv_seen
    addiu V_U, $0, {outside}
    srl   V_Y, V_Y, 1
    addiu V_Y, V_Y, 1
    v_past V_CX, V_Y
    bgtz  V_W, .Lv_beside
    srl   V_Z, V_Z, 1
.Lv_not_beside:
    addiu V_Z, V_Z, 1
    v_past V_CY, V_Z
    bgtz  V_W, .Lv_above_or_below
    slt   V_A, V_A, V_UNIT
.Lv_in_picture:
    srl   V_T, V_X, 1
    addiu V_T, V_T, 1
    slt   V_T, V_T, V_UNIT
    and   V_A, V_A, V_T
    addiu V_Y, $0, {guard_x}
    v_slanted_radius V_Y
    sll   V_W, V_CZ, 9
    subu  V_W, V_W, V_CZ
    subu  V_W, V_W, V_CX
    mflo  V_T
    slt   V_T, V_T, V_W
    and   V_A, V_A, V_T
    addiu V_Y, $0, {guard_y}
    v_slanted_radius V_Y
    sll   V_W, V_CZ, 8
    subu  V_W, V_W, V_CZ
    subu  V_W, V_W, V_CY
    mflo  V_T
    slt   V_T, V_T, V_W
    and   V_A, V_A, V_T
    addiu V_U, V_A, {near_sight}
.Lv_seen:
    lbu   V_T, {will_draw}(V_VIEW)
    v_from_control 8, 8
    beqz  V_T, .Lv_return

# The matrix. Its columns go to $8 to $10, $11 to $13, and $14, $6 and $7.
    v_from_control 9, 9
    v_from_control 10, 10
    v_from_control 11, 11
    v_from_control 12, 12
    andi  V_T, $8, 0xFFFF
    andi  V_A, $9, 0xFFFF
    xor   $9, $9, V_A
    or    V_T, V_T, $9
    mtc2  V_T, $0
    mtc2  $11, $1
    srl   $8, $8, 16
    sll   V_T, $10, 16
    v_gte {rotate}
    or    $8, $8, V_T
    srl   $11, $11, 16
    srl   $10, $10, 16
    sll   $10, $10, 16
    or    V_A, V_A, $10
    mtc2  $8, $2
    mtc2  $11, $3
    mtc2  V_A, $4
    mtc2  $12, $5
    v_fetch $8, $9, $10
    v_gte {rotate_v2}
    lh    V_W, {stretch}(V_CAMERA)
    v_fetch $14, $6, $7
    v_gte {rotate_v1}
    subu  $14, $0, $14
    subu  $6, $0, $6
    subu  $7, $0, $7
    v_fetch $11, $12, $13
    v_set_ir $11, $12, $13
    v_to_control 8, 0
    v_to_control 9, 2
    v_to_control 10, 4
    andi  V_T, $14, 0xFFFF
    sll   V_UNIT, $6, 16
    v_gte {cross}
    or    V_T, V_T, V_UNIT
    mfc2  V_UNIT, $25
    v_to_control 1, 0
    v_to_control 7, 1
    xori  V_T, V_W, 4096
    addiu V_UNIT, $0, 1
    v_gte {rotate_ir_wide}
    bnez  V_T, .Lv_stretch_columns
    addiu V_FINEST, V_FINEST, -1
.Lv_columns_stretched:
    sltiu V_T, V_FINEST, 30
    beqz  V_T, .Lv_declined
    mfc2  V_W, $25
    sllv  V_UNIT, V_UNIT, V_FINEST
    bgtz  V_W, .Lv_mirrored
    addiu V_FINEST, V_FINEST, 1
    mtc2  V_SCALE, $8

    .macro v_round value
    addu  \value, \value, V_UNIT
    srav  \value, \value, V_FINEST
    .endm

    v_set_ir $8, $9, $10
    nop
    nop
    v_gte {gpf}
    v_fetch $8, $9, $10
    v_set_ir $11, $12, $13
    v_round $8
    v_gte {gpf}
    v_round $9
    v_round $10
    v_fetch $11, $12, $13
    v_set_ir $14, $6, $7
    v_round $11
    v_gte {gpf}
    v_round $12
    v_round $13
    v_fetch $14, $6, $7
    v_round $14
    v_round $6
    v_round $7
    v_pair $8, $11
    v_pair $14, $9
    v_pair $12, $6
    v_pair $10, $13
    v_to_control 8, 0
    v_to_control 14, 1
    v_to_control 12, 2
    v_to_control 10, 3
    v_to_control 7, 4
.Lv_return:
    jr    $31
    nop

# All below is for what is less usual.
.Lv_mirrored:
    jr    $31
    addiu V_U, $0, {mirrored}
.Lv_declined:
    nop
    jr    $31
    addiu V_U, $0, {declined}

.Lv_beside:
    v_slanted_radius V_Y
    mflo  V_T
    slt   V_T, V_T, V_W
    beqz  V_T, .Lv_not_beside
    nop
    b     .Lv_seen
    nop
.Lv_above_or_below:
    v_slanted_radius V_Z
    mflo  V_T
    slt   V_T, V_T, V_W
    beqz  V_T, .Lv_in_picture
    nop
    b     .Lv_seen
    nop

.Lv_split_scale:
    blez  V_SCALE, .Lv_declined
    mtc2  V_SCALE, $30
    nop
    nop
    mfc2  V_T, $31
    addiu V_FINEST, V_FINEST, -19
    addu  V_FINEST, V_FINEST, V_T
    sllv  V_SCALE, V_SCALE, V_T
    b     .Lv_scaled
    srl   V_SCALE, V_SCALE, 19

.Lv_clamp_near:
    blez  V_A, .Lv_near_clamped
    addiu V_A, $0, 1
    b     .Lv_near_clamped
    addiu V_A, $0, 0x7FFF

.Lv_stretch:
    sltiu V_T, V_W, 8193
    beqz  V_T, .Lv_declined
    slti  V_U, V_W, 4096
    v_times V_W, V_X
    v_times V_W, V_CX
    bnez  V_U, .Lv_stretched
    nop
    v_times V_W, V_RADIUS
    v_times V_W, V_B
    b     .Lv_stretched
    nop

.Lv_stretch_columns:
    v_times V_W, $8
    v_times V_W, $11
    v_times V_W, $14
    b     .Lv_columns_stretched
    nop
    .size hmd8_locate, . - hmd8_locate

    .set pop
    .popsection
