/* libisacheck: which x86-64 level and features a processor has, and what to tell people when
 * that is not enough.
 *
 *     isacheck_probe() -> snapshot -> isacheck_judge() -> verdict -> isacheck_refusal()
 *
 * No call allocates, does I/O or keeps state, so all are thread-safe. Calls that write text
 * always end it with a NUL and cut it to fit; ISACHECK_TEXT_SIZE bytes hold any of them whole.
 */
#ifndef ISACHECK_H
#define ISACHECK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ISACHECK_TEXT_SIZE 4096

/* The levels of the x86-64 psABI. Each includes those below it. */
enum isacheck_level {
    ISACHECK_LEVEL_NONE,
    ISACHECK_LEVEL_V1,
    ISACHECK_LEVEL_V2,
    ISACHECK_LEVEL_V3,
    ISACHECK_LEVEL_V4,
};

/* "x86-64-v3", or "none". */
const char *isacheck_level_name(enum isacheck_level level);

/* The level that programs can use here. Cheaper than a probe: it reads only what decides. */
enum isacheck_level isacheck_usable_level(void);

/* ---- Features ----
 * They are numbered from 0 to isacheck_feature_count() - 1. Numbers may change between
 * releases; names do not. */

/* A set of features. A requirement is such a set. All zeroes is the empty one. */
struct isacheck_features {
    uint32_t bits[8];
};

int isacheck_feature_count(void);

/* The name that isacheck prints, or NULL where there is no such feature. */
const char *isacheck_feature_name(int feature);

/* The lowest level that includes the feature, or ISACHECK_LEVEL_NONE. */
enum isacheck_level isacheck_feature_level(int feature);

/* Looks up a name of `length` bytes, in any case and in other tools' spellings. -1 if unknown. */
int isacheck_feature_find(const char *name, size_t length);

bool isacheck_features_has(struct isacheck_features set, int feature);

/* The highest level that the set includes whole. */
enum isacheck_level isacheck_features_level(struct isacheck_features set);

/* Everything that a level includes. */
struct isacheck_features isacheck_level_features(enum isacheck_level level);

/* ---- Requirements ---- */

/* Reads a level, features or both: "v3", "x86-64-v2,avx". On failure, returns false and writes
 * the cause to `error`. */
bool isacheck_requirement_parse(const char *text, struct isacheck_features *required, char *error,
                                size_t error_size);

/* Writes the shortest spelling, "x86-64-v2,avx", and returns `out`. */
char *isacheck_requirement_format(struct isacheck_features required, char *out, size_t size);

/* ---- Snapshots ---- */

/* What was read from a machine, undecoded. Copy it freely; leave its fields to the library. */
struct isacheck_snapshot {
    uint32_t leaves[24][4];
    uint32_t unrecorded_leaves;          /* one bit for each leaf that a dump left out */
    struct isacheck_features unrecorded; /* what a list of flags has no name for */
    uint32_t xcr0;
    bool under_os; /* otherwise XCR0 means nothing, and the hardware is judged */
    char system_vendor[64];
    char system_product[64];
    char kernel_option[64];
};

/* Reads the processor that the caller runs on. */
void isacheck_probe(struct isacheck_snapshot *snapshot);

/* Optional, for better remedies: the SMBIOS system vendor and product, which tell hypervisors
 * apart. Linux has them in /sys/class/dmi/id/sys_vendor and product_name. */
void isacheck_snapshot_set_system(struct isacheck_snapshot *snapshot, const char *vendor,
                                  const char *product);

/* Optional, for better remedies: the kernel's command line, which may switch features off. */
void isacheck_snapshot_set_cmdline(struct isacheck_snapshot *snapshot, const char *cmdline);

/* Writes the processor's brand string, or failing that its vendor, and returns `out`. */
char *isacheck_processor_name(const struct isacheck_snapshot *snapshot, char *out, size_t size);

/* "VMware", say; "unknown" for one that cannot be told; NULL on a physical machine. */
const char *isacheck_hypervisor_name(const struct isacheck_snapshot *snapshot);

/* ---- Verdicts ---- */

/* The likely reason that features are missing. */
enum isacheck_cause {
    ISACHECK_CAUSE_NONE,
    ISACHECK_CAUSE_PROCESSOR,    /* this model does not have them */
    ISACHECK_CAUSE_HYPERVISOR,   /* the virtual machine is not given them */
    ISACHECK_CAUSE_KERNEL,       /* the hardware has them all, and the OS switched them off */
    ISACHECK_CAUSE_FIRMWARE,     /* firmware setup may have switched them off */
    ISACHECK_CAUSE_FIRMWARE_CAP, /* "Limit CPUID Maxval" hides the leaves that would tell */
    ISACHECK_CAUSE_UNRECORDED,   /* the dump leaves out the leaves that would tell */
};

struct isacheck_verdict {
    bool met;
    enum isacheck_cause cause;
    enum isacheck_level level; /* what is usable */
    enum isacheck_level hardware_level;
    struct isacheck_features usable;
    struct isacheck_features hardware;
    struct isacheck_features required;
    struct isacheck_features missing;
};

struct isacheck_verdict isacheck_judge(const struct isacheck_snapshot *snapshot,
                                       struct isacheck_features required);

/* ---- Messages, in plain ASCII. Each returns `out`. ---- */

/* One sentence on why features are missing; empty when none are. */
char *isacheck_explain(const struct isacheck_snapshot *snapshot,
                       const struct isacheck_verdict *verdict, char *out, size_t size);

/* How to get them on this machine, one step a line; empty when nothing would help. */
char *isacheck_remedy(const struct isacheck_snapshot *snapshot,
                      const struct isacheck_verdict *verdict, char *out, size_t size);

/* The whole refusal, 79 columns wide. `name` is what cannot run, and `url` where to get a build
 * that can; either may be NULL. */
char *isacheck_refusal(const struct isacheck_snapshot *snapshot,
                       const struct isacheck_verdict *verdict, const char *name, const char *url,
                       char *out, size_t size);

#ifdef __cplusplus
}
#endif

#endif
