# The exception handler. It saves the registers that a function call may change, calls `dispatch`,
# and resumes at the address that it returns. It has a stack of its own, since the interrupted
# code's may be small or in the scratchpad.

.pushsection .text.console_exception, "ax", @progbits
.set push
.set noreorder
.set noat

# The first 16 bytes of the frame belong to the function that is called.
.macro each_register op
    .set offset, 16
    .irp register, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 24, 25, 29, 31
        \op $\register, offset($k0)
        .set offset, offset + 4
    .endr
.endm
.set SAVED_HI, 92
.set SAVED_LO, 96
.set FRAME, {stack_bytes} - 104
.set SYSTEM_CALL, 8 << 2

.globl console_exception
console_exception:
    # System calls are the BIOS's business.
    mfc0    $k0, $13
    li      $k1, SYSTEM_CALL
    andi    $k0, $k0, 0x7C
    bne     $k0, $k1, 1f
    lui     $k0, %hi({bios_vector})
    addiu   $k0, $k0, %lo({bios_vector})
    jr      $k0
    nop

1:  lui     $k0, %hi({stack} + FRAME)
    addiu   $k0, $k0, %lo({stack} + FRAME)
    each_register sw
    mfhi    $t0
    mflo    $t1
    sw      $t0, SAVED_HI($k0)
    sw      $t1, SAVED_LO($k0)
    mfc0    $a0, $13                # the cause
    mfc0    $a1, $14                # the interrupted address
    mfc0    $a2, $8                 # the address of a misaligned access
    move    $a3, $ra
    jal     {dispatch}
    move    $sp, $k0

    move    $k0, $sp
    move    $k1, $v0
    lw      $t0, SAVED_HI($k0)
    lw      $t1, SAVED_LO($k0)
    mthi    $t0
    mtlo    $t1
    each_register lw
    jr      $k1
    .word   0x42000010              # rfe

.set pop
.popsection
