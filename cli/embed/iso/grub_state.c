/* Variables, and what the other parts of the GRUB reader share. */
#include <string.h>

#include "grub.h"

bool grub_is_among(const char *word, const char *names)
{
    for (struct span rest = span_of(names); rest.length;) {
        struct span name = span_take(&rest, " ");
        if (name.length == strlen(word) && bytes_at(name, 0, word))
            return true;
    }
    return false;
}

struct strings grub_expand_here(struct grub *grub, const char *word)
{
    return grub_expand(grub->menu, grub->variables, word);
}

void grub_define(struct grub_variables *variables, const char *name, const char *value)
{
    struct grub_variable variable = {.name = name};
    LIST_ADD(variable.values, value);
    LIST_ADD(*variables, variable);
}

void grub_assign(struct grub *grub, const char *assignment)
{
    struct span value = span_of(assignment);
    struct grub_variable variable = {.name = pool_string(span_take(&value, "="))};
    struct strings values = grub_expand_here(grub, value.start);
    foreach (each, values)
        strings_add_once(&variable.values, strings_join(grub_split(*each), " "));
    struct strings before = grub_values(grub->variables, variable.name);
    foreach (each, before)
        if (grub->doubts && menu_spend(grub->menu, variable.values.count))
            strings_add_once(&variable.values, *each);
    menu_spend(grub->menu, grub->variables.count);
    LIST_ADD(grub->variables, variable);
    if (strcmp(variable.name, "check_signatures") == 0 && strings_have(variable.values, "enforce"))
        grub->menu->checks_signatures = true;
}

void grub_define_arguments(struct grub *grub, struct strings arguments)
{
    struct grub_variables outer = grub->variables;
    for (size_t i = 0; i < 9; i++) {
        const char *word = i < arguments.count ? arguments.items[i] : "";
        LIST_ADD(grub->variables, (struct grub_variable){pool_format("%zu", i + 1),
                                                         grub_expand(grub->menu, outer, word)});
    }
    struct strings all = grub_expand(grub->menu, outer, grub_join(arguments));
    LIST_ADD(grub->variables, (struct grub_variable){"@", all});
    LIST_ADD(grub->variables, (struct grub_variable){"*", all});
}

void grub_define_loop_variable(struct grub *grub, struct strings words)
{
    struct grub_variable variable = {.name = words.count ? words.items[0] : ""};
    struct strings lists = grub_expand_here(grub, grub_join(strings_rest(strings_rest(words))));
    foreach (list, lists) {
        struct strings values = grub_split(*list);
        foreach (value, values)
            if (menu_spend(grub->menu, variable.values.count))
                strings_add_once(&variable.values, *value);
    }
    LIST_ADD(grub->variables, variable);
}
