/* For a target without a C library: the functions that hardware has. */
#ifndef RHLS_FREESTANDING_STDLIB_H
#define RHLS_FREESTANDING_STDLIB_H

#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((noreturn)) void abort(void);
__attribute__((noreturn)) void exit(int);
int abs(int);
long labs(long);
long long llabs(long long);
void *calloc(size_t, size_t);
void *malloc(size_t);
void free(void *);

#ifdef __cplusplus
}

inline long abs(long __x) { return labs(__x); }
inline long long abs(long long __x) { return llabs(__x); }
inline float abs(float __x) { return __builtin_fabsf(__x); }
inline double abs(double __x) { return __builtin_fabs(__x); }
#endif

#endif
