/* A two-layer perceptron trained by minibatch gradient descent. */
#include <stdio.h>
#include <stdlib.h>
typedef struct { int inputs, outputs; float *weight, *bias, *gradient; } Layer;
static float noise(void) { return rand() / (float)RAND_MAX - 0.5f; }
static Layer layer(int inputs, int outputs) {
  Layer l = {inputs, outputs, malloc(4 * inputs * outputs), calloc(outputs, 4), malloc(4 * inputs * outputs)};
  for (int i = 0; i < inputs * outputs; i++) l.weight[i] = 0.1f * noise();
  return l;
}
static void forward(const Layer *l, const float *in, float *out, int batch, int relu) {
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < l->outputs; o++) {
      float sum = l->bias[o];
      for (int i = 0; i < l->inputs; i++) sum += l->weight[o * l->inputs + i] * in[b * l->inputs + i];
      out[b * l->outputs + o] = relu && sum < 0 ? 0 : sum;
    }
}
static void backward(Layer *l, const float *in, const float *delta, float *before, int batch) {
  for (int i = 0; i < l->inputs * l->outputs; i++) l->gradient[i] = 0;
  for (int b = 0; b < batch; b++)
    for (int o = 0; o < l->outputs; o++) {
      float d = delta[b * l->outputs + o];
      l->bias[o] -= 0.001f * d;
      for (int i = 0; i < l->inputs; i++) l->gradient[o * l->inputs + i] += d * in[b * l->inputs + i];
    }
  if (before)
    for (int b = 0; b < batch; b++)
      for (int i = 0; i < l->inputs; i++) {
        float sum = 0;
        for (int o = 0; o < l->outputs; o++) sum += l->weight[o * l->inputs + i] * delta[b * l->outputs + o];
        before[b * l->inputs + i] = in[b * l->inputs + i] > 0 ? sum : 0;
      }
  for (int i = 0; i < l->inputs * l->outputs; i++) l->weight[i] -= 0.001f * l->gradient[i];
}
int main(void) {
  enum { BATCH = 128, IN = 400, HIDDEN = 200, OUT = 30 };
  static float x[BATCH * IN], h[BATCH * HIDDEN], y[BATCH * OUT], dh[BATCH * HIDDEN];
  Layer first = layer(IN, HIDDEN), second = layer(HIDDEN, OUT);
  for (int i = 0; i < BATCH * IN; i++) x[i] = noise();
  for (int epoch = 0; epoch < 80; epoch++) {
    forward(&first, x, h, BATCH, 1);
    forward(&second, h, y, BATCH, 0);
    float loss = 0;
    for (int i = 0; i < BATCH * OUT; i++) { y[i] -= i % OUT == i / OUT % OUT; loss += y[i] * y[i]; }
    backward(&second, h, y, dh, BATCH);
    backward(&first, x, dh, NULL, BATCH);
    if (epoch % 20 == 0) printf("%.9g\n", loss);
  }
}
