/* embed for a bare El Torito boot file, for distributions that place the guards by hand. */
#pragma once

#include "range.h"
#include "request.h"

bool bios_file_recognise(struct range image);
void bios_file_run(const struct request *request, struct range image);
