/* EFI system partitions, through mtools. */
#pragma once

#include "volume.h"

bool is_fat(struct range range);

/* Works on a copy in the workspace. */
struct volume *fat_open(struct range range);

/* The serial number and the label, by which a system may look for the partition. */
const char *fat_identity(const struct volume *volume);

/* Returns the path of an image with the volume's changes, larger than `original` if need be. */
const char *fat_write(struct volume *volume, struct range original);
