/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/draw/draw.h"

#include <stdlib.h>

#include "tests/kernels/harness.h"

enum {
  MOST_MARKS = 700
};

typedef struct {
  const Frame *in;
  CufPicture picture;
  CufMark marks[MOST_MARKS];
  uint8_t *pixels[MOST_MARKS];
  int count;
} Drawing;

/* A picture's channel, between 0 and 1, as a sum over a tent. */
static double
picture_at (const CufMark *mark, const uint8_t *pixels, int channel, int x, int y)
{
  const int width = mark->bitmap.width, height = mark->bitmap.height;
  const double u = (x + 0.5) * width / mark->rect.width - 0.5,
               v = (y + 0.5) * height / mark->rect.height - 0.5;
  double sum = 0;

  for (int row = (int) floor (v); row < v + 1; row++) {
    for (int column = (int) floor (u); column < u + 1; column++)
      sum += (1 - fabs (column - u)) * (1 - fabs (row - v)) *
          pixels[4 * (cuf_clamp (row, 0, height - 1) * width + cuf_clamp (column, 0, width - 1)) +
              channel];
  }
  return sum / 255;
}

static double
stroke_at (CufStroke stroke, int x, int y)
{
  const double off_centre =
      fabs (x * stroke.across + y * stroke.down - (stroke.low + stroke.high) / 2.0);

  return fmin (
      fmax (((stroke.high - stroke.low) / 2.0 - off_centre) / CUF_STROKE_UNIT + 0.5, 0), 1);
}

/* Returns how much of a pixel the mark covers, and gives the code that it covers it with. */
static double
cover (const Drawing *self, int index, int component, int x, int y, double *code)
{
  const CufMark *mark = &self->marks[index];
  const double opacity = (mark->color >> 24) / 255.0;

  x -= mark->rect.x;
  y -= mark->rect.y;
  if (x < 0 || y < 0 || x >= mark->rect.width || y >= mark->rect.height)
    return 0;
  if (mark->kind != CUF_MARK_PICTURE) {
    double rgba[] = { (mark->color >> 16 & 255) / 255.0, (mark->color >> 8 & 255) / 255.0,
      (mark->color & 255) / 255.0, 1 };

    convert_light ((CufLight){ 0 }, self->picture.light, rgba);
    *code = code_of_color (&self->picture, rgba, component);
    if (mark->kind == CUF_MARK_STROKE)
      return opacity * stroke_at (mark->stroke, x, y);
    return mark->kind == CUF_MARK_FILL
        ? opacity
        : opacity * self->pixels[index][y * mark->rect.width + x] / 255;
  }

  const double alpha = picture_at (mark, self->pixels[index], 3, x, y);
  double rgba[4] = { 0, 0, 0, 1 };
  for (int channel = 0; channel < 3 && alpha > 0; channel++)
    rgba[channel] = picture_at (mark, self->pixels[index], channel, x, y) / alpha;
  convert_light ((CufLight){ 0 }, self->picture.light, rgba);
  *code = code_of_color (&self->picture, rgba, component);
  return opacity * alpha;
}

/* Each mark rounds its result, so the range widens where that could go either way. Floats lose a
 * little of a 16-bit code, and more of a position in a scaled picture. */
static Expected
reference (void *data, int component, int x, int y)
{
  const Drawing *self = data;
  const CufFormat *format = self->picture.format;
  const int halve_x = is_chroma (format, component) && format->sub_x,
            halve_y = halve_x && format->sub_y;
  const int left = x << halve_x, right = cuf_min (left + halve_x, self->picture.width - 1);
  const int top = y << halve_y, bottom = cuf_min (top + halve_y, self->picture.height - 1);
  const double share = 1.0 / ((right - left + 1) * (bottom - top + 1)),
               most = (1 << format->depth) - 1;
  double low = frame_code (self->in, component, (self->in->crop.x >> halve_x) + x,
             (self->in->crop.y >> halve_y) + y),
         high = low;

  for (int i = 0; i < self->count; i++) {
    const CufRect rect = self->marks[i].rect;
    double kept = 1, added = 0;

    if (rect.x > right || rect.y > bottom || rect.x + rect.width <= left ||
        rect.y + rect.height <= top)
      continue;
    for (int row = top; row <= bottom; row++) {
      for (int column = left; column <= right; column++) {
        double code = 0;
        const double covered = share * cover (self, i, component, column, row, &code);

        kept -= covered;
        added += covered * code;
      }
    }

    /* A change of light goes by tables, which hold a quarter of an 8-bit code. */
    const double doubt = most *
        (cuf_light_changes ((CufLightChange){ .to = self->picture.light }) ? 1e-3
                : self->marks[i].kind == CUF_MARK_PICTURE                  ? 1e-5
                                                                           : 1e-6);
    low = fmin (fmax (round (kept * low + added - doubt), 0), most);
    high = fmin (fmax (round (kept * high + added + doubt), 0), most);
  }
  return (Expected){ low, high, 0 };
}

/* Mostly none or all, as in text. */
static int
random_alpha (Random *random)
{
  return one_in (random, 2) ? random_int (random, 0, 255) : one_in (random, 3) ? 0 : 255;
}

