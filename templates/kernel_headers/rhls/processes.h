/* Runs processes in software. They take turns on one thread, in a fixed order, so each run is the same.
 *
 * A process runs until it has to wait. The program itself lets them run whenever it waits for a stream or tests one.
 * Every file that includes this has the definitions, and the linker keeps one of each.
 */
#ifndef RHLS_PROCESSES_H
#define RHLS_PROCESSES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "queue.h"

#ifdef __cplusplus
extern "C" {
#endif

#define __RHLS_SHARED __attribute__((weak))

enum {
    __RHLS_STACK_BYTES = 1 << 23,
    /* No queue of the hardware holds more, so a process that never reads can be stopped here. */
    __RHLS_MOST_VALUES = 1 << 18,
    /* After so many rounds of polls with no value moved, the processes count as idle. */
    __RHLS_IDLE_POLLS = 256
};

/* In the `slots` of a queue: a process takes its values. */
#define __RHLS_HAS_READER ((size_t)1 << (8 * sizeof(size_t) - 1))

enum __rhls_wait { __RHLS_NOTHING, __RHLS_VALUE, __RHLS_ROOM, __RHLS_CHILDREN, __RHLS_ENDED };

struct __rhls_process {
    ucontext_t context;
    struct __rhls_process *next;
    void (*function)(void *);
    void *argument;
    /* The `hls::task` that it is, which is numbered from 1. */
    const void *task;
    unsigned number;
    /* The counts of running processes of the scope that has spawned it, and of its own innermost scope. */
    size_t *parent_scope, *scope;
    enum __rhls_wait waits_for;
    const struct __rhls_queue *queue;
    size_t most_bytes;
    char *stack;
};

struct __rhls_scheduler {
    ucontext_t program;
    /* In the order of their start. */
    struct __rhls_process *first, *last;
    /* Those that have ended, for their stacks. */
    struct __rhls_process *spare;
    /* Null while the program itself runs. */
    struct __rhls_process *running;
    size_t *program_scope;
    unsigned tasks;
    /* Whether a value has moved, or a process has started or ended, since this was cleared. */
    int has_changed;
};

__RHLS_SHARED struct __rhls_scheduler __rhls_scheduler;

static inline int __rhls_can_run(const struct __rhls_process *process) {
    switch (process->waits_for) {
    case __RHLS_NOTHING: return 1;
    case __RHLS_VALUE: return process->queue->oldest != process->queue->end;
    case __RHLS_ROOM: return process->queue->end - process->queue->oldest < process->most_bytes;
    case __RHLS_CHILDREN: return *process->scope == 0;
    default: return 0;
    }
}

static inline void __rhls_retire_ended(void) {
    struct __rhls_scheduler *all = &__rhls_scheduler;
    struct __rhls_process **link = &all->first;
    all->last = NULL;
    while (*link) {
        struct __rhls_process *process = *link;
        if (process->waits_for == __RHLS_ENDED) {
            *link = process->next;
            process->next = all->spare;
            all->spare = process;
        } else {
            all->last = process;
            link = &process->next;
        }
    }
}

/* For the program itself: runs the processes until they all wait, or only poll. */
__RHLS_SHARED void __rhls_process_settle(void) {
    struct __rhls_scheduler *all = &__rhls_scheduler;
    int has_run = all->has_changed;
    for (int idle_rounds = 0; has_run && idle_rounds < __RHLS_IDLE_POLLS;) {
        has_run = all->has_changed = 0;
        for (struct __rhls_process *process = all->first; process; process = process->next) {
            if (!__rhls_can_run(process)) continue;
            has_run = 1;
            all->running = process;
            swapcontext(&all->program, &process->context);
        }
        all->running = NULL;
        __rhls_retire_ended();
        idle_rounds = all->has_changed ? 0 : idle_rounds + 1;
    }
}

static inline void __rhls_suspend(enum __rhls_wait waits_for, const struct __rhls_queue *queue) {
    struct __rhls_process *process = __rhls_scheduler.running;
    process->waits_for = waits_for;
    process->queue = queue;
    swapcontext(&process->context, &__rhls_scheduler.program);
}

/* Lets the others run. */
__RHLS_SHARED void __rhls_process_yield(void) {
    if (__rhls_scheduler.running) {
        __rhls_suspend(__RHLS_NOTHING, NULL);
    } else if (__rhls_scheduler.first) {
        __rhls_process_settle();
    }
}

/* Before a value is taken from `queue`. It is still empty afterwards only if none can come. */
__RHLS_SHARED void __rhls_process_take(struct __rhls_queue *queue) {
    struct __rhls_scheduler *all = &__rhls_scheduler;
    int is_empty = queue->oldest == queue->end;
    if (!all->first) return;
    if (all->running || is_empty) queue->slots |= __RHLS_HAS_READER;
    if (is_empty && all->running) __rhls_suspend(__RHLS_VALUE, queue);
    if (is_empty && !all->running) __rhls_process_settle();
    all->has_changed = 1;
}

/* After a value of `size` bytes has been added to `queue`. */
__RHLS_SHARED void __rhls_process_gave(const struct __rhls_queue *queue, size_t size) {
    struct __rhls_scheduler *all = &__rhls_scheduler;
    if (!all->first) return;
    all->has_changed = 1;
    if (!all->running || queue->end - queue->oldest < __RHLS_MOST_VALUES * size) return;
    all->running->most_bytes = __RHLS_MOST_VALUES * size;
    __rhls_suspend(queue->slots & __RHLS_HAS_READER ? __RHLS_ROOM : __RHLS_NOTHING, queue);
}

static inline void __rhls_run_process(void) {
    struct __rhls_process *process = __rhls_scheduler.running;
    do {
        process->function(process->argument);
    } while (process->task);
    if (process->parent_scope) --*process->parent_scope;
    __rhls_scheduler.has_changed = 1;
    __rhls_suspend(__RHLS_ENDED, NULL);
}

static inline void __rhls_fail(const char *cause) {
    fprintf(stderr, "error: %s\n", cause);
    abort();
}

/* With `bytes` above 0, the process gets a copy of so many at `argument`. */
__RHLS_SHARED struct __rhls_process *__rhls_process_start(void (*function)(void *), void *argument, size_t bytes) {
    struct __rhls_scheduler *all = &__rhls_scheduler;
    struct __rhls_process *process = all->spare;
    char *stack = process ? process->stack : (char *)malloc(__RHLS_STACK_BYTES);
    if (process) all->spare = process->next;
    if (!process) process = (struct __rhls_process *)malloc(sizeof *process);
    if (!process || !stack || bytes > __RHLS_STACK_BYTES / 2) __rhls_fail("there is no memory for a process");

    memset(process, 0, sizeof *process);
    char *top = (char *)((size_t)(stack + __RHLS_STACK_BYTES - bytes) & ~(size_t)4095);
    process->stack = stack;
    process->function = function;
    process->argument = bytes > 0 ? memcpy(top, argument, bytes) : argument;
    process->number = all->running ? all->running->number : 0;
    getcontext(&process->context);
    process->context.uc_stack.ss_sp = stack;
    process->context.uc_stack.ss_size = (size_t)(top - stack);
    makecontext(&process->context, __rhls_run_process, 0);

    *(all->last ? &all->last->next : &all->first) = process;
    all->last = process;
    all->has_changed = 1;
    return process;
}

static inline size_t **__rhls_current_scope(void) {
    return __rhls_scheduler.running ? &__rhls_scheduler.running->scope : &__rhls_scheduler.program_scope;
}

/* Only the compiler looks at the names of scopes. */
__RHLS_SHARED void __rhls_process_spawn(void (*function)(void *), void *argument, size_t bytes, const void *scope_name) {
    (void)scope_name;
    size_t *scope = *__rhls_current_scope();
    if (!scope) __rhls_fail("a process is spawned outside a scope");
    ++*scope;
    __rhls_process_start(function, argument, bytes)->parent_scope = scope;
}

__RHLS_SHARED void __rhls_process_scope(void (*function)(void *), void *argument, const void *name) {
    (void)name;
    size_t running = 0, **current = __rhls_current_scope(), *outer = *current;
    *current = &running;
    function(argument);
    if (__rhls_scheduler.running) {
        __rhls_suspend(__RHLS_CHILDREN, NULL);
    } else {
        __rhls_process_settle();
    }
    if (running > 0) __rhls_fail("each process of a scope waits for a stream");
    *current = outer;
}

/* Starts the `hls::task` at `task`, unless an earlier call has. */
__RHLS_SHARED void __rhls_process_task(void (*function)(void *), void *argument, size_t bytes, const void *task) {
    for (const struct __rhls_process *known = __rhls_scheduler.first; known; known = known->next) {
        if (known->task == task && known->function == function) return;
    }
    struct __rhls_process *process = __rhls_process_start(function, argument, bytes);
    process->task = task;
    process->number = ++__rhls_scheduler.tasks;
}

/* That of the running task, or 0. */
__RHLS_SHARED unsigned __rhls_process_number(void) {
    return __rhls_scheduler.running ? __rhls_scheduler.running->number : 0;
}

/* For the program itself: drops all processes. */
__RHLS_SHARED void __rhls_process_reset(void) {
    for (struct __rhls_process *process = __rhls_scheduler.first; process; process = process->next) {
        process->waits_for = __RHLS_ENDED;
    }
    __rhls_retire_ended();
    __rhls_scheduler.tasks = 0;
}

#ifdef __cplusplus
}
#endif

#endif
