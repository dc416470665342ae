/* For a target without a C library. */
#pragma once

#include <stddef.h>

typedef ptrdiff_t ssize_t;
