/* Drug design: scores poses of a ligand in a protein's pocket. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
typedef struct { float x, y, z, charge; int kind; } Atom;
static const float radius[4] = {1.2f, 1.7f, 1.55f, 1.52f};
static float score(const Atom *protein, int np, const Atom *ligand, int nl, const float pose[4]) {
  float energy = 0, c = cosf(pose[3]), s = sinf(pose[3]);
  for (int l = 0; l < nl; l++) {
    float x = c * ligand[l].x - s * ligand[l].y + pose[0], y = s * ligand[l].x + c * ligand[l].y + pose[1], z = ligand[l].z + pose[2];
    for (int p = 0; p < np; p++) {
      float dx = x - protein[p].x, dy = y - protein[p].y, dz = z - protein[p].z;
      float d = sqrtf(dx * dx + dy * dy + dz * dz), touch = radius[ligand[l].kind] + radius[protein[p].kind];
      if (d < touch) energy += 30 * (1 - d / touch);
      else if (d < 8) energy += ligand[l].charge * protein[p].charge * (1 - d / 8);
    }
  }
  return energy;
}
static Atom *molecule(int n, float size) {
  Atom *a = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = (Atom){size * (rand() % 200 - 100) / 100, size * (rand() % 200 - 100) / 100, size * (rand() % 200 - 100) / 100, (rand() % 9 - 4) * 0.1f, rand() % 4};
  return a;
}
int main(void) {
  int poses = 8000;
  Atom *protein = molecule(900, 14), *ligand = molecule(26, 4);
  float (*pose)[4] = malloc(poses * sizeof *pose), *energy = malloc(poses * sizeof *energy);
  for (int i = 0; i < poses; i++) for (int k = 0; k < 4; k++) pose[i][k] = rand() % 600 * 0.01f - 3;
  for (int i = 0; i < poses; i++) energy[i] = score(protein, 900, ligand, 26, pose[i]);
  printf("%.9g %.9g\n", energy[3], energy[poses - 1]);
}
