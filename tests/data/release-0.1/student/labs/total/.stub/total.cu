void solve(const int*, int*, int) {}
