struct Square {
    int side;
    Square(int side) : side(side) {}
    virtual int size() const { return side * side; }
};

int area(int side);
