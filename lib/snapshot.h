/* The CPUID leaves that a snapshot holds, for the code that fills or decodes one. */
#pragma once

#include "isacheck.h"

/* In reading order: whether a leaf exists depends on earlier ones only. */
enum leaf {
    LEAF_VENDOR,
    LEAF_BASIC,
    LEAF_STRUCTURED,
    LEAF_EXTENDED_MAX,
    LEAF_EXTENDED,
    LEAVES_OF_LEVELS, /* those above decide the level */
    LEAF_STRUCTURED_1 = LEAVES_OF_LEVELS,
    LEAF_AVX10,
    LEAF_HYPERVISOR,
    LEAF_BRAND_1,
    LEAF_BRAND_2,
    LEAF_BRAND_3,
    LEAF_COUNT,
};

enum cpuid_register { REG_EAX, REG_EBX, REG_ECX, REG_EDX };

#define BASIC_ECX_OSXSAVE (1U << 27)
#define BASIC_ECX_HYPERVISOR (1U << 31)

struct leaf_address {
    uint32_t number;
    uint32_t subleaf;
};

extern const struct leaf_address leaf_addresses[LEAF_COUNT];

/* Past the highest leaf, processors answer with another leaf's data. */
bool snapshot_has_leaf(const struct isacheck_snapshot *snapshot, enum leaf leaf);

/* Executes CPUID with these registers, and leaves the answer in them. */
typedef void cpuid_function(uint32_t registers[4]);

/* Starts a snapshot of the hardware with the first `leaf_count` leaves. */
void snapshot_read(struct isacheck_snapshot *snapshot, cpuid_function *cpuid, int leaf_count);

/* Twelve characters and a NUL: "GenuineIntel", "KVMKVMKVM". */
enum { SIGNATURE_SIZE = 13 };
void snapshot_vendor(const struct isacheck_snapshot *snapshot, char out[SIGNATURE_SIZE]);
void snapshot_hypervisor_signature(const struct isacheck_snapshot *snapshot,
                                   char out[SIGNATURE_SIZE]);
