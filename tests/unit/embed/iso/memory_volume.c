#include "memory_volume.h"

#include <string.h>

struct file *memory_volume_add(struct volume *volume, const char *path, struct span contents)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *folder = pool_string((struct span){path, (size_t)(slash - path)});
        if (!volume_entry(volume, folder))
            volume_add(volume, folder)->is_folder = true;
        volume_sort(volume);
    }
    struct file *file = volume_add(volume, path);
    file->contents = contents;
    file->range.size = contents.length;
    volume_sort(volume);
    return file;
}
