static unsigned mix(unsigned x) {
    unsigned y = x;
    while (x & 7) {
        y += x >> (y & 31), x ^= y << (x & 31);
        y -= x << (y >> 27), x += y >> (x >> 27), x >>= 1;
    }
    return y;
}
