void reference(const int* in, int* sum, int n) {
  while (n-- > 0) *sum += in[n];
}
