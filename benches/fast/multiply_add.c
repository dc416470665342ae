// `a * b + c` of floats in each cycle.
#include <rhls.h>

typedef RHLS_STREAM(float) Numbers;

void kernel(Numbers *a, Numbers *b, Numbers *c, Numbers *out) {
    for (;;) {
        float product = rhls_read(a) * rhls_read(b);
        rhls_write(out, product + rhls_read(c));
    }
}

int main(void) {
    static Numbers a, b, c, out;
    for (int at = 0; at < 1000; at++) {
        rhls_write(&a, at * 0.37f - 100);
        rhls_write(&b, 1.0f / (at + 1));
        rhls_write(&c, at % 7 * 1e-3f);
    }
    kernel(&a, &b, &c, &out);
}
