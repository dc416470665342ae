// An AXI master that both reads and writes one array.
void kernel(int *a, int n) {
#pragma HLS interface m_axi port=a
#pragma HLS interface s_axilite port=return
#pragma HLS interface s_axilite port=n
    for (int i = 0; i < n; i++) a[i] += 3;
}
