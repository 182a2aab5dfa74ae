# Runs one section of the face stream. stream_kernel.rs has the arguments, and stream_clipping.s
# the rest of this function. These rules shape the schedule:
#  - A load from RAM takes 6 to 8 cycles, but the next five instructions run under it as long as
#    they neither load nor use its result. So does any work under a GTE command.
#  - A loaded value may not be used by the next instruction.
#  - Two instructions separate a GTE write from the command, and NCLIP from the read of MAC0.
#  - No GTE command sits in a delay slot.

    .pushsection .text.hmd8_draw_stream, "ax", @progbits
    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set T,        $1       # temporaries
    .set U,        $2
    .set V,        $3
    .set A0,       $4       # this face's slot addresses, then temporaries
    .set A1,       $5
    .set A2,       $6
    .set A3,       $7
    .set N0,       $8       # the next face's slot offsets
    .set N1,       $9
    .set N2,       $10
    .set WORD,     $11      # the record at STREAM
    .set OTHER,    $12      # not 0 if that is not another face of this loop's kind
    .set STREAM,   $13
    .set SLOTS,    $14
    .set PACKET,   $15
    .set LIMIT,    $16
    .set TABLE,    $17
    .set TABLE_LEN, $18
    .set SHIFT,    $19      # below 0 for Gouraud shading; a shift ignores the upper bits
    .set OFFSET,   $20
    .set CLUT,     $21      # the current material's four fields
    .set PAGE,     $22
    .set COMMAND,  $23
    .set LIT,      $24      # 0 unlit, 1 flat, or below 0 the way from a slot to its colour
    .set EXCESS,   $25      # see `Job::excess`; bit 1 is set once faces must have their outcodes tested
    .set MATRICES, $30
    .set XY,       $31

    .set DEPTH, 512         # from a slot's screen word to its depth
    .set SAVED_JOB, 40
    .set SAVED_Z, 44
    .set SAVED_SHADING, 48  # what LIT is for a material that is lit
    .set SAVED_MATRIX, 52   # the matrices that the last two such commands named
    .set SAVED_LIGHT, 56

    .macro gte command
    .word 0x4A000000 | \command
    .endm

    # The assembler lacks ctc2, so this one takes a CPU register by number.
    .macro to_control cpu, control
    .word 0x48C00000 | (\cpu << 16) | (\control << 11)
    .endm

    .macro each_saved instruction
    \instruction $16, 0($sp)
    \instruction $17, 4($sp)
    \instruction $18, 8($sp)
    \instruction $19, 12($sp)
    \instruction $20, 16($sp)
    \instruction $21, 20($sp)
    \instruction $22, 24($sp)
    \instruction $23, 28($sp)
    \instruction $30, 36($sp)
    .endm

    .macro store_projected
    swc2  $12, -12(A0)
    swc2  $13, -8(A0)
    swc2  $14, -4(A0)
    swc2  $17, DEPTH-12(A0)
    swc2  $18, DEPTH-8(A0)
    swc2  $19, DEPTH-4(A0)
    .endm

    # Makes U, the slot before the offset, a slot of the table. Out of line: it is rare.
    .macro clamp_slot back
    bltz  U, \back
    move  U, $0
    b     \back
    addiu U, TABLE_LEN, -1
    .endm

    # Writes the triangle in the GTE's screen queue, whose depths are at A0, A1 and A2. Its texel
    # coordinates are the face's first three, or with `second` its last three.
    .macro draw_triangle name, second
    lwc2  $17, DEPTH(A0)
    lwc2  $18, DEPTH(A1)
    lwc2  $19, DEPTH(A2)
    sltu  T, PACKET, LIMIT
    beqz  T, .Ldrop_one
    addiu EXCESS, EXCESS, 12
    bltz  LIT, .Lsmooth_\name
    swc2  $12, 8(PACKET)
    lw    A0, -12(STREAM)
    gte   {avsz3}
    lw    A1, -8(STREAM)
    swc2  $13, 16(PACKET)
    swc2  $14, 24(PACKET)
    mfc2  U, $24
    beqz  LIT, .L\name\()_unlit
    sw    COMMAND, 4(PACKET)
    lw    V, -4(STREAM)
    srav  U, U, SHIFT
    addu  U, U, OFFSET
    sltu  T, U, TABLE_LEN
    srl   A2, A0, 16
    mtc2  V, $0
    sll   V, V, 8
    mtc2  V, $1
    beqz  T, .L\name\()_clamp_lit
    andi  A3, A1, 0xFFFF
