// A call through a pointer that is always null is no obstacle if it is guarded.
// RUN: cargo rhls cosim %s --top kernel
struct Step {
    int (*filter)(int);
    int gain;
};

int kernel(int x, int slot) {
    static struct Step steps[4];
    steps[slot & 3] = (struct Step){0, x};
    const struct Step *step = &steps[x & 3];
    return step->filter ? step->filter(x) : x * step->gain;
}

int main(void) { return kernel(5, 1) != 25 || kernel(9, 2) != 45; }
