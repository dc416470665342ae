/* Accepts the waits of Vitis HLS, with a warning: a kernel's own accesses keep their meaning without them. */
#ifndef RHLS_AP_UTILS_H
#define RHLS_AP_UTILS_H

#define RHLS_WAIT __attribute__((deprecated("rhls ignores this wait, and schedules the code around it freely")))
RHLS_WAIT static inline void ap_wait(void) {}
RHLS_WAIT static inline void ap_wait_n(int __cycles) { (void)__cycles; }
#undef RHLS_WAIT

#endif
