/* The output, which appears whole or not at all, and never in the input's place. */
#pragma once

/* Checks the name, and opens the workspace beside it. */
void output_begin(const char *path, int input_fd);

/* The file to create, in the workspace. */
const char *output_draft(void);

/* Syncs the draft and gives it the output's name. It gets the input's permissions, since an
 * initrd may hold keys. */
void output_commit(void);
