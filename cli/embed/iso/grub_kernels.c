/* The GRUB commands that load something to boot. */
#include <string.h>

#include "grub.h"

static const char *without_device(const char *path)
{
    const char *end = path[0] == '(' ? strchr(path, ')') : NULL;
    return end ? end + 1 : path;
}

void grub_reach_boot(struct grub *grub)
{
    if (grub->guard_has_run || grub->in_entry)
        return;
    struct file *place = grub->open_files.items[0];
    foreach (file, grub->open_files)
        if (strcasecmp(file_name(*file), "grub.cfg") == 0)
            place = *file;
    files_add_once(&grub->menu->unguarded, place);
}

static const char *kernel_options(struct grub *grub, struct strings words)
{
    struct strings options = {0};
    foreach (word, words) {
        struct strings values = grub_expand_here(grub, *word);
        LIST_ADD(options, strings_join(grub_split(grub_join(values)), " "));
    }
    return strings_join(options, " ");
}

static void add_linux(struct grub *grub, const char *kernel, struct strings initrds,
                      const char *options)
{
    struct strings words = {0};
    LIST_ADD(words, kernel);
    LIST_ADD(words, grub_join(initrds));
    struct strings choices = grub_expand_here(grub, grub_join(words));
    bool found = false;
    foreach (choice, choices) {
        struct strings paths = grub_split(*choice);
        foreach (path, paths)
            *path = without_device(*path);
        found |= paths.count && menu_add_linux(grub->menu, grub->loaded.title, paths.items[0],
                                               strings_rest(paths), options);
    }
    if (!found && grub_has_variable(without_device(kernel)))
        menu_add_unknown(grub->menu, grub->loaded.title);
    grub->loaded.boots_from_medium |= found;
}

void grub_load_initrds(struct grub *grub, struct strings initrds)
{
    foreach (kernel, grub->loaded.kernels)
        if (menu_spend(grub->menu, kernel->count + initrds.count))
            add_linux(grub, kernel->items[0], initrds, kernel_options(grub, strings_rest(*kernel)));
    grub->loaded.has_initrd = true;
}

void grub_load_kernel(struct grub *grub, struct strings arguments)
{
    grub_reach_boot(grub);
    if (grub->loaded.has_initrd)
        grub->loaded.kernels.count = 0;
    grub->loaded.has_initrd = false;
    LIST_ADD(grub->loaded.kernels, arguments);
}

void grub_load_module(struct grub *grub, struct strings arguments)
{
    if (arguments.count > 1 && strcmp(arguments.items[0], "--nounzip") == 0)
        arguments = strings_rest(arguments);
    if (!grub->loaded.modules.count)
        grub->loaded.module_options = kernel_options(grub, strings_rest(arguments));
    LIST_ADD(grub->loaded.modules, arguments.items[0]);
}

void grub_finish_loading(struct grub *grub)
{
    struct loaded *loaded = &grub->loaded;
    if (!loaded->has_initrd)
        grub_load_initrds(grub, (struct strings){0});
    if (loaded->modules.count)
        add_linux(grub, loaded->modules.items[0], strings_rest(loaded->modules),
                  loaded->module_options);
}

struct files grub_files_named(struct grub *grub, const char *word)
{
    struct files files = {0};
    struct strings paths = grub_expand_here(grub, word);
    foreach (path, paths) {
        struct files found = menu_find(grub->menu, without_device(*path));
        foreach (file, found)
            files_add_once(&files, *file);
    }
    return files;
}

void grub_chainload(struct grub *grub, const char *word)
{
    struct files programs = grub_files_named(grub, word);
    grub->loaded.hands_over = true;
    foreach (each, programs) {
        struct file *program = *each;
        if (!grub->in_entry && strncasecmp(file_name(program), "isacheck", 8) == 0) {
            files_add_once(&grub->menu->guards, program);
            grub->guard_has_run = true;
        } else if (strncasecmp(program->path, "/EFI/BOOT/BOOT", 14) != 0) { /* any disk has one */
            grub->loaded.boots_from_medium = true;
            menu_add_efi_program(grub->menu, grub->loaded.title, program->path);
        }
    }
}
