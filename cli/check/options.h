#pragma once

#include "isacheck.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_PROMETHEUS, FORMAT_NFD, FORMAT_COUNT };

struct options {
    bool level, dump;
    struct isacheck_features required;
    enum format format;
    char **files;
    size_t file_count;
};

/* Ends the program on --help, --version and wrong usage. */
struct options options_parse(int argc, char **argv);
