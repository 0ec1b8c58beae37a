/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/shared/light/light.h"

#include "kernels/resize/stages.h"
#include "tests/kernels/harness.h"

typedef struct {
  const Frame *in;
  CufPicture out;
  CufRect content;
  uint32_t border_color;
  bool dithers, is_flat;
} Change;

static void
color_at (const Change *self, int x, int y, double rgba[4])
{
  const CufPicture *in = &self->in->whole;
  double codes[CUF_MAX_CHANNELS] = { 0 };

  for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
    const bool halved = is_chroma (in->format, c);

    if (has_component (in->format, c))
      codes[c] = frame_code (self->in, c, (x + self->in->crop.x) >> (halved && in->format->sub_x),
          (y + self->in->crop.y) >> (halved && in->format->sub_y));
  }
  color_of_codes (in, codes, rgba);
  convert_light (in->light, self->out.light, rgba);
}

static Expected
reference (void *data, int component, int x, int y)
{
  const Change *self = data;
  const CufFormat *format = self->out.format;
  const int sub_x = is_chroma (format, component) && format->sub_x, sub_y = sub_x && format->sub_y;
  double code = 0, rgba[4];

  if (!cuf_rect_contains (&self->content, x << sub_x, y << sub_y)) {
    code = code_of_argb (&self->out, self->border_color, component);
    return (Expected){ code, code, 0 };
  }
  for (int i = 0; i < 4; i++) {
    color_at (self,
        self->is_flat ? 0 : cuf_min ((x << sub_x) + (i % 2 & sub_x), self->out.width - 1),
        self->is_flat ? 0 : cuf_min ((y << sub_y) + (i / 2 & sub_y), self->out.height - 1), rgba);
    code += code_of_color (&self->out, rgba, component) / 4;
  }
  if (component == CUF_ALPHA && format == self->in->whole.format && !format->has_alpha)
    return (Expected){ 0, 255, 0 }; /* A spare byte may be copied. */
  return (Expected){ code - 0.5 * self->dithers, code + 0.5 * self->dithers,
    light_tolerance (&self->out) };
}

/* Two pictures whose light differs, even if one is grey. */
static void
draw_pictures (Case *test, bool for_pass, CufPicture *in, CufPicture *out)
{
  *in = random_picture (test);
  do
    *out = random_picture (test);
  while (for_pass && out->format->family != CUF_FAMILY_GRAY &&
      (in->format->sub_x != out->format->sub_x || in->format->sub_y != out->format->sub_y));
  do {
    in->light = random_light (&test->random);
    out->light = random_light (&test->random);
  } while (!cuf_light_changes (cuf_picture_light_change (in, out, (CufColorParams){ 0 })));
  describe (test, "curve %d, primaries %d, peak %d to curve %d, primaries %d", in->light.curve,
      in->light.primaries, in->light.peak, out->light.curve, out->light.primaries);
}

void
check_light (Case *test)
{
  Random *random = &test->random;
  CufPicture picture;
  Change self = { .dithers = one_in (random, 2) };

  draw_pictures (test, true, &picture, &self.out);
  self.out.width = picture.width;
  self.out.height = picture.height =
      picture.height > 1000 ? picture.height : cuf_div_up (picture.height, 4);
  self.content = (CufRect){ 0, 0, picture.width, picture.height };

  /* The pass takes no crop at an odd pixel. */
  test->aligns_rows = picture.format->sub_x;
  Frame in = frame_new_input (test, &picture);
  test->aligns_rows = false;
  Frame out = frame_new_output (test, &self.out);
  self.in = &in;
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_light_plan (test->ops[op],
                 cuf_light_change (picture.light, self.out.light, (CufColorParams){ 0 }),
                 self.dithers, &picture, &self.out, &test->error),
        &test->error);
  run_and_check (test, &in, &out, reference, &self);
  frame_free (test, &in);
  frame_free (test, &out);
}

static void
flatten (Frame *frame)
{
  const CufRect all = { 0, 0, frame->whole.width, frame->whole.height };

  for (int c = 0; c < CUF_MAX_CHANNELS; c++) {
    if (!has_component (frame->whole.format, c))
      continue;

    const int code =
        c == CUF_ALPHA ? (1 << frame->whole.format->depth) - 1 : frame_code (frame, c, 0, 0);
    for (int y = 0; y < samples_in (&frame->whole, all, c, 1).count; y++) {
      for (int x = 0; x < samples_in (&frame->whole, all, c, 0).count; x++)
        frame_set_code (frame, c, x, y, code);
    }
  }
}

/* Whichever stages run, a flat picture must come out with its one colour converted. Any other only
 * has to be the same on both backends. */
void
check_light_resize (Case *test)
{
  Random *random = &test->random;
  CufPicture picture;
  Change self = { .border_color = random_bits (random), .is_flat = !one_in (random, 3) };

  draw_pictures (test, false, &picture, &self.out);
  picture.width = cuf_min (picture.width, 150);
  picture.height = cuf_min (picture.height, 60);
  self.out.width = one_in (random, 2) ? picture.width : cuf_min (self.out.width, 150);
  self.out.height =
      self.out.width == picture.width ? picture.height : cuf_min (self.out.height, 60);

  Frame in = frame_new_input (test, &picture), out = frame_new_output (test, &self.out);
  CufResizeParams params = { random_int (random, 0, CUF_N_FILTERS - 1), true,
    { 0, 0, picture.width, picture.height }, { 0, 0, self.out.width, self.out.height },
    self.border_color, .weighs_alpha = true };
  params.dithers = one_in (random, 2);
  if (one_in (random, 4))
    params.crop = random_rect (test, picture.width, picture.height);
  if (one_in (random, 4) && self.out.height > 2)
    params.content = (CufRect){ 0, 2, self.out.width, self.out.height - 2 };
  if (self.is_flat)
    flatten (&in);
  self.in = &in;
  self.content = params.content;
  self.dithers = cuf_resize_dithers (&params, &picture, &self.out);
  for (int op = 0; op < test->n_ops; op++)
    require (cuf_light_resize_plan (
                 test->ops[op], &params, &in.images[0].picture, &self.out, &test->error),
        &test->error);
  run_and_check (test, &in, &out, self.is_flat ? reference : NULL, &self);
  frame_free (test, &in);
  frame_free (test, &out);
}
