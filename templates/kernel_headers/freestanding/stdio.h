/* For a target without a C library: the functions that hardware has. */
#ifndef RHLS_FREESTANDING_STDIO_H
#define RHLS_FREESTANDING_STDIO_H

#include <stddef.h>

#define EOF (-1)

#ifdef __cplusplus
extern "C" {
#endif

int printf(const char *, ...);
int putchar(int);
int puts(const char *);

#ifdef __cplusplus
}
#endif

#endif
