/* The name that Vivado HLS had for this header. */
#include "etc/ap_utils.h"
