struct point { double x, y; };
double scale = 3;
static const double bias[2] = {0.5, 0.25};
static int calls;

double distance(const struct point *p, struct point q) {
  return (p->x - q.x) / scale + (p->y - q.y) * bias[p->x > 3];
}

int counted(int i) { return i % 2 + calls++; }
