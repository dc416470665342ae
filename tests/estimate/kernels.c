// Between them these have products, a table, a block RAM, a shifter, and adapters.

static const short weights[64] = {
    -903, 12,   771, -45,  308,  -612, 99,   1020, -7,   433,  -288, 641,  -1011, 58,   870,  -350,
    217,  -764, 505, -129, 946,  -31,  -588, 372,  723,  -466, 184,  -829, 61,    1003, -240, 557,
    -697, 140,  815, -391, -18,  269,  -955, 488,  -172, 604,  -533, 927,  35,    -748, 346,  -84,
    692,  -309, 153, -876, 1017, -425, 78,   -651, 241,  -110, 789,  -502, 414,   -984, 586,  -203,
};

int weigh(const short samples[512], const unsigned char order[512], unsigned char shift) {
    static int sorted[512];
    for (int i = 0; i < 512; i++) sorted[(order[i] << 1) | (i & 1)] = samples[i] * weights[i & 63];
    int best = 0;
    for (int i = 0; i < 512; i++) {
        int scaled = sorted[i] >> (shift & 31);
        if (scaled > best) best = scaled ^ i;
    }
    return best;
}

void add_on_bus(const short *restrict left, const short *restrict right, int *restrict sums, int count) {
#pragma HLS interface m_wishbone port=left
#pragma HLS interface m_wishbone port=right
#pragma HLS interface m_wishbone port=sums
#pragma HLS interface s_axilite port=count
#pragma HLS interface s_axilite port=return
    for (int i = 0; i < count; i++) sums[i] = left[i] + right[i];
}
