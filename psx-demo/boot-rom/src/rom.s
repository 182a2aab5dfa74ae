# The boot ROM's start-up code and exception handler.
#
# A program starts in the worst state that a real console may give it: RAM and the scratchpad are
# full of junk, and the GTE is off. Every BIOS call returns at once. A CPU exception is printed, and
# stops the program.

.section .rom, "ax"
.set noreorder
.set noat

.equ CACHE_CONTROL, 0xFFFE0130
.equ PUTCHAR, 0x3D

.globl reset
reset:
    # Invalidate the instruction cache by writing its tags, then turn it on.
    li      $t0, CACHE_CONTROL
    li      $t1, 0x804
    sw      $t1, 0($t0)
    lui     $t1, 1                  # isolate the cache
    mtc0    $t1, $12
    li      $t2, 0x1000
1:  addiu   $t2, $t2, -16
    bnez    $t2, 1b
    sw      $zero, 0($t2)
    mtc0    $zero, $12
    li      $t1, 0x1E988
    sw      $t1, 0($t0)

    # Older DuckStations have put a program in RAM already, and it must not be overwritten.
    la      $s1, old_duckstation_hook
    lw      $s1, 0($s1)
    nop
    bnez    $s1, 1f
    nop

    # Fill RAM with junk. The loop runs from the ROM's cached mirror, which is thirty times as fast.
    la      $s0, fill
    li      $v0, 0xDEADBEEF
    lui     $a0, 0x8000
    jalr    $s0
    lui     $a1, 0x8020
    lui     $a0, 0x1F80
    jalr    $s0
    addiu   $a1, $a0, 1024

1:  jal     install_vectors
    nop
    li      $sp, 0x801FFF00
    j       mednafen_hook
    nop

# Jumps to a0, with a1 as the global pointer and a2 as the stack.
.globl start_program
start_program:
    mtc0    $zero, $12              # the GTE is off again
    jal     install_vectors
    move    $gp, $a1
    move    $fp, $a2
    jr      $a0
    move    $sp, $a2

# Copies the exception vector and the BIOS calls to 0x80.
install_vectors:
    la      $t0, vectors
    li      $t1, 0x80
    li      $t2, 0xD0
1:  lw      $t3, 0($t0)
    addiu   $t0, $t0, 4
    addiu   $t1, $t1, 4
    bne     $t1, $t2, 1b
    sw      $t3, -4($t1)
    jr      $ra
    nop

# Fills a0..a1 with a sequence that continues from v0. Every word is odd, so using one as a pointer
# causes an exception.
fill:
    li      $t0, 0x9E3779BA
1:  sw      $v0, 0($a0)
    addiu   $a0, $a0, 4
    bne     $a0, $a1, 1b
    addu    $v0, $v0, $t0
    jr      $ra
    nop

# Where exceptions go while the status register's BEV bit is set.
.org 0x180
exception:
    mfc0    $s0, $13                # cause
    mfc0    $s1, $14                # the instruction's address
    mfc0    $s2, $8                 # the address of a misaligned access
    move    $s3, $ra

    la      $s4, text_exception
    jal     print
    nop
    andi    $t0, $s0, 0x3C
    sll     $t0, $t0, 3
    la      $s4, causes
    jal     print
    addu    $s4, $s4, $t0

    la      $s4, text_at
    jal     print
    nop
    srl     $t0, $s0, 31            # for a delay slot, the CPU reports the branch
    sll     $t0, $t0, 2
    jal     print_hex
    addu    $s5, $s1, $t0

    la      $s4, text_return
    jal     print
    nop
    jal     print_hex
    move    $s5, $s3

    andi    $t0, $s0, 0x38          # only causes 4 and 5 come with an address
    li      $t1, 0x10
    bne     $t0, $t1, 1f
    nop
    la      $s4, text_address
    jal     print
    nop
    jal     print_hex
    move    $s5, $s2

1:  la      $s4, text_end
    jal     print
    nop
1:  b       1b
    nop

# Prints the string at s4.
print:
    move    $s7, $ra
1:  lbu     $a0, 0($s4)
    addiu   $s4, $s4, 1
    beqz    $a0, 2f
    li      $t2, 0xB0
    jalr    $t2
    li      $t1, PUTCHAR
    b       1b
    nop
2:  jr      $s7
    nop

# Prints s5 as eight digits.
print_hex:
    move    $s7, $ra
    li      $s6, 8
1:  srl     $t0, $s5, 28
    la      $t1, digits
    addu    $t0, $t0, $t1
    lbu     $a0, 0($t0)
    li      $t2, 0xB0
    jalr    $t2
    li      $t1, PUTCHAR
    addiu   $s6, $s6, -1
    bnez    $s6, 1b
    sll     $s5, $s5, 4
    jr      $s7
    nop

# The contents of RAM from 0x80: the exception vector, then the BIOS's A0, B0 and C0 calls.
# Mednafen prints the character when it sees a putchar arrive at B0.
vectors:
    la      $k0, exception
    jr      $k0
    .fill   5, 4, 0
.rept 3
    jr      $ra
    .fill   3, 4, 0
.endr

text_exception: .asciz "\nCPU exception: "
text_at:        .asciz " at 0x"
text_return:    .asciz ", return address 0x"
text_address:   .asciz ", accessing 0x"
text_end:       .asciz "\n"
digits:         .ascii "0123456789abcdef"

# The name of each cause, 32 bytes apart.
.macro cause name
    .balign 32
    .asciz "\name"
.endm
.balign 32
causes:
    cause "interrupt"
.rept 3
    cause "unknown"
.endr
    cause "misaligned load or jump"
    cause "misaligned store"
    cause "bus error on a jump"
    cause "bus error on data"
    cause "system call"
    cause "breakpoint"
    cause "unknown instruction"
    cause "coprocessor is off"
    cause "overflow"
.rept 3
    cause "unknown"
.endr

# Each emulator has its own way to start a PS-EXE in place of the BIOS's shell.
# Mednafen writes a call to its loader over this word.
.org 0x6990
mednafen_hook:
    nop
    nop

    # Newer DuckStations load the program when the BIOS reports boot stage 7.
    lui     $t0, 0x1F80
    li      $t1, 7
    sb      $t1, 0x2041($t0)
    bnez    $s1, old_duckstation_hook
    nop

    # There is no PS-EXE. The stack goes below the RAM that a disc's program is loaded into.
    li      $sp, 0x8000FFF0
    la      $t0, boot_disc
    jr      $t0
    nop

# Older DuckStations write a jump to the program over these nine words.
.org 0x6FF0
old_duckstation_hook:
    .fill   9, 4, 0
