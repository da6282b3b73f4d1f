/* Secure Boot signatures on EFI programs. */
#pragma once

#include "request.h"

bool is_efi_program(struct span file);
bool is_signed(struct span efi_program);

/* Writes a guard with the policy in its slot, signed if the request has a key. Needs the
 * workspace, and ends the program on failure. */
void guard_save(struct span guard, const struct policy *policy, const struct request *request,
                const char *path);
