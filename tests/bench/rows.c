/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tests/bench/rows.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/adding.h"

static const Size hd = { "720p", 1280, 720 }, nhd = { "360p", 640, 360 },
                  odd_half = { "2001x1123", 2001, 1123 };
static const Size tenfold = { "12144x6830", 12144, 6830 },
                  tenfold_half = { "6072x3415", 6072, 3415 };
static const char *const formats[] = { "GRAY8", "RGB", "RGBA" },
                         *const yuv_formats[] = { "NV12", "I420", "YUY2" };
static const char *const filters[] = { "nearest", "bilinear", "catrom", "mitchell", "spline",
  "hermite", "b05c03", "lanczos", "area" };

static Row table[640];
static int n_rows;

static CufPicture
picture_of (const char *name, Size size)
{
  const CufFormat *format = cuf_format_by_name (name);

  return (CufPicture){ format, size.width, size.height, { true, false }, .kr = 0.2126, .kb = 0.0722,
    .full_range = format->family != CUF_FAMILY_YUV };
}

Row *
add (Work work, const char *format, Size in, Size out, const char *name, ...)
{
  Row *row = &table[n_rows++];
  va_list arguments;

  *row = (Row){ .work = work, .in = picture_of (format, in), .out = picture_of (format, out) };
  va_start (arguments, name);
  int length = vsnprintf (row->name, sizeof row->name, name, arguments);
  va_end (arguments);
  snprintf (row->name + length, sizeof row->name - length, " %s", format);
  return row;
}

Row *
relative (Row *row, const Row *base, double most, const char *remark)
{
  row->base = (int) (base - table);
  row->most_of_base = most;
  strncat (row->name, remark, sizeof row->name - strlen (row->name) - 1);
  return row;
}

static Row *
no_cliff (Row *row, const Row *base, const char *remark)
{
  return relative (row, base, 3, remark);
}

static Row *
per_byte (Row *row, const Row *grey)
{
  return relative (row, grey,
      1.25 * (double) cuf_picture_bytes (&row->in) / (double) cuf_picture_bytes (&grey->in), "");
}

Row *
beats_npp (Row *row, double gain)
{
  row->has_peer = true;
  row->least_gain = gain;
  return row;
}

static Row *
mirror (const char *format, Size size, int direction)
{
  static const char *const names[] = { "horiz", "vert", "180", "90r" };
  static const CufTurn directions[] = { { .flip_x = true }, { .flip_y = true },
    { false, true, true }, { true, false, true } };
  Row *row =
      add (WORK_MIRROR, format, size, direction == 3 ? (Size){ "", size.height, size.width } : size,
          "mirror %s %s", names[direction], size.name);

  row->mirror = directions[direction];
  return row;
}

static Row *
resize (const char *format, Size in, Size out, CufFilter filter, bool antialias)
{
  Row *row = add (WORK_RESIZE, format, in, out, "resize %s to %s %s%s", in.name, out.name,
      filters[filter], antialias || !filter ? "" : " aliased");

  row->resize = (CufResizeParams){ filter, antialias, { 0, 0, in.width, in.height },
    { 0, 0, out.width, out.height }, 0xff000000 };
  return row;
}

static Row *
warp (const char *format, Size size, CufSampleMethod method, double angle, double zoom)
{
  Row *row =
      add (WORK_WARP, format, size, size, "warp %s %g deg %s", size.name, angle, filters[method]);
  const double x = (size.width - 1) / 2.0, y = (size.height - 1) / 2.0;
  const CufMatrix turn =
      cuf_matrix_then (cuf_matrix_rotation (-angle), cuf_matrix_scaling (1 / zoom, 1 / zoom));

  row->warp = (CufWarpParams){ .method = method, .border_color = 0xff000000 };
  row->warp.map.matrix = cuf_matrix_then (
      cuf_matrix_then (cuf_matrix_translation (-x, -y), turn), cuf_matrix_translation (x, y));
  return row;
}

