// A chain that is inlined in several pieces ends up whole, with no shared function left.
// RUN: cargo rhls cosim %s --top kernel --emit graph -o %t
// RUN: not grep "call(" %t/kernel.graph.txt
template <int Depth> unsigned mix(unsigned x) {
    if constexpr (Depth == 0) return x;
    else return mix<Depth - 1>((x ^ (x >> 3)) + Depth);
}

unsigned kernel(unsigned x) { return mix<300>(x); }

int main() {
    unsigned x = 1;
    for (unsigned depth = 300; depth > 0; depth--) x = (x ^ (x >> 3)) + depth;
    return kernel(1) != x;
}
