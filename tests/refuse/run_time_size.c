// expect: 4 size
// A local array whose length is known only at run time.
int kernel(int count, int pick) {
    int squares[count];
    for (int i = 0; i < count; i++) squares[i] = i * i;
    return squares[pick];
}