.L\name\()_lit:
    gte   {ncs}
    link_triangle \second
    swc2  $22, 4-32(PACKET)
    beqz  OTHER, .Ltriangle
    addu  A0, N0, SLOTS
    b     .Ldispatch
    andi  T, WORD, 2
.L\name\()_clamp_lit:
    clamp_slot .L\name\()_lit
.L\name\()_clamp_unlit:
    clamp_slot .L\name\()_linked
.L\name\()_unlit:
    srav  U, U, SHIFT
    addu  U, U, OFFSET
    sltu  T, U, TABLE_LEN
    srl   A2, A0, 16
    beqz  T, .L\name\()_clamp_unlit
    andi  A3, A1, 0xFFFF
.L\name\()_linked:
    link_triangle \second
    beqz  OTHER, .Ltriangle
    addu  A0, N0, SLOTS
    b     .Ldispatch
    andi  T, WORD, 2
    .endm

    # Links the packet into slot U and gives it its texel coordinates. A0 and A1 hold the face's
    # two words of those, A2 the second corner's and A3 the third's.
    .macro link_triangle second
    sll   U, U, 2
    addu  U, U, TABLE
    lw    T, 0(U)
    .if \second
    addu  A0, A2, CLUT
    addu  A2, A3, PAGE
    srl   A3, A1, 16
    .else
    andi  A0, A0, 0xFFFF
    addu  A0, A0, CLUT
    addu  A2, A2, PAGE
    .endif
    addu  A3, A3, CLUT
    sw    A0, 12(PACKET)
    sw    A2, 20(PACKET)
    sw    A3, 28(PACKET)
    sw    PACKET, 0(U)
    lui   V, 0x0700
    or    T, T, V
    sw    T, 0(PACKET)
    addiu PACKET, PACKET, 32
    .endm

    .macro link_quad
    sll   U, U, 2
    addu  U, U, TABLE
    lw    T, 0(U)
    addu  A0, A0, CLUT
    addu  A2, A2, PAGE
    sw    A0, 12(PACKET)
    sw    A2, 20(PACKET)
    srl   A3, A1, 16
    andi  A1, A1, 0xFFFF
    addu  A1, A1, CLUT
    addu  A3, A3, CLUT
    sw    A1, 28(PACKET)
    sw    A3, 36(PACKET)
    sw    PACKET, 0(U)
    lui   V, 0x0900
    or    T, T, V
    sw    T, 0(PACKET)
    .endm

    # Gives a corner the face's own shade, in V, if its crease bit is set in T.
    .macro crease colour, bit
    andi  U, T, 1 << \bit
    beqz  U, 1f
    nop
    move  \colour, V
1:
    .endm

    # Writes a Gouraud-shaded face whose first screen word is stored, and whose others are in the
    # GTE's screen queue. `skip` is 1 for a quad's second half.
    .macro draw_smooth corners, skip
    .if \corners == 4
    swc2  $12, 20(PACKET)
    swc2  $13, 32(PACKET)
    swc2  $14, 44(PACKET)
    gte   {avsz4}
    addu  A3, A3, LIT
    .else
    swc2  $13, 20(PACKET)
    swc2  $14, 32(PACKET)
    gte   {avsz3}
    .endif
    addu  A0, A0, LIT
    addu  A1, A1, LIT
    addu  A2, A2, LIT
    lw    V, -4(STREAM)
    lw    A0, 0(A0)
    lw    A1, 0(A1)
    .if \corners == 4
    lw    A3, 0(A3)
    .endif
    lw    A2, 0(A2)
    srl   T, V, 16 + \skip
    andi  T, T, (1 << \corners) - 1
    beqz  T, 2f
    mtc2  V, $0
    sll   V, V, 8
    mtc2  V, $1
    mtc2  $0, $6
    nop
    nop
    gte   {ncs}
    mfc2  V, $22
    crease A0, 0
    crease A1, 1
    crease A2, 2
    .if \corners == 4
    crease A3, 3
    .endif
