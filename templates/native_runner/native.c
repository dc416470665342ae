// Runs one kernel natively for the Rust bindings, which are at the other end of standard input and output.
//
// A request has, for each argument, each shared global and the result: its size, its `enum access`, its bytes.
// A reply has the index of the region at fault, why the call failed, what it printed, and then, unless it failed, the
// bytes of each writable region, and a mask of the bits in them that were never set, which is empty if there are none.
// Numbers have 64 bits, and a text, a stream or a mask follows its length.
//
// Run with an argument, it prints the initial bytes of the shared globals instead.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "rhls/processes.h"
#include "unset.h"

enum access { READ_ONLY, WRITABLE, STREAM };

struct region {
    char *address;
    uint64_t size;
    uint64_t access;
    // An argument has pages of its own, with a guard on each side.
    char *pages;
    size_t pages_size;
};

// Defines ARGUMENTS, GLOBALS, FREE_RUNNING, HAS_STAGES, `is_value`, `regions` with the globals filled in, and `call_kernel`.
#include "kernel.h"

enum { RESULT = ARGUMENTS + GLOBALS, REGIONS, GUARD = 1 << 20, NO_REGION = -1 };

// As `RHLS_STREAM` has them, and side by side, so that the arguments which are the streams of an array form that array.
static struct {
    struct __rhls_queue queue;
    void *element;
} streams[REGIONS];

static int replies;
static pid_t parent;

static void send(const void *data, size_t size) {
    for (ssize_t count; size > 0; data = (const char *)data + count, size -= count) {
        if ((count = write(replies, data, size)) <= 0) _exit(1);
    }
}

static void receive(void *data, size_t size) {
    for (ssize_t count; size > 0; data = (char *)data + count, size -= count) {
        if ((count = read(STDIN_FILENO, data, size)) <= 0) _exit(0);
    }
}

static void send_number(uint64_t number) { send(&number, sizeof number); }

static void send_outcome(int culprit, const char *cause) {
    send_number(culprit);
    send_number(strlen(cause));
    send(cause, strlen(cause));
    off_t printed = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    send_number(printed);
    char chunk[4096];
    for (ssize_t count, done = 0; done < printed; done += count) {
        if ((count = pread(STDOUT_FILENO, chunk, sizeof chunk, done)) <= 0) _exit(1);
        send(chunk, count);
    }
    if (printed > 0 && (ftruncate(STDOUT_FILENO, 0) != 0 || lseek(STDOUT_FILENO, 0, SEEK_SET) != 0)) _exit(1);
}

static _Noreturn void fail(int culprit, const char *cause) {
    send_outcome(culprit, cause);
    _exit(1);
}

static void on_exit_call(void) { fail(NO_REGION, "called `exit`"); }

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    if (number == SIGALRM) {
        // A kernel that never returns must not outlive its caller.
        if (getppid() != parent) _exit(1);
        return;
    }
    for (int index = 0; index < REGIONS && (number == SIGSEGV || number == SIGBUS); index++) {
        const struct region *region = &regions[index];
        if ((uintptr_t)info->si_addr - (uintptr_t)region->pages >= region->pages_size) continue;
        int inside = (uintptr_t)info->si_addr - (uintptr_t)region->address < region->size;
        fail(index, inside ? "wrote to the read-only" : "went outside");
    }
    fail(NO_REGION, number == SIGABRT ? "aborted" : number == SIGFPE ? "divided by zero" : "crashed");
}

static void handle_signals(void) {
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGALRM};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) sigaction(numbers[index], &action, NULL);
    parent = getppid();
    setitimer(ITIMER_REAL, &(struct itimerval){.it_interval = {.tv_sec = 1}, .it_value = {.tv_sec = 1}}, NULL);
}

static int receive_in_place(int index) {
    struct region *region = &regions[index];
    char *bytes = malloc(region->size), *usable = region->pages + GUARD;
    receive(bytes, region->size);
    int is_same = index == RESULT || !is_value[index] || memcmp(bytes, region->address, region->size) == 0;
    mprotect(usable, region->pages_size - 2 * GUARD, PROT_READ | PROT_WRITE);
    memcpy(region->address, bytes, region->size);
    if (region->access == READ_ONLY) mprotect(usable, region->pages_size - 2 * GUARD, PROT_READ);
    free(bytes);
    return is_same;
}

