/* Conditions and loops. */
#include <string.h>

#include "grub.h"

enum truth { IS_FALSE, IS_TRUE, MAY_BE };

/* Decides "[ A = B ]" and "[ A != B ]" on the platform, which shift the numbers of entries. */
static enum truth decide(struct grub *grub, struct strings test)
{
    if (test.count < 4 || test.count > 5 || !grub_is_among(test.items[0], "[ test") ||
        !grub_is_among(test.items[2], "= == !="))
        return MAY_BE;
    const char *left = grub_known_value(grub->menu, grub->build, test.items[1]);
    const char *right = grub_known_value(grub->menu, grub->build, test.items[3]);
    if (!left || !right)
        return MAY_BE;
    return (strcmp(left, right) == 0) == (test.items[2][0] == '=') ? IS_TRUE : IS_FALSE;
}

struct branch {
    bool is_skipped;
    bool is_settled; /* this or an earlier branch is surely taken */
    bool is_doubtful;
};

struct branches LIST_OF(struct branch);

static void enter_branch(struct grub *grub, struct branch *branch, enum truth truth)
{
    branch->is_skipped = branch->is_settled || truth == IS_FALSE;
    if (!branch->is_skipped && truth == MAY_BE && !branch->is_doubtful) {
        branch->is_doubtful = true;
        grub->doubts++;
    }
    branch->is_settled |= truth == IS_TRUE;
}

static bool is_skipping(struct branches open)
{
    return open.count && open.items[open.count - 1].is_skipped;
}

/* Acts on the keywords that begin a command, and returns the rest of it. */
static struct strings follow_keywords(struct grub *grub, struct branches *open,
                                      struct strings words)
{
    for (; words.count; words = strings_rest(words)) {
        const char *word = words.items[0];
        if (grub_is_among(word, "if while until for"))
            LIST_ADD(*open, (struct branch){.is_settled = is_skipping(*open)});
        struct branch *branch = open->count ? &open->items[open->count - 1] : &(struct branch){0};

        if (grub_is_among(word, "if elif")) {
            enter_branch(grub, branch, decide(grub, strings_rest(words)));
        } else if (grub_is_among(word, "while until for")) {
            enter_branch(grub, branch, MAY_BE);
            if (word[0] == 'f') {
                grub_define_loop_variable(grub, strings_rest(words));
                return (struct strings){0};
            }
        } else if (grub_is_among(word, "else")) {
            enter_branch(grub, branch, IS_TRUE);
        } else if (grub_is_among(word, "fi done") && open->count) {
            grub->doubts -= branch->is_doubtful;
            open->count--;
        } else if (!grub_is_among(word, "then do !")) {
            break;
        }
        grub->stretch++;
    }
    return words;
}

void grub_run(struct grub *grub, struct span script)
{
    if (!menu_enter(grub->menu))
        return;
    unsigned outer_doubts = grub->doubts;
    struct branches open = {0};
    for (size_t before = pool_size(); script.length; before = pool_size()) {
        size_t length = script.length;
        struct strings words = follow_keywords(grub, &open, grub_take_command(&script));
        struct span block = grub_take_block(&script);
        span_drop_prefix(&script, "}");
        if (!menu_spend(grub->menu, length - script.length + (pool_size() - before) / 8))
            break;
        if (words.count && !is_skipping(open))
            grub_run_command(grub, words, block);
    }
    grub->doubts = outer_doubts;
    menu_leave(grub->menu);
}
