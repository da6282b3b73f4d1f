/* What a loader's configuration can boot. The readers take every branch that they cannot rule
 * out, and change nothing. */
#pragma once

#include "volume.h"

enum entry_kind {
    ENTRY_LINUX,
    ENTRY_EFI_PROGRAM, /* a unified kernel image, say */
};

struct entry {
    enum entry_kind kind;
    const char *title;
    struct file *kernel; /* NULL if its name depends on something that only the loader knows */
    struct files initrds;
    const char *lost_initrd; /* one that is named but not on the medium */
    bool has_rdinit;         /* the kernel starts something other than /init */
};

struct menu {
    struct volumes volumes; /* where the loader can look; the caller sets this */
    struct LIST_OF(struct entry) entries;
    struct files configs;   /* all that were read */
    struct files guards;    /* GRUB: EFI guards that run before the menu */
    struct files unguarded; /* GRUB: configurations that reach a menu without running one */
    bool default_is_local;  /* left alone, it boots the machine's own disk */
    bool checks_signatures;
    const char *trouble; /* a limit that the configuration exceeds; reading has stopped */
    size_t work;
    size_t depth;
};

/* What GRUB's variables say of the machine. */
struct grub_build {
    const char *platform;
    const char *cpu;
    const char *cmdpath;
};

void menu_read_grub(struct menu *menu, struct file *config, struct grub_build build);
void menu_read_syslinux(struct menu *menu, struct file *config);

/* Boot Loader Specification entries, as systemd-boot reads them. */
void menu_read_bls(struct menu *menu, struct volume *volume);

/* ---- For the readers ---- */

/* Counts bytes read or made. False once any limit is exceeded. */
bool menu_spend(struct menu *menu, size_t bytes);

/* Around whatever nests. Call menu_leave() only if this returned true. */
bool menu_enter(struct menu *menu);
void menu_leave(struct menu *menu);

struct span menu_open(struct menu *menu, struct file *config);
struct files menu_find(struct menu *menu, const char *path);

/* These add an entry for each volume that has the file, and return whether any has. */
bool menu_add_linux(struct menu *menu, const char *title, const char *kernel,
                    struct strings initrds, const char *options);
bool menu_add_efi_program(struct menu *menu, const char *title, const char *path);
void menu_add_unknown(struct menu *menu, const char *title);