// An argument ends where its guard begins, so that the first access past it faults.
//
// Says whether a kernel that waits can go on with it: it is where it was, and has not changed if it is passed by value.
static int receive_region(int index) {
    struct region *region = &regions[index];
    uint64_t old_size = region->size;
    receive(&region->size, sizeof region->size);
    receive(&region->access, sizeof region->access);
    if (region->access == STREAM) {
        free(streams[index].queue.bytes);
        streams[index].queue = (struct __rhls_queue){malloc(region->size), 0, region->size, region->size};
        receive(streams[index].queue.bytes, region->size);
        region->address = (char *)&streams[index].queue;
        return 1;
    }
    if (index >= ARGUMENTS && index != RESULT) {
        receive(region->address, region->size);
        return 1;
    }
    if (region->pages && region->size == old_size) return receive_in_place(index);
    if (region->pages) munmap(region->pages, region->pages_size);
    size_t usable = (region->size + GUARD - 1) / GUARD * GUARD;
    region->pages_size = GUARD + usable + GUARD;
    region->pages = mmap(NULL, region->pages_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region->pages == MAP_FAILED || mprotect(region->pages + GUARD, usable, PROT_READ | PROT_WRITE) != 0) _exit(1);
    region->address = region->pages + GUARD + usable - region->size;
    receive(region->address, region->size);
    if (region->access == READ_ONLY) mprotect(region->pages + GUARD, usable, PROT_READ);
    return 0;
}

// Afterwards the bytes count as set, since the next call gets others.
static void send_unset(uintptr_t address, size_t size) {
    size_t first = 0;
    while (first < size && !unset_bits(address + first)) first++;
    if (first == size) size = 0;
    send_number(size);
    for (size_t done = 0, run; done < size; done += run) {
        run = unset_run(address + done, size - done);
        send(unset_shadow(address + done), run);
    }
    unset_fill(address, size, 0);
}

static void send_region(const struct region *region) {
    if (region->access == READ_ONLY) return;
    const char *bytes = region->address;
    size_t size = region->size;
    if (region->access == STREAM) {
        const struct __rhls_queue *queue = &streams[region - regions].queue;
        bytes = (const char *)queue->bytes + queue->oldest;
        size = queue->end - queue->oldest;
        send_number(size);
    }
    send(bytes, size);
    send_unset((uintptr_t)bytes, size);
}

static int is_running;

// As a process, a kernel that never returns can wait for the next request.
static void run_kernel(void *unused) {
    (void)unused;
    do {
        call_kernel();
        __rhls_process_yield();
    } while (HAS_STAGES);
    is_running = 0;
}

static void serve_request(int has_same_arguments) {
    if (!FREE_RUNNING && !HAS_STAGES) {
        call_kernel();
    } else if (!is_running || (!has_same_arguments && !HAS_STAGES)) {
        __rhls_process_reset();
        is_running = 1;
        __rhls_process_start(run_kernel, NULL, 0);
    }
    __rhls_scheduler.has_changed = 1;
    __rhls_process_settle();
}

// `rhls-compiler` makes a read of an empty stream call this.
void __rhls_starved(void) { fail(NO_REGION, "read from a stream that is empty"); }

int main(int count, char **arguments) {
    (void)arguments;
    replies = dup(STDOUT_FILENO);
    if (count > 1) {
        for (int index = ARGUMENTS; index < RESULT; index++) send(regions[index].address, regions[index].size);
        return 0;
    }
    FILE *printed = tmpfile();
    if (!printed || dup2(fileno(printed), STDOUT_FILENO) < 0 || dup2(fileno(printed), STDERR_FILENO) < 0) return 1;
    setvbuf(stdout, NULL, _IONBF, 0);
    handle_signals();
    atexit(on_exit_call);
    for (;;) {
        int has_same_arguments = 1;
        for (int index = 0; index < REGIONS; index++) has_same_arguments &= receive_region(index);
        uintptr_t stack = (uintptr_t)__builtin_frame_address(0);
        unset_begin(stack);
        // A large result is built in place.
        unset_mark(regions[RESULT].address, regions[RESULT].size, 0xff);
        serve_request(has_same_arguments);
        unset_end(stack);
        send_outcome(NO_REGION, "");
        for (int index = 0; index < REGIONS; index++) send_region(&regions[index]);
    }
}