2:  mfc2  U, $24
    lw    V, -12(STREAM)
    srl   T, COMMAND, 24
    ori   T, T, 0x10
    sll   T, T, 24
    or    A0, A0, T
    sw    A0, 4(PACKET)
    lw    A0, -8(STREAM)
    sw    A1, 16(PACKET)
    sw    A2, 28(PACKET)
    .if \corners == 4
    sw    A3, 40(PACKET)
    .endif
    srav  U, U, SHIFT
    addu  U, U, OFFSET
    sltu  T, U, TABLE_LEN
    bnez  T, 3f
    srl   A1, V, 16
    clamp_slot 3f
3:  sll   U, U, 2
    addu  U, U, TABLE
    lw    T, 0(U)
    andi  A2, A0, 0xFFFF
    srl   A3, A0, 16
    .if \skip
    addu  A0, A1, CLUT
    addu  A1, A2, PAGE
    addu  A2, A3, CLUT
    .else
    andi  A0, V, 0xFFFF
    addu  A0, A0, CLUT
    addu  A1, A1, PAGE
    addu  A2, A2, CLUT
    .endif
    sw    A0, 12(PACKET)
    sw    A1, 24(PACKET)
    sw    A2, 36(PACKET)
    .if \corners == 4
    addu  A3, A3, CLUT
    sw    A3, 48(PACKET)
    .endif
    sw    PACKET, 0(U)
    lui   V, (3 * \corners) << 8
    or    T, T, V
    sw    T, 0(PACKET)
    addiu EXCESS, EXCESS, 4 * \corners - 4
    addiu PACKET, PACKET, 4 + 12 * \corners
    .if \corners == 4
    beqz  OTHER, .Lquad
    .else
    beqz  OTHER, .Ltriangle
    .endif
    addu  A0, N0, SLOTS
    b     .Ldispatch
    andi  T, WORD, 2
    .endm

    # Loads the light matrix of the range at A0.
    .macro load_light
    lw    T, 32(A0)
    lw    U, 36(A0)
    lw    V, 40(A0)
    lw    A1, 44(A0)
    lw    A2, 48(A0)
    to_control 1, 8
    to_control 2, 9
    to_control 3, 10
    to_control 5, 11
    to_control 6, 12
    .endm

    .macro use_triangle_command
    lui   T, 0x0800
    or    COMMAND, COMMAND, T
    xor   COMMAND, COMMAND, T
    mtc2  COMMAND, $6
    .endm

    .balign 4
    .globl hmd8_draw_stream
    .type hmd8_draw_stream, @function
hmd8_draw_stream:
    addiu $sp, $sp, -88
    lw    STREAM, {stream}(A0)
    sw    $31, 32($sp)
    each_saved sw
    sw    A0, SAVED_JOB($sp)
    lw    SLOTS, {slots}(A0)
    lw    XY, {xy}(A0)
    lw    T, {z}(A0)
    lw    MATRICES, {matrices}(A0)
    lw    TABLE, {table}(A0)
    lw    TABLE_LEN, {table_slots}(A0)
    lw    SHIFT, {slot_shift}(A0)
    lw    OFFSET, {slot_offset}(A0)
    lw    PACKET, {packet}(A0)
    lw    WORD, 0(STREAM)
    lw    LIMIT, {packet_limit}(A0)
    lw    U, {shading}(A0)
    sw    T, SAVED_Z($sp)
    sw    U, SAVED_SHADING($sp)
    sw    MATRICES, SAVED_LIGHT($sp)
    lw    EXCESS, {excess}(A0)
    andi  T, WORD, 2

