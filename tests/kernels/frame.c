/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random frames, and the checks on what an operation makes of them. */
#include <stdlib.h>

#include "tests/kernels/harness.h"

int
random_size (Case *test)
{
  Random *random = &test->random;

  switch (random_int (random, 0, 5)) {
    case 0:
    case 1:
      return random_int (random, 1, 33);
    case 2:
      return random_int (random, 127, 137);
    case 3:
      return 16 * random_int (random, 1, 20);
    default:
      return random_int (random, 1, 330);
  }
}

const CufFormat *
random_format (Random *random, bool all)
{
  const CufFormat *end = all ? cuf_formats + cuf_n_formats : cuf_format_by_name ("v210");

  return &cuf_formats[random_int (random, 0, (int) (end - cuf_formats) - 1)];
}

CufPicture
random_picture (Case *test)
{
  static const double matrices[][2] = { { 0.299, 0.114 }, { 0.2126, 0.0722 }, { 0.2627, 0.0593 } };
  Random *random = &test->random;
  const double *matrix = matrices[random_int (random, 0, 2)];
  CufPicture picture = {
    .format = random_format (random, false), .kr = matrix[0], .kb = matrix[1]
  };

  picture.width = random_size (test);
  picture.height = random_size (test);
  if (one_in (random, 30)) {
    picture.width = random_int (random, 1, 9);
    picture.height = random_int (random, 1, 9);
    *(one_in (random, 2) ? &picture.width : &picture.height) =
        CUF_MAX_SIZE - random_int (random, 0, 1);
  }
  picture.cosited[0] = one_in (random, 2);
  picture.cosited[1] = one_in (random, 4);
  picture.full_range = picture.format->family != CUF_FAMILY_YUV || one_in (random, 3);
  return picture;
}

CufRect
random_rect (Case *test, int width, int height)
{
  CufRect rect;

  rect.x = random_int (&test->random, 0, (width - 1) / 2);
  rect.y = random_int (&test->random, 0, (height - 1) / 2);
  rect.width = random_int (&test->random, 1, width - rect.x);
  rect.height = random_int (&test->random, 1, height - rect.y);
  return rect;
}

typedef enum {
  FILL_NOISE,
  FILL_EXTREMES,
  FILL_FLAT
} Fill;

static void
fill_plane (Random *random, Fill fill, uint8_t *memory, size_t size, int sample_bytes)
{
  uint8_t value = (uint8_t) random_bits (random);

  for (size_t i = 0; i < size; i++) {
    if (fill == FILL_NOISE)
      value = (uint8_t) random_bits (random);
    else if (fill == FILL_EXTREMES && i % sample_bytes == 0)
      value = random_bits (random) & 1 ? 255 : 0;
    memory[i] = value;
  }
}

static Frame
frame_new (Case *test, const CufPicture *whole, CufRect crop, Fill fill)
{
  Random *random = &test->random;
  const CufFormat *format = whole->format;
  const int bytes = cuf_format_sample_bytes (format),
            alignment = one_in (random, 2) || test->aligns_rows ? 16
      : one_in (random, 2)                                      ? 4
                                                                : cuf_format_alignment (format);
  Frame frame = {
    .whole = *whole, .crop = crop, .images = { { .picture = *whole }, { .picture = *whole } }
  };

  for (int p = 0; p < cuf_format_n_planes (format); p++) {
    const int row_bytes = cuf_format_row_bytes (format, p, whole->width),
              rows = cuf_format_rows (format, p, whole->height);
    const int padding = alignment * random_int (random, 0, 3),
              pitch = cuf_round_up (row_bytes, alignment) + padding;
    const size_t offset = (size_t) alignment * random_int (random, 0, 5);
    const size_t size = offset + (size_t) pitch * (rows - 1) + row_bytes + padding;

    frame.planes[p].size = size;
    frame.planes[p].offset = offset;
    frame.planes[p].pitch = pitch;
    frame.planes[p].memory[0] = malloc (size);
    fill_plane (random, fill, frame.planes[p].memory[0], size, bytes);
    frame.planes[p].original = memcpy (malloc (size), frame.planes[p].memory[0], size);
    if (test->stream.gpu) {
      require (cuf_gpu_alloc (test->stream.gpu, size, &frame.planes[p].memory[1], &test->error),
          &test->error);
      require (cuf_stream_zero (
                   &test->stream, frame.planes[p].memory[1], (size + 15) / 16 * 16, &test->error),
          &test->error);
    }
    for (int op = 0; op < test->n_ops; op++) {
      frame.images[op].planes[p] = frame.planes[p].memory[op] + offset;
      frame.images[op].pitches[p] = pitch;
    }
  }
  for (int op = 0; op < test->n_ops; op++)
    frame.images[op] = cuf_image_crop (&frame.images[op], crop);
  describe (test, "%s %dx%d+%d+%d (aligned to %d)", format->name, crop.width, crop.height, crop.x,
      crop.y, alignment);
  return frame;
}

