#pragma once

/* Removes a folder and all in it, without following links or entering other file systems. */
void folder_remove(const char *path);