# T is bit 1 of WORD.
.Ldispatch:
    beqz  T, .Lfaces
    andi  T, WORD, 1
    bnez  T, .Lproject
    srl   A0, WORD, 16
    andi  T, WORD, 8
    bnez  T, .Llight_or_material
    andi  T, WORD, 4
    beqz  T, .Lend
    sll   A0, A0, 6

.Lmatrix:
    addu  A0, A0, MATRICES
    lw    T, 0(A0)
    lw    U, 4(A0)
    lw    V, 8(A0)
    lw    A1, 12(A0)
    lw    WORD, 4(STREAM)
    lw    A2, 16(A0)
    to_control 1, 0
    to_control 2, 1
    to_control 3, 2
    to_control 5, 3
    addiu STREAM, STREAM, 4
    lw    N0, 20(A0)
    lw    N1, 24(A0)
    lw    N2, 28(A0)
    to_control 6, 4
    to_control 8, 5
    to_control 9, 6
    sw    A0, SAVED_MATRIX($sp)
    andi  T, WORD, 2
    b     .Ldispatch
    to_control 10, 7

.Llight_or_material:
    bnez  T, .Lmaterial
    sll   A1, A0, 6
    addu  A0, A1, MATRICES
    lw    WORD, 4(STREAM)
    load_light
    sw    A0, SAVED_LIGHT($sp)
    addiu STREAM, STREAM, 4
    b     .Ldispatch
    andi  T, WORD, 2

.Lmaterial:
    sll   A0, A0, 4
    subu  A0, MATRICES, A0
    lw    WORD, 4(STREAM)
    lw    LIT, -4(A0)
    lw    COMMAND, -8(A0)
    lw    PAGE, -12(A0)
    lw    T, SAVED_SHADING($sp)
    lw    CLUT, -16(A0)
    subu  LIT, $0, LIT
    and   LIT, LIT, T
    addiu STREAM, STREAM, 4
    b     .Ldispatch
    andi  T, WORD, 2

# A0 is where the results go and A1 where they end; A2 and A3 walk the xy and z streams. Two z share
# a word, so a triple that starts on an even vertex alternates with one that starts on an odd.
.Lproject:
    lw    A3, SAVED_Z($sp)
    andi  T, SHIFT, {morphs}
    bnez  T, .Lchoose_vertices
    sll   A2, A0, 2
.Lvertices_chosen:
    addu  A2, A2, XY
    andi  T, A0, 1
    sll   V, A0, 1
    andi  A0, WORD, 0x1FC
    lw    N0, 0(A2)
    lw    N1, 4(A2)
    lw    N2, 8(A2)
    addu  A0, A0, SLOTS
    srl   A1, WORD, 7
    andi  A1, A1, 0x1FC
    bnez  T, .Lstart_odd
    addu  A3, A3, V
    lw    U, 0(A3)
    lw    V, 4(A3)
    mtc2  N0, $0
    mtc2  N1, $2
    mtc2  N2, $4
    mtc2  U, $1
    srl   U, U, 16
    mtc2  U, $3
    mtc2  V, $5
    b     .Leven
    addu  A1, A1, A0

.Lstart_odd:
    lw    V, -2(A3)
    lw    U, 2(A3)
    mtc2  N0, $0
    mtc2  N1, $2
    mtc2  N2, $4
    addiu A2, A2, -12
    addiu A3, A3, -6
    srl   V, V, 16
    mtc2  V, $1
    mtc2  U, $3
    srl   U, U, 16
    mtc2  U, $5
    b     .Lodd
    addu  A1, A1, A0

# The last results are stored after the next vertices are written, which gives RTPT its gap.
.Lafter_even:
    lw    N2, 20(A2)
    mtc2  N0, $0
    mtc2  V, $1
    mtc2  N1, $2
    mtc2  U, $3
    mtc2  OTHER, $5
    mtc2  N2, $4
    store_projected
