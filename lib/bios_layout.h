/* The layout of a guarded BIOS boot file: the guard, padded to whole CD sectors, and then the
 * loader's own boot file, unchanged. The guard and `isacheck embed` share it, and guarded images
 * depend on it. Assembly includes this file too. */
#pragma once

#define BIOS_CD_SECTOR 2048

/* The boot info table, which ISO tools fill in: where the file is, and a sum over all after it. */
#define BIOS_INFO_VOLUME 8
#define BIOS_INFO_SECTOR 12
#define BIOS_INFO_LENGTH 16
#define BIOS_INFO_CHECKSUM 20
#define BIOS_INFO_END 64

/* isolinux's MBR loads four disk sectors, looks for this number, and jumps past it. */
#define BIOS_ISOLINUX_MAGIC_AT 64
#define BIOS_ISOLINUX_MAGIC 0x7078C0FB

/* GRUB's MBR loads the fifth disk sector. ISO tools write the sixth one's address into it. */
#define BIOS_GRUB_ENTRY 2048
#define BIOS_GRUB_NEXT_SECTOR 2548

/* The mark, and after it the guard's size as 32 bits. */
#define BIOS_MARK_AT 2560
#define BIOS_MARK "isacheck-bios-1"
#define BIOS_GUARD_SIZE_AT 2576

/* How much of the loader the guard reads: enough for each of its entries. */
#define BIOS_LOADER_HEAD 4096
