// A directive acts where it stands, and nowhere else.

// The inner loop is unrolled by rhls, so the directive of the other loop does not split `rows`.
// RUN: cargo rhls synth %s --top elsewhere -o %t && FileCheck %s --check-prefix ELSEWHERE < %t/elsewhere.v
// ELSEWHERE-NOT: rows_0_
// ELSEWHERE: rows_{{.*}}address
// ELSEWHERE-NOT: rows_0_
void elsewhere(const int rows[64][8], int sums[64], int counts[64]) {
    for (int i = 0; i < 64; i++) {
        int sum = 0;
        for (int j = 0; j < 8; j++) sum += rows[i][j];
        sums[i] = sum;
    }
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline
        counts[i] = i;
    }
}

// A directive splits what its loop reads through a function too.
// RUN: cargo rhls synth %s --top through_call -o %t && FileCheck %s --check-prefix HERE < %t/through_call.v
// HERE: rows_0_{{.*}}address
static int row_sum(const int row[8]) {
    int sum = 0;
    for (int j = 0; j < 8; j++) sum += row[j];
    return sum;
}

void through_call(const int rows[64][8], int sums[64]) {
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline
        sums[i] = row_sum(rows[i]);
    }
}

// RUN: cargo rhls synth %s --top through_pointer -o %t && FileCheck %s --check-prefix HERE < %t/through_pointer.v
static void map_rows(int (*each)(const int *), const int rows[64][8], int sums[64]) {
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline
        sums[i] = each(rows[i]);
    }
}

void through_pointer(const int rows[64][8], int sums[64]) { map_rows(row_sum, rows, sums); }

// RUN: cargo rhls synth %s --top clangs_pragma -o %t && FileCheck %s --check-prefix CLANG < %t/report.json
// CLANG: "ii": 1,
int clangs_pragma(const int data[256]) {
    int sum = 0;
#pragma unroll 8
    for (int i = 0; i < 256; i++) sum += data[i];
    return sum;
}

// The narrow product of the first loop keeps its one DSP block, beside the four of the wide one.
// RUN: cargo rhls synth %s --top limited -o %t && FileCheck %s --check-prefix LIMITED < %t/report.json
// LIMITED: "dsps": 5,
void limited(const short left[64], int narrow[64], const int right[64], long long wide[64]) {
    for (int i = 0; i < 64; i++) narrow[i] = left[i] * left[63 - i];
    for (int i = 0; i < 64; i++) {
#pragma HLS allocation operation instances=mul limit=1
        wide[i] = (long long)right[i] * right[63 - i];
    }
}
