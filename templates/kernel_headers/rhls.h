/* Marks for the kernels of rhls, which mean nothing to another compiler, and streams and processes, which work with any. */
#ifndef RHLS_H
#define RHLS_H

#ifdef __RHLS__

/* In front of a function: it becomes a Verilog module. */
#define RHLS_KERNEL __attribute__((annotate("rhls-kernel")))

/* In front of a kernel's pointer parameter: it may overlap the others so marked. */
#define RHLS_MAY_ALIAS __attribute__((annotate("rhls-may-alias")))

/* For test benches under `cargo rhls cosim`. */
#ifdef __cplusplus
extern "C" {
#endif
/* Resets the hardware, and gives the kernel's own statics their initial values. */
void rhls_reset(void);
/* Copies `bytes` from `value` to `address` just before this cycle of the next call, as the world changes a `volatile`. */
void rhls_change_at(unsigned long long cycle, volatile void *address, const void *value, __SIZE_TYPE__ bytes);
#ifdef __cplusplus
}
#endif

#else

#if __STDC_HOSTED__
#include <stdio.h>
#endif

#define RHLS_KERNEL
#define RHLS_MAY_ALIAS

#endif

/* The type of a stream of T. Name it with a typedef, and pass it by address. */
#define RHLS_STREAM(T)                    \
    struct {                              \
        struct __rhls_queue __rhls_queue; \
        __typeof__(T) *__rhls_element;    \
    }

/* Makes a local stream empty, and states how many values it must hold in hardware. A static one starts empty. */
#define rhls_open(stream, depth) __rhls_stream_open(&(stream)->__rhls_queue, depth)

#define rhls_write(stream, ...)                                                              \
    __extension__({                                                                          \
        __typeof__(*(stream)->__rhls_element) __rhls_written = (__VA_ARGS__);                \
        __rhls_stream_write(&(stream)->__rhls_queue, &__rhls_written, sizeof __rhls_written); \
    })

/* Gives the oldest value. Hardware waits for one; software ends the program if there is none. */
#define rhls_read(stream)                                                               \
    __extension__({                                                                     \
        __typeof__(*(stream)->__rhls_element) __rhls_oldest;                            \
        __rhls_stream_read(&(stream)->__rhls_queue, &__rhls_oldest, sizeof __rhls_oldest); \
        __rhls_oldest;                                                                  \
    })

#define rhls_empty(stream) __rhls_stream_empty(&(stream)->__rhls_queue)
/* Only an argument or a stream between processes can be full, and only in hardware. */
#define rhls_full(stream) __rhls_stream_full(&(stream)->__rhls_queue)

/* Reads memory without waiting for the answer, which `rhls_response` takes later. */
#define rhls_request(stream, address) rhls_write(stream, *(address))
#define rhls_response(stream) rhls_read(stream)

/* Calls `void function(void *)`, and returns once that and all the processes that it has spawned have ended. */
#define rhls_scope(function, ...) __rhls_process_scope(function, (__VA_ARGS__), 0)
/* Starts `void function(void *)` as a process, which runs beside the code after this. */
#define rhls_spawn(function, ...) __rhls_process_spawn(function, (__VA_ARGS__), 0, 0)

/* The rest is how streams work in software. The compiler and the simulator know these names. */

#include "rhls/queue.h"

#if !defined __RHLS__ && __STDC_HOSTED__ && defined __GLIBC__
#include "rhls/processes.h"
#else
#ifdef __cplusplus
extern "C" {
#endif
void __rhls_process_scope(void (*function)(void *), void *argument, const void *name);
void __rhls_process_spawn(void (*function)(void *), void *argument, __SIZE_TYPE__ bytes, const void *scope_name);
void __rhls_process_task(void (*function)(void *), void *argument, __SIZE_TYPE__ bytes, const void *task);
unsigned __rhls_process_number(void);
#ifdef __RHLS__
void __rhls_process_take(struct __rhls_queue *queue);
void __rhls_process_gave(const struct __rhls_queue *queue, __SIZE_TYPE__ size);
void __rhls_process_yield(void);
#else
/* Without `<ucontext.h>` there are streams, but no processes. */
#define __rhls_process_take(queue) ((void)0)
#define __rhls_process_gave(queue, size) ((void)0)
#define __rhls_process_yield() ((void)0)
#endif
#ifdef __cplusplus
}
#endif
#endif

