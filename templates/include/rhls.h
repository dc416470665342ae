/* Marks for the kernels of rhls. To any other compiler they mean nothing. */
#ifndef RHLS_H
#define RHLS_H

#ifdef __RHLS__

/* In front of a function: it becomes a Verilog module. */
#define RHLS_KERNEL __attribute__((annotate("rhls-kernel")))

/* In front of a kernel's pointer parameter: it may overlap the others so marked. */
#define RHLS_MAY_ALIAS __attribute__((annotate("rhls-may-alias")))

#else

#define RHLS_KERNEL
#define RHLS_MAY_ALIAS

#endif

#endif
