/* Scans files and folders, on all processors. */
#pragma once

#include "finding.h"

/* Told, from one thread at a time, how many files are done. */
typedef void progress_callback(size_t done, size_t total, const char *path);

/* `paths` ends in NULL, and "-" is stdin. Only links that are named there are followed. */
struct harvest scan_paths(char **paths, progress_callback *progress);
