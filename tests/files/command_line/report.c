// The sources have no `main`, so the inputs are invented. The lines' cycles add up to the call's.
// RUN: cargo rhls report %s --top smooth -o %t.html --json | FileCheck %s --check-prefix=JSON
// JSON: "cycles":[[#TOTAL:]],
// JSON-SAME: "lines":[{"cycles":[[#FIRST:]],{{[^{]*}}
// JSON-SAME: {"cycles":[[#TOTAL-FIRST]],
// JSON-SAME: "ii":2,"iterations":64,"limit":"the ports of `samples`","limiting_lines":{{\[}}[[#@LINE+24]]]
// JSON-SAME: "iterations":16,"limit":"the recurrence through `sum`","limiting_lines":{{\[}}[[#@LINE+27]]]

// RUN: grep -v -e 'CHEC[K]' -e 'JSO[N]' %t.html | FileCheck %s
// CHECK-NOT: <script
// CHECK: &lt;script&gt;
// CHECK: Pipelined, II 2
// CHECK: <pre>#pragma HLS array_partition variable=samples cyclic factor=2 dim=1</pre>
// CHECK: class="limiting"{{.*}}4 × read samples
// CHECK: <rect class="limiting"
// CHECK: aria-label="the dataflow graph"

// RUN: %S/inputs/browse %t.html | grep '4 charts, 0 faults'

// A kernel that cannot be given inputs still gets a page.
// RUN: cargo rhls report %s --top length -o %t.html --no-advice 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: grep -q 'It was not simulated' %t.html
// UNKNOWN: warning: cannot count cycles: the extent of `text` is not known

// RUN: not cargo rhls report %s --top smooth -o %s 2>&1 | grep -q 'must end in `.html`'

const char *markup = "<script>";
void smooth(const short samples[256], short sums[64], const float terms[64], float running[64], int count) {
    for (int i = 0; i < 64; i++) {
        sums[i] = samples[4 * i] + samples[4 * i + 1] + samples[4 * i + 2] + samples[4 * i + 3];
    }
    float sum = 0;
    for (int i = 0; i < count; i++) {
        sum += terms[i];
        running[i] = sum;
    }
}

int length(const char *text) {
    int count = 0;
    while (text[count]) count++;
    return count;
}
