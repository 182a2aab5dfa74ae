# hmd8_blend_records(out, from, to, weight) unpacks two palette records and blends them into an
# Affine. `InterpolatedModelFrame::bone` is its twin. It keeps to the CPU, since its callers must
# leave a game's GTE registers alone, and unpacks each number under the multiplication before.

    .pushsection .text.hmd8_blend_records, "ax", @progbits
    .set push
    .set noreorder
    .set noat
    .set nomacro

    .set R_T,      $1
    .set R_X,      $2       # a number of the first record
    .set R_STEP,   $3       # the second's excess over it
    .set R_OUT,    $4
    .set R_FROM,   $5
    .set R_TO,     $6
    .set R_BASE,   $5       # what the product that is under way is added to
    .set R_BELOW_ONE, $6    # the code before the one that is reserved for 1.0
    .set R_WEIGHT, $7
    .set R_A0,     $8       # the first record
    .set R_A1,     $9
    .set R_A2,     $10
    .set R_A3,     $11
    .set R_A4,     $12
    .set R_B0,     $13      # the second
    .set R_B1,     $14
    .set R_B2,     $15
    .set R_B3,     $24
    .set R_B4,     $25

    .macro r_load instruction, at
    \instruction R_A0, \at(R_FROM)
    \instruction R_B0, \at(R_TO)
    \instruction R_A1, \at+4(R_FROM)
    \instruction R_B1, \at+4(R_TO)
    \instruction R_A2, \at+8(R_FROM)
    \instruction R_B2, \at+8(R_TO)
    \instruction R_A3, \at+12(R_FROM)
    \instruction R_B3, \at+12(R_TO)
    \instruction R_A4, \at+16(R_FROM)
    \instruction R_B4, \at+16(R_TO)
    .endm

    # The signed field of `bits` that starts at bit `at` of `low` and may run on into `high`.
    .macro r_field out, bits, at, low, high
    .if \at + \bits > 32
    srl   \out, \low, \at + \bits - 32
    sll   R_T, \high, 64 - \at - \bits
    or    \out, \out, R_T
    sra   \out, \out, 32 - \bits
    .elseif \at + \bits == 32
    sra   \out, \low, \at
    .else
    sll   \out, \low, 32 - \at - \bits
    sra   \out, \out, 32 - \bits
    .endif
    .if \bits == 12
    slt   R_T, R_BELOW_ONE, \out
    addu  \out, \out, R_T
    .endif
    .endm

    .macro r_unpack bits, at, low, high
    r_field R_X, \bits, \at, R_A\low, R_A\high
    r_field R_STEP, \bits, \at, R_B\low, R_B\high
    subu  R_STEP, R_STEP, R_X
    .endm

    # A code is half its element.
    .macro r_start_element
    mult  R_STEP, R_WEIGHT
    sll   R_BASE, R_X, 1
    .endm

    .macro r_store_element index
    mflo  R_T
    sra   R_T, R_T, 11
    addu  R_T, R_T, R_BASE
    sh    R_T, 2*\index(R_OUT)
    .endm

    .macro r_element index, at, low, high
    r_unpack 12, \at, \low, \high
    r_store_element (\index-1)
    r_start_element
    .endm

    .macro r_start_translation
    mult  R_WEIGHT, R_STEP
    move  R_BASE, R_X
    .endm

    # Leaves it in R_T, in quarters.
    .macro r_finish_translation
    mflo  R_T
    sra   R_T, R_T, 12
    addu  R_T, R_T, R_BASE
    sll   R_T, R_T, 2
    .endm

    .balign 4
    .globl hmd8_blend_records
    .type hmd8_blend_records, @function
hmd8_blend_records:
    or    R_T, R_FROM, R_TO
    andi  R_T, R_T, 3
    bnez  R_T, .Lr_unaligned
    nop
.Lr_low_bytes:
    # At an aligned address, these are the whole word.
    r_load lwr, 0
    addiu R_BELOW_ONE, $0, 0x7FE
    r_unpack 12, 0, 0, 0
    r_start_element
    r_element 1, 12, 0, 0
    r_element 2, 24, 0, 1
    r_element 3, 4, 1, 1
    r_element 4, 16, 1, 1
    r_element 5, 28, 1, 2
    r_element 6, 8, 2, 2
    r_element 7, 20, 2, 2
    r_element 8, 0, 3, 3
    r_unpack 16, 16, 3, 3
    r_store_element 8
    r_start_translation
    r_unpack 16, 0, 4, 4
    r_finish_translation
    r_start_translation
    sw    R_T, 20(R_OUT)
    r_unpack 16, 16, 4, 4
    r_finish_translation
    r_start_translation
    sw    R_T, 24(R_OUT)
    r_finish_translation
    jr    $31
    sw    R_T, 28(R_OUT)

.Lr_unaligned:
    r_load lwl, 3
    b     .Lr_low_bytes
    nop
    .size hmd8_blend_records, . - hmd8_blend_records

    .set pop
    .popsection
