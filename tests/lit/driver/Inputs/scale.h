#define FACTOR 3
const char* where(void);
int scale(double* a, int n);
