/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/mirror/mirror.h"

#include "tests/kernels/harness.h"

typedef struct {
  CufTurn params;
  const Frame *in;
} Mirror;

static Expected
reference (void *data, int component, int x, int y)
{
  const Mirror *self = data;
  const CufTurn *params = &self->params;
  const CufFormat *format = self->in->whole.format;
  const CufRect crop = self->in->crop;
  const int halve_x = is_chroma (format, component) && format->sub_x,
            halve_y = halve_x && format->sub_y;
  const int columns = (crop.width + halve_x) >> halve_x, rows = (crop.height + halve_y) >> halve_y;
  const int u = params->transpose ? y : x, v = params->transpose ? x : y;
  const bool resampled = params->transpose && halve_x != halve_y;
  int sum = 0;

  for (int i = 0; i < 2; i++) {
    int column = params->flip_x ? columns - 1 - u : u, row = v;

    if (resampled) {
      column = (params->flip_x ? crop.width - 1 - u : u) / 2;
      row = cuf_min (2 * v + i, rows - 1);
    }
    sum += frame_code (self->in, component, (crop.x >> halve_x) + column,
        (crop.y >> halve_y) + (params->flip_y ? rows - 1 - row : row));
  }
  return (Expected){ sum >> 1, sum >> 1, 0 };
}

void
check_mirror (Case *test)
{
  const int direction = random_int (&test->random, 0, 7);
  const CufPicture picture = random_picture (test);
  CufPicture turned = picture;
  Frame in = frame_new_input (test, &picture);
  Mirror self = { { direction & 4, direction & 2, direction & 1 }, &in };

  if (self.params.transpose) {
    turned.width = picture.height;
    turned.height = picture.width;
  }
  Frame out = frame_new_output (test, &turned);
  describe (test, "direction %d", direction);
  for (int op = 0; op < test->n_ops; op++)
    cuf_mirror_plan (test->ops[op], &self.params);
  run_and_check (test, &in, &out, reference, &self);
  frame_free (test, &in);
  frame_free (test, &out);
}
