#include "check.h"

#include "isacheck.h"

#include <stdio.h>
#include <string.h>

enum status check_main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], "--level") != 0)
        usage_error("isacheck", "unknown option");
    puts(isacheck_level_name(isacheck_usable_level()));
    return STATUS_OK;
}
