# Copies and morphs vertices. morph.rs has the arguments and the twins, and stream_kernel.s lists
# the scheduling rules.

    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set F_T,      $1
    .set F_FROM_XY, $8
    .set F_FROM_Z, $9
    .set F_XY,     $10
    .set F_Z,      $11
    .set F_A,      $12
    .set F_B,      $13
    .set F_C,      $14

# hmd8_copy_vertices(from, to, first, end) works in pairs, whose z share a word. A vertex that is
# left over at either end goes alone, since its neighbour may be morphed already.
    .pushsection .text.hmd8_copy_vertices, "ax", @progbits
    .balign 4
    .globl hmd8_copy_vertices
    .type hmd8_copy_vertices, @function
hmd8_copy_vertices:
    lw    F_FROM_XY, 0($4)
    lw    F_FROM_Z, 4($4)
    lw    F_XY, 0($5)
    lw    F_Z, 4($5)
    subu  $7, $7, $6
    sll   F_T, $6, 2
    addu  F_FROM_XY, F_FROM_XY, F_T
    addu  F_XY, F_XY, F_T
    sll   F_T, $6, 1
    addu  F_FROM_Z, F_FROM_Z, F_T
    andi  $6, $6, 1
    beqz  $6, 2f
    addu  F_Z, F_Z, F_T
1:  lw    F_A, 0(F_FROM_XY)
    lh    F_C, 0(F_FROM_Z)
    addiu F_FROM_XY, F_FROM_XY, 4
    addiu F_FROM_Z, F_FROM_Z, 2
    addiu $7, $7, -1
    sw    F_A, 0(F_XY)
    sh    F_C, 0(F_Z)
    addiu F_XY, F_XY, 4
    addiu F_Z, F_Z, 2
2:  sltiu F_T, $7, 2
    bnez  F_T, 4f
    nop
3:  lw    F_A, 0(F_FROM_XY)
    addiu $7, $7, -2
    addiu F_XY, F_XY, 8
    lw    F_B, 4(F_FROM_XY)
    addiu F_FROM_XY, F_FROM_XY, 8
    addiu F_Z, F_Z, 4
    lw    F_C, 0(F_FROM_Z)
    addiu F_FROM_Z, F_FROM_Z, 4
    sltiu F_T, $7, 2
    sw    F_A, -8(F_XY)
    sw    F_B, -4(F_XY)
    beqz  F_T, 3b
    sw    F_C, -4(F_Z)
4:  bnez  $7, 1b
    nop
    jr    $31
    nop
    .size hmd8_copy_vertices, . - hmd8_copy_vertices
    .popsection

    .set F_OFFSET, $4
    .set F_END,    $5
    .set F_WEIGHT, $6
    .set F_FIRST,  $8
    .set F_COUNT,  $9
    .set F_AT,     $15      # the vertex, and then the address of its z
    .set F_PAIR,   $24      # the address of its x and y
    .set F_OLD,    $25

    .macro f_product to
    mflo  \to
    addiu \to, \to, 2048
    sra   \to, \to, 12
    .endm

# hmd8_add_offsets(offsets, end, weight, window)
    .pushsection .text.hmd8_add_offsets, "ax", @progbits
    .balign 4
    .globl hmd8_add_offsets
    .type hmd8_add_offsets, @function
hmd8_add_offsets:
    lw    F_XY, 0($7)
    lw    F_A, 0(F_OFFSET)
    lw    F_Z, 4($7)
    lw    F_FIRST, 8($7)
    lw    F_COUNT, 12($7)
    andi  F_AT, F_A, 0xFFFF
1:  sra   F_A, F_A, 16
    mult  F_A, F_WEIGHT
    lw    F_B, 4(F_OFFSET)
    subu  F_T, F_AT, F_FIRST
    sltu  F_T, F_T, F_COUNT
    beqz  F_T, 2f
    sll   F_PAIR, F_AT, 2
    addu  F_PAIR, F_PAIR, F_XY
    mflo  F_A
    sll   F_C, F_B, 16
    sra   F_C, F_C, 16
    mult  F_C, F_WEIGHT
    lw    F_OLD, 0(F_PAIR)
    addiu F_A, F_A, 2048
    sra   F_A, F_A, 12
    sll   F_AT, F_AT, 1
    addu  F_AT, F_AT, F_Z
    sra   F_B, F_B, 16
    f_product F_C
    mult  F_B, F_WEIGHT
    lh    F_T, 0(F_AT)
    addu  F_A, F_A, F_OLD
    srl   F_OLD, F_OLD, 16
    addu  F_C, F_C, F_OLD
    sh    F_A, 0(F_PAIR)
    sh    F_C, 2(F_PAIR)
    addiu F_OFFSET, F_OFFSET, 8
    beq   F_OFFSET, F_END, 3f
    mflo  F_B
    lw    F_A, 0(F_OFFSET)
    addiu F_B, F_B, 2048
    sra   F_B, F_B, 12
    addu  F_T, F_T, F_B
    sh    F_T, 0(F_AT)
    b     1b
    andi  F_AT, F_A, 0xFFFF
3:  addiu F_B, F_B, 2048
    sra   F_B, F_B, 12
    addu  F_T, F_T, F_B
    sh    F_T, 0(F_AT)
2:  jr    $31
    move  $2, F_OFFSET
    .size hmd8_add_offsets, . - hmd8_add_offsets
    .popsection

    .set pop
