/* embed for a guard's own file, for people who place and sign guards by hand. */
#pragma once

#include "range.h"
#include "request.h"

bool guard_file_recognise(struct range image);
void guard_file_run(const struct request *request, struct range image);
