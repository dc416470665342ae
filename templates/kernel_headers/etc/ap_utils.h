/* The waits of Vitis HLS. A fence takes a cycle of its own, between the accesses before it and those after it. */
#ifndef RHLS_AP_UTILS_H
#define RHLS_AP_UTILS_H

static inline void ap_wait(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

static inline void ap_wait_n(int __cycles) {
    for (int __cycle = 0; __cycle < __cycles; __cycle++) ap_wait();
}

#define ap_wait_until(condition) \
    do {                         \
        ap_wait();               \
    } while (!(condition))

#endif
