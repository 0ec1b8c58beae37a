/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/deinterlace/deinterlace.h"

#include <stdlib.h>

#include "tests/kernels/harness.h"

typedef struct {
  CufDeinterlaceParams params;
  Frame in[CUF_N_FIELDS];
  CufPicture out;
} Fields;

/* One column of one component. */
typedef struct {
  const Fields *fields;
  int component, x, y, height;
} Place;

/* The code of a field, some rows below the place. */
static int
tap (const Place *at, CufFieldTime time, int below)
{
  const CufDeinterlaceParams *params = &at->fields->params;
  const int input = params->inputs[params->inputs[time] == CUF_NO_FIELD ? CUF_FIELD_CURRENT : time];
  const Frame *frame = &at->fields->in[input];
  int y = at->y + below;

  if (y < 0 || y >= at->height)
    y = at->y - below;
  return frame_code (frame, at->component,
      samples_in (&frame->whole, frame->crop, at->component, 0).first + at->x,
      samples_in (&frame->whole, frame->crop, at->component, 1).first +
          (params->are_fields ? y / 2 : y));
}

static int
both (const Place *at, int below)
{
  return tap (at, CUF_FIELD_BEFORE, below) + tap (at, CUF_FIELD_AFTER, below);
}

static int
bwdif (const Place *at)
{
  const int c = tap (at, CUF_FIELD_CURRENT, -1), e = tap (at, CUF_FIELD_CURRENT, 1),
            d = both (at, 0) >> 1,
            t = abs (tap (at, CUF_FIELD_BEFORE, 0) - tap (at, CUF_FIELD_AFTER, 0)),
            from_edge = cuf_min (at->y, at->height - 1 - at->y);
  int m = t >> 1, v = (c + e) >> 1;

  for (CufFieldTime time = CUF_FIELD_EARLIER; time <= CUF_FIELD_LATER; time += CUF_FIELD_LATER)
    m = cuf_max (m, (abs (tap (at, time, -1) - c) + abs (tap (at, time, 1) - e)) >> 1);
  if (m == 0)
    return d;
  if (from_edge >= 2) {
    const int b = (both (at, -2) >> 1) - c, f = (both (at, 2) >> 1) - e;

    m = cuf_max (m, cuf_min (cuf_min (d - e, d - c), cuf_max (b, f)));
    m = cuf_max (m, -cuf_max (cuf_max (d - e, d - c), cuf_min (b, f)));
  }
  if (from_edge >= 4) {
    const int s = tap (at, CUF_FIELD_CURRENT, -3) + tap (at, CUF_FIELD_CURRENT, 3);
    const int high = 5570 * both (at, 0) - 3801 * (both (at, -2) + both (at, 2)) +
        1016 * (both (at, -4) + both (at, 4));

    v = abs (c - e) > t ? ((high >> 2) + 4309 * (c + e) - 213 * s) >> 13
                        : (5077 * (c + e) - 981 * s) >> 13;
  }
  return cuf_clamp (v, d - m, d + m);
}

static int
missing_code (const Place *at)
{
  const CufDeinterlaceParams *params = &at->fields->params;
  const int inner = tap (at, CUF_FIELD_CURRENT, -1) + tap (at, CUF_FIELD_CURRENT, 1);

  if (params->method == CUF_DEINTERLACE_WEAVE)
    return tap (at, CUF_FIELD_AFTER, 0);
  if (params->method == CUF_DEINTERLACE_LINEAR)
    return (inner + 1) / 2;
  if (params->inputs[CUF_FIELD_BEFORE] != CUF_NO_FIELD &&
      params->inputs[CUF_FIELD_AFTER] != CUF_NO_FIELD)
    return bwdif (at);
  return (5077 * inner -
             981 *
                 (tap (at, CUF_FIELD_CURRENT, at->y >= 3 ? -3 : 1) +
                     tap (at, CUF_FIELD_CURRENT, at->y + 3 < at->height ? 3 : -1))) >>
      13;
}

static Expected
reference (void *data, int component, int x, int y)
{
  const Fields *self = data;
  const CufRect all = { 0, 0, self->out.width, self->out.height };
  const Place at = { self, component, x, y, samples_in (&self->out, all, component, 1).count };
  const int top =
      self->params.top >> (is_chroma (self->out.format, component) && self->out.format->sub_y);
  const int code = at.height == 1 || (top + y) % 2 == self->params.is_bottom
      ? tap (&at, CUF_FIELD_CURRENT, 0)
      : missing_code (&at);

  return (Expected){ code, code, 0 };
}

/* Still areas and small changes take branches that noise does not. */
static void
calm_down (Case *test, Frame *frame, const Frame *model)
{
  const CufFormat *format = frame->whole.format;

  for (int c = 0; c < CUF_MAX_CHANNELS && has_component (format, c); c++) {
    const Samples across = samples_in (&frame->whole, frame->crop, c, 0),
                  down = samples_in (&frame->whole, frame->crop, c, 1);

    for (int i = 0; i < across.count * down.count; i++) {
      const int x = across.first + i % across.count, y = down.first + i / across.count;

      frame_set_code (frame, c, x, y,
          frame_code (model, c, x, y) ^ (random_int (&test->random, 0, 7) * (x % 3 == 0)));
    }
  }
}

void
check_deinterlace (Case *test)
{
  static const CufDeinterlaceMethod methods[] = { CUF_DEINTERLACE_BWDIF, CUF_DEINTERLACE_BWDIF,
    CUF_DEINTERLACE_BWDIF, CUF_DEINTERLACE_LINEAR, CUF_DEINTERLACE_WEAVE };
  Random *random = &test->random;
  Fields self = { .out = random_picture (test) };
  CufDeinterlaceParams *params = &self.params;
  const bool is_calm = one_in (random, 2);
  CufImage images[CUF_N_FIELDS];

  params->method = methods[random_int (random, 0, CUF_N_ELEMENTS (methods) - 1)];
  params->is_bottom = one_in (random, 2);
  params->are_fields = one_in (random, 4);

  /* The inputs are cropped alike, as an element's are. */
  CufPicture stored = params->are_fields ? cuf_picture_field (&self.out, 0) : self.out;
  CufRect crop = { 0, 0, stored.width, stored.height };
  if (!params->are_fields && one_in (random, 3)) {
    stored.width += crop.x = random_int (random, 0, 3);
    stored.height += params->top = crop.y = random_int (random, 0, 3);
  }
  test->aligns_rows = one_in (random, 2);
  for (int i = 0; i < CUF_N_FIELDS; i++) {
    self.in[i] = frame_new_cropped (test, &stored, crop);
    if (is_calm && i > 0)
      calm_down (test, &self.in[i], &self.in[0]);
    frame_upload (test, &self.in[i]);
    params->inputs[i] = i != CUF_FIELD_CURRENT && one_in (random, 10) ? CUF_NO_FIELD : i;
  }

  Frame out = frame_new_output (test, &self.out);
  frame_upload (test, &out);
  for (int op = 0; op < test->n_ops; op++) {
    for (int i = 0; i < CUF_N_FIELDS; i++)
      images[i] = self.in[i].images[op];
    cuf_deinterlace_plan (test->ops[op], params);
    require (cuf_op_run (
                 test->ops[op], &(CufRun){ images, CUF_N_FIELDS, &out.images[op] }, &test->error),
        &test->error);
  }
  check_output (test, &out, reference, &self);
  frame_free (test, &out);
  for (int i = 0; i < CUF_N_FIELDS; i++)
    frame_free (test, &self.in[i]);
}