static Row *
canny (const char *format, Size size, int pattern)
{
  Row *row = add (WORK_CANNY, format, size, size, "canny %s %s", size.name, pattern_name (pattern));

  row->has_pattern = true;
  row->pattern = pattern;
  return row;
}

static void
add_mirrors (void)
{
  for (int i = 0; i < 2 * 4 * 4; i++) {
    const int format = i / 4 % 4, direction = i % 4;
    Row *row = mirror (format < 3 ? formats[format] : "NV12", i / 16 ? uhd : fhd, direction);

    row->most_copies = direction == 3 ? 1.3 : 1.15;
    if (format < 3 && direction < 3)
      beats_npp (row, i >= 16 && format == 0);
    if (i < 16 || (direction != 0 && direction != 3) || format == 3)
      continue;
    no_cliff (mirror (formats[format], odd, direction), row, "");
    no_cliff (mirror (formats[format], uhd, direction), row, ", unaligned")->unaligned = true;
    for (int yuv = 0; yuv < 3 && format == 0; yuv++)
      per_byte (mirror (yuv_formats[yuv], uhd, direction), row);
    if (format == 0)
      relative (mirror ("GRAY8", tenfold, direction), row, 11, "");
  }
}

static void
add_layout_variants (const Row *row, const char *format, Size from, Size to, CufFilter filter)
{
  no_cliff (resize (format, from, to, filter, true), row, ", unaligned")->unaligned = true;
  if (format != formats[0])
    return;

  const Row *nv12 = per_byte (resize ("NV12", from, to, filter, true), row);
  per_byte (resize ("I420", from, to, filter, true), row);
  per_byte (resize ("YUY2", from, to, filter, true), row);
  relative (resize ("P010_10LE", from, to, filter, true), nv12, 3, "");
}

static void
add_reduction_variants (const Row *row, const char *format, CufFilter filter)
{
  add_layout_variants (row, format, uhd, fhd, filter);
  no_cliff (resize (format, uhd, (Size){ "128x72", 128, 72 }, filter, true), row, "");
  if (format != formats[0])
    return;
  relative (resize (format, tenfold, tenfold_half, filter, true), row, 11, "");
  resize ("GRAY16_LE", uhd, fhd, filter, true);
}

static void
add_resizes (const char *format)
{
  const Size reductions[][2] = { { uhd, fhd }, { uhd, nhd }, { fhd, hd }, { odd, odd_half } };
  const CufFilter enlarging[] = { CUF_FILTER_BILINEAR, CUF_FILTER_CATROM, CUF_FILTER_LANCZOS };

  resize (format, fhd, uhd, CUF_FILTER_NEAREST, false)->has_peer = true;
  for (int i = 0; i < 3; i++) {
    const Row *row = beats_npp (resize (format, fhd, uhd, enlarging[i], true), 2);
    if (enlarging[i] != CUF_FILTER_CATROM) {
      add_layout_variants (row, format, fhd, uhd, enlarging[i]);
      no_cliff (resize (format, (Size){ "128x72", 128, 72 }, uhd, enlarging[i], true), row, "");
    }
  }
  for (int i = 0; i < 4; i++) {
    beats_npp (resize (format, reductions[i][0], reductions[i][1], CUF_FILTER_NEAREST, false), 1);
    beats_npp (resize (format, reductions[i][0], reductions[i][1], CUF_FILTER_BILINEAR, false), 1);
    for (CufFilter filter = CUF_FILTER_BILINEAR; filter < CUF_N_FILTERS; filter++) {
      Row *row = resize (format, reductions[i][0], reductions[i][1], filter, true);

      row->most_copies = 2;
      row->has_peer = filter == CUF_FILTER_BILINEAR;
      if (filter == CUF_FILTER_CATROM || filter >= CUF_FILTER_LANCZOS)
        beats_npp (row, filter == CUF_FILTER_LANCZOS ? 2 : 1);
      if (i == 0 && (filter == CUF_FILTER_BILINEAR || filter == CUF_FILTER_LANCZOS))
        add_reduction_variants (row, format, filter);
    }
  }
}

