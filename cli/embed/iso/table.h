/* The coverage table, for people and as JSON. */
#pragma once

#include "coverage.h"
#include "embed/request.h"

void table_print(const struct request *request, const struct coverage *coverage,
                 struct strings warnings);
