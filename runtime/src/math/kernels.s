# Matrix products on the CPU, since the maths must leave a game's GTE registers alone. Their twins
# are in rotation.rs. Loads sit under multiplications, and two instructions follow each read of a
# product before the next multiplication starts.

    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set M_T,    $1
    .set M_LOW,  $2
    .set M_HIGH, $3
    .set M_OUT,  $4
    .set M_ROW,  $5
    .set M_FROM, $6         # the vector, or the matrix whose columns are the vectors
    .set M_ADD,  $7
    .set M_X,    $8         # the vector
    .set M_Y,    $9
    .set M_Z,    $10
    .set M_A,    $11        # the row
    .set M_B,    $12
    .set M_C,    $13
    .set M_END,  $14
    .set M_U,    $15

    # Adds the product that is ready to M_LOW, and leaves what M_HIGH is owed in M_T and `spare`.
    .macro m_add_low spare
    mflo  \spare
    mfhi  M_T
    addu  M_LOW, M_LOW, \spare
    sltu  \spare, M_LOW, \spare
    .endm

# hmd8_transform(out, rotation, point, offset)
    .pushsection .text.hmd8_transform, "ax", @progbits
    .balign 4
    .globl hmd8_transform
    .type hmd8_transform, @function
hmd8_transform:
    lh    M_A, 0(M_ROW)
    lw    M_X, 0(M_FROM)
    addiu M_END, M_OUT, 12
    mult  M_A, M_X
    lw    M_Y, 4(M_FROM)
    lw    M_Z, 8(M_FROM)
1:  lh    M_B, 2(M_ROW)
    mflo  M_LOW
    mfhi  M_HIGH
    addiu M_ROW, M_ROW, 6
    addiu M_OUT, M_OUT, 4
    mult  M_B, M_Y
    lh    M_C, -2(M_ROW)
    m_add_low M_B
    mult  M_C, M_Z
    lw    M_U, 0(M_ADD)
    addu  M_HIGH, M_HIGH, M_T
    addu  M_HIGH, M_HIGH, M_B
    # After the last row this is the matrix's padding, whose product is not used.
    lh    M_A, 0(M_ROW)
    m_add_low M_C
    mult  M_A, M_X
    addu  M_HIGH, M_HIGH, M_T
    addu  M_HIGH, M_HIGH, M_C
    srl   M_LOW, M_LOW, 12
    sll   M_T, M_HIGH, 20
    or    M_LOW, M_LOW, M_T
    sra   M_T, M_T, 20
    bne   M_T, M_HIGH, 4f
2:  addu  M_B, M_LOW, M_U
    xor   M_T, M_B, M_LOW
    xor   M_HIGH, M_B, M_U
    and   M_T, M_T, M_HIGH
    bltz  M_T, 5f
    addiu M_ADD, M_ADD, 4
3:  bne   M_OUT, M_END, 1b
    sw    M_B, -4(M_OUT)
    jr    $31
    nop

    # Leaves in `out` the limit that has the sign of `value`.
    .macro m_saturate out, value, back
    sra   \out, \value, 31
    addiu M_T, $0, -1
    srl   M_T, M_T, 1
    b     \back
    xor   \out, \out, M_T
    .endm
4:  m_saturate M_LOW, M_HIGH, 2b
5:  m_saturate M_B, M_U, 3b
    .size hmd8_transform, . - hmd8_transform
    .popsection

# hmd8_multiply(out, second, first)
    .pushsection .text.hmd8_multiply, "ax", @progbits
    .balign 4
    .globl hmd8_multiply
    .type hmd8_multiply, @function
hmd8_multiply:
    addiu M_END, M_ROW, 18
    addiu M_U, M_FROM, 6
1:  lh    M_A, 0(M_ROW)
    lh    M_X, 0(M_FROM)
    addiu M_FROM, M_FROM, 2
    mult  M_A, M_X
    lh    M_Y, 4(M_FROM)
    lh    M_Z, 10(M_FROM)
2:  lh    M_B, 2(M_ROW)
    mflo  M_LOW
    addiu M_ROW, M_ROW, 6
    addiu M_LOW, M_LOW, 2048
    mult  M_B, M_Y
    lh    M_C, -2(M_ROW)
    mflo  M_B
    addu  M_LOW, M_LOW, M_B
    addiu M_OUT, M_OUT, 6
    mult  M_C, M_Z
    lh    M_A, 0(M_ROW)
    mflo  M_C
    addu  M_LOW, M_LOW, M_C
    sra   M_HIGH, M_LOW, 12
    mult  M_A, M_X
    sll   M_T, M_LOW, 4
    sra   M_T, M_T, 16
    beq   M_T, M_HIGH, 3f
    sra   M_T, M_LOW, 31
    xori  M_HIGH, M_T, 0x7FFF
3:  bne   M_ROW, M_END, 2b
    sh    M_HIGH, -6(M_OUT)
    addiu M_ROW, M_ROW, -18
    bne   M_FROM, M_U, 1b
    addiu M_OUT, M_OUT, -16
    jr    $31
    nop
    .size hmd8_multiply, . - hmd8_multiply
    .popsection

    .set pop
