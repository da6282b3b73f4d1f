#pragma once

#include <sys/types.h>

#include "image.h"

struct written_image {
    struct image *image; /* as read back */
    pid_t copier;
};

/* Writes the image with its changes to a new file. The contents of files that nobody has read in
 * the input are still being copied when it returns, so that the rest can be checked meanwhile. */
struct written_image write_image(const struct image *input, const char *path);
void write_image_finish(struct written_image written);