static void
add_conversions (void)
{
  const Size square = { "640x640", 640, 640 };
  Row *row = resize ("YUY2", fhd, hd, CUF_FILTER_BILINEAR, true);

  relative (row, row, 0, " to NV12")->out = picture_of ("NV12", hd);
  row->most_copies = 2.5;
  row = resize ("NV12", fhd, square, CUF_FILTER_BILINEAR, true);
  relative (row, row, 0, " to RGBP letterbox")->out = picture_of ("RGBP", square);
  row->resize.content = (CufRect){ 0, 140, 640, 360 };
  row->most_copies = 2.5;
}

static Row *
convert (const char *from, Size in, const char *to, Size out, bool antialias)
{
  Row *row = resize (from, in, out, CUF_FILTER_BILINEAR, antialias);

  snprintf (row->name, sizeof row->name, "convert %s %s to %s %s%s", in.name, from, out.name, to,
      antialias ? "" : " aliased");
  row->out = picture_of (to, out);
  row->most_copies = in.width == out.width ? 1.5 : 2;
  return row;
}

static void
add_format_pairs (void)
{
  static const char *const usual[] = { "NV12", "I420", "YUY2", "P010_10LE", "RGB", "RGBA", "RGBP" };
  static const char *const rarer[] = { "I422_10LE", "A420", "AYUV", "Y210", "Y444_12LE",
    "RGBA64_LE" };
  const int count = CUF_N_ELEMENTS (usual);

  for (int i = 0; i < count * count; i++) {
    if (i / count != i % count)
      convert (usual[i / count], uhd, usual[i % count], uhd, true);
  }
  convert ("v210", uhd, "NV12", uhd, true);
  for (int i = 0; i < 8; i++)
    convert (i & 4 ? "RGBA" : "NV12", i & 2 ? uhd : fhd, i & 4 ? "NV12" : "RGBA", i & 2 ? fhd : uhd,
        i & 1);

  /* What has no fast route. */
  convert ("NV12", fhd, "RGBA", hd, true)->most_copies = 0;
  convert ("NV12", uhd, "v210", uhd, true)->most_copies = 0;
  for (int i = 0; i < CUF_N_ELEMENTS (rarer); i++) {
    convert (rarer[i], uhd, "NV12", uhd, true)->most_copies = 0;
    mirror (rarer[i], uhd, 0);
  }
}

static void
add_demosaics (void)
{
  static const char *const pairs[][2] = { { "rggb", "RGB" }, { "rggb", "RGBx" },
    { "rggb16le", "RGBx" }, { "rggb16le", "RGBA64_LE" } };

  for (int i = 0; i < 2 * CUF_N_ELEMENTS (pairs); i++) {
    const bool bilinear = i % 2;
    Row *row = add (WORK_DEMOSAIC, pairs[i / 2][0], uhd, uhd, "demosaic 4K %s to %s from",
        bilinear ? "bilinear" : "malvar", pairs[i / 2][1]);

    row->out = picture_of (pairs[i / 2][1], uhd);
    row->demosaic = (CufDemosaicParams){ bilinear ? CUF_DEMOSAIC_BILINEAR : CUF_DEMOSAIC_MALVAR, 0,
      { 1, 1, 1 }, 1 };
    row->has_pattern = true;
    row->pattern = PATTERN_MOSAIC;
    row->most_copies = bilinear && i < 4 ? 1.3 : 0;
    if (i < 2)
      beats_npp (row, 1);
  }
}

