// Floyd and Warshall's shortest paths between all pairs of 32 nodes.
//
// An iteration reads two words of `distance` and writes one: three accesses take two cycles, and leave a port free for
// `to_k`. Within a row no iteration reads what another wrote.
// Bound: 32 * 32 * 32 * 2
#include <stdint.h>

void shortest_paths(uint16_t distance[32][32]) {
    for (int k = 0; k < 32; k++) {
        for (int i = 0; i < 32; i++) {
            int to_k = distance[i][k];
            for (int j = 0; j < 32; j++) {
                int direct = distance[i][j], through_k = to_k + distance[k][j];
                distance[i][j] = through_k < direct ? through_k : direct;
            }
        }
    }
}