.Lodd:
    gte   {rtpt}
    lw    N0, 24(A2)
    lw    N1, 28(A2)
    lw    U, 12(A3)
    addiu A0, A0, 12
    sltu  T, A0, A1
    addiu A2, A2, 24
    beqz  T, .Lprojected
    addiu A3, A3, 12
    lw    N2, 8(A2)
    mtc2  N0, $0
    mtc2  N1, $2
    mtc2  U, $1
    srl   U, U, 16
    mtc2  U, $3
    lw    V, 4(A3)
    swc2  $12, -12(A0)
    swc2  $13, -8(A0)
    swc2  $14, -4(A0)
    swc2  $17, DEPTH-12(A0)
    mtc2  N2, $4
    mtc2  V, $5
    swc2  $18, DEPTH-8(A0)
    swc2  $19, DEPTH-4(A0)
.Leven:
    gte   {rtpt}
    lw    U, 8(A3)
    lw    N0, 12(A2)
    lw    N1, 16(A2)
    addiu A0, A0, 12
    sltu  T, A0, A1
    srl   OTHER, U, 16
    bnez  T, .Lafter_even
    srl   V, V, 16
.Lprojected:
    lw    WORD, 4(STREAM)
    addiu STREAM, STREAM, 4
    store_projected
    sltiu T, SHIFT, 32
    bnez  T, .Ldispatch
    andi  T, WORD, 2
    andi  U, SHIFT, {classifies}
    bnez  U, .Lclassify
    nop
    bltz  SHIFT, .Lshade_vertices
    nop
    b     .Ldispatch
    nop

# T is bit 0 of WORD.
.Lfaces:
    andi  N0, WORD, 0x1FC
    srl   N1, WORD, 7
    andi  N1, N1, 0x1FC
    srl   N2, WORD, 14
    andi  U, EXCESS, 2
    bnez  U, .Ltest_face
    andi  N2, N2, 0x1FC
.Lface_passed:
    lui   U, 0x0800
    or    COMMAND, COMMAND, U
    beqz  T, .Lquads
    addu  A0, N0, SLOTS
    xor   COMMAND, COMMAND, U
    mtc2  COMMAND, $6

.Ltriangle:
    addu  A1, N1, SLOTS
    addu  A2, N2, SLOTS
    lwc2  $12, 0(A0)
    lwc2  $13, 0(A1)
    lwc2  $14, 0(A2)
    lw    WORD, 16(STREAM)
    addiu STREAM, STREAM, 16
    gte   {nclip}
    andi  N0, WORD, 0x1FC
    srl   N1, WORD, 7
    andi  N1, N1, 0x1FC
    srl   N2, WORD, 14
    andi  N2, N2, 0x1FC
    or    OTHER, WORD, EXCESS
    andi  OTHER, OTHER, 3
    mfc2  U, $24
    xori  OTHER, OTHER, 1
    bltz  U, .Ldraw_first
    andi  T, WORD, 2
    beqz  OTHER, .Ltriangle
    addu  A0, N0, SLOTS
    b     .Ldispatch
    nop

# Only a quad's first half faces us. Its first corner has left the screen queue.
.Lfirst_half:
    lwc2  $12, 0(A0)
    lwc2  $13, 0(A1)
    lwc2  $14, 0(A2)
    use_triangle_command
    xori  OTHER, OTHER, 1
.Ldraw_first:
    draw_triangle first, 0

.Lsecond_half:
    move  A0, A1
    move  A1, A2
    move  A2, A3
    use_triangle_command
    xori  OTHER, OTHER, 1
    draw_triangle second, 1

.Lquads:
    mtc2  COMMAND, $6
