/* How an ISO is put together, as xorriso reports it. */
#pragma once

#include "volume.h"

enum { ISO_BLOCK = 2048, DISK_SECTOR = 512 };

/* An entry of the El Torito catalog. */
struct boot_image {
    bool is_efi;
    bool is_patched; /* it is told its own place as the ISO is written */
    uint64_t start, size;
    const char *traits; /* what must be the same after a rewrite */
    struct file *file;  /* NULL if it has no name in the tree */
};

struct partition {
    const char *traits; /* likewise: its table, number, type and flags */
    uint64_t start, size;
};

/* A partition behind the ISO file system. */
struct appended {
    const char *source; /* the word that stands for its contents in `boot_commands` */
    unsigned number;
    uint64_t start, size;
    const char *replacement; /* a file in the workspace, or NULL */
};

struct image {
    const char *path;
    struct range range;
    struct span descriptor; /* the primary volume descriptor */
    uint64_t descriptor_start;
    struct volume tree;
    struct file *catalog; /* NULL if it is hidden */
    struct LIST_OF(struct boot_image) boot_images;
    struct LIST_OF(struct partition) partitions;
    struct LIST_OF(struct appended) appended;
    struct strings boot_commands; /* xorriso's arguments that would recreate all this */
    const char *gpt_guid;
    bool mbr_starts_boot_image; /* from a stick, BIOS reaches the first El Torito image */
    bool has_rock_ridge, has_joliet, has_iso_1999, has_udf;
};

/* `name` is what messages call it. Both end the program on failure. */
struct image *image_read(const char *path, const char *name);
void image_check_whole(const struct image *image, const char *name);

/* xorriso's -compliance rules that would give the plain ISO 9660 names as they are. */
const char *image_naming_rules(const struct image *image);

/* The start of every xorriso command: it loads the image. */
struct strings xorriso_on(const char *path);

uint64_t image_volume_size(const struct image *image);

/* What lies there, cut at the image's end. */
struct range image_part(const struct image *image, uint64_t start, uint64_t size);
