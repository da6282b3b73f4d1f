/* embed for an initrd by itself. */
#pragma once

#include "range.h"
#include "request.h"

void initrd_file_run(const struct request *request, struct range image);
