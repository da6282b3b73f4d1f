/* The refusal, for the command line and for every guard. */
#pragma once

#include "isacheck.h"
#include "text.h"

struct refusal {
    const struct isacheck_snapshot *snapshot;
    const struct isacheck_verdict *verdict;
    const char *name; /* empty for none */
    const char *url;  /* likewise */
    /* Finished lines that a guard adds. With up to three, the whole is cut to fit 80x25. */
    const char *guard_lines;
};

void text_add_refusal(struct text *text, const struct refusal *refusal);
