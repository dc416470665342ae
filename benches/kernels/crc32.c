// The CRC-32 of Ethernet and zip, bit by bit.
//
// An iteration of the outer loop reads one byte. The eight steps count as its body, since together they are only an
// exclusive-or of a few bits for each bit of `crc`. The recurrence has no memory access.
// Bound: 1024
#include <stdint.h>

uint32_t crc32(const uint8_t data[1024]) {
    uint32_t crc = ~0u;
    for (int i = 0; i < 1024; i++) {
        crc ^= data[i];
        for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xedb88320 : crc >> 1;
    }
    return ~crc;
}