Frame
frame_new_cropped (Case *test, const CufPicture *whole, CufRect crop)
{
  return frame_new (test, whole, crop,
      one_in (&test->random, 12)      ? FILL_FLAT
          : one_in (&test->random, 3) ? FILL_EXTREMES
                                      : FILL_NOISE);
}

Frame
frame_new_input (Case *test, const CufPicture *picture)
{
  Random *random = &test->random;
  CufPicture whole = *picture;
  CufRect crop = { 0, 0, picture->width, picture->height };

  if (one_in (random, 4) && !test->aligns_rows) {
    crop.x = random_int (random, 0, 5);
    crop.y = random_int (random, 0, 5);
    whole.width += crop.x + random_int (random, 0, 3);
    whole.height += crop.y + random_int (random, 0, 3);
  }
  return frame_new_cropped (test, &whole, crop);
}

Frame
frame_new_output (Case *test, const CufPicture *picture)
{
  return frame_new (test, picture, (CufRect){ 0, 0, picture->width, picture->height }, FILL_NOISE);
}

void
frame_free (Case *test, Frame *frame)
{
  for (int p = 0; p < CUF_MAX_PLANES; p++) {
    free (frame->planes[p].memory[0]);
    free (frame->planes[p].original);
    cuf_gpu_release (test->stream.gpu, frame->planes[p].memory[1]);
  }
}

void
transfer (Case *test, CufDirection direction, uint8_t *host, uint8_t *device, size_t size)
{
  const CufTransfer whole = { .host = host, .device = device, .row_bytes = size, .rows = 1 };

  require (cuf_stream_transfer (&test->stream, direction, &whole, &test->error) &&
          cuf_stream_drain (&test->stream, &test->error),
      &test->error);
}

void
frame_upload (Case *test, const Frame *frame)
{
  for (int p = 0; test->stream.gpu && p < cuf_format_n_planes (frame->whole.format); p++)
    transfer (test, CUF_UPLOAD, frame->planes[p].memory[0], frame->planes[p].memory[1],
        frame->planes[p].size);
}

/* Where a code lies in its plane's allocation. */
typedef struct {
  int plane;
  ptrdiff_t first_bit;
  int bits; /* 0 if the format has no such component */
} Place;

/* Written from the formats' own definitions, and so a check on the table. */
static Place
place_in_packed_row (const CufFormat *format, int component, int x)
{
  const int in_pair = component == 0 ? 2 * x : 4 * x + 2 * component - 1,
            in_v210 = in_pair + (component == 0 ? 1 : -1);
  const struct {
    const char *name;
    int first_bit, bits;
  } places[] = {
    { "AYUV", 32 * x + 8 * ((component + 1) % 4), 8 },
    { "VUYA", 32 * x + 8 * ((6 - component) % 4), 8 },
    { "RGBA64_LE", 64 * x + 16 * component, 16 },
    { "ARGB64", 64 * x + 16 * ((component + 1) % 4), 16 },
    { "Y210", 16 * in_pair + 6, 10 },
    { "v210", in_v210 / 3 * 32 + in_v210 % 3 * 10, 10 },
    { "RGB10A2_LE", 32 * x + 10 * component, component == 3 ? 2 : 10 },
  };

  for (int i = 0; i < CUF_N_ELEMENTS (places); i++) {
    if (strcmp (format->name, places[i].name) == 0)
      return (Place){ 0, places[i].first_bit, places[i].bits };
  }
  return (Place){ 0, 16 * (ptrdiff_t) x, format->depth };
}