.Lquad:
    addu  A1, N1, SLOTS
    addu  A2, N2, SLOTS
    lwc2  $12, 0(A0)
    lwc2  $13, 0(A1)
    lwc2  $14, 0(A2)
    srl   A3, WORD, 23
    andi  A3, A3, 0x1FC
    gte   {nclip}
    lw    WORD, 16(STREAM)
    addiu STREAM, STREAM, 16
    addu  A3, A3, SLOTS
    nop
    nop
    mfc2  V, $24
    lwc2  $15, 0(A3)
    andi  N0, WORD, 0x1FC
    srl   N1, WORD, 7
    gte   {nclip}
    andi  N1, N1, 0x1FC
    srl   N2, WORD, 14
    andi  N2, N2, 0x1FC
    or    OTHER, WORD, EXCESS
    andi  OTHER, OTHER, 3
    bltz  V, .Lfirst_faces_us
    sltu  T, PACKET, LIMIT
    mfc2  U, $24
    bnez  OTHER, .Llast_quad
    andi  T, WORD, 2
    blez  U, .Lquad
    addu  A0, N0, SLOTS
    b     .Lsecond_half
    nop
.Llast_quad:
    blez  U, .Ldispatch
    nop
    b     .Lsecond_half
    nop

.Lfirst_faces_us:
    lw    V, 0(A0)
    mfc2  U, $24
    lwc2  $16, DEPTH(A0)
    blez  U, .Lfirst_half
    lwc2  $17, DEPTH(A1)
    lwc2  $18, DEPTH(A2)
    beqz  T, .Ldrop_two
    lwc2  $19, DEPTH(A3)
    bltz  LIT, .Lsmooth_quad
    sw    V, 8(PACKET)
    lw    A0, -12(STREAM)
    swc2  $12, 16(PACKET)
    swc2  $13, 24(PACKET)
    swc2  $14, 32(PACKET)
    gte   {avsz4}
    lw    A1, -8(STREAM)
    srl   A2, A0, 16
    mfc2  U, $24
    beqz  LIT, .Lquad_unlit
    andi  A0, A0, 0xFFFF
    lw    V, -4(STREAM)
    srav  U, U, SHIFT
    addu  U, U, OFFSET
    sltu  T, U, TABLE_LEN
    mtc2  V, $0
    sll   V, V, 8
    mtc2  V, $1
    beqz  T, .Lquad_clamp_lit
    nop
.Lquad_lit:
    gte   {ncs}
    link_quad
    swc2  $22, 4(PACKET)
    addiu PACKET, PACKET, 40
    beqz  OTHER, .Lquad
    addu  A0, N0, SLOTS
    b     .Ldispatch
    andi  T, WORD, 2
.Lquad_clamp_lit:
    clamp_slot .Lquad_lit
.Lquad_clamp_unlit:
    clamp_slot .Lquad_linked
.Lquad_unlit:
    srav  U, U, SHIFT
    addu  U, U, OFFSET
    sltu  T, U, TABLE_LEN
    beqz  T, .Lquad_clamp_unlit
    sw    COMMAND, 4(PACKET)
.Lquad_linked:
    link_quad
    addiu PACKET, PACKET, 40
    beqz  OTHER, .Lquad
    addu  A0, N0, SLOTS
    b     .Ldispatch
    andi  T, WORD, 2

.Ldrop_one:
    addiu EXCESS, EXCESS, -12
    b     .Ldrop
    addiu V, $0, 1
.Ldrop_two:
    addiu V, $0, 2
.Ldrop:
    lw    A0, SAVED_JOB($sp)
    nop
    lw    U, {dropped}(A0)
    andi  T, WORD, 2
    addu  U, U, V
    b     .Ldispatch
    sw    U, {dropped}(A0)

.Lend:
    lw    A0, SAVED_JOB($sp)
    lw    $31, 32($sp)
    sw    PACKET, {packet}(A0)
    sw    LIMIT, {packet_limit}(A0)
    srl   EXCESS, EXCESS, 2
    sll   EXCESS, EXCESS, 2
    sw    EXCESS, {excess}(A0)
    each_saved lw
    jr    $31
    addiu $sp, $sp, 88