static void
add_warp_variants (const Row *row, const char *format, CufSampleMethod method)
{
  static const char *const borders[] = { "", ", replicate", ", reflect", ", wrap", ", reflect101" };

  no_cliff (warp (format, odd, method, 15, 1), row, "");
  no_cliff (warp (format, uhd, method, 15, 1), row, ", unaligned")->unaligned = true;
  no_cliff (warp (format, uhd, method, 15, 8), row, ", zoom 8");
  no_cliff (warp (format, uhd, method, 15, 0.125), row, ", zoom 1/8");
  no_cliff (warp (format, uhd, method, 15, 1), row, ", new matrix each frame")->replans = true;
  for (CufBorderMode mode = CUF_BORDER_REPLICATE; mode < CUF_N_BORDER_MODES; mode++)
    no_cliff (warp (format, uhd, method, 15, 1), row, borders[mode])->warp.border_mode = mode;
  if (format != formats[0])
    return;

  const Row *nv12 = per_byte (warp ("NV12", uhd, method, 15, 1), row);
  per_byte (warp ("I420", uhd, method, 15, 1), row);
  per_byte (warp ("YUY2", uhd, method, 15, 1), row);
  relative (warp ("P010_10LE", uhd, method, 15, 1), nv12, 3, "");
  relative (warp (format, tenfold, method, 15, 1), row, 11, "");
}

static void
add_warps (const char *format)
{
  const double angles[] = { 15, 45, 90 };

  for (CufSampleMethod method = CUF_SAMPLE_BILINEAR; method <= CUF_SAMPLE_CATROM; method++) {
    for (int i = 0; i < 3; i++) {
      const Row *row = beats_npp (warp (format, uhd, method, angles[i], 1),
          method == CUF_SAMPLE_BILINEAR && format != formats[0] ? 1.7 : 2);
      if (i == 0 && (method == CUF_SAMPLE_BILINEAR || format == formats[0]))
        add_warp_variants (row, format, method);
    }
  }
}

static void
add_cannys (void)
{
  beats_npp (canny ("GRAY8", fhd, PATTERN_MOSAIC), 1.6);
  const Row *row = beats_npp (canny ("GRAY8", uhd, PATTERN_MOSAIC), 3);

  for (int i = 0; i < 2 * N_PATTERNS; i++)
    beats_npp (canny ("GRAY8", i % 2 ? uhd : fhd, i / 2), 1);

  const Row *nv12 = per_byte (canny ("NV12", uhd, PATTERN_MOSAIC), row);
  per_byte (canny ("I420", uhd, PATTERN_MOSAIC), row);
  per_byte (canny ("YUY2", uhd, PATTERN_MOSAIC), row);
  relative (canny ("NV12", uhd, PATTERN_MOSAIC), nv12, 1.5, ", blur-sigma 1.4")->blur_sigma = 1.4;
  canny ("RGB", uhd, PATTERN_MOSAIC);
  canny ("RGBA", uhd, PATTERN_MOSAIC);
  no_cliff (canny ("GRAY8", odd, PATTERN_MOSAIC), row, "");
  no_cliff (canny ("GRAY8", uhd, PATTERN_MOSAIC), row, ", unaligned")->unaligned = true;
  relative (canny ("GRAY8", tenfold, PATTERN_MOSAIC), row, 11, "");
}

static CufLens
barrel (void)
{
  return (CufLens){ cuf_matrix_then (cuf_matrix_translation (-1920, -1080),
                        cuf_matrix_scaling (1 / 2600.0, 1 / 2600.0)),
    cuf_matrix_identity (), 2600, 2600, 1920, 1080, { -0.28, 0.07, 0.001 }, false };
}

static void
add_other_maps (const char *format)
{
  static const CufPoint canvas[] = { { 0, 0 }, { 3839, 0 }, { 3839, 2159 }, { 0, 2159 } };
  static const CufPoint road[] = { { 700, 200 }, { 3100, 260 }, { 3839, 2100 }, { 0, 2159 } };
  static float *positions;

  Row *row = beats_npp (add (WORK_WARP, format, uhd, uhd, "perspective 4K bilinear"), 1.5);
  row->warp.method = CUF_SAMPLE_BILINEAR;
  cuf_matrix_from_points (canvas, road, 4, &row->warp.map.matrix);

  row = beats_npp (add (WORK_WARP, format, uhd, uhd, "undistort 4K bilinear"), 1);
  row->warp = (CufWarpParams){ .map = { .kind = CUF_MAP_LENS, .lens = barrel () },
    .method = CUF_SAMPLE_BILINEAR };

  if (!positions) {
    float *at = positions = malloc (2 * sizeof *positions * uhd.width * uhd.height);
    for (int y = 0; y < uhd.height; y++) {
      for (int x = 0; x < uhd.width; x++) {
        *at++ = (float) (x + 20 * sin (y / 60.0));
        *at++ = (float) (y + 20 * sin (x / 60.0));
      }
    }
  }
  row = beats_npp (add (WORK_WARP, format, uhd, uhd, "remap 4K bilinear"), 1);
  row->warp = (CufWarpParams){ .map = { .kind = CUF_MAP_FIELD,
                                   .field = { positions, uhd.width, uhd.height, 1 } },
    .method = CUF_SAMPLE_BILINEAR };

  beats_npp (add (WORK_COMPARE, format, uhd, uhd, "compare 4K"), 1)->most_copies = 1.3;
}

