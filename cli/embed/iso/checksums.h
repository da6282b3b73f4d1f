/* Keeps a medium's checks of itself true, and finds the signatures that cannot be kept. */
#pragma once

#include "survey.h"

/* Call it once every other change is recorded. It gives the tree's new files a line in its lists,
 * and ends the program where a tool is missing or the boot depends on a signature. */
void checksums_prepare(const struct survey *survey, struct strings *warnings);

/* Both change the output in place. The second must be the last change to it. */
void checksums_refresh_lists(const struct image *input, struct image *output);
void checksums_implant(const struct image *input, const struct image *output);
