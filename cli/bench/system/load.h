/* How much of the suite's processor went to other work. */
#pragma once

struct load {
    double wall, others; /* in seconds, from arbitrary starts; `others` is NAN if not known */
};

struct load load_now(int cpu);

/* From 0 to 1, or NAN where it cannot be told. */
double load_share_since(struct load start, int cpu);
