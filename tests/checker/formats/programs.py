"""Declarations, the updates to run, and what must hold afterwards."""

POINT = "typedef struct { int x; int[0,9] y[2]; } point;"

PROGRAMS = {
    "c_arithmetic": ("int a = -7, b, c;", "b = a / 2, c = a % 2", "b == -3 && c == -1"),
    "precedence": ("int a = 2, b;", "b = 1 + a * 3 << 1 | 1", "b == 15"),
    "min_max": ("int a = 8, b, c;", "b = a + 9 <? 12, c = a >? 3", "b == 12 && c == 8"),
    "bits": (
        "int a = -6, b = 11, c, d, e, f, g;",
        "c = a & b, d = a | b, e = a ^ b, f = a >> 2, g = a & -b & ~2",
        "c == 10 && d == -5 && e == -15 && f == -2 && g == -16",
    ),
    "variable_shift": (
        "int[0,4] n = 3; int a = -9, b;",
        "b = 1 << n, a >>= n",
        "b == 8 && a == -2",
    ),
    "steps": ("int a, b, c;", "b = a++, c = ++a", "a == 2 && b == 0 && c == 2"),
    "chain": ("int a, b; clock x, y;", "a = b := 4, x = y = 2", "a == 4 && x >= 2 && x - y == 0"),
    "bool_conversion": (
        "int a = 5; bool b, c; int d;",
        "b = a, c += a, d = a && true",
        "b + c + d == 3",
    ),
    "short_circuit": ("int a, b;", "a > 0 && b++, a++ == 0 && false", "a == 1 && b == 0"),
    "word_operators": ("bool a, b; int n = 2;", "a = n xor true, b = a imply n == 7", "!a && b"),
    "ternary_target": ("int a, b;", "(a == 0 ? b : a) = 3", "a == 0 && b == 3"),
    "powers": ("int a = 3, b;", "b = 2 ** a + 2 * 3 ** 2", "b == 26"),
    "abs": ("int a = -4;", "a = abs(a)", "a == 4"),
    "index_type": (
        "typedef int[3,5] id; int a[id] = {1, 2, 3}; id i = 4;",
        "a[i] = a[5]",
        "a[4] == 3 && a[3] == 1",
    ),
    "scalar_set": (
        "typedef scalar[3] s; bool a[s]; s me;",
        "a[me] = true",
        "(sum (i : s) a[i]) == 1",
    ),
    "table": (
        "const int t[2][2] = {{1, 2}, {3, 40000}}; int i = 1, a;",
        "a = t[i][i] - 39999 + t[0][1]",
        "a == 3",
    ),
    "array_copy": (
        "int a[2][2] = {{1, 2}, {3, 4}}; bool b;",
        "a[0] = a[1], b = a[0] == a[1]",
        "b && a[0][1] == 4",
    ),
    "struct_copy": (
        f"{POINT} point p = {{1, {{2, 3}}}}, q[2]; bool b;",
        "q[1] = p, b = q[0] != p",
        "b && q[1] == p && q[1].y[1] == 3",
    ),
    "struct_index_once": (
        f"{POINT} const point p = {{1, {{2, 3}}}}; point q[3]; int n;",
        "q[n++] = p",
        "n == 1 && q[0].y[0] == 2",
    ),
    "struct_index_changes": (
        f"{POINT} point p = {{1, {{2, 3}}}}, q[2];",
        "q[q[0].x] = p",
        "q[0].y[1] == 3 && q[1].y[1] == 0",
    ),
    "struct_result": (
        f"{POINT} point p; point at(int x) {{ point r = {{x, {{x + 1, 0}}}}; return r; }}",
        "p = at(4)",
        "p.x == 4 && p.y[0] == 5",
    ),
    "value_and_reference": (
        "int a[2], b[2]; void f(int v[2], int &r[2]) { v[0] = 1; r[1] = v[0] + 1; }",
        "f(a, b)",
        "a[0] == 0 && b[1] == 2",
    ),
    "reference_ranges": (
        "int[0,3] a; int b; void set(int &r, int v) { r = v; }",
        "set(a, 3), set(b, 300)",
        "a + b == 303",
    ),
    "const_reference": (
        "int a, b, c; int f(const int &r) { a = 5; return r; }",
        "b = f(a), c = f(a + 1)",
        "b == 5 && c == 6",
    ),
    "clock_reference": (
        "clock x[2]; int i = 1; void set(clock &c) { c = 7; }",
        "x[0] = 0, set(x[i])",
        "x[1] - x[0] == 7",
    ),
    "loops": (
        "int a; void f() { int i; for (i = 0; i < 3; i++) a += 1; for (j : int[1,2]) a += 10 * j;"
        " do { a += 100; } while (false); while (i > 0) { int k; k++; a += 1000 * k; i--; } }",
        "f()",
        "a == 3133",
    ),
    "early_return": (
        "int t[3] = {4, 5, 5}, a, b; int find(int v) {"
        " for (i : int[0,2]) if (t[i] == v) return i; return -1; }",
        "a = find(5), b = find(6)",
        "a == 1 && b == -1 && find(4) == 0",
    ),
    "dangling_else": (
        "int a; void f() { if (a == 0) if (a == 1) a = 5; else a = 6; }",
        "f()",
        "a == 6",
    ),
    "operand_order": (
        "int a = 1, b; int f() { return ++a; }",
        "b = a + f() * 10 + f() * 100",
        "b == 321",
    ),
    "computed_constant": (
        "int fact(int n) { int r = 1; while (n > 1) r *= n--; return r; }"
        " const int N = fact(4); int a[N / 12];",
        "a[1] = N",
        "a[1] == 24",
    ),
    "local_constants": (
        "int a = 1; void f() { const int t[2] = {7, 8}; const int k = a; a = t[k]; }",
        "f()",
        "a == 8",
    ),
    "shadowing": (
        "int a = 1, b; void f(int a) { { int a = 3; b = a; } b += a; }",
        "f(10)",
        "a == 1 && b == 13",
    ),
    "meta": ("meta int m; int a = 1, b = 2;", "m = a, a = b, b = m", "a == 2 && b == 1"),
    "built_in_types": (
        "int32_t a = -2147483648; uint8_t b = UINT8_MAX;",
        "a += b",
        "a == INT32_MIN + 255",
    ),
}
