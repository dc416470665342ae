// A plain pointer to a member of a packed struct claims an alignment that it lacks.
// RUN: cargo rhls cosim %s --top on_a_shared_port
// RUN: cargo rhls cosim %s --top in_an_array

#pragma pack(1)
struct Record { char tag; long long count; };
#pragma pack()

struct Record record = {1, 0x1122334455667788};
long long wide = 5, *chosen;

static void add(long long *count, long long amount) { *count += amount; }

void on_a_shared_port(void) { add(&record.count, *chosen); }

long long in_an_array(int at) {
    static struct Record records[8] = {[3] = {1, 0x1122334455667788}};
    add(&records[at].count, at);
    return records[at].count + records[at].tag;
}

int main(void) {
    chosen = &wide;
    on_a_shared_port();
    return record.count != 0x112233445566778d || in_an_array(3) != 0x112233445566778c;
}
