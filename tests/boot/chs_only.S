/* An option ROM that makes the BIOS deny its disk extensions, as old ones do. */
    .code16
start:
    .byte 0x55, 0xAA, 1
    push %ds
    push %eax
    push $0
    pop %ds
    mov 0x13 * 4, %eax
    mov %eax, %cs:firmware - start
    movw $disk_call - start, 0x13 * 4
    mov %cs, 0x13 * 4 + 2
    pop %eax
    pop %ds
    lret

disk_call:
    cmp $0x41, %ah
    jae deny
    ljmp *%cs:firmware - start
deny:
    mov $1, %ah
    stc
    sti
    lret $2

firmware:
    .long 0
    .org 512
