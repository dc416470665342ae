void scale(const int in[32], int out[32]);
