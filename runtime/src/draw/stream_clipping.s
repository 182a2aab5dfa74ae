
# The rest of stream_kernel.s: outcodes and deferred faces, and then Gouraud shading. It is in this
# order so that all that flat shading uses lies within the 4 KiB of the instruction cache.

    .set LEFT,    $6        # A2 to N2 hold the frustum while outcodes are given
    .set TOP,     $7
    .set WIDTH,   $8
    .set HEIGHT,  $9
    .set NEAREST, $10
    .set X,       $12       # OTHER, WORD and V hold the vertex, from the frustum's corner
    .set Y,       $11
    .set Z,       $3
    .set SEEN,    $21       # CLUT, PAGE and OFFSET are borrowed, and wait on the stack
    .set NEAR,    $22
    .set DIVISOR, $20
    .set BORROWED, 64

# Gives an outcode to each vertex that the record before STREAM projected. `Frustum::classify` is
# the twin. A1 is still where those slots end.
.Lclassify:
    lw    U, SAVED_JOB($sp)
    lw    A0, -4(STREAM)
    lw    U, {frustum}(U)
    andi  A0, A0, 0x1FC
    addu  A0, A0, SLOTS
    lw    LEFT, {corner}(U)
    lw    TOP, {corner}+4(U)
    lw    WIDTH, {size}(U)
    lw    HEIGHT, {size}+4(U)
    lw    NEAREST, {nearest}(U)
    sw    U, BORROWED+12($sp)
    addiu A1, A1, -4

    # Leaves T set if the vertex at A0 is in the picture.
    .macro test_vertex
    lh    X, 0(A0)
    lh    Y, 2(A0)
    lw    Z, DEPTH(A0)
    subu  X, X, LEFT
    subu  Y, Y, TOP
    sltu  T, X, WIDTH
    sltu  U, Y, HEIGHT
    and   T, T, U
    slt   U, Z, NEAREST
    sltu  T, U, T
    .endm

# Most spans lie wholly in the picture, and so never borrow registers.
1:  test_vertex
    beqz  T, .Lfirst_outside
    nop
    bne   A0, A1, 1b
    addiu A0, A0, 4
.Lclassified:
    lw    WORD, 0(STREAM)
    bltz  SHIFT, .Lshade_vertices
    nop
    b     .Ldispatch
    andi  T, WORD, 2

.Lfirst_outside:
    lw    T, BORROWED+12($sp)
    sw    SEEN, BORROWED($sp)
    sw    NEAR, BORROWED+4($sp)
    sw    DIVISOR, BORROWED+8($sp)
    lw    NEAR, {near}(T)
    lw    DIVISOR, {least_divisor}(T)
    move  SEEN, $0

# U is set if it is too near to be drawn as it is.
.Loutside:
    bnez  U, .Lneeds_cutting
    srl   T, WIDTH, 1
    subu  T, X, T
    addiu T, T, {guard_x}
    sltiu T, T, 2 * {guard_x} + 1
    srl   U, HEIGHT, 1
    subu  U, Y, U
    addiu U, U, {guard_y}
    sltiu U, U, 2 * {guard_y} + 1
    and   T, T, U
    bnez  T, .Lsides
    move  U, $0
.Lneeds_cutting:
    addu  T, X, LEFT
    addiu T, T, 1023
    sltiu T, T, 2046
    addu  U, Y, TOP
    addiu U, U, 1023
    sltiu U, U, 2046
    and   T, T, U
    slt   U, Z, DIVISOR
    sltu  T, U, T
    beqz  T, .Lunprojected
    slt   U, Z, NEAR
    sll   U, U, 4
    ori   U, U, {cut}

# U is the outcode so far, in its low half.
.Lsides:
    srl   T, X, 31
    or    U, U, T
    slt   T, X, WIDTH
    sll   T, T, 1
    or    U, U, T
    srl   T, Y, 31
    sll   T, T, 2
    or    U, U, T
    slt   T, Y, HEIGHT
    sll   T, T, 3
    or    U, U, T
    xori  U, U, 10
    sh    U, DEPTH+2(A0)
    beq   A0, A1, 3f
    or    SEEN, SEEN, U
2:  addiu A0, A0, 4
    test_vertex
    beqz  T, .Loutside
    nop
    bne   A0, A1, 2b
    nop

