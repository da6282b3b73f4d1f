/* Every way that an ISO boots: from the firmware, through its loaders, to its menu entries. */
#pragma once

#include "image.h"
#include "menu.h"
#include "program.h"

#define NEXT_LOADER "isacheck-next.efi"
#define DRIVER_PATH "/EFI/systemd/drivers/isacheckx64.efi"

enum firmware {
    FIRMWARE_BIOS,
    FIRMWARE_UEFI,
    FIRMWARE_UEFI_32,
    FIRMWARE_LOOPBACK, /* another GRUB, which reads the ISO as a file */
};

enum medium {
    MEDIUM_CD = 1,
    MEDIUM_USB = 2,   /* the image, written to a stick */
    MEDIUM_FILES = 4, /* its tree, copied to a FAT stick */
};

struct programs LIST_OF(struct program *);

struct chain {
    enum firmware firmware;
    unsigned media;
    struct program *first; /* what the firmware starts */
    struct program *shim;  /* or NULL */
    struct program *front; /* a guard before the loader, or NULL */
    struct program *loader;
    struct programs called_guards; /* those that the loader runs before its menu */
    struct menu menu;
};

struct esp {
    struct volume *volume;
    struct range range;
    unsigned media;
};

struct survey {
    struct image *image;
    struct LIST_OF(struct esp) esps;
    struct LIST_OF(struct chain) chains;
};

/* Ends the program where a configuration exceeds a limit. */
struct survey survey_image(struct image *image);