static inline void __rhls_stream_open(struct __rhls_queue *queue, __SIZE_TYPE__ slots) {
    struct __rhls_queue empty = {0, 0, 0, 0, slots};
    *queue = empty;
}

/* The streams that stand behind one, each of which takes a value in turn. */
struct __rhls_route {
    char *first;
    __SIZE_TYPE__ stride, count, next;
};

/* In the `capacity` of a queue whose `bytes` are a route. */
#define __RHLS_ROUTED ((__SIZE_TYPE__)-1)

static inline void __rhls_stream_route(struct __rhls_queue *queue, void *first, __SIZE_TYPE__ stride, __SIZE_TYPE__ count,
                                       __SIZE_TYPE__ slots, struct __rhls_route *route) {
    struct __rhls_route start = {(char *)first, stride, count, 0};
    struct __rhls_queue routed = {(unsigned char *)route, 0, 0, __RHLS_ROUTED, slots};
    *route = start;
    *queue = routed;
}

/* Tells the compiler that several tasks may have an end of `queue`. */
static inline void __rhls_stream_balance(const void *queue) { (void)queue; }

/* The queue that has the values of `queue` now. A route then goes on by `step`. */
static inline struct __rhls_queue *__rhls_stream_behind(const struct __rhls_queue *queue, __SIZE_TYPE__ step) {
    if (queue->capacity != __RHLS_ROUTED) return (struct __rhls_queue *)queue;
    struct __rhls_route *route = (struct __rhls_route *)queue->bytes;
    __SIZE_TYPE__ current = route->next;
    route->next = (current + step) % route->count;
    return (struct __rhls_queue *)(route->first + current * route->stride);
}

static inline int __rhls_stream_empty(const struct __rhls_queue *queue) {
    queue = __rhls_stream_behind(queue, 0);
    if (queue->oldest == queue->end) __rhls_process_yield();
    return queue->oldest == queue->end;
}

static inline __SIZE_TYPE__ __rhls_stream_length(const struct __rhls_queue *queue, __SIZE_TYPE__ size) {
    queue = __rhls_stream_behind(queue, 0);
    __rhls_process_yield();
    return (queue->end - queue->oldest) / size;
}

static inline int __rhls_stream_full(const struct __rhls_queue *queue) {
    (void)queue;
    return 0;
}

static inline void __rhls_stream_write(struct __rhls_queue *queue, const void *value, __SIZE_TYPE__ size) {
    queue = __rhls_stream_behind(queue, 1);
    if (queue->capacity - queue->end < size) {
        queue->capacity = 2 * (queue->end + size);
        queue->bytes = (unsigned char *)__builtin_realloc(queue->bytes, queue->capacity);
        if (!queue->bytes) __builtin_abort();
    }
    __builtin_memcpy(queue->bytes + queue->end, value, size);
    queue->end += size;
    __rhls_process_gave(queue, size);
}

static inline void __rhls_stream_starved(void) {
#if __STDC_HOSTED__ && !defined __RHLS__
    fputs("error: a value is read from a stream that is empty\n", stderr);
#endif
    __builtin_abort();
}

static inline void __rhls_stream_read(struct __rhls_queue *queue, void *value, __SIZE_TYPE__ size) {
    queue = __rhls_stream_behind(queue, 1);
    __rhls_process_take(queue);
    if (queue->oldest == queue->end) __rhls_stream_starved();
    __builtin_memcpy(value, queue->bytes + queue->oldest, size);
    queue->oldest += size;
    /* An empty stream owns nothing, so it needs no destructor. */
    if (queue->oldest == queue->end) {
        __builtin_free(queue->bytes);
        queue->bytes = 0;
        queue->oldest = queue->end = queue->capacity = 0;
    }
}

#endif