3:  lw    A0, SAVED_JOB($sp)
    srl   T, SEEN, 14
    andi  T, T, 2
    lw    U, {outcodes}(A0)
    or    EXCESS, EXCESS, T
    sll   SEEN, SEEN, 16
    or    U, U, SEEN
    sw    U, {outcodes}(A0)
    lw    SEEN, BORROWED($sp)
    lw    NEAR, BORROWED+4($sp)
    lw    DIVISOR, BORROWED+8($sp)
    b     .Lclassified
    nop

# Puts the vertex's place in view space in its slot. Its index follows from the slot's.
.Lunprojected:
    lw    U, -4(STREAM)
    subu  T, A0, SLOTS
    sw    X, BORROWED+16($sp)
    andi  X, U, 0x1FC
    subu  T, T, X
    srl   U, U, 16
    sll   U, U, 2
    addu  T, T, U
    addu  U, T, XY
    lw    X, SAVED_Z($sp)
    lwc2  $0, 0(U)
    srl   T, T, 1
    addu  T, T, X
    lh    T, 0(T)
    slt   U, Z, NEAR
    mtc2  T, $1
    sll   U, U, 4
    ori   U, U, {cut} | {unprojected}
    gte   {transform}
    lw    X, BORROWED+16($sp)
    slt   Z, Z, DIVISOR
    mfc2  T, $11
    beqz  Z, 4f
    mfc2  Z, $9
    mfc2  Y, $10
    srl   X, WIDTH, 1
    addu  X, X, Z
    addu  X, X, Z
    sh    Z, 0(A0)
    sh    Y, 2(A0)
    srl   Z, HEIGHT, 1
    addu  Z, Z, Y
    addu  Y, Z, Y
    b     .Lsides
    sh    T, DEPTH(A0)
4:  sh    T, DEPTH(A0)
    mfc2  T, $10
    sh    Z, 0(A0)
    b     .Lsides
    sh    T, 2(A0)

# Culls the face at STREAM, passes it on to be drawn, or defers it. T is bit 0 of WORD. A triangle's
# third corner stands in for a fourth.
.Ltest_face:
    addu  A0, N0, SLOTS
    addu  A1, N1, SLOTS
    addu  A2, N2, SLOTS
    bnez  T, 5f
    move  A3, A2
    srl   A3, WORD, 23
    andi  A3, A3, 0x1FC
    addu  A3, A3, SLOTS
5:  lw    U, DEPTH(A0)
    lw    V, DEPTH(A1)
    lw    OTHER, DEPTH(A2)
    lw    T, DEPTH(A3)
    or    N0, U, V
    or    N0, N0, OTHER
    or    N0, N0, T
    and   N1, U, V
    and   N1, N1, OTHER
    and   N1, N1, T
    srl   N1, N1, 16
    andi  N1, N1, {outside}
    bnez  N1, .Lskip_face
    addiu N2, LIMIT, -{deferred_bytes}
    bltz  N0, .Ldefer
    subu  N0, A0, SLOTS
    subu  N1, A1, SLOTS
    subu  N2, A2, SLOTS
    b     .Lface_passed
    andi  T, WORD, 1

.Ldefer:
    sltu  N0, PACKET, N2
    beqz  N0, .Lno_room_to_defer
    andi  N1, WORD, 1
    move  LIMIT, N2
    sw    U, {slack}+{depth}(LIMIT)
    sw    V, {slack}+{depth}+4(LIMIT)
    sw    OTHER, {slack}+{depth}+8(LIMIT)
    sw    T, {slack}+{depth}+12(LIMIT)
    lw    V, 12(STREAM)
    lui   T, 0x0800
    or    OTHER, COMMAND, T
    sll   N1, N1, 27
    xor   OTHER, OTHER, N1
    mtc2  OTHER, $6
    mtc2  V, $0
    sll   T, V, 8
    mtc2  T, $1
    sw    CLUT, {slack}+{surface}+4(LIMIT)
    sw    PAGE, {slack}+{surface}+8(LIMIT)
    gte   {ncs}
    lw    N0, 4(STREAM)
    lw    N1, 8(STREAM)
    lw    T, 0(A0)
    lw    U, 0(A1)
    sw    N0, {slack}+{uv}(LIMIT)
    sw    N1, {slack}+{uv}+4(LIMIT)
    lw    N0, 0(A2)
    lw    N1, 0(A3)
    sw    T, {slack}+{screen}(LIMIT)
    sw    U, {slack}+{screen}+4(LIMIT)
    sw    N0, {slack}+{screen}+8(LIMIT)
    beqz  LIT, 6f
    sw    N1, {slack}+{screen}+12(LIMIT)
    mfc2  OTHER, $22
    bltz  LIT, .Ldefer_colours
    nop