static void
add_bitmap (Case *test, CufMark *mark, uint8_t **pixels)
{
  Random *random = &test->random;
  const int channels = mark->kind == CUF_MARK_PICTURE ? 4 : 1;
  const size_t size = (size_t) channels * mark->bitmap.width * mark->bitmap.height;

  *pixels = malloc (size);
  for (uint8_t *at = *pixels; at < *pixels + size; at += channels) {
    const int alpha = at[channels - 1] = (uint8_t) random_alpha (random);

    for (int channel = 0; channel < channels - 1; channel++)
      at[channel] = (uint8_t) random_int (random, 0, alpha);
  }
  for (int op = 0; op < test->n_ops; op++) {
    uint8_t *room = cuf_draw_add_bitmap (test->ops[op], mark->kind, &mark->bitmap, &test->error);

    require (room, &test->error);
    memcpy (room, *pixels, size);
  }
}

static void
add_mark (Case *test, Drawing *self, int largest)
{
  Random *random = &test->random;
  CufMark *mark = &self->marks[self->count];
  CufRect *rect = &mark->rect;

  *mark = (CufMark){ .kind = random_int (random, CUF_MARK_MASK, CUF_MARK_STROKE) };
  mark->color = random_bits (random) >> 8;
  mark->color |= (uint32_t) random_alpha (random) << 24;
  rect->width = random_int (random, 1, largest);
  rect->height = random_int (random, 1, largest);
  rect->x = random_int (random, -rect->width, self->picture.width);
  rect->y = random_int (random, -rect->height, self->picture.height);
  mark->bitmap = (CufBitmap){ 0, rect->width, rect->height };

  if (mark->kind == CUF_MARK_PICTURE && one_in (random, 2)) {
    mark->bitmap.width = random_int (random, 1, 30);
    mark->bitmap.height = random_int (random, 1, 30);
  }
  if (mark->kind == CUF_MARK_STROKE) {
    mark->stroke.across = (int16_t) random_int (random, -CUF_STROKE_UNIT, CUF_STROKE_UNIT);
    mark->stroke.down = (int16_t) random_int (random, -CUF_STROKE_UNIT, CUF_STROKE_UNIT);
    mark->stroke.low = (int16_t) random_int (random, -500, 500);
    mark->stroke.high = (int16_t) (mark->stroke.low + random_int (random, 0, 2000));
  } else if (mark->kind != CUF_MARK_MASK && largest > 100 && one_in (random, 20)) {
    *rect = (CufRect){ -CUF_MARK_REACH / 2, -CUF_MARK_REACH / 3, CUF_MARK_REACH, CUF_MARK_REACH };
    mark->bitmap = (CufBitmap){ 0, 7, 9 };
  }
  if (mark->kind < CUF_N_BITMAP_KINDS)
    add_bitmap (test, mark, &self->pixels[self->count]);
  self->count++;
}

/* Takes marks off the end, with their bitmaps. */
static void
keep_marks (Case *test, Drawing *self, int count)
{
  while (self->count > count) {
    const CufMark *mark = &self->marks[--self->count];

    for (int op = 0; op < test->n_ops && mark->kind < CUF_N_BITMAP_KINDS; op++)
      cuf_draw_drop_bitmaps (test->ops[op], mark->kind, mark->bitmap.offset);
    free (self->pixels[self->count]);
    self->pixels[self->count] = NULL;
  }
}

/* A second frame keeps some of the first one's marks and bitmaps, and gets others. */
void
check_draw (Case *test)
{
  Random *random = &test->random;
  const bool crowded = one_in (random, 15);
  Drawing self = { .picture = random_picture (test) };

  if (!crowded && one_in (random, 5))
    self.picture.light = random_light (random);
  if (crowded) {
    self.picture.width = cuf_min (self.picture.width, 140);
    self.picture.height = cuf_min (self.picture.height, 70);
  }
  Frame in = frame_new_input (test, &self.picture);
  const int bit_depth = random_bit_depth (test, &in);
  const CufPicture picture = self.picture;

  self.in = &in;
  self.picture = with_depth (picture, bit_depth);
  for (int op = 0; op < test->n_ops; op++)
    cuf_draw_plan (test->ops[op], bit_depth);
  for (int frames = random_int (random, 1, 2); frames > 0 && !test->failed; frames--) {
    const int count = crowded ? random_int (random, 250, MOST_MARKS) : random_int (random, 0, 9);
    Frame out = frame_new_output (test, &picture);

    keep_marks (test, &self, random_int (random, 0, count));
    while (self.count < count)
      add_mark (test, &self, crowded || one_in (random, 2) ? 9 : 160);
    describe (test, "%d marks", count);
    for (int op = 0; op < test->n_ops; op++)
      require (cuf_draw_set_marks (test->ops[op], self.marks, count, &test->error), &test->error);
    run_and_check (test, &in, &out, reference, &self);
    frame_free (test, &out);
  }
  keep_marks (test, &self, 0);
  frame_free (test, &in);
}
