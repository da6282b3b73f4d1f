#pragma once

#include "image.h"

/* Writes the image with its changes to a new file, and returns that as read back. */
struct image *write_image(const struct image *input, const char *path);