6:  sw    OTHER, {slack}+{surface}(LIMIT)
.Lskip_face:
    lw    WORD, 16(STREAM)
    addiu STREAM, STREAM, 16
    andi  T, WORD, 2
    bnez  T, .Ldispatch
    andi  N0, WORD, 0x1FC
    srl   N1, WORD, 7
    andi  N1, N1, 0x1FC
    srl   N2, WORD, 14
    andi  N2, N2, 0x1FC
    b     .Ltest_face
    andi  T, WORD, 1

.Lno_room_to_defer:
    lw    WORD, 16(STREAM)
    addiu STREAM, STREAM, 16
    addiu V, $0, 2
    b     .Ldrop
    subu  V, V, N1

.Ldefer_colours:
    .irp  corner, A0, A1, A2, A3
    addu  \corner, \corner, LIT
    lw    \corner, 0(\corner)
    .endr
    srl   V, V, 16
    sw    V, {slack}+{creases}(LIMIT)
    sw    A0, {slack}+{colour}(LIMIT)
    sw    A1, {slack}+{colour}+4(LIMIT)
    sw    A2, {slack}+{colour}+8(LIMIT)
    sw    A3, {slack}+{colour}+12(LIMIT)
    lui   T, 0x1000
    b     6b
    or    OTHER, OTHER, T

.Lsmooth_first:
    draw_smooth 3, 0
.Lsmooth_second:
    draw_smooth 3, 1
.Lsmooth_quad:
    draw_smooth 4, 0

# Shades the vertices that the record before STREAM projected, by their own range's lights.
.Lshade_vertices:
    lw    A0, SAVED_MATRIX($sp)
    lw    N0, -4(STREAM)
    lw    N1, SAVED_JOB($sp)
    lw    OTHER, SAVED_SHADING($sp)
    load_light
    lw    A2, {normals}(N1)
    srl   T, N0, 16
    sll   T, T, 2
    andi  A0, N0, 0x1FC
    addu  A0, A0, SLOTS
    addu  A0, A0, OTHER
    srl   A1, N0, 7
    andi  A1, A1, 0x1FC
    addu  A2, A2, T
    lw    V, 0(A2)
    addu  A1, A1, A0
    mtc2  $0, $6
    mtc2  V, $0
    sll   V, V, 8
    mtc2  V, $1
    nop
1:  addiu A0, A0, 4
    gte   {ncs}
    beq   A0, A1, 2f
    addiu A2, A2, 4
    lw    V, 0(A2)
    nop
    sll   T, V, 8
    mtc2  V, $0
    mtc2  T, $1
    b     1b
    swc2  $22, -4(A0)
2:  swc2  $22, -4(A0)
    lw    A0, SAVED_LIGHT($sp)
    nop
    load_light
    b     .Ldispatch
    andi  T, WORD, 2

# Points XY and A3 at the morphed copy if it holds the vertices that WORD projects, and otherwise
# at the model's own.
.Lchoose_vertices:
    lw    A1, SAVED_MATRIX($sp)
    lw    A3, SAVED_JOB($sp)
    lw    U, {window}+4(A1)
    srl   V, WORD, 9
    andi  V, V, 0x7F
    beqz  U, 1f
    addiu A3, A3, {xy}
    lw    T, {window}(A1)
    addu  V, V, A0
    addu  U, U, T
    sltu  T, A0, T
    sltu  U, U, V
    or    T, T, U
    bnez  T, 1f
    nop
    addiu A3, A3, {morphed}-{xy}
1:  lw    XY, 0(A3)
    lw    A3, 4(A3)
    nop
    b     .Lvertices_chosen
    sw    A3, SAVED_Z($sp)
    .size hmd8_draw_stream, . - hmd8_draw_stream

    .set pop
    .popsection
