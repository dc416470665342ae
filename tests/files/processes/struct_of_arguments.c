// Processes may be given one struct, of which each has its own members.
// RUN: cargo rhls cosim %s --top doubled --stall-seed 1
// RUN: cargo rhls cosim %s --top total --stall-seed 1
// RUN: not cargo rhls synth %s --top total -D SHARED -o %t 2>&1 | FileCheck %s
// CHECK: error: two processes share `{{[A-Za-z_]+}}`, and one of them changes it
#include <rhls.h>

enum { COUNT = 50 };

struct network {
    const int *in;
    int *out;
    RHLS_STREAM(int) between;
    int sent, sum;
};

static void produce(void *argument) {
    struct network *network = argument;
    for (; network->sent < COUNT; network->sent++) rhls_write(&network->between, network->in[network->sent]);
#ifdef SHARED
    *network->out = 0;
#endif
}

static void store(void *argument) {
    struct network *network = argument;
    for (int i = 0; i < COUNT; i++) network->out[i] = 2 * rhls_read(&network->between);
}

static void add(void *argument) {
    struct network *network = argument;
    for (int i = 0; i < COUNT; i++) network->sum += rhls_read(&network->between);
#ifdef SHARED
    *network->out = 1;
#endif
}

static void produce_and_store(void *network) {
    rhls_spawn(store, network);
    rhls_spawn(produce, network);
}

static void produce_and_add(void *network) {
    rhls_spawn(produce, network);
    rhls_spawn(add, network);
}

void doubled(const int *restrict in, int *restrict out) {
    struct network network = {.in = in, .out = out};
    rhls_open(&network.between, 2);
    rhls_scope(produce_and_store, &network);
}

int total(const int in[COUNT]) {
    int flag = 0;
    struct network network = {.in = in, .out = &flag, .sum = 7};
    rhls_open(&network.between, 2);
    rhls_scope(produce_and_add, &network);
    return network.sum * network.sent + flag;
}

int main(void) {
    int in[COUNT], out[COUNT];
    for (int i = 0; i < COUNT; i++) in[i] = i;
    doubled(in, out);
    return out[COUNT - 1] != 98 || total(in) != (1225 + 7) * COUNT;
}
