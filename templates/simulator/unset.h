// Knows which bits the native kernel has never set. This is both C and C++, and one file of a program includes it.
//
// `rhls-compiler` runs LLVM's MemorySanitizer over the kernel, in the mode that it has for operating systems. That keeps
// a shadow bit for each bit of a value, and asks the functions below where the shadow of memory is. A shadow bit is 1 if
// the bit comes from a local variable or a block that was not given a value. All other memory counts as set.
#ifndef RHLS_SIM_UNSET_H
#define RHLS_SIM_UNSET_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "rhls/processes.h"

#ifdef __APPLE__
#include <malloc/malloc.h>
#define malloc_usable_size malloc_size
#else
#include <malloc.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum {
    // The shadow of each such part of the address space is mapped when it is first needed.
    UNSET_CHUNK = 1 << 28,
    UNSET_CHUNKS = 1 << 20,
    // The most that one access covers, which is a struct that is passed by value.
    UNSET_WIDEST = 1 << 24,
};

static uint8_t *unset_chunks[UNSET_CHUNKS];
// A test bench may call the kernel's functions too. Their loads then find zeros, and their stores are dropped.
static uint8_t unset_zeros[UNSET_WIDEST] __attribute__((aligned(4096)));
static uint8_t unset_dropped[UNSET_WIDEST] __attribute__((aligned(4096)));
// Room for the shadows of parameters and results.
static __thread uint64_t unset_context[1024];
// While this thread runs the native kernel, the lowest address that its stack has reached; else 0.
static __thread uintptr_t unset_stack_end;

static inline uint8_t *unset_shadow(uintptr_t address) {
    uint8_t **chunk = &unset_chunks[address / UNSET_CHUNK % UNSET_CHUNKS];
    if (!*chunk) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        void *mapped = mmap(NULL, UNSET_CHUNK + UNSET_WIDEST, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (mapped == MAP_FAILED) perror("cannot map the native kernel's shadow memory"), abort();
        *chunk = (uint8_t *)mapped;
    }
    return *chunk + address % UNSET_CHUNK;
}

// The bits of the byte at `address` that were never set.
static inline uint8_t unset_bits(uintptr_t address) { return *unset_shadow(address); }

// How many of `count` bytes from `address` on have their shadows in a row.
static inline size_t unset_run(uintptr_t address, size_t count) {
    size_t room = UNSET_CHUNK - address % UNSET_CHUNK;
    return count < room ? count : room;
}

static inline void unset_fill(uintptr_t address, size_t count, uint8_t bits) {
    for (size_t run; count > 0; address += run, count -= run) {
        run = unset_run(address, count);
        memset(unset_shadow(address), bits, run);
    }
}

static inline void unset_move(uintptr_t to, uintptr_t from, size_t count) {
    if (unset_run(to, count) == count && unset_run(from, count) == count) {
        memmove(unset_shadow(to), unset_shadow(from), count);
        return;
    }
    for (size_t done = 0; done < count; done++) {
        size_t at = to < from ? done : count - 1 - done;
        *unset_shadow(to + at) = unset_bits(from + at);
    }
}

// Just before the native kernel is called. `stack` is above all its frames.
static inline void unset_begin(uintptr_t stack) {
    memset(unset_context, 0, sizeof unset_context);
    unset_stack_end = stack;
}

// Just after. The next call's arguments may lie where the kernel's frames were.
static inline void unset_end(uintptr_t stack) {
    unset_fill(unset_stack_end, stack - unset_stack_end, 0);
    unset_stack_end = 0;
}

static inline void unset_mark(const void *address, size_t count, uint8_t bits) {
    if (unset_stack_end) unset_fill((uintptr_t)address, count, bits);
}

// What MemorySanitizer calls. Origins are not tracked.

struct unset_metadata {
    void *shadow, *origin;
};

static inline struct unset_metadata unset_find(const void *address, uint8_t *outside_kernel) {
    struct unset_metadata found = {unset_stack_end ? unset_shadow((uintptr_t)address) : outside_kernel, unset_dropped};
    return found;
}

#define UNSET_ACCESS(size)                                                                                       \
    struct unset_metadata __msan_metadata_ptr_for_load_##size(void *at) { return unset_find(at, unset_zeros); } \
    struct unset_metadata __msan_metadata_ptr_for_store_##size(void *at) { return unset_find(at, unset_dropped); }
UNSET_ACCESS(1)
UNSET_ACCESS(2)
UNSET_ACCESS(4)
UNSET_ACCESS(8)
#undef UNSET_ACCESS

struct unset_metadata __msan_metadata_ptr_for_load_n(void *at, size_t count) { return unset_find(at, unset_zeros); }
struct unset_metadata __msan_metadata_ptr_for_store_n(void *at, size_t count) { return unset_find(at, unset_dropped); }

// Each function of the kernel calls this first.
__attribute__((noinline)) void *__msan_get_context_state(void) {
    uintptr_t below_caller = (uintptr_t)__builtin_frame_address(0);
    // A process has a stack of its own, which never holds an argument.
    if (!__rhls_scheduler.running && below_caller < unset_stack_end) unset_stack_end = below_caller;
    return unset_context;
}

void __msan_poison_alloca(void *address, size_t count, const char *name) { unset_mark(address, count, 0xff); }
void __msan_unpoison_alloca(void *address, size_t count) { unset_mark(address, count, 0); }
void __msan_instrument_asm_store(void *address, size_t count) { unset_mark(address, count, 0); }
// A branch or an address depends on an unset bit. That is undefined, and shows as a mismatch if it matters.
void __msan_warning(uint32_t origin) {}

void *__msan_memmove(void *to, const void *from, size_t count) {
    memmove(to, from, count);
    if (unset_stack_end) unset_move((uintptr_t)to, (uintptr_t)from, count);
    return to;
}

void *__msan_memcpy(void *to, const void *from, size_t count) { return __msan_memmove(to, from, count); }

void *__msan_memset(void *to, int byte, size_t count) {
    memset(to, byte, count);
    unset_mark(to, count, 0);
    return to;
}

// What `rhls-compiler` adds for the library, which MemorySanitizer does not see into.

void __rhls_unset_block(void *block, uint64_t count, uint32_t is_set) {
    if (block) unset_mark(block, count, is_set ? 0 : 0xff);
}

char *__rhls_unset_strcpy(char *to, const char *from) { return (char *)__msan_memmove(to, from, strlen(from) + 1); }

char *__rhls_unset_strcat(char *to, const char *from) {
    __rhls_unset_strcpy(to + strlen(to), from);
    return to;
}

char *__rhls_unset_strncpy(char *to, const char *from, size_t count) {
    unset_mark(to, count, 0);
    return strncpy(to, from, count);
}

// Memory that goes back to the heap may become an argument, so it must count as set.
void __rhls_unset_free(void *block) {
    if (block) unset_mark(block, malloc_usable_size(block), 0);
    free(block);
}

// Only the queues of streams grow.
void *__rhls_unset_realloc(void *block, size_t count) {
    size_t room = block ? malloc_usable_size(block) : 0;
    if (count <= room) return block;
    void *grown = malloc(count > 2 * room ? count : 2 * room);
    if (!grown) return NULL;
    if (block) __msan_memmove(grown, block, room);
    __rhls_unset_free(block);
    return grown;
}

#ifdef __cplusplus
}
#endif

#endif
