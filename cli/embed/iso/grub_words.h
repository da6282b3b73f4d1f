/* The words of GRUB's script language. A variable has every value that it might have at boot. */
#pragma once

#include "menu.h"

/* Takes the words up to a line's end, a semicolon or a brace. Quotes are gone from them, and
 * variables are marked for grub_expand(). */
struct strings grub_take_command(struct span *rest);

/* Takes "{ ... }" and returns what is inside; nothing if no brace comes next. */
struct span grub_take_block(struct span *rest);

struct grub_variable {
    const char *name;
    struct strings values;
};

/* Add to it, and cut it back to end a scope: later items hide earlier ones. */
struct grub_variables LIST_OF(struct grub_variable);

struct strings grub_values(struct grub_variables variables, const char *name);

/* Each of the texts that a word can become, a variable having one value throughout each. */
struct strings grub_expand(struct menu *menu, struct grub_variables variables, const char *word);

/* From words to one that can be expanded as a whole, and from its expansion back to words. */
const char *grub_join(struct strings words);
struct strings grub_split(const char *expanded);

bool grub_has_variable(const char *word);

/* The text of a word whose variables are all among `known`; otherwise NULL. */
const char *grub_known_value(struct menu *menu, struct grub_variables known, const char *word);
