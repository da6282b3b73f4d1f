#pragma once

#include "image.h"

enum { RECIPE_OUTPUT_FD = 3 };

/* The xorriso command that streams the image with its changes and all its boot records. */
struct strings recipe_for(const struct image *input);