static Place
locate (const Frame *frame, int component, int x, int y)
{
  const CufFormat *format = frame->whole.format;
  Place place = { 0 };

  for (const CufGridFormat *grid = format->grids; grid < format->grids + format->n_grids; grid++) {
    for (int c = 0; c < grid->channels; c++) {
      if (grid->components[c] == component)
        place = (Place){ grid->plane,
          (grid->offset + x * grid->step + c * grid->channel_step) * (format->depth > 8 ? 16 : 8) +
              format->shift,
          format->depth };
    }
  }
  if (place.bits && format->planar)
    place = place_in_packed_row (format, component, x);
  place.first_bit += 8 *
      ((ptrdiff_t) frame->planes[place.plane].offset +
          (ptrdiff_t) y * frame->planes[place.plane].pitch);
  return place;
}

bool
has_component (const CufFormat *format, int component)
{
  return locate (&(Frame){ .whole.format = format }, component, 0, 0).bits > 0;
}

Samples
samples_in (const CufPicture *picture, CufRect rect, int component, int axis)
{
  const int start = axis ? rect.y : rect.x, pixels = axis ? rect.height : rect.width;

  if (!is_chroma (picture->format, component) ||
      !(axis ? picture->format->sub_y : picture->format->sub_x))
    return (Samples){ start, pixels, 1, 0 };
  return (Samples){ start / 2, (start + pixels - 1) / 2 - start / 2 + 1, 2,
    (picture->cosited[axis] ? 0 : 0.5) - start % 2 };
}

/* The one or two bytes that a place lies in, the less significant first. */
static uint8_t *
byte_of (const Frame *frame, Place place, int index)
{
  const bool swapped = frame->whole.format->packing.kind == CUF_PACKING_SWAPPED;

  return frame->planes[place.plane].memory[0] + place.first_bit / 8 + (index ^ swapped);
}

/* Two bits of alpha count as the format's ten. */
static int
code_step (const Frame *frame, Place place)
{
  return place.bits == 2 ? 341 : 1;
}

int
frame_code (const Frame *frame, int component, int x, int y)
{
  const Place place = locate (frame, component, x, y);
  const int stored =
      *byte_of (frame, place, 0) + (place.bits > 8 ? 256 * *byte_of (frame, place, 1) : 0);

  return (stored >> place.first_bit % 8 & ((1 << place.bits) - 1)) * code_step (frame, place);
}

void
frame_set_code (Frame *frame, int component, int x, int y, int code)
{
  const Place place = locate (frame, component, x, y);

  for (int i = 0; i < (place.bits > 8 ? 2 : 1); i++)
    *byte_of (frame, place, i) = (uint8_t) (code << place.first_bit % 8 >> 8 * i);
}

CufPicture
with_depth (CufPicture picture, int bit_depth)
{
  picture.headroom =
      bit_depth && strncmp (picture.format->name, "GRAY16", 6) == 0 ? 16 - bit_depth : 0;
  return picture;
}

void
frame_lower_depth (Case *test, Frame *in, int depth)
{
  in->whole = with_depth (in->whole, depth);
  for (int y = 0; in->whole.headroom && y < in->whole.height; y++) {
    for (int x = 0; x < in->whole.width; x++) {
      if (!one_in (&test->random, 500))
        frame_set_code (in, 0, x, y, frame_code (in, 0, x, y) >> in->whole.headroom);
    }
  }
}

