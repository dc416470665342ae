// RUN: cargo rhls cosim %s --top kernel
// RUN: cargo rhls cosim %s --top kernel --arrays memory --stall-seed 1

// A volatile changes between reads, on any kind of port, and the native kernel gets the values that the hardware read.
void rhls_change_at(unsigned long long cycle, volatile void *address, const void *value, unsigned long bytes);

struct device {
    int status, data;
};

int kernel(volatile struct device *device, volatile short mailbox[4], volatile int *sample, volatile int *echo) {
#pragma HLS interface port=sample mode=ap_hs
#pragma HLS interface port=echo mode=ap_fifo
    int sum = 0;
    for (int round = 0; round < 2; round++) {
        while (!device->status) {}
        device->status = 0;
        sum += device->data;
    }
    while (!mailbox[sum & 3]) sum += 4;
    for (int last = 0; last != 7;) *echo = last = *sample;
    return sum % 4;
}

int main(void) {
    volatile struct device device = {0, 0};
    volatile short mailbox[4] = {0};
    volatile int sample = 1, echo = 0;
    rhls_change_at(20, &device, &(struct device){1, 10}, sizeof device);
    rhls_change_at(60, &device, &(struct device){1, 21}, sizeof device);
    rhls_change_at(150, &mailbox[3], &(short){5}, sizeof(short));
    rhls_change_at(250, &sample, &(int){7}, sizeof(int));
    return kernel(&device, mailbox, &sample, &echo) != 3 || device.status != 0 || device.data != 21 || echo != 7;
}
