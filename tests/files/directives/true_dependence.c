// A true promise never changes the result, whatever else the loop does and wherever its exit test is.
// RUN: cargo rhls cosim %s --top kernel 2> %t
// RUN: FileCheck %s < %t
// RUN: test $(grep -c ^warning %t) = 4

// Each array is `once` in one call and `often` in the other.
static void count(unsigned *once, unsigned *often, const unsigned char *keys) {
    for (int i = 0; i < 32; i++) {
        // CHECK-DAG: no effect: `once` may be part of something else that the loop writes
#pragma HLS dependence variable=once inter false
        unsigned rare = once[(i * 5 + keys[0]) & 31], common = often[keys[i] & 31];
        once[(i * 5 + keys[0]) & 31] = rare * rare + 1;
        often[keys[i] & 31] = common * common + 3;
    }
}

static struct { unsigned once[64], often[64]; } members;

static unsigned count_members(const unsigned char *keys) {
    for (int i = 0; i < 32; i++) {
        // CHECK-DAG: no effect: `members.once` may be part
#pragma HLS dependence variable=members.once inter false
        unsigned common = members.often[keys[i] & 63];
        members.once[(i + keys[0]) & 63] += 1;
        members.often[keys[i] & 63] = common * common + 3;
    }
    return members.often[0] + members.once[keys[1] & 63];
}

// Which array a row is shows only at run time.
static void count_rows(unsigned *words, const unsigned char *keys) {
    unsigned *rows[64], *once = words + 16;
    for (int i = 0; i < 64; i++) rows[(i + keys[0]) & 63] = words + (i & 1);
    for (int i = 0; i < 16; i++) {
        // CHECK-DAG: no effect: `once` may be part of something else
#pragma HLS dependence variable=once inter false
        unsigned *often = rows[keys[i] & 63];
        *often = *often * *often + 3;
        once[i] += 1;
    }
    unsigned *row = rows[keys[1] & 63];
    for (int i = 0; i < 16; i++) {
        // CHECK-DAG: no effect: which array `row` points at is not known
#pragma HLS dependence variable=row inter false
        row[i] += keys[i];
    }
}

// The test reads what the iteration before has written.
static int until_large(unsigned *words, const unsigned char *keys) {
    int i = 0;
    while (words[keys[i] & 31] < 100000) {
#pragma HLS dependence variable=words intra raw false
        i++;
        words[keys[i - 1] >> 3] = i * i * i * 5000;
    }
    return i;
}

// A write and its read are in one iteration, on either side of the test.
static unsigned around_exit(unsigned *words, const unsigned char *order, int last) {
    unsigned sum = 0;
    for (int i = 0;; i++) {
#pragma HLS dependence variable=words inter false
        words[i] = last * last * (order[i] + 1u);
        if (i == last) break;
        sum += words[order[i] & 31];
    }
    return sum;
}

unsigned kernel(unsigned a[32], unsigned b[32], const unsigned char keys[32], const unsigned char order[32], int last) {
    unsigned result = until_large(a, keys) + around_exit(b, order, last) + count_members(keys);
    count(a, b, keys);
    count(b, a, keys);
    count_rows(a, keys);
    unsigned *often = a;
    for (int i = 0; i < 32; i++) {
        // This hides the argument.
        unsigned *a = b, common = often[keys[i] & 31];
#pragma HLS dependence variable=a inter false
        a[i] += 1;
        often[keys[i] & 31] = common * common + 3;
    }
    return result;
}

// CHECK: `kernel` passed
int main(void) {
    unsigned a[32] = {0}, b[32] = {0};
    unsigned char keys[32] = {0}, order[32];
    for (int i = 0; i < 32; i++) order[i] = i;
    kernel(a, b, keys, order, 20);
}
