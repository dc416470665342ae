// LLVM replaces the branch that closes this inner loop, and drops the properties on it. Its directive still counts.

// RUN: cargo rhls synth %s --top find -D 'DIRECTIVE=pipeline II=5' -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: merged_blocks.c:20 {{.*}}- 5
// RUN: cargo rhls synth %s --top find -D 'DIRECTIVE=pipeline off' -o %t 2>&1 | FileCheck %s --check-prefix=OFF
// OFF: merged_blocks.c:20 - -

#define TEXT(words) #words
#define HLS(words) _Pragma(TEXT(HLS words))

typedef struct {
    short key;
    unsigned char left, right;
} Node;

void find(const Node nodes[64], const short keys[48], signed char found[48], unsigned char depths[48], unsigned count) {
    for (unsigned query = 0; query < count; query++) {
        unsigned char at = 1, depth = 0;
        found[query] = -1;
        while (at) {
            HLS(DIRECTIVE)
            Node node = nodes[at];
            if (node.key == keys[query]) {
                found[query] = at;
                break;
            }
            at = keys[query] < node.key ? node.left : node.right;
            depth++;
        }
        depths[query] = depth;
    }
}