/* Each follows the plain warp that it is held against. */
static void
add_antialiased (const char *format, CufSampleMethod method)
{
  const struct {
    const char *name;
    CufMatrix to_input;
  } maps[] = {
    { "to 1/2", cuf_matrix_then (cuf_matrix_rotation (10), cuf_matrix_scaling (2, 2)) },
    { "to 1/100", cuf_matrix_scaling (100, 100) },
    { "to 1/30 across", cuf_matrix_then (cuf_matrix_scaling (30, 1), cuf_matrix_rotation (40)) },
    { "with a horizon", { { { 1, 0, 0 }, { 0, 1, 0 }, { 0, -1e-3, 1 } } } },
  };

  for (int i = 0; i < CUF_N_ELEMENTS (maps); i++) {
    Row *plain =
        add (WORK_WARP, format, fhd, fhd, "warp 1080p %s %s", maps[i].name, filters[method]);
    Row *row = add (
        WORK_WARP, format, fhd, fhd, "warp 1080p %s %s antialiased", maps[i].name, filters[method]);

    plain->warp = (CufWarpParams){ { .matrix = maps[i].to_input }, method, CUF_BORDER_REPLICATE };
    row->warp = plain->warp;
    relative (row, plain, 10, "")->warp.antialias = true;
  }
}

/* What cameras are set to: a turn while shrinking, a road from above, and a lens that zooms. */
static void
add_camera_warps (void)
{
  static const CufPoint canvas[] = { { 0, 0 }, { 3839, 0 }, { 3839, 2159 }, { 0, 2159 } };
  static const CufPoint road[] = { { 1200, 500 }, { 2640, 500 }, { 3839, 2159 }, { 0, 2159 } };

  for (int i = 0; i < 2; i++) {
    Row *plain = NULL;

    for (int antialias = 0; antialias < 2; antialias++) {
      Row *row = i ? add (WORK_WARP, "NV12", uhd, uhd, "warp 4K to a bird's-eye view")
                   : warp ("NV12", uhd, CUF_SAMPLE_BILINEAR, 10, 1 / 3.0);

      row->warp.method = CUF_SAMPLE_BILINEAR;
      row->warp.antialias = antialias;
      if (i)
        cuf_matrix_from_points (canvas, road, 4, &row->warp.map.matrix);
      plain = antialias ? plain : row;
      relative (row, plain, 5 * antialias, i ? "" : ", zoom 1/3");
      relative (row, plain, 5 * antialias, antialias ? ", antialiased" : "");
    }
  }

  Row *row = add (WORK_WARP, "NV12", uhd, uhd, "undistort 4K bilinear, new lens each frame");
  row->warp = (CufWarpParams){ { CUF_MAP_LENS, .lens = barrel () }, CUF_SAMPLE_BILINEAR };
  row->replans = true;
}

static void
add_drawing (void)
{
  Row *row = add (WORK_DRAW, "NV12", uhd, uhd, "draw 100 named boxes, 4K");

  row->replans = true;
  row->most_copies = 3;
}

