// A struct passes a handshake in one cycle, whatever its size and however its members are accessed.
// RUN: for members in 'unsigned char r, g, b' 'unsigned char r, g, b, a' 'short r; int g; char b'; do \
// RUN:   RHLS_COMPARE_PASSES=1 cargo rhls cosim %s --top turn -D "MEMBERS=$members" -o %t 2>&1 | FileCheck %s || exit 1; done
// RUN: lint %t/turn.v && cargo rhls cosim %s --top turn -D 'MEMBERS=unsigned char r, g, b' --stall-seed 1
// CHECK-NOT: warning
// CHECK: `turn` passed: 2 calls, {{5[1-3][0-9]}} cycles
//
// A member that is chosen at run time is still right.
// RUN: cargo rhls cosim %s --top pick -D 'MEMBERS=unsigned char r, g, b'
struct Colour {
    MEMBERS;
};

void turn(const Colour in[256], Colour out[256]) {
#pragma HLS interface ap_hs port=in
#pragma HLS interface ap_hs port=out
    for (int i = 0; i < 256; i++) {
#pragma HLS pipeline II=1
        Colour colour = in[i];
        out[i] = colour;
        out[i].r = colour.g;
        out[i].g = colour.b;
        out[i].b = colour.r + 1;
    }
}

int pick(const Colour in[256]) {
#pragma HLS interface ap_hs port=in
    int sum = 0;
    for (int i = 0; i < 256; i++) sum = 3 * sum + reinterpret_cast<const unsigned char *>(in + i)[i & 1];
    return sum;
}

int main() {
    static Colour in[256], out[256];
    for (int i = 0; i < 256; i++) in[i].r = i, in[i].g = 7 * i, in[i].b = i / 3;
    turn(in, out);
    turn(out, in);
    pick(in);
}
