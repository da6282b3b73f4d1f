/* A private folder that is gone when the command ends: by return, err(), a signal or a crash. */
#pragma once

/* Makes the folder inside `parent`, or inside $TMPDIR for NULL. Call it once, before any thread
 * starts. It returns in a child process; the first one stays behind to clean up. */
void workspace_open(const char *parent);

/* The absolute path, to be freed, for a file or folder of that name in the workspace. */
__attribute__((format(printf, 1, 2))) char *workspace_path(const char *format, ...);

/* fork(), for running a tool: the child is killed when the command ends. */
int workspace_fork(void);