/* A crowd's faces, which cover about a quarter of the frame and often overlap. */
static void
add_redactions (void)
{
  static const char *const methods[] = { "pixelate", "blur", "fill" };
  static CufRedactRegion faces[100];
  Random random = { 1 };

  for (CufRedactRegion *face = faces; face < faces + CUF_N_ELEMENTS (faces); face++) {
    face->box.width = face->shorter_side = random_int (&random, 48, 216);
    face->box.height = face->box.width * 5 / 4;
    face->box.x = random_int (&random, 0, uhd.width - face->box.width);
    face->box.y = random_int (&random, 0, uhd.height - face->box.height);
  }
  for (CufRedactMethod method = CUF_REDACT_PIXELATE; method <= CUF_REDACT_FILL; method++) {
    Row *row = add (WORK_REDACT, "NV12", uhd, uhd, "redact %s 100 regions, 4K", methods[method]);

    row->redact = (CufRedactParams){ method, 8, 0xff000000 };
    row->regions = faces;
    row->n_regions = CUF_N_ELEMENTS (faces);
    row->most_copies = 3;
  }
}

static Row *
tensor (const char *format, Size frames, int side, const CufCut *cuts, int count, const char *what,
    bool antialias)
{
  Row *row = add (WORK_TENSOR, format, frames, frames, "tensor of %d %s to %d float16%s", count,
      what, side, antialias ? "" : " no antialias");

  row->out = picture_of ("GRAY16_LE", (Size){ "", side, 3 * side * count });
  row->tensor = (CufTensorParams){ side, side, count, CUF_FLOAT16, .std = { 1, 1, 1 },
    .border_color = 0xff727272, .filter = CUF_FILTER_BILINEAR, .antialias = antialias };
  row->cuts = cuts;
  row->has_peer = true;
  return row;
}

static void
add_letterboxes (void)
{
  static CufCut frames[32];
  const int count = CUF_N_ELEMENTS (frames);
  const Size batch = { "", fhd.width, count * fhd.height };

  for (int i = 0; i < count; i++)
    frames[i] = (CufCut){ 0, { 0, i * fhd.height, fhd.width, fhd.height }, { 0, 140, 640, 360 } };
  for (int antialias = 0; antialias < 2; antialias++) {
    tensor ("NV12", batch, 640, frames, count, "x 1080p", antialias)->most_copies = 2 + antialias;
    tensor ("NV12", fhd, 640, frames, 1, "x 1080p", antialias)->most_time = 10;
  }
}

/* Some are enlarged, and some reduced. */
static void
add_crops (void)
{
  static CufCut regions[MAX_CUTS];
  Random random = { 1 };

  for (CufCut *cut = regions; cut < regions + MAX_CUTS; cut++) {
    cut->source.width = random_int (&random, 48, 400);
    cut->source.height = random_int (&random, 48, 400);
    cut->source.x = random_int (&random, 0, fhd.width - cut->source.width);
    cut->source.y = random_int (&random, 0, fhd.height - cut->source.height);
    cut->content = (CufRect){ 0, 0, 224, 224 };
  }
  for (int i = 0; i < 4; i++)
    beats_npp (tensor (i < 2 ? "RGB" : "NV12", fhd, 224, regions, MAX_CUTS, "regions", i % 2), 1)
        ->cuts_regions = true;
}

int
make_rows (Row **rows)
{
  add_mirrors ();
  for (int i = 0; i < 3; i++)
    add_resizes (formats[i]);
  add_conversions ();
  add_format_pairs ();
  add_demosaics ();
  for (int i = 0; i < 3; i++)
    add_warps (formats[i]);
  add_cannys ();
  add_other_maps (formats[0]);
  add_other_maps (formats[2]);
  add_antialiased (formats[0], CUF_SAMPLE_BILINEAR);
  add_antialiased (formats[2], CUF_SAMPLE_BILINEAR);
  add_antialiased (formats[2], CUF_SAMPLE_CATROM);
  add_camera_warps ();
  add_drawing ();
  add_redactions ();
  add_letterboxes ();
  add_crops ();
  add_filters ();
  add_features ();
  *rows = table;
  return n_rows;
}
