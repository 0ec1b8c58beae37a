/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/demosaic/demosaic.h"

#include <stdlib.h>

#include "tests/kernels/planes.h"

typedef struct {
  CufDemosaicParams params;
  const Frame *in;
  double white;
} Demosaic;

/* Of a pixel of the crop, by the first four letters of the whole frame's format. */
static int
own_component (const Demosaic *self, int x, int y)
{
  const char letter =
      self->in->whole.format->name[(self->in->crop.y + y) % 2 * 2 + (self->in->crop.x + x) % 2];

  return letter == 'r' ? 0 : letter == 'g' ? 1 : 2;
}

/* The paper's filters as it prints them, in eighths: the quarter from the centre right and down. */
static double
weight (const Demosaic *self, int component, int x, int y, int dx, int dy)
{
  static const double green[3][3] = { { 4, 2, -1 }, { 2, 0, 0 }, { -1, 0, 0 } },
                      in_row[3][3] = { { 5, 4, -1 }, { 0, -1, 0 }, { 0.5, 0, 0 } },
                      opposite[3][3] = { { 6, 0, -1.5 }, { 0, 2, 0 }, { -1.5, 0, 0 } };
  const int own = own_component (self, x, y), u = abs (dx), v = abs (dy);
  const double eighths = own == 1
      ? (own_component (self, x + 1, y) == component ? in_row[v][u] : in_row[u][v])
      : component == 1 ? green[v][u]
                       : opposite[v][u];

  if (own == component)
    return u + v == 0;
  if (self->params.method == CUF_DEMOSAIC_BILINEAR &&
      own_component (self, x + u, y + v) != component)
    return 0;
  return eighths / 8;
}

static Expected
reference (void *data, int component, int x, int y)
{
  const Demosaic *self = data;
  const CufDemosaicParams *params = &self->params;
  const CufRect crop = self->in->crop;
  const double most = (1 << self->in->whole.format->depth) - 1;
  double sum = 0;

  if (component == 3)
    return (Expected){ self->white, self->white, 0 };
  if (params->method == CUF_DEMOSAIC_BILINEAR) {
    x = crop.width > 2 ? cuf_clamp (x, 1, crop.width - 2) : x;
    y = crop.height > 2 ? cuf_clamp (y, 1, crop.height - 2) : y;
  }
  for (int i = 0; i < 25; i++) {
    const int dx = i % 5 - 2, dy = i / 5 - 2;

    sum += weight (self, component, x, y, dx, dy) *
        frame_code (self->in, 0, crop.x + fold_index (CUF_BORDER_REFLECT_101, x + dx, crop.width),
            crop.y + fold_index (CUF_BORDER_REFLECT_101, y + dy, crop.height));
  }

  const double code = fmin (floor (sum + 0.5), most),
               share = params->gains[component] * (code - params->black_level) /
      (most - params->black_level),
               value = self->white * pow (fmin (fmax (share, 0), 1), 1 / params->gamma);
  return (Expected){ value - 1e-6, value + 1e-6, 0 };
}

void
check_demosaic (Case *test)
{
  static const char *const outputs[] = { "RGB", "BGR", "RGBA", "BGRx", "ARGB", "xBGR",
    "RGBA64_LE" };
  Random *random = &test->random;
  CufPicture picture = random_picture (test), target = picture;

  picture.format =
      &cuf_bayer_formats[random_int (random, 0, one_in (random, 2) ? 3 : cuf_n_bayer_formats - 1)];
  target.format =
      cuf_format_by_name (outputs[random_int (random, 0, CUF_N_ELEMENTS (outputs) - 1)]);

  Frame in = frame_new_input (test, &picture), out = frame_new_output (test, &target);
  Demosaic self = { { random_int (random, 0, 1), 0, { 1, 1, 1 }, 1 }, &in,
    (1 << target.format->depth) - 1 };

  /* The unused bits of a sample are clear. */
  for (int i = 0; i < in.whole.width * in.whole.height; i++)
    frame_set_code (&in, 0, i % in.whole.width, i / in.whole.width,
        frame_code (&in, 0, i % in.whole.width, i / in.whole.width));
  if (one_in (random, 2)) {
    self.params.black_level = random_int (random, 0, 1 << (picture.format->depth - 2));
    self.params.gamma = one_in (random, 2) ? 1 : random_real (random, 0.4, 3);
    for (int c = 0; c < 3; c++)
      self.params.gains[c] = random_real (random, 0, 3);
  }
  describe (test, "method %d, black %d", self.params.method, self.params.black_level);
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_demosaic_plan (
                 test->ops[op], &self.params, &in.images[0].picture, &target, &test->error),
        &test->error);
  run_and_check (test, &in, &out, reference, &self);
  frame_free (test, &in);
  frame_free (test, &out);
}
