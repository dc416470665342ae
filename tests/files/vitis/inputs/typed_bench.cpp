#include <cstdio>
#include <typeinfo>

#include "square.h"

int main() {
    Square square(3);
    if (typeid(square) != typeid(int)) puts("a square");
    return area(7) != 49;
}
