#include <rhls.h>
#include <stdint.h>

// The name and the signature of a kernel of the package, with another body.
RHLS_KERNEL uint32_t ones(const uint8_t *bytes, uint16_t count) { return bytes[count - 1]; }

RHLS_KERNEL void decode(uint8_t code, uint8_t *lamps) { *lamps = 1 << code; }
