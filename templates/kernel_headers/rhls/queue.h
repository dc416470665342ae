/* A stream in software. The compiler and the simulator know this layout. */
#ifndef RHLS_QUEUE_H
#define RHLS_QUEUE_H

struct __rhls_queue {
    unsigned char *bytes;
    __SIZE_TYPE__ oldest, end, capacity, slots;
};

#endif
