#include "folder.h"

#include <err.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

/* Folders from an ISO are read-only, and so is Go's module cache. */
static int make_writable(const char *path, __attribute__((unused)) const struct stat *status,
                         int kind, __attribute__((unused)) struct FTW *place)
{
    if (kind == FTW_D || kind == FTW_DNR)
        chmod(path, S_IRWXU);
    return 0;
}

static int remove_one(const char *path, __attribute__((unused)) const struct stat *status,
                      __attribute__((unused)) int kind, __attribute__((unused)) struct FTW *place)
{
    if (remove(path) != 0)
        warn("cannot remove %s", path);
    return 0;
}

void folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(path, make_writable, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT);
    nftw(path, remove_one, OPEN_FOLDERS, FTW_PHYS | FTW_MOUNT | FTW_DEPTH);
}
