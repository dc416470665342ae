/* Streams for the plain build, which must share no code with rhls. */
#include <stdlib.h>

#define RHLS_STREAM(T)      \
    struct {                \
        T *values;          \
        size_t oldest, end; \
    }

#define rhls_open(stream, depth) ((stream)->values = NULL, (stream)->oldest = (stream)->end = 0)
#define rhls_empty(stream) ((stream)->oldest == (stream)->end)
#define rhls_read(stream) (rhls_empty(stream) ? abort() : (void)0, (stream)->values[(stream)->oldest++])
#define rhls_write(stream, value)                                                                     \
    do {                                                                                              \
        (stream)->values = realloc((stream)->values, ((stream)->end + 1) * sizeof *(stream)->values); \
        (stream)->values[(stream)->end++] = (value);                                                  \
    } while (0)
