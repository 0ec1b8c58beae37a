/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The definition of straight alpha, around the reference of an operation that knows nothing of it.
 */
#include <stdlib.h>

#include "tests/kernels/harness.h"

static int
opaque_of (const Frame *frame)
{
  return (1 << frame->whole.format->depth) - 1;
}

void
frame_randomise_opacity (Case *test, Frame *in)
{
  const int kind = random_int (&test->random, 0, 3);

  for (int y = 0; kind > 0 && in->whole.format->has_alpha && y < in->whole.height; y++) {
    for (int x = 0; x < in->whole.width; x++) {
      if (kind == 1 || (kind == 2 ? !one_in (&test->random, 3000) : x + y < in->whole.width))
        frame_set_code (in, CUF_ALPHA, x, y, opaque_of (in));
    }
  }
}

/* Of the pixels of `rect` that a component's sample belongs to. */
static double
alpha_at (const Frame *frame, CufRect rect, int component, int x, int y)
{
  const CufFormat *format = frame->whole.format;
  const int sub_x = is_chroma (format, component) && format->sub_x, sub_y = sub_x && format->sub_y;
  double sum = 0;

  for (int i = 0; i < 4; i++)
    sum += frame_code (frame, CUF_ALPHA,
        cuf_clamp ((x << sub_x) + (i % 2 & sub_x), rect.x, rect.x + rect.width - 1),
        cuf_clamp ((y << sub_y) + (i / 2 & sub_y), rect.y, rect.y + rect.height - 1));
  return floor (sum / 4 + 0.5) / opaque_of (frame);
}

Frame
frame_weighed (const Frame *in, CufRect part, uint32_t backdrop)
{
  Frame copy = { in->whole, in->crop };

  for (int p = 0; p < cuf_format_n_planes (in->whole.format); p++) {
    copy.planes[p].offset = in->planes[p].offset;
    copy.planes[p].pitch = in->planes[p].pitch;
    copy.planes[p].memory[0] =
        memcpy (malloc (in->planes[p].size), in->planes[p].memory[0], in->planes[p].size);
  }
  part.x += in->crop.x;
  part.y += in->crop.y;
  for (int c = 0; c < 3; c++) {
    const Samples across = samples_in (&in->whole, part, c, 0),
                  down = samples_in (&in->whole, part, c, 1);
    const double behind = code_of_argb (&in->whole, backdrop, c);

    for (int y = down.first; y < down.first + down.count; y++) {
      for (int x = across.first; x < across.first + across.count; x++)
        frame_set_code (&copy, c, x, y,
            (int) lround (
                behind + alpha_at (in, part, c, x, y) * (frame_code (in, c, x, y) - behind)));
    }
  }
  return copy;
}

Expected
restored_reference (void *data, int component, int x, int y)
{
  const Restored *self = data;
  const CufPicture *out = &self->out->whole;
  const Samples across = samples_in (out, self->content, component, 0),
                down = samples_in (out, self->content, component, 1);
  const Expected weighed = self->premultiplied (self->data, component, x, y);

  if (component == CUF_ALPHA ||
      !cuf_rect_contains (&(CufRect){ across.first, down.first, across.count, down.count }, x, y))
    return weighed;

  const double black = code_of_argb (out, 0xff000000, component),
               alpha = alpha_at (self->out, self->content, component, x, y),
               gain = alpha > 0 ? 1 / alpha : 0, most = opaque_of (self->out);
  const double low = fmin (fmax (floor (weighed.low + 0.5 - 1e-9), 0), most) - weighed.tolerance,
               high = fmin (fmax (floor (weighed.high + 0.5 + 1e-9), 0), most) + weighed.tolerance;
  return (Expected){ black + gain * (low - black), black + gain * (high - black), 0 };
}
