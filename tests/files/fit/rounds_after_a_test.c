// The second run is needed only if no round of the first has failed. Those rounds' own tests stay inside their loop.

// RUN: cargo rhls cosim %s --top mix --max-luts 3000

typedef unsigned long long word;

#define CHECKED(k) a = (a + k) ^ (a >> 7), failed |= a == x + k;
#define PLAIN(k) b = ((b - (b << 9)) & ~(b >> 3)) | k, b -= y;
#define FOUR(round, k) round((k + 3)) round((k + 15)) round((k + 27)) round((k + 41))
#define SIXTEEN(round) FOUR(round, 1000) FOUR(round, 2056) FOUR(round, 5000) FOUR(round, 7088)

word mix(word a, word x, word b, word y) {
    _Bool failed = 0;
    SIXTEEN(CHECKED)
    if (failed) return 1;
    SIXTEEN(PLAIN)
    return b;
}

int main(void) { return mix(1, 2, 3, 4) == 1 || mix(0, 0, 33, 44) != 1; }
