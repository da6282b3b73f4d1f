/* The state of a GRUB script that is being followed. */
#pragma once

#include "grub_words.h"

struct function {
    const char *name;
    struct span body;
    bool is_running;
};

/* A menuentry or submenu. As in GRUB, its body runs after the whole script. */
struct item {
    struct strings arguments;
    struct span body;
    size_t least_index; /* its number if the entries that may be absent are */
    size_t stretch;
};

struct items LIST_OF(struct item);

/* What the running entry has loaded. Branches can leave several of each. */
struct loaded {
    const char *title;
    struct LIST_OF(struct strings) kernels; /* each with its options */
    struct strings modules;                 /* of a multiboot kernel: Linux, then its initrds */
    const char *module_options;
    bool has_initrd;
    bool boots_from_medium;
    bool hands_over;
};

struct grub {
    struct menu *menu;
    struct grub_variables variables;
    struct grub_variables build; /* those that decide conditions */
    struct LIST_OF(struct function *) functions;
    struct files open_files;
    struct items items;
    struct loaded loaded;
    unsigned doubts; /* how many conditions around this point may be false */
    size_t stretch;  /* counts keywords: commands between the same two share a fate */
    size_t certain_items;
    bool in_entry;
    bool guard_has_run;
};

/* ---- grub_state.c ---- */

/* Takes names with spaces between them. */
bool grub_is_among(const char *word, const char *names);

struct strings grub_expand_here(struct grub *grub, const char *word);
void grub_define(struct grub_variables *variables, const char *name, const char *value);
void grub_assign(struct grub *grub, const char *assignment);
void grub_define_arguments(struct grub *grub, struct strings arguments);

/* "NAME in WORDS" */
void grub_define_loop_variable(struct grub *grub, struct strings words);

/* ---- grub_kernels.c ---- */

/* Notes that a menu or a kernel is reached, and so where a guard has to be called. */
void grub_reach_boot(struct grub *grub);

void grub_load_initrds(struct grub *grub, struct strings initrds);
void grub_load_kernel(struct grub *grub, struct strings arguments);
void grub_load_module(struct grub *grub, struct strings arguments);
void grub_finish_loading(struct grub *grub);
struct files grub_files_named(struct grub *grub, const char *word);
void grub_chainload(struct grub *grub, const char *word);

/* ---- grub_flow.c ---- */

void grub_run(struct grub *grub, struct span script);

/* ---- menu_grub.c ---- */

void grub_run_command(struct grub *grub, struct strings words, struct span block);