int
random_bit_depth (Case *test, Frame *in)
{
  const int depth = one_in (&test->random, 3) ? 0 : random_int (&test->random, 8, 16);

  frame_lower_depth (test, in, depth);
  describe (test, "bit depth %d", depth);
  return depth;
}

static void
check_sample (Case *test, const Frame *out, Expected expected, int component, int x, int y)
{
  const double most = (1 << (out->whole.format->depth - out->whole.headroom)) - 1;
  const double low = fmin (fmax (floor (expected.low + 0.5 - 1e-9), 0), most),
               high = fmin (fmax (floor (expected.high + 0.5 + 1e-9), 0), most);
  const int code = frame_code (out, component, x, y);

  expected.tolerance += code_step (out, locate (out, component, x, y)) / 2;
  if (!(code >= low - expected.tolerance && code <= high + expected.tolerance))
    fail (test, "component %d at %d,%d is %d on the CPU, and %.3f to %.3f in float64", component, x,
        y, code, expected.low, expected.high);
}

static void
keep_bytes (Frame *frame, int plane, ptrdiff_t offset, size_t count)
{
  memcpy (frame->planes[plane].original + offset, frame->planes[plane].memory[0] + offset, count);
}

/* Copies every sample over the frame's original bytes, which then differ only where padding was
 * overwritten. A packed row is written in whole units. */
static void
check_cpu (Case *test, Frame *out, Reference reference, void *data)
{
  const CufFormat *format = out->whole.format;

  for (ptrdiff_t y = 0; format->planar && y < out->whole.height; y++)
    keep_bytes (out, 0, (ptrdiff_t) out->planes[0].offset + y * out->planes[0].pitch,
        cuf_format_row_bytes (format, 0, out->whole.width));
  for (int component = 0; component < CUF_MAX_CHANNELS; component++) {
    const int width = samples_in (&out->whole, out->crop, component, 0).count,
              height = samples_in (&out->whole, out->crop, component, 1).count;

    for (int i = 0;
         i < width * height && has_component (out->whole.format, component) && !test->failed; i++) {
      const Place place = locate (out, component, i % width, i / width);

      keep_bytes (out, place.plane, place.first_bit / 8, place.bits > 8 ? 2 : 1);
      if (reference)
        check_sample (test, out, reference (data, component, i % width, i / width), component,
            i % width, i / width);
    }
  }
}

static void
check_bytes (Case *test, const Frame *out, int plane, const char *complaint)
{
  const uint8_t *cpu = out->planes[plane].memory[0], *other = out->planes[plane].original;

  for (size_t i = 0; i < out->planes[plane].size && !test->failed; i++) {
    const int offset = (int) (i - out->planes[plane].offset), pitch = out->planes[plane].pitch;
    if (cpu[i] != other[i])
      fail (test, "plane %d, row %d, byte %d is %d on the CPU, %s %d", plane, offset / pitch,
          offset % pitch, cpu[i], complaint, other[i]);
  }
}

void
run_and_check (Case *test, const Frame *in, Frame *out, Reference reference, void *data)
{
  frame_upload (test, in);
  frame_upload (test, out);
  for (int op = 0; op < test->n_ops; op++)
    require (
        cuf_op_run (test->ops[op], &(CufRun){ &in->images[op], 1, &out->images[op] }, &test->error),
        &test->error);
  check_output (test, out, reference, data);
}

void
check_output (Case *test, Frame *out, Reference reference, void *data)
{
  check_cpu (test, out, reference, data);
  for (int p = 0; p < cuf_format_n_planes (out->whole.format); p++) {
    check_bytes (test, out, p, "but is padding that held");
    if (test->stream.gpu) {
      transfer (test, CUF_DOWNLOAD, out->planes[p].original, out->planes[p].memory[1],
          out->planes[p].size);
      check_bytes (test, out, p, "and on the GPU");
    }
  }
}
