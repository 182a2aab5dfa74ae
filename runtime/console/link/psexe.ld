/* A PS-EXE: a header of one sector, then an image that is loaded above the BIOS's 64 KiB. */
ENTRY(_start)

STACK_TOP = 0x801FFF00;
LEAST_STACK = 32K;

SECTIONS {
    .header 0x80010000 - 2048 : {
        LONG(0x582D5350) LONG(0x45584520)   /* "PS-X EXE" */
        . += 8;
        LONG(_start)
        LONG(0)                             /* the global pointer */
        LONG(ADDR(.text))
        LONG(__data_end - ADDR(.text))
        . += 16;
        LONG(STACK_TOP)
        . = ALIGN(2048);
    }
    .text : { *(.text .text.*) }
    .data : {
        *(.data .data.* .sdata .sdata.* .rodata .rodata.* .got)
        /* The BIOS loads whole sectors. */
        . = ALIGN(2048);
        __data_end = .;
    }
    .bss (NOLOAD) : {
        __bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(4);
        __bss_end = .;
    }
    /DISCARD/ : { *(.reginfo .MIPS.abiflags .eh_frame*) }
}

ASSERT(__bss_end <= STACK_TOP - LEAST_STACK,
       "the program's code, data and statics do not fit in the console's 2 MB with 32 KiB of stack")
